"""What the light curve says of a TCE: its geometry, its single transits, its secondary and its centroid shift."""

import math
from dataclasses import dataclass

import numpy as np

from tessvet.core import physics
from tessvet.core.arrays import FloatArray
from tessvet.core.curves import Star
from tessvet.views.measuring.binning import moment_bins
from tessvet.views.measuring.fit import CENTRAL_DEPTH_OVER_AREA
from tessvet.views.measuring.folded import FoldedCentroids, FoldedFlux

# A transit counts as observed when this share of its weight is there.
MIN_COVERAGE = 0.25
# The mean of the squared model shape over a transit, roughly.
SHAPE_POWER = 0.7
STEPS_PER_DURATION = 4


@dataclass(frozen=True, slots=True)
class Geometry:
    """The circular orbit that the fitted shape implies (Seager and Mallen-Ornelas 2003)."""

    radius_ratio: float
    impact: float
    a_over_rstar: float
    ingress_days: float


@dataclass(frozen=True, slots=True)
class Transits:
    """The depth of each transit with data, and its weight: one over its variance."""

    numbers: FloatArray
    mid_times_btjd: FloatArray
    depths: FloatArray
    weights: FloatArray
    coverages: FloatArray

    @property
    def observed_count(self) -> int:
        return max(int(np.count_nonzero(self.coverages >= MIN_COVERAGE)), 1)

    @property
    def sigmas(self) -> FloatArray:
        sigmas: FloatArray = self.depths * np.sqrt(self.weights)
        return sigmas

    @property
    def mes(self) -> float:
        return float(self.depths @ self.weights / math.sqrt(self.weights.sum()))

    def odd_less_even(self) -> tuple[float, float]:
        """The difference in depth and its error; NaN if either set is missing."""
        odd = self.numbers % 2 == 1
        odd_weight, even_weight = float(self.weights[odd].sum()), float(self.weights[~odd].sum())
        if not (odd_weight and even_weight):
            return math.nan, math.nan
        weighted = self.depths * self.weights
        difference = float(weighted[odd].sum() / odd_weight - weighted[~odd].sum() / even_weight)
        return difference, math.sqrt(1 / odd_weight + 1 / even_weight)


@dataclass(frozen=True, slots=True)
class Secondary:
    """A box slid round the orbit, away from the transit. `scatter` is the spread of its MES: 1 for white noise."""

    phase: float = 0.5
    depth: float = math.nan
    mes: float = math.nan
    opposite_depth: float = math.nan
    opposite_mes: float = math.nan
    brightening_mes: float = math.nan
    scatter: float = math.nan


@dataclass(frozen=True, slots=True)
class CentroidShift:
    """How the centre of light moves in transit. The source of the dip lies `offset_pix` from the usual centre."""

    direction: tuple[float, float]
    sigma: float
    offset_pix: float
    offset_err_pix: float


def geometry(folded: FoldedFlux) -> Geometry:
    fit, ephemeris = folded.fit, folded.fit.ephemeris
    ratio = math.sqrt(min(folded.unit_depth / CENTRAL_DEPTH_OVER_AREA, 1))
    seen_days = fit.sharpness * ephemeris.duration_days / 2
    ingress_days = math.sqrt(max(seen_days**2 - folded.cadence_days**2, (0.3 * seen_days) ** 2))  # less the exposure
    flat_share = 1 - 2 * ingress_days / ephemeris.duration_days
    impact_squared = max(((1 - ratio) ** 2 - (flat_share * (1 + ratio)) ** 2) / (1 - flat_share**2), 0)
    angle = min(math.pi * ephemeris.duration_days / ephemeris.period_days, math.pi / 2)
    a_over_rstar = math.sqrt(((1 + ratio) ** 2 - impact_squared) / math.sin(angle) ** 2 + impact_squared)
    return Geometry(ratio, math.sqrt(impact_squared), a_over_rstar, ingress_days)


def secondary_albedo(depth: float, folded: FoldedFlux) -> float:
    """The geometric albedo that would explain a secondary eclipse of this depth."""
    shape = geometry(folded)
    return depth * (shape.a_over_rstar / shape.radius_ratio) ** 2


def orbit_over_star_radius(period_days: float, star: Star) -> float:
    """The orbit's a/R*, from the catalogue's star. Without log g, its mass is a dwarf's, at most 1.5 Suns."""
    radius = star.star_radius_rsun
    mass = min(radius, 1.5) if math.isnan(star.logg) else physics.mass_msun(star.logg, radius)
    return physics.semi_major_axis_rsun(period_days, mass) / radius


