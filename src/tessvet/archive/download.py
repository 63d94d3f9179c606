"""Download products into the store. A file appears there only once it has been checked."""

import io
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum, auto
from typing import IO, TYPE_CHECKING, Self

from tessvet import storage
from tessvet.archive import addresses
from tessvet.archive.client import ArchiveClient, ArchiveError, UnavailableError
from tessvet.archive.products import Product
from tessvet.core.progress import track
from tessvet.errors import InputError
from tessvet.spoc.names import FileKind

if TYPE_CHECKING:
    from tessvet.archive.bucket import PublicBucket

# Past this the archive is taken to be down. Retrying each of 3,000 files would last for hours.
MAX_UNAVAILABLE_IN_A_ROW = 16


@dataclass(frozen=True, slots=True)
class Fault:
    """Why a file could not be fetched. It is `temporary` if the archive did not answer, rather than refused."""

    cause: str
    temporary: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchReport:
    """How many files came from each source, and the fault of each file that is missing, by name."""

    already_stored: int
    from_bucket: int
    from_api: int
    downloaded_bytes: int
    missing: dict[str, Fault]

    @classmethod
    def total(cls, reports: Sequence[Self]) -> Self:
        """Add up the reports of several shards. The missing files are sorted, so that sharding does not show."""
        return cls(
            already_stored=sum(report.already_stored for report in reports),
            from_bucket=sum(report.from_bucket for report in reports),
            from_api=sum(report.from_api for report in reports),
            downloaded_bytes=sum(report.downloaded_bytes for report in reports),
            missing=dict(sorted(item for report in reports for item in report.missing.items())),
        )


class _Source(Enum):
    STORE = auto()
    BUCKET = auto()
    API = auto()


@dataclass(frozen=True, slots=True)
class _Result:
    """What came of fetching one product: the `source` of its copy, or the `fault` that left it without one."""

    name: str
    source: _Source | None = None
    downloaded_bytes: int = 0
    data_release: int = 0
    fault: ArchiveError | None = None


def download_products(
    client: ArchiveClient, products: Sequence[Product], destination: Callable[[Product], str]
) -> FetchReport:
    """Download each product of which the store has no good copy."""
    by_star = defaultdict(list)
    for product in products:
        by_star[product.tic_id].append(product)
    downloader = _Downloader(client, destination)
    with ThreadPoolExecutor(client.settings.connections) as pool:
        try:
            stars = track(pool.map(downloader.fetch_star, by_star.values()), "Fetching stars", total=len(by_star))
            results = [result for star in stars for result in star]
        except BaseException:
            client.stopping.set()
            pool.shutdown(cancel_futures=True)
            raise
    sources = Counter(result.source for result in results)
    return FetchReport(
        already_stored=sources[_Source.STORE],
        from_bucket=sources[_Source.BUCKET],
        from_api=sources[_Source.API],
        downloaded_bytes=sum(result.downloaded_bytes for result in results),
        missing={
            result.name: Fault(result.fault.cause, isinstance(result.fault, UnavailableError))
            for result in results
            if result.fault
        },
    )


class _Downloader:
    def __init__(self, client: ArchiveClient, destination: Callable[[Product], str]) -> None:
        self._client, self._destination = client, destination
        self._unavailable_in_a_row = 0
        self._bucket: PublicBucket | None = None
        if client.settings.public_bucket:
            from tessvet.archive import bucket

            self._bucket = bucket.PublicBucket(client)

    def fetch_star(self, products: list[Product]) -> list[_Result]:
        """Fetch one star's products, DV files first: a new one can show that the stored light curve is outdated."""
        ordered = sorted(products, key=lambda product: product.parts.kind == FileKind.LIGHT_CURVE)
        return [self._stored(product) or self._download(product, products) for product in ordered]

    def _stored(self, product: Product) -> _Result | None:
        uri = self._destination(product)
        try:
            with storage.open_read(uri) as stream:
                return _Result(product.name, _Source.STORE, data_release=product.check(stream))
        except FileNotFoundError:
            return None
        except InputError:
            storage.remove(uri)
            return None

    def _download(self, product: Product, of_star: Sequence[Product]) -> _Result:
        try:
            with storage.open_write(self._destination(product)) as stream:
                source = self._receive(product, stream)
                size_bytes = stream.seek(0, io.SEEK_END)
                if product.parts.kind == FileKind.DV_SERIES:
                    stream.seek(0)
                    self._remove_outdated_curve(product, product.check(stream), of_star)
        except ArchiveError as error:
            self._unavailable_in_a_row += isinstance(error, UnavailableError)
            return _Result(product.name, fault=error)
        self._unavailable_in_a_row = 0
        return _Result(product.name, source, size_bytes)

    def _remove_outdated_curve(self, dv_file: Product, data_release: int, of_star: Sequence[Product]) -> None:
        """Delete a stored light curve if its data release is older than that of a new DV file.

        A reprocessed light curve keeps its name, so the DV file is the only sign of it. The old curve is deleted before
        that file is stored, so that a fetch which is cut short does not lose the sign.
        """
        for curve in of_star:
            is_its_curve = curve.parts.kind == FileKind.LIGHT_CURVE and curve.parts.run == dv_file.parts.run
            if is_its_curve and (stored := self._stored(curve)) and 0 < stored.data_release < data_release:
                storage.remove(self._destination(curve))

    def _receive(self, product: Product, stream: IO[bytes]) -> _Source:
        if self._bucket and self._bucket.download(product, stream):
            return _Source.BUCKET
        if self._unavailable_in_a_row >= MAX_UNAVAILABLE_IN_A_ROW:
            raise UnavailableError(product.name, "not tried, because the archive seems to be down")
        address = addresses.product(product.name)
        self._client.download(address, product.name, stream, product.check, max_bytes=product.max_bytes)
        return _Source.API
