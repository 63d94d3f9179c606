"""Find a transit that is not quite where an ephemeris from other data puts it."""

import math
from dataclasses import dataclass

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.kernel import kernel
from tessvet.core.matching import timing_error_days
from tessvet.views.measuring import measure
from tessvet.views.measuring.folded import FoldedFlux, detrend, fold_photometry, foldable
from tessvet.views.measuring.photometry import Photometry

ERRORS_SEARCHED = 4
# With no errors given: a period from one sector may be off by this share of itself, and an epoch by this much.
UNKNOWN_PERIOD_SHARE = 2e-3
UNKNOWN_EPOCH_DAYS = 0.5
# Farther off lies the secondary eclipse, which is another signal.
MAX_PERIOD_SHARE = 0.35
STEPS_PER_DURATION = 4
MAX_STEPS = 400
# What a find must reach after paying for the trials.
FOUND_SIGMA = 5.0
# A transit this clear, in all its epochs alike, is where it was said to be.
CLEAR_SIGMA = 7.0


@dataclass(frozen=True, slots=True)
class Prediction:
    """An ephemeris as it was given. It `may_be_stale` unless a search found it in these data.

    NaN errors are unknown. Unless it `has_period`, it is one transit, and its period is a stand-in.
    """

    ephemeris: Ephemeris
    has_period: bool = True
    may_be_stale: bool = False
    period_err_days: float = math.nan
    epoch_err_days: float = math.nan

    def window_days(self, numbers: FloatArray | IntArray) -> FloatArray:
        """How far from its predicted time each of these transits is looked for."""
        ephemeris = self.ephemeris
        if self.period_err_days > 0:
            errors_days = timing_error_days(numbers * 1.0, np.nan_to_num(self.epoch_err_days), self.period_err_days)
            days = ERRORS_SEARCHED * errors_days + ephemeris.duration_days
        else:
            days = np.fmax(UNKNOWN_EPOCH_DAYS, ERRORS_SEARCHED * self.epoch_err_days) + ephemeris.duration_days
            days = days + UNKNOWN_PERIOD_SHARE * ephemeris.period_days * np.abs(numbers)
        window_days: FloatArray = np.minimum(days, MAX_PERIOD_SHARE * ephemeris.period_days)
        return window_days


@dataclass(frozen=True, slots=True)
class Located:
    """The fold, and the number of independent ephemerides that were tried to find it."""

    folded: FoldedFlux | None
    trials: float = 1.0


def locate(photometry: Photometry, prediction: Prediction) -> Located:
    """Fold at the prediction or, if that misses some or all transits, at the best ephemeris within its errors."""
    given = foldable(prediction.ephemeris)
    at_given = fold_photometry(photometry, given)
    if not prediction.may_be_stale:
        return Located(at_given)
    seen = measure.single_transits(at_given) if at_given else None
    sigma = max(seen.mes, 0) if seen else 0.0
    if seen and sigma > CLEAR_SIGMA and (seen.depths > 0.3 * seen.mean_depth - 2 / np.sqrt(seen.weights)).all():
        return Located(at_given)
    if (found := _best_nearby(photometry, prediction)) is None:
        return Located(at_given)
    ephemeris, trials = found
    moved = fold_photometry(photometry, ephemeris)
    if moved is None or (transits := measure.single_transits(moved)) is None:
        return Located(at_given)
    # One glitch among several empty epochs is no transit, and a dip beside a real one is another signal.
    repeats = transits.observed_count == 1 or transits.mes_without_best > FOUND_SIGMA / 2
    is_same = sigma < FOUND_SIGMA or np.abs(given.fold(transits.mid_times_btjd)).min() < given.duration_days
    needed = max(FOUND_SIGMA, 1.1 * sigma) ** 2 + 2 * math.log(trials)
    if repeats and is_same and transits.mes > math.sqrt(needed):
        return Located(moved, trials)
    return Located(at_given)


def _best_nearby(photometry: Photometry, prediction: Prediction) -> tuple[Ephemeris, float] | None:
    """The best box among the ephemerides that the prediction allows, and the number of independent ones."""
    given = foldable(prediction.ephemeris)
    detrended = detrend(photometry, given)
    numbers, phase_days = given.transit_number(photometry.time_btjd), detrended.phase_days
    usable = (np.abs(phase_days) < prediction.window_days(numbers)) & ~np.isnan(detrended.flux)
    if not usable.any():
        return None
    orbits, rows = np.unique(numbers[usable], return_inverse=True)
    first_days, last_days = prediction.window_days(orbits[[0, -1]])
    step_days = max(given.duration_days / STEPS_PER_DURATION, max(first_days, last_days) / MAX_STEPS)
    middle = int(max(first_days, last_days) / step_days) + STEPS_PER_DURATION
    cells = rows * (2 * middle + 1) + np.floor(phase_days[usable] / step_days).astype(np.int64) + middle + 1

    def boxes(values: FloatArray) -> FloatArray:
        """Sums over one duration, for each orbit and each shift from -middle steps on."""
        sums = np.bincount(cells, values[usable], len(orbits) * (2 * middle + 1)).reshape(len(orbits), -1).cumsum(1)
        half = max(round(given.duration_days / step_days / 2), 1)
        padded = np.pad(sums, ((0, 0), (half, half)), mode="edge")
        box_sums: FloatArray = padded[:, 2 * half :] - padded[:, : -2 * half]
        return box_sums

    span = int(orbits[-1] - orbits[0])
    period_window_days = np.nan_to_num(
        ERRORS_SEARCHED * prediction.period_err_days, nan=UNKNOWN_PERIOD_SHARE * given.period_days
    )
    drifts = (
        int(min(span * period_window_days + given.duration_days, first_days + last_days) / step_days) if span else 0
    )
    first, last, count = _best_line(
        boxes(-detrended.flux * detrended.weights),
        boxes(detrended.weights),
        (orbits - orbits[0]) / max(span, 1),
        (int(first_days / step_days), int(last_days / step_days), drifts),
    )
    period_days = given.period_days + (last - first) * step_days / max(span, 1)
    epoch_btjd = given.epoch_btjd + int(orbits[0]) * given.period_days + first * step_days
    independent = count / (STEPS_PER_DURATION / 2) ** (2 if span else 1)
    return Ephemeris(period_days, epoch_btjd, given.duration_days), max(independent, 2.0)


@kernel
def _best_line(
    signals: FloatArray, weights: FloatArray, along: FloatArray, limits: tuple[int, int, int]
) -> tuple[int, int, int]:
    """The shifts of the first and the last orbit, in steps, that give the deepest box, and how many pairs there are.

    `limits` are those of the two shifts and of their difference.
    """
    middle, best, best_first, best_last, count = signals.shape[1] // 2, 0.0, 0, 0, 0
    for drift in range(-limits[2], limits[2] + 1):
        low, high = max(-limits[0], -limits[1] - drift), min(limits[0], limits[1] - drift) + 1
        if high <= low:
            continue
        signal, weight = np.zeros(high - low), np.zeros(high - low)
        for orbit in range(len(along)):
            start = middle + low + round(drift * along[orbit])
            for index in range(high - low):
                signal[index] += signals[orbit, start + index]
                weight[index] += weights[orbit, start + index]
        count += high - low
        for index in range(high - low):
            if weight[index] > 1e-6 and signal[index] > best * math.sqrt(weight[index]):
                best, best_first, best_last = signal[index] / math.sqrt(weight[index]), low + index, low + index + drift
    return best_first, best_last, count
