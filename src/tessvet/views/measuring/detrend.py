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
from tessvet.views.measuring.binning import median_in_place
from tessvet.views.measuring.oscillations import fit_oscillations
from tessvet.views.measuring.photometry import GAP_DAYS, Part
from tessvet.views.measuring.spline import KNOTS_PER_DURATION, evaluate, interval_sums, place_knots, robust_spline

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
        place_knots(time_btjd[p.rows], max(days / KNOTS_PER_DURATION, MIN_KNOT_SPACING_DAYS), max(GAP_DAYS, days))
        for p, days in zip(parts, scales_days, strict=True)
    ]
    root_cadences = np.sqrt([days / part.cadence_days for part, days in zip(parts, scales_days, strict=True)])

    def splines_of(series: FloatArray, floors: FloatArray) -> tuple[_Splines, FloatArray]:
        sums = [interval_sums(at, series[p.rows], len(stretch)) for p, (at, stretch) in zip(parts, grids, strict=True)]
        splines = _best_splines(sums, [stretches for _, stretches in grids], scales_days, floors, cutoffs_durations)
        trend = [evaluate(knots, at) for knots, (at, _) in zip(splines.knots, grids, strict=True)]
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
            fits.append(robust_spline(own_sums, own_stretches, (cutoff * knots_per_duration / (2 * math.pi)) ** 4))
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
