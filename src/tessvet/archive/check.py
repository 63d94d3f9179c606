"""Tries, in about a minute, each thing that tessvet assumes about the archive. Nothing is stored."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import httpx

from tessvet.archive import addresses, listings
from tessvet.archive.client import ArchiveClient, ArchiveError, NotFoundError
from tessvet.archive.products import Product
from tessvet.core.constants import MINUTES_PER_DAY
from tessvet.errors import InputError, TessvetError
from tessvet.spoc.fits import read_fits
from tessvet.spoc.known_lists import read_known
from tessvet.spoc.names import FileKind, SearchRun
from tessvet.spoc.tce_table import TceTable, read_tce_table

Verdict = Literal["ok", "note", "FAILED"]
LONG_SECTOR = SearchRun(97, 97)
_NO_SUCH_PRODUCT = "tess2018206045859-s0001-0000000000000000-0120-s_lc.fits"


@dataclass(frozen=True, slots=True)
class Finding:
    """The result of one check. FAILED means that an update would not work; an update gets round a note."""

    verdict: Verdict
    subject: str
    detail: str


def check_archive(client: ArchiveClient) -> Iterator[Finding]:
    probe = _Probe(client)
    checks: list[tuple[str, Verdict, Callable[[], str]]] = [
        ("TCE page", "FAILED", probe.page),
        ("Scripts", "FAILED", probe.scripts),
        ("TCE table and its stars", "FAILED", probe.table_and_stars),
        ("Light curve", "FAILED", partial(probe.download, FileKind.LIGHT_CURVE)),
        ("DV time series", "FAILED", partial(probe.download, FileKind.DV_SERIES)),
        ("DV XML", "FAILED", partial(probe.download, FileKind.DV_RESULTS)),
        ("Redirect and Range", "note", probe.redirect_and_range),
        ("Unknown name", "note", probe.unknown_name),
        ("Light curve in the bucket", "note", partial(probe.in_bucket, FileKind.LIGHT_CURVE)),
        ("DV time series in the bucket", "note", partial(probe.in_bucket, FileKind.DV_SERIES)),
        ("DV file of a failed fit", "note", probe.failed_fit),
        ("DV file of a long sector", "note", probe.long_sector),
        ("DV file of several sectors", "note", probe.multi_sector),
        *((f"Known list {kind}", "note", partial(probe.known_list, kind)) for kind in addresses.KNOWN_LISTS),
        ("Rate limit", "note", probe.rate_limit),
    ]
    for subject, verdict_if_wrong, check in checks:
        try:
            yield Finding("ok", subject, check())
        except (TessvetError, httpx.HTTPError) as error:
            yield Finding(verdict_if_wrong, subject, str(error) or type(error).__name__)
            if subject in ("TCE page", "Scripts") and "sample" not in vars(probe):
                return


class _Probe:
    def __init__(self, client: ArchiveClient) -> None:
        self._client = client
        self._statuses: list[int] = []
        client.http.event_hooks["response"].append(lambda response: self._statuses.append(response.status_code))

    @cached_property
    def tables(self) -> dict[SearchRun, list[str]]:
        return listings.released_tables(self._client)

    @cached_property
    def _ready(self) -> list[SearchRun]:
        scripts = {
            run: [addresses.dv_script(run), addresses.light_curve_script(run.last_sector)] for run in self.tables
        }
        return [run for run, pair in scripts.items() if all(map(self._is_there, pair))]

    @cached_property
    def sample(self) -> SearchRun:
        """The newest regular sector that has both scripts."""
        runs = [run for run in self._ready if listings.is_single_sector(run)]
        if not (runs := [run for run in runs if not listings.is_special(run.last_sector)]):
            raise TessvetError("no sector has both a DV and a light-curve script")
        return max(runs)

    @cached_property
    def _table(self) -> TceTable:
        name = self.tables[self.sample][-1]
        read = partial(read_tce_table, name=name)
        return read(self._client.read(addresses.tce_table(name), name, read))

    @cached_property
    def _selection(self) -> listings.Selection:
        return listings.list_products(self._client, self.sample, set(self._table.tic_ids.tolist()))

    def page(self) -> str:
        return f"{len(self.tables)} runs; the newest sector is {listings.newest_sector(self.tables)}"

    def scripts(self) -> str:
        lacking = [run for run in self.tables if run not in self._ready]
        if overdue := [run for run in lacking if run.last_sector < self.sample.last_sector]:
            raise TessvetError(f"no DV or light-curve script for {', '.join(map(str, overdue))}")
        return f"{len(self._ready)} runs have both" + "".join(f"; {run} is not ready" for run in lacking)

    def table_and_stars(self) -> str:
        products, not_listed = self._selection.products, self._selection.not_listed
        detail = f"{self.sample}: {len(self._table):,} TCEs, {len(products):,} files listed, {len(not_listed):,} not"
        if len(not_listed) > len(products):
            raise TessvetError(detail)
        return detail

    def download(self, kind: FileKind) -> str:
        product = self._product(kind)
        return f"{product.name}, {len(self._read(product)):,} bytes"

    def redirect_and_range(self) -> str:
        url = self._client.settings.resolve(addresses.product(self._product(FileKind.LIGHT_CURVE).name))
        with self._client.http.stream("GET", url, headers={"Range": "bytes=0-2879"}) as response:
            redirect = f"redirected to {response.url.host}" if response.history else "no redirect"
            return f"{redirect}; a request for a range gets {response.status_code}"

    def unknown_name(self) -> str:
        try:
            self._read(Product.named(_NO_SUCH_PRODUCT))
        except NotFoundError as error:
            return error.cause
        raise TessvetError("the archive sent a file that should not exist")

    def in_bucket(self, kind: FileKind) -> str:
        from tessvet.archive.bucket import PublicBucket

        if not self._client.settings.public_bucket:
            raise TessvetError("not tried: --archive is set and --bucket-endpoint is not")
        bucket, product = PublicBucket(self._client), self._product(kind)
        if not bucket.download(product, io.BytesIO()):
            raise ArchiveError(product.name, f"{bucket.last_fault}; the download API will be used")
        return product.name

    def failed_fit(self) -> str:
        stars = set(self._table.tic_ids[self._table.columns["tce_full_conv"] == 0].tolist())
        return self._describe_dv([product for product in self._selection.products if product.tic_id in stars])

    def long_sector(self) -> str:
        return self._describe_dv(self._dv_files(LONG_SECTOR) if LONG_SECTOR in self._ready else [])

    def multi_sector(self) -> str:
        runs = [run for run in self._ready if not listings.is_single_sector(run)]
        return self._describe_dv(self._dv_files(max(runs, key=lambda run: run.last_sector)) if runs else [])

    def known_list(self, kind: str) -> str:
        read = partial(read_known, name=kind)
        return f"{len(read(self._client.read(addresses.KNOWN_LISTS[kind], kind, read))):,} objects"

    def rate_limit(self) -> str:
        if refused := self._statuses.count(httpx.codes.TOO_MANY_REQUESTS):
            raise TessvetError(f"{refused} of {len(self._statuses)} requests got 429; lower --connections")
        return f"no 429 in {len(self._statuses)} requests"

    def _is_there(self, address: str) -> bool:
        return self._client.http.head(self._client.settings.resolve(address)).status_code != httpx.codes.NOT_FOUND

    def _product(self, kind: FileKind) -> Product:
        for product in self._selection.products:
            if product.parts.kind == kind:
                return product
        raise TessvetError(f"the scripts of {self.sample} list none")

    def _read(self, product: Product) -> bytes:
        received = io.BytesIO()
        address = addresses.product(product.name)
        self._client.download(address, product.name, received, product.check, max_bytes=product.max_bytes)
        return received.getvalue()

    def _dv_files(self, run: SearchRun) -> list[Product]:
        names = listings.script_names(self._client.read(addresses.dv_script(run), "script", listings.script_names))
        return [Product.named(name) for name in names if name.endswith("_dvt.fits")][:1]

    def _describe_dv(self, products: list[Product]) -> str:
        product = next((product for product in products if product.parts.kind == FileKind.DV_SERIES), None)
        if product is None:
            raise TessvetError("not tried: none is listed")
        _, tables = read_fits(self._read(product), product.name)
        tces = [table for table in tables if table.header.text("EXTNAME").startswith("TCE")]
        if not tces or not all(tce.header.number("TPERIOD") > 0 and "TIME" in tce.columns for tce in tces):
            raise InputError(product.name, "has a TCE without a period or times")
        rows, minutes = len(tces[0].columns["TIME"]), tces[0].header.number("TIMEDEL") * MINUTES_PER_DAY
        unfitted = sum(not tce.header.text("TSNR") for tce in tces)
        return f"{product.name}: {rows:,} rows of {minutes:.0f} minutes; {unfitted} of {len(tces)} TCEs have no S/N"
