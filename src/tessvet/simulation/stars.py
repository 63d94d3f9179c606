"""Stars as TESS sees them: noise, variability, gaps, momentum dumps and scattered light."""

import math

import numpy as np
from numpy.random import Generator

from tessvet.core import physics
from tessvet.core.arrays import FloatArray
from tessvet.core.constants import SECTOR_DAYS, SOLAR_LOGG, SPACECRAFT_ORBIT_DAYS, TWO_MINUTES_DAYS
from tessvet.core.curves import Centroids, LightCurve, Star
from tessvet.core.sectors import sector_dates_btjd

SETTLING_DAYS = 0.8  # from a sector's scheduled start to its first good cadence
MAX_SECTOR = 240  # the last that ends before limits.LAST_BTJD
# The main sequence: mass in Suns against radius in Suns and temperature in K.
_MASSES = (0.08, 0.15, 0.3, 0.5, 0.7, 0.85, 1.0, 1.2, 1.5, 2.0, 3.0)
_RADII = (0.1, 0.18, 0.31, 0.48, 0.67, 0.8, 1.0, 1.25, 1.55, 1.85, 2.4)
_TEMPERATURES = (2400, 3000, 3350, 3750, 4450, 5150, 5770, 6200, 6900, 8700, 11500)


def log_uniform(random: Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def dwarf(mass_msun: float) -> tuple[float, float]:
    """Radius in Suns and temperature in K."""
    return float(np.interp(mass_msun, _MASSES, _RADII)), float(np.interp(mass_msun, _MASSES, _TEMPERATURES))


def draw_star(random: Generator) -> Star:
    """A 2-minute target: mostly Sun-like, with M dwarfs, A stars and evolved stars."""
    mass = (
        random.uniform(0.12, 0.65) if random.random() < 0.17 else float(np.clip(random.lognormal(0.03, 0.28), 0.6, 3))
    )
    radius, teff_k = dwarf(mass)
    if mass > 0.9:
        swelling = log_uniform(random, 1.5, 5) if random.random() < 0.06 else 1 + random.exponential(0.15)
        radius, teff_k = radius * swelling, teff_k / swelling**0.15
    return Star(
        ra_deg=random.uniform(0, 360),
        dec_deg=math.degrees(math.asin(random.uniform(-1, 1))),
        pm_ra_mas_yr=random.normal(0, 35 / mass**1.5),
        pm_dec_mas_yr=random.normal(0, 35 / mass**1.5),
        tess_mag=float(np.clip(random.normal(10.2 + 5 * max(0.7 - mass, 0), 1.5), 5, 15.5)),
        teff_k=teff_k * random.lognormal(0, 0.03),
        star_radius_rsun=radius,
        logg=SOLAR_LOGG + math.log10(mass / radius**2),
        metallicity=random.normal(0, 0.2) if random.random() < 0.3 else math.nan,
        crowding=1 - min(log_uniform(random, 0.001, 0.3), 0.6),
    )


def synthetic_curve(random: Generator, tic_id: int, sector: int) -> LightCurve:
    """A sector of a star with instrumental noise only. `variability` gives it a life of its own."""
    star = draw_star(random)
    start_btjd = sector_dates_btjd(sector)[0] + SETTLING_DAYS
    days = np.arange(0, SECTOR_DAYS - 1, TWO_MINUTES_DAYS)
    dump_days = np.arange(1, 12) * (2.5 + 0.125 * (sector % 8))
    good = (np.abs(days - 13.2) > random.uniform(0.5, 1.3)) & (random.random(len(days)) > 0.004)
    if random.random() < 0.25:
        good &= np.abs(days - random.uniform(1, 25)) > random.uniform(0.2, 1.5)
    for dump_day in dump_days:
        good &= np.abs(days - dump_day) > 0.006
    days = days[good]
    electrons = physics.flux_e_per_s(star.tess_mag) * 96
    noise = math.hypot(math.sqrt(electrons + 6e5) / electrons, 1e-4)
    flux = random.normal(0, noise, len(days)) + red_noise(random, days, noise * log_uniform(random, 0.02, 0.2), 0.05)
    jitter_pix = red_noise(random, days, 0.002, 0.03), red_noise(random, days, 0.002, 0.03)
    for dump_day in dump_days:
        flux -= noise * random.exponential(0.5) * np.exp(-np.abs(days - dump_day) / 0.03)
    if random.random() < 0.4:  # Earth and Moon light at the ends of the orbits, with its daily ripple
        glow = np.exp(-((12.7 - days) % SPACECRAFT_ORBIT_DAYS) / random.uniform(0.3, 1.2))
        flux += noise * glow * (random.normal(0, 2) + random.normal(0, 1.5) * np.sin(2 * np.pi * days))
        flux += random.normal(0, noise, len(days)) * glow
    spikes = random.random(len(days)) < 0.001
    flux[spikes] += noise * random.uniform(4, 15, np.count_nonzero(spikes))
    column_pix, row_pix = (jitter + random.normal(0, 0.8 * noise, len(days)) for jitter in jitter_pix)
    time_btjd = start_btjd + days
    return LightCurve(
        tic_id,
        time_btjd,
        flux,
        sectors=(sector,),
        centroids=Centroids(time_btjd, column_pix, row_pix, "moment"),
        dumps_btjd=start_btjd + dump_days[dump_days < days[-1]],
        star=star,
        camera=int(random.integers(1, 5)),
        ccd=int(random.integers(1, 5)),
    )


def red_noise(random: Generator, days: FloatArray, sigma: float, timescale_days: float) -> FloatArray:
    nodes = np.arange(days[0], days[-1] + 2 * timescale_days, timescale_days)
    return np.interp(days, nodes, random.normal(0, sigma, len(nodes)))
