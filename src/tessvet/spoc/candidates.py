"""The user's own signals, from a `--candidates` file."""

from dataclasses import dataclass

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.ephemeris import as_btjd
from tessvet.core.limits import EARLIEST_EPOCH_BTJD, LAST_BTJD, MAX_PERIOD_DAYS, MIN_PERIOD_DAYS
from tessvet.errors import InputError, UsageError
from tessvet.spoc.names import SearchRun
from tessvet.spoc.text_table import TIC_NAMES, TextTable, read_text_table


def _spellings(stems: str, units: str) -> tuple[str, ...]:
    return tuple(f"{stem}_{unit}".rstrip("_") for stem in stems.split() for unit in units.split(","))


PERIOD_NAMES = (*_spellings("period orbital_period per p", "days,,d,day"), "tce_period", "pl_orbper")
EPOCH_NAMES = (
    *_spellings("epoch t0 tc transit_epoch transit_time midpoint", "btjd,,bjd,bjd_tdb,bjd_2457000,tbjd,days"),
    *("tce_time0bt", "pl_tranmid"),
)
_DURATION_STEMS = "duration dur transit_duration tdur t14"
_DURATION_UNITS = {
    1.0: (*_spellings(_DURATION_STEMS, "hours,h,hr,hrs,hour"), "tce_duration", "pl_trandurh"),
    24.0: _spellings(_DURATION_STEMS, "days,d,day"),
    1 / 60: _spellings(_DURATION_STEMS, "minutes,min,mins"),
}
_DEPTH_STEMS = "depth transit_depth"
_DEPTH_UNITS = {
    1.0: (*_spellings(_DEPTH_STEMS, "ppm"), "tce_depth", "pl_trandep"),
    1e3: _spellings(_DEPTH_STEMS, "ppt"),
    1e4: _spellings(_DEPTH_STEMS, "percent,pct"),
}
HEADER_NEEDS = (TIC_NAMES, PERIOD_NAMES, EPOCH_NAMES)


@dataclass(frozen=True, slots=True)
class Candidates:
    """A candidates file's columns. A run of None means every light curve of the star; a NaN depth, none given."""

    tic_ids: IntArray
    runs: list[SearchRun | None]
    period_days: FloatArray
    epoch_btjd: FloatArray
    duration_hours: FloatArray
    depth_ppm: FloatArray


def read_candidates(data: bytes, name: str) -> Candidates:
    table = read_text_table(data, name, HEADER_NEEDS)
    if not len(table):
        raise InputError(name, "has a header but no candidates")
    period_days, epoch_btjd = table.numbers(*PERIOD_NAMES), as_btjd(table.numbers(*EPOCH_NAMES))
    duration_hours = _in_units(table, _DURATION_UNITS)
    if duration_hours is None:
        bare = table.find(*_DURATION_STEMS.split())
        cause = f"its column {bare} may be in days or in hours" if bare else "it has no duration column"
        raise InputError(name, f"{cause}; call the column duration_hours or duration_days")
    valid = (period_days >= MIN_PERIOD_DAYS) & (period_days <= MAX_PERIOD_DAYS)
    _require(table, valid, PERIOD_NAMES, f"a period from {MIN_PERIOD_DAYS} to {MAX_PERIOD_DAYS:,.0f} days")
    valid = (epoch_btjd > EARLIEST_EPOCH_BTJD) & (epoch_btjd < LAST_BTJD)
    _require(table, valid, EPOCH_NAMES, "a time in BTJD or in full BJD")
    duration_names = [name for names in _DURATION_UNITS.values() for name in names]
    valid = (duration_hours > 0) & (duration_hours < 24 * period_days)
    _require(table, valid, tuple(duration_names), "a duration above 0 and shorter than the period")
    # A depth with no unit in its name is passed over rather than guessed at: the fit measures it anyway.
    depth_ppm = _in_units(table, _DEPTH_UNITS)
    depth_ppm = np.full(len(table), np.nan) if depth_ppm is None else np.abs(depth_ppm)
    runs = [_run(table, row, text) for row, text in enumerate(table.texts("sector"))]
    return Candidates(table.tic_ids(), runs, period_days, epoch_btjd, duration_hours, depth_ppm)


def _in_units(table: TextTable, names_by_factor: dict[float, tuple[str, ...]]) -> FloatArray | None:
    return next(
        (factor * table.numbers(*names) for factor, names in names_by_factor.items() if table.find(*names)), None
    )


def _require(table: TextTable, valid: BoolArray, names: tuple[str, ...], wanted: str) -> None:
    for row in np.flatnonzero(~valid):
        raise table.error(row, f"{table.find(*names)} is {table.texts(*names)[row]!r}, which is not {wanted}")


def _run(table: TextTable, row: int, text: str) -> SearchRun | None:
    if text.lower() in ("", "nan", "all"):
        return None
    try:
        return SearchRun.parse(text.lower().replace("sector", "").removesuffix(".0").removesuffix(",0"))
    except UsageError:
        raise table.error(row, f"sector is {text!r}; write one sector, a range such as 14-26, or nothing") from None
