"""Remove stellar and instrumental trends with the transit masked.

The trend is a penalised spline, fitted apart on each stretch between gaps and made robust by reweighting. Its
stiffness is chosen by hiding transit-sized blocks of data and seeing how well the spline bridges them. The error of
that bridging is also the honest noise on one transit's depth: it holds red noise, and the cost of detrending itself.
Where a star varies too fast for any spline to bridge a transit, its oscillations are fitted first.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.kernel import kernel
from tessvet.views.measuring.binning import median_in_place
from tessvet.views.measuring.oscillations import fit_oscillations
from tessvet.views.measuring.photometry import GAP_DAYS, Part

KNOTS_PER_DURATION = 4
# Variations slower than this many durations are removed. Stiffest first.
CUTOFFS_DURATIONS = (12.0, 8.5, 6.0, 4.2, 3.0, 2.1)
# A looser spline also eats signals that nobody listed, so each step has to earn its place.
REQUIRED_GAIN = 0.93
# Oscillations are looked for where the noise on a transit is this many times that of white noise.
OSCILLATING_RED_FACTOR = 1.5
MIN_KNOT_SPACING_DAYS = 2 / 1440
# Durations are rounded to this many steps an octave, so that nearly equal ones give the very same spline.
SCALES_PER_OCTAVE = 3
# A part's own red noise counts half once it rests on this many hidden blocks; the other half is that of all parts.
BLOCKS_FOR_HALF_TRUST = 30
# Keeps a curve with no noise at all from dividing by zero.
MIN_NOISE = 1e-7


@dataclass(frozen=True, slots=True)
class Trend:
    """`values` at every cadence, and for each part its white noise per cadence.

    A part's `red_factor` is its noise on a mean over one duration, over what the white noise alone would give.
    """

    values: FloatArray
    white_noises: FloatArray
    red_factors: FloatArray
    cutoff_durations: float


@dataclass(frozen=True, slots=True)
class _Splines:
    """Each part's knots, its noise on a mean over one duration, and the number of blocks that this rests on."""

    knots: list[FloatArray]
    noises: FloatArray
    block_counts: FloatArray
    cutoff_durations: float
    cost: float


def trend_scale_days(duration_days: float) -> float:
    return float(2 ** (round(SCALES_PER_OCTAVE * math.log2(duration_days)) / SCALES_PER_OCTAVE))


def fit_trend(
    time_btjd: FloatArray,
    values: FloatArray,
    parts: tuple[Part, ...],
    *,
    duration_days: float,
    cutoffs_durations: tuple[float, ...] = CUTOFFS_DURATIONS,
) -> Trend:
    """The trend of `values`, which are NaN where masked. With a single cutoff, it is the spline alone."""
    scales_days = [max(trend_scale_days(duration_days), part.cadence_days) for part in parts]
    grids = [
        _place_knots(time_btjd[p.rows], max(days / KNOTS_PER_DURATION, MIN_KNOT_SPACING_DAYS), max(GAP_DAYS, days))
        for p, days in zip(parts, scales_days, strict=True)
    ]
    root_cadences = np.sqrt([days / part.cadence_days for part, days in zip(parts, scales_days, strict=True)])

    def splines_of(series: FloatArray, floors: FloatArray) -> tuple[_Splines, FloatArray]:
        sums = [_interval_sums(at, series[p.rows], len(stretch)) for p, (at, stretch) in zip(parts, grids, strict=True)]
        splines = _best_splines(sums, [stretches for _, stretches in grids], scales_days, floors, cutoffs_durations)
        trend = [_evaluate(knots, at) for knots, (at, _) in zip(splines.knots, grids, strict=True)]
        return splines, np.concatenate(trend)

    def white_noises_of(residuals: FloatArray) -> FloatArray:
        noises = np.array([_white_noise(residuals[part.rows]) for part in parts])
        # A part that lies wholly under a mask cannot tell its noise.
        return np.maximum(np.where(np.isnan(noises), np.fmax.reduce(noises, initial=MIN_NOISE), noises), MIN_NOISE)

    white_noises = white_noises_of(values)
    splines, trend = splines_of(values, white_noises / root_cadences)
    if splines.cutoff_durations < cutoffs_durations[0]:
        white_noises = white_noises_of(values - trend)
    is_restless = (splines.noises * root_cadences > OSCILLATING_RED_FACTOR * white_noises) | (
        splines.cutoff_durations < cutoffs_durations[0]
    )
    if len(cutoffs_durations) > 1 and is_restless.any():
        waves, terms = np.zeros(len(values)), np.zeros(len(parts))
        for index in np.flatnonzero(is_restless):
            rows, cadence_days = parts[index].rows, parts[index].cadence_days
            waves[rows], terms[index] = fit_oscillations(
                time_btjd[rows], values[rows], cadence_days, scales_days[index]
            )
        if waves.any():
            calmer, rest = splines_of(values - waves, white_noises / root_cadences)
            # The waves were fitted to the hidden blocks too, so they do that much worse inside a real mask.
            fitted_shares = np.minimum(terms / np.maximum(calmer.block_counts, 1), 0.6)
            optimism = np.sqrt((1 + fitted_shares) / (1 - fitted_shares))
            calmer = replace(calmer, noises=calmer.noises * optimism, cost=calmer.cost * float(optimism.mean()))
            if calmer.cost < REQUIRED_GAIN * splines.cost:
                splines, trend = calmer, waves + rest
                white_noises = white_noises_of(values - trend)
    red_factors = _pooled(splines.noises * root_cadences / white_noises, splines.block_counts)
    return Trend(trend, white_noises, red_factors, splines.cutoff_durations)


