"""One label for each TCE, from injected truth, the known lists and the user's files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

import pyarrow as pa

from tessvet.core.orbits import Body
from tessvet.core.vocabulary import Label
from tessvet.labels.known import KNOWN_COLUMNS, KnownMatch, KnownState, known_matches
from tessvet.labels.rows import TceRow, read_rows
from tessvet.labels.truth import LABEL_COLUMNS, label_from_truth
from tessvet.labels.user import UserLabel, user_label
from tessvet.labels.words import DISPOSITION_LABELS, LabelSource
from tessvet.spoc.known_lists import KnownKind, KnownList

KNOWN_FIELDS = [f for f in KNOWN_COLUMNS if f.name in ("known_id", "known_kind", "known_disposition")]
LABELS_SCHEMA = pa.schema([*LABEL_COLUMNS, *KNOWN_FIELDS])


@dataclass(frozen=True, slots=True)
class LabelSources:
    """The sources of labels. `truth`, None without truth tables, labels simulated TCEs; `lists` label real ones."""

    truth: Mapping[int, Sequence[Body]] | None = None
    lists: Sequence[KnownList] = ()
    user: Sequence[Mapping[int, Sequence[UserLabel]]] = field(default_factory=tuple)


@dataclass(frozen=True, slots=True)
class _LabelRow:
    """The values of `LABEL_COLUMNS` for any TCE."""

    label: Label | None
    fine_label: str | None
    match_score: float | None
    near_miss_of: Label | None
    label_source: LabelSource | None


@dataclass(frozen=True, slots=True)
class _DataSpan:
    first_time_btjd: float | None
    last_time_btjd: float


def label_tces(views: pa.Table, sources: LabelSources) -> pa.Table:
    """A row of `LABELS_SCHEMA` for each row. A label stored with the views stands, unless the user overrules it."""
    tces = read_rows(views, TceRow)
    matches = known_matches(tces, sources.lists)
    stored, spans = read_rows(views, _LabelRow), read_rows(views, _DataSpan)
    rows = []
    for tce, match, row, span in zip(tces, matches, stored, spans, strict=True):
        if label := user_label(tce, sources.user):
            row = replace(row, label=label, fine_label=label, near_miss_of=None, label_source=LabelSource.USER)
        elif row.label:
            pass
        elif tce.simulated and sources.truth is not None and (signal := tce.ephemeris) and span.first_time_btjd:
            bodies = sources.truth.get(tce.tic_id or 0, ())
            row = _LabelRow(**asdict(label_from_truth(signal, bodies, span.first_time_btjd, span.last_time_btjd)))
        elif label := _label_of_match(match):
            row = replace(row, label=label, fine_label=label, label_source=LabelSource.KNOWN)
        rows.append(row)
    labels = [[getattr(row, column.name) for row in rows] for column in LABEL_COLUMNS]
    known = [[getattr(match, column.name) for match in matches] for column in KNOWN_FIELDS]
    return pa.table([*labels, *known], schema=LABELS_SCHEMA)


def _label_of_match(match: KnownMatch) -> Label | None:
    """The label that the known lists imply; None if they were not checked."""
    if match.known_state == KnownState.NOT_CHECKED:
        return None
    if match.known_state == KnownState.NO_MATCH:
        return Label.NOISE
    if match.known_state == KnownState.OTHER_STAR:
        return Label.UNCLEAR  # a real signal, and nothing tells whether this star or the listed one is its host
    if match.known_kind == KnownKind.BINARY:
        return Label.BINARY
    if match.known_kind == KnownKind.TOI and match.known_state == KnownState.MATCHED:
        return DISPOSITION_LABELS.get(match.known_disposition or "", Label.UNCLEAR)
    # Another signal on a listed star is as likely to be its occultation or a second planet as noise.
    return Label.UNCLEAR
