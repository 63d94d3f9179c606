"""Fetch the listed files from the archive, and write the labels beside them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from benchmarks.real_data import labels, sky
from tessvet import storage
from tessvet.archive import addresses
from tessvet.archive.client import ArchiveClient, NotFoundError
from tessvet.archive.download import download_products
from tessvet.archive.listings import released_tables, script_names, select_products
from tessvet.archive.products import Product
from tessvet.archive.settings import ArchiveSettings
from tessvet.errors import TessvetError
from tessvet.spoc.known_lists import read_known
from tessvet.spoc.names import FileKind, SearchRun
from tessvet.stages.discover import current_table
from tessvet.stages.layout import Layout

LISTS = Path(__file__).with_name("lists")
DOWNLOADS = "downloads"
CSV_FOLDERS = ("saved", "sky/curves")


@dataclass
class Gaps:
    """The listed files that the archive does not offer, and the cause for each one that it failed to send."""

    not_listed: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)


def build(data: Path, lists: Path, settings: ArchiveSettings) -> Gaps:
    """Fill the folder `data`. Good files that are already there are not fetched again."""
    data, files, listed_signals = data.absolute(), pd.read_csv(lists / "files.csv"), pd.read_csv(lists / "sky.csv")
    table_files, gaps = files[files["product"] == FileKind.TCE_TABLE], Gaps()
    sky_sectors = set(listed_signals[listed_signals.origin == "TCE"].sector.astype(int))
    with ArchiveClient(settings) as client:
        fetch_known_lists(client, data)
        whole_tables = fetch_tables(client, data, {*table_files.first_sector, *sky_sectors})
        for folder, products in listed_products(client, files.drop(table_files.index), gaps).items():
            gaps.failed |= fetch_products(client, products, data, folder)
    stars = set(map(int, (lists / "table_stars.txt").read_text().split()))
    for sector in table_files.first_sector:
        copy_rows_of_stars(whole_tables[sector], data / "tables" / whole_tables[sector].name, stars)

    tois, binaries = labels.read_tois(data), labels.read_binaries(data)
    tces = labels.label_tces(labels.read_tces(whole_tables.values()), tois, binaries)
    kept = tces[tces.tic_id.isin(stars) & tces.sector.isin(table_files.first_sector)]
    for name, table in {
        "labels.csv": kept[["tic_id", "sector", "tce_number", "label"]],
        "index.csv": labels.index_light_curves(data, kept, tois, binaries),
        "sky/signals.csv": sky.sky_signals(listed_signals, data / "sky/curves", tces, tois),
    }.items():
        storage.write_bytes(str(data / name), table.to_csv(index=False).encode())
    return gaps


def fetch_known_lists(client: ArchiveClient, data: Path) -> None:
    """Fetch a list only if the folder has no copy, so that the labels stay as they were first built."""
    for kind, pattern, name in (
        ("toi", labels.TOI_LISTS, f"exofop_toi_{datetime.now(UTC).date()}.csv"),
        ("tess-ebs", labels.BINARY_LISTS, storage.basename(addresses.KNOWN_LISTS["tess-ebs"])),
    ):
        if not any(data.glob(pattern)):
            content = client.read(addresses.KNOWN_LISTS[kind], name, lambda sent: read_known(sent, "list.csv"))
            storage.write_bytes(str(data / "known" / name), content)


def fetch_tables(client: ArchiveClient, data: Path, sectors: Collection[int]) -> dict[int, Path]:
    """Each sector's newest TCE table, whole."""
    released, layout, tables = released_tables(client), Layout(str(data / DOWNLOADS)), {}
    for sector in sorted(sectors):
        if (run := SearchRun(sector, sector)) not in released:
            raise TessvetError(f"the archive lists no TCE table of sector {sector}")
        tables[sector] = Path(current_table(client, layout, run, released[run]).uri)
    return tables


def listed_products(client: ArchiveClient, files: pd.DataFrame, gaps: Gaps) -> dict[str, list[Product]]:
    """Look up each file's name in the archive's download scripts. Returns the products by folder."""
    by_script, by_folder = defaultdict(list), defaultdict(list)
    for file in files.itertuples():
        run = SearchRun(file.first_sector, file.last_sector)
        is_curve = file.product == FileKind.LIGHT_CURVE
        by_script[addresses.light_curve_script(run.first_sector) if is_curve else addresses.dv_script(run), run].append(
            file
        )
    for (address, run), wanted in by_script.items():
        try:
            names = script_names(client.read(address, storage.basename(address), script_names))
        except NotFoundError:
            names = []
        offered = select_products(names, run, {int(file.tic_id) for file in wanted}).products
        by_star_and_kind = {(product.tic_id, product.parts.kind): product for product in offered}
        for file in wanted:
            if product := by_star_and_kind.get((int(file.tic_id), file.product)):
                by_folder[file.folder].append(product)
            else:
                gaps.not_listed.append(f"{file.product} of TIC {int(file.tic_id)} in {run}, for {file.folder}/")
    return by_folder


def fetch_products(client: ArchiveClient, products: list[Product], data: Path, folder: str) -> dict[str, str]:
    """Fetch one folder's files, and return the cause for each that failed."""
    place = data / (DOWNLOADS if folder in CSV_FOLDERS else folder)
    missing = download_products(client, products, lambda product: str(place / product.name)).missing
    if folder in CSV_FOLDERS:
        for product in products:
            target = data / folder / sky.csv_name(product.tic_id, product.parts.run.first_sector)
            if product.name not in missing and not target.exists():
                sky.write_csv_curve(place / product.name, target)
    return {name: fault.cause for name, fault in missing.items()}


def copy_rows_of_stars(table: Path, target: Path, stars: Collection[int]) -> None:
    """Copy a TCE table line by line, without the rows of other stars."""
    lines = table.read_text().splitlines(keepends=True)
    header = next(index for index, line in enumerate(lines) if not line.startswith("#"))
    column = lines[header].strip().split(",").index("ticid")
    rows = [line for line in lines[header + 1 :] if line.strip() and int(line.split(",")[column]) in stars]
    storage.write_bytes(str(target), "".join([*lines[: header + 1], *rows]).encode())
