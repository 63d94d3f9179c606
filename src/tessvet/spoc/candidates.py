"""The signals in a `--candidates` file: the user's own, or a TOI or community list as its archive gives it."""

import re
from dataclasses import dataclass

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.constants import BJD_MINUS_BTJD
from tessvet.core.ephemeris import as_btjd
from tessvet.core.limits import EARLIEST_EPOCH_BTJD, LAST_BTJD, MAX_PERIOD_DAYS, MIN_PERIOD_DAYS
from tessvet.core.sectors import FIRST_START_BTJD, latest_possible_btjd
from tessvet.core.vocabulary import Status
from tessvet.errors import InputError, UsageError
from tessvet.spoc.names import SearchRun
from tessvet.spoc.tables.cells import is_blank, list_id, names_in
from tessvet.spoc.tables.stars import read_stars
from tessvet.spoc.tables.units import DAYS, PPM, TIME_ZEROS, Quantity
from tessvet.spoc.text_table import TIC_NAMES, TextTable, read_text_table

# In a name, `period_min` may be the least period, and `Ph` a phase.
_PERIOD_NAMES = Quantity.of(
    "period orbital_period per p",
    {spelling: DAYS[spelling] for spelling in ("days", "d", "day", "hours")},
    bare=1.0,
    others=dict.fromkeys(names_in("tce_period, pl_orbper, Orbital Period Value, Orbital Period (days) Value"), 1.0),
).names
PERIOD = Quantity(_PERIOD_NAMES, DAYS)
EPOCH = Quantity.of(
    "epoch t0 tc transit_epoch transit_time midpoint",
    TIME_ZEROS,
    bare=0.0,
    others=dict.fromkeys(
        names_in("tce_time0bt, pl_tranmid, Epoch Value, Orbital Epoch Value, Transit Epoch Value"), 0.0
    ),
)
DURATION = Quantity.of(
    "duration dur transit_duration tdur t14",
    {"hours": 1 / 24} | DAYS,
    bare=None,
    others=dict.fromkeys(
        names_in("tce_duration, pl_trandurh, pl_trandur, Transit Duration Value, Transit Duration (hours) Value"),
        1 / 24,
    ),
)
DEPTH = Quantity.of(
    "depth transit_depth", PPM, bare=None, others={"tce_depth": 1.0, "Transit Depth Value": 1.0, "pl_trandep": None}
)
PERIOD_NAMES = tuple(name for name, days in PERIOD.names.items() if days == 1)
EPOCH_NAMES = tuple(name for name, zero_btjd in EPOCH.names.items() if zero_btjd == 0)
HEADER_NEEDS = (TIC_NAMES, tuple(PERIOD.names), tuple(EPOCH.names))

_PLANET_NAMES = names_in("candidate_name, pl_name, planet_name, planet")
_LIST_NAMES = {"TOI": ("TOI", "Full TOI ID"), "CTOI": ("CTOI",)}
_ERROR_ENDINGS = names_in("err, error, unc, uncert, uncertainty, err_days, err_d, err1, err2")
MAX_NOTICES = 5


@dataclass(frozen=True, slots=True)
class Fault:
    """What is wrong with a row. With no status, it is only a doubt: the reason to give if no transit is there."""

    status: Status | None
    reason: str


@dataclass(frozen=True, slots=True)
class Candidates:
    """A candidates file's columns, with NaN for what a row does not give, and a TIC number of 0 for a bad one.

    A run of None means every light curve of the star, and a period of NaN a single transit. `stars` has the fields
    of `Star`. `notices` name the bad cells in optional columns, which were passed over.
    """

    tic_ids: IntArray
    line_numbers: list[int]
    names: list[str]
    runs: list[SearchRun | None]
    period_days: FloatArray
    epoch_btjd: FloatArray
    duration_hours: FloatArray
    depth_ppm: FloatArray
    period_err_days: FloatArray
    epoch_err_days: FloatArray
    stars: dict[str, FloatArray]
    faults: dict[int, Fault]
    notices: list[str]


