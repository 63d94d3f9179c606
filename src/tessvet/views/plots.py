"""The series that the report draws, as `views.plot_columns` describes them."""

import math

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.constants import MINUTES_PER_DAY, THRESHOLD_MES
from tessvet.views.measuring.binning import fold, median_bins, moment_bins
from tessvet.views.measuring.folded import local_half_width_days
from tessvet.views.measuring.measured import Measured
from tessvet.views.paper import bin_centres_days
from tessvet.views.row import Row, Series

MAX_CURVE_POINTS = 1000
MAX_GAPS = 100
MAX_SINGLE_TRANSITS = 6
MEDIAN_OVER_MEAN_ERROR = math.sqrt(math.pi / 2)


def plot_columns(measured: Measured, series: dict[str, FloatArray], row: Row) -> Series:
    """The plots of one TCE. `series` are its binned views in real units, and `row` has what its flags measured."""
    folded, fit = measured.folded, measured.folded.fit
    half_width_days, bin_count = local_half_width_days(fit.ephemeris), len(series["local_flux"])
    mid_times_btjd = measured.transits.mid_times_btjd
    singles = mid_times_btjd if len(mid_times_btjd) <= MAX_SINGLE_TRANSITS else mid_times_btjd[:0]
    single_views = [median_bins(folded.time_btjd - mid, folded.flux, half_width_days, bin_count) for mid in singles]
    to_ppm = _to_ppm(measured)
    shape = fit.shape(bin_centres_days(half_width_days, bin_count), exposures_days=folded.cadence_days)
    columns: Series = {
        "plot_half_width_hours": 24 * half_width_days,
        "plot_model_ppm": -to_ppm * fit.depth * shape,
        "plot_transits_btjd": singles,
        "plot_transits_ppm": to_ppm * np.concatenate(single_views or [np.empty(0)]),
    }
    columns |= _whole_curve(measured) | _centroid(measured, series["local_centroid"], half_width_days)
    columns |= _binned("local", folded.phase_days, to_ppm * folded.flux, half_width_days, bin_count)
    if not measured.prediction.has_period:
        return columns
    orbit = fit.ephemeris.period_days / 2, len(series["global_flux"])
    return (
        columns
        | _binned("global", folded.phase_days, to_ppm * folded.flux, *orbit)
        | _odd_and_even(measured, row, half_width_days, bin_count)
        | _secondaries(measured, row, half_width_days, bin_count)
        | _transit_times(measured)
    )


def _to_ppm(measured: Measured) -> float:
    return 1e6 * (measured.depth_scale if measured.depth_scale > 0 else 1)


