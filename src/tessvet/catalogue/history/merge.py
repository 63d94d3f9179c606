"""What the records of one search run come to, when poorer evidence never replaces richer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from tessvet.core.vocabulary import POOREST_EVIDENCE_FIRST, Evidence
from tessvet.labels.rows import read_rows


@dataclass(frozen=True, slots=True)
class Record:
    """One catalogue's rows of a search run. A whole record has every TCE of the run; a user's candidates are not."""

    rows: pa.Table
    is_whole: bool


@dataclass(frozen=True, slots=True)
class _Scored:
    signal_id: str | None
    tic_id: int | None
    input_period_days: float | None
    input_epoch_btjd: float | None
    evidence: Evidence | None


def merge(records: Sequence[Record]) -> pa.Table:
    """Take each signal's rows from the record with the richest evidence on it. `records` are oldest first.

    Of equals, a whole record wins, and then the latest. A signal that the latest whole record lacks is gone from the
    run, unless a user brought it.
    """
    if len(records) == 1:
        return records[0].rows
    latest_whole = max((index for index, record in enumerate(records) if record.is_whole), default=None)
    # A signal's id changes when a later sector joins it to another, but its TCE stays the same.
    newest_ids: dict[object, str | None] = {}
    richness: dict[str | None, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    rows: dict[tuple[str | None, int], list[int]] = defaultdict(list)
    for index in reversed(range(len(records))):
        for row, tce in enumerate(read_rows(records[index].rows, _Scored)):
            same_tce = (tce.tic_id, tce.input_period_days, tce.input_epoch_btjd)
            signal = newest_ids.setdefault(same_tce, tce.signal_id) if tce.input_period_days else tce.signal_id
            richness[signal][index] = max(richness[signal][index], POOREST_EVIDENCE_FIRST.index(tce.evidence))
            rows[signal, index].append(row)

    chosen: list[list[int]] = [[] for _ in records]
    for signal, by_record in richness.items():
        standing = [index for index in by_record if latest_whole in by_record or not records[index].is_whole]
        if standing:
            *_, best = max((by_record[index], records[index].is_whole, index) for index in standing)
            chosen[best] += rows[signal, best]
    return pa.concat_tables(
        record.rows.take(pa.array(sorted(kept), pa.int64())) for record, kept in zip(records, chosen, strict=True)
    )
