"""The rows of an Arrow table as dataclasses."""

import math
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tessvet.core.arrays import BoolArray
from tessvet.core.constants import SECTOR_DAYS
from tessvet.core.ephemeris import Ephemeris
from tessvet.spoc.names import SearchRun

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


def read_rows[Row: DataclassInstance](table: pa.Table, kind: type[Row]) -> list[Row]:
    """One `kind` for each row, from the columns that its fields name. A null or an absent column gives None."""
    present = set(table.column_names)
    columns = (table[f.name].to_pylist() if f.name in present else [None] * len(table) for f in fields(kind))
    return list(map(kind, *columns, strict=True))


def is_any(table: pa.Table, name: str, *texts: str) -> BoolArray:
    """Whether each row's text is one of these. An empty one is not."""
    return np.asarray(pc.is_in(table[name], pa.array(texts, pa.string())), bool)


@dataclass(frozen=True, slots=True)
class TceRow:
    """The columns of views or of a catalogue that say which signal a TCE is."""

    tce_id: str
    tic_id: int | None
    tce_number: int | None = None
    first_sector: int | None = None
    last_sector: int | None = None
    period_days: float | None = None
    epoch_btjd: float | None = None
    duration_hours: float | None = None
    transit_count: int | None = None
    simulated: bool | None = None
    ra_deg: float | None = None
    dec_deg: float | None = None

    @property
    def run(self) -> SearchRun | None:
        return SearchRun(self.first_sector, self.last_sector) if self.first_sector and self.last_sector else None

    @property
    def span_days(self) -> float:
        """The length of its search run; one sector if it names none."""
        return self.run.span_days if self.run else SECTOR_DAYS

    @property
    def ephemeris(self) -> Ephemeris | None:
        """None if the row has no star, period or epoch."""
        if self.tic_id is None or self.period_days is None or self.epoch_btjd is None:
            return None
        if not (self.period_days > 0 and math.isfinite(self.epoch_btjd)):
            return None
        return Ephemeris(self.period_days, self.epoch_btjd, (self.duration_hours or 0.0) / 24)

    @property
    def single_transit(self) -> Ephemeris | None:
        """A transit that has a time and no period, which is NaN here; None for any other row."""
        if self.tic_id is None or self.period_days is not None or self.epoch_btjd is None:
            return None
        return Ephemeris(math.nan, self.epoch_btjd, (self.duration_hours or 0.0) / 24)
