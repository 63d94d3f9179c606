"""Lists of known objects: TOIs from ExoFOP, the Exoplanet Archive or TEV, community candidates, and TESS binaries."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import Star
from tessvet.core.ephemeris import Ephemeris, as_btjd
from tessvet.core.limits import MIN_PERIOD_DAYS
from tessvet.core.matching import timing_error_days
from tessvet.errors import InputError
from tessvet.spoc.tables.cells import list_id
from tessvet.spoc.tables.stars import read_stars
from tessvet.spoc.text_table import TIC_NAMES, TextTable, read_text_table

_TOI = ("TOI", "Full TOI ID")
_PERIOD = ("Period (days)", "pl_orbper", "period", "Orbital Period Value", "Orbital Period (days) Value")
_EPOCH = (
    *("Epoch (BJD)", "pl_tranmid", "bjd0", "Transit Epoch (BJD)", "Midpoint (BJD)"),
    *("Epoch Value", "Orbital Epoch Value", "Transit Epoch Value"),
)
_DURATION = (
    *("Duration (hours)", "Duration (hrs)", "pl_trandurh"),
    *("Transit Duration Value", "Transit Duration (hours) Value"),
)
_DISPOSITIONS = ("TFOPWG Disposition", "tfopwg_disp", "TESS Disposition", "TOI Disposition", "User Disposition")
_MODIFIED = ("Date Modified", "Date TOI Modified (UTC)", "rowupdate", "Updated", "CTOI lastmod")
_DATE = re.compile(r"(20\d\d)[-.]([01]\d)[-.]([0-3]\d)")

HEADER_NEEDS = (TIC_NAMES, (*_TOI, "CTOI", "bjd0"), _PERIOD, _EPOCH)

PLANET_DISPOSITIONS, CANDIDATE_DISPOSITIONS, REJECTED_DISPOSITIONS = ("CP", "KP"), ("PC",), ("EB", "FP", "FA")

# Where a list gives no error. Published periods range from 1e-7 of themselves (years of data) to 1e-4 (one sector).
ASSUMED_RELATIVE_PERIOD_ERROR = 1e-5
ASSUMED_DURATION_DAYS = 2 / 24
ASSUMED_ECLIPSE_PHASE_WIDTH = 0.1


class KnownKind(StrEnum):
    """What a list holds: TESS objects of interest, community candidates or eclipsing binaries."""

    TOI = "toi"
    CTOI = "ctoi"
    BINARY = "binary"

    @property
    def precedence(self) -> int:
        """Lowest for the kind that names a signal when several do."""
        return list(KnownKind).index(self)


@dataclass(frozen=True, slots=True)
class KnownObject:
    """One row of a list. The period is NaN for a single transit, and the epoch is NaN where the list has none."""

    id: str
    kind: KnownKind
    disposition: str
    comment: str
    ephemeris: Ephemeris
    period_err_days: float
    epoch_err_days: float
    secondary: Ephemeris | None = None
    # Whether the period's error is the list's. If not, both errors are assumed.
    has_errors: bool = False
    name: str = ""
    star: Star = field(default_factory=Star)

    @property
    def eclipses(self) -> list[Ephemeris]:
        """The ephemerides that can be folded on: the primary's and, for a binary that shows one, the secondary's."""
        if math.isnan(self.ephemeris.period_days + self.ephemeris.epoch_btjd):
            return []
        return [self.ephemeris, *([self.secondary] if self.secondary else [])]

    def timing_error_days(self, time_btjd: float) -> float:
        """One sigma of the predicted time of the transit nearest to a date."""
        orbits = (time_btjd - self.ephemeris.epoch_btjd) / self.ephemeris.period_days
        return float(timing_error_days(orbits, self.epoch_err_days, self.period_err_days))


@dataclass(frozen=True, slots=True)
class KnownList:
    """A list's objects by star. `date` is when it was saved, or else last changed; empty if it does not say."""

    name: str
    kind: KnownKind
    date: str
    by_star: dict[int, list[KnownObject]]

    def __len__(self) -> int:
        return sum(map(len, self.by_star.values()))

    def ephemerides(self, tic_id: int) -> list[Ephemeris]:
        """Every periodic dip that the list knows on a star, secondary eclipses included."""
        return [eclipse for known in self.by_star.get(tic_id, ()) for eclipse in known.eclipses]


