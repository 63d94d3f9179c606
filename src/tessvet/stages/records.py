"""The JSON records that fetches and updates keep in a store. A field's name, or its alias, is its stored key."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

from tessvet.archive.settings import ArchiveSettings

UPDATE_TIME_FORMAT = "%Y%m%dT%H%M%S.%fZ"


def started_at(update_id: str) -> datetime | None:
    """The time in an update's name; None if the name is not that of an update."""
    match = re.fullmatch(r"(\d{8}T\d{6}\.\d{6}Z)-[0-9a-f]{4}", update_id)
    return datetime.strptime(match[1], UPDATE_TIME_FORMAT).replace(tzinfo=UTC) if match else None


class Outcome(StrEnum):
    """How an update ended for one search run, or as a whole. A whole update takes the first that any run has."""

    FAILED = "failed"
    PARTIAL = "partial"
    COMPLETE = "complete"
    NOT_READY = "not_ready"
    NOTHING_NEW = "nothing_new"


@dataclass(frozen=True, slots=True)
class StartRecord:
    """start.json: the first sector that updates of this store look at."""

    starting_sector: int


@dataclass(frozen=True, slots=True, kw_only=True)
class TableRecord:
    """The version of a TCE table that the archive last served under one name."""

    sha256: str
    etag: str
    created_date: str


@dataclass(frozen=True, slots=True)
class FetchRecord:
    """When a user last fetched a search run's files, outside an update."""

    time: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Pointer:
    """current.json: which of a search run's catalogues is the current one, and what it was made from."""

    update_id: str = field(metadata={"alias": "catalogue"})  # also the name of the catalogue's folder
    outcome: Outcome
    time: str
    table_name: str = field(metadata={"alias": "table"})
    table_sha256: str
    manifest_fingerprint: str = field(metadata={"alias": "inputs"})
    not_listed_count: int = field(metadata={"alias": "not_listed"})
    tries: dict[str, int]  # for each missing file, the number of updates that have tried to fetch it
    missing_since: dict[str, datetime] = field(default_factory=dict)

    def is_complete_for(self, table: TableRecord | None) -> bool:
        """Whether the catalogue is complete, and was made from this version of the TCE table."""
        return self.outcome is Outcome.COMPLETE and table is not None and table.sha256 == self.table_sha256


@dataclass(frozen=True, slots=True, kw_only=True)
class FileCounts:
    """How many of a search run's files came from where, and how many are lacking."""

    missing: int
    already_stored: int
    from_bucket: int
    from_api: int
    downloaded_bytes: int
    not_listed: int


@dataclass(frozen=True, slots=True)
class RunResult:
    """How an update ended for one search run, and why."""

    outcome: Outcome
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class PublishedRun(RunResult):
    """The result of a search run that got a catalogue, with that catalogue's folder and main counts."""

    catalogue: str
    tces: int
    likely_planets: int
    new_candidates: int
    unreadable: int
    files: FileCounts


@dataclass(slots=True, kw_only=True)
class UpdateRecord:
    """tick.json: an update's settings, and what its first step found.

    `settled` has the runs that were not ready or could not be read. The model and the known lists are filled in only if
    a run is due.
    """

    archive: ArchiveSettings
    shard_count: int
    fetch_shard_count: int
    keep_raw_sectors: int
    starting_sector: int | None = None
    due: list[str] = field(default_factory=list)
    settled: dict[str, RunResult] = field(default_factory=dict)
    model: str = ""
    known: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class UpdateSummary:
    """An update's summary.json. `error` says why the update stopped before it reached any search run."""

    update_id: str = field(metadata={"alias": "tick"})
    outcome: Outcome
    error: str
    finished: str
    starting_sector: int | None
    model: str | None
    runs: dict[str, PublishedRun | RunResult]
    notes: list[str]

    @property
    def published(self) -> list[PublishedRun]:
        return [result for result in self.runs.values() if isinstance(result, PublishedRun)]
