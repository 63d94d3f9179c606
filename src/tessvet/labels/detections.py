"""Detections: catalogue rows reduced to what is needed to tell whether two are of one signal."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from tessvet.core.constants import SECTOR_DAYS, TABLE_ROUNDING_DAYS, THRESHOLD_MES
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import MATCH_THRESHOLD, TIMING_SIGMAS, keep_step, match_catalogued, period_ratio
from tessvet.labels.rows import TceRow, read_rows
from tessvet.spoc.names import SearchRun

# Formal errors assume white noise, and the table rounds a period to six digits.
MIN_RELATIVE_PERIOD_ERROR = 1e-5


class StarKey(NamedTuple):
    """A star. A simulation borrows a real TIC number, and is another star."""

    tic_id: int
    simulated: bool


@dataclass(frozen=True, slots=True)
class Detection:
    """One TCE. `run` is its first and last sector, or zeros; `row` is its place in its table."""

    row: int
    tce_id: str
    star: StarKey
    run: tuple[int, int]
    tce_number: int
    ephemeris: Ephemeris
    period_err_days: float | None = None
    mes: float | None = None
    depth_ppm: float | None = None
    p_planet: float | None = None
    signal_id: str | None = None

    @property
    def span_days(self) -> float:
        return SearchRun(*self.run).span_days if self.run[0] else SECTOR_DAYS

    @property
    def drift_per_day(self) -> float:
        """The relative error of the period: as stated, or as the duration and MES imply if that is more."""
        implied = 2 * self.ephemeris.duration_days / min(max(self.mes or 0, THRESHOLD_MES), 100) / self.span_days
        return max((self.period_err_days or 0) / self.ephemeris.period_days, implied, MIN_RELATIVE_PERIOD_ERROR)


@dataclass(frozen=True, slots=True)
class _DetectionRow(TceRow):
    period_err_days: float | None = None
    mes: float | None = None
    depth_ppm: float | None = None
    p_planet: float | None = None
    signal_id: str | None = None


def detections_of(catalogue: pa.Table) -> list[Detection]:
    """A detection for each row that has a star and an ephemeris."""
    return [
        Detection(
            row,
            tce.tce_id,
            StarKey(tce.tic_id or 0, bool(tce.simulated)),
            (tce.first_sector or 0, tce.last_sector or 0),
            tce.tce_number or 0,
            ephemeris,
            tce.period_err_days,
            tce.mes,
            tce.depth_ppm,
            tce.p_planet,
            tce.signal_id,
        )
        for row, tce in enumerate(read_rows(catalogue, _DetectionRow))
        if (ephemeris := tce.ephemeris)
    ]


def mismatch(first: Detection, second: Detection) -> tuple[bool, bool, float] | None:
    """Compare two TCEs: None if they cannot be one signal, else a sort key, lowest for the likeliest pairing."""
    ratio = period_ratio(first.ephemeris.period_days, second.ephemeris.period_days)
    if ratio is None:
        return None
    coarse, fine = (first, second) if first.drift_per_day > second.drift_per_day else (second, first)
    sector_days = min(tce.span_days / (tce.run[1] - tce.run[0] + 1) for tce in (first, second))
    if not keep_step(first.ephemeris, second.ephemeris, ratio, sector_days):
        return None
    gap_days = abs(first.ephemeris.epoch_btjd - second.ephemeris.epoch_btjd)
    slack_days = TIMING_SIGMAS * fine.drift_per_day * gap_days
    for needs_slack in (False, True):
        allowed_days = needs_slack * slack_days + 2 * TABLE_ROUNDING_DAYS
        match = match_catalogued(coarse.ephemeris, fine.ephemeris, timing_error_days=allowed_days)
        if match and match.score > MATCH_THRESHOLD:
            # After a long gap the phase may fit a binary's primary and its secondary alike; the depth does not.
            depths = [max(detection.depth_ppm or 1, 1) for detection in (first, second)]
            return ratio != 1, needs_slack, abs(math.log(depths[0] / depths[1]))
    return None
