"""Refine an ephemeris on detrended flux, and fit the transit's shape.

The model is a trapezoid whose floor is curved as limb darkening curves it. Loose priors tie the fit to the given
ephemeris, so a strong signal sets its own parameters and a weak one cannot wander off to a patch of noise.
"""

import math
from dataclasses import dataclass

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.constants import TABLE_ROUNDING_DAYS
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.kernel import kernel

FLOOR_CURVATURE = 0.3
# Limb darkening makes the middle of a transit this much deeper than the ratio of areas.
CENTRAL_DEPTH_OVER_AREA = 1.12
WINDOW_DURATIONS = 1.6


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

    def shape(self, phase_days: FloatArray) -> FloatArray:
        """1 at mid-transit and 0 outside it."""
        along = np.minimum(np.abs(phase_days) * (2 / self.ephemeris.duration_days), 1)
        shape: FloatArray = np.minimum((1 - along) / self.sharpness, 1) * (1 - FLOOR_CURVATURE * along**2)
        return shape


def fit_transit(
    time_btjd: FloatArray, flux: FloatArray, phase_days: FloatArray, guess: Ephemeris, *, noise_per_cadence: float
) -> TransitFit | None:
    """None if no cadence lies in the guessed transit. `noise_per_cadence` includes red noise at this duration."""
    duration_days = guess.duration_days
    slack_days = max(0.25 * duration_days, TABLE_ROUNDING_DAYS)
    window_days = WINDOW_DURATIONS * duration_days + TABLE_ROUNDING_DAYS
    near = np.flatnonzero(np.abs(phase_days) < window_days)
    near = near[~np.isnan(flux[near])]
    offsets_days = phase_days[near]
    numbers = np.rint((time_btjd[near] - offsets_days - guess.epoch_btjd) / guess.period_days)
    seen = numbers[np.abs(offsets_days) <= duration_days / 2 + TABLE_ROUNDING_DAYS]
    if not seen.size:
        return None
    # At the central transit the errors of epoch and period are nearly independent.
    centre = round(float(seen.mean()))
    reach = float(max(seen[-1] - centre, centre - seen[0], 1))
    lever = (numbers - centre) / reach
    longest = min(2.5, 0.9 * guess.period_days / duration_days)
    best, normal = _fit(
        offsets_days / duration_days, lever, flux[near] / noise_per_cadence, slack_days / duration_days, longest
    )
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
        depth * noise_per_cadence,
        sharpness,
        period_err_days,
        errors[0] * duration_days,
        errors[2] * duration_days,
        errors[3] * noise_per_cadence,
        errors[4],
    )


@kernel
def _best_box(offsets: FloatArray, lever: FloatArray, flux: FloatArray, slack: float) -> FloatArray:
    """A start for the fit, from a grid of boxes. Times are in durations and flux in sigma."""
    best, best_gain = np.zeros(5), -math.inf
    best[2], best[4] = 1.0, 0.3
    bins, per_duration = 48, 10
    for step in range(-3, 4):
        drift = step * slack * 0.6
        sums, counts = np.zeros(bins + 1), np.zeros(bins + 1)
        for index in range(len(flux)):
            position = (offsets[index] - drift * lever[index]) * per_duration + bins / 2
            if 0 <= position < bins:
                sums[np.uint32(position) + 1] -= flux[index]
                counts[np.uint32(position) + 1] += 1
        for index in range(bins):
            sums[index + 1] += sums[index]
            counts[index + 1] += counts[index]
        for half in (2, 3, 4, 5, 7):
            for middle in range(bins // 2 - 8, bins // 2 + 9):
                total, count = sums[middle + half] - sums[middle - half], counts[middle + half] - counts[middle - half]
                shift, width = (middle - bins / 2) / per_duration, 2.3 * half / per_duration
                prior = (shift / slack) ** 2 + (drift / slack) ** 2 + ((width - 1) / 0.25) ** 2
                gain = max(total, 0.0) ** 2 / count - prior
                if count > 0 and gain > best_gain:
                    best_gain = gain
                    best[0], best[1], best[2], best[3] = shift, drift, width, total / count
    return best


@kernel
def _normal_equations(
    offsets: FloatArray, lever: FloatArray, flux: FloatArray, slack: float, at: FloatArray
) -> tuple[float, FloatArray]:
    """Chi-square less that of no transit, and the normal equations with their right side as a sixth column."""
    shift, drift, width, depth, sharpness = at[0], at[1], at[2], at[3], at[4]
    equations, cost = np.zeros((5, 6)), 0.0
    for index in range(len(flux)):
        signed = (offsets[index] - shift - drift * lever[index]) * (2 / width)
        along = abs(signed)
        if along >= 1:
            continue
        floor, ramp = 1 - FLOOR_CURVATURE * along * along, min((1 - along) / sharpness, 1.0)
        wall = 1 / sharpness if ramp < 1 else 0.0
        rise = depth * (wall * floor + 2 * FLOOR_CURVATURE * along * ramp) / width
        by_shift, residual = -2 * math.copysign(1.0, signed) * rise, flux[index] + depth * ramp * floor
        slopes = (
            by_shift,
            by_shift * lever[index],
            -rise * along,
            -ramp * floor,
            depth * floor * ramp * wall,
            residual,
        )
        cost += residual**2 - flux[index] ** 2
        for row in range(5):
            for column in range(row, 6):
                equations[row, column] += slopes[row] * slopes[column]
    means, sigmas = (0.0, 0.0, 1.0, 0.0, 0.3), (slack, slack, 0.25, 1e6, 0.35)
    for row in range(5):
        for column in range(row):
            equations[row, column] = equations[column, row]
        cost += ((at[row] - means[row]) / sigmas[row]) ** 2
        equations[row, row] += 1 / sigmas[row] ** 2
        equations[row, 5] += (means[row] - at[row]) / sigmas[row] ** 2
    return cost, equations


@kernel
def _fit(
    offsets: FloatArray, lever: FloatArray, flux: FloatArray, slack: float, longest: float
) -> tuple[FloatArray, FloatArray]:
    """Levenberg-Marquardt on shift, drift, width, depth and sharpness. Returns them and their normal matrix."""
    lows, highs = (-4 * slack, -4 * slack, 0.25, -math.inf, 0.04), (4 * slack, 4 * slack, longest, math.inf, 1.0)
    best = _best_box(offsets, lever, flux, slack)
    best[2] = min(best[2], longest)
    cost, equations = _normal_equations(offsets, lever, flux, slack, best)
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
        trial_cost, trial_equations = _normal_equations(offsets, lever, flux, slack, trial)
        gain = cost - trial_cost
        if gain > 0:
            best, cost, equations, damping = trial, trial_cost, trial_equations, damping / 5
        else:
            damping = max(10 * damping, 0.1)
        if abs(gain) < 0.02 or damping > 1e3:
            break
    return best, equations[:, :5]
