"""What earlier catalogues said, kept as files that are written once and never changed.

A record is one search run's rows, at `<history>/<flight or simulated>/<run>/<time>-<content hash>.parquet`. Runs that
overlap write different files, and the latest record of a search run is the one that counts.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tessvet import storage
from tessvet.catalogue.columns import CATALOGUE, as_catalogue
from tessvet.labels.rows import TceRow, read_rows
from tessvet.schema import require_format
from tessvet.spoc.names import SearchRun


class Origin(StrEnum):
    """Whether data are from the spacecraft or simulated. The two never share a folder."""

    FLIGHT = "flight"
    SIMULATED = "simulated"


class RunKey(NamedTuple):
    """A search run of flight or of simulated data."""

    origin: Origin
    run: SearchRun


# The run of candidates that name no sector.
NO_SECTOR = SearchRun(0, 0)
_RECORD = re.compile(rf"/({'|'.join(Origin)})/s(\d+)-s(\d+)/\d{{8}}T\d{{12}}-[0-9a-f]{{16}}\.parquet$")
# These depend on what else was in the catalogue or the store, not on the search run.
_NOT_RECORDED = [
    *("rank", "follow_up_rank", "signal_run_count", "signal_first_sector", "signal_history"),
    *("observing_date", "next_transit_bjd_tdb", "timing_error_minutes"),
]


@dataclass(frozen=True, slots=True)
class History:
    """A listing of the records. Each run's URIs are oldest first."""

    prefix: str
    uris: dict[RunKey, list[str]]

    @classmethod
    def open(cls, prefix: str) -> "History":
        uris = defaultdict(list)
        for file in storage.list_files(prefix):
            if match := _RECORD.search(file.uri):
                uris[RunKey(Origin(match[1]), SearchRun(int(match[2]), int(match[3])))].append(file.uri)
        return cls(prefix, dict(uris))

    def latest(self, origin: Origin) -> pa.Table:
        """Every search run of flight or of simulated data, as it was last recorded."""
        return _read(uris[-1] for key, uris in self.uris.items() if key.origin == origin)

    def about(self, catalogue: pa.Table) -> tuple[pa.Table, pa.Table]:
        """Recorded rows on the catalogue's stars: those of other search runs, and those that it supersedes."""
        own = rows_by_run(catalogue)
        stars = catalogue["tic_id"].combine_chunks()
        others = (uris[-1] for key, uris in self.uris.items() if key not in own)
        return _read(others, stars), _read((uri for key in own for uri in self.uris.get(key, ())), stars)

    def before(self, new_records: dict[RunKey, bytes]) -> pa.Table:
        """The latest record of each search run that differs from its new one, so a rerun reports the same changes."""
        different = (
            [uri for uri in self.uris.get(key, ()) if not uri.endswith(_ending(data))]
            for key, data in new_records.items()
        )
        return _read(uris[-1] for uris in different if uris)

    def add(self, new_records: dict[RunKey, bytes]) -> None:
        """Store each record, unless it equals the latest of its search run."""
        for key, data in new_records.items():
            if not self.uris.get(key, [""])[-1].endswith(_ending(data)):
                name = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}{_ending(data)}"
                storage.write_bytes(storage.join(self.prefix, key.origin, str(key.run), name), data)


def rows_by_run(catalogue: pa.Table) -> dict[RunKey, list[int]]:
    """The row numbers of each search run. The rows of unreadable files belong to none."""
    rows = defaultdict(list)
    for row, tce in enumerate(read_rows(catalogue, TceRow)):
        if tce.period_days is not None:
            origin = Origin.SIMULATED if tce.simulated else Origin.FLIGHT
            rows[RunKey(origin, SearchRun(tce.first_sector or 0, tce.last_sector or 0))].append(row)
    return dict(rows)


def encode_records(catalogue: pa.Table) -> dict[RunKey, bytes]:
    """The content of each search run's record."""
    encoded = {}
    for key, rows in rows_by_run(catalogue).items():
        sink = pa.BufferOutputStream()
        pq.write_table(catalogue.drop_columns(_NOT_RECORDED).take(rows), sink, compression="zstd")
        encoded[key] = sink.getvalue().to_pybytes()
    return encoded


def read_catalogue(uri: str) -> pa.Table:
    """Read a catalogue or a record into this release's columns."""
    table = storage.read_table(uri)
    require_format(table.schema, "catalogue", uri)
    return as_catalogue(table)


def _ending(data: bytes) -> str:
    return f"-{hashlib.sha256(data).hexdigest()[:16]}.parquet"


def _read(uris: Iterable[str], stars: pa.Array | None = None) -> pa.Table:
    tables = (read_catalogue(uri) for uri in uris)
    kept = [table if stars is None else table.filter(pc.is_in(table["tic_id"], stars)) for table in tables]
    return pa.concat_tables([CATALOGUE.empty_table(), *kept])
