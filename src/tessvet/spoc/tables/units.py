"""Columns that state their unit, in their name or in the table's own field for it. A unit is never guessed."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from tessvet.core.constants import BJD_MINUS_BTJD
from tessvet.errors import InputError
from tessvet.spoc.tables.cells import plain
from tessvet.spoc.text_table import TextTable


class FluxUnit(Enum):
    """What a light curve's flux is in. The value of a relative unit is its share of the star's light."""

    UNSTATED = "unstated"
    ELECTRONS_PER_SECOND = "e-/s"
    MAGNITUDE = "mag"
    MILLIMAGNITUDE = "mmag"
    FRACTION = 1.0
    PERCENT = 1e-2
    PPT = 1e-3
    PPM = 1e-6


def _spelled[Unit](units: Mapping[str, Unit]) -> dict[str, Unit]:
    return {spelling: unit for spellings, unit in units.items() for spelling in spellings.split()}


DAYS = _spelled(
    {"days d day": 1.0, "hours h hr hrs hour": 1 / 24, "minutes min mins": 1 / 1440, "seconds s": 1 / 86400}
)
# What to add to a time to get BTJD. Full BJD is told from BTJD by its size.
TIME_ZEROS = _spelled(
    {
        "btjd bjd bjd_tdb bjd_2457000 bjd_tdb_2457000 tbjd days d day": 0.0,
        "bjd_2450000 bjd_tdb_2450000": 2_450_000 - BJD_MINUS_BTJD,
        "bjd_2400000 bjd_tdb_2400000": 2_400_000 - BJD_MINUS_BTJD,
        "bmjd": 2_400_000.5 - BJD_MINUS_BTJD,
        "bkjd bjd_2454833": 2_454_833 - BJD_MINUS_BTJD,
    }
)
# astropy writes a scaled unit as its factor.
PPM = _spelled({"ppm 1e-06": 1.0, "ppt 0.001": 1e3, "percent pct": 1e4, "fraction": 1e6, "mmag": 921.0})
FLUX_UNITS = _spelled(
    {
        "e_s e_per_s electron_s electrons_s electron_s-1 electrons_per_second": FluxUnit.ELECTRONS_PER_SECOND,
        "mag mags magnitude magnitudes": FluxUnit.MAGNITUDE,
        "mmag": FluxUnit.MILLIMAGNITUDE,
        "fraction": FluxUnit.FRACTION,
        "percent pct": FluxUnit.PERCENT,
        "ppt 0.001": FluxUnit.PPT,
        "ppm 1e-06": FluxUnit.PPM,
    }
)


def unit_called[Unit](spelling: str, units: Mapping[str, Unit]) -> Unit | None:
    return next((unit for known, unit in units.items() if plain(known) == plain(spelling)), None)


def flux_unit(spelling: str) -> FluxUnit:
    """The unit of a FITS column or a Quantity. Any other, such as ADU or Jy, is a scale that the median removes."""
    return unit_called(spelling, FLUX_UNITS) or FluxUnit.UNSTATED


@dataclass(frozen=True, slots=True)
class Quantity[Unit]:
    """The names of one quantity's column, each with the unit that it implies, or None. The first that is there wins."""

    names: Mapping[str, Unit | None]
    units: Mapping[str, Unit]

    @classmethod
    def of(
        cls, stems: str, units: Mapping[str, Unit], *, bare: Unit | None, others: Mapping[str, Unit | None]
    ) -> Quantity[Unit]:
        """Each stem with each unit after it and `bare`, which is in that unit; then the `others`."""
        names: dict[str, Unit | None] = {}
        for stem in stems.split():
            suffixed = [(f"{stem}_{spelling}", unit) for spelling, unit in units.items() if spelling[0].isalpha()]
            names |= dict([suffixed[0], (stem, bare), *suffixed[1:]])
        # A name that implies no unit is the last resort.
        return cls(dict(sorted((names | dict(others)).items(), key=lambda item: item[1] is None)), units)

    def find(self, table: TextTable, *, strict: bool = True) -> tuple[str, Unit | None] | None:
        """The column's name and unit. With `strict`, a stated unit that is not one of `units` is refused."""
        if (name := table.find(*self.names)) is None:
            return None
        stated = table.units.get(plain(name), "")
        if not plain(stated):
            return name, self.names[name]
        unit = unit_called(stated, self.units)
        if unit is None and strict:
            raise InputError(table.name, f"its column {name} is in {stated}; give it in {next(iter(self.units))}")
        return name, unit
