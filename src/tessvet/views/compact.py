"""The default model's views, from our own detrending and fit."""

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.views.measuring.binning import fold, moment_bins, weighted_median_bins
from tessvet.views.measuring.folded import FoldedFlux, fold_on, local_half_width_days
from tessvet.views.measuring.measured import Measured
from tessvet.views.recipe import ViewRecipe


def binned_series(measured: Measured, recipe: ViewRecipe) -> dict[str, FloatArray]:
    """Bin every view, in real units (relative flux, or pixels), with NaN in empty bins."""
    folded, ephemeris = measured.folded, measured.folded.fit.ephemeris
    period_days, half_width_days = ephemeris.period_days, local_half_width_days(ephemeris)
    whole = weighted_median_bins(folded.phase_days, folded.flux, folded.weights, period_days / 2, recipe.global_bins)

    def means(phase_days: FloatArray, values: FloatArray, half_days: float, bins: int) -> tuple[FloatArray, FloatArray]:
        counts, sums, squares = moment_bins(phase_days, values, half_days, bins)
        counts[counts == 0] = np.nan
        return sums / counts, np.sqrt(np.maximum(squares - sums**2 / counts, 0) / np.maximum(counts - 1, 1))

    def local(phase_days: FloatArray, rows: IntArray) -> FloatArray:
        flux, weights = folded.flux[rows], folded.weights[rows]
        return weighted_median_bins(phase_days[rows], flux, weights, half_width_days, recipe.local_bins)

    near = np.flatnonzero(np.abs(folded.phase_days) <= half_width_days)
    series = {"global_flux": whole, "local_flux": local(folded.phase_days, near)}
    series["global_scatter"] = means(folded.phase_days, folded.flux, period_days / 2, recipe.global_bins)[1]
    series["local_scatter"] = means(folded.phase_days, folded.flux, half_width_days, recipe.local_bins)[1]
    series["global_trend"] = means(folded.phase_days, folded.trend, period_days / 2, recipe.global_bins)[0]
    for name, factor in (("global_double", 2.0), ("global_half", 0.5)):
        phase_days = fold(folded.time_btjd, factor * period_days, ephemeris.epoch_btjd)
        series[name] = means(phase_days, folded.flux, factor * period_days / 2, recipe.global_bins)[0]
    for name, phase in (("local_secondary", measured.secondary.phase), ("local_opposite", 0.5)):
        phase_days = fold_on(folded.time_btjd, ephemeris, phase)
        series[name] = local(phase_days, np.flatnonzero(np.abs(phase_days) <= half_width_days))

    numbers = ephemeris.transit_number(folded.time_btjd[near])
    # Which transits are "odd" depends on the choice of epoch, so the name goes to the deeper set.
    odd = (numbers % 2 == 1) ^ (measured.transits.odd_less_even()[0] < 0)
    best = numbers == measured.transits.numbers[np.argmax(measured.transits.sigmas)]
    for name, chosen in (("odd", odd), ("even", ~odd), ("best_transit", best), ("other_transits", ~best)):
        series[f"local_{name}"] = local(folded.phase_days, near[chosen])

    series["global_centroid"], series["local_centroid"] = (
        np.full(n, np.nan) for n in (recipe.global_bins, recipe.local_bins)
    )
    if measured.centroids and measured.shift:
        # Added in quadrature, a shift far below one cadence's noise would vanish. Along its own direction it does not.
        (column_pix, row_pix), (column_share, row_share) = measured.centroids.axes_pix, measured.shift.direction
        along_pix, phase_days = -column_share * column_pix - row_share * row_pix, measured.centroids.phase_days
        series["global_centroid"] = means(phase_days, along_pix, period_days / 2, recipe.global_bins)[0]
        series["local_centroid"] = means(phase_days, along_pix, half_width_days, recipe.local_bins)[0]
    return series


def compact_views(series: dict[str, FloatArray], folded: FoldedFlux) -> dict[str, FloatArray]:
    """The views in units of the depth, so a centroid view's floor is the offset in pixels. Gaps are bridged."""
    views = {f"{scope}_gaps": np.isnan(series[f"{scope}_flux"]).astype(float) for scope in ("global", "local")}
    for name, values in series.items():
        empty = np.isnan(values)
        if empty.any():
            bins = np.arange(len(values))
            values = np.zeros(len(values)) if empty.all() else np.interp(bins, bins[~empty], values[~empty])
        if name.endswith("scatter"):
            values = np.maximum(values - folded.white_noise, -0.5 * folded.white_noise)
        elif name == "global_trend":
            values = values - values.mean()
        views[name] = values / folded.unit_depth
    return views


def unseen_local_share(folded: FoldedFlux, recipe: ViewRecipe) -> float:
    """The share of the local view that has no data, in bins no narrower than an exposure."""
    half_width_days = local_half_width_days(folded.fit.ephemeris)
    bin_count = min(max(int(2 * half_width_days / folded.exposures_days.max()), 1), recipe.local_bins)
    return float(np.mean(moment_bins(folded.phase_days, folded.flux, half_width_days, bin_count)[0] == 0))
