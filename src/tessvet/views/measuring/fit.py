"""Refine an ephemeris on detrended flux, and fit the transit's shape.

The model is a trapezoid whose floor is curved as limb darkening curves it, averaged over each exposure.
Loose priors tie the fit to the given ephemeris, so a strong signal sets its own parameters and a weak one cannot wander
off to a patch of noise.
"""

import math
from dataclasses import dataclass

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.constants import TABLE_ROUNDING_DAYS
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.kernel import kernel

FLOOR_CURVATURE = 0.3
WINDOW_DURATIONS = 1.6
# The prior's width, as a share of the guessed duration.
DURATION_SLACK = 0.3


@dataclass(frozen=True, slots=True)
class TransitFit:
    """`sharpness` is the ingress over half the duration: near 0 for a box, 1 for a V. Errors are NaN when unknown."""

    ephemeris: Ephemeris
    depth: float
    sharpness: float
    period_err_days: float
    epoch_err_days: float
    duration_err_days: float
    depth_err: float
    sharpness_err: float

    @property
    def sigma(self) -> float:
        return self.depth / self.depth_err

    def shape(self, phase_days: FloatArray, exposures_days: FloatArray | float = 0.0) -> FloatArray:
        """1 at mid-transit and 0 outside it, averaged over each exposure."""
        per_day = 2 / self.ephemeris.duration_days
        return _shapes(phase_days * per_day, exposures_days * per_day / 2 + np.zeros(len(phase_days)), self.sharpness)


@dataclass(frozen=True, slots=True)
class Cadences:
    """Detrended flux round a signal's transits. `weights` are one over the variances, with red noise included."""

    numbers: IntArray
    phase_days: FloatArray
    flux: FloatArray
    weights: FloatArray
    exposures_days: FloatArray


def fit_transit(near: Cadences, guess: Ephemeris) -> TransitFit | None:
    """Fit the cadences near a guess. None if none of them lies in the guessed transit."""
    duration_days = guess.duration_days
    slack_days = max(0.25 * duration_days, TABLE_ROUNDING_DAYS)
    reach_days = np.maximum(duration_days, near.exposures_days) / 2 + TABLE_ROUNDING_DAYS
    inside = np.abs(near.phase_days) <= reach_days
    if not (seen := near.numbers[inside]).size:
        return None
    # At the central transit the errors of epoch and period are nearly independent.
    centre = round(float(np.average(seen, weights=near.weights[inside])))
    reach = float(max(seen[-1] - centre, centre - seen[0], 1))
    noise = 1 / math.sqrt(near.weights.max())
    columns = (
        near.phase_days / duration_days,
        (near.numbers - centre) / reach,
        near.flux / noise,
        near.weights * noise**2,
        near.exposures_days / duration_days,
    )
    longest = min(2.5, 0.9 * guess.period_days / duration_days)
    best, normal = _fit(np.stack(columns, axis=1), slack_days / duration_days, longest)
    shift, drift, width, depth, sharpness = best.tolist()
    # One cadence at a huge signal-to-noise ratio swamps the priors, and leaves the matrix singular without the ridge.
    errors = np.sqrt(np.abs(np.linalg.inv(normal * (1 + 1e-13 * np.eye(5))).diagonal())).tolist()
    one_transit = seen[0] == seen[-1]
    ephemeris = Ephemeris(
        guess.period_days + (0 if one_transit else drift * duration_days / reach),
        guess.epoch_btjd + centre * guess.period_days + shift * duration_days,
        width * duration_days,
    )
    period_err_days = math.nan if one_transit else errors[1] * duration_days / reach
    return TransitFit(
        ephemeris,
        depth * noise,
        sharpness,
        period_err_days,
        errors[0] * duration_days,
        errors[2] * duration_days,
        errors[3] * noise,
        errors[4],
    )


@kernel
def _profile(signed: float, sharpness: float) -> tuple[float, float, float]:
    """The shape, its integral from mid-transit, and that integral's slope by sharpness. Times are in half durations."""
    along, knee, sign = min(abs(signed), 1.0), 1 - sharpness, math.copysign(1.0, signed)
    floor = 1 - FLOOR_CURVATURE * along * along
    if along <= knee:
        return floor, sign * (along - FLOOR_CURVATURE * along**3 / 3), 0.0
    wall = (along - knee) - (along**2 - knee**2) / 2
    wall = (wall - FLOOR_CURVATURE * ((along**3 - knee**3) / 3 - (along**4 - knee**4) / 4)) / sharpness
    area = knee - FLOOR_CURVATURE * knee**3 / 3 + wall
    return floor * (1 - along) / sharpness, sign * area, -sign * wall / sharpness


@kernel
def exposed_shape(signed: float, half_exposure: float, sharpness: float) -> tuple[float, float, float, float]:
    """The shape's mean over an exposure, and its slopes by time, by the log of the duration and by sharpness.

    Times are in half durations.
    """
    half = max(half_exposure, 1e-4)
    if abs(signed) >= 1 + half:
        return 0.0, 0.0, 0.0, 0.0
    early, late = _profile(signed - half, sharpness), _profile(signed + half, sharpness)
    per_time = 0.5 / half
    mean = (late[1] - early[1]) * per_time
    by_duration = mean - ((signed + half) * late[0] - (signed - half) * early[0]) * per_time
    return mean, (late[0] - early[0]) * per_time, by_duration, (late[2] - early[2]) * per_time


