"""Remove stellar and instrumental trends with the transit masked.

The trend is a penalised spline, fitted apart on each stretch between gaps and made robust by reweighting. Its
stiffness is chosen by hiding transit-sized blocks of data and seeing how well the spline bridges them. The error of
that bridging is also the honest noise on one transit's depth: it holds red noise, and the cost of detrending itself.
"""

import math
from dataclasses import dataclass

import numpy as np

from tessvet.arrays import FloatArray, IntArray
from tessvet.views.binning import median_in_place
from tessvet.views.compiled import kernel

GAP_DAYS = 0.25
KNOTS_PER_DURATION = 4
# Variations slower than this many durations are removed. Stiffest first.
CUTOFFS_DURATIONS = (12.0, 6.0, 3.0)
# A looser spline also eats secondary eclipses, so it has to earn its place.
REQUIRED_GAIN = 0.85
MIN_KNOT_SPACING_DAYS = 2 / 1440


@dataclass(frozen=True, slots=True)
class Trend:
    """`values` at every cadence. `noise` is the error of a mean over one duration; NaN if the data are too few."""

    values: FloatArray
    noise: float
    cutoff_durations: float


def fit_trend(
    time_btjd: FloatArray,
    values: FloatArray,
    phase_days: FloatArray,
    *,
    duration_days: float,
    mask_half_width_days: float,
    cutoffs_durations: tuple[float, ...] = CUTOFFS_DURATIONS,
) -> Trend:
    """The trend of `values` outside the mask. NaN values are passed over."""
    spacing_days = max(duration_days / KNOTS_PER_DURATION, MIN_KNOT_SPACING_DAYS)
    positions, stretches = _place_knots(time_btjd, spacing_days, max(GAP_DAYS, duration_days))
    sums = _interval_sums(positions, values, phase_days, mask_half_width_days, len(stretches))
    best: tuple[float, float, FloatArray] | None = None
    for cutoff in cutoffs_durations:
        knots, noise = _robust_spline(sums, stretches, (cutoff * duration_days / (2 * math.pi * spacing_days)) ** 4)
        if best and not noise < REQUIRED_GAIN * best[0]:
            break
        best = (noise, cutoff, knots)
    assert best is not None
    return Trend(_evaluate(best[2], positions), best[0], best[1])


@kernel
def _place_knots(time_btjd: FloatArray, spacing_days: float, gap_days: float) -> tuple[FloatArray, IntArray]:
    """Each cadence's position in units of knots, and each knot's stretch. Gaps get no knots."""
    positions = np.empty(len(time_btjd))
    firsts, start_btjd = [0], time_btjd[0]
    first = 0
    for index in range(len(time_btjd)):
        if index and time_btjd[index] - time_btjd[index - 1] > gap_days:
            first, start_btjd = int(positions[index - 1]) + 2, time_btjd[index]
            firsts.append(first)
        positions[index] = first + (time_btjd[index] - start_btjd) / spacing_days
    stretches = np.zeros(int(positions[-1]) + 2, np.int64)
    for first in firsts:
        stretches[first] = 1
    for index in range(1, len(stretches)):
        stretches[index] += stretches[index - 1]
    return positions, stretches


@kernel
def _interval_sums(
    positions: FloatArray, values: FloatArray, phase_days: FloatArray, mask_half_width_days: float, knot_count: int
) -> FloatArray:
    """For each interval between knots, the sums of 1, u, u * u, y and u * y, where u runs from 0 to 1 across it."""
    sums = np.zeros((knot_count, 5))
    for index in range(len(values)):
        value = values[index]
        if value == value and abs(phase_days[index]) >= mask_half_width_days:
            knot = np.uint64(positions[index])
            along = positions[index] - knot
            sums[knot, 0] += 1
            sums[knot, 1] += along
            sums[knot, 2] += along * along
            sums[knot, 3] += value
            sums[knot, 4] += along * value
    return sums


