"""The default model's views and scalars, from our own detrending and fit."""

import math

import numpy as np

from tessvet.core import physics
from tessvet.core.arrays import FloatArray
from tessvet.core.constants import EARTH_RADII_PER_SOLAR
from tessvet.core.curves import Star
from tessvet.views.measuring import measure
from tessvet.views.measuring.binning import fold, median_bins, moment_bins
from tessvet.views.measuring.detrend import GAP_DAYS
from tessvet.views.measuring.folded import FoldedFlux, local_half_width_days
from tessvet.views.measuring.measured import Measured
from tessvet.views.paper import bin_centres_days, bin_pair
from tessvet.views.recipe import ViewRecipe


def binned_series(measured: Measured, recipe: ViewRecipe) -> dict[str, FloatArray]:
    """Bin every view, in real units (relative flux, or pixels), with NaN in empty bins."""
    folded, ephemeris = measured.folded, measured.folded.fit.ephemeris
    period_days, half_width_days = ephemeris.period_days, local_half_width_days(ephemeris)
    series = dict(
        zip(("global_flux", "local_flux"), bin_pair(folded.phase_days, folded.flux, ephemeris, recipe), strict=True)
    )

    def means(phase_days: FloatArray, values: FloatArray, half_days: float, bins: int) -> tuple[FloatArray, FloatArray]:
        counts, sums, squares = moment_bins(phase_days, values, half_days, bins)
        counts[counts == 0] = np.nan
        return sums / counts, np.sqrt(np.maximum(squares - sums**2 / counts, 0) / np.maximum(counts - 1, 1))

    def local(phase_days: FloatArray, values: FloatArray) -> FloatArray:
        return median_bins(phase_days, values, half_width_days, recipe.local_bins)

    series["global_scatter"] = means(folded.phase_days, folded.flux, period_days / 2, recipe.global_bins)[1]
    series["local_scatter"] = means(folded.phase_days, folded.flux, half_width_days, recipe.local_bins)[1]
    series["global_trend"] = means(folded.phase_days, folded.trend, period_days / 2, recipe.global_bins)[0]
    for name, factor in (("global_double", 2.0), ("global_half", 0.5)):
        phase_days = fold(folded.time_btjd, factor * period_days, ephemeris.epoch_btjd)
        series[name] = means(phase_days, folded.flux, factor * period_days / 2, recipe.global_bins)[0]
    for name, phase in (("local_secondary", measured.secondary.phase), ("local_opposite", 0.5)):
        series[name] = local(
            fold(folded.time_btjd, period_days, ephemeris.epoch_btjd + phase * period_days), folded.flux
        )

    near = np.flatnonzero(np.abs(folded.phase_days) <= half_width_days)
    phase_days, flux, numbers = (
        folded.phase_days[near],
        folded.flux[near],
        ephemeris.transit_number(folded.time_btjd[near]),
    )
    # Which transits are "odd" depends on the choice of epoch, so the name goes to the deeper set.
    odd = (numbers % 2 == 1) ^ (measured.transits.odd_less_even()[0] < 0)
    best = numbers == measured.transits.numbers[np.argmax(measured.transits.sigmas)]
    for name, chosen in (("odd", odd), ("even", ~odd), ("best_transit", best), ("other_transits", ~best)):
        series[f"local_{name}"] = local(phase_days[chosen], flux[chosen])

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


