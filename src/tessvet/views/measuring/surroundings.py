"""How a dip compares with the data round it, which is what tells a transit from a glitch when there are few of them."""

import math
from dataclasses import dataclass

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.views.measuring.folded import FoldedFlux
from tessvet.views.measuring.measure import Transits

BESIDE_DURATIONS = 4
MIN_BLOCKS = 3


@dataclass(frozen=True, slots=True)
class Surroundings:
    """NaN where the data do not tell. Levels are in relative flux."""

    # The strongest dip or bump of one duration anywhere else in the light curve.
    rival_sigma: float
    # The scatter of such blocks beside the transits, and of the cadences about the model, in units of their noise.
    noise_beside: float
    scatter_in_transit: float
    # The first half of the transit against the second.
    asymmetry_sigma: float
    # The level just before against that just after, and the mean of the two.
    step: float
    shoulder: float
    # How much the trend that was taken out bends across a transit.
    trend_change: float


def surroundings(folded: FoldedFlux, transits: Transits) -> Surroundings:
    near, fit, duration_days = folded.near, folded.fit, folded.fit.ephemeris.duration_days
    shape, along = fit.shape(near.phase_days, near.exposures_days), near.phase_days / duration_days
    residuals, inside = near.flux + fit.depth * shape, shape > 0.2

    def mean(chosen: BoolArray) -> tuple[float, float]:
        weight = float(near.weights[chosen].sum())
        return (float(residuals[chosen] @ near.weights[chosen]) / weight, weight**-0.5) if weight else (math.nan,) * 2

    (first, first_err), (second, second_err) = mean(inside & (along < 0)), mean(inside & (along > 0))
    before, after = (mean((shape == 0) & (np.abs(along - side) < 0.5))[0] for side in (-1, 1))
    white_sigmas = residuals[inside] * np.sqrt(near.weights[inside]) * folded.red_factor

    sigmas, distances = _blocks(folded)
    beside = sigmas[distances < BESIDE_DURATIONS * duration_days]
    sides_btjd = transits.mid_times_btjd + duration_days * np.array([[-1], [0], [1]])
    early, middle, late = np.interp(sides_btjd, folded.time_btjd, folded.trend)
    return Surroundings(
        rival_sigma=max(float(np.abs(sigmas).max(initial=0)), 2.0),
        noise_beside=float(np.sqrt(np.mean(beside**2))) if len(beside) >= MIN_BLOCKS else math.nan,
        scatter_in_transit=float(np.sqrt(np.mean(white_sigmas**2))) if inside.sum() >= MIN_BLOCKS else math.nan,
        asymmetry_sigma=abs(first - second) / math.hypot(first_err, second_err),
        step=abs(before - after),
        shoulder=(before + after) / 2,
        trend_change=float(np.average(np.abs(early - 2 * middle + late), weights=transits.weights)),
    )


def _blocks(folded: FoldedFlux) -> tuple[FloatArray, FloatArray]:
    """The sigma of half-overlapping blocks of one duration out of transit, and their distances from a transit."""
    duration_days = folded.fit.ephemeris.duration_days
    rows = np.flatnonzero((np.abs(folded.phase_days) > 0.7 * duration_days) & ~np.isnan(folded.flux))
    steps = np.floor(folded.time_btjd[rows] / (duration_days / 2))
    if len(starts := np.flatnonzero(np.diff(steps, prepend=np.inf))) < 2:
        return np.empty(0), np.empty(0)
    weights = np.add.reduceat(folded.weights[rows], starts)
    sums = np.add.reduceat((folded.weights * folded.flux)[rows], starts)
    joined = np.flatnonzero(np.diff(steps[starts]) == 1)
    sigmas = (sums[joined] + sums[joined + 1]) / np.sqrt(weights[joined] + weights[joined + 1])
    return sigmas, np.abs(folded.phase_days[rows[starts[joined + 1]]])
