"""When a periodic signal dims its star."""

from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.constants import BJD_MINUS_BTJD
from tessvet.core.limits import EARLIEST_EPOCH_BTJD, MAX_PERIOD_DAYS, MIN_PERIOD_DAYS


def as_btjd(time: FloatArray) -> FloatArray:
    """BTJD from times that are in BTJD or in full BJD. The two ranges are millions of days apart."""
    return np.where(time > 2_400_000, time - BJD_MINUS_BTJD, time)


@dataclass(frozen=True, slots=True)
class Ephemeris:
    """Period, one mid-transit time, and the time from first to last contact."""

    period_days: float
    epoch_btjd: float
    duration_days: float

    @property
    def is_possible(self) -> bool:
        """Whether the values can be folded on. NaN cannot."""
        return (
            MIN_PERIOD_DAYS <= self.period_days <= MAX_PERIOD_DAYS
            and abs(self.epoch_btjd) <= -EARLIEST_EPOCH_BTJD
            and 0 < self.duration_days < MAX_PERIOD_DAYS
        )

    def transit_number(self, time_btjd: FloatArray) -> IntArray:
        """Which transit is nearest; the one at the epoch is 0."""
        return np.floor((time_btjd - self.epoch_btjd) / self.period_days + 0.5).astype(np.int64)

    def fold(self, time_btjd: FloatArray) -> FloatArray:
        """Days from the nearest mid-transit, in [-period / 2, period / 2)."""
        since_epoch = time_btjd - self.epoch_btjd
        folded: FloatArray = since_epoch - np.floor(since_epoch / self.period_days + 0.5) * self.period_days
        return folded

    def in_transit(self, time_btjd: FloatArray, *, durations: float = 1.0) -> BoolArray:
        """Whether each time lies in a window `durations` wide, centred on a transit."""
        return np.abs(self.fold(time_btjd)) <= durations * self.duration_days / 2

    def near(self, time_btjd: float) -> Ephemeris:
        """The same signal, with the epoch moved to the transit nearest to a time."""
        orbits = round((time_btjd - self.epoch_btjd) / self.period_days)
        return replace(self, epoch_btjd=self.epoch_btjd + orbits * self.period_days)