def compact_scalars(measured: Measured, trend_view: FloatArray, star: Star) -> dict[str, float]:
    """The default model's scalars, by name. NaN is missing."""
    folded, transits, secondary, shift = measured.folded, measured.transits, measured.secondary, measured.shift
    fit, ephemeris, unit = folded.fit, folded.fit.ephemeris, folded.unit_depth
    true_depth, shape = unit * measured.depth_scale, measured.geometry
    mes, sigmas, weight = transits.mes, transits.sigmas, float(transits.weights.sum())
    best = int(np.argmax(sigmas))
    other_weight = weight - transits.weights[best]
    others = (mes * math.sqrt(weight) - transits.depths[best] * transits.weights[best]) / math.sqrt(other_weight + 1e-9)
    chi_square = float((transits.depths - mes / math.sqrt(weight)) ** 2 @ transits.weights)
    spare = max(len(sigmas) - 1, 1)
    odd_less_even, odd_even_err = transits.odd_less_even()
    folded_noise = max(secondary.scatter, 0.5)
    gaps = np.flatnonzero(np.diff(folded.time_btjd) > GAP_DAYS)
    edges_btjd = folded.time_btjd[np.sort(np.concatenate([[0, len(folded.time_btjd) - 1], gaps, gaps + 1]))]
    angles = 2 * np.pi * bin_centres_days(0.5, len(trend_view))
    reflection, ellipsoidal = (-2 * float(trend_view @ np.cos(n * angles)) / len(angles) for n in (1, 2))
    expected_days = physics.transit_duration_days(
        ephemeris.period_days, measure.orbit_over_star_radius(ephemeris.period_days, star), shape.radius_ratio
    )
    cadences = max(ephemeris.duration_days / folded.cadence_days, 1)
    logs = {
        "period": ephemeris.period_days,
        "duration": ephemeris.duration_days,
        "duty_cycle": ephemeris.duration_days / ephemeris.period_days,
        "depth": true_depth,
        "red_noise": folded.noise_per_cadence / folded.white_noise,
        "cutoff": folded.cutoff_durations,
        "sharpness_err": fit.sharpness_err,
        "density": shape.a_over_rstar**3 / ephemeris.period_days**2,
        "cadences_in_transit": cadences,
        "transit_count": transits.observed_count,
        "depth_chi_square": chi_square / spare + 0.1,
        "trend_over_depth": float(folded.trend[::16].std()) / unit + 1e-3,
        "offset": shift.offset_pix + 1e-3 if shift else math.nan,
        "offset_err": shift.offset_err_pix if shift else math.nan,
        "planet_radius": shape.radius_ratio * star.star_radius_rsun * EARTH_RADII_PER_SOLAR,
        "star_radius": star.star_radius_rsun,
        "teff": star.teff_k,
        "duration_over_expected": ephemeris.duration_days / expected_days,
    }
    # Compressed, since these run from 0 to thousands and the differences that matter are among the small values.
    wide = {
        "mes": mes,
        "mes_over_folded_noise": mes / folded_noise,
        "brightening_mes": secondary.brightening_mes,
        "mes_without_best": others,
        "depth_scatter": 10 * math.sqrt(max(chi_square - spare, 0) / weight) / unit,
        "odd_even_sigma": abs(odd_less_even) / odd_even_err / 2,
        "odd_even_share": 20 * abs(odd_less_even) / unit,
        "secondary_mes": secondary.mes / 2,
        "secondary_over_folded_noise": secondary.mes / folded_noise / 2,
        "secondary_share": 20 * secondary.depth / unit,
        "opposite_mes": secondary.opposite_mes / 2,
        "opposite_share": 20 * secondary.opposite_depth / unit,
        "opposite_albedo": measure.secondary_albedo(secondary.opposite_depth, folded),
        "reflection_share": 20 * reflection,
        "ellipsoidal_share": 20 * ellipsoidal,
        "ellipsoidal_ppm": ellipsoidal * true_depth / 50e-6,
        "centroid_sigma": shift.sigma / 2 if shift else math.nan,
        "offset_at_least": 5 * max(shift.offset_pix - 2 * shift.offset_err_pix, 0) if shift else math.nan,
    }
    values = {f"log_{name}": math.log10(value) if value > 0 else math.nan for name, value in logs.items()}
    values |= {name: math.asinh(value) for name, value in wide.items()}
    return values | {
        "sharpness": 2 * shape.ingress_days / ephemeris.duration_days,
        "ses_over_mes": float(sigmas[best]) / max(mes, 1),
        "median_over_mean_depth": float(np.sort(transits.depths)[(len(sigmas) - 1) // 2]) / unit,
        "coverage": float(np.minimum(transits.coverages, 1).mean()),
        "share_near_gaps": measure.share_near(transits, edges_btjd, 0.15 + ephemeris.duration_days),
        "secondary_from_opposite": abs(secondary.phase - 0.5),
    }
