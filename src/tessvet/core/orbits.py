"""Planets and eclipsing binaries, by the quantities that the TSOP-301 truth tables give."""

import math
from dataclasses import dataclass, replace

from tessvet.core import physics
from tessvet.core.ephemeris import Ephemeris


@dataclass(frozen=True, slots=True)
class Conjunction:
    """One body passing in front of the other. Lengths are in radii of the primary star."""

    epoch_btjd: float
    separation: float
    impact: float
    # The angular speed there, over the orbit's mean.
    speed: float


@dataclass(frozen=True, slots=True)
class Planet:
    number: int
    period_days: float
    epoch_btjd: float
    radius_ratio: float
    radius_rearth: float
    impact: float
    a_over_rstar: float
    duration_hours: float
    depth_ppm: float
    insolation_earth: float
    star_radius_rsun: float
    star_mass_msun: float
    teff_k: float
    logg: float
    metallicity: float

    @property
    def transit(self) -> Ephemeris:
        return Ephemeris(self.period_days, self.epoch_btjd, self.duration_hours / 24)


@dataclass(frozen=True, slots=True)
class Binary:
    """A background binary also has a magnitude offset and a position; for one on the target they are NaN."""

    number: int
    period_days: float
    epoch_btjd: float
    impact: float
    periastron_deg: float
    eccentricity: float
    primary_depth_ppm: float
    secondary_depth_ppm: float
    contact_amplitude_ppm: float
    primary_radius_rsun: float
    secondary_radius_rsun: float
    teff_k: float
    logg: float
    magnitude_offset: float = math.nan
    ra_deg: float = math.nan
    dec_deg: float = math.nan

    @property
    def is_background(self) -> bool:
        return not math.isnan(self.magnitude_offset)

    @property
    def radius_ratio(self) -> float:
        return self.secondary_radius_rsun / self.primary_radius_rsun

    @property
    def a_over_primary_radius(self) -> float:
        """The tables give no masses, so the secondary's is taken in proportion to its radius."""
        total_msun = physics.mass_msun(self.logg, self.primary_radius_rsun) * (1 + self.radius_ratio)
        return physics.semi_major_axis_rsun(self.period_days, total_msun) / self.primary_radius_rsun

    def conjunctions(self) -> tuple[Conjunction, Conjunction]:
        """The primary eclipse, at a true anomaly of 90 degrees less the argument of periastron, and the secondary."""
        e, anomaly = self.eccentricity, math.radians(90 - self.periastron_deg)

        def mean_anomaly(true: float) -> float:
            eccentric = math.atan2(math.sqrt(1 - e * e) * math.sin(true), e + math.cos(true))
            return eccentric - e * math.sin(eccentric)

        def at(true: float) -> Conjunction:
            nearness = 1 + e * math.cos(true)
            phase = (mean_anomaly(true) - mean_anomaly(anomaly)) / (2 * math.pi) % 1
            return Conjunction(
                self.epoch_btjd + phase * self.period_days,
                self.a_over_primary_radius * (1 - e * e) / nearness,
                self.impact * (1 + e * math.cos(anomaly)) / nearness,
                nearness**2 / (1 - e * e) ** 1.5,
            )

        return at(anomaly), at(anomaly + math.pi)

    def eclipses(self) -> tuple[Ephemeris, Ephemeris]:
        """Primary and secondary. One that misses has a duration of 0."""

        def eclipse(at: Conjunction) -> Ephemeris:
            days = physics.transit_duration_days(
                self.period_days / at.speed, at.separation, self.radius_ratio, at.impact
            )
            return Ephemeris(self.period_days, at.epoch_btjd, min(days, self.period_days / 3))

        primary, secondary = self.conjunctions()
        return eclipse(primary), eclipse(secondary)

    def with_other_convention(self) -> Binary:
        """The same row, if its argument of periastron is the other star's."""
        return replace(self, periastron_deg=self.periastron_deg + 180)


Body = Planet | Binary
