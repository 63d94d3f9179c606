"""Which stars train, validate and test, and the class-balanced batches drawn from them."""

import zlib

import numpy as np

from tessvet.core.arrays import BoolArray, IntArray

STARS_PER_TEST_STAR = 10


def is_test_star(stars: IntArray) -> BoolArray:
    """Which stars are in the test set: a tenth, by a hash, so the same whatever the seed, folds and other stars."""
    return np.array([zlib.crc32(b"test%d" % star) % STARS_PER_TEST_STAR == 0 for star in stars.tolist()], bool)


def balanced_batches(
    rows: IntArray, targets: IntArray, *, steps: int, batch_size: int, random: np.random.Generator
) -> IntArray:
    """Draw class-balanced batches of `rows` (Osborn et al. 2020, section 3.2): (steps, batch_size).

    Each batch has the classes present in equal numbers, to within one row.
    A class goes through all its rows before it repeats any.
    """
    classes = np.unique(targets[rows])
    turns = np.arange(steps * batch_size) % len(classes)
    drawn = np.empty(steps * batch_size, np.int64)
    for turn, target in enumerate(classes):
        own, wanted = rows[targets[rows] == target], int((turns == turn).sum())
        passes = np.tile(own, (-(-wanted // len(own)), 1))
        drawn[turns == turn] = random.permuted(passes, axis=1).ravel()[:wanted]
    return drawn.reshape(steps, batch_size)
