"""A catalogue row reduced to what is needed to compare it with other rows."""

import math
from dataclasses import dataclass

import pyarrow as pa

from tessvet.catalogue.columns import records
from tessvet.core.constants import SECTOR_DAYS, TABLE_ROUNDING_DAYS, THRESHOLD_MES
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import MATCH_THRESHOLD, match_catalogued, period_ratio
from tessvet.labels.known import TIMING_SIGMAS, signal_of

# Formal errors assume white noise, and the table rounds a period to six digits.
MIN_RELATIVE_PERIOD_ERROR = 1e-5


@dataclass(frozen=True, slots=True)
class Detection:
    """One TCE. `run` is its first and last sector, or zeros; `star` tells a simulation from the real star."""

    row: int
    tce_id: str
    star: tuple[int, bool]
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
        return (self.run[1] - self.run[0] + 1) * SECTOR_DAYS

    @property
    def drift_per_day(self) -> float:
        """How fast a prediction goes wrong: the stated error, or what the duration and MES imply if that is more."""
        implied = 2 * self.ephemeris.duration_days / min(max(self.mes or 0, THRESHOLD_MES), 100) / self.span_days
        return max((self.period_err_days or 0) / self.ephemeris.period_days, implied, MIN_RELATIVE_PERIOD_ERROR)


def detections_of(catalogue: pa.Table) -> list[Detection]:
    """The rows that have a star and an ephemeris."""
    copied = ["period_err_days", "mes", "depth_ppm", "p_planet", "signal_id"]
    names = ["tce_id", "tic_id", "simulated", "first_sector", "last_sector", "tce_number"]
    return [
        Detection(
            row,
            tce["tce_id"],
            (tce["tic_id"], bool(tce["simulated"])),
            (tce["first_sector"] or 0, tce["last_sector"] or 0),
            tce["tce_number"] or 0,
            ephemeris,
            *(tce[name] for name in copied),
        )
        for row, tce in enumerate(records(catalogue, [*names, *copied, "period_days", "epoch_btjd", "duration_hours"]))
        if (ephemeris := signal_of(tce))
    ]


def mismatch(first: Detection, second: Detection) -> tuple[bool, bool, float] | None:
    """None if two TCEs cannot be one signal, else a key that is lowest for the likeliest pairing."""
    ratio = period_ratio(first.ephemeris.period_days, second.ephemeris.period_days)
    if ratio is None:
        return None
    coarse, fine = (first, second) if first.drift_per_day > second.drift_per_day else (second, first)
    # Two periods within 1 % can still part by several durations in one sector, as planets near resonance do.
    relative_miss = abs(1 - ratio * second.ephemeris.period_days / first.ephemeris.period_days)
    if relative_miss * SECTOR_DAYS > 2 * max(first.ephemeris.duration_days, second.ephemeris.duration_days, 1 / 24):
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
