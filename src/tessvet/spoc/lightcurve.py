"""Read light curves: SPOC's own, TESS-SPOC and QLP full-frame products, lightkurve's exports, and CSV."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.constants import TWO_MINUTES_DAYS
from tessvet.core.curves import Centroids, LightCurve, Star
from tessvet.core.ephemeris import as_btjd
from tessvet.core.limits import FIRST_BTJD, LAST_BTJD, MAX_CENTROID_PIX, MAX_RELATIVE_FLUX, MAX_VALUE
from tessvet.core.physics import flux_e_per_s, robust_sigma
from tessvet.errors import InputError
from tessvet.spoc.fits import BinaryTable, Header, read_fits
from tessvet.spoc.names import SearchRun, run_in_name, tic_in_name
from tessvet.spoc.products import DOCUMENTED_BITS, SPOC_BAD_BITS, Quality, product_of
from tessvet.spoc.text_table import read_text_table

MIN_CADENCES = 20
# Two or three copies of a light curve in one file leave more than this; times rounded to 0.01 day leave less.
MIN_DISTINCT_TIME_SHARE = 0.3
TIME_NAMES = ("time", "time_btjd", "btjd", "time_bjd", "bjd", "bjd_tdb", "time_days", "Time (BJD - 2457000)", "t")
FLUX_NAMES = ("flux", "pdcsap_flux", "normalized_flux", "normalised_flux", "relative_flux", "flux_ppm", "sap_flux")
HEADER_NEEDS = (TIME_NAMES, FLUX_NAMES)
_CENTROID_NAMES = (
    ("psf", "PSF_CENTR1", "PSF_CENTR2"),
    ("moment", "MOM_CENTR1", "MOM_CENTR2"),
    ("moment", "CENTROID_COL", "CENTROID_ROW"),
)
IS_PIXEL_FILE = "is a target pixel file; give the light curve (_lc.fits) instead"
ColumnGetter = Callable[[str], FloatArray | None]


def star_of(header: Header, crowding: float = math.nan) -> Star:
    def within(keyword: str, low: float, high: float) -> float:
        value = header.number(keyword)
        return value if low < value < high else math.nan  # QLP writes -1 for unknown

    return Star(
        ra_deg=header.number("RA_OBJ"),
        dec_deg=header.number("DEC_OBJ"),
        pm_ra_mas_yr=header.number("PMRA"),
        pm_dec_mas_yr=header.number("PMDEC"),
        tess_mag=within("TESSMAG", -3, 25),
        teff_k=within("TEFF", 1000, 3e5),
        star_radius_rsun=within("RADIUS", 1e-3, 3000),
        logg=within("LOGG", -0.9, 10),
        metallicity=within("MH", -6, 2),
        crowding=crowding,
    )


def tic_of(header: Header, name: str) -> int:
    """The TIC number of a FITS file's star. A file of another mission is refused, with that mission's name."""
    mission = header.text("TELESCOP") or header.text("MISSION")
    if mission and mission.upper() != "TESS":
        raise InputError(name, f"is a {header.text('MISSION') or mission} file, and tessvet reads only TESS data")
    label = header.text("OBJECT")
    tic_id = header.integer("TICID") or tic_in_name(f"TIC{label}" if label.isdigit() else label) or tic_in_name(name)
    return tic_id if tic_id and tic_id > 0 else _no_star(name)


def _no_star(name: str) -> int:
    raise InputError(name, "does not say which star it is of; put the TIC number in its name, as in TIC123_s0001")


def read_fits_curve(data: bytes, name: str) -> LightCurve:
    primary, tables = read_fits(data, name)
    if not tables:
        raise InputError(name, "has no table: it is an image, or was cut off after its first header")
    table = tables[0]
    if "FLUX" in table.image_columns:
        raise InputError(name, IS_PIXEL_FILE)
    tic_id = tic_of(primary, name)
    product = product_of(primary)
    flux_name = next((column for column in product.flux_columns if column in table.columns), None)
    if flux_name is None or product.time_column not in table.columns:
        raise InputError(name, "is not a light curve: it has no time and flux columns")
    curve = make_curve(
        tic_id,
        name,
        table.floats(product.time_column),
        table.floats(flux_name),
        table.columns.get(product.quality_column),
        lambda column: table.floats(column) if column in table.columns else None,
        star_of(primary, table.header.number("CROWDSAP")),
        bad_quality_bits=product.bad_quality_bits,
    )
    return with_provenance(curve, primary)


def read_pdc_table(primary: Header, table: BinaryTable, name: str, tic_id: int) -> LightCurve:
    """The PDC flux in the statistics of a DV time series."""
    time, flux, quality = table.floats("TIME"), table.floats("PDCSAP_FLUX"), table.columns.get("QUALITY")
    return with_provenance(make_curve(tic_id, name, time, flux, quality, lambda _: None, star_of(primary)), primary)


def with_provenance(curve: LightCurve, primary: Header) -> LightCurve:
    """The curve with the header's sector, camera, CCD, data release and simulation marks."""
    return replace(
        curve,
        sectors=_one_sector(primary.integer("SECTOR"), curve.span_days) or curve.sectors,
        camera=primary.integer("CAMERA"),
        ccd=primary.integer("CCD"),
        data_release=primary.integer("DATA_REL"),
        simulated=primary.text("SIMDATA") == "T",
        host_tic_id=primary.integer("HOSTTIC"),
    )