def _best_splines(
    sums: list[FloatArray],
    stretches: list[IntArray],
    scales_days: list[float],
    floors: FloatArray,
    cutoffs_durations: tuple[float, ...],
) -> _Splines:
    """The splines at the cutoff that would measure a transit best in all parts together. `floors` are white noises."""
    best: _Splines | None = None
    for step, cutoff in enumerate(cutoffs_durations):
        fits = []
        for own_sums, own_stretches, days in zip(sums, stretches, scales_days, strict=True):
            knots_per_duration = min(KNOTS_PER_DURATION, days / MIN_KNOT_SPACING_DAYS)
            fits.append(_robust_spline(own_sums, own_stretches, (cutoff * knots_per_duration / (2 * math.pi)) ** 4))
        noises, counts = np.array([fit[1:] for fit in fits]).T
        weight = float(np.nansum(counts / np.maximum(noises, MIN_NOISE) ** 2))
        cost = math.sqrt(counts.sum() / weight) / REQUIRED_GAIN**step if weight else math.inf
        if best is None or cost < best.cost:
            best = _Splines([fit[0] for fit in fits], noises, counts, cutoff, cost)
        # No looser spline can do better than white noise.
        if not np.any(best.noises * REQUIRED_GAIN**2 > floors):
            break
    assert best is not None
    return best


def _white_noise(values: FloatArray) -> float:
    """From all pairs of known neighbours, so that one cadence more or less under a mask changes nothing."""
    steps = np.abs(np.diff(values))
    return 1.4826 * median_in_place(steps[steps == steps]) / math.sqrt(2)


def _pooled(red_factors: FloatArray, block_counts: FloatArray) -> FloatArray:
    """Draw each part's factor towards that of all parts, the more the fewer blocks it rests on. None is under 1."""
    logs, counts = np.log(np.fmax(red_factors, 1)), np.where(np.isnan(red_factors), 0, block_counts)
    overall = logs @ counts / max(counts.sum(), 1)
    pooled: FloatArray = np.exp((counts * logs + BLOCKS_FOR_HALF_TRUST * overall) / (counts + BLOCKS_FOR_HALF_TRUST))
    return pooled


@kernel
def _place_knots(time_btjd: FloatArray, spacing_days: float, gap_days: float) -> tuple[FloatArray, IntArray]:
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
def _interval_sums(positions: FloatArray, values: FloatArray, knot_count: int) -> FloatArray:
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
def _robust_spline(
    sums: FloatArray, stretches: IntArray, stiffness_per_cadence: float
) -> tuple[FloatArray, float, int]:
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
def _evaluate(knots: FloatArray, positions: FloatArray) -> FloatArray:
    trend, next_knots = np.empty(len(positions)), knots[1:]
    for index in range(len(positions)):
        knot = np.uint32(positions[index])  # unsigned spares a test for negative indexes
        trend[index] = knots[knot] + (positions[index] - knot) * (next_knots[knot] - knots[knot])
    return trend
