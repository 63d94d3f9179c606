"""Orbits and stars, in solar units."""

import math

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.constants import SOLAR_LOGG, SOLAR_RADII_PER_AU, TESS_WAVELENGTH_M, YEAR_DAYS


def mass_msun(logg: float, radius_rsun: float) -> float:
    return float(10 ** (logg - SOLAR_LOGG) * radius_rsun**2)


def semi_major_axis_rsun(period_days: float, total_mass_msun: float) -> float:
    return float(SOLAR_RADII_PER_AU * (total_mass_msun * (period_days / YEAR_DAYS) ** 2) ** (1 / 3))


def transit_duration_days(period_days: float, a_over_rstar: float, radius_ratio: float = 0, impact: float = 0) -> float:
    """The time from first to last contact on a circular orbit; 0 if the discs never touch."""
    half_chord = math.sqrt(max((1 + radius_ratio) ** 2 - impact**2, 0))
    return period_days / math.pi * math.asin(min(half_chord / a_over_rstar, 1))


def surface_brightness(teff_k: float) -> float:
    """The surface brightness of a black body in the TESS band, in arbitrary units."""
    return 1 / math.expm1(min(0.014388 / (TESS_WAVELENGTH_M * teff_k), 700))


def equilibrium_temperature_k(teff_k: float, a_over_rstar: float) -> float:
    """A planet's temperature at an albedo of 0.3 with the heat spread evenly, as DV has it."""
    return float(teff_k * 0.7**0.25 / math.sqrt(2 * a_over_rstar))


def flux_e_per_s(tess_mag: float) -> float:
    return float(15_000 * 10 ** (-0.4 * (tess_mag - 10)))


def robust_sigma(values: FloatArray) -> float:
    """The standard deviation that the median absolute deviation implies."""
    return float(1.4826 * np.median(np.abs(values - np.median(values))))
