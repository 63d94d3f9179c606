"""The default model's scalars, from our own detrending and fit."""

import math

import numpy as np

from tessvet.core import physics
from tessvet.core.arrays import FloatArray
from tessvet.core.constants import EARTH_RADII_PER_SOLAR
from tessvet.core.curves import Star
from tessvet.views.measuring import measure
from tessvet.views.measuring.measured import Measured
from tessvet.views.measuring.photometry import GAP_DAYS
from tessvet.views.measuring.surroundings import surroundings
from tessvet.views.paper import bin_centres_days

# These mean nothing for a lone transit that was given without a period.
NEED_A_PERIOD = (
    *("log_period", "log_duty_cycle", "log_density", "log_duration_over_expected", "secondary_from_opposite"),
    *("opposite_mes", "opposite_share", "opposite_albedo", "reflection_share", "ellipsoidal_share", "ellipsoidal_ppm"),
)


def compact_scalars(measured: Measured, trend_view: FloatArray, star: Star) -> dict[str, float]:
    """The default model's scalars, by name. NaN is missing."""
    folded, transits, secondary, shift = measured.folded, measured.transits, measured.secondary, measured.shift
    fit, ephemeris, unit = folded.fit, folded.fit.ephemeris, folded.unit_depth
    true_depth, shape = unit * measured.depth_scale, measured.geometry
    mes, sigmas, weight = transits.mes, transits.sigmas, float(transits.weights.sum())
    best = int(np.argmax(sigmas))
    timing, around = measured.timing, surroundings(folded, transits)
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
        "red_noise": folded.red_factor,
        "cutoff": folded.cutoff_durations,
        "sharpness_err": fit.sharpness_err,
        "density": shape.a_over_rstar**3 / ephemeris.period_days**2,
        "cadences_in_transit": cadences,
        "transit_count": transits.observed_count,
        "depth_chi_square": chi_square / spare + 0.1,
        "trend_over_depth": float(folded.trend[::16].std()) / unit + 1e-3,
        "observed_durations": float(folded.exposures_days.sum()) / ephemeris.duration_days,
        "radius_ratio": shape.radius_ratio if measured.depth_scale > 0 else math.nan,
        "radius_ratio_spread": shape.radius_ratio_max / shape.radius_ratio,
        "noise_beside": around.noise_beside,
        "scatter_in_transit": around.scatter_in_transit,
        "trend_beside_over_depth": around.trend_change / unit + 1e-2,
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
        "mes_without_best": transits.mes_without_best,
        "depth_scatter": 10 * math.sqrt(max(chi_square - spare, 0) / weight) / unit,
        "odd_even_sigma": abs(odd_less_even) / odd_even_err / 2,
        "odd_even_share": 20 * abs(odd_less_even) / unit,
        "secondary_mes": secondary.mes / 2,
        "secondary_over_folded_noise": secondary.mes / folded_noise / 2,
        "secondary_share": 20 * secondary.depth / unit,
        "opposite_mes": secondary.opposite_mes / 2,
        "opposite_share": 20 * secondary.opposite_depth / unit,
        "opposite_albedo": measured.albedo(secondary.opposite_depth),
        "reflection_share": 20 * reflection,
        "ellipsoidal_share": 20 * ellipsoidal,
        "ellipsoidal_ppm": ellipsoidal * true_depth / 50e-6,
        "mes_over_rivals": mes / max(secondary.mes, secondary.brightening_mes, 2),
        "best_over_rival_event": float(sigmas[best]) / around.rival_sigma,
        "asymmetry_sigma": around.asymmetry_sigma / 2,
        "step_share": 5 * around.step / unit,
        "shoulder_share": 5 * around.shoulder / unit,
        "secondary_without_best": secondary.mes_without_best / 2,
        "odd_even_timing_sigma": timing.odd_even_sigma / 2,
        "odd_even_timing_share": 20 * abs(timing.odd_less_even_days) / ephemeris.duration_days,
        "timing_variation_share": 10 * timing.amplitude_days / ephemeris.duration_days,
        "centroid_sigma": shift.sigma / 2 if shift else math.nan,
        "offset_at_least": 5 * max(shift.offset_pix - 2 * shift.offset_err_pix, 0) if shift else math.nan,
    }
    values = {f"log_{name}": math.log10(value) if value > 0 else math.nan for name, value in logs.items()}
    values |= {name: math.asinh(value) for name, value in wide.items()}
    values |= {
        "sharpness": fit.sharpness,
        "ses_over_mes": float(sigmas[best]) / max(mes, 1),
        "median_over_mean_depth": float(np.sort(transits.depths)[(len(sigmas) - 1) // 2]) / unit,
        "coverage": float(np.minimum(transits.coverages, 1).mean()),
        "share_near_gaps": measure.share_near(transits, edges_btjd, 0.15 + ephemeris.duration_days),
        "secondary_from_opposite": abs(secondary.phase - 0.5),
        "impact": shape.impact,
        "grazing_probability": shape.grazing_probability,
        "siblings": min(len(measured.siblings), 2),
        "from_other_data": float(measured.is_from_other_data),
    }
    return values if measured.prediction.has_period else values | dict.fromkeys(NEED_A_PERIOD, math.nan)
