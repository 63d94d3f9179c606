"""One signal's flux and centroids: cleaned, detrended and folded on a refined ephemeris."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.constants import TABLE_ROUNDING_DAYS, TWO_MINUTES_DAYS
from tessvet.core.curves import Centroids, LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.views.measuring.binning import fold, outlier_sigmas, without_outliers
from tessvet.views.measuring.detrend import MIN_NOISE, Trend, fit_trend, trend_scale_days
from tessvet.views.measuring.disturbed import weigh_transits
from tessvet.views.measuring.fit import WINDOW_DURATIONS, Cadences, TransitFit, fit_transit
from tessvet.views.measuring.photometry import Part, Photometry, split_into_parts, spread_over

LOCAL_HALF_WIDTH_DURATIONS = 2.5
MASK_DURATIONS = 1.4
MAX_MASKED_SHARE = 0.5
MIN_DURATION_DAYS = 4 / 1440
CENTROID_CUTOFF_DURATIONS = (6.0,)
# Below this the fit follows the noise, and the given ephemeris is the better one.
MIN_FIT_SIGMA = 4
# From here up, a fit is trusted to set the mask and the spline of another round.
REFIT_SIGMA = 5.5
MAX_REFITS = 3


@dataclass(frozen=True)
class FoldedFlux:
    """Detrended flux, with NaN for outliers and flares. `weights` are one over the variances, red noise included.

    `time_btjd` is less any timing variations. `white_noise`, `red_factor` and `cadence_days` are means over the parts,
    by their weight.
    """

    time_btjd: FloatArray
    phase_days: FloatArray
    flux: FloatArray
    weights: FloatArray
    exposures_days: FloatArray
    trend: FloatArray
    fit: TransitFit
    white_noise: float
    red_factor: float
    cadence_days: float
    cutoff_durations: float

    @property
    def unit_depth(self) -> float:
        """What a view is divided by. A signal lost in the noise is not blown up."""
        return max(self.fit.depth, 2 * self.fit.depth_err, MIN_NOISE)

    @property
    def is_significant(self) -> bool:
        return self.fit.sigma > MIN_FIT_SIGMA

    @cached_property
    def near(self) -> Cadences:
        """The good cadences in and beside the transits."""
        return _near(self.time_btjd, self.phase_days, self.flux, self.weights, self.exposures_days, self.fit.ephemeris)


@dataclass(frozen=True, slots=True)
class FoldedCentroids:
    """Detrended column and row, with NaN for outliers, and one over each cadence's variance in each."""

    phase_days: FloatArray
    axes_pix: tuple[FloatArray, FloatArray]
    weights: tuple[FloatArray, FloatArray]
    exposures_days: FloatArray


@dataclass(frozen=True, slots=True)
class Detrended:
    """Flux over its trend, less 1, with NaN for outliers and flares."""

    phase_days: FloatArray
    flux: FloatArray
    weights: FloatArray
    trend: Trend


def local_half_width_days(ephemeris: Ephemeris) -> float:
    return min(LOCAL_HALF_WIDTH_DURATIONS * ephemeris.duration_days, ephemeris.period_days / 2)


def fold_on(time_btjd: FloatArray, ephemeris: Ephemeris, phase: float = 0.0) -> FloatArray:
    """Days from the nearest time at this phase of the orbit."""
    return fold(time_btjd, float(ephemeris.period_days), float(ephemeris.epoch_btjd + phase * ephemeris.period_days))


def in_mask(phase_days: FloatArray, ephemeris: Ephemeris) -> BoolArray:
    return np.abs(phase_days) < _mask_half_width_days(ephemeris)


def remove_outliers(values: FloatArray, phase_days: FloatArray, ephemeris: Ephemeris) -> FloatArray:
    """NaN for points 3.5 sigma from their neighbours, except for low points in transit."""
    return without_outliers(values, outlier_sigmas(values), in_mask(phase_days, ephemeris))


def foldable(given: Ephemeris) -> Ephemeris:
    """The ephemeris with its duration brought within what can be measured."""
    return replace(given, duration_days=min(max(given.duration_days, MIN_DURATION_DAYS), given.period_days / 2))


def fold_flux(curve: LightCurve, given: Ephemeris) -> FoldedFlux | None:
    """`fold_photometry` for a curve that has no other signal."""
    return fold_photometry(Photometry.of(curve), given)


def fold_photometry(photometry: Photometry, given: Ephemeris, *, secondary_phase: float = 0.5) -> FoldedFlux | None:
    """Detrend with transit and secondary masked, and fit, until the two agree. None if no cadence lies in a transit.

    So the result of a clear signal does not depend on the duration that was given.
    """
    guess = foldable(given)
    folded = _detrend_and_fit(photometry, guess, secondary_phase)
    for _ in range(MAX_REFITS):
        if folded is None or folded.fit.sigma < REFIT_SIGMA:
            break
        if _agree(guess, refined := foldable(folded.fit.ephemeris), folded):
            break
        guess, folded = refined, _detrend_and_fit(photometry, refined, secondary_phase) or folded
    return folded


