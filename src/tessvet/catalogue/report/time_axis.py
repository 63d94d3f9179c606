"""A time axis with its long gaps closed up, so that sectors years apart fill it. `candidate/panels.js` has the same."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from tessvet.core.arrays import FloatArray

LABEL = "BTJD, with long gaps closed up"
LONG_GAP_DAYS = 20.0
# A gap is shortened by whole steps, so that round ticks stay round.
STEP_DAYS = 5.0
MARGIN_DAYS = 0.3


@dataclass(frozen=True, slots=True)
class TimeAxis:
    """Stretches of time with data, and how far each is moved to the left."""

    starts_btjd: FloatArray
    ends_btjd: FloatArray
    shifts_days: FloatArray

    @classmethod
    def of(cls, times_btjd: FloatArray) -> Self:
        before = np.flatnonzero(np.diff(times_btjd) > LONG_GAP_DAYS)
        last_btjd, next_btjd = times_btjd[before], times_btjd[before + 1]
        closed_days = (next_btjd - last_btjd - 3 * MARGIN_DAYS) // STEP_DAYS * STEP_DAYS
        starts_btjd, ends_btjd = np.append(-np.inf, next_btjd - MARGIN_DAYS), np.append(last_btjd + MARGIN_DAYS, np.inf)
        return cls(starts_btjd, ends_btjd, np.cumsum(np.append(0.0, closed_days)))

    @property
    def gaps(self) -> list[tuple[float, float]]:
        """Where on the axis each gap starts and ends."""
        return list(
            zip((self.ends_btjd - self.shifts_days)[:-1], (self.starts_btjd - self.shifts_days)[1:], strict=True)
        )

    def place(self, times_btjd: FloatArray) -> FloatArray:
        """Positions on the axis, with NaN for times in a gap."""
        piece = np.searchsorted(self.starts_btjd, times_btjd, side="right") - 1
        return np.where(times_btjd <= self.ends_btjd[piece], times_btjd - self.shifts_days[piece], np.nan)

    def true_time(self, x: float) -> float:
        times_btjd = x + self.shifts_days
        return float(
            next(iter(times_btjd[(self.starts_btjd <= times_btjd) & (times_btjd <= self.ends_btjd)]), math.nan)
        )
