"""The series that the report draws, as `views.plot_columns` describes them."""

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.views.measuring.binning import median_bins
from tessvet.views.measuring.folded import local_half_width_days
from tessvet.views.measuring.measured import Measured
from tessvet.views.paper import bin_centres_days
from tessvet.views.row import Row, Series

MAX_CURVE_POINTS = 1000
MAX_SINGLE_TRANSITS = 6


def plot_columns(measured: Measured, series: dict[str, FloatArray], row: Row | None = None) -> Series:
    """The plots of one TCE. `series` are its binned views, in real units."""
    curve, depth_scale = measured.curve, measured.depth_scale
    folded, ephemeris = measured.folded, measured.folded.fit.ephemeris
    to_ppm = 1e6 * (depth_scale if depth_scale > 0 else 1)
    half_width_days, bin_count = local_half_width_days(ephemeris), len(series["local_flux"])
    # Groups of cadences, broken at gaps; their means keep a short transit visible where a median would not.
    size = -(-len(curve.flux) // (MAX_CURVE_POINTS - 100))
    gaps = np.flatnonzero(np.diff(curve.time_btjd) > 3 * size * curve.cadence_days)[:100] + 1
    starts = np.sort(np.concatenate([np.arange(0, len(curve.flux), size), gaps[gaps % size > 0]]))
    counts = np.diff(starts, append=len(curve.flux))
    mid_times_btjd = measured.transits.mid_times_btjd
    singles = mid_times_btjd if len(mid_times_btjd) <= MAX_SINGLE_TRANSITS else mid_times_btjd[:0]
    single_views = [median_bins(folded.time_btjd - mid, folded.flux, half_width_days, bin_count) for mid in singles]
    columns: Series = {f"plot_{name}_ppm": to_ppm * series[f"local_{name}"] for name in ("odd", "even", "secondary")}
    return columns | {
        "plot_time_btjd": np.add.reduceat(curve.time_btjd, starts) / counts,
        "plot_flux_ppm": to_ppm * np.add.reduceat(curve.flux, starts) / counts,
        "plot_dumps_btjd": curve.dumps_btjd,
        "plot_global_ppm": to_ppm * series["global_flux"],
        "plot_half_width_hours": 24 * half_width_days,
        "plot_local_ppm": to_ppm * series["local_flux"],
        "plot_model_ppm": -to_ppm * folded.fit.depth * folded.fit.shape(bin_centres_days(half_width_days, bin_count)),
        "plot_secondary_phase": measured.secondary.phase,
        "plot_centroid_mpix": 1000 * series["local_centroid"] if measured.shift else None,
        "plot_transits_btjd": singles,
        "plot_transits_ppm": to_ppm * np.concatenate(single_views or [np.empty(0)]),
    }