@kernel
def _shapes(signed: FloatArray, half_exposures: FloatArray, sharpness: float) -> FloatArray:
    shapes = np.empty(len(signed))
    for index in range(len(signed)):
        shapes[index] = exposed_shape(signed[index], half_exposures[index], sharpness)[0]
    return shapes


@kernel
def _best_box(data: FloatArray, slack: float) -> FloatArray:
    """A start for the fit, from a grid of boxes."""
    best, best_gain = np.zeros(5), -math.inf
    best[2], best[4] = 1.0, 0.3
    bins, per_duration = 48, 10
    for step in range(-3, 4):
        drift = step * slack * 0.6
        sums, counts = np.zeros(bins + 1), np.zeros(bins + 1)
        for index in range(len(data)):
            position = (data[index, 0] - drift * data[index, 1]) * per_duration + bins / 2
            if 0 <= position < bins:
                sums[np.uint32(position) + 1] -= data[index, 2] * data[index, 3]
                counts[np.uint32(position) + 1] += data[index, 3]
        for index in range(bins):
            sums[index + 1] += sums[index]
            counts[index + 1] += counts[index]
        for half in (2, 3, 4, 5, 7):
            for middle in range(bins // 2 - 8, bins // 2 + 9):
                total, count = sums[middle + half] - sums[middle - half], counts[middle + half] - counts[middle - half]
                shift, width = (middle - bins / 2) / per_duration, 2.3 * half / per_duration
                prior = (shift / slack) ** 2 + (drift / slack) ** 2 + ((width - 1) / DURATION_SLACK) ** 2
                gain = max(total, 0.0) ** 2 / count - prior
                if count > 1e-9 and gain > best_gain:
                    best_gain = gain
                    best[0], best[1], best[2], best[3] = shift, drift, width, total / count
    return best


@kernel
def _normal_equations(data: FloatArray, slack: float, at: FloatArray) -> tuple[float, FloatArray]:
    """Chi-square less that of no transit, and the normal equations with their right side as a sixth column."""
    shift, drift, width, depth, sharpness = at[0], at[1], at[2], at[3], at[4]
    equations, cost = np.zeros((5, 6)), 0.0
    for index in range(len(data)):
        lever, flux, weight = data[index, 1], data[index, 2], data[index, 3]
        signed = (data[index, 0] - shift - drift * lever) * (2 / width)
        shape, by_time, by_duration, by_sharpness = exposed_shape(signed, data[index, 4] / width, sharpness)
        if shape <= 0:
            continue
        by_shift, residual = 2 * depth * by_time / width, flux + depth * shape
        slopes = (by_shift, by_shift * lever, -depth * by_duration / width, -shape, -depth * by_sharpness, residual)
        cost += weight * (residual**2 - flux**2)
        for row in range(5):
            for column in range(row, 6):
                equations[row, column] += weight * slopes[row] * slopes[column]
    means, sigmas = (0.0, 0.0, 1.0, 0.0, 0.3), (slack, slack, DURATION_SLACK, 1e6, 0.35)
    for row in range(5):
        for column in range(row):
            equations[row, column] = equations[column, row]
        cost += ((at[row] - means[row]) / sigmas[row]) ** 2
        equations[row, row] += 1 / sigmas[row] ** 2
        equations[row, 5] += (means[row] - at[row]) / sigmas[row] ** 2
    return cost, equations


@kernel
def _fit(data: FloatArray, slack: float, longest: float) -> tuple[FloatArray, FloatArray]:
    """Levenberg-Marquardt on shift, drift, width, depth and sharpness. Returns them and their normal matrix.

    A row of `data` is a cadence's phase, its lever on the drift, its flux, weight and exposure. Times are in durations.
    """
    lows, highs = (-4 * slack, -4 * slack, 0.25, -math.inf, 0.04), (4 * slack, 4 * slack, longest, math.inf, 1.0)
    best = _best_box(data, slack)
    best[2] = min(best[2], longest)
    cost, equations = _normal_equations(data, slack, best)
    damping = 0.01
    for _ in range(25):
        system = equations.copy()
        for row in range(5):
            pinned = (best[row] <= lows[row] and system[row, 5] < 0) or (best[row] >= highs[row] and system[row, 5] > 0)
            system[row, row] *= 1e12 if pinned else 1 + damping
        for pivot in range(5):
            for row in range(5):
                factor = system[row, pivot] / system[pivot, pivot] if row != pivot else 0.0
                for column in range(6):
                    system[row, column] -= factor * system[pivot, column]
        trial = best.copy()
        for row in range(5):
            trial[row] = min(max(best[row] + system[row, 5] / system[row, row], lows[row]), highs[row])
        trial_cost, trial_equations = _normal_equations(data, slack, trial)
        gain = cost - trial_cost
        if gain > 0:
            best, cost, equations, damping = trial, trial_cost, trial_equations, damping / 5
        else:
            damping = max(10 * damping, 0.1)
        if abs(gain) < 0.02 or damping > 1e3:
            break
    return best, equations[:, :5]