def read_known(data: bytes, name: str) -> KnownList:
    """Read a list in any of the layouts. Its columns tell which kind it is."""
    # A download that was cut off would make known planets look new, so a ragged last line is refused.
    table = read_text_table(data, name, HEADER_NEEDS, short_rows=data.endswith((b"\n", b"\r")))
    if not len(table):
        raise InputError(name, "lists no objects")
    kind = KnownKind.TOI if table.find(*_TOI) else KnownKind.CTOI if table.find("CTOI") else KnownKind.BINARY
    tic_ids = table.tic_ids().tolist()
    periods = table.numbers(*_PERIOD)
    periods = np.where(np.isfinite(periods) & (periods >= MIN_PERIOD_DAYS), periods, np.nan)  # 0 means unknown
    epochs = as_btjd(_positive(table.numbers(*_EPOCH)))
    period_errors = _errors(table, _PERIOD, ASSUMED_RELATIVE_PERIOD_ERROR * periods)
    epoch_errors = _errors(table, _EPOCH, np.zeros(len(table)))
    secondaries: list[Ephemeris | None] = [None] * len(table)
    if kind == KnownKind.BINARY:
        numbers = table.texts("signal_id")
        ids = [f"TESS-EB-{tic_id}-{number or 1}" for tic_id, number in zip(tic_ids, numbers, strict=True)]
        dispositions = ["EB"] * len(table)
        durations = _eclipse_widths(table, "prim") * periods
        secondaries = _secondaries(table, periods, epochs)
    else:
        ids = _candidate_ids(table, kind)
        dispositions = [
            next(filter(None, cells), "").upper() for cells in zip(*map(table.texts, _DISPOSITIONS), strict=True)
        ]
        durations = _positive(table.numbers(*_DURATION)) / 24
    durations = np.nan_to_num(durations, nan=ASSUMED_DURATION_DAYS)
    ephemerides = map(Ephemeris, periods.tolist(), epochs.tolist(), durations.tolist(), strict=True)
    comments = table.texts("Comments", "Public Comment", "Notes")
    objects = map(
        KnownObject,
        *(ids, [kind] * len(table), dispositions, comments, ephemerides),
        *(period_errors.tolist(), epoch_errors.tolist(), secondaries),
        np.isfinite(_errors(table, _PERIOD, np.full(len(table), np.nan))).tolist(),
        table.texts("Planet Name", "Candidate Name"),
        _stars(table),
        strict=True,
    )
    by_star = defaultdict(list)
    for tic_id, known in zip(tic_ids, objects, strict=True):
        by_star[tic_id].append(known)
    return KnownList(name, kind, _list_date(table), dict(by_star))


def _stars(table: TextTable) -> list[Star]:
    """Each row's star. Its values only fill gaps, so one that a spreadsheet has mangled is unknown, and no error."""
    columns = read_stars(table.lenient())
    is_half_known = np.isnan(columns["ra_deg"] + columns["dec_deg"])
    columns |= {name: np.where(is_half_known, np.nan, columns[name]) for name in ("ra_deg", "dec_deg")}
    return [Star(**dict(zip(columns, row, strict=True))) for row in np.column_stack(list(columns.values())).tolist()]


def _positive(values: FloatArray) -> FloatArray:
    return np.where(np.isfinite(values) & (values > 0), values, np.nan)


def _errors(table: TextTable, value_names: tuple[str, ...], assumed: FloatArray) -> FloatArray:
    stem = str(table.find(*value_names)).removesuffix(" Value")
    errors = _positive(table.numbers(*(stem + ending for ending in (" err", " Error", "err1", "_uncert"))))
    return np.where(np.isnan(errors), assumed, errors)


def _candidate_ids(table: TextTable, kind: KnownKind) -> list[str]:
    ids = []
    for row, text in enumerate(table.texts(*_TOI, "CTOI")):
        if not text:
            raise table.error(row, f"has no {kind.upper()} number")
        ids.append(list_id(text, kind.upper()))
    return ids


def _eclipse_widths(table: TextTable, eclipse: str) -> FloatArray:
    """Eclipse widths in phase, from the list's two-Gaussian fit or, where that failed, its polynomial chain."""
    gaussian, polynomial = (_positive(table.numbers(f"{eclipse}_width_{fit}")) for fit in ("2g", "pf"))
    widths = np.where(np.isnan(gaussian), polynomial, gaussian)
    return np.where(np.isnan(widths), ASSUMED_ECLIPSE_PHASE_WIDTH, np.minimum(widths, 0.5))


def _secondaries(table: TextTable, periods: FloatArray, epochs: FloatArray) -> list[Ephemeris | None]:
    gaussian, polynomial = (table.numbers(f"sec_pos_{fit}") for fit in ("2g", "pf"))
    phases = np.where(np.isnan(gaussian), polynomial, gaussian)
    secondary_epochs = (epochs + phases * periods).tolist()
    durations = (_eclipse_widths(table, "sec") * periods).tolist()
    return [
        Ephemeris(period, epoch, duration) if math.isfinite(epoch) else None
        for period, epoch, duration in zip(periods.tolist(), secondary_epochs, durations, strict=True)
    ]


def _list_date(table: TextTable) -> str:
    stated = [_DATE.search(table.name), re.search(r"File Created: " + _DATE.pattern, table.preamble)]
    for matches in (stated[:1], stated[1:], map(_DATE.match, table.texts(*_MODIFIED))):
        if dates := [day for match in matches if match and _is_date(day := "-".join(match.groups()))]:
            return max(dates)
    return ""


def _is_date(text: str) -> bool:
    try:
        return bool(date.fromisoformat(text))
    except ValueError:
        return False
