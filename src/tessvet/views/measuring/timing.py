"""Time each transit, and tell timing variations from the uneven spacing of an eccentric binary's two eclipses."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.kernel import kernel
from tessvet.views.measuring.fit import exposed_shape
from tessvet.views.measuring.folded import FoldedFlux
from tessvet.views.measuring.measure import Transits

# A weaker or less complete transit is as likely to be timed on a patch of noise.
MIN_TIMED_SIGMA = 4.0
MIN_TIMED_COVERAGE = 0.6
# Spots and errors of the trend move a transit by about this share of its duration, however bright the star.
TIMING_FLOOR_DURATIONS = 0.005
SIGNIFICANT_SIGMA = 5.0
# Smaller variations do not change the folded shape.
MIN_FOLDED_DURATIONS = 0.03


@dataclass(frozen=True, slots=True)
class Timing:
    """Observed less calculated mid-times, one for each of `Transits`; NaN where a transit cannot be timed.

    `sigma` is the significance of their scatter, and `amplitude_days` that of a sinusoid with the same excess scatter.
    Odd less even is NaN unless two transits of each kind were seen, since any three times can be called alternating.
    """

    offsets_days: FloatArray
    errors_days: FloatArray
    sigma: float = math.nan
    amplitude_days: float = math.nan
    odd_less_even_days: float = math.nan
    odd_even_sigma: float = math.nan

    @property
    def alternates(self) -> bool:
        """Whether odd against even is significant, and accounts for most of the scatter."""
        explained = not abs(self.odd_less_even_days) / 2 < 0.7 * self.amplitude_days / math.sqrt(2)
        return self.odd_even_sigma > SIGNIFICANT_SIGMA and explained

    @property
    def varies(self) -> bool:
        return self.sigma > SIGNIFICANT_SIGMA and not self.alternates

    def should_be_folded_on(self, folded: FoldedFlux) -> bool:
        """Whether the variations blur the fold, most transits have a time, and the orbit has room to shift them."""
        ephemeris = folded.fit.ephemeris
        return bool(
            self.varies
            and self.amplitude_days > MIN_FOLDED_DURATIONS * ephemeris.duration_days
            and np.isnan(self.offsets_days).mean() < 0.5
            and ephemeris.period_days > 8 * ephemeris.duration_days
        )

    def shifts_days(self, transits: Transits, time_btjd: FloatArray, period_days: float) -> FloatArray:
        """What to take from each time to put the transits on a constant period. It is level round each timed one."""
        timed = ~np.isnan(self.offsets_days)
        nodes_btjd = (transits.mid_times_btjd[timed, None] + [-0.3 * period_days, 0.3 * period_days]).ravel()
        return np.interp(time_btjd, nodes_btjd, np.repeat(self.offsets_days[timed], 2))


def time_transits(folded: FoldedFlux, transits: Transits, removed_days: FloatArray | None = None) -> Timing:
    """Slide the fitted shape over each transit. `removed_days` are the offsets that the fold has already taken out."""
    if not folded.is_significant:
        return Timing(*np.full((2, len(transits.numbers)), np.nan))
    near, floor_days = folded.near, TIMING_FLOOR_DURATIONS * folded.fit.ephemeris.duration_days
    own = np.minimum(np.searchsorted(transits.numbers, near.numbers), len(transits.numbers) - 1)
    can_be_timed = (folded.fit.depth * np.sqrt(transits.weights) > MIN_TIMED_SIGMA) & (
        transits.coverages > MIN_TIMED_COVERAGE
    )
    groups = np.where((transits.numbers[own] == near.numbers) & can_be_timed[own], own, -1)
    offsets_days, errors_days, sigmas = _slide(folded, groups, len(transits.numbers))
    offsets_days[~(sigmas > MIN_TIMED_SIGMA)] = np.nan
    errors_days = np.where(np.isnan(offsets_days), np.nan, np.hypot(errors_days, floor_days))
    timing = _with_scatter(offsets_days + (0 if removed_days is None else removed_days), errors_days, transits.numbers)

    parities = np.bincount(transits.numbers[transits.coverages > MIN_TIMED_COVERAGE].astype(np.int64) % 2, minlength=2)
    if parities.min() < 2:
        return timing
    (even_days, odd_days), set_errors_days, set_sigmas = _slide(folded, near.numbers % 2, 2)
    if not set_sigmas.min() > MIN_TIMED_SIGMA:
        return timing
    sigma = abs(odd_days - even_days) / math.hypot(*set_errors_days, floor_days, floor_days)
    return replace(timing, odd_less_even_days=float(odd_days - even_days), odd_even_sigma=float(sigma))


def _with_scatter(offsets_days: FloatArray, errors_days: FloatArray, numbers: FloatArray) -> Timing:
    timed = ~np.isnan(offsets_days)
    if (count := int(timed.sum())) < 3:
        return Timing(offsets_days, errors_days)
    orbits, errors = numbers[timed] - numbers[timed].mean(), errors_days[timed]
    misses_days = offsets_days[timed] - np.polyval(np.polyfit(orbits, offsets_days[timed], 1, w=1 / errors), orbits)
    # One spoilt transit among several is no timing variation.
    kept = np.argsort(np.abs(misses_days) / errors)[: count - (count + 15) // 20]
    chi_square, freedom = float(np.sum((misses_days / errors)[kept] ** 2)), len(kept) - 2
    # Wilson and Hilferty's normal approximation of chi-square.
    sigma = ((chi_square / freedom) ** (1 / 3) - 1 + 2 / (9 * freedom)) / math.sqrt(2 / (9 * freedom))
    amplitude_days = math.sqrt(2 * max(chi_square - freedom, 0) / np.sum(errors[kept] ** -2.0))
    return Timing(offsets_days, errors_days, max(sigma, 0.0), amplitude_days)


def _slide(folded: FoldedFlux, groups: IntArray, count: int) -> FloatArray:
    """For each group of `folded.near`: its best shift and the error in days, and its sigma there. Group -1 is none."""
    near, half_days = folded.near, folded.fit.ephemeris.duration_days / 2
    rows = np.flatnonzero(groups >= 0)
    rows = rows[np.argsort(groups[rows], kind="stable")]
    columns = (near.phase_days / half_days, near.exposures_days / 2 / half_days, -near.flux, near.weights)
    bounds = np.searchsorted(groups[rows], np.arange(count + 1))
    results = _best_shifts(np.stack(columns, axis=1)[rows], bounds, folded.fit.sharpness)
    results[:2] *= half_days
    return results


@kernel
def _sigma_at(data: FloatArray, shift: float, sharpness: float) -> float:
    signal, power = 0.0, 1e-12
    for row in range(len(data)):
        shape = exposed_shape(data[row, 0] - shift, data[row, 1], sharpness)[0]
        signal += data[row, 3] * data[row, 2] * shape
        power += data[row, 3] * shape * shape
    return signal / math.sqrt(power)


@kernel
def _best_shifts(data: FloatArray, bounds: IntArray, sharpness: float) -> FloatArray:
    """A row of `data` is a time and half an exposure, in half durations, a loss of light and a weight.

    The error is from how far the shift can go before chi-square has risen by 4, which holds for weak transits too.
    """
    results = np.full((3, len(bounds) - 1), math.nan)
    for group in range(len(bounds) - 1):
        own = data[bounds[group] : bounds[group + 1]]
        if not len(own):
            continue
        shift, best = 0.0, -math.inf
        stride = 0.3
        for step in range(-6, 7):
            sigma = _sigma_at(own, step * stride, sharpness)
            if sigma > best:
                shift, best = step * stride, sigma
        while stride > max(0.15 / max(best, 4.0), 0.002):
            stride /= 2
            for trial in (shift - stride, shift + stride):
                sigma = _sigma_at(own, trial, sharpness)
                if sigma > best:
                    shift, best = trial, sigma
        error = 0.0
        for side in (-1, 1):
            reach = min(2 / max(best, 1.0), 0.5)
            for _ in range(2):
                rise = max(best**2 - max(_sigma_at(own, shift + side * reach, sharpness), 0.0) ** 2, 1e-9)
                reach = min(reach * min(math.sqrt(4 / rise), 3.0), 1.5)
            error = max(error, reach / 2)
        # With no shift the fit may be almost as good, on the far side of a bump in the noise.
        gain = best**2 - max(_sigma_at(own, 0.0, sharpness), 0.0) ** 2
        if gain < 25:
            error = max(error, abs(shift) / math.sqrt(max(gain, 1.0)))
        results[0, group], results[1, group], results[2, group] = shift, error, best
    return results
