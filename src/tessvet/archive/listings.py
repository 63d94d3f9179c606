"""Read MAST's TCE page and download scripts. Only names that SPOC would have written are taken from them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from tessvet.archive import addresses
from tessvet.archive.client import ArchiveClient
from tessvet.archive.products import Product
from tessvet.errors import InputError
from tessvet.spoc.names import FileKind, SearchRun, parse_product_name

# The comet pointing inside sector 99 is called sector 1751. Such numbers say nothing about order.
FIRST_SPECIAL_SECTOR = 1000
_FETCHED_KINDS = (FileKind.DV_SERIES, FileKind.DV_RESULTS, FileKind.LIGHT_CURVE)
_LINKED_TABLE = re.compile(r"""href\s*=\s*["']?(?:[^"'\s<>]{0,300}/)?(tess[\w-]{1,60}\.csv)(?=["'\s>?#])""", re.I)
_SAVED_AS = re.compile(r"^curl .{0,100}?-o (\S{1,200}) \S", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Selection:
    """The products to fetch for a run, and those that its scripts should list and do not, as `TIC 123 dvt`."""

    products: list[Product]
    not_listed: list[str]


def parse_tce_page(page: bytes) -> dict[SearchRun, list[str]]:
    """The names of each run's tables. A reissued table can stand beside the old one, under another stamp."""
    tables = defaultdict(set)
    for name in _LINKED_TABLE.findall(page.decode("latin-1")):
        parts = parse_product_name(name)
        if parts and parts.kind == FileKind.TCE_TABLE and 0 < parts.run.first_sector <= parts.run.last_sector:
            tables[parts.run].add(name)
    if not tables:
        raise InputError("the TCE page", "has no link to a TCE table; `tessvet check-archive` shows what has changed")
    return {run: sorted(tables[run]) for run in sorted(tables)}


def script_names(script: bytes) -> list[str]:
    """The names that a download script saves files under. Its addresses are never used."""
    names = _SAVED_AS.findall(script.decode("latin-1"))
    if not names and not script.startswith(b"#!"):
        raise InputError("the script", "is not a download script")
    # A reply without a stated length can end early and still look like a success.
    last_line = script.rsplit(b"\n", 1)[-1].strip().decode("latin-1")
    if last_line and not (names and last_line.endswith(f"/{names[-1]}")):
        raise InputError("the script", "is cut off")
    return names


def select_products(names: Iterable[str], run: SearchRun, hosts: Collection[int]) -> Selection:
    """Choose, for each host star, the DV files of its highest run number, and one light curve a sector."""
    by_star = defaultdict(list)
    for name in set(names):
        parts = parse_product_name(name)
        if not parts or parts.tic_id not in hosts or name.endswith(".gz"):
            continue
        is_dv = parts.kind in (FileKind.DV_SERIES, FileKind.DV_RESULTS) and parts.run == run
        if is_dv or (parts.kind == FileKind.LIGHT_CURVE and run.covers(parts.run.first_sector)):
            by_star[parts.tic_id].append(Product(name, parts))
    products, not_listed = [], []
    for tic_id in sorted(hosts):
        listed = sorted(by_star[tic_id], key=lambda product: product.name)
        newest_run = max((product.parts.pipeline_run or 0 for product in listed), default=0)
        current = [product for product in listed if product.parts.pipeline_run in (None, newest_run)]
        chosen = {(product.parts.kind, product.parts.run): product for product in current}
        products += [chosen[key] for key in sorted(chosen)]
        kinds = {kind for kind, _ in chosen}
        not_listed += [f"TIC {tic_id} {kind}" for kind in _FETCHED_KINDS if kind not in kinds]
    return Selection(products, not_listed)


def released_tables(client: ArchiveClient) -> dict[SearchRun, list[str]]:
    return parse_tce_page(client.read(addresses.TCE_PAGE, "the TCE page", parse_tce_page))


def list_products(client: ArchiveClient, run: SearchRun, hosts: Collection[int]) -> Selection:
    """Read a run's scripts and choose the hosts' products. Raises NotFoundError if a script is not out yet."""
    sectors = range(run.first_sector, run.last_sector + 1)
    padded_hosts = {f"{tic_id:016d}" for tic_id in hosts}
    names = []
    for address in [addresses.dv_script(run), *map(addresses.light_curve_script, sectors)]:
        script = client.read(address, address.rsplit("/", 1)[1], script_names)
        # A hundred scripts list two million files, and few are of hosts.
        names += [name for name in script_names(script) if not padded_hosts.isdisjoint(name.split("-"))]
    return select_products(names, run, hosts)


def is_single_sector(run: SearchRun) -> bool:
    return run.first_sector == run.last_sector


def is_special(sector: int) -> bool:
    return sector >= FIRST_SPECIAL_SECTOR


def stamp_of(table_name: str) -> str:
    """The stamp in a table's name, which is close to the time at which its first sector began."""
    return table_name.removeprefix("tess").split("-")[0]


def newest_sector(tables: dict[SearchRun, list[str]]) -> int:
    """The newest regular sector that has been searched."""
    sectors = [run.last_sector for run in tables if not is_special(run.last_sector)]
    if not sectors:
        raise InputError("the TCE page", "lists no regular sector")
    return max(sectors)


def runs_from(tables: dict[SearchRun, list[str]], sector: int, *, multi_sector: bool) -> list[SearchRun]:
    """The runs that end in a sector or after it. A special pointing is placed by its table's time stamp."""
    runs = [run for run in tables if run.last_sector >= sector and (multi_sector or is_single_sector(run))]
    if is_special(sector):
        return runs
    stamps = {run: min(map(stamp_of, tables[run])) for run in tables if is_single_sector(run)}
    regular = [run for run in stamps if not is_special(run.last_sector)]
    first_stamp = min((stamps[run] for run in regular if run.last_sector >= sector), default=None)
    first_stamp = first_stamp or max((stamps[run] for run in regular), default="")
    return [run for run in runs if not is_special(run.last_sector) or stamp_of(tables[run][0]) >= first_stamp]