def detrend(photometry: Photometry, ephemeris: Ephemeris, secondary_phase: float = 0.5) -> Detrended:
    """Take out the trend, with the transit masked and, where the orbit leaves room, the secondary eclipse."""
    phase_days = fold_on(photometry.aligned_btjd, ephemeris)
    in_dip = in_mask(phase_days, ephemeris)
    if 4 * _mask_half_width_days(ephemeris) <= MAX_MASKED_SHARE * ephemeris.period_days:
        in_dip |= in_mask(fold_on(photometry.aligned_btjd, ephemeris, secondary_phase), ephemeris)
    cleaned = without_outliers(photometry.flux, photometry.outlier_sigmas, in_dip)
    outside = np.where(in_dip | photometry.in_siblings, np.nan, cleaned)
    trend = fit_trend(photometry.time_btjd, outside, photometry.parts, duration_days=ephemeris.duration_days)
    flux = (cleaned - trend.values) / np.maximum(1 + trend.values, 0.05)
    weights = _weights(trend, photometry.parts)
    weights = weigh_transits(photometry.aligned_btjd, phase_days, flux, trend.values, weights, in_dip, ephemeris)
    return Detrended(phase_days, flux, weights, trend)


def fold_centroids(
    centroids: Centroids, ephemeris: Ephemeris, aligned_btjd: FloatArray | None = None
) -> FoldedCentroids:
    """Detrend and fold the centroids. `aligned_btjd` are their times less any timing variations."""
    phase_days = fold_on(centroids.time_btjd if aligned_btjd is None else aligned_btjd, ephemeris)
    parts, masked = split_into_parts(centroids.time_btjd, TWO_MINUTES_DAYS), in_mask(phase_days, ephemeris)
    axes, weights = [], []
    for axis in (centroids.column_pix, centroids.row_pix):
        sigmas = np.concatenate([outlier_sigmas(axis[part.rows]) for part in parts])
        cleaned = without_outliers(axis, sigmas, np.zeros(len(axis), bool))
        trend = fit_trend(
            centroids.time_btjd,
            np.where(masked, np.nan, cleaned),
            parts,
            duration_days=ephemeris.duration_days,
            cutoffs_durations=CENTROID_CUTOFF_DURATIONS,
        )
        axes.append(cleaned - trend.values)
        weights.append(_weights(trend, parts))
    return FoldedCentroids(phase_days, (axes[0], axes[1]), (weights[0], weights[1]), _exposures_days(parts))


def _mask_half_width_days(ephemeris: Ephemeris) -> float:
    wanted_days = MASK_DURATIONS * ephemeris.duration_days / 2 + TABLE_ROUNDING_DAYS
    return float(min(wanted_days, MAX_MASKED_SHARE * ephemeris.period_days / 2))


def _weights(trend: Trend, parts: tuple[Part, ...]) -> FloatArray:
    return spread_over(parts, (trend.white_noises * trend.red_factors) ** -2.0)


def _exposures_days(parts: tuple[Part, ...]) -> FloatArray:
    return spread_over(parts, [part.cadence_days for part in parts])


def _agree(guess: Ephemeris, refined: Ephemeris, folded: FoldedFlux) -> bool:
    """Whether another round would have the same spline and nearly the same mask."""
    ends_btjd = np.array([refined.near(end_btjd).epoch_btjd for end_btjd in folded.time_btjd[[0, -1]]])
    moved_days = np.abs(guess.fold(ends_btjd)).max() + abs(refined.duration_days - guess.duration_days)
    same_spline = trend_scale_days(guess.duration_days) == trend_scale_days(refined.duration_days)
    return bool(same_spline and moved_days < 0.01 * refined.duration_days + folded.fit.duration_err_days)


def _near(
    time_btjd: FloatArray,
    phase_days: FloatArray,
    flux: FloatArray,
    weights: FloatArray,
    exposures_days: FloatArray,
    ephemeris: Ephemeris,
) -> Cadences:
    window_days = WINDOW_DURATIONS * ephemeris.duration_days + TABLE_ROUNDING_DAYS + exposures_days.max() / 2
    rows = np.flatnonzero(np.abs(phase_days) < window_days)
    rows = rows[~np.isnan(flux[rows])]
    numbers = ephemeris.transit_number(time_btjd[rows])
    return Cadences(numbers, phase_days[rows], flux[rows], weights[rows], exposures_days[rows])


def _detrend_and_fit(photometry: Photometry, guess: Ephemeris, secondary_phase: float) -> FoldedFlux | None:
    time_btjd, exposures_days = photometry.aligned_btjd, _exposures_days(photometry.parts)
    detrended = detrend(photometry, guess, secondary_phase)
    flux, weights, trend = detrended.flux, detrended.weights, detrended.trend
    fit = fit_transit(_near(time_btjd, detrended.phase_days, flux, weights, exposures_days, guess), guess)
    if fit is None:
        return None
    shares = np.array([weights[part.rows].sum() for part in photometry.parts])
    by_part = np.array([trend.white_noises, trend.red_factors, [part.cadence_days for part in photometry.parts]])
    white_noise, red_factor, cadence_days = map(math.exp, np.log(by_part) @ shares / shares.sum())
    return FoldedFlux(
        time_btjd,
        fold_on(time_btjd, fit.ephemeris),
        flux,
        weights,
        exposures_days,
        trend.values,
        fit,
        white_noise,
        red_factor,
        cadence_days,
        trend.cutoff_durations,
    )
