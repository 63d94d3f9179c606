"""Make a light curve from a file's columns: good cadences only, in order, each sector on its own scale."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.constants import TWO_MINUTES_DAYS
from tessvet.core.curves import Centroids, LightCurve, Star, stitch, typical
from tessvet.core.ephemeris import as_btjd
from tessvet.core.limits import FIRST_BTJD, LAST_BTJD, MAX_CENTROID_PIX, MAX_RELATIVE_FLUX, MAX_VALUE
from tessvet.errors import InputError
from tessvet.spoc.photometry.fills import measured
from tessvet.spoc.photometry.scale import linear_flux, relative_flux, stretches_of_one_scale
from tessvet.spoc.photometry.sectors import sectors_of, split_by_sector
from tessvet.spoc.products import DOCUMENTED_BITS, SPOC, LightCurveProduct, Quality
from tessvet.spoc.tables.units import FluxUnit

MIN_CADENCES = 20
# Two or three copies of a light curve in one file leave more than this; times rounded to 0.01 day leave less.
MIN_DISTINCT_TIME_SHARE = 0.3
# A centroid this far from its median has left the aperture, so it is a fill value.
MAX_CENTROID_MOVE_PIX = 30
CENTROID_NAMES = (
    ("psf", "PSF_CENTR1", "PSF_CENTR2"),
    ("moment", "MOM_CENTR1", "MOM_CENTR2"),
    ("moment", "CENTROID_COL", "CENTROID_ROW"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Photometry:
    """A light curve as its file or object has it.

    `column` gives any other column by its upper-case name, or None. `sector` is the one that the source states.
    `crowding` is the target's share of the flux, if that is still to be corrected for.
    """

    name: str
    tic_id: int
    time: FloatArray
    flux: FloatArray
    column: Callable[[str], FloatArray | None]
    flux_source: str
    unit: FluxUnit = FluxUnit.UNSTATED
    product: LightCurveProduct = SPOC
    star: Star = field(default_factory=Star)
    sector: int | None = None
    crowding: float = 1.0
    simulated: bool = False


def make_light_curve(source: Photometry) -> LightCurve:
    """Keep the good cadences, in order and once each, and make the flux relative."""
    time = as_btjd(source.time)
    has_time = np.isfinite(time) & (time != 0)  # early files mark gaps with NaN or 0 and no flag
    good, dumps_btjd = has_time & (np.abs(source.flux) < MAX_VALUE), None
    for name, bad_bits in source.product.bad_bits.items():
        if (quality := source.column(name)) is not None:
            bits = np.nan_to_num(quality).clip(-(2**62), 2**62).astype(np.int64)
            good &= _good_quality(bits, bad_bits)
            if bad_bits & Quality.MOMENTUM_DUMP and dumps_btjd is None:
                dumps_btjd = _dump_times(time, has_time, bits)
    rows = _in_order(time, np.flatnonzero(good), source.name)
    first_btjd, last_btjd = time[rows[0]], time[rows[-1]]
    if not FIRST_BTJD < first_btjd < last_btjd < LAST_BTJD:
        cause = f"has times from {first_btjd:.8g} to {last_btjd:.8g}, which are neither BTJD nor full BJD"
        raise InputError(source.name, cause)
    if source.simulated:  # a simulation keeps its own calendar
        sectors = {source.sector: slice(None)} if source.sector else split_by_sector(time[rows])
    else:
        sectors = sectors_of(time[rows], source.sector, source.name)
    parts = [part for sector, its in sectors.items() if (part := _one_sector(source, time, rows[its], sector))]
    if not parts:
        flux = source.flux[rows]
        same = f"has the same flux, {flux[0]:g}, at every cadence"
        few = f"has no sector with {MIN_CADENCES} cadences of measured flux"
        raise InputError(source.name, same if flux.min() == flux.max() else few)
    return replace(stitch(parts), dumps_btjd=dumps_btjd)


def _in_order(time: FloatArray, rows: IntArray, name: str) -> IntArray:
    if (np.diff(time[rows]) <= 0).any():
        distinct = rows[np.unique(time[rows], return_index=True)[1]]
        if len(distinct) < MIN_DISTINCT_TIME_SHARE * len(rows):
            cause = f"has only {len(distinct):,} different times in {len(rows):,} cadences"
            raise InputError(name, f"{cause}; save the times with at least 4 decimals")
        rows = distinct
    if len(rows) < MIN_CADENCES:
        raise InputError(name, f"has only {len(rows)} cadences with a time, a flux and good quality")
    return rows


def _one_sector(source: Photometry, time: FloatArray, rows: IntArray, sector: int) -> LightCurve | None:
    """The curve of some rows; None if too few of them hold a measurement."""
    rows = rows[measured(source.flux[rows])]
    if len(rows) < MIN_CADENCES:
        return None
    flux, cadence_days = linear_flux(source.flux[rows], source.unit), typical(np.diff(time[rows]))
    stretches = stretches_of_one_scale(time[rows], flux, cadence_days)
    pieces, kept_rows = [], []
    for stretch in stretches:
        # On the scale of one stretch, a fill value of another may have looked like a measurement.
        keep = measured(flux[stretch]) if len(stretches) > 1 else slice(None)
        its_rows, its_flux = rows[stretch][keep], flux[stretch][keep]
        if its_flux.min() < its_flux.max():
            relative, depth_is_known = relative_flux(its_flux, source.unit, source.star.tess_mag, cadence_days)
            relative = (relative / source.crowding).clip(-MAX_RELATIVE_FLUX, MAX_RELATIVE_FLUX)
            pieces.append(
                LightCurve(source.tic_id, time[its_rows], relative, cadence_days, depth_is_known=depth_is_known)
            )
            kept_rows.append(its_rows)
    if sum(map(len, kept_rows)) < MIN_CADENCES:
        return None
    curve = stitch(pieces)
    curve = replace(
        curve,
        sectors=(sector,) if sector else (),
        centroids=_centroids(curve.time_btjd, np.concatenate(kept_rows), source.column),
        star=source.star,
        names=(source.name,),
        simulated=source.simulated,
        flux_source=source.flux_source,
    )
    # Outlier removal and the networks are made for 2 minutes, and 20 seconds adds nothing to a transit's shape.
    return curve.binned(TWO_MINUTES_DAYS) if cadence_days < 0.6 * TWO_MINUTES_DAYS else curve


def _good_quality(bits: IntArray, bad_bits: int) -> BoolArray:
    # A bit that the mission added later most likely marks bad data, unless it marks most of the file.
    undocumented = (bits & ~DOCUMENTED_BITS) != 0
    good: BoolArray = (bits & bad_bits) == 0
    return good & ~undocumented if 2 * np.count_nonzero(undocumented) < len(bits) else good


def _dump_times(time: FloatArray, has_time: BoolArray, bits: IntArray) -> FloatArray | None:
    """The start of each momentum dump. None (unknown) if no cadence is flagged, since exports drop those cadences."""
    flagged = np.sort(time[has_time & (bits & Quality.MOMENTUM_DUMP.value != 0)])
    return flagged[np.diff(flagged, prepend=0) > 0.05] if flagged.size else None


def _centroids(time: FloatArray, rows: IntArray, column: Callable[[str], FloatArray | None]) -> Centroids | None:
    for source, column_name, row_name in CENTROID_NAMES:
        column_pix = column(column_name)
        if column_pix is None or np.isnan(column_pix).all() or (row_pix := column(row_name)) is None:
            continue
        centroids = Centroids(time, column_pix[rows], row_pix[rows], source)
        finite = (np.abs(centroids.column_pix) < MAX_CENTROID_PIX) & (np.abs(centroids.row_pix) < MAX_CENTROID_PIX)
        if 2 * np.count_nonzero(finite) > len(rows):
            kept = centroids if finite.all() else centroids.select(finite)
            column_pix, row_pix = (axis - typical(axis) for axis in (kept.column_pix, kept.row_pix))
            if column_pix.any() or row_pix.any():
                near = np.maximum(np.abs(column_pix), np.abs(row_pix)) < MAX_CENTROID_MOVE_PIX
                kept = replace(kept, column_pix=column_pix, row_pix=row_pix)
                return kept if near.all() else kept.select(near)
    return None