def read_candidates(data: bytes, name: str) -> Candidates:
    """Read the file. A fault of its header is raised, and one of a row is kept with that row."""
    table = read_text_table(data, name, HEADER_NEEDS, keep_faults=True)
    if not len(table):
        raise InputError(name, "has a header but no candidates")
    commented = [row for row, cell in enumerate(table.texts(*TIC_NAMES)) if re.match(r"#\s*(?:TIC\W*)?\d", cell)]
    tic_ids, optional = table.tic_ids(), table.lenient()
    period_days, period_err_days = _periods(table, optional)
    epoch_btjd, epoch_err_days, doubts = _epochs(table, optional, period_days)
    duration_hours = _durations_hours(table, period_days)
    runs = [_run(table, row, text) for row, text in enumerate(table.texts("sector"))]
    depth_ppm, stars = _depths_ppm(optional), read_stars(optional)

    faults = {row: Fault(None, f"{name}: {doubt}") for row, doubt in doubts.items()}
    for what, values in (("duration", duration_hours), ("epoch", epoch_btjd)):
        for row in np.flatnonzero(np.isnan(values)).tolist():
            faults[row] = Fault(Status.NO_DATA, f"{name}: {table.place(row)}: gives no {what}")
    faults |= {row: Fault(Status.UNREADABLE, f"{name}: {cause}") for row, cause in (table.faults or {}).items()}
    faults |= {row: Fault(Status.NO_DATA, f"{name}: {table.place(row)}: is commented out") for row in commented}
    passed_over = [cause for row, cause in sorted((optional.faults or {}).items()) if row not in (table.faults or {})]
    notices = [f"{name}: {cause}; that value is not used" for cause in passed_over[:MAX_NOTICES]]
    if len(passed_over) > MAX_NOTICES:
        notices.append(f"{name}: {len(passed_over) - MAX_NOTICES:,} more rows have an optional value that is not used")
    return Candidates(
        *(tic_ids, list(table.line_numbers), _candidate_names(optional), runs),
        *(period_days, epoch_btjd, duration_hours, depth_ppm, period_err_days, epoch_err_days),
        *(stars, faults, notices),
    )


def _periods(table: TextTable, optional: TextTable) -> tuple[FloatArray, FloatArray]:
    column, unit_days = PERIOD.find(table) or ("", None)
    assert unit_days
    period_days = _zero_as_unknown(unit_days * table.numbers(column))
    valid = (period_days >= MIN_PERIOD_DAYS) & (period_days <= MAX_PERIOD_DAYS)
    wanted = f"a period from {MIN_PERIOD_DAYS} to {MAX_PERIOD_DAYS:,.0f} days"
    period_days = table.only_valid(column, period_days, valid, wanted)
    return period_days, np.where(valid, unit_days * _errors(optional, column, "period"), np.nan)


def _epochs(
    table: TextTable, optional: TextTable, period_days: FloatArray
) -> tuple[FloatArray, FloatArray, dict[int, str]]:
    """The epochs, their errors, and the doubts about those that are likelier to be counted from another zero."""
    column, zero_btjd = EPOCH.find(table) or ("", None)
    # A table's unit of days says nothing of the zero that the column's name may give.
    zero_btjd = zero_btjd or EPOCH.names[column] or 0.0
    written = _zero_as_unknown(table.numbers(column))
    is_full_bjd = as_btjd(written) != written
    epoch_btjd = np.where(is_full_bjd, written - BJD_MINUS_BTJD, written + zero_btjd)
    valid = (epoch_btjd > EARLIEST_EPOCH_BTJD) & (epoch_btjd < LAST_BTJD)
    epoch_btjd = table.only_valid(column, epoch_btjd, valid, "a time in BTJD or in full BJD")
    orbit_days = np.nan_to_num(period_days)  # a long period may well put the epoch one orbit outside the mission
    is_late = epoch_btjd - orbit_days > latest_possible_btjd()
    is_early = (epoch_btjd + orbit_days < FIRST_START_BTJD) & ~is_full_bjd & (zero_btjd == 0)
    cells, cure = table.texts(column), "and no transit lies there; write it as BTJD (BJD - 2457000) or as a full BJD"
    doubts = {
        row: f"{table.place(row)}: the epoch {cells[row]} falls {when} the mission, {cure}"
        for when, rows in (("before", is_early), ("after", is_late))
        for row in np.flatnonzero(rows).tolist()
    }
    return epoch_btjd, _errors(optional, column, "epoch"), doubts


