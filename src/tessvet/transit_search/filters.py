"""Running filters along one axis. They give what SciPy's do, which would add 140 MB to an install for these alone."""

from functools import cache
from typing import Literal

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.kernel import kernel

# How a series goes on past its ends: mirrored, or at its last value.
Ends = Literal["symmetric", "edge"]


def running_median(values: FloatArray, size: int, ends: Ends = "symmetric") -> FloatArray:
    """The median of `size` finite values around each. For an even size it is the upper of the middle two."""
    padded = _padded(values, size, ends)
    return _slide_median(padded, np.sort(padded[:size]))


def running_mean(values: FloatArray, size: int) -> FloatArray:
    sums = np.concatenate([[0.0], _padded(values, size, "symmetric").cumsum()])
    means: FloatArray = (sums[size:] - sums[:-size]) / size
    return means


def running_maximum(values: FloatArray, size: int) -> FloatArray:
    padded = _padded(values, size, "symmetric")
    return np.stack([padded[start : start + len(values)] for start in range(size)]).max(0)


def widened(mask: BoolArray) -> BoolArray:
    """The mask with the neighbours of its points."""
    padded = np.pad(mask, 1)
    return mask | padded[:-2] | padded[2:]


def numbered_runs(mask: BoolArray) -> IntArray:
    """For each point in the mask, the number of its unbroken run, from 1; for the others, 0."""
    return np.where(mask, np.cumsum(mask & ~np.pad(mask, (1, 0))[:-1]), 0)


@cache
def fast_fft_length(at_least: int) -> int:
    """The first length from `at_least` with no prime factor above 5."""
    odd_parts = [3**threes * 5**fives for threes in range(16) for fives in range(11)]
    return int(min(odd << (-(-at_least // odd) - 1).bit_length() for odd in odd_parts))


def _padded(values: FloatArray, size: int, ends: Ends) -> FloatArray:
    return np.pad(values.astype(float, copy=False), (size // 2, (size - 1) // 2), ends)


@kernel
def _slide_median(padded: FloatArray, window: FloatArray) -> FloatArray:
    """Keep the first, sorted `window` in order as it moves: the new value takes the old one's place, then sinks."""
    size = len(window)
    medians = np.empty(len(padded) - size + 1)
    medians[0] = window[size // 2]
    for start in range(1, len(medians)):
        leaving, entering = padded[start - 1], padded[start + size - 1]
        place = 0
        for index in range(size - 1):
            place += window[index] < leaving
        while place > 0 and window[place - 1] > entering:
            window[place] = window[place - 1]
            place -= 1
        while place < size - 1 and window[place + 1] < entering:
            window[place] = window[place + 1]
            place += 1
        window[place] = entering
        medians[start] = window[size // 2]
    return medians
