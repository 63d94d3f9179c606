"""The table of FITS light-curve products, and the mission's quality bits. A new product is a row in `PRODUCTS`."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntFlag

from tessvet.spoc.fits import Header


class Quality(IntFlag):
    """The bits of SPOC's QUALITY column."""

    ATTITUDE_TWEAK = 1
    SAFE_MODE = 2
    COARSE_POINTING = 4
    EARTH_POINTING = 8
    ARGABRIGHTENING = 16
    MOMENTUM_DUMP = 32
    COSMIC_RAY_IN_APERTURE = 64
    MANUAL_EXCLUDE = 128
    DISCONTINUITY = 256
    IMPULSIVE_OUTLIER = 512
    COSMIC_RAY_IN_COLLATERAL = 1024
    PREDICTED_STRAY_LIGHT = 2048
    SCATTERED_LIGHT = 4096
    PLANET_SEARCH_EXCLUDE = 8192
    BAD_CALIBRATION = 16384
    INSUFFICIENT_TARGETS = 32768


DOCUMENTED_BITS = sum(Quality)
EVERY_BIT = -1
# MAST's advice, and lightkurve's default.
SPOC_BAD_BITS = int(
    Quality.ATTITUDE_TWEAK
    | Quality.SAFE_MODE
    | Quality.COARSE_POINTING
    | Quality.EARTH_POINTING
    | Quality.ARGABRIGHTENING
    | Quality.MOMENTUM_DUMP
    | Quality.MANUAL_EXCLUDE
    | Quality.IMPULSIVE_OUTLIER
    | Quality.BAD_CALIBRATION
)


@dataclass(frozen=True, slots=True, kw_only=True)
class LightCurveProduct:
    """One kind of FITS light curve.

    `recognises` takes the primary header. Of `flux_columns`, the first that the file has is read. A cadence with any
    of `bad_quality_bits` is dropped.
    """

    name: str
    recognises: Callable[[Header], bool]
    time_column: str = "TIME"
    flux_columns: tuple[str, ...]
    quality_column: str = "QUALITY"
    bad_quality_bits: int


# lightkurve's exports put the flux that the user chose in FLUX, beside the product's own columns.
_SPOC_FLUX_COLUMNS = ("FLUX", "PDCSAP_FLUX", "SAP_FLUX")
# The first row that recognises a file reads it.
PRODUCTS = (
    LightCurveProduct(
        name="QLP",
        recognises=lambda primary: "QLP" in primary.text("ORIGIN"),
        flux_columns=_SPOC_FLUX_COLUMNS,
        bad_quality_bits=EVERY_BIT,  # QLP's own bits all mean "do not use"
    ),
    LightCurveProduct(
        name="SPOC, TESS-SPOC or a lightkurve export",
        recognises=lambda _: True,
        flux_columns=_SPOC_FLUX_COLUMNS,
        bad_quality_bits=SPOC_BAD_BITS,
    ),
)


def product_of(primary: Header) -> LightCurveProduct:
    """The product that a file with this primary header is read as."""
    return next(product for product in PRODUCTS if product.recognises(primary))