def _one_sector(sector: int | None, span_days: float) -> tuple[int, ...]:
    """The stated sector, if the data fit in one: a file of stitched sectors keeps the number of only one."""
    return (sector,) if sector and 0 < sector < 10_000 and span_days < SearchRun(sector, sector).longest_days else ()


def read_csv_curve(data: bytes, name: str, tic_id: int) -> LightCurve:
    text = read_text_table(data, name, HEADER_NEEDS)
    if text.find("tic_id", "tic"):
        for row in np.flatnonzero((stars := text.tic_ids("tic_id", "tic")) != tic_id):
            raise text.error(
                row, f"is of TIC {stars[row]}, not {tic_id}; give each star a file with its number in the name"
            )
    flux = text.numbers(*FLUX_NAMES)
    if text.find(*FLUX_NAMES) == "flux_ppm":  # about 0, or about a million as lightkurve normalises it
        flux = flux / 1e6 + (2 * np.count_nonzero(flux > 5e5) <= np.count_nonzero(flux == flux))
    return make_curve(
        tic_id,
        name,
        text.numbers(*TIME_NAMES),
        flux,
        text.numbers("quality") if text.find("quality") else None,
        lambda column: text.numbers(column) if text.find(column) else None,
        Star(),
    )


def read_lightkurve_object(source: Any, name: str) -> LightCurve:
    """Read a `lightkurve.LightCurve`, without importing lightkurve."""
    meta = {key.upper(): value for key, value in source.meta.items() if isinstance(value, str | int | float)}
    if not meta.setdefault("TICID", meta.get("TARGETID", "")) and "OBJECT" not in meta:
        raise InputError(name, "does not say which star it is of; set its targetid to the TIC number")
    cards = (f"{key:<8}= '{str(value)[:60]}'".ljust(80) for key, value in meta.items() if len(key) <= 8)
    header = Header("".join(cards).encode("latin-1", "replace"))

    def column(wanted: str) -> FloatArray | None:
        if wanted.lower() not in source.colnames:
            return None
        values = source[wanted.lower()]
        filled: FloatArray = np.where(getattr(values, "mask", False), np.nan, np.array(values.value, dtype=float))
        return filled

    time = np.array(source.time.jd1 + source.time.jd2, dtype=float)
    star = star_of(header, header.number("CROWDSAP"))
    curve = make_curve(tic_of(header, name), name, time, np.asarray(column("flux")), column("quality"), column, star)
    return with_provenance(curve, header)


