"""A robust linear spline with a penalty on curvature, and how well it bridges hidden blocks of data."""

import math

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.kernel import kernel
from tessvet.views.measuring.binning import median_in_place

KNOTS_PER_DURATION = 4


@kernel
def place_knots(time_btjd: FloatArray, spacing_days: float, gap_days: float) -> tuple[FloatArray, IntArray]:
    """Each cadence's position in units of knots, and each knot's stretch. Gaps get no knots."""
    positions = np.empty(len(time_btjd))
    firsts, first, start = [0], 0, 0
    while start < len(time_btjd):
        stop = start + 1
        while stop < len(time_btjd) and time_btjd[stop] - time_btjd[stop - 1] <= gap_days:
            stop += 1
        times, placed, start_btjd = time_btjd[start:stop], positions[start:stop], time_btjd[start]
        for index in range(len(times)):
            placed[index] = first + (times[index] - start_btjd) / spacing_days
        firsts.append(first)
        first, start = int(placed[-1]) + 2, stop
    stretches = np.zeros(int(positions[-1]) + 2, np.int64)
    for first in firsts:
        stretches[first] = 1
    for index in range(1, len(stretches)):
        stretches[index] += stretches[index - 1]
    return positions, stretches


@kernel
def interval_sums(positions: FloatArray, values: FloatArray, knot_count: int) -> FloatArray:
    """For each interval between knots, the sums of 1, u, u * u, y and u * y, where u runs from 0 to 1 across it."""
    sums = np.zeros((knot_count, 5))
    knot, n, u, uu, y, uy = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for index in range(len(values)):
        if positions[index] >= knot + 1:
            row = sums[int(knot)]
            row[0], row[1], row[2], row[3], row[4] = n, u, uu, y, uy
            knot, n, u, uu, y, uy = np.floor(positions[index]), 0.0, 0.0, 0.0, 0.0, 0.0
        value, along = values[index], positions[index] - knot
        if value == value:
            n, u, uu, y, uy = n + 1, u + along, uu + along * along, y + value, uy + along * value
    row = sums[int(knot)]
    row[0], row[1], row[2], row[3], row[4] = n, u, uu, y, uy
    return sums


@kernel
def _penalty(stretches: IntArray, stiffness: float) -> FloatArray:
    """The diagonal and the two bands beside it of the penalty on curvature, with shape (knots + 2, 3)."""
    count = len(stretches)
    bands = np.zeros((count + 2, 3))
    for j in range(count):
        bands[j, 0] += 1e-9  # this ridge makes a stretch with no usable data come out as 0
        if j + 1 < count and stretches[j] == stretches[j + 1]:
            # Slight tension keeps the slope of a short stretch from running away under a mask.
            bands[j, 0] += 0.1
            bands[j + 1, 0] += 0.1
            bands[j, 1] -= 0.1
        if j + 2 < count and stretches[j] == stretches[j + 2]:
            bands[j, 0] += stiffness
            bands[j + 1, 0] += 4 * stiffness
            bands[j + 2, 0] += stiffness
            bands[j, 1] -= 2 * stiffness
            bands[j + 1, 1] -= 2 * stiffness
            bands[j, 2] += stiffness
    return bands


@kernel
def _solve(sums: FloatArray, weights: FloatArray, penalty: FloatArray) -> FloatArray:
    """Knot values that minimise the weighted squared residuals plus the penalty, by banded LDL elimination."""
    count = len(weights)
    nears, fars, knots = np.empty(count), np.empty(count), np.zeros(count + 1)
    # What earlier rows add to this row and the next stays in registers, since every row waits for it.
    to_diagonal, to_band, to_side, to_next_diagonal, to_next_side = 0.0, 0.0, 0.0, 0.0, 0.0
    for j in range(count):
        weight, n, u, uu, y, uy = weights[j], sums[j, 0], sums[j, 1], sums[j, 2], sums[j, 3], sums[j, 4]
        inverse = 1 / max(penalty[j, 0] + weight * (n - 2 * u + uu) + to_diagonal, 1e-9)
        band, outer_band = penalty[j, 1] + weight * (u - uu) + to_band, penalty[j, 2]
        side, near, far = weight * (y - uy) + to_side, band * inverse, outer_band * inverse
        to_diagonal = to_next_diagonal + weight * uu - band * band * inverse
        to_band, to_side = -near * outer_band, to_next_side + weight * uy - near * side
        to_next_diagonal, to_next_side = -far * outer_band, -far * side
        nears[j], fars[j], knots[j] = near, far, side * inverse
    following, after_that = 0.0, 0.0
    for j in range(count - 1, -1, -1):
        following, after_that = knots[j] - fars[j] * after_that - nears[j] * following, following
        knots[j] = following
    return knots


@kernel
def _residual_sum(sums: FloatArray, knots: FloatArray, j: int) -> float:
    return float(sums[j, 3] - knots[j] * (sums[j, 0] - sums[j, 1]) - knots[j + 1] * sums[j, 1])


@kernel
def robust_spline(sums: FloatArray, stretches: IntArray, stiffness_per_cadence: float) -> tuple[FloatArray, float, int]:
    """The knot values, the typical error with which hidden blocks one duration long are bridged, and their number."""
    count = len(stretches)
    cadences, filled = 0.0, 0
    for j in range(count):
        cadences += sums[j, 0]
        filled += sums[j, 0] > 0
    per_interval = cadences / max(filled, 1)
    penalty = _penalty(stretches, stiffness_per_cadence * max(cadences / count, 0.01))
    weights, scratch = np.ones(count), np.empty(count)
    knots = _solve(sums, weights, penalty)
    for _ in range(2):
        used = 0
        for j in range(count):
            weights[j] = abs(_residual_sum(sums, knots, j)) / math.sqrt(max(sums[j, 0], 1.0))
            scratch[used] = weights[j]
            used += sums[j, 0] > 0
        limit = 4 * 1.4826 * median_in_place(scratch[:used])
        for j in range(count):
            weights[j] = 1 / (1 + (weights[j] / limit) ** 4) if limit > 0 else 1.0
        knots = _solve(sums, weights, penalty)
    used = 0
    cycle = 4 * KNOTS_PER_DURATION
    for offset in range(0, cycle, KNOTS_PER_DURATION):
        hidden = weights.copy()
        for start in range(offset, count - KNOTS_PER_DURATION, cycle):
            for j in range(start, start + KNOTS_PER_DURATION):
                hidden[j] = 0
        bridged = _solve(sums, hidden, penalty)
        for start in range(offset, count - KNOTS_PER_DURATION, cycle):
            residual, cadences = 0.0, 0.0
            for j in range(start, start + KNOTS_PER_DURATION):
                residual += _residual_sum(sums, bridged, j)
                cadences += sums[j, 0]
            if cadences >= max(1.0, per_interval):
                scratch[used] = abs(residual) / math.sqrt(cadences * max(cadences, KNOTS_PER_DURATION * per_interval))
                used += 1
    if used < 4:
        return knots, math.nan, 0
    # A mean of clipped errors is steadier than their median, and still ignores other planets and flares.
    clip, total = 3.5 * median_in_place(scratch[:used]), 0.0
    for j in range(used):
        total += min(scratch[j], clip)
    return knots, 1.265 * total / used, used


@kernel
def evaluate(knots: FloatArray, positions: FloatArray) -> FloatArray:
    trend, next_knots = np.empty(len(positions)), knots[1:]
    for index in range(len(positions)):
        knot = np.uint32(positions[index])  # unsigned spares a test for negative indexes
        trend[index] = knots[knot] + (positions[index] - knot) * (next_knots[knot] - knots[knot])
    return trend
