"""Ephemeris matches: TCEs of one search run that share a period on one star, or transit times on several."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa

from tessvet.catalogue.history.detections import Detection, detections_of
from tessvet.core.arrays import FloatArray
from tessvet.core.matching import PERIOD_TOLERANCE, match_catalogued, period_ratio

# Mid-times must agree within this share of the shorter duration at both ends of the run. Among 1,500 TCEs, the half
# duration that serves on one star would pair many by chance.
SAME_TIMES_DURATIONS = 0.15
# With fewer stars than this, finding no match says nothing.
MIN_STARS_TO_PASS = 100
MAX_LISTED = 5


@dataclass(frozen=True, slots=True)
class EphemerisMatches:
    """For each row: the two flags (1 fail, 0 pass, NaN not measured) and the TCEs that made them fail."""

    same_period: FloatArray
    other_star: FloatArray
    tce_ids: list[str | None]


def find_ephemeris_matches(catalogue: pa.Table) -> EphemerisMatches:
    """Compare each TCE with the others of its search run."""
    same_period, other_star = np.full((2, len(catalogue)), np.nan)
    related: dict[int, list[str]] = defaultdict(list)
    is_known = catalogue["known_id"].is_valid().to_numpy()
    runs = defaultdict(list)
    for detection in detections_of(catalogue):
        runs[detection.run, detection.star.simulated].append(detection)
    for detections in runs.values():
        stars = defaultdict(list)
        for detection in sorted(detections, key=lambda detection: detection.tce_number):
            stars[detection.star].append(detection)
            if len(stars[detection.star]) >= detection.tce_number:  # no earlier TCE is missing from the input
                same_period[detection.row] = 0
        for on_star in stars.values():
            for earlier, later in combinations(on_star, 2):
                if period_ratio(later.ephemeris.period_days, earlier.ephemeris.period_days):
                    same_period[later.row] = 1
                    related[later.row].append(earlier.tce_id)
        elsewhere = _matches_on_other_stars(detections)
        for detection in detections:
            others = sorted(elsewhere[detection.row], key=lambda other: (-(other.mes or 0), other.tce_id))
            is_weaker = any((other.mes or 0) >= (detection.mes or 0) for other in others)
            # The two stars of a close pair share their light, and the listed one need not have the higher MES.
            matches_known = not is_known[detection.row] and any(is_known[other.row] for other in others)
            if is_weaker or matches_known or len({other.star for other in others}) > 1:
                other_star[detection.row] = 1
                related[detection.row] += [other.tce_id for other in others]
            elif len(stars) >= MIN_STARS_TO_PASS:
                other_star[detection.row] = 0
    tce_ids = ["; ".join(related.get(row, [])[:MAX_LISTED]) or None for row in range(len(catalogue))]
    return EphemerisMatches(same_period, other_star, tce_ids)


def _matches_on_other_stars(detections: list[Detection]) -> dict[int, list[Detection]]:
    """For each row, the TCEs on other stars that dip at the same times."""
    ordered = sorted(detections, key=lambda detection: detection.ephemeris.period_days)
    periods = [detection.ephemeris.period_days for detection in ordered]
    elsewhere = defaultdict(list)
    for index, first in enumerate(ordered):
        drift_limit = min(SAME_TIMES_DURATIONS * first.ephemeris.duration_days / first.span_days, PERIOD_TOLERANCE)
        for second in ordered[index + 1 : bisect_right(periods, periods[index] * (1 + drift_limit))]:
            if first.star != second.star and _same_times(first, second):
                elsewhere[first.row].append(second)
                elsewhere[second.row].append(first)
    return elsewhere


def _same_times(first: Detection, second: Detection) -> bool:
    shorter_days, longer_days = sorted([first.ephemeris.duration_days, second.ephemeris.duration_days])
    drift_days = abs(1 - first.ephemeris.period_days / second.ephemeris.period_days) * first.span_days
    if longer_days > 2 * shorter_days or drift_days > SAME_TIMES_DURATIONS * shorter_days:
        return False
    match = match_catalogued(first.ephemeris, second.ephemeris, ratios=(1,))
    return match is not None and match.score > 1 - SAME_TIMES_DURATIONS / 2  # the score falls by 1 in two durations