def _whole_curve(measured: Measured) -> Series:
    """Groups of cadences, broken at gaps. Their means keep a short transit visible where a median would not."""
    curve = measured.curve
    size = -(-len(curve.flux) // (MAX_CURVE_POINTS - MAX_GAPS))
    steps_days = np.diff(curve.time_btjd)
    gaps = np.flatnonzero(steps_days > 3 * size * curve.cadence_days)
    gaps = gaps[np.argsort(-steps_days[gaps])[:MAX_GAPS]] + 1
    starts = np.union1d(np.arange(0, len(curve.flux), size), gaps)
    counts = np.diff(starts, append=len(curve.flux))
    return {
        "plot_time_btjd": np.add.reduceat(curve.time_btjd, starts) / counts,
        "plot_flux_ppm": _to_ppm(measured) * np.add.reduceat(curve.flux, starts) / counts,
        "plot_dumps_btjd": curve.dumps_btjd,
    }


def _binned(name: str, phase_days: FloatArray, flux_ppm: FloatArray, half_width_days: float, bin_count: int) -> Series:
    counts, errors_ppm = _errors_of_means(phase_days, flux_ppm, half_width_days, bin_count)
    return {
        f"plot_{name}_ppm": median_bins(phase_days, flux_ppm, half_width_days, bin_count),
        f"plot_{name}_err_ppm": errors_ppm * np.where(counts > 2, MEDIAN_OVER_MEAN_ERROR, 1),
    }


def _errors_of_means(
    phase_days: FloatArray, values: FloatArray, half_width_days: float, bin_count: int
) -> tuple[FloatArray, FloatArray]:
    """Each bin's count and the error of its mean, from the scatter within all the bins. NaN if there is none."""
    counts, sums, squares = moment_bins(phase_days, values, half_width_days, bin_count)
    filled = np.where(counts > 0, counts, np.nan)
    spare = np.nansum(filled - 1)
    variance = max(float(np.nansum(squares - sums**2 / filled)), 0) / spare if spare else math.nan
    return counts, np.sqrt(variance / filled)


def _odd_and_even(measured: Measured, row: Row, half_width_days: float, bin_count: int) -> Series:
    """The transit at the given epoch is number 1 and so odd, as in SPOC's reports."""
    folded, transits, ephemeris = measured.folded, measured.transits, measured.folded.fit.ephemeris
    first = round(((row.input_epoch_btjd or ephemeris.epoch_btjd) - ephemeris.epoch_btjd) / ephemeris.period_days)
    near = np.flatnonzero(np.abs(folded.phase_days) <= half_width_days)
    numbers, to_ppm = ephemeris.transit_number(folded.time_btjd[near]), _to_ppm(measured)
    columns: Series = {}
    for name, parity in (("odd", 0), ("even", 1)):
        cadences, chosen = near[(numbers - first) % 2 == parity], (transits.numbers - first) % 2 == parity
        columns |= _binned(
            name, folded.phase_days[cadences], to_ppm * folded.flux[cadences], half_width_days, bin_count
        )
        if weight := float(transits.weights[chosen].sum()):
            columns[f"plot_{name}_depth_ppm"] = (
                to_ppm * float(transits.depths[chosen] @ transits.weights[chosen]) / weight
            )
            columns[f"plot_{name}_depth_err_ppm"] = to_ppm / math.sqrt(weight)
    return columns


def _secondaries(measured: Measured, row: Row, half_width_days: float, bin_count: int) -> Series:
    """The event that the secondary's flag is about, and the light curve's own strongest dip if that is another."""
    folded, own, ephemeris = measured.folded, measured.secondary, measured.folded.fit.ephemeris

    def at(name: str, phase: float, time_btjd: FloatArray, flux: FloatArray) -> Series:
        phase_days = fold(time_btjd, ephemeris.period_days, ephemeris.epoch_btjd + phase * ephemeris.period_days)
        binned = _binned(name, phase_days, _to_ppm(measured) * flux, half_width_days, bin_count)
        return binned | {f"plot_{name}_phase": phase}

    flagged = row.secondary_phase if row.secondary_phase is not None and row.secondary_phase >= 0 else own.phase
    # SPOC's secondary can be another TCE's transit, which our own flux no longer has.
    is_spocs = row.secondary_mes is not None and row.secondary_mes != own.mes
    seen = _with_siblings(measured) if is_spocs and measured.siblings else (folded.time_btjd, folded.flux)
    columns = at("secondary", flagged, *seen)
    apart_days = abs((own.phase - flagged + 0.5) % 1 - 0.5) * ephemeris.period_days
    if own.mes > THRESHOLD_MES and apart_days > ephemeris.duration_days:
        columns |= at("other_dip", own.phase, folded.time_btjd, folded.flux) | {"plot_other_dip_mes": own.mes}
    return columns


def _with_siblings(measured: Measured) -> tuple[FloatArray, FloatArray]:
    """Times and detrended flux that still have the transits of the star's other signals."""
    curve, folded = measured.curve, measured.folded
    known = np.isfinite(folded.trend)
    trend = np.interp(curve.time_btjd, folded.time_btjd[known], folded.trend[known])
    return curve.time_btjd, (curve.flux - trend) / (1 + trend)


def _centroid(measured: Measured, binned_pix: FloatArray, half_width_days: float) -> Series:
    if not (measured.centroids and measured.shift):
        return {}
    (column_pix, row_pix), (column_share, row_share) = measured.centroids.axes_pix, measured.shift.direction
    along_pix = column_share * column_pix + row_share * row_pix
    _, errors_pix = _errors_of_means(measured.centroids.phase_days, along_pix, half_width_days, len(binned_pix))
    return {"plot_centroid_mpix": 1000 * binned_pix, "plot_centroid_err_mpix": 1000 * errors_pix}


def _transit_times(measured: Measured) -> Series:
    if not (timing := measured.timing).varies:
        return {}
    timed = np.isfinite(timing.offsets_days + timing.errors_days)
    return {
        "plot_timing_btjd": measured.transits.mid_times_btjd[timed],
        "plot_timing_minutes": MINUTES_PER_DAY * timing.offsets_days[timed],
        "plot_timing_err_minutes": MINUTES_PER_DAY * timing.errors_days[timed],
    }
