"""A blind transit search in the manner of SPOC's: single-event statistics, folded at every period.

Each event is the flux in a box against that beside it, and its noise is the local scatter of that same quantity, so
red noise at the transit's duration raises the threshold by itself. Folding is then a sum of shifted slices.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.constants import THRESHOLD_MES
from tessvet.core.curves import LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.kernel import kernel
from tessvet.views.measuring.binning import OUTLIER_SIGMA, median_in_place, outlier_sigmas
from tessvet.views.measuring.folded import fold_flux

MAX_TCES = 3
BIN_DAYS = 10 / 1440
MIN_PERIOD_DAYS = 0.2
# Box width and step in bins, and the longest period at which a star could give so short a transit.
PULSES = ((4, 2, 6.0), (7, 3, 30.0), (12, 4, 60.0), (20, 6, 60.0), (33, 11, 60.0), (54, 18, 60.0), (84, 28, 60.0))
# One event alone is no periodic signal: the strongest counts for no more than this times the next.
MAX_EVENT_RATIO = 1.6
MASK_DURATIONS = 2.0


@dataclass(frozen=True, slots=True)
class Peak:
    ephemeris: Ephemeris
    mes: float


def search(curve: LightCurve, *, keep_weak_peak: bool = False) -> Iterator[Peak]:
    """TCEs, strongest first, each refined by a fit and masked before the next pass.

    With `keep_weak_peak`, a star with no TCE gives its strongest peak anyway.
    """
    usable = outlier_sigmas(curve.flux) < OUTLIER_SIGMA
    for number in range(MAX_TCES):
        peak = strongest_peak(curve, usable)
        if peak is None or (peak.mes < THRESHOLD_MES and (number or not keep_weak_peak)):
            return
        folded = fold_flux(curve, peak.ephemeris)
        ephemeris = folded.fit.ephemeris if folded and folded.fit.depth > 0 else peak.ephemeris
        yield Peak(ephemeris, peak.mes)
        usable &= ~ephemeris.in_transit(curve.time_btjd, durations=MASK_DURATIONS)
        if peak.mes < THRESHOLD_MES or usable.mean() < 0.4:
            return


def strongest_peak(curve: LightCurve, usable: BoolArray) -> Peak | None:
    """The best period, epoch and duration on the coarse grid that has two transits or more."""
    bin_days = max(BIN_DAYS, curve.cadence_days)
    start_btjd = curve.time_btjd[0] - curve.cadence_days / 2
    bins = ((curve.time_btjd[usable] - start_btjd) / bin_days).astype(np.int64)
    counts = np.concatenate([[0], np.bincount(bins).cumsum()]).astype(float)
    sums = np.concatenate([[0], np.bincount(bins, curve.flux[usable]).cumsum()])
    best = None
    for ten_minute_width, ten_minute_step, longest_days in PULSES:
        width, step = (max(round(n * BIN_DAYS / bin_days), 1) for n in (ten_minute_width, ten_minute_step))
        signal, weight = _events(counts, sums, width, step, 0.4 * width * bin_days / curve.cadence_days)
        step_days = step * bin_days
        shortest = max(MIN_PERIOD_DAYS / step_days, 3.5 * width / step)
        mes, period, phase = _fold(signal, weight, shortest, longest_days / step_days, best.mes if best else 0.0)
        if period:
            epoch_btjd = start_btjd + phase * step_days + width * bin_days / 2
            best = Peak(Ephemeris(period * step_days, epoch_btjd, 1.15 * width * bin_days), mes)
    return best


@kernel
def _events(
    counts: FloatArray, sums: FloatArray, width: int, step: int, min_count: float
) -> tuple[FloatArray, FloatArray]:
    """Each box's depth over its variance, and one over its variance; 0 where it has too little data."""
    last = len(counts) - 1
    size = max((last - width) // step + 1, 0)
    sigmas, roots, flank = np.zeros(size), np.zeros(size), width + width // 2
    for index in range(size):
        start, stop = index * step, index * step + width
        left, right = max(start - flank, 0), min(stop + flank, last)
        inside, before, after = counts[stop] - counts[start], counts[start] - counts[left], counts[right] - counts[stop]
        if inside >= min_count and min(before, after) >= min_count / 2:
            baseline = ((sums[start] - sums[left]) / before + (sums[right] - sums[stop]) / after) / 2
            roots[index] = 1 / math.sqrt(1 / inside + (1 / before + 1 / after) / 4)
            sigmas[index] = (baseline - (sums[stop] - sums[start]) / inside) * roots[index]
    reach, scratch = max(20 * width, 150) // step, np.empty(size)
    block, noises = max(reach // 3, 1), np.empty(size)
    for first in range(0, size, block):
        used = 0
        for index in range(max(first - reach, 0), min(first + block + reach, size)):
            if roots[index] > 0:
                scratch[used] = abs(sigmas[index])
                used += 1
        noise = 1.4826 * median_in_place(scratch[:used])
        for index in range(first, min(first + block, size)):
            noises[index] = noise if noise > 0 and used > 8 else math.inf
    strongest, second = 0, 2.0
    for index in range(size):
        sigmas[index], roots[index] = sigmas[index] / noises[index], roots[index] / noises[index]
        strongest = index if sigmas[index] > sigmas[strongest] else strongest
    for index in range(size):
        if abs(index - strongest) * step > 2 * width:
            second = max(second, sigmas[index])
    signal, weight = np.empty(size, np.float32), np.empty(size, np.float32)
    for index in range(size):
        signal[index], weight[index] = min(sigmas[index], MAX_EVENT_RATIO * second) * roots[index], roots[index] ** 2
    return signal, weight


@kernel
def _fold(
    signal: FloatArray, weight: FloatArray, shortest: float, longest: float, to_beat: float
) -> tuple[float, float, int]:
    """The highest MES, with its period and phase in steps. The period is 0 if nothing beats `to_beat`."""
    size = len(signal)
    signals, weights = np.zeros(size + 16, np.float32), np.zeros(size + 16, np.float32)
    best, best_period, best_phase = np.float32(to_beat**2), 0.0, 0
    period = shortest
    while period < min(longest, size - 1):
        length = int(period) + 1
        for phase in range(length):
            signals[phase], weights[phase] = 0, 0
        orbit, start = 0, 0
        while start < size:
            some_signal, some_weight = signal[start : start + length], weight[start : start + length]
            for phase in range(len(some_signal)):
                signals[phase] += some_signal[phase]
                weights[phase] += some_weight[phase]
            orbit += 1
            start = int(orbit * period + 0.5)
        better = 0
        for phase in range(length):
            better += signals[phase] * abs(signals[phase]) > best * weights[phase]
        for phase in range(length if better else 0):
            if signals[phase] * abs(signals[phase]) > best * weights[phase]:
                transits = 0
                for orbit in range(int(size / period) + 1):
                    index = int(orbit * period + 0.5) + phase
                    transits += index < size and weight[index] > 0
                if transits >= 2:
                    best, best_period, best_phase = signals[phase] ** 2 / weights[phase], period, phase
        period *= 1 + 1.3 / size
    return math.sqrt(best), best_period, best_phase