def _durations_hours(table: TextTable, period_days: FloatArray) -> FloatArray:
    column, unit_days = DURATION.find(table) or ("", None)
    if unit_days is None:
        cause = f"its column {column} may be in days or in hours" if column else "it has no duration column"
        raise InputError(table.name, f"{cause}; call the column duration_hours or duration_days")
    hours = _zero_as_unknown(24 * unit_days * table.numbers(column))
    valid = (hours > 0) & (hours < 24 * np.nan_to_num(period_days, nan=MAX_PERIOD_DAYS))
    return table.only_valid(column, hours, valid, "a duration above 0 and shorter than the period")


def _depths_ppm(table: TextTable) -> FloatArray:
    """A depth with no unit is passed over rather than guessed at: the fit measures it anyway."""
    column, unit_ppm = DEPTH.find(table, strict=False) or ("", None)
    if column == "pl_trandep" and unit_ppm is None:
        # The Exoplanet Archive has it in per cent in its tables of planets, and in ppm in its table of TOIs.
        of_planets, of_tois = table.find("pl_trandur", "pl_name"), table.find("pl_trandurh", "toi")
        unit_ppm = None if bool(of_planets) == bool(of_tois) else PPM["percent" if of_planets else "ppm"]
    if unit_ppm is None:
        return np.full(len(table), np.nan)
    depth_ppm = _zero_as_unknown(unit_ppm * np.abs(table.numbers(column)))
    return table.only_valid(column, depth_ppm, depth_ppm <= 1e6, "a depth of at most all the star's light")


def _errors(table: TextTable, column: str, quantity: str) -> FloatArray:
    """The errors of a column, in its unit. Of an upper and a lower error, the larger."""
    if column.startswith("tce_"):  # each of a TCE table's error columns holds one value for all rows
        return np.full(len(table), np.nan)
    stems = (column.removesuffix(" Value"), column.partition("_")[0], quantity)
    names = [*(f"{stem}_{ending}" for stem in stems for ending in _ERROR_ENDINGS), *(f"e_{stem}" for stem in stems)]
    found = table.find(*names) or "no such column"
    errors = table.numbers(found)
    if found.endswith("err1"):
        errors = np.fmax(errors, np.abs(table.numbers(found.replace("err1", "err2"))))
    return np.where((errors > 0) & (errors < MAX_PERIOD_DAYS), errors, np.nan)


def _candidate_names(table: TextTable) -> list[str]:
    """The user's own name for each row, or else its number in a list, or else the name of its planet."""
    listed = [
        ["" if is_blank(cell) else list_id(cell, prefix) for cell in table.texts(*columns)]
        for prefix, columns in _LIST_NAMES.items()
    ]
    sources = [table.texts("name", "candidate"), *listed, table.texts(*_PLANET_NAMES)]
    return [next(filter(None, names), "") for names in zip(*sources, strict=True)]


def _zero_as_unknown(values: FloatArray) -> FloatArray:
    """ExoFOP writes 0 for what is not known, such as the period of a single transit."""
    return np.where(values == 0, np.nan, values)


def _run(table: TextTable, row: int, text: str) -> SearchRun | None:
    if is_blank(text) or text.lower() == "all":
        return None
    try:
        return SearchRun.parse(text.lower().replace("sector", "").removesuffix(".0").removesuffix(",0"))
    except UsageError:
        table.reject(row, f"sector is {text!r}; write one sector, a range such as 14-26, or nothing")
        return None
