"""The light of a limb-darkened transit or eclipse, and what it does to a star's flux and centroid."""

from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import LightCurve
from tessvet.core.orbits import Body, Conjunction

RING_COUNT = 120
DISTANCE_COUNT = 150
LimbDarkening = tuple[float, float]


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
        hidden = covered_share(grid, ratio, self.limb_darkening)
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

    def flux_change(self, time_btjd: FloatArray) -> FloatArray:
        period_days = self.body.period_days
        change = np.zeros(len(time_btjd))
        if self.reflection or self.ellipsoidal:
            cosine = np.cos(2 * np.pi * (time_btjd - self.body.epoch_btjd) / period_days)
            change -= self.reflection * cosine + self.ellipsoidal * (2 * cosine**2 - 1)
        for eclipse in self.eclipses:
            at = eclipse.at
            angle = 2 * np.pi * at.speed * (((time_btjd - at.epoch_btjd) / period_days + 0.5) % 1 - 0.5)
            reach = np.arcsin(min(1.3 * (eclipse.hidden_radius + eclipse.covering_radius) / at.separation, 1))
            near = np.flatnonzero(np.abs(angle) < reach)
            change[near] -= eclipse.loss(np.hypot(at.separation * np.sin(angle[near]), at.impact * np.cos(angle[near])))
        return self.dilution * change


def covered_share(distance: FloatArray, ratio: float, limb_darkening: LimbDarkening) -> FloatArray:
    """The light of a unit disc that a disc of radius `ratio` hides, summed over the rings that it touches."""
    distance = np.maximum(distance, 1e-9)[:, None]
    inner, outer = np.clip(distance - ratio, 0, 1), np.clip(distance + ratio, 0, 1)
    radii = np.maximum(inner + (outer - inner) * (np.arange(RING_COUNT) + 0.5) / RING_COUNT, 1e-9)
    half_angles = np.arccos(np.clip((radii**2 + distance**2 - ratio**2) / (2 * radii * distance), -1, 1))
    to_limb = 1 - np.sqrt(1 - np.minimum(radii, 1) ** 2)
    linear, quadratic = limb_darkening
    intensity = 1 - linear * to_limb - quadratic * to_limb**2
    hidden = (2 * half_angles * radii * intensity).mean(axis=1) * (outer - inner)[:, 0]
    share: FloatArray = hidden / (np.pi * (1 - linear / 3 - quadratic / 6))
    return share


def inject(curve: LightCurve, system: System) -> LightCurve:
    """Add a system's signal to a curve. The centroid moves away from it, by its offset times the light lost."""
    change = system.flux_change(curve.time_btjd)
    if centroids := curve.centroids:
        moved = np.interp(centroids.time_btjd, curve.time_btjd, change)
        column_pix, row_pix = (
            centroids.column_pix + system.offset_pix[0] * moved,
            centroids.row_pix + system.offset_pix[1] * moved,
        )
        centroids = replace(centroids, column_pix=column_pix, row_pix=row_pix)
    return replace(curve, flux=(1 + curve.flux) * (1 + change) - 1, centroids=centroids)
