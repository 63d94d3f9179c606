"""Draw planets and binaries whose TCEs resemble those of a real sector."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from tessvet.core import physics
from tessvet.core.arrays import FloatArray
from tessvet.core.constants import (
    EARTH_RADII_PER_SOLAR,
    PIXEL_ARCSEC,
    SOLAR_RADII_PER_AU,
    SOLAR_TEFF_K,
    TWO_MINUTES_DAYS,
)
from tessvet.core.curves import LightCurve, Star
from tessvet.core.limb_darkening import LimbDarkening
from tessvet.core.orbits import Binary, Conjunction, Planet
from tessvet.core.vocabulary import Label
from tessvet.simulation.signals import Eclipse, System
from tessvet.simulation.stars import draw_star, dwarf, log_uniform
from tessvet.views.measuring.binning import point_noise
from tessvet.views.measuring.photometry import split_into_parts

MAX_PLANET_RADIUS_REARTH = 22
JUPITER_MASS_MSUN = 0.00095
LONG_PERIOD_SHARE = 0.22
ULTRA_SHORT_SHARE = 0.1
GRAZING_SHARE = 0.06
TIMING_VARIATION_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Target:
    """What a draw needs to know of the light curve. `noise_per_day` is the error of the mean flux over a day.

    With `any_period`, some orbits are so long that the data hold only one or two of their transits. With `giants`,
    every planet is a giant, and as many graze as geometry has it.
    """

    star: Star
    time_btjd: FloatArray
    observed_days: float
    noise_per_day: float
    any_period: bool = False
    giants: bool = False

    @classmethod
    def of(cls, curve: LightCurve, *, any_period: bool = False) -> Target:
        parts = split_into_parts(curve.time_btjd, curve.cadence_days)
        days = np.array([len(curve.flux[part.rows]) * part.cadence_days for part in parts])
        noises = np.array([point_noise(curve.flux[part.rows]) * math.sqrt(part.cadence_days) for part in parts])
        noise_per_day = 1.2 / math.sqrt(np.average(np.fmax(noises, 1e-8) ** -2.0, weights=days))
        return cls(curve.star, curve.time_btjd, float(days.sum()), noise_per_day, any_period)

    @property
    def two_minute_noise(self) -> float:
        return self.noise_per_day / 1.2 / math.sqrt(TWO_MINUTES_DAYS)

    def depth_for(self, snr: float, period_days: float, duration_days: float) -> float:
        """The depth at which the transits in the data, of which there is at least one, reach this ratio."""
        return snr * self.noise_per_day / math.sqrt(max(self.observed_days / period_days, 1) * max(duration_days, 1e-3))

    def draw_epoch(self, random: Generator) -> float:
        """A time in the data, so that no draw is wasted on a body that never transits in them."""
        return float(random.choice(self.time_btjd) + random.uniform(-0.01, 0.01))

    def draw_long_period(self, random: Generator) -> float | None:
        """For a share of the draws, a period that gives few transits."""
        is_long = self.any_period and random.random() < LONG_PERIOD_SHARE
        return (
            9 * math.sqrt(self.observed_days / 25) * log_uniform(random, 1, 5) ** random.uniform(1, 2)
            if is_long
            else None
        )


def draw_systems(random: Generator, kind: str, target: Target) -> list[System]:
    """What eclipses a star of this kind: planet, binary, background_binary, or none."""
    if kind == Label.PLANET:
        return draw_planets(random, target)
    if kind == Label.BINARY:
        return [draw_binary(random, target)]
    return [draw_background_binary(random, target)] if kind == Label.BACKGROUND_BINARY else []


def draw_planets(random: Generator, target: Target) -> list[System]:
    """A giant alone, or one to five smaller planets near the limit of detection."""
    offset_pix, long_days = _on_target_offset(random), target.draw_long_period(random)
    if random.random() < (0.22 if target.any_period else 0.36) or target.giants:
        period_days = long_days or float(np.clip(random.lognormal(math.log(3.4), 0.65), 0.6, 18))
        typical_rearth = max(15.5 - 4 * math.log10(period_days), 11)
        radius_rearth = float(np.clip(random.normal(typical_rearth, 2.6), 7, MAX_PLANET_RADIUS_REARTH))
        return [_planet(random, target, 1, period_days, radius_rearth, offset_pix)]
    count = random.choice([1, 2, 3, 5], p=[0.68, 0.2, 0.1, 0.02])
    if random.random() < ULTRA_SHORT_SHARE:
        periods_days = [log_uniform(random, 0.22, 1)]
    else:
        periods_days = [long_days or float(np.clip(random.lognormal(math.log(4.6 / count**0.5), 0.8), 0.5, 22))]
    while len(periods_days) < count:
        near_resonance = random.choice([1.5, 2]) * random.uniform(1.008, 1.04)
        ratio = near_resonance if random.random() < 0.3 else random.uniform(1.4, 3.2)
        periods_days.append(periods_days[-1] / ratio if periods_days[0] == long_days else periods_days[-1] * ratio)
    return [_planet(random, target, number, days, None, offset_pix) for number, days in enumerate(periods_days, 1)]


def _planet(
    random: Generator,
    target: Target,
    number: int,
    period_days: float,
    radius_rearth: float | None,
    offset_pix: tuple[float, float],
) -> System:
    star = target.star
    # The catalogue's star is not quite the real one.
    star_radius = star.star_radius_rsun * random.lognormal(0, 0.06)
    mass = physics.mass_msun(star.logg, star.star_radius_rsun) * random.lognormal(0, 0.12)
    orbit = max(physics.semi_major_axis_rsun(period_days, mass) / star_radius, 2.0)
    earths_per_star = star_radius * EARTH_RADII_PER_SOLAR
    if radius_rearth is None:
        snr = 6.5 * log_uniform(random, 1, 4) ** random.uniform(1, 2)
        depth = target.depth_for(snr, period_days, 0.8 * period_days / (math.pi * orbit))
        radius_rearth = float(np.clip(math.sqrt(depth) * earths_per_star, 0.5, random.uniform(10, 18)))
    ratio = min(radius_rearth / earths_per_star, random.uniform(0.2, 0.32))
    impact = random.uniform(0.88, 1 + 0.5 * ratio) if random.random() < GRAZING_SHARE else random.uniform(0, 0.9)
    if target.giants:
        impact = random.uniform(0, 1 + 0.7 * ratio)
    # An eccentric orbit changes the speed at transit, and with it the duration.
    speed = random.lognormal(0, 0.2 if period_days > 5 else 0.04)
    epoch_btjd = target.draw_epoch(random)
    transit = Eclipse(Conjunction(epoch_btjd, orbit, impact, speed), 1, ratio, 1, _limb_darkening(random))
    day_side_k = star.teff_k / math.sqrt(orbit) * random.uniform(0.68, 0.92)
    thermal = physics.surface_brightness(day_side_k) / physics.surface_brightness(star.teff_k)
    glow = ratio**2 * (thermal + random.uniform(0, 0.3) / orbit**2)
    occultation = Eclipse(Conjunction(epoch_btjd + period_days / 2, orbit, impact, 1), ratio, 1, glow, (0, 0))
    planet_msun = JUPITER_MASS_MSUN * log_uniform(random, 0.3, 10) * min(radius_rearth / 11, 1) ** 3
    planet = Planet(
        *(number, period_days, epoch_btjd, ratio, ratio * earths_per_star, impact, orbit),
        24 * physics.transit_duration_days(period_days / speed, orbit, ratio, impact),
        1e6 * transit.depth,
        (star.teff_k / SOLAR_TEFF_K) ** 4 * (SOLAR_RADII_PER_AU / orbit) ** 2,
        *(star_radius, mass, star.teff_k, star.logg, 0.0),
    )
    ellipsoidal = 1.2 * planet_msun / mass / orbit**3
    dilution = random.lognormal(0, 0.15 if target.any_period else 0.05)  # full-frame photometry is less well corrected
    system = System(planet, (transit, occultation), 0.45 * glow, ellipsoidal, dilution, offset_pix)
    if target.any_period and period_days > 2 and random.random() < TIMING_VARIATION_SHARE:
        late_days = planet.transit.duration_days * log_uniform(random, 0.02, 0.5)
        return replace(system, timing_variation_days=(late_days, period_days * log_uniform(random, 6, 100)))
    return system


def draw_binary(random: Generator, target: Target) -> System:
    system = _binary(random, target.star, target)
    return replace(system, dilution=min(random.lognormal(0, 0.07), 1.05), offset_pix=_on_target_offset(random))


def draw_background_binary(random: Generator, target: Target) -> System:
    """A neighbour's eclipses, diluted to the depth of a planet's."""
    system = _binary(random, draw_star(random), target)
    assert isinstance(system.body, Binary)
    primary = system.body.eclipses()[0]
    wanted_depth = target.depth_for(log_uniform(random, 8, 200), primary.period_days, primary.duration_days / 2)
    dilution = min(wanted_depth / max(system.eclipses[0].depth, 1e-6), 0.4)
    column_pix, row_pix = _offset(random, log_uniform(random, 0.25, 3.5))
    degrees_per_pix = PIXEL_ARCSEC / 3600
    body = replace(
        system.body,
        magnitude_offset=2.5 * math.log10(1 / dilution - 1),
        ra_deg=target.star.ra_deg + column_pix * degrees_per_pix / math.cos(math.radians(target.star.dec_deg)),
        dec_deg=target.star.dec_deg + row_pix * degrees_per_pix,
    )
    return replace(system, body=body, dilution=dilution, offset_pix=(column_pix, row_pix))


def _binary(random: Generator, star: Star, target: Target) -> System:
    radius, mass = star.star_radius_rsun, physics.mass_msun(star.logg, star.star_radius_rsun)
    if is_twin := random.random() < 0.25:  # near twins, which a search finds at half the period
        mass_ratio = 1 - random.uniform(0, 0.35) ** 2
        other_radius, other_teff_k = radius * mass_ratio, star.teff_k * mass_ratio**0.6
    else:
        mass_ratio = random.uniform(min(0.1 / mass, 0.9), 1)
        other_radius, other_teff_k = dwarf(mass_ratio * mass)
        other_radius, other_teff_k = min(other_radius * random.uniform(1, 1.15), radius), min(other_teff_k, star.teff_k)
    ratio = other_radius / radius
    long_days = target.draw_long_period(random) if random.random() < 0.5 else None
    period_days = long_days or float(np.clip(random.lognormal(math.log(2.6), 1.05), 0.22, 30))
    binary = Binary(
        1, period_days, 0, 0, random.uniform(0, 360), 0, 0, 0, 0, radius, other_radius, star.teff_k, star.logg
    )
    # Stars closer than this would have merged.
    period_days *= max(1.25 * (1 + ratio) / binary.a_over_primary_radius, 1) ** 1.5
    binary = replace(binary, period_days=period_days, epoch_btjd=target.draw_epoch(random))
    orbit = binary.a_over_primary_radius
    eccentric = orbit > 7 and random.random() < 0.55  # tides make close orbits round
    eccentricity = random.uniform(0, min(0.65, 1 - 5 / orbit)) if eccentric else 0.0
    if is_twin and orbit > 5 and random.random() < 0.5:  # only the spacing of its eclipses gives such a pair away
        eccentricity = log_uniform(random, 0.004, 0.1)
    binary = replace(binary, eccentricity=eccentricity, impact=random.uniform(0, 1 + 0.85 * ratio))
    light_ratio = ratio**2 * physics.surface_brightness(other_teff_k) / physics.surface_brightness(star.teff_k)
    first, second = binary.conjunctions()
    primary = Eclipse(first, 1, ratio, 1 / (1 + light_ratio), _limb_darkening(random))
    secondary = Eclipse(second, ratio, 1, light_ratio / (1 + light_ratio), _limb_darkening(random))
    ellipsoidal = min(random.uniform(0.9, 1.5) * mass_ratio / orbit**3, 0.15)
    reflection = random.uniform(0.1, 0.6) * (ratio / orbit) ** 2 * (1 - light_ratio / ratio**2)
    depths_ppm = {"primary_depth_ppm": 1e6 * primary.depth, "secondary_depth_ppm": 1e6 * secondary.depth}
    binary = replace(binary, contact_amplitude_ppm=1e6 * ellipsoidal, **depths_ppm)  # type: ignore[arg-type]
    return System(binary, (primary, secondary), reflection, ellipsoidal)


def _limb_darkening(random: Generator) -> LimbDarkening:
    return random.uniform(0.15, 0.5), random.uniform(0.15, 0.35)


def _on_target_offset(random: Generator) -> tuple[float, float]:
    """Neighbours and the sky pull the centre of light off the target, so its own dips move the centroid a little."""
    return _offset(random, min(random.lognormal(math.log(0.06), 1.1), 1.0))


def _offset(random: Generator, length_pix: float) -> tuple[float, float]:
    angle = random.uniform(0, 2 * math.pi)
    return length_pix * math.cos(angle), length_pix * math.sin(angle)
