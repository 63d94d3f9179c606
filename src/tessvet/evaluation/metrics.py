"""Measures of a ranking, each with an interval from a bootstrap over stars."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray

RESAMPLES = 200
CALIBRATION_BINS = 10
# Most TCEs score near 0 and are right to, which would hide any error among the rest.
CALIBRATION_FLOOR = 0.05

# A measure of some rows, given how many times each is counted.
Measure = Callable[[FloatArray], float]


class Estimate(NamedTuple):
    """A measured value with its 95 % interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


def estimate(measure: Measure, stars: IntArray) -> Estimate:
    """Bootstrap a measure. Stars are drawn whole, since a star's TCEs are alike, as are injections into one host."""
    with np.errstate(invalid="ignore", divide="ignore"):
        value = measure(np.ones(len(stars)))
        drawn = np.array([measure(counts) for counts in _resamples(stars)])
    drawn = drawn[np.isfinite(drawn)]
    return Estimate(value, *(np.percentile(drawn, [2.5, 97.5]).tolist() if drawn.size else (np.nan, np.nan)))


def average_precision(positive: BoolArray, score: FloatArray) -> Measure:
    """Average precision as scikit-learn defines it, but sorted once for all resamples."""
    tallies = _tallies(positive, score)

    def measure(counts: FloatArray) -> float:
        hits, misses = tallies(counts)
        precision = hits.cumsum() / np.maximum((hits + misses).cumsum(), np.finfo(float).tiny)
        return float(hits @ precision / hits.sum())

    return measure


def roc_auc(positive: BoolArray, score: FloatArray) -> Measure:
    tallies = _tallies(positive, score)

    def measure(counts: FloatArray) -> float:
        hits, misses = tallies(counts)
        return float(misses @ (hits.cumsum() - hits / 2) / (hits.sum() * misses.sum()))

    return measure


def share(holds: BoolArray) -> Measure:
    return lambda counts: float(counts @ holds / counts.sum())


def reliability(positive: BoolArray, score: FloatArray) -> tuple[FloatArray, FloatArray, IntArray]:
    """For each bin of equal width above the floor that has rows: mean score, share of positives, and rows."""
    above = score > CALIBRATION_FLOOR
    edges = np.linspace(CALIBRATION_FLOOR, 1, CALIBRATION_BINS + 1)[1:-1]
    bins = np.searchsorted(edges, score[above])
    rows = np.bincount(bins)
    used = rows > 0
    sums = [np.bincount(bins, values[above])[used] for values in (score, positive)]
    return sums[0] / rows[used], sums[1] / rows[used], rows[used]


def calibration_error(positive: BoolArray, score: FloatArray) -> float:
    said, seen, rows = reliability(positive, score)
    return float(np.average(np.abs(said - seen), weights=rows)) if rows.size else np.nan


def is_in_top_tenth(score: FloatArray, groups: IntArray) -> BoolArray:
    """Which rows score in the top tenth of their group. A tie counts against a row."""
    top = np.zeros(len(score), bool)
    for group in np.unique(groups):
        own = score[groups == group]
        top[groups == group] = len(own) - np.searchsorted(np.sort(own), own) <= len(own) / 10
    return top


def _tallies(positive: BoolArray, score: FloatArray) -> Callable[[FloatArray], tuple[np.ndarray, np.ndarray]]:
    """Gives the count of positives and of negatives at each distinct score, from the highest down."""
    rank = np.unique(-score, return_inverse=True)[1]
    return lambda counts: (np.bincount(rank, counts * positive), np.bincount(rank, counts * ~positive))


def _resamples(stars: IntArray) -> Iterator[FloatArray]:
    distinct, star_of_row = np.unique(stars, return_inverse=True)
    random, count = np.random.default_rng(0), len(distinct)
    for _ in range(RESAMPLES if count else 0):
        yield np.bincount(random.integers(count, size=count), minlength=count).astype(float)[star_of_row]
