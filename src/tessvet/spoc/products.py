"""The table of FITS light-curve products, and the mission's quality bits. A new product is a row in `PRODUCTS`."""

from collections.abc import Callable, Mapping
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
    """One kind of light curve.

    `recognises` takes the primary header. Of `flux_columns`, the first that a file has is read; with none, only
    lightkurve's objects of the product are. `bad_bits` has, for each column of flags, those that drop a cadence.
    `passed_over_default` is a column that lightkurve takes by default, though the file has a better one.
    """

    name: str
    recognises: Callable[[Header], bool]
    flux_columns: tuple[str, ...] = ()
    bad_bits: Mapping[str, int]
    passed_over_default: str | None = None


# lightkurve's exports put the flux that the user chose in FLUX, beside the product's own columns.
_SPOC_FLUX_COLUMNS = ("FLUX", "PDCSAP_FLUX", "SAP_FLUX")
# SPOC's and TESS-SPOC's files, lightkurve's exports and CSV.
SPOC = LightCurveProduct(
    name="SPOC", recognises=lambda _: True, flux_columns=_SPOC_FLUX_COLUMNS, bad_bits={"QUALITY": SPOC_BAD_BITS}
)
# The first row that recognises a file reads it.
PRODUCTS = (
    LightCurveProduct(
        name="QLP",
        recognises=lambda primary: "QLP" in _maker(primary),
        flux_columns=_SPOC_FLUX_COLUMNS,
        bad_bits={"QUALITY": EVERY_BIT},  # QLP's own bits all mean "do not use"
    ),
    LightCurveProduct(
        name="TGLC",
        recognises=lambda primary: "TGLC" in _maker(primary),
        # The calibrated columns were flattened with the transits in, and the PSF fit gave shallower transits.
        flux_columns=("APERTURE_FLUX", "CAL_APER_FLUX", "PSF_FLUX", "CAL_PSF_FLUX"),
        bad_bits={"TESS_FLAGS": SPOC_BAD_BITS, "QUALITY": SPOC_BAD_BITS, "TGLC_FLAGS": EVERY_BIT},
        passed_over_default="CAL_PSF_FLUX",
    ),
    LightCurveProduct(
        name="TASOC",
        recognises=lambda primary: "TASOC" in _maker(primary),
        # Of its own bits, the first two mark bad data. The third marks clipped points, which may be a transit.
        bad_bits={"PIXEL_QUALITY": SPOC_BAD_BITS, "QUALITY": 1 | 2},
    ),
    # Its flags are letters, and lightkurve drops every cadence that has a bad one.
    LightCurveProduct(name="CDIPS", recognises=lambda primary: "CDIPS" in _maker(primary), bad_bits={}),
    LightCurveProduct(
        name="eleanor",
        recognises=lambda primary: "ELEANOR" in _maker(primary) or bool(primary.text("PCORIGIN")),
        bad_bits={"QUALITY": SPOC_BAD_BITS},
    ),
    SPOC,
)


def product_of(primary: Header) -> LightCurveProduct:
    """The product that a file with this primary header is read as."""
    return next(product for product in PRODUCTS if product.recognises(primary))


def _maker(primary: Header) -> str:
    return f"{primary.text('ORIGIN')} {primary.text('AUTHOR')}".upper()
