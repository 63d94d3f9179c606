"""The size and the path of the body that would make a transit's shape, with their uncertainty.

A limb-darkened disc is tried at every impact from central to barely grazing, each with the radius that gives the
measured depth and with its best duration. The prior is flat in impact and in the logarithm of the radius.
"""

import math
from dataclasses import dataclass

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.kernel import kernel
from tessvet.core.limb_darkening import hidden_light
from tessvet.views.measuring.folded import FoldedFlux

# Quadratic coefficients of a Sun-like star in the TESS band. They are fixed, so that a shape needs no stellar values.
LIMB_DARKENING = (0.33, 0.22)
# What another limb darkening or a spot may change in the shape or the radius, as a share of it.
SHAPE_ERROR = 0.01
RINGS = 10
PROFILE_STEPS = 24
BINS_PER_DURATION = 50
MAX_RADIUS_RATIO = 1.0
# Edges of the steps in impact over (1 + radius ratio). They crowd towards 1, where the shape changes fastest.
_PATH_EDGES = 1 - np.geomspace(1, 0.002, 57)


@dataclass(frozen=True, slots=True)
class Geometry:
    """Medians and errors for a circular orbit. The radius ratio is below `radius_ratio_max` with 95 % probability."""

    radius_ratio: float
    radius_ratio_err: float
    radius_ratio_max: float
    impact: float
    impact_err: float
    grazing_probability: float
    a_over_rstar: float
    ingress_days: float


def fit_geometry(folded: FoldedFlux, depth_scale: float) -> Geometry:
    """`depth_scale` turns the folded flux into true relative flux."""
    fit, ephemeris = folded.fit, folded.fit.ephemeris
    depth = min(folded.unit_depth * depth_scale, 0.9)
    paths = (_PATH_EDGES[1:] + _PATH_EDGES[:-1]) / 2
    ratios, chi_squares, widths, powers = _try_paths(paths, _binned(folded), depth).T
    possible = ratios < MAX_RADIUS_RATIO
    possible[0] = True
    ratios, chi_squares, widths, powers, paths = (v[possible] for v in (ratios, chi_squares, widths, powers, paths))
    prior = np.diff(_PATH_EDGES)[possible] * (1 + ratios) / powers
    chances = prior * np.exp(-(chi_squares - chi_squares.min()) / 2)
    chances /= chances.sum()
    impacts = paths * (1 + ratios)
    half_chords = np.sqrt((1 + ratios) ** 2 - impacts**2)
    angles = np.minimum(np.pi * widths * ephemeris.duration_days / ephemeris.period_days, np.pi / 2)
    orbits = np.hypot(half_chords / np.sin(angles), impacts)
    flat_shares = np.sqrt(np.maximum((1 - ratios) ** 2 - impacts**2, 0)) / half_chords
    ingresses_days = widths * ephemeris.duration_days * (1 - flat_shares) / 2

    def quantiles(values: FloatArray, *shares: float) -> list[float]:
        order = np.argsort(values)
        return [
            float(np.interp(share, np.cumsum(chances[order]) - chances[order] / 2, values[order])) for share in shares
        ]

    low, ratio, high, highest = quantiles(ratios, 0.16, 0.5, 0.84, 0.95)
    nearest, impact, farthest = quantiles(impacts, 0.16, 0.5, 0.84)
    from_depth = ratio * fit.depth_err / folded.unit_depth / 2
    return Geometry(
        ratio,
        math.hypot((high - low) / 2, from_depth, SHAPE_ERROR * ratio),
        ratio + math.hypot(highest - ratio, 1.645 * from_depth),
        impact,
        (farthest - nearest) / 2,
        float(chances[impacts > 1 - ratios].sum()),
        quantiles(orbits, 0.5)[0],
        quantiles(ingresses_days, 0.5)[0],
    )


