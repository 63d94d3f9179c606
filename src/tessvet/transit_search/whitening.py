"""Take a star's own variations out of a block: slow ones by a smoother, and fast, regular ones by their spectrum."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tessvet.core.arrays import FloatArray
from tessvet.core.kernel import kernel
from tessvet.transit_search import filters
from tessvet.transit_search.blocks import BIN_DAYS, MIN_NOISE, Block, clipped_rms

# The flux may jump across a longer gap, so the trend starts afresh after one.
BREAK_BINS = 72
IN_DIP_WEIGHT = 1e-4
# A line's power is cut to this many times that of its surroundings: too little for a sine to pass as a signal,
# and enough for a transit, which has many lines, to be found.
LINE_LIMIT = 7.0
LINE_SURROUNDINGS = 151
COMB_SHARE = 0.1
# A line this many times over the limit goes altogether.
STRONG_LINE, MAX_STRONG_LINES = 15.0, 8


@dataclass(frozen=True, slots=True)
class Smoother:
    """A Whittaker smoother: least squares with a penalty on differences. It halves a sine of `cutoff_days`."""

    cutoff_days: float
    order: int

    @property
    def stiffness(self) -> float:
        return float((2 * math.sin(math.pi * BIN_DAYS / self.cutoff_days)) ** (-2 * self.order))

    def residual(self, block: Block) -> FloatArray:
        """The flux less its trend; 0 in empty bins."""
        stencil = np.diff(np.eye(self.order + 1), self.order)[:, 0].copy()
        weight = np.where(block.deep, IN_DIP_WEIGHT, 1) * block.weight / block.weight.max()
        return _residual(block.flux, weight, stencil * math.sqrt(self.stiffness))


SMOOTHERS = (
    *(Smoother(days, 2) for days in (6.0, 3.0, 1.6)),
    *(Smoother(days, 3) for days in (1.0, 0.6, 0.38, 0.24, 0.15)),
)
_LINE_SMOOTHER = Smoother(1.6, 2)


@cache
def box_response(smoother: Smoother, width_bins: int) -> tuple[float, float]:
    """The shares of a box's depth, and of its white variance, that are left once the trend is taken out."""
    frequencies = (np.arange(8192) + 0.5) / 16384
    penalty = smoother.stiffness * (2 * np.sin(np.pi * frequencies)) ** (2 * smoother.order)
    passed = penalty / (1 + penalty)
    box = (np.sin(np.pi * frequencies * width_bins) / np.sin(np.pi * frequencies)) ** 2
    return float(np.average(passed, weights=box)), float(np.average(passed**2, weights=box))


def without_lines(block: Block) -> Block | None:
    """The block less its pulsations or fast rotation. None if it has none, or if eclipses make its lines."""
    present = block.weight > 0
    residual = _LINE_SMOOTHER.residual(block)
    low, middle, high = np.quantile(residual[present], [0.01, 0.5, 0.99])
    if middle - low > 2.5 * (high - middle):
        return None
    lines, (spectrum, excess) = np.zeros(len(residual)), _spectrum(residual)
    if excess.max() < 2.5 or _is_a_comb(np.abs(spectrum) ** 2 * (excess > 1)):
        return None
    # A strong line hides weaker ones in its skirts, so they go one by one.
    for _ in range(MAX_STRONG_LINES):
        if excess.max() < STRONG_LINE:
            break
        peak = np.argmax(np.abs(spectrum) * (excess >= STRONG_LINE))
        lines += _fit_line(block, residual, float(peak) / (2 * len(spectrum) - 2))
        residual = _LINE_SMOOTHER.residual(replace(block, flux=block.flux - lines))
        spectrum, excess = _spectrum(residual)
    lines += np.fft.irfft(spectrum * (1 - np.maximum(excess, 1) ** -0.5))[: len(lines)]
    # Fast pulsations passed for white noise when the weights were set.
    before, after = (_bending(flux[present], block.cadence_bins) for flux in (block.flux, block.flux - lines))
    return replace(block, flux=block.flux - lines, weight=block.weight * max(before / after, 1) ** 2)


def _spectrum(values: FloatArray) -> tuple[NDArray[np.complexfloating], FloatArray]:
    """The Fourier transform, and its power over the limit."""
    spectrum = np.fft.rfft(values, 2 * filters.fast_fft_length(len(values) // 2 + 128))
    power = np.abs(spectrum) ** 2 + 1e-300
    return spectrum, power / (LINE_LIMIT * filters.running_median(power, LINE_SURROUNDINGS) / math.log(2))


def _is_a_comb(power: FloatArray) -> bool:
    """Whether the strongest line is one of a row of like harmonics, as a transit's is and a spot's seldom."""
    peak, nearby = int(power.argmax()), filters.running_maximum(power, 5)
    rows = np.array([[round(peak * (own + above) / own) for above in (1, 2)] for own in (1, 2, 3, 4)])
    return bool((nearby.take(rows, mode="clip").min(axis=1) > COMB_SHARE * power[peak]).any())


def _fit_line(block: Block, residual: FloatArray, cycles_per_bin: float) -> FloatArray:
    """A sine whose amplitude and phase drift slowly. A filter would leave it standing at the edges of gaps."""
    angles = 2 * np.pi * cycles_per_bin * np.arange(len(residual))
    drifts = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(residual)), 5)
    design = np.hstack([drifts * np.cos(angles)[:, None], drifts * np.sin(angles)[:, None]])
    # The line bends the trend too, most of all at those edges, so each term is detrended as the flux was.
    seen = np.array([_LINE_SMOOTHER.residual(replace(block, flux=term.copy())) for term in design.T])
    fitted: FloatArray = design @ np.linalg.solve(seen @ seen.T + 1e-3 * np.eye(len(seen)), seen @ residual)
    return fitted


def _bending(flux: FloatArray, cadence_bins: int) -> float:
    return max(clipped_rms(np.diff(flux[::cadence_bins], 2)), MIN_NOISE)


@kernel
def _residual(flux: FloatArray, weight: FloatArray, stencil: FloatArray) -> FloatArray:
    """Solve the smoother's banded equations, for each run between long gaps by itself."""
    residual, start, size = np.zeros(len(flux)), 0, len(flux)
    while start < size:
        if weight[start] == 0:
            start += 1
            continue
        last = start
        for index in range(start, size):
            if index - last > BREAK_BINS:
                break
            last = index if weight[index] > 0 else last
        run = slice(start, last + 1)
        centred = flux[run] - flux[start]
        residual[run] = (centred - _trend(centred, weight[run], stencil)) * (weight[run] > 0)
        start = last + 1
    return residual


@kernel
def _trend(flux: FloatArray, weight: FloatArray, stencil: FloatArray) -> FloatArray:
    size, order = len(flux), len(stencil) - 1
    if np.count_nonzero(weight) < 12:
        return flux
    band, trend = np.zeros((size + order, order + 1)), np.zeros(size + order)
    for row in range(size - order):
        for first in range(order + 1):
            for second in range(first, order + 1):
                band[row + first, second - first] += stencil[first] * stencil[second]
    for row in range(size):
        band[row, 0] += weight[row]
        trend[row] += weight[row] * flux[row]
        inverse = 1 / band[row, 0]
        for below in range(1, order + 1):
            factor = band[row, below] * inverse
            trend[row + below] -= factor * trend[row]
            for column in range(below, order + 1):
                band[row + below, column - below] -= factor * band[row, column]
    for row in range(size - 1, -1, -1):
        for column in range(1, order + 1):
            trend[row] -= band[row, column] * trend[row + column]
        trend[row] /= band[row, 0]
    return trend[:size]
