"""What earlier catalogues said, kept as files that are written once and never changed.

A record is one search run's rows, at `<history>/<flight or simulated>/<run>/<time>-<content hash>.parquet`. Runs that
overlap write different files. `merge` says what several records of one search run come to.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tessvet import storage
from tessvet.catalogue.columns import CATALOGUE, as_catalogue
from tessvet.catalogue.history.merge import Record, merge
from tessvet.labels.rows import TceRow, read_rows
from tessvet.schema import require_format
from tessvet.spoc.names import SearchRun, parse_product_name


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
_EXTENT, _WHOLE = b"tessvet.extent", b"whole"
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
    def open(cls, prefix: str) -> History:
        uris = defaultdict(list)
        for file in storage.list_files(prefix):
            if match := _RECORD.search(file.uri):
                uris[RunKey(Origin(match[1]), SearchRun(int(match[2]), int(match[3])))].append(file.uri)
        return cls(prefix, dict(uris))

    def latest(self, origin: Origin) -> pa.Table:
        """Every search run of flight or of simulated data, with the best that was recorded of each signal."""
        return _joined(_merged(uris) for key, uris in self.uris.items() if key.origin == origin)

    def about(self, catalogue: pa.Table) -> tuple[pa.Table, pa.Table]:
        """Recorded rows on the catalogue's stars: those of other search runs, and those that it supersedes."""
        own = rows_by_run(catalogue)
        stars = catalogue["tic_id"].combine_chunks()
        others = (_merged(uris, stars) for key, uris in self.uris.items() if key not in own)
        superseded = (_read_record(uri, stars).rows for key in own for uri in self.uris.get(key, ()))
        return _joined(others), _joined(superseded)

    def before(self, new_records: dict[RunKey, bytes]) -> pa.Table:
        """What to compare new records with: for each, the latest of its search run and extent that differs from it.

        So a rerun reports the same changes, and a user's few candidates are never set against a whole run.
        """
        found: list[pa.Table] = []
        for key, data in new_records.items():
            is_whole = _is_whole(pq.read_table(pa.BufferReader(data)))
            earlier = (_read_record(uri) for uri in self.uris.get(key, [])[::-1] if not uri.endswith(_ending(data)))
            found += islice((record.rows for record in earlier if record.is_whole == is_whole), 1)
        return _joined(found)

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
        if tce.period_days is not None or tce.epoch_btjd is not None:
            origin = Origin.SIMULATED if tce.simulated else Origin.FLIGHT
            rows[RunKey(origin, SearchRun(tce.first_sector or 0, tce.last_sector or 0))].append(row)
    return dict(rows)


def encode_records(catalogue: pa.Table, *, whole_run: str | None) -> dict[RunKey, bytes]:
    """The content of each search run's record. `whole_run` is the run, if any, of which every TCE is there."""
    encoded = {}
    for key, rows in rows_by_run(catalogue).items():
        sink, record = pa.BufferOutputStream(), catalogue.drop_columns(_NOT_RECORDED).take(rows)
        extent = {_EXTENT: _WHOLE if str(key.run) == whole_run else b"part"}
        pq.write_table(record.replace_schema_metadata(record.schema.metadata | extent), sink, compression="zstd")
        encoded[key] = sink.getvalue().to_pybytes()
    return encoded


def read_catalogue(uri: str) -> pa.Table:
    """Read a catalogue or a record into this release's columns."""
    table = storage.read_table(uri)
    require_format(table.schema, "catalogue", uri)
    return as_catalogue(table)


def _ending(data: bytes) -> str:
    return f"-{hashlib.sha256(data).hexdigest()[:16]}.parquet"


def _is_whole(stored: pa.Table) -> bool:
    if extent := stored.schema.metadata.get(_EXTENT):
        return bool(extent == _WHOLE)
    # Format 1 does not say, but the rows of a fetched run name the archive's table, and candidates name their own file.
    return any(parse_product_name(name) for name in pc.unique(stored["table_file"]).drop_null().to_pylist())


def _read_record(uri: str, stars: pa.Array | None = None) -> Record:
    stored = storage.read_table(uri)
    require_format(stored.schema, "catalogue", uri)
    rows = stored if stars is None else stored.filter(pc.is_in(stored["tic_id"], stars))
    return Record(as_catalogue(rows), _is_whole(stored))


def _merged(uris: Iterable[str], stars: pa.Array | None = None) -> pa.Table:
    return merge([_read_record(uri, stars) for uri in uris])


def _joined(tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables([CATALOGUE.empty_table(), *tables])