def make_curve(
    tic_id: int,
    name: str,
    time: FloatArray,
    flux: FloatArray,
    quality: FloatArray | IntArray | None,
    get_column: ColumnGetter,
    star: Star,
    *,
    bad_quality_bits: int = SPOC_BAD_BITS,
) -> LightCurve:
    """Keep the good cadences, in order and once each, and make the flux relative."""
    time = as_btjd(time)
    has_time = np.isfinite(time) & (time != 0)  # early files mark gaps with NaN or 0 and no flag
    good, dumps_btjd = has_time & (np.abs(flux) < MAX_VALUE), None
    if quality is not None:
        bits = (np.nan_to_num(quality).clip(-(2**62), 2**62) if quality.dtype.kind == "f" else quality).astype(np.int64)
        good &= _good_quality(bits, bad_quality_bits)
        dumps_btjd = _dump_times(time, has_time, bits)
    rows = np.flatnonzero(good)
    steps_days = np.diff(time[rows])
    if (steps_days <= 0).any():
        distinct = rows[np.unique(time[rows], return_index=True)[1]]
        if len(distinct) < MIN_DISTINCT_TIME_SHARE * len(rows):
            cause = f"has only {len(distinct):,} different times in {len(rows):,} cadences"
            raise InputError(name, f"{cause}; save the times with at least 4 decimals")
        rows, steps_days = distinct, np.diff(time[distinct])
    if len(rows) < MIN_CADENCES:
        raise InputError(name, f"has only {len(rows)} cadences with a time, a flux and good quality")
    time = time[rows]
    if not FIRST_BTJD < time[0] < time[-1] < LAST_BTJD:
        raise InputError(name, f"has times from {time[0]:.8g} to {time[-1]:.8g}, which are neither BTJD nor full BJD")
    relative_flux, depth_is_known = _relative(flux[rows], star, name)
    run = run_in_name(name)
    curve = LightCurve(
        tic_id,
        time,
        relative_flux.clip(-MAX_RELATIVE_FLUX, MAX_RELATIVE_FLUX),
        cadence_days=_typical(steps_days),
        sectors=_one_sector(
            run.first_sector if run and run.first_sector == run.last_sector else None, time[-1] - time[0]
        ),
        centroids=_centroids(time, rows, get_column),
        dumps_btjd=dumps_btjd,
        star=star,
        names=(name,),
        depth_is_known=depth_is_known,
    )
    # Outlier removal and the networks are made for 2 minutes, and 20 seconds adds nothing to a transit's shape.
    return curve.binned(TWO_MINUTES_DAYS) if curve.cadence_days < 0.6 * TWO_MINUTES_DAYS else curve


def _typical(values: FloatArray) -> float:
    """The median of a few hundred evenly spaced values: close enough for a zero point that detrending replaces."""
    sample = np.sort(values[:: len(values) // 500 + 1])
    return float(sample[len(sample) // 2])


def _good_quality(bits: IntArray, bad_bits: int) -> BoolArray:
    # A bit that the mission added later most likely marks bad data, unless it marks most of the file.
    undocumented = (bits & ~DOCUMENTED_BITS) != 0
    good: BoolArray = (bits & bad_bits) == 0
    return good & ~undocumented if 2 * np.count_nonzero(undocumented) < len(bits) else good


def _dump_times(time: FloatArray, has_time: BoolArray, bits: IntArray) -> FloatArray | None:
    """The start of each momentum dump. None (unknown) if no cadence is flagged, since exports drop those cadences."""
    flagged = np.sort(time[has_time & (bits & Quality.MOMENTUM_DUMP.value != 0)])
    return flagged[np.diff(flagged, prepend=0) > 0.05] if flagged.size else None


def _relative(flux: FloatArray, star: Star, name: str) -> tuple[FloatArray, bool]:
    """Flux relative to the star's level, about 0, and whether that level was known."""
    lowest = flux.min()
    if lowest == flux.max():
        raise InputError(name, f"has the same flux, {flux[0]:g}, at every cadence")
    median = _typical(flux)
    noise = 1.4826 * _typical(np.abs(np.diff(flux))) / math.sqrt(2)
    # A variable star's flux less its mean, in ppm say, has a median well above the noise that is no zero point.
    spread = robust_sigma(flux[:: len(flux) // 200 + 1]) if median < 0.5 or lowest < 0 else 0.0
    if median > max(noise, (3 if median < 0.5 else 1) * spread):
        return flux / median - 1, True
    # Dividing by a median near or below zero would blow the transit up or turn it over.
    if noise < 0.05 and abs(median) < 0.05:
        return flux - median, True  # already relative, as DV's series are
    if not math.isnan(star.tess_mag):
        return (flux - median) / flux_e_per_s(star.tess_mag), True
    return (flux - median) / (1000 * (noise or np.ptp(flux))), False


def _centroids(time: FloatArray, rows: IntArray, get_column: ColumnGetter) -> Centroids | None:
    for source, column_name, row_name in _CENTROID_NAMES:
        column_pix = get_column(column_name)
        if column_pix is None or np.isnan(column_pix).all() or (row_pix := get_column(row_name)) is None:
            continue
        centroids = Centroids(time, column_pix[rows], row_pix[rows], source)
        finite = (np.abs(centroids.column_pix) < MAX_CENTROID_PIX) & (np.abs(centroids.row_pix) < MAX_CENTROID_PIX)
        if 2 * np.count_nonzero(finite) > len(rows):
            kept = centroids if finite.all() else centroids.select(finite)
            column_pix, row_pix = (axis - _typical(axis) for axis in (kept.column_pix, kept.row_pix))
            if column_pix.any() or row_pix.any():
                return replace(kept, column_pix=column_pix, row_pix=row_pix)
    return None
