"""Find the values that stand in a flux column for "no measurement": 0, -999, 99.99 and their like."""

import math
import re

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.curves import point_noise

# Zero, powers of ten, strings of nines, and the ends of 16- and 32-bit integers.
_ROUND_NUMBER = re.compile(r"-?(?:0|10*|9+(?:\.9+)?|1e\+\d+|9\.9+e\+\d+|3276[78]|65535|2\.14748e\+09)")
# Noise does not give one value this often with no other near it.
MIN_REPEATS = 5
MIN_ISOLATION_SIGMA = 10
MAX_FILL_VALUES = 6
# The chance of taking a run of equal measurements, as rounded flux has, for a filled gap.
FALSE_RUN_CHANCE = 1e-4


def measured(flux: FloatArray) -> BoolArray:
    """Whether each value of a series in time order is a measurement, and no fill value."""
    keep = np.ones(len(flux), bool)
    for _ in range(MAX_FILL_VALUES):
        values = flux if keep.all() else flux[keep]
        fill = next((value for value in (values.min(), values.max()) if _is_fill(float(value), values)), None)
        if fill is None:
            break
        keep &= flux != fill
    keep[keep] = ~_in_filled_gap(flux[keep])
    return keep


def _is_fill(extreme: float, values: FloatArray) -> bool:
    """Whether the least or greatest value is a round or repeated number, far from all the others."""
    is_other = values != extreme
    count = len(values) - np.count_nonzero(is_other)
    if count < MIN_REPEATS and not _ROUND_NUMBER.fullmatch(f"{extreme:g}") and extreme > 0:
        return False
    others = values[is_other]
    noise = point_noise(others) if len(others) > MIN_REPEATS else 0.0
    if not noise:  # a model with no noise has its baseline at a round number
        return False
    nearest = others[np.abs(others - extreme).argmin()]
    if count < MIN_REPEATS and not _ROUND_NUMBER.fullmatch(f"{extreme:g}"):
        # Normalising turns -999 into any number, but no eclipse leaps from half the star's light to less than none.
        level = float(np.median(others[:: len(others) // 100 + 1]))
        return bool(level > MIN_ISOLATION_SIGMA * noise and nearest > extreme + level / 2)
    return bool(abs(nearest - extreme) > MIN_ISOLATION_SIGMA * noise) or _is_beside_another_fill(extreme, others, noise)


def _is_beside_another_fill(extreme: float, others: FloatArray, noise: float) -> bool:
    """Whether all that lies near a value is one more value, as when a file has both 0 and -1."""
    near = others[np.abs(others - extreme) <= MIN_ISOLATION_SIGMA * noise]
    return bool(near.min() == near.max() and _ROUND_NUMBER.fullmatch(f"{near[0]:g}"))


def _in_filled_gap(flux: FloatArray) -> BoolArray:
    """Whether each value is in a run of equal ones that noise would not give, as in a gap filled with the median."""
    starts = np.flatnonzero(np.r_[True, flux[1:] != flux[:-1]])
    if len(starts) == len(flux):
        return np.zeros(len(flux), bool)
    lengths = np.diff(starts, append=len(flux))
    # The chance that a run of two goes on is the same at any length, and long runs would inflate a plain count.
    repeat_chance = min((np.count_nonzero(lengths > 1) + 1) / len(starts), 0.99)
    # Flux is likelier to repeat near its median, and in a quieter orbit.
    min_length = max(MIN_REPEATS, 1 + 2 * math.log(FALSE_RUN_CHANCE / len(flux)) / math.log(repeat_chance))
    filled: BoolArray = np.repeat(lengths >= min_length, lengths)
    return filled if 2 * np.count_nonzero(filled) < len(flux) else np.zeros(len(flux), bool)
