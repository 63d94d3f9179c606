"""The columns of a list of candidates or known objects that describe each row's star."""

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.constants import SOLAR_LOGG
from tessvet.core.curves import STAR_RANGES
from tessvet.errors import InputError
from tessvet.spoc.tables.cells import names_in, plain, read_degrees
from tessvet.spoc.text_table import TextTable

# A bare `radius` or `mass` may be the planet's.
_STAR_NAMES = {
    "ra_deg": "ra_deg, ra, TIC Right Ascension",
    "dec_deg": "dec_deg, dec, TIC Declination",
    "pm_ra_mas_yr": "pm_ra_mas_yr, pm_ra, st_pmra, sy_pmra",
    "pm_dec_mas_yr": "pm_dec_mas_yr, pm_dec, st_pmdec, sy_pmdec",
    "tess_mag": "tess_mag, tmag, tess_magnitude, st_tmag, sy_tmag, TMag Value",
    "teff_k": "teff_k, teff, st_teff, tce_steff, star_teff, stellar_teff, Stellar Eff Temp (K), "
    "Effective Temperature Value",
    "star_radius_rsun": "star_radius_rsun, star_radius, stellar_radius_rsun, stellar_radius, radius_rsun, rstar, "
    "rstar_rsun, st_rad, tce_sradius, Star Radius Value",
    "logg": "logg, logg_cgs, st_logg, tce_slogg, star_logg, stellar_logg, Stellar log(g) (cm/s^2), "
    "Surface Gravity Value",
    "metallicity": "metallicity, feh, mh, st_met, tce_smet, Stellar Metallicity",
}
_STAR_UNITS = {"star_radius_rsun": ("solRad", "rsun", "rsol", "solarradius"), "ra_deg": ("deg", "degrees")}
_MASS_NAMES = names_in("star_mass_msun, star_mass, stellar_mass_msun, stellar_mass, mass_msun, mstar, st_mass")
# Lists write 0 for one of these that is not known.
_NEVER_ZERO = ("tess_mag", "teff_k", "star_radius_rsun", "logg")


def read_stars(table: TextTable) -> dict[str, FloatArray]:
    """Each row's values under the field names of `Star`, with NaN for the unknown. Takes a `lenient` table."""
    stars = _sexagesimal_positions(table)
    stars |= {field: _values(table, field) for field in _STAR_NAMES if field not in stars}
    with np.errstate(all="ignore"):
        from_mass = SOLAR_LOGG + np.log10(table.numbers(*_MASS_NAMES) / stars["star_radius_rsun"] ** 2)
    low, high = STAR_RANGES["logg"]
    stars["logg"] = np.where(np.isnan(stars["logg"]) & (from_mass > low) & (from_mass < high), from_mass, stars["logg"])
    return stars


def _sexagesimal_positions(table: TextTable) -> dict[str, FloatArray]:
    """Positions such as 21:14:56.88 and -55:52:18.7; nothing if the table has none.

    A spreadsheet turns some such cells into fractions of a day, so a plain number among them is no position.
    """
    ra_deg, dec_deg = (
        np.array([read_degrees(cell, degrees_per_unit=unit) for cell in table.texts(*names_in(_STAR_NAMES[field]))])
        for field, unit in (("ra_deg", 15), ("dec_deg", 1))
    )
    if np.isnan(ra_deg).all() and np.isnan(dec_deg).all():
        return {}
    whole = (ra_deg >= 0) & (ra_deg < 360) & (np.abs(dec_deg) <= 90)
    return {"ra_deg": np.where(whole, ra_deg, np.nan), "dec_deg": np.where(whole, dec_deg, np.nan)}


def _values(table: TextTable, field: str) -> FloatArray:
    if (column := table.find(*names_in(_STAR_NAMES[field]))) is None:
        return np.full(len(table), np.nan)
    unit = table.units.get(plain(column), "")
    if plain(unit) and field in _STAR_UNITS and plain(unit) not in map(plain, _STAR_UNITS[field]):
        raise InputError(table.name, f"its column {column} is in {unit}; give it in {_STAR_UNITS[field][0]}")
    values, (low, high) = table.numbers(column), STAR_RANGES[field]
    if field in _NEVER_ZERO:
        values = np.where(values == 0, np.nan, values)
    return table.only_valid(column, values, (values > low) & (values < high), f"from {round(low, 3) + 0:g} to {high:g}")