@kernel
def _solve(sums: FloatArray, weights: FloatArray, stretches: IntArray, stiffness: float) -> FloatArray:
    """Knot values that minimise the weighted squared residuals plus `stiffness` times the squared curvature."""
    count = len(stretches)
    diagonal, first, second, knots = np.zeros(count + 2), np.zeros(count + 2), np.zeros(count + 2), np.zeros(count + 2)
    for j in range(count):
        n, u, uu, y, uy = sums[j, 0], sums[j, 1], sums[j, 2], sums[j, 3], sums[j, 4]
        # The small ridge makes a stretch with no usable data come out as 0.
        diagonal[j] += weights[j] * (n - 2 * u + uu) + 1e-9
        diagonal[j + 1] += weights[j] * uu
        first[j] += weights[j] * (u - uu)
        knots[j] += weights[j] * (y - uy)
        knots[j + 1] += weights[j] * uy
        if j + 1 < count and stretches[j] == stretches[j + 1]:
            # Slight tension keeps the slope of a short stretch from running away under a mask.
            diagonal[j] += 0.1
            diagonal[j + 1] += 0.1
            first[j] -= 0.1
        if j + 2 < count and stretches[j] == stretches[j + 2]:
            diagonal[j] += stiffness
            diagonal[j + 1] += 4 * stiffness
            diagonal[j + 2] += stiffness
            first[j] -= 2 * stiffness
            first[j + 1] -= 2 * stiffness
            second[j] += stiffness
    for j in range(count):  # banded LDL elimination
        inverse = 1 / max(diagonal[j], 1e-9)
        near, far = first[j] * inverse, second[j] * inverse
        diagonal[j + 1] -= near * first[j]
        first[j + 1] -= near * second[j]
        diagonal[j + 2] -= far * second[j]
        knots[j + 1] -= near * knots[j]
        knots[j + 2] -= far * knots[j]
        first[j], second[j], knots[j] = near, far, knots[j] * inverse
    for j in range(count - 1, -1, -1):
        knots[j] -= first[j] * knots[j + 1] + second[j] * knots[j + 2]
    return knots


@kernel
def _residual_sum(sums: FloatArray, knots: FloatArray, j: int) -> float:
    return float(sums[j, 3] - knots[j] * (sums[j, 0] - sums[j, 1]) - knots[j + 1] * sums[j, 1])


@kernel
def _robust_spline(sums: FloatArray, stretches: IntArray, stiffness_per_cadence: float) -> tuple[FloatArray, float]:
    """The knot values, and the typical error with which hidden blocks one duration long are bridged."""
    count = len(stretches)
    cadences, filled = 0.0, 0
    for j in range(count):
        cadences += sums[j, 0]
        filled += sums[j, 0] > 0
    per_interval = cadences / max(filled, 1)
    stiffness = stiffness_per_cadence * max(cadences / count, 0.01)
    weights, scratch = np.ones(count), np.empty(count)
    knots = _solve(sums, weights, stretches, stiffness)
    for _ in range(2):
        used = 0
        for j in range(count):
            weights[j] = abs(_residual_sum(sums, knots, j)) / math.sqrt(max(sums[j, 0], 1.0))
            scratch[used] = weights[j]
            used += sums[j, 0] > 0
        limit = 4 * 1.4826 * median_in_place(scratch[:used])
        for j in range(count):
            weights[j] = 1 / (1 + (weights[j] / limit) ** 4) if limit > 0 else 1.0
        knots = _solve(sums, weights, stretches, stiffness)
    used = 0
    cycle = 4 * KNOTS_PER_DURATION
    for offset in range(0, cycle, cycle // 2):
        hidden = weights.copy()
        for start in range(offset, count - KNOTS_PER_DURATION, cycle):
            for j in range(start, start + KNOTS_PER_DURATION):
                hidden[j] = 0
        bridged = _solve(sums, hidden, stretches, stiffness)
        for start in range(offset, count - KNOTS_PER_DURATION, cycle):
            residual, cadences = 0.0, 0.0
            for j in range(start, start + KNOTS_PER_DURATION):
                residual += _residual_sum(sums, bridged, j)
                cadences += sums[j, 0]
            if cadences >= max(1.0, per_interval):
                scratch[used] = abs(residual) / math.sqrt(cadences * max(cadences, KNOTS_PER_DURATION * per_interval))
                used += 1
    if used < 4:
        return knots, math.nan
    # A mean of clipped errors is steadier than their median, and still ignores other planets and flares.
    clip, total = 3.5 * median_in_place(scratch[:used]), 0.0
    for j in range(used):
        total += min(scratch[j], clip)
    return knots, 1.265 * total / used


@kernel
def _evaluate(knots: FloatArray, positions: FloatArray) -> FloatArray:
    trend = np.empty(len(positions))
    for index in range(len(positions)):
        knot = np.uint64(positions[index])
        trend[index] = knots[knot] + (positions[index] - knot) * (knots[knot + np.uint64(1)] - knots[knot])
    return trend
