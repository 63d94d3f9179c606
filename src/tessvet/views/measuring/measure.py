"""What the light curve says of a signal: its single transits, its secondary and its centroid shift."""

import math
from dataclasses import dataclass

import numpy as np

from tessvet.core import physics
from tessvet.core.arrays import FloatArray
from tessvet.core.curves import Star
from tessvet.views.measuring.binning import moment_bins
from tessvet.views.measuring.folded import FoldedCentroids, FoldedFlux, fold_on

# A transit counts as observed when this share of its weight is there.
MIN_COVERAGE = 0.25
STEPS_PER_DURATION = 4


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

    @property
    def mean_depth(self) -> float:
        return float(self.depths @ self.weights / self.weights.sum())

    @property
    def mes_without_best(self) -> float:
        return _mes_without_best(self.depths * self.weights, self.weights)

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
    mes_without_best: float = math.nan


@dataclass(frozen=True, slots=True)
class CentroidShift:
    """How the centre of light moves in transit. The source of the dip lies `offset_pix` from the usual centre."""

    direction: tuple[float, float]
    sigma: float
    offset_pix: float
    offset_err_pix: float


def orbit_over_star_radius(period_days: float, star: Star) -> float:
    """The orbit's a/R*, from the catalogue's star. Without log g, its mass is a dwarf's, at most 1.5 Suns."""
    radius = star.star_radius_rsun
    mass = min(radius, 1.5) if math.isnan(star.logg) else physics.mass_msun(star.logg, radius)
    return physics.semi_major_axis_rsun(period_days, mass) / radius


def single_transits(folded: FoldedFlux) -> Transits | None:
    near, fit, ephemeris = folded.near, folded.fit, folded.fit.ephemeris
    shape = fit.shape(near.phase_days, near.exposures_days)
    if not (inside := np.flatnonzero(shape > 1e-3)).size:
        return None
    shape, numbers, weights = shape[inside], near.numbers[inside], near.weights[inside]
    starts = np.flatnonzero(np.diff(numbers, prepend=numbers[0] - 1))
    power = np.add.reduceat(weights * shape * shape, starts)
    depths = -np.add.reduceat(weights * shape * near.flux[inside], starts) / power
    whole_days = fit.shape(np.linspace(-0.5, 0.5, 41) * ephemeris.duration_days).sum() * ephemeris.duration_days / 40
    coverages = np.add.reduceat(shape * near.exposures_days[inside], starts) / whole_days
    seen = numbers[starts].astype(float)
    return Transits(seen, ephemeris.epoch_btjd + seen * ephemeris.period_days, depths, power, coverages)


def strongest_secondary(folded: FoldedFlux) -> Secondary:
    ephemeris = folded.fit.ephemeris
    durations = ephemeris.period_days / ephemeris.duration_days
    steps = 2 * min(max(round(durations * STEPS_PER_DURATION / 2), 4), 20_000)

    def boxes(values: FloatArray) -> FloatArray:
        """Sums of the values at good cadences. Box i is centred on phase i / steps - 0.5."""
        sums = moment_bins(folded.phase_days, values + 0 * folded.flux, ephemeris.period_days / 2, steps)[1]
        half = STEPS_PER_DURATION // 2
        return np.convolve(np.concatenate([sums[-half:], sums, sums[: half - 1]]), np.ones(2 * half), "valid")

    losses = -folded.weights * folded.flux
    weights, sums, phases = boxes(folded.weights), boxes(losses), np.arange(steps) / steps - 0.5
    enough = boxes(folded.exposures_days) >= 0.3 * ephemeris.duration_days
    usable = enough & (np.abs(phases) >= min(1.25 / durations, 0.5))
    if not usable.any():
        return Secondary()
    depths, mes = sums[usable] / weights[usable], sums[usable] / np.sqrt(weights[usable])
    best = int(np.argmax(mes))
    opposite = (float(depths[0]), float(mes[0])) if usable[0] else (math.nan, math.nan)
    scatter = 1.4826 * float(np.sort(np.abs(mes))[len(mes) // 2])
    phase = float(phases[usable][best] % 1)

    inside = np.abs(fold_on(folded.time_btjd, ephemeris, phase)) <= ephemeris.duration_days / 2
    inside &= ~np.isnan(losses)
    orbits = ephemeris.transit_number(folded.time_btjd[inside] - phase * ephemeris.period_days)
    events = np.unique(orbits, return_inverse=True)[1]
    others = _mes_without_best(*(np.bincount(events, v[inside]).astype(float) for v in (losses, folded.weights)))
    return Secondary(phase, float(depths[best]), float(mes[best]), *opposite, -float(mes.min()), scatter, others)


def dip_at(folded: FoldedFlux, phase: float) -> tuple[float, float]:
    """The central depth of a dip of the transit's shape at this phase, and its error; NaN if no data lie there."""
    fit = folded.fit
    phase_days = fold_on(folded.time_btjd, fit.ephemeris, phase)
    rows = np.flatnonzero((np.abs(phase_days) < fit.ephemeris.duration_days) & ~np.isnan(folded.flux))
    shape = fit.shape(phase_days[rows], folded.exposures_days[rows])
    if not (power := float(shape**2 @ folded.weights[rows])):
        return math.nan, math.nan
    return -float(shape * folded.flux[rows] @ folded.weights[rows]) / power, power**-0.5


def centroid_shift(folded: FoldedFlux, centroids: FoldedCentroids) -> CentroidShift | None:
    inside = np.flatnonzero(np.abs(centroids.phase_days) < folded.fit.ephemeris.duration_days)
    inside = inside[~np.isnan(centroids.axes_pix[0][inside] + centroids.axes_pix[1][inside])]
    shape = folded.fit.shape(centroids.phase_days[inside], centroids.exposures_days[inside])
    if not shape.any():
        return None
    powers = [float(shape**2 @ weights[inside]) for weights in centroids.weights]
    column, row = (
        float(shape * axis[inside] @ weights[inside]) / power
        for axis, weights, power in zip(centroids.axes_pix, centroids.weights, powers, strict=True)
    )
    column_err, row_err = (power**-0.5 for power in powers)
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


def _mes_without_best(signals: FloatArray, weights: FloatArray) -> float:
    """The joint sigma of some events, less the strongest. Each has its depth times its weight, and its weight."""
    if len(signals) < 2:
        return 0.0
    others = np.arange(len(signals)) != np.argmax(signals / np.sqrt(weights))
    return float(signals[others].sum() / math.sqrt(weights[others].sum()))
