"""Measure one signal on its light curve, and give the results as columns."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from tessvet.core import physics
from tessvet.core.constants import EARTH_RADII_PER_SOLAR, PIXEL_ARCSEC, SOLAR_RADII_PER_AU, SOLAR_TEFF_K
from tessvet.core.curves import LightCurve, Star
from tessvet.core.ephemeris import Ephemeris
from tessvet.views.measuring import measure
from tessvet.views.measuring.folded import FoldedCentroids, FoldedFlux, fold_centroids, fold_flux
from tessvet.views.row import Row

# Below this the fit follows the noise, and the given ephemeris is the better one.
MIN_FIT_SIGMA = 4
# Neighbours pull the centre of light off the target, so even a transit on the target shifts it by about this much.
CROWDING_OFFSET_PIX = 0.25
# A momentum dump disturbs the pointing for about this long.
DUMP_REACH_DAYS = 0.02


@dataclass(frozen=True)
class Measured:
    """A signal's fit and its single transits. The other measurements are made when first asked for.

    `depth_scale` turns the curve's flux into true relative flux; it is NaN if nothing tells the depth.
    """

    curve: LightCurve
    folded: FoldedFlux
    transits: measure.Transits
    depth_scale: float
    centroid_ephemeris: Ephemeris

    @classmethod
    def of(
        cls, curve: LightCurve, given: Ephemeris, *, depth_ppm: float | None, centroid_ephemeris: Ephemeris | None
    ) -> Self | None:
        """Detrend and fit; None if no good cadence lies in a transit.

        `depth_ppm` scales a curve that has no zero point. Centroids are folded on the fit, or on `centroid_ephemeris`.
        """
        if (folded := fold_flux(curve, given)) is None or (transits := measure.single_transits(folded)) is None:
            return None
        reported_depth = math.nan if depth_ppm is None else depth_ppm / 1e6
        depth_scale = 1.0 if curve.depth_is_known else reported_depth / folded.unit_depth
        return cls(curve, folded, transits, depth_scale, centroid_ephemeris or folded.fit.ephemeris)

    @cached_property
    def secondary(self) -> measure.Secondary:
        return measure.strongest_secondary(self.folded)

    @cached_property
    def centroids(self) -> FoldedCentroids | None:
        return fold_centroids(self.curve.centroids, self.centroid_ephemeris) if self.curve.centroids else None

    @cached_property
    def shift(self) -> measure.CentroidShift | None:
        return measure.centroid_shift(self.folded, self.centroids) if self.centroids else None

    @cached_property
    def geometry(self) -> measure.Geometry:
        """The orbit that the shape implies, at the true depth if that is known."""
        folded = self.folded
        if self.depth_scale > 0:
            folded = replace(folded, fit=replace(folded.fit, depth=folded.unit_depth * self.depth_scale))
        return measure.geometry(folded)

    def fit_columns(self, star: Star) -> Row:
        """All that the fit gives but its ephemeris. Only a significant fit has errors."""
        folded, fit, transits = self.folded, self.folded.fit, self.transits
        row = Row(
            fit_converged=fit.depth > MIN_FIT_SIGMA * fit.depth_err,
            depth_ppm=1e6 * max(fit.depth, 0) * self.depth_scale,
            mes=transits.mes,
            ses=float(transits.sigmas.max()),
            snr=transits.mes * folded.noise_per_cadence / folded.white_noise,
            transit_count=transits.observed_count,
        )
        if row.fit_converged:
            row.period_err_days, row.epoch_err_days = fit.period_err_days, fit.epoch_err_days
            row.duration_err_hours = 24 * fit.duration_err_days
            row.depth_err_ppm = 1e6 * fit.depth_err * self.depth_scale
        if self.depth_scale > 0:
            shape, orbit = self.geometry, measure.orbit_over_star_radius(fit.ephemeris.period_days, star)
            row.radius_ratio, row.impact, row.a_over_rstar = shape.radius_ratio, shape.impact, shape.a_over_rstar
            row.ingress_hours = 24 * shape.ingress_days
            row.planet_radius_rearth = shape.radius_ratio * star.star_radius_rsun * EARTH_RADII_PER_SOLAR
            row.insolation_earth = (star.teff_k / SOLAR_TEFF_K) ** 4 * (SOLAR_RADII_PER_AU / orbit) ** 2
            row.equilibrium_temperature_k = physics.equilibrium_temperature_k(star.teff_k, orbit)
        return row

    def transit_test_columns(self) -> Row:
        """The tests on single transits: odd against even, and how many fall on momentum dumps."""
        difference, error = self.transits.odd_less_even()
        row = Row(diagnostics_source="light_curve", odd_even_sigma=abs(difference) / error)
        if self.curve.dumps_btjd is not None:
            within_days = self.folded.fit.ephemeris.duration_days / 2 + DUMP_REACH_DAYS
            row.momentum_dump_fraction = measure.share_near(self.transits, self.curve.dumps_btjd, within_days)
        return row

    def secondary_columns(self) -> Row:
        if math.isnan((secondary := self.secondary).mes):
            return Row()
        return Row(
            secondary_mes=secondary.mes,
            secondary_phase=secondary.phase,
            secondary_depth_ppm=1e6 * secondary.depth * self.depth_scale,
            secondary_albedo=measure.secondary_albedo(secondary.depth, self.folded),
        )

    def offset_columns(self) -> Row:
        if not (self.curve.centroids and (shift := self.shift) and self.depth_scale > 0):
            return Row()
        error_pix = math.hypot(shift.offset_err_pix, CROWDING_OFFSET_PIX * self.depth_scale)
        return Row(
            centroid_source=self.curve.centroids.source,
            centroid_offset_arcsec=shift.offset_pix / self.depth_scale * PIXEL_ARCSEC,
            centroid_offset_sigma=shift.offset_pix / error_pix,
        )
