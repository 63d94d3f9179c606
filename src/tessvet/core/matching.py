"""The one ephemeris matcher: for truth labels, known objects, TCEs that share a signal, and history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.constants import TWO_MINUTES_DAYS
from tessvet.core.ephemeris import Ephemeris

MATCH_THRESHOLD = 0.75
PERIOD_TOLERANCE = 0.01
TIMING_SIGMAS = 3
# Mid-times must agree within this share of the shorter duration at both ends of the run. Among 1,500 TCEs, the half
# duration that serves on one star would pair many by chance.
SAME_TIMES_DURATIONS = 0.15


@dataclass(frozen=True, slots=True)
class Match:
    """How well a signal falls on a reference. `period_ratio` is the period of the signal over that of the reference."""

    score: float
    period_ratio: float


def overlap(first: Ephemeris, second: Ephemeris, time_btjd: FloatArray) -> float:
    """Cadences in transit in both, over the geometric mean of those in each. 0 if either has none."""
    in_first, in_second = first.in_transit(time_btjd), second.in_transit(time_btjd)
    counts = np.count_nonzero(in_first) * np.count_nonzero(in_second)
    return float(np.count_nonzero(in_first & in_second) / np.sqrt(counts)) if counts else 0.0


def period_ratio(period_days: float, reference_days: float, ratios: Sequence[float] = (1, 2, 0.5)) -> float | None:
    """The one of `ratios` that the two periods stand in, within 1 %."""
    return next((r for r in ratios if abs(period_days - r * reference_days) <= PERIOD_TOLERANCE * period_days), None)


def best_match(
    signal: Ephemeris, reference: Ephemeris, time_btjd: FloatArray, *, ratios: Sequence[float] = (1, 2, 0.5)
) -> Match:
    """The overlap with the reference, or with the reference at a multiple or fraction of its period if that is higher.

    Half or twice the true period overlaps by only 0.707, so each ratio has to be tried for itself.
    """
    best = Match(overlap(signal, reference, time_btjd), 1.0)
    ratio = period_ratio(signal.period_days, reference.period_days, ratios)
    if ratio is None or ratio == 1:
        return best
    # At a multiple of the period, the signal sees only some of the reference's transits: start from one that it sees.
    seen_btjd = signal.near(float(time_btjd[len(time_btjd) // 2])).epoch_btjd
    harmonic = replace(reference.near(seen_btjd), period_days=ratio * reference.period_days)
    return max(best, Match(overlap(signal, harmonic, time_btjd), ratio), key=lambda match: match.score)


def match_catalogued(
    signal: Ephemeris,
    reference: Ephemeris,
    *,
    timing_error_days: float = 0.0,
    ratios: Sequence[float] = (1, 2, 0.5),
) -> Match | None:
    """Match two published ephemerides, with no light curve at hand. None if the periods are unrelated.

    The signal's epoch must lie in the data that it came from. The two are compared at that one transit, since the
    period of a single sector is too coarse to be carried further. Published durations differ by more than the overlap
    allows, so both get the longer one, and the reference may move by `timing_error_days`, the uncertainty of its
    prediction. A score above `MATCH_THRESHOLD` then means the same phase: mid-times within half a duration.
    """
    ratio = period_ratio(signal.period_days, reference.period_days, ratios)
    if ratio is None:
        return None
    window_days = 2 * max(signal.duration_days, reference.duration_days, TWO_MINUTES_DAYS)
    anchored = replace(reference.near(signal.epoch_btjd), period_days=min(ratio, 1) * reference.period_days)
    window_days = min(window_days, anchored.period_days / 2)
    miss_days = abs(anchored.near(signal.epoch_btjd).epoch_btjd - signal.epoch_btjd)
    # This is `overlap` for two equal windows on a fine grid.
    return Match(max(0.0, 1 - max(0.0, miss_days - timing_error_days) / window_days), ratio)


def drift_days(period_days: float, other_period_days: float, span_days: float) -> float:
    """How far the transits of two periods part over a span."""
    return abs(1 - period_days / other_period_days) * span_days


def keep_step(first: Ephemeris, second: Ephemeris, ratio: float, span_days: float) -> bool:
    """Whether the first period is the second times a ratio closely enough for their dips to stay together.

    Planets near a resonance are within 1 % of it, and still part by many durations in a sector.
    """
    longer_days = max(first.duration_days, second.duration_days, 1 / 24)
    return drift_days(first.period_days, ratio * second.period_days, span_days) <= 2 * longer_days


def same_times(first: Ephemeris, second: Ephemeris, span_days: float) -> bool:
    """Whether two signals of one search run dip together and for about as long, as one source on two stars does."""
    shorter_days, longer_days = sorted([first.duration_days, second.duration_days])
    if longer_days > 2 * shorter_days:
        return False
    if drift_days(first.period_days, second.period_days, span_days) > SAME_TIMES_DURATIONS * shorter_days:
        return False
    match = match_catalogued(first, second, ratios=(1,))
    return match is not None and match.score > 1 - SAME_TIMES_DURATIONS / 2  # the score falls by 1 in two durations


def timing_error_days(
    orbits: FloatArray | float, epoch_err_days: FloatArray | float, period_err_days: FloatArray | float
) -> FloatArray:
    """One sigma of a mid-transit time predicted some orbits from the epoch, if the two errors are independent."""
    error: FloatArray = np.hypot(epoch_err_days, np.round(orbits) * period_err_days)
    return error
