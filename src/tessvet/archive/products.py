"""A light curve or DV file of the archive, and how to tell a good copy of it."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO, Self

from tessvet.core.limits import MAX_FITS_BYTES, MAX_XML_BYTES
from tessvet.errors import InputError
from tessvet.spoc.fits import Header, check_fits, walk
from tessvet.spoc.names import FileKind, ProductName, parse_product_name

LIGHT_CURVE_BYTES = 2.0e6
DV_BYTES_PER_SECTOR = 4.7e6  # time series and XML of a star with 1.5 TCEs, the mean
_XML_ROOT = rb"(?:\w+:)?dvTargetResults"


@dataclass(frozen=True, slots=True)
class Product:
    name: str
    parts: ProductName

    @classmethod
    def named(cls, name: str) -> Self:
        parts = parse_product_name(name)
        if parts is None or parts.tic_id is None:
            raise InputError(name, "is not the name of a SPOC product")
        return cls(name, parts)

    @property
    def tic_id(self) -> int:
        return self.parts.tic_id or 0

    @property
    def max_bytes(self) -> int:
        return MAX_XML_BYTES if self.parts.kind == FileKind.DV_RESULTS else MAX_FITS_BYTES

    def check(self, stream: IO[bytes]) -> int:
        """Raise InputError unless the stream is this product, whole and from flight. Returns DATA_REL, or 0."""
        if self.parts.kind == FileKind.DV_RESULTS:
            self._check_xml(stream)
            return 0
        check_fits(stream, self.name)
        primary, *extensions = (header for header, _ in walk(stream, self.name))
        self._check_origin(primary.integer("TICID"), simulated=primary.text("SIMDATA") == "T")
        self._check_last_part(primary, extensions)
        return primary.integer("DATA_REL") or 0

    def _check_last_part(self, primary: Header, extensions: list[Header]) -> None:
        """Refuse a DV file that was cut between two extensions, which is still valid FITS."""
        if self.parts.kind == FileKind.DV_SERIES and len(extensions) <= (primary.integer("NUMTCES") or 0):
            raise InputError(self.name, "is cut off before its last extension")

    def _check_xml(self, stream: IO[bytes]) -> None:
        root = re.search(rb"<" + _XML_ROOT + rb"\b[^>]*>", stream.read(65536))
        if not root:
            raise InputError(self.name, "is not a DV XML file")
        stream.seek(max(0, stream.seek(0, io.SEEK_END) - 256))
        if not re.search(rb"</" + _XML_ROOT + rb"\s*>\s*$", stream.read()) and not root[0].endswith(b"/>"):
            raise InputError(self.name, "is cut off")
        tic = re.search(rb'ticId="(\d{1,16})"', root[0])
        self._check_origin(int(tic[1]) if tic else None, simulated=b'simData="true"' in root[0])

    def _check_origin(self, tic_id: int | None, *, simulated: bool) -> None:
        if tic_id not in (None, self.tic_id):
            raise InputError(self.name, f"is a file of another star, TIC {tic_id}")
        if simulated:
            raise InputError(self.name, "is simulated, and fetched files are kept as flight data")


def estimate_gigabytes(products: Iterable[Product]) -> float:
    """Estimate the size of a download, since listings give no sizes.

    A DV file grows with the star's sectors, as the number of its light curves does.
    """
    listed = list(products)
    dv_stars = {product.tic_id for product in listed if product.parts.kind == FileKind.DV_SERIES}
    curves = [product for product in listed if product.parts.kind == FileKind.LIGHT_CURVE]
    dv_sectors = max(len(dv_stars), sum(curve.tic_id in dv_stars for curve in curves))
    return round((len(curves) * LIGHT_CURVE_BYTES + dv_sectors * DV_BYTES_PER_SECTOR) / 1e9, 2)
