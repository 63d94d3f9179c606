"""One TCE's flux and centroids: cleaned, detrended and folded on a refined ephemeris."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.constants import TABLE_ROUNDING_DAYS
from tessvet.core.curves import Centroids, LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.views.measuring.binning import fold, outlier_sigmas, point_noise, without_outliers
from tessvet.views.measuring.detrend import fit_trend
from tessvet.views.measuring.fit import TransitFit, fit_transit

LOCAL_HALF_WIDTH_DURATIONS = 2.5
MASK_DURATIONS = 1.4
MAX_MASKED_SHARE = 0.5
MIN_DURATION_DAYS = 4 / 1440
CENTROID_CUTOFF_DURATIONS = (6.0,)
# Keeps a curve with no noise at all from dividing by zero.
MIN_NOISE = 1e-7


@dataclass(frozen=True, slots=True)
class FoldedFlux:
    """Detrended flux, with NaN for outliers. `noise` is the error of its mean over one whole transit."""

    time_btjd: FloatArray
    phase_days: FloatArray
    flux: FloatArray
    trend: FloatArray
    fit: TransitFit
    noise: float
    white_noise: float
    cadence_days: float
    cutoff_durations: float

    @property
    def noise_per_cadence(self) -> float:
        """The white noise that would give the same error on a transit."""
        return self.noise * math.sqrt(max(self.fit.ephemeris.duration_days / self.cadence_days, 1))

    @property
    def unit_depth(self) -> float:
        """What a view is divided by. A signal lost in the noise is not blown up."""
        return max(self.fit.depth, 2 * self.fit.depth_err, MIN_NOISE)


@dataclass(frozen=True, slots=True)
class FoldedCentroids:
    """Detrended column and row, with NaN for outliers, and the error of each one's mean over a transit."""

    phase_days: FloatArray
    axes_pix: tuple[FloatArray, FloatArray]
    noises_pix: tuple[float, float]


def local_half_width_days(ephemeris: Ephemeris) -> float:
    return min(LOCAL_HALF_WIDTH_DURATIONS * ephemeris.duration_days, ephemeris.period_days / 2)


def fold_on(time_btjd: FloatArray, ephemeris: Ephemeris) -> FloatArray:
    return fold(time_btjd, float(ephemeris.period_days), float(ephemeris.epoch_btjd))


def remove_outliers(values: FloatArray, phase_days: FloatArray, ephemeris: Ephemeris) -> FloatArray:
    """NaN for points 3.5 sigma from their neighbours, except for low points in transit."""
    return without_outliers(values, outlier_sigmas(values), phase_days, _mask_half_width_days(ephemeris))


def fold_flux(curve: LightCurve, given: Ephemeris) -> FoldedFlux | None:
    """Detrend with the transit masked, then refine the ephemeris. None if no cadence lies in a transit."""
    guess = replace(given, duration_days=min(max(given.duration_days, MIN_DURATION_DAYS), given.period_days / 2))
    first = _detrend_and_fit(curve, guess)
    if first is None:
        return None
    refined = first.fit.ephemeris
    ends_btjd = (curve.time_btjd[0], curve.time_btjd[-1])
    moved_days = max(
        abs(refined.near(e).epoch_btjd - guess.near(refined.near(e).epoch_btjd).epoch_btjd) for e in ends_btjd
    )
    outgrew_mask = moved_days + refined.duration_days / 2 > 1.05 * _mask_half_width_days(guess)
    if first.fit.depth > 6 * first.fit.depth_err and (
        outgrew_mask or refined.duration_days < 0.6 * guess.duration_days
    ):
        return _detrend_and_fit(curve, refined) or first
    return first


def fold_centroids(centroids: Centroids, ephemeris: Ephemeris) -> FoldedCentroids:
    phase_days = fold_on(centroids.time_btjd, ephemeris)
    axes, noises = [], []
    for axis in (centroids.column_pix, centroids.row_pix):
        cleaned = without_outliers(axis, outlier_sigmas(axis), phase_days, 0.0)
        trend = fit_trend(
            centroids.time_btjd,
            cleaned,
            phase_days,
            duration_days=ephemeris.duration_days,
            mask_half_width_days=_mask_half_width_days(ephemeris),
            cutoffs_durations=CENTROID_CUTOFF_DURATIONS,
        )
        axes.append(cleaned - trend.values)
        noises.append(max(trend.noise, MIN_NOISE))
    return FoldedCentroids(phase_days, (axes[0], axes[1]), (noises[0], noises[1]))


def _mask_half_width_days(ephemeris: Ephemeris) -> float:
    wanted_days = MASK_DURATIONS * ephemeris.duration_days / 2 + TABLE_ROUNDING_DAYS
    return float(min(wanted_days, MAX_MASKED_SHARE * ephemeris.period_days / 2))


def _detrend_and_fit(curve: LightCurve, guess: Ephemeris) -> FoldedFlux | None:
    phase_days = fold_on(curve.time_btjd, guess)
    cleaned = remove_outliers(curve.flux, phase_days, guess)
    trend = fit_trend(
        curve.time_btjd,
        cleaned,
        phase_days,
        duration_days=max(guess.duration_days, curve.cadence_days),
        mask_half_width_days=_mask_half_width_days(guess),
    )
    flux = (cleaned - trend.values) / np.maximum(1 + trend.values, 0.05)
    white_noise = max(point_noise(curve.flux), MIN_NOISE)
    root_cadences = math.sqrt(max(guess.duration_days / curve.cadence_days, 1))
    noise_per_cadence = float(np.fmax(trend.noise * root_cadences, white_noise))
    fit = fit_transit(curve.time_btjd, flux, phase_days, guess, noise_per_cadence=noise_per_cadence)
    if fit is None:
        return None
    noise = noise_per_cadence / math.sqrt(max(fit.ephemeris.duration_days / curve.cadence_days, 1))
    phase_days = fold_on(curve.time_btjd, fit.ephemeris)
    return FoldedFlux(
        curve.time_btjd,
        phase_days,
        flux,
        trend.values,
        fit,
        noise,
        white_noise,
        curve.cadence_days,
        trend.cutoff_durations,
    )
