"""Signs that an input is at fault, so that a score would say nothing about the star."""

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import LightCurve, point_noise
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.limits import MAX_PERIOD_DAYS
from tessvet.core.physics import robust_sigma
from tessvet.views.row import Row

MIN_BRIGHTENING_SIGMA = 8.0
# A transit this clear, just where a doubtful epoch puts it, shows that the epoch is right after all.
MIN_DIP_SIGMA = 4.0
OTHER_PHASES = 24
# The edges, in durations from mid-transit, of a window before the transit, one in it and one after it.
_EDGES = np.array([-1.6, -0.7, -0.4, 0.4, 0.7, 1.6])
BRIGHTENING = (
    "the signal is a brightening of {sigma:.0f} sigma, not a dip; if the flux column holds magnitudes, call it mag"
)


def input_fault(planned: Row, curve: LightCurve) -> str | None:
    """Why a signal cannot be judged on this light curve; None if it can.

    A planned row with a reason and no status has a doubtful epoch, which only a transit in that place clears.
    """
    if planned.epoch_btjd is None or not planned.duration_hours:
        return None
    period_days = planned.period_days or MAX_PERIOD_DAYS
    ephemeris = Ephemeris(period_days, planned.epoch_btjd, min(planned.duration_hours / 24, period_days / 8))
    if not ephemeris.is_possible:
        return None
    windows = _Windows(curve, ephemeris)
    over_before, over_after = windows.excess(0.0)
    # A transit just beside the predicted time lowers one side only.
    if (brightening := min(over_before, over_after)) > 0 and (
        sigma := brightening / windows.noise()
    ) > MIN_BRIGHTENING_SIGMA:
        return BRIGHTENING.format(sigma=sigma)
    if planned.reason and not -(over_before + over_after) / 2 > MIN_DIP_SIGMA * windows.noise():
        return planned.reason
    return None


class _Windows:
    """The mean flux in and beside each predicted transit. It needs no detrending, which could hide the fault."""

    def __init__(self, curve: LightCurve, ephemeris: Ephemeris) -> None:
        self.curve, self.ephemeris = curve, ephemeris
        self.sums = np.r_[0, np.cumsum(curve.flux)]
        numbers = ephemeris.transit_number(curve.time_btjd)
        numbers = numbers[np.r_[True, numbers[1:] != numbers[:-1]]]
        self.mid_times_btjd = ephemeris.epoch_btjd + ephemeris.period_days * numbers

    def excess(self, offset_days: float) -> tuple[float, float]:
        """The median over the transits of the flux less that before, and less that after; NaN with no transit."""
        differences = self._differences(offset_days)
        before, after = np.median(differences, axis=0) if len(differences) else (np.nan, np.nan)
        return float(before), float(after)

    def noise(self) -> float:
        """How much `excess` scatters at other phases, and at least what white noise gives."""
        period_days, duration_days = self.ephemeris.period_days, self.ephemeris.duration_days
        reach_days = min(period_days / 2, (2 + OTHER_PHASES / 2) * duration_days)
        offsets_days = np.linspace(2 * duration_days, reach_days, OTHER_PHASES // 2)
        elsewhere = np.array([self.excess(offset) for offset in (*offsets_days, *-offsets_days)])
        elsewhere = elsewhere[np.isfinite(elsewhere)]
        cadences = max(len(self._differences(0.0)), 1) * max(0.8 * duration_days / self.curve.cadence_days, 1)
        white = point_noise(self.curve.flux) * np.sqrt(2 / cadences)
        # Mirrored, so that a steady curvature counts as scatter.
        return max(float(white), robust_sigma(np.r_[elsewhere, -elsewhere]) if elsewhere.size else 0.0, 1e-9)

    def _differences(self, offset_days: float) -> FloatArray:
        times_btjd = self.mid_times_btjd[:, None] + offset_days + _EDGES * self.ephemeris.duration_days
        rows = np.searchsorted(self.curve.time_btjd, times_btjd)
        rows = rows[(rows[:, 1::2] > rows[:, ::2]).all(axis=1)]
        means = (self.sums[rows[:, 1::2]] - self.sums[rows[:, ::2]]) / (rows[:, 1::2] - rows[:, ::2])
        differences: FloatArray = means[:, 1:2] - means[:, ::2]
        return differences
