"""Fold, bin and find outliers."""

import math

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.kernel import kernel

OUTLIER_SIGMA = 3.5


@kernel
def median_in_place(values: FloatArray) -> float:
    """The median of finite values, which are left in another order; NaN if there are none."""
    count = len(values)
    if count == 0:
        return math.nan
    middle, low, high = count // 2, 0, count
    while high - low > 1:
        first, centre, last = values[low], values[(low + high) // 2], values[high - 1]
        pivot = max(min(first, centre), min(max(first, centre), last))
        # Swapping every element and moving the split by a comparison leaves no branch to mispredict.
        part, split = values[low:high], np.uint64(0)
        for index in range(len(part)):
            value = part[index]
            part[index], part[split] = part[split], value
            split += np.uint64(value < pivot)
        if split == 0:  # the pivot is the smallest: set all its copies aside
            for index in range(len(part)):
                value = part[index]
                part[index], part[split] = part[split], value
                split += np.uint64(not value > pivot)
            if middle < low + int(split):
                break
        if middle < low + int(split):
            high = low + int(split)
        else:
            low += int(split)
    if count % 2:
        return float(values[middle])
    below = values[0]
    for index in range(middle):
        below = max(below, values[index])
    return float(below + values[middle]) / 2


@kernel
def fold(time_btjd: FloatArray, period_days: float, epoch_btjd: float) -> FloatArray:
    """`Ephemeris.fold` in one pass."""
    phase_days = np.empty(len(time_btjd))
    for index in range(len(time_btjd)):
        since_epoch = time_btjd[index] - epoch_btjd
        phase_days[index] = since_epoch - np.floor(since_epoch / period_days + 0.5) * period_days
    return phase_days


@kernel
def median_bins(phase_days: FloatArray, values: FloatArray, half_width_days: float, bin_count: int) -> FloatArray:
    """Medians in equal bins over [-half width, half width). NaN values are passed over; an empty bin is NaN."""
    bins, kept = np.empty(len(values), np.uint32), np.empty(len(values))
    ends, count = np.zeros(bin_count + 1, np.uint32), np.uint64(0)
    per_day = bin_count / (2 * half_width_days)
    for index in range(len(values)):
        position, value = (phase_days[index] + half_width_days) * per_day, values[index]
        if 0 <= position < bin_count and value == value:
            bins[count], kept[count] = np.uint32(position), value
            ends[np.uint32(position) + np.uint32(1)] += 1
            count += np.uint64(1)
    for index in range(bin_count):
        ends[index + 1] += ends[index]
    grouped = np.empty(ends[bin_count])
    for index in range(len(grouped)):
        slot = ends[bins[index]]
        grouped[slot], ends[bins[index]] = kept[index], slot + 1
    medians, start = np.empty(bin_count), 0
    for index in range(bin_count):
        medians[index] = median_in_place(grouped[start : ends[index]])
        start = ends[index]
    return medians


def weighted_median_bins(
    phase_days: FloatArray, values: FloatArray, weights: FloatArray, half_width_days: float, bin_count: int
) -> FloatArray:
    """`median_bins` for cadences of unequal worth: the medians of those of like weight are averaged by their weight."""
    if not len(weights) or weights.max() < 2 * weights.min():
        return median_bins(phase_days, values, half_width_days, bin_count)
    grades = np.log2(weights.max() / weights).astype(np.int64)
    sums, totals = np.zeros((2, bin_count))
    for grade in np.flatnonzero(np.bincount(grades)):
        own = (grades == grade) & (values == values)
        total = moment_bins(phase_days[own], weights[own], half_width_days, bin_count)[1]
        sums += total * np.nan_to_num(median_bins(phase_days[own], values[own], half_width_days, bin_count))
        totals += total
    return sums / np.where(totals > 0, totals, np.nan)


@kernel
def moment_bins(phase_days: FloatArray, values: FloatArray, half_width_days: float, bin_count: int) -> FloatArray:
    """Count, sum and sum of squares in the bins of `median_bins`, with shape (3, bins)."""
    moments = np.zeros((3, bin_count))
    per_day = bin_count / (2 * half_width_days)
    # Neighbours in time mostly share a bin, so each run of them is summed in registers.
    current, count, total, squares = 0, 0.0, 0.0, 0.0
    for index in range(len(values)):
        position, value = (phase_days[index] + half_width_days) * per_day, values[index]
        if 0 <= position < bin_count and value == value:
            if int(position) != current:
                moments[0, current], moments[1, current], moments[2, current] = count, total, squares
                current = int(position)
                count, total, squares = moments[0, current], moments[1, current], moments[2, current]
            count, total, squares = count + 1, total + value, squares + value * value
    moments[0, current], moments[1, current], moments[2, current] = count, total, squares
    return moments


@kernel
def point_noise(values: FloatArray) -> float:
    """White noise per cadence, from the differences of about 1,000 pairs of neighbours."""
    stride = len(values) // 1000 + 1
    steps = np.empty(max(len(values) - 1 + stride - 1, 0) // stride)
    for index in range(len(steps)):
        steps[index] = abs(values[index * stride + 1] - values[index * stride])
    return 1.4826 * median_in_place(steps) / math.sqrt(2)


@kernel
def outlier_sigmas(values: FloatArray) -> FloatArray:
    """Each value's distance from the median of itself and two neighbours on each side, in units of the white noise.

    A running median follows steps and slopes exactly, so the walls of a transit do not stand out.
    """
    sigmas, noise = np.zeros(len(values)), point_noise(values)
    if len(values) < 5 or not noise > 0:
        return sigmas
    for index in range(len(values) - 4):
        a, b, c, d, e = values[index], values[index + 1], values[index + 2], values[index + 3], values[index + 4]
        low, high = max(min(a, b), min(d, e)), min(max(a, b), max(d, e))
        sigmas[index + 2] = (c - max(min(low, high), min(max(low, high), c))) / noise
    for index in range(2):  # the ends take the nearest whole window
        sigmas[index] = sigmas[2] + (values[index] - values[2]) / noise
        sigmas[-1 - index] = sigmas[-3] + (values[-1 - index] - values[-3]) / noise
    return sigmas


@kernel
def without_outliers(values: FloatArray, sigmas: FloatArray, in_dip: BoolArray) -> FloatArray:
    """A copy with NaN for outliers. Low points in a dip stay: at a long cadence they may be the whole transit."""
    cleaned = np.empty(len(values))
    for index in range(len(values)):
        too_low = (sigmas[index] < -OUTLIER_SIGMA) & (not in_dip[index])
        cleaned[index] = math.nan if too_low | (sigmas[index] > OUTLIER_SIGMA) else values[index]
    return cleaned
