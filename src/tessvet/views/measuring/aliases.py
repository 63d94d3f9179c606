"""Other periods that the light curve prefers, or allows."""

import math

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.views.measuring.folded import FoldedFlux
from tessvet.views.measuring.measure import Transits, dip_at
from tessvet.views.measuring.timing import Timing

# Sets of transits differ if one is all but empty at the first sigma, or by this share of the depth at the second.
EMPTY_SET_SIGMA = 3.5
UNEQUAL_SETS_SIGMA, UNEQUAL_SETS_SHARE = 5.0, 0.05
# A dip between the transits is one more of them if it is this significant, and as deep to within this share.
EXTRA_DIP_SIGMA, EQUAL_DEPTH_SHARE = 4.0, 0.1
EXCLUDED_SIGMA = 3.0


def preferred_period_days(folded: FoldedFlux, transits: Transits, timing: Timing) -> float | None:
    """Two or three times the period, or a half or a third of it, where the data call for that."""
    period_days = folded.fit.ephemeris.period_days
    if timing.alternates:
        return 2 * period_days
    for multiple in (2, 3):
        if _one_set_stands_out(transits, multiple):
            return multiple * period_days
    for fraction in (3, 2):
        if all(_has_an_equal_dip(folded, step / fraction) for step in range(1, fraction)):
            return period_days / fraction
    return None


def shortest_period_days(folded: FoldedFlux) -> float:
    """For a lone transit: the shortest period at which no other transit would have been seen and was not."""
    fit, known = folded.fit, ~np.isnan(folded.flux)
    days, duration_days = folded.time_btjd[known] - fit.ephemeris.epoch_btjd, fit.ephemeris.duration_days
    weights = np.append(0, folded.weights[known].cumsum())
    losses = np.append(0, -(folded.weights * folded.flux)[known].cumsum())
    reach_days = float(np.abs(days).max()) + duration_days
    steps = int(4 * reach_days / duration_days * math.log(max(reach_days / (2 * duration_days), 1))) + 2
    periods_days: FloatArray = np.geomspace(min(2 * duration_days, reach_days), reach_days, min(steps, 20_000))
    orbit = 1
    while len(periods_days) > 1 and (count := int(np.searchsorted(periods_days[:-1], reach_days / orbit))):
        middles_days = orbit * np.outer([-1, 1], periods_days[:count])
        first, last = (np.searchsorted(days, middles_days + side * duration_days) for side in (-0.4, 0.4))
        weight = weights[last] - weights[first]
        missing = 0.8 * fit.depth * weight - (losses[last] - losses[first])
        is_excluded = missing > np.maximum(EXCLUDED_SIGMA * np.sqrt(weight), 0.4 * fit.depth * weight)
        periods_days, orbit = np.delete(periods_days, np.flatnonzero(is_excluded.any(0))), orbit + 1
    return float(periods_days[0])


def _one_set_stands_out(transits: Transits, multiple: int) -> bool:
    """Whether every second or third transit is deeper than the rest. Only at twice the period may the rest be dips."""
    sets = (transits.numbers % multiple).astype(np.int64)
    weights = np.bincount(sets, transits.weights, multiple)
    if not np.bincount(sets, transits.coverages, multiple).min() > 0.5:
        return False
    depths = np.bincount(sets, transits.depths * transits.weights, multiple) / weights
    deepest = np.arange(multiple) == np.argmax(depths * np.sqrt(weights))
    deep, rest = depths[deepest][0], np.average(depths[~deepest], weights=weights[~deepest])
    # Depths also change with spots and from sector to sector, which the scatter within the sets shows.
    spare = len(sets) - multiple
    scatter = math.sqrt((transits.depths - depths[sets]) ** 2 @ transits.weights / spare) if spare > 1 else 1.0
    sigma = abs(deep - rest) / math.sqrt(1 / weights[deepest].sum() + 1 / weights[~deepest].sum()) / max(scatter, 1)
    is_unequal = multiple == 2 and sigma > UNEQUAL_SETS_SIGMA and abs(deep - rest) > UNEQUAL_SETS_SHARE * deep
    return bool(is_unequal or (sigma > EMPTY_SET_SIGMA and rest < 0.3 * deep))


def _has_an_equal_dip(folded: FoldedFlux, phase: float) -> bool:
    fit, (depth, error) = folded.fit, dip_at(folded, phase)
    allowed = max(3 * math.hypot(error, fit.depth_err), EQUAL_DEPTH_SHARE * fit.depth)
    return depth > EXTRA_DIP_SIGMA * error and abs(depth - fit.depth) < allowed
