"""Fill in what a row lacks about its star, from the star's other rows and from the lists. No score ever sees it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tessvet.catalogue.columns import filled, numbers
from tessvet.core import physics
from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.constants import EARTH_RADII_PER_SOLAR, SOLAR_RADII_PER_AU, SOLAR_TEFF_K
from tessvet.labels.known import listed_on, newest_first
from tessvet.labels.rows import read_rows
from tessvet.spoc.known_lists import KnownList

# Values that are taken together, under the name that `star_filled_from` gives them.
GROUPS = {
    "position": ("ra_deg", "dec_deg"),
    "proper_motion": ("pm_ra_mas_yr", "pm_dec_mas_yr"),
    **{name: (name,) for name in ("tess_mag", "teff_k", "star_radius_rsun", "logg", "metallicity")},
}


@dataclass(frozen=True, slots=True)
class _StarRow:
    tce_id: str
    tic_id: int | None
    simulated: bool | None
    last_sector: int | None
    star_source: str | None
    star_filled_from: str | None


# For each star, its values of one group and the name of their source. A simulation is another star.
_Donors = dict[tuple[int | None, bool], tuple[list[float], str]]


def with_stars_of_other_rows(catalogue: pa.Table, other_runs: pa.Table) -> pa.Table:
    """Take each missing value from the latest row of the same star that has it from its own files."""
    table = pa.concat_tables([catalogue, other_runs])
    rows = read_rows(table, _StarRow)
    order = sorted(range(len(rows)), key=lambda index: (rows[index].last_sector or 0, rows[index].tce_id))
    donors: dict[str, _Donors] = defaultdict(dict)
    for group in GROUPS:
        values = _values(table, group)
        known, listed = np.isfinite(values.sum(axis=1)).tolist(), values.tolist()
        for index in order:
            row = rows[index]
            if known[index] and row.tic_id and f"{group}:" not in (row.star_filled_from or ""):
                donors[group][row.tic_id, bool(row.simulated)] = listed[index], row.tce_id
    return _with_donated(catalogue, donors, "other_tce")


def with_stars_of_lists(catalogue: pa.Table, lists: Sequence[KnownList]) -> pa.Table:
    """Take each missing value from the newest list that has it for the row's own star."""
    lists = newest_first(lists)
    donors: dict[str, _Donors] = defaultdict(dict)
    for tic_id in set(catalogue["tic_id"].drop_null().to_pylist()):
        for known, source in listed_on(tic_id, lists):
            for group, names in GROUPS.items():
                if all(map(math.isfinite, values := [getattr(known.star, name) for name in names])):
                    donors[group].setdefault((tic_id, False), (values, source.name))
    return _with_donated(catalogue, donors, "known_list")


def _values(table: pa.Table, group: str) -> FloatArray:
    return np.column_stack([numbers(table, name) for name in GROUPS[group]])


def _with_donated(catalogue: pa.Table, donors: dict[str, _Donors], radius_source: str) -> pa.Table:
    rows = read_rows(catalogue, _StarRow)
    origins = [[row.star_filled_from] if row.star_filled_from else [] for row in rows]
    columns: dict[str, object] = {}
    given = {group: np.zeros(len(rows), bool) for group in GROUPS}
    for group, by_star in donors.items():
        values = _values(catalogue, group)
        for index in np.flatnonzero(np.isnan(values).any(axis=1)).tolist():
            if donor := by_star.get((rows[index].tic_id, bool(rows[index].simulated))):
                values[index], given[group][index] = donor[0], True
                origins[index].append(f"{group}: {donor[1]}")
        columns |= dict(zip(GROUPS[group], values.T, strict=True))
    has_new_radius = given["star_radius_rsun"]
    columns["star_filled_from"] = ["; ".join(names) or None for names in origins]
    columns["star_source"] = [
        radius_source if new else r.star_source for r, new in zip(rows, has_new_radius, strict=True)
    ]
    return _with_planet_sizes(filled(catalogue, columns), has_new_radius, has_new_radius | given["teff_k"])


def _with_planet_sizes(catalogue: pa.Table, has_new_radius: BoolArray, has_new_light: BoolArray) -> pa.Table:
    """Redo the planet's radius and temperature. They were empty, or assumed that the star is the Sun."""
    star_radius_rsun = numbers(catalogue, "star_radius_rsun")
    star_radius_rearth = EARTH_RADII_PER_SOLAR * star_radius_rsun
    sizes = {
        "planet_radius_rearth": star_radius_rearth * numbers(catalogue, "radius_ratio"),
        "planet_radius_err_rearth": star_radius_rearth * numbers(catalogue, "radius_ratio_err"),
    }
    columns = {name: np.where(has_new_radius, values, numbers(catalogue, name)) for name, values in sizes.items()}
    insolations, temperatures_k = (
        numbers(catalogue, name).copy() for name in ("insolation_earth", "equilibrium_temperature_k")
    )
    for index, teff_k, orbit in _orbits(catalogue, has_new_light):
        insolations[index] = (teff_k / SOLAR_TEFF_K) ** 4 * (SOLAR_RADII_PER_AU / orbit) ** 2
        temperatures_k[index] = physics.equilibrium_temperature_k(teff_k, orbit)
    return filled(catalogue, columns | {"insolation_earth": insolations, "equilibrium_temperature_k": temperatures_k})


def _orbits(catalogue: pa.Table, wanted: BoolArray) -> Iterator[tuple[int, float, float]]:
    """The row, the star's temperature and the orbit over the star's radius, for the wanted rows that have them."""
    names = ("period_days", "teff_k", "star_radius_rsun", "logg")
    values = np.column_stack([numbers(catalogue, name) for name in names])
    for index in np.flatnonzero(wanted & (values[:, :3] > 0).all(axis=1)).tolist():
        period_days, teff_k, radius_rsun, logg = values[index].tolist()
        # With no gravity to go by, the star is a dwarf, whose mass is about its radius in solar units.
        mass_msun = physics.mass_msun(logg, radius_rsun) if 0 < logg < 10 else min(radius_rsun, 2.0)
        yield index, teff_k, physics.semi_major_axis_rsun(period_days, mass_msun) / radius_rsun