def single_transits(folded: FoldedFlux) -> Transits | None:
    ephemeris = folded.fit.ephemeris
    inside = np.flatnonzero(np.abs(folded.phase_days) < ephemeris.duration_days / 2)
    inside = inside[~np.isnan(folded.flux[inside])]
    if not inside.size:
        return None
    shape = folded.fit.shape(folded.phase_days[inside])
    numbers = ephemeris.transit_number(folded.time_btjd[inside])
    starts = np.flatnonzero(np.diff(numbers, prepend=numbers[0] - 1))
    power = np.add.reduceat(shape * shape, starts) + 1e-9
    depths = -np.add.reduceat(shape * folded.flux[inside], starts) / power
    coverages = power / (
        SHAPE_POWER * (1 - 0.55 * folded.fit.sharpness) * ephemeris.duration_days / folded.cadence_days
    )
    seen = numbers[starts].astype(float)
    mid_times_btjd = ephemeris.epoch_btjd + seen * ephemeris.period_days
    return Transits(seen, mid_times_btjd, depths, power / folded.noise_per_cadence**2, coverages)


def strongest_secondary(folded: FoldedFlux) -> Secondary:
    ephemeris = folded.fit.ephemeris
    durations = ephemeris.period_days / ephemeris.duration_days
    steps = 2 * min(max(round(durations * STEPS_PER_DURATION / 2), 4), 20_000)
    counts, sums, _ = moment_bins(folded.phase_days, folded.flux, ephemeris.period_days / 2, steps)

    def boxes(series: FloatArray) -> FloatArray:
        """Box i is centred on phase i / steps - 0.5."""
        half = STEPS_PER_DURATION // 2
        return np.convolve(np.concatenate([series[-half:], series, series[: half - 1]]), np.ones(2 * half), "valid")

    counts, sums = boxes(counts), boxes(sums)
    phases = np.arange(steps) / steps - 0.5
    enough = counts >= 0.3 * ephemeris.duration_days / folded.cadence_days
    usable = enough & (np.abs(phases) >= min(1.25 / durations, 0.5))
    if not usable.any():
        return Secondary()
    opposite_is_seen = usable[0]
    depths = -sums[usable] / counts[usable]
    mes = depths * np.sqrt(counts[usable]) / folded.noise_per_cadence
    best = int(np.argmax(mes))
    opposite = (float(depths[0]), float(mes[0])) if opposite_is_seen else (math.nan, math.nan)
    scatter = 1.4826 * float(np.sort(np.abs(mes))[len(mes) // 2])
    phase = float(phases[usable][best] % 1)
    return Secondary(phase, float(depths[best]), float(mes[best]), *opposite, -float(mes.min()), scatter)


def centroid_shift(folded: FoldedFlux, centroids: FoldedCentroids) -> CentroidShift | None:
    duration_days = folded.fit.ephemeris.duration_days
    inside = np.flatnonzero(np.abs(centroids.phase_days) < duration_days / 2)
    inside = inside[~np.isnan(centroids.axes_pix[0][inside] + centroids.axes_pix[1][inside])]
    shape = folded.fit.shape(centroids.phase_days[inside])
    power = float(shape @ shape)
    if not power or math.isnan(sum(centroids.noises_pix)):
        return None
    column, row = (float(shape @ axis[inside]) / power for axis in centroids.axes_pix)
    per_noise = math.sqrt(max(duration_days / folded.cadence_days, 1) / power)
    column_err, row_err = (noise * per_noise for noise in centroids.noises_pix)
    length = math.hypot(column, row)
    direction = (column / length, row / length) if length else (1.0, 0.0)
    error = math.hypot(column_err, row_err) / math.sqrt(2)
    sigma = math.hypot(column / column_err, row / row_err)
    return CentroidShift(direction, sigma, length / folded.unit_depth, error / folded.unit_depth)


def share_near(transits: Transits, times_btjd: FloatArray, within_days: float) -> float:
    """The share of the transits' weight that lies within a distance of any of the sorted times."""
    first = np.searchsorted(times_btjd, transits.mid_times_btjd - within_days)
    last = np.searchsorted(times_btjd, transits.mid_times_btjd + within_days)
    return float(transits.weights[last > first].sum() / transits.weights.sum())
