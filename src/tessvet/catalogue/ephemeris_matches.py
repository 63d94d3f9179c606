"""Ephemeris matches: TCEs of one search run that share a period on one star, or transit times on several."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa

from tessvet.catalogue.columns import numbers
from tessvet.core.arrays import FloatArray
from tessvet.core.constants import SECTOR_DAYS
from tessvet.core.matching import PERIOD_TOLERANCE, SAME_TIMES_DURATIONS, keep_step, period_ratio, same_times
from tessvet.labels.detections import Detection, detections_of
from tessvet.labels.known import KnownState
from tessvet.labels.rows import is_any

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
    is_known = is_any(catalogue, "known_state", KnownState.MATCHED, KnownState.OTHER_PHASE)
    # A star may be in only a few sectors of its run.
    observed_days = np.fmax(numbers(catalogue, "transit_count") * numbers(catalogue, "period_days"), SECTOR_DAYS)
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
                ratio = period_ratio(later.ephemeris.period_days, earlier.ephemeris.period_days)
                span_days = min(later.span_days, observed_days[later.row])
                if ratio and keep_step(later.ephemeris, earlier.ephemeris, ratio, span_days):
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
    other_star[is_any(catalogue, "known_state", KnownState.OTHER_STAR)] = 1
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
            if first.star != second.star and same_times(first.ephemeris, second.ephemeris, first.span_days):
                elsewhere[first.row].append(second)
                elsewhere[second.row].append(first)
    return elsewhere
