"""Bringing products into the store. A file appears there only once it has been checked."""

import io
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any

from tessvet import storage
from tessvet.archive import addresses
from tessvet.archive.client import ArchiveClient, ArchiveError, UnavailableError
from tessvet.archive.products import Product
from tessvet.core.progress import track
from tessvet.errors import InputError

if TYPE_CHECKING:
    from tessvet.archive.bucket import PublicBucket

# Past this the archive is taken to be down. Retrying each of 3,000 files would last for hours.
MAX_UNAVAILABLE_IN_A_ROW = 16


@dataclass(frozen=True, slots=True)
class _Result:
    """`source` is store, bucket or api; or `fault` says why there is no copy."""

    name: str
    source: str = ""
    downloaded_bytes: int = 0
    data_release: int = 0
    fault: ArchiveError | None = None


def download_products(
    client: ArchiveClient, products: Sequence[Product], destination: Callable[[Product], str]
) -> dict[str, Any]:
    """Fetch what the store has no good copy of.

    Returns counts, and under `missing` each absent file's `cause` and whether it is `temporary`.
    """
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
    return {
        "already_stored": sources["store"],
        "from_bucket": sources["bucket"],
        "from_api": sources["api"],
        "downloaded_bytes": sum(result.downloaded_bytes for result in results),
        "missing": {
            result.name: {"cause": result.fault.cause, "temporary": isinstance(result.fault, UnavailableError)}
            for result in results
            if result.fault
        },
    }


class _Downloader:
    def __init__(self, client: ArchiveClient, destination: Callable[[Product], str]) -> None:
        self._client, self._destination = client, destination
        self._unavailable_in_a_row = 0
        self._bucket: PublicBucket | None = None
        if client.settings.public_bucket:
            from tessvet.archive import bucket

            self._bucket = bucket.PublicBucket(client)

    def fetch_star(self, products: list[Product]) -> list[_Result]:
        """DV files come first, since a new one can show that the stored light curve is out of date."""
        ordered = sorted(products, key=lambda product: product.parts.kind == "lc")
        return [self._stored(product) or self._download(product, products) for product in ordered]

    def _stored(self, product: Product) -> _Result | None:
        uri = self._destination(product)
        try:
            with storage.open_read(uri) as stream:
                return _Result(product.name, "store", data_release=product.check(stream))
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
                if product.parts.kind == "dvt":
                    stream.seek(0)
                    self._remove_outdated_curve(product, product.check(stream), of_star)
        except ArchiveError as error:
            self._unavailable_in_a_row += isinstance(error, UnavailableError)
            return _Result(product.name, fault=error)
        self._unavailable_in_a_row = 0
        return _Result(product.name, source, size_bytes)

    def _remove_outdated_curve(self, dv_file: Product, data_release: int, of_star: Sequence[Product]) -> None:
        """A reprocessed light curve keeps its name. The sign of one is a new DV file of a later data release.

        The old one goes before that file is stored, so that a fetch which is cut short does not lose the sign.
        """
        for curve in of_star:
            is_its_curve = curve.parts.kind == "lc" and curve.parts.run == dv_file.parts.run
            if is_its_curve and (stored := self._stored(curve)) and 0 < stored.data_release < data_release:
                storage.remove(self._destination(curve))

    def _receive(self, product: Product, stream: IO[bytes]) -> str:
        if self._bucket and self._bucket.download(product, stream):
            return "bucket"
        if self._unavailable_in_a_row >= MAX_UNAVAILABLE_IN_A_ROW:
            raise UnavailableError(product.name, "not tried, because the archive seems to be down")
        address = addresses.product(product.name)
        self._client.download(address, product.name, stream, product.check, max_bytes=product.max_bytes)
        return "api"
