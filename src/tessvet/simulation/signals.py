"""The light of a limb-darkened transit or eclipse, and what it does to a star's flux and centroid."""

from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import LightCurve
from tessvet.core.kernel import kernel
from tessvet.core.limb_darkening import LimbDarkening, hidden_light
from tessvet.core.orbits import Body, Conjunction
from tessvet.views.measuring.binning import fold
from tessvet.views.measuring.photometry import split_into_parts, spread_over

RING_COUNT = 24
DISTANCE_COUNT = 150
# An exposure is sampled at least this often.
SAMPLING_DAYS = 4 / 1440


@dataclass(frozen=True, slots=True)
class Eclipse:
    """A dark disc crossing a bright one. Lengths are in radii of the primary star, as in `Conjunction`."""

    at: Conjunction
    hidden_radius: float
    covering_radius: float
    # The hidden body's share of the system's light.
    light_share: float
    limb_darkening: LimbDarkening

    def loss(self, distance: FloatArray) -> FloatArray:
        """The share of the system's light that is hidden when the centres are this far apart."""
        ratio = self.covering_radius / self.hidden_radius
        grid = np.linspace(max(ratio - 1, 0), 1 + ratio, DISTANCE_COUNT)
        hidden = covered_share(grid, float(ratio), (float(self.limb_darkening[0]), float(self.limb_darkening[1])))
        share: FloatArray = np.interp(distance / self.hidden_radius, grid, hidden, right=0)
        return self.light_share * share

    @property
    def depth(self) -> float:
        return float(self.loss(np.array([self.at.impact]))[0])


@dataclass(frozen=True, slots=True)
class System:
    """A body with what its truth row leaves out. Amplitudes are relative to the system's light."""

    body: Body
    eclipses: tuple[Eclipse, ...]
    reflection: float = 0.0
    ellipsoidal: float = 0.0
    # The system's share of the light in the aperture, as the corrected flux has it.
    dilution: float = 1.0
    offset_pix: tuple[float, float] = (0.0, 0.0)
    # The amplitude and the period of the sinusoid by which its transits come late.
    timing_variation_days: tuple[float, float] = (0.0, 1.0)

    def flux_change(self, time_btjd: FloatArray, exposures_days: FloatArray | None = None) -> FloatArray:
        """The change in relative flux at each time, or its mean over an exposure there."""
        period_days, (late_days, cycle_days) = self.body.period_days, self.timing_variation_days
        change = np.zeros(len(time_btjd))
        exposures_days = np.zeros(len(time_btjd)) if exposures_days is None else exposures_days
        count = max(round(exposures_days.max() / SAMPLING_DAYS), 1)
        samples = (np.arange(count) + 0.5) / count - 0.5
        if late_days:
            time_btjd = time_btjd - late_days * np.sin(2 * np.pi * time_btjd / cycle_days)
        if self.reflection or self.ellipsoidal:
            cosine = np.cos(2 * np.pi * (time_btjd - self.body.epoch_btjd) / period_days)
            change -= self.reflection * cosine + self.ellipsoidal * (2 * cosine**2 - 1)
        for eclipse in self.eclipses:
            at = eclipse.at
            per_day = 2 * np.pi * at.speed / period_days
            angles = per_day * fold(time_btjd, float(period_days), float(at.epoch_btjd))
            reach = np.arcsin(min(1.3 * (eclipse.hidden_radius + eclipse.covering_radius) / at.separation, 1))
            near = np.flatnonzero(np.abs(angles) < reach + per_day * exposures_days.max() / 2)
            angles = np.clip(angles[near, None] + per_day * exposures_days[near, None] * samples, -np.pi / 2, np.pi / 2)
            change[near] -= eclipse.loss(np.hypot(at.separation * np.sin(angles), at.impact * np.cos(angles))).mean(1)
        return self.dilution * change


@kernel
def covered_share(distances: FloatArray, ratio: float, limb_darkening: LimbDarkening) -> FloatArray:
    """`hidden_light` at each distance between the centres."""
    return np.array([hidden_light(distance, ratio, limb_darkening, RING_COUNT) for distance in distances])


def inject(curve: LightCurve, system: System) -> LightCurve:
    """Add a system's signal to a curve. The centroid moves away from it, by its offset times the light lost."""
    parts = split_into_parts(curve.time_btjd, curve.cadence_days)
    change = system.flux_change(curve.time_btjd, spread_over(parts, [part.cadence_days for part in parts]))
    if centroids := curve.centroids:
        moved = np.interp(centroids.time_btjd, curve.time_btjd, change)
        column_pix, row_pix = (
            centroids.column_pix + system.offset_pix[0] * moved,
            centroids.row_pix + system.offset_pix[1] * moved,
        )
        centroids = replace(centroids, column_pix=column_pix, row_pix=row_pix)
    return replace(curve, flux=(1 + curve.flux) * (1 + change) - 1, centroids=centroids)
