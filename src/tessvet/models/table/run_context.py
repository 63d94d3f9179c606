"""What the other stars of a search run say about each TCE.

Counts are given as shares of the run or against their surroundings, never as they are: runs differ twentyfold in size.
"""

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.constants import MINUTES_PER_DAY
from tessvet.models.table.star_context import has_all_siblings
from tessvet.spoc.tce_table import TceTable

MIN_STARS = 60
MIN_COMPLETE_SHARE = 0.9
# Bounds on the work for one TCE, which keep the cost linear in the size of the run.
MAX_COMPARED = 64
MAX_TRANSITS = 12
# Glitches make TCEs of few transits, so only those mark the bad times.
MAX_MARKING_TRANSITS = 5
NEIGHBOURHOOD_DAYS = 14.0


def is_whole_run(table: TceTable) -> bool:
    """Whether the table can stand for its run: enough stars to show pile-ups, and rows not filtered within stars."""
    return len(np.unique(table.tic_ids)) >= MIN_STARS and bool(has_all_siblings(table).mean() >= MIN_COMPLETE_SHARE)


def run_context(table: TceTable, own: dict[str, FloatArray]) -> dict[str, FloatArray]:
    """Features from the other stars, given the rows' `own` features. Empty for a partial table."""
    epoch_btjd = table.columns["tce_time0bt"]
    rows = np.flatnonzero(np.isfinite(own["period_days"] + own["duration_hours"] + epoch_btjd))
    if not is_whole_run(table) or len(rows) < MIN_STARS:
        return {}
    # Sorting on what was measured makes the result independent of the order of the rows.
    rows = rows[np.lexsort([v[rows] for v in (own["depth_ppm"], own["mes"], epoch_btjd, own["period_days"])])]
    star = np.unique(table.tic_ids[rows], return_inverse=True)[1]
    period_days, duration_days = own["period_days"][rows], own["duration_hours"][rows] / 24
    start_days = epoch_btjd[rows] - epoch_btjd[rows].min()
    features = {
        **_period_pile_ups(star, period_days),
        **_shared_ephemerides(star, period_days, start_days, duration_days, own["depth_ppm"][rows]),
        **_time_pile_ups(star, period_days, start_days, own["transits"][rows]),
    }
    spread = {name: np.full(len(table), np.nan) for name in features}
    for name, values in features.items():
        spread[name][rows] = values
    return spread


class _Tally:
    """Counts the marks that other stars have near a position."""

    def __init__(self, star: IntArray, position: IntArray) -> None:
        self._all = np.sort(position)
        self._by_star = np.sort(self._key(star, position))

    @staticmethod
    def _key(star: IntArray, position: IntArray) -> IntArray:
        return (star.astype(np.int64) << 40) + position

    def near(self, star: IntArray, position: IntArray, reach: int) -> IntArray:
        def within(marks: IntArray, centre: IntArray) -> IntArray:
            return np.searchsorted(marks, centre + reach, side="right") - np.searchsorted(marks, centre - reach)

        return within(self._all, position) - within(self._by_star, self._key(star, position))


def _excess(count: FloatArray | IntArray, expected: FloatArray) -> FloatArray:
    """How many times the expected count, drawn towards 1 where the counts are too small to tell."""
    return (count + 1) / (expected + 1)


def _period_pile_ups(star: IntArray, period_days: FloatArray) -> dict[str, FloatArray]:
    log_period_ppm = np.round(np.log(period_days) * 1e6).astype(np.int64)
    tally = _Tally(star, log_period_ppm)
    narrow, wide, around = (tally.near(star, log_period_ppm, reach) for reach in (2_000, 20_000, 300_000))
    return {
        "period_excess_narrow": _excess(narrow, around / 150),
        "period_excess_wide": _excess(wide, around / 15),
    }


def _shared_ephemerides(
    star: IntArray, period_days: FloatArray, start_days: FloatArray, duration_days: FloatArray, depth_ppm: FloatArray
) -> dict[str, FloatArray]:
    """Other stars whose transits fall on this TCE's from first to last. The rows must be sorted by period."""
    count = len(star)
    # The periods may differ by as much as moves the last transit of a sector by half a duration.
    slack_days = np.clip(duration_days / 2, 0.02, 0.1)
    reach_days = slack_days * np.minimum(period_days / NEIGHBOURHOOD_DAYS, 1)
    first = np.searchsorted(period_days, period_days - reach_days)
    in_reach = np.searchsorted(period_days, period_days + reach_days, side="right") - first
    # In a crowd, an even sample stands for the rest.
    compared = np.minimum(in_reach, MAX_COMPARED)
    row, step = _repeat_rows(compared)
    other = first[row] + step * in_reach[row] // compared[row]
    orbits = (start_days[other] - start_days[row]) / period_days[row]
    matched = (np.abs(orbits - np.round(orbits)) * period_days[row] <= slack_days[row]) & (star[other] != star[row])
    row, other = row[matched], other[matched]
    deepest_ppm = np.zeros(count)
    np.fmax.at(deepest_ppm, row, depth_ppm[other])
    return {
        "shared_ephemeris_share": np.bincount(row, minlength=count) * in_reach / compared / count,
        "shared_ephemeris_depth_ratio": deepest_ppm / depth_ppm,
    }


def _time_pile_ups(
    star: IntArray, period_days: FloatArray, start_days: FloatArray, transits: FloatArray
) -> dict[str, FloatArray]:
    """How crowded the times of each TCE's first transits are with the transits of other stars."""
    # The table does not give the end of the data, but nearly every pair of transits that it lists lies before it.
    end_days = np.quantile(start_days + period_days, 0.99)
    possible = np.maximum((end_days + 0.5 - start_days) // period_days + 1, 2)
    row, step = _repeat_rows(np.minimum(possible, MAX_TRANSITS).astype(int))
    minutes = np.round(np.minimum(start_days[row] + step * period_days[row], 1e8) * MINUTES_PER_DAY).astype(np.int64)
    marking = (np.fmin(possible, transits) <= MAX_MARKING_TRANSITS)[row]
    tally = _Tally(star[row][marking], minutes[marking])
    around = tally.near(star[row], minutes, int(NEIGHBOURHOOD_DAYS * MINUTES_PER_DAY))
    firsts = np.flatnonzero(step == 0)
    features = {}
    for name, reach_days in (("narrow", 0.06), ("wide", 0.3)):
        near = tally.near(star[row], minutes, int(reach_days * MINUTES_PER_DAY))
        excess = _excess(near, around * reach_days / NEIGHBOURHOOD_DAYS)
        features[f"time_excess_{name}_mean"] = np.exp(np.bincount(row, np.log(excess)) / np.bincount(row))
        features[f"time_excess_{name}_greatest"] = np.maximum.reduceat(excess, firsts)
    return features


def _repeat_rows(counts: IntArray) -> tuple[IntArray, IntArray]:
    """Each row's number `counts[row]` times, and beside it 0, 1, 2... within the row."""
    row = np.repeat(np.arange(len(counts)), counts)
    return row, np.arange(len(row)) - (np.cumsum(counts) - counts)[row]
