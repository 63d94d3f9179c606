"""When the next transit falls, and how well that is known."""

from dataclasses import dataclass, fields
from datetime import date

import numpy as np
import pyarrow as pa

from tessvet.catalogue.columns import filled, numbers
from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.constants import BJD_MINUS_BTJD, MINUTES_PER_DAY, YEAR_DAYS
from tessvet.core.matching import timing_error_days
from tessvet.errors import UsageError
from tessvet.labels.known import KnownState
from tessvet.labels.rows import is_any
from tessvet.spoc.known_lists import PLANET_DISPOSITIONS

# The Julian date of the midnight that starts day 0 of `date.toordinal`.
ORDINAL_ZERO_JD = 1_721_424.5


@dataclass(frozen=True, slots=True)
class Schedules:
    """Each row's ephemeris as an observer needs it: from the epoch at which its two errors are independent."""

    period_days: FloatArray
    period_err_days: FloatArray
    epoch_bjd: FloatArray
    epoch_err_days: FloatArray

    @classmethod
    def of(cls, catalogue: pa.Table) -> Schedules:
        """A confirmed planet that was found at half or twice its period gets its true one."""

        def best(name: str) -> FloatArray:
            values = numbers(catalogue, f"best_{name}")
            return np.where(np.isnan(values), numbers(catalogue, name), values)

        period_days, epoch_btjd = numbers(catalogue, "period_days"), best("epoch_btjd")
        period_days = np.where(period_days > 0, period_days, np.nan)
        listed_orbits = np.round((numbers(catalogue, "known_epoch_btjd") - epoch_btjd) / period_days)
        confirmed = is_any(catalogue, "known_disposition", *PLANET_DISPOSITIONS) & np.isfinite(listed_orbits)
        confirmed &= is_any(catalogue, "known_state", KnownState.MATCHED, KnownState.OTHER_STAR)
        ratio = np.where(confirmed, np.nan_to_num(numbers(catalogue, "known_period_ratio"), nan=1), 1)
        epoch_btjd = epoch_btjd + np.where(ratio < 1, np.nan_to_num(listed_orbits) % 2 * period_days, 0)
        period_err_days = numbers(catalogue, "period_err_days") / ratio
        variation_days = np.nan_to_num(numbers(catalogue, "timing_variation_minutes")) / MINUTES_PER_DAY
        epoch_err_days = np.hypot(best("epoch_err_days"), variation_days)
        return cls(period_days / ratio, period_err_days, epoch_btjd + BJD_MINUS_BTJD, epoch_err_days)

    def take(self, rows: IntArray) -> Schedules:
        return Schedules(*(getattr(self, field.name)[rows] for field in fields(self)))

    def first_orbit_from(self, time_bjd: FloatArray | float) -> FloatArray:
        orbits: FloatArray = np.ceil((time_bjd - self.epoch_bjd) / self.period_days)
        return orbits

    def error_minutes(self, orbits: FloatArray) -> FloatArray:
        return MINUTES_PER_DAY * timing_error_days(orbits, self.epoch_err_days, self.period_err_days)


def parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise UsageError(f"{text!r} is not a date; write it as 2027-03-31") from None


def midnight_jd(day: date) -> float:
    """The Julian date at which a day starts."""
    return day.toordinal() + ORDINAL_ZERO_JD


def with_timing(catalogue: pa.Table, observing_date: date | None) -> pa.Table:
    """Fill the timing columns. The date only picks the transit, so the minutes from UTC to TDB do not matter."""
    schedules, epoch_bjd = Schedules.of(catalogue), numbers(catalogue, "epoch_btjd") + BJD_MINUS_BTJD
    orbits = schedules.first_orbit_from(midnight_jd(observing_date) if observing_date else np.nan)
    columns = {
        "epoch_bjd_tdb": epoch_bjd,
        "timing_error_1yr_minutes": schedules.error_minutes(schedules.first_orbit_from(epoch_bjd + YEAR_DAYS)),
        "observing_date": [observing_date and observing_date.isoformat()] * len(catalogue),
        "next_transit_bjd_tdb": schedules.epoch_bjd + orbits * schedules.period_days,
        "timing_error_minutes": schedules.error_minutes(orbits),
    }
    return filled(catalogue, columns)
