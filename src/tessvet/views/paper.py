"""The views and 18 scalars of Osborn et al. 2020, sections 2.2 and 2.3."""

import math

import numpy as np

from tessvet.core import physics
from tessvet.core.arrays import FloatArray
from tessvet.core.ephemeris import Ephemeris
from tessvet.views.measuring.binning import median_bins, median_in_place
from tessvet.views.measuring.folded import FoldedCentroids, local_half_width_days
from tessvet.views.measuring.measure import orbit_over_star_radius
from tessvet.views.recipe import PAPER_SCALARS, ViewRecipe
from tessvet.views.row import Row

MAX_EMPTY_SHARE_OF_DV_VIEW = 0.5
PLANET_BOUNDARY_REARTH = 13
ViewPair = tuple[FloatArray, FloatArray]


def bin_pair(phase_days: FloatArray, values: FloatArray, ephemeris: Ephemeris, recipe: ViewRecipe) -> ViewPair:
    """The global and the local view, with NaN in empty bins."""
    return (
        median_bins(phase_days, values, ephemeris.period_days / 2, recipe.global_bins),
        median_bins(phase_days, values, local_half_width_days(ephemeris), recipe.local_bins),
    )


def empty_share(view: FloatArray) -> float:
    return np.count_nonzero(np.isnan(view)) / len(view)


def bin_centres_days(half_width_days: float, bin_count: int) -> FloatArray:
    return (np.arange(bin_count) + (1 - bin_count) / 2) * (2 * half_width_days / bin_count)


def paper_views(
    flux: ViewPair, depth: float, centroids: FoldedCentroids | None, ephemeris: Ephemeris, recipe: ViewRecipe
) -> dict[str, FloatArray]:
    """Normalise the flux and centroid views (section 2.2).

    Flux is 0 out of transit and -1 in it; the centroid inverted, with the flux's scatter. Empty bins become 0.
    """
    radial = None
    if centroids:
        column_pix, row_pix = centroids.axes_pix
        radial = bin_pair(centroids.phase_days, np.sqrt(column_pix**2 + row_pix**2), ephemeris, recipe)
    views = {}
    half_widths_days = {"global": ephemeris.period_days / 2, "local": local_half_width_days(ephemeris)}
    for index, (scope, half_width_days) in enumerate(half_widths_days.items()):
        centres_days = bin_centres_days(half_width_days, len(flux[index]))
        outside = np.abs(centres_days) > min(ephemeris.duration_days / 2, half_width_days / 2)
        level, flux_rms = _level_and_rms(flux[index][outside])
        views[f"{scope}_flux"] = _filled((flux[index] - level) / depth)
        views[f"{scope}_centroid"] = np.zeros(len(outside))
        if radial:
            level, centroid_rms = _level_and_rms(radial[index][outside])
            if centroid_rms > 0:
                views[f"{scope}_centroid"] = _filled((level - radial[index]) * (flux_rms / depth / centroid_rms))
    return views


def _filled(view: FloatArray) -> FloatArray:
    view[np.isnan(view)] = 0
    return view


def _level_and_rms(bins: FloatArray) -> tuple[float, float]:
    filled = bins[~np.isnan(bins)]
    if not filled.size:
        return 0.0, 0.0
    level = median_in_place(filled)
    filled -= level
    return level, math.sqrt(filled @ filled / len(filled))


def paper_scalars(row: Row) -> dict[str, float]:
    """The paper's scalars (section 2.3), by name. NaN is missing."""

    def value(column: str) -> float:
        return math.nan if (known := getattr(row, column)) is None else float(known)

    def log_ratio(top: float, bottom: float) -> float:
        return math.log10(top / bottom) if top > 0 and bottom > 0 else math.nan

    star, period_days = row.star, value("period_days")
    expected_days = physics.transit_duration_days(period_days, orbit_over_star_radius(period_days, star))
    derived = {
        "log_mes_over_expected": log_ratio(value("mes"), value("ses") * math.sqrt(value("transit_count"))),
        "log_radius_over_13_earths": log_ratio(value("planet_radius_rearth"), PLANET_BOUNDARY_REARTH),
        "log_duration_over_expected": log_ratio(value("duration_hours") / 24, expected_days),
        "proper_motion_mas_yr": math.hypot(star.pm_ra_mas_yr, star.pm_dec_mas_yr),
    }
    return {name: derived[name] if name in derived else value(name) for name in PAPER_SCALARS}
