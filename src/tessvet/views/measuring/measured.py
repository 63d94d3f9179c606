"""Measure one signal on its light curve."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.views.measuring import measure
from tessvet.views.measuring.folded import FoldedCentroids, FoldedFlux, fold_centroids, fold_photometry
from tessvet.views.measuring.geometry import Geometry, fit_geometry
from tessvet.views.measuring.locate import Prediction, locate
from tessvet.views.measuring.photometry import Photometry
from tessvet.views.measuring.siblings import Isolated
from tessvet.views.measuring.timing import Timing, time_transits

# A dip of this sigma away from phase 0.5 gets the mask that keeps the trend from eating a secondary eclipse.
MASKED_SECONDARY_SIGMA = 6.0
MAX_TIMING_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class _Fold:
    photometry: Photometry
    folded: FoldedFlux
    transits: measure.Transits
    timing: Timing
    secondary_phase: float = 0.5


@dataclass(frozen=True)
class Measured:
    """A signal's fit, its single transits and their times. The other measurements are made when first asked for.

    `depth_scale` turns the curve's flux into true relative flux; it is NaN if nothing tells the depth. `trials` is the
    number of ephemerides that were tried to find the transit, and `siblings` are the signals that were taken out.
    """

    curve: LightCurve
    prediction: Prediction
    photometry: Photometry
    folded: FoldedFlux
    transits: measure.Transits
    timing: Timing
    secondary: measure.Secondary
    siblings: tuple[Ephemeris, ...]
    trials: float
    depth_scale: float
    centroid_ephemeris: Ephemeris

    @classmethod
    def of(
        cls,
        curve: LightCurve,
        isolated: Isolated,
        prediction: Prediction,
        *,
        depth_ppm: float | None,
        centroid_ephemeris: Ephemeris | None = None,
    ) -> Self | None:
        """Find, detrend and fit; None if no good cadence lies in a transit.

        `depth_ppm` scales a curve that has no zero point. Centroids are folded on the fit, or on `centroid_ephemeris`.
        """
        located = locate(isolated.photometry, prediction)
        if (folded := located.folded) is None or (transits := measure.single_transits(folded)) is None:
            return None
        fold = _on_its_own_times(_Fold(isolated.photometry, folded, transits, time_transits(folded, transits)))
        secondary, ephemeris = measure.strongest_secondary(fold.folded), fold.folded.fit.ephemeris
        is_eccentric = abs(secondary.phase - 0.5) * ephemeris.period_days > ephemeris.duration_days / 4
        if secondary.mes > MASKED_SECONDARY_SIGMA and is_eccentric:
            fold = _refolded(replace(fold, secondary_phase=secondary.phase)) or fold
            secondary = measure.strongest_secondary(fold.folded)
        reported_depth = math.nan if depth_ppm is None else depth_ppm / 1e6
        return cls(
            *(curve, prediction, fold.photometry, fold.folded, fold.transits, fold.timing, secondary),
            isolated.siblings,
            located.trials,
            1.0 if curve.depth_is_known else reported_depth / fold.folded.unit_depth,
            centroid_ephemeris or fold.folded.fit.ephemeris,
        )

    @cached_property
    def centroids(self) -> FoldedCentroids | None:
        if (centroids := self.curve.centroids) is None:
            return None
        aligned_btjd = centroids.time_btjd - _removed_days(self.photometry, centroids.time_btjd)
        return fold_centroids(centroids, self.centroid_ephemeris, aligned_btjd)

    @cached_property
    def shift(self) -> measure.CentroidShift | None:
        return measure.centroid_shift(self.folded, self.centroids) if self.centroids else None

    @cached_property
    def geometry(self) -> Geometry:
        """The body and the orbit that the shape implies, at the true depth if that is known."""
        return fit_geometry(self.folded, self.depth_scale if self.depth_scale > 0 else 1.0)

    def albedo(self, secondary_depth: float) -> float:
        """The geometric albedo that would explain a secondary eclipse of this depth in the folded flux."""
        scale = self.depth_scale if self.depth_scale > 0 else 1.0
        return secondary_depth * scale * (self.geometry.a_over_rstar / self.geometry.radius_ratio) ** 2

    @property
    def is_from_other_data(self) -> bool:
        """Whether the ephemeris cannot have come from a search of this light curve, which then is a fresh test of it.

        It is so if its epoch lies well away from the data, or if its period is more precise than they allow.
        """
        prediction, fit = self.prediction, self.folded.fit
        if not prediction.may_be_stale or self.trials > 1:
            return False
        distance_days = np.abs(self.folded.time_btjd - prediction.ephemeris.epoch_btjd).min()
        is_far = distance_days > prediction.ephemeris.period_days + 1
        return bool(is_far or 0 < 4 * prediction.period_err_days < fit.period_err_days)


def _on_its_own_times(fold: _Fold) -> _Fold:
    """Fold again on the measured times for as long as that sharpens the transit."""
    for _ in range(MAX_TIMING_ROUNDS):
        if not fold.timing.should_be_folded_on(fold.folded):
            break
        time_btjd, period_days = fold.photometry.time_btjd, fold.folded.fit.ephemeris.period_days
        aligned_btjd = time_btjd - fold.timing.shifts_days(fold.transits, time_btjd, period_days)
        sharper = _refolded(replace(fold, photometry=replace(fold.photometry, aligned_btjd=aligned_btjd)))
        if sharper is None or not sharper.folded.fit.depth > fold.folded.fit.depth * 0.99:
            break
        fold, gain = sharper, sharper.transits.mes / fold.transits.mes
        if gain < 1.01:
            break
    return fold


def _refolded(fold: _Fold) -> _Fold | None:
    folded = fold_photometry(fold.photometry, fold.folded.fit.ephemeris, secondary_phase=fold.secondary_phase)
    if folded is None or (transits := measure.single_transits(folded)) is None:
        return None
    timing = time_transits(folded, transits, _removed_days(fold.photometry, transits.mid_times_btjd))
    return replace(fold, folded=folded, transits=transits, timing=timing)


def _removed_days(photometry: Photometry, time_btjd: FloatArray) -> FloatArray:
    """The timing variations that the fold has taken out at these times."""
    if photometry.aligned_btjd is photometry.time_btjd:
        return np.zeros(len(time_btjd))
    return np.interp(time_btjd, photometry.time_btjd, photometry.time_btjd - photometry.aligned_btjd)
