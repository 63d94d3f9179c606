"""A signal's measurements as the columns of its row."""

import math

from tessvet.core import physics
from tessvet.core.constants import (
    EARTH_RADII_PER_SOLAR,
    MINUTES_PER_DAY,
    PIXEL_ARCSEC,
    SOLAR_RADII_PER_AU,
    SOLAR_TEFF_K,
)
from tessvet.core.curves import Star
from tessvet.views.measuring import measure
from tessvet.views.measuring.aliases import preferred_period_days, shortest_period_days
from tessvet.views.measuring.measured import Measured
from tessvet.views.row import Row, first_known

# Neighbours pull the centre of light off the target, so even a transit on the target shifts it by about this much.
CROWDING_OFFSET_PIX = 0.25
# A momentum dump disturbs the pointing for about this long.
DUMP_REACH_DAYS = 0.02


def strength_columns(measured: Measured) -> Row:
    """What can be said of any fit, however weak."""
    folded, transits = measured.folded, measured.transits
    return Row(
        fit_converged=folded.is_significant,
        mes=transits.mes,
        ses=float(transits.sigmas.max()),
        snr=transits.mes * folded.red_factor,
        transit_count=transits.observed_count,
        siblings_removed=len(measured.siblings),
    )


def fit_columns(measured: Measured, star: Star) -> Row:
    """All that a significant fit gives, but for the ephemeris that the row adopts."""
    fit, timing, given = measured.folded.fit, measured.timing, measured.prediction
    # Times that wander make the mean ephemeris less certain than the fit to the straightened fold says.
    wander_days = timing.amplitude_days / math.sqrt(2) if timing.varies else 0.0
    orbits = float(measured.transits.numbers.std()) or 1.0
    per_transit = 1 / math.sqrt(len(measured.transits.numbers))
    row = Row(
        depth_ppm=1e6 * fit.depth * measured.depth_scale,
        depth_err_ppm=1e6 * fit.depth_err * measured.depth_scale,
        duration_err_hours=24 * fit.duration_err_days,
        fit_epoch_btjd=fit.ephemeris.epoch_btjd,
        fit_epoch_err_days=math.hypot(fit.epoch_err_days, wander_days * per_transit),
        ephemeris_shift_hours=24
        * (fit.ephemeris.epoch_btjd - given.ephemeris.near(fit.ephemeris.epoch_btjd).epoch_btjd),
    )
    if not math.isnan(fit.period_err_days):
        row.fit_period_days = fit.ephemeris.period_days
        row.fit_period_err_days = math.hypot(fit.period_err_days, wander_days * per_transit / orbits)
    if given.has_period:
        row.suggested_period_days = preferred_period_days(measured.folded, measured.transits, timing)
    else:
        row.min_period_days = shortest_period_days(measured.folded)
    return first_known(row, _body_columns(measured, star)) if measured.depth_scale > 0 else row


def transit_test_columns(measured: Measured) -> Row:
    """The tests on single transits: odd against even, their times, and how many fall on momentum dumps."""
    timing, (difference, error) = measured.timing, measured.transits.odd_less_even()
    row = Row(
        diagnostics_source="light_curve",
        odd_even_sigma=abs(difference) / error,
        odd_even_timing_minutes=MINUTES_PER_DAY * abs(timing.odd_less_even_days),
        odd_even_timing_sigma=timing.odd_even_sigma,
        timing_variation_sigma=timing.sigma,
        timing_variation_minutes=MINUTES_PER_DAY * timing.amplitude_days if timing.varies else None,
    )
    if (dumps_btjd := measured.curve.dumps_btjd) is not None:
        within_days = measured.folded.fit.ephemeris.duration_days / 2 + DUMP_REACH_DAYS
        row.momentum_dump_fraction = measure.share_near(measured.transits, dumps_btjd, within_days)
    return row


def secondary_columns(measured: Measured) -> Row:
    """Empty where no other phase was seen, or where there is no period to give a phase."""
    if math.isnan((secondary := measured.secondary).mes) or not measured.prediction.has_period:
        return Row()
    # The box's mean includes ingress and egress, so the depth is fitted as the transit's is.
    depth, _ = measure.dip_at(measured.folded, secondary.phase)
    return Row(
        secondary_mes=secondary.mes,
        secondary_phase=secondary.phase,
        secondary_depth_ppm=1e6 * depth * measured.depth_scale,
        secondary_albedo=measured.albedo(depth) if measured.folded.is_significant else None,
    )


def offset_columns(measured: Measured) -> Row:
    """Empty without a significant depth, since the offset is the centroid's shift over that."""
    centroids, scale = measured.curve.centroids, measured.depth_scale
    if not (centroids and measured.folded.is_significant and scale > 0 and (shift := measured.shift)):
        return Row()
    error_pix = math.hypot(shift.offset_err_pix, CROWDING_OFFSET_PIX * scale)
    return Row(
        centroid_source=centroids.source,
        centroid_offset_arcsec=shift.offset_pix / scale * PIXEL_ARCSEC,
        centroid_offset_err_arcsec=error_pix / scale * PIXEL_ARCSEC,
        centroid_offset_sigma=shift.offset_pix / error_pix,
    )


def _body_columns(measured: Measured, star: Star) -> Row:
    shape, earths = measured.geometry, star.star_radius_rsun * EARTH_RADII_PER_SOLAR
    row = Row(
        radius_ratio=shape.radius_ratio,
        radius_ratio_err=shape.radius_ratio_err,
        planet_radius_rearth=shape.radius_ratio * earths,
        planet_radius_err_rearth=shape.radius_ratio_err * earths,
        planet_radius_max_rearth=shape.radius_ratio_max * earths,
        impact=shape.impact,
        impact_err=shape.impact_err,
        grazing_probability=shape.grazing_probability,
        ingress_hours=24 * shape.ingress_days,
    )
    if measured.prediction.has_period:
        orbit = measure.orbit_over_star_radius(measured.folded.fit.ephemeris.period_days, star)
        row.a_over_rstar = shape.a_over_rstar
        row.insolation_earth = (star.teff_k / SOLAR_TEFF_K) ** 4 * (SOLAR_RADII_PER_AU / orbit) ** 2
        row.equilibrium_temperature_k = physics.equilibrium_temperature_k(star.teff_k, orbit)
    return row
