"""What differs between a catalogue and the last one of the same search runs."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import pyarrow as pa

from tessvet.catalogue.history.records import rows_by_run
from tessvet.core.vocabulary import Status
from tessvet.labels.rows import read_rows

SCORE_CHANGE = 0.1


class ChangeKind(StrEnum):
    """What changed about a signal: it came or went, or its class, score, status or known object differs."""

    ADDED = "added"
    GONE = "gone"
    CLASS = "class"
    SCORE = "score"
    STATUS = "status"
    KNOWN = "known"


class Change(NamedTuple):
    """One row of changes.csv."""

    change: ChangeKind
    tce_id: str
    signal_id: str | None
    was: str | None
    now: str | None


CHANGES = pa.schema([(name, pa.string()) for name in Change._fields])


@dataclass(frozen=True, slots=True)
class _Compared:
    tce_id: str
    signal_id: str | None
    status: Status
    predicted_class: str | None
    p_planet: float | None
    known_id: str | None
    known_disposition: str | None


def find_changes(catalogue: pa.Table, earlier: pa.Table) -> pa.Table | None:
    """Rows of `CHANGES`, or None if the two have no search run in common. TCEs are paired by signal, not by number."""
    now_runs, earlier_runs = rows_by_run(catalogue), rows_by_run(earlier)
    shared = sorted(now_runs.keys() & earlier_runs.keys())
    if not shared:
        return None
    now_rows, earlier_rows = read_rows(catalogue, _Compared), read_rows(earlier, _Compared)
    changes = []
    for run in shared:
        unpaired = defaultdict(list)
        for was in (earlier_rows[row] for row in earlier_runs[run]):
            unpaired[was.signal_id].append(was)
        for now in (now_rows[row] for row in now_runs[run]):
            if unpaired[now.signal_id]:
                changes += _differences(unpaired[now.signal_id].pop(0), now)
            else:
                changes.append(_change(ChangeKind.ADDED, now, None, _outcome(now)))
        changes += [_change(ChangeKind.GONE, was, _outcome(was), None) for rows in unpaired.values() for was in rows]
    return pa.Table.from_pylist([change._asdict() for change in changes], CHANGES)


def _differences(was: _Compared, now: _Compared) -> list[Change]:
    changes = []
    if was.predicted_class != now.predicted_class:
        changes.append(_change(ChangeKind.CLASS, now, _outcome(was), _outcome(now)))
    elif abs((was.p_planet or 0) - (now.p_planet or 0)) >= SCORE_CHANGE:
        changes.append(_change(ChangeKind.SCORE, now, _outcome(was), _outcome(now)))
    if was.status != now.status:
        changes.append(_change(ChangeKind.STATUS, now, was.status, now.status))
    if _known(was) != _known(now):
        changes.append(_change(ChangeKind.KNOWN, now, _known(was), _known(now)))
    return changes


def _change(kind: ChangeKind, tce: _Compared, was: str | None, now: str | None) -> Change:
    return Change(kind, tce.tce_id, tce.signal_id, was, now)


def _outcome(tce: _Compared) -> str:
    return "unscored" if tce.p_planet is None else f"{tce.predicted_class} {tce.p_planet:.2f}"


def _known(tce: _Compared) -> str | None:
    return " ".join(filter(None, [tce.known_id, tce.known_disposition])) or None
