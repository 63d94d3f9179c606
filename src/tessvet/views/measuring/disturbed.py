"""Give less weight to single transits that lie in disturbed data, or at the edge of a gap."""

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.kernel import kernel

REACH_DURATIONS = 2.5
BLOCKS = 10
# The few blocks beside a transit reach this many times their expected variance by chance.
TOLERATED_VARIANCE = 2.0
# With data on one side only, this share of the trend's change across the transit is taken as its error.
EXTRAPOLATION_ERROR = 0.5


def weigh_transits(
    time_btjd: FloatArray,
    phase_days: FloatArray,
    flux: FloatArray,
    trend: FloatArray,
    weights: FloatArray,
    masked: BoolArray,
    ephemeris: Ephemeris,
) -> FloatArray:
    """The weights, lowered round each transit whose surroundings are worse than those of most."""
    rows = np.flatnonzero((np.abs(phase_days) < REACH_DURATIONS * ephemeris.duration_days) & ~np.isnan(flux))
    if not rows.size:
        return weights
    numbers = ephemeris.transit_number(time_btjd[rows])
    bounds = np.append(np.flatnonzero(np.diff(numbers, prepend=numbers[0] - 1)), len(rows))
    along = phase_days[rows] / ephemeris.duration_days
    has_room = ephemeris.period_days > 4 * ephemeris.duration_days
    variances, extras = _disturbances(bounds, along, flux[rows], trend[rows], weights[rows], masked[rows], has_room)
    # What is beside every transit alike belongs to the signal.
    usual = max(float(np.median(variances)), 1.0) if len(variances) > 2 else 1.0
    lowered = weights.copy()
    lowered[rows] /= np.repeat(np.maximum(variances / (TOLERATED_VARIANCE * usual), 1) + extras, np.diff(bounds))
    return lowered


@kernel
def _disturbances(
    bounds: IntArray,
    along: FloatArray,
    flux: FloatArray,
    trend: FloatArray,
    weights: FloatArray,
    masked: BoolArray,
    has_room: bool,
) -> FloatArray:
    """For each transit: the variance of the blocks beside it, and what extrapolation adds, both over the expected."""
    results = np.zeros((2, len(bounds) - 1))
    for transit in range(len(bounds) - 1):
        sums, totals = np.zeros(BLOCKS), np.zeros(BLOCKS)
        inside, lowest, highest = 0.0, np.inf, -np.inf
        for row in range(bounds[transit], bounds[transit + 1]):
            if abs(along[row]) < 0.5:
                inside += weights[row]
            if abs(along[row]) < 1:
                lowest, highest = min(lowest, trend[row]), max(highest, trend[row])
            if not masked[row]:
                block = min(int((along[row] / REACH_DURATIONS + 1) * BLOCKS / 2), BLOCKS - 1)
                sums[block] += weights[row] * flux[row]
                totals[block] += weights[row]
        squares, filled = 0.0, 0
        for block in range(BLOCKS):
            if totals[block] > 0:
                squares, filled = squares + sums[block] ** 2 / totals[block], filled + 1
        results[0, transit] = squares / max(filled, 1)
        flanks = totals[2:4].sum(), totals[BLOCKS - 4 : BLOCKS - 2].sum()
        if inside > 0 and min(flanks) < 0.1 * inside and has_room:
            results[1, transit] = 0.5 + (EXTRAPOLATION_ERROR * (highest - lowest)) ** 2 * inside
    return results