def _binned(folded: FoldedFlux) -> FloatArray:
    """Rows of time from mid-transit and half the exposure, both in half durations, of loss in depths, and of weight."""
    near, half_days = folded.near, folded.fit.ephemeris.duration_days / 2
    along, half_exposures = np.abs(near.phase_days) / half_days, near.exposures_days / 2 / half_days
    grades = np.rint(np.log2(near.exposures_days / near.exposures_days.min())).astype(np.int64)
    steps = np.minimum(along * BINS_PER_DURATION / 2, BINS_PER_DURATION).astype(np.int64)
    bins = grades * (BINS_PER_DURATION + 1) + steps
    weights = np.bincount(bins, near.weights)
    filled = weights > 0
    means = [np.bincount(bins, near.weights * v)[filled] / weights[filled] for v in (along, half_exposures, near.flux)]
    variances = 1 / (weights[filled] * folded.unit_depth**2) + SHAPE_ERROR**2
    return np.stack([means[0], means[1], -means[2] / folded.unit_depth, 1 / variances], axis=1)


@kernel
def _central_loss(path: float, ratio: float) -> float:
    return hidden_light(path * (1 + ratio), ratio, LIMB_DARKENING, RINGS)


@kernel
def _area(areas: FloatArray, signed: float) -> float:
    position = min(abs(signed), 1.0) * PROFILE_STEPS
    step = min(int(position), PROFILE_STEPS - 1)
    return math.copysign(areas[step] + (position - step) * (areas[step + 1] - areas[step]), signed)


@kernel
def _chi_square(areas: FloatArray, bins: FloatArray, width: float) -> tuple[float, float]:
    """Chi-square less that of no transit, at the best scale of the profile, and that scale."""
    signal, power = 0.0, 1e-12
    for row in range(len(bins)):
        along, half = bins[row, 0] / width, max(bins[row, 1] / width, 0.5 / PROFILE_STEPS)
        if along - half < 1:
            shape = (_area(areas, along + half) - _area(areas, along - half)) / (2 * half)
            signal += bins[row, 3] * bins[row, 2] * shape
            power += bins[row, 3] * shape * shape
    return -(max(signal, 0.0) ** 2) / power, signal / power


@kernel
def _try_paths(paths: FloatArray, bins: FloatArray, depth: float) -> FloatArray:
    """For each path: radius ratio, chi-square, duration over the trapezoid's, and d log(depth) / d log(ratio)."""
    results = np.full((len(paths), 4), math.inf)
    ratio, width, areas = math.sqrt(depth), 1.0, np.zeros(PROFILE_STEPS + 1)
    for index, path in enumerate(paths):
        if index and _central_loss(path, MAX_RADIUS_RATIO) < depth:
            break
        power = 2.0
        for _ in range(4):  # Newton's method in the logarithms, from the last path's radius
            loss = _central_loss(path, ratio)
            power = max(math.log(_central_loss(path, 1.05 * ratio) / loss) / math.log(1.05), 0.3)
            ratio = min(ratio * (depth / loss) ** (1 / power), MAX_RADIUS_RATIO)
        for step in range(PROFILE_STEPS):
            distance = (1 + ratio) * math.sqrt(path**2 + (1 - path**2) * ((step + 0.5) / PROFILE_STEPS) ** 2)
            areas[step + 1] = areas[step] + hidden_light(distance, ratio, LIMB_DARKENING, RINGS) / depth / PROFILE_STEPS
        best, scale = _chi_square(areas, bins, width)
        for stride in (1.08, 1.08, 1.04, 1.02, 1.01, 1.005):
            for trial in (width * stride, width / stride):
                chi_square, trial_scale = _chi_square(areas, bins, trial)
                if chi_square < best and 0.6 < trial < 1.6:
                    best, scale, width = chi_square, trial_scale, trial
        row = results[index]
        row[0], row[1], row[2], row[3] = ratio * min(max(scale, 0.7), 1.4) ** (1 / power), best, width, power
    return results
