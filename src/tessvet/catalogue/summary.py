"""The contents of summary.json: a catalogue's counts, and where it came from. Field names are the stored keys."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from enum import StrEnum

import pyarrow as pa
import pyarrow.compute as pc

from tessvet import __version__
from tessvet.catalogue.history.records import NO_SECTOR, rows_by_run
from tessvet.catalogue.notices import list_notices
from tessvet.catalogue.tiers import Tier
from tessvet.core.vocabulary import Label, Status
from tessvet.labels.known import KnownState
from tessvet.labels.rows import read_rows
from tessvet.spoc.known_lists import CANDIDATE_DISPOSITIONS, PLANET_DISPOSITIONS, KnownKind, KnownList


class Completeness(StrEnum):
    """Whether every input file was fetched and read."""

    COMPLETE = "complete"
    PARTIAL = "partial"


@dataclass(frozen=True, slots=True)
class ModelNote:
    """The model that gave the scores. A cumulative catalogue has only the names of its models."""

    name: str
    preset: str | None = None
    training_data: str | None = None


@dataclass(frozen=True, slots=True)
class MissingFile:
    """Why a listed file could not be fetched, and how many updates have tried."""

    cause: str
    tries: int | None = None


@dataclass(frozen=True, slots=True)
class UnreadableFile:
    tce_id: str
    reason: str | None


@dataclass(frozen=True, slots=True)
class KnownListNote:
    name: str
    kind: KnownKind
    date: str | None
    objects: int


@dataclass(frozen=True, slots=True)
class SearchNote:
    """A search's settings, and what became of its stars. The four outcomes add up to `stars`; stars.csv names each."""

    min_period_days: float
    max_period_days: float | None
    threshold: float
    stars: int
    with_signal: int
    no_signal: int
    too_little_data: int
    unreadable: int


@dataclass(frozen=True, slots=True)
class MissedToi:
    """The best TCE of a TOI that was not classed as a planet."""

    tce_id: str
    known_id: str
    p_planet: float | None
    predicted_class: str | None
    flags: str | None
    status: Status


@dataclass(frozen=True, slots=True)
class Recall:
    """How many of the matched TOIs were classed as planets. `recall` is None if none was matched.

    A TOI counts once in each search run that scored it, and in `signals` once in all. `unscored` are the other cases.
    """

    count: int
    found: int
    recall: float | None
    missed: list[MissedToi]
    unscored: int = 0
    signals: int | None = None
    signals_found: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Provenance:
    """What a catalogue's rows cannot tell about its making. A field that is None is left out of summary.json."""

    model: ModelNote = field(default_factory=lambda: ModelNote(""))
    # None leaves it to the rows: partial if a file was unreadable.
    status: Completeness | None = None
    # Input files that no TCE used: how many for each cause, and each one's cause.
    unused_file_counts: dict[str, int] | None = None
    unused_files: dict[str, str] | None = None
    # The search run, if the catalogue has all its TCEs as the archive lists them.
    search_run: str | None = None
    # From an update. `tick` is the stored key for its id.
    tick: str | None = None
    table_sha256: str | None = None
    files_not_listed: list[str] | None = None
    # From an update or a fetch.
    missing_files: dict[str, MissingFile] | None = None
    fetch_notes: list[str] | None = None
    cumulative: bool | None = None
    search: SearchNote | None = None
    # What the user must be told, in whole sentences. The command and the report print them.
    notices: list[str] = field(default_factory=list)


_OPTIONAL_KEYS = {
    f.name for record in (Provenance, ModelNote, MissingFile) for f in fields(record) if f.default is None
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary(Provenance):
    """A catalogue's summary.json. `storage.load(uri, Summary)` reads one back.

    Likely planets and new candidates are counted as signals, however many sectors show them, and again as rows.
    """

    tessvet_version: str
    created: str
    status: Completeness
    search_runs: list[str]
    tces: int
    simulated: int
    with_light_curve: int
    scored: int
    likely_planets: int
    new_candidates: int
    likely_planets_not_checked: int
    likely_planet_tces: int | None = None
    new_candidate_tces: int | None = None
    signals: int | None = None
    # None if there was no earlier sector to look at.
    seen_in_earlier_sectors: int | None
    unreadable: int
    unreadable_files: list[UnreadableFile]
    statuses: dict[str, int]
    classes: dict[str, int]
    tiers: dict[str, int]
    known_states: dict[str, int]
    known_lists: list[KnownListNote]
    known_planets: Recall
    known_candidates: Recall
    # None if there is no earlier catalogue to compare with.
    changes: dict[str, int] | None

    def as_json(self) -> dict[str, object]:
        """The file's content. It starts with the version, by which `folder` recognises the file as tessvet's."""
        stored = asdict(self, dict_factory=_without_absent_keys)
        return {key: stored[key] for key in Summary.__annotations__} | stored


def summarise(
    catalogue: pa.Table,
    lists: Sequence[KnownList],
    changes: pa.Table | None,
    provenance: Provenance,
    *,
    has_history: bool = False,
) -> Summary:
    """Count the rows of a catalogue that is in order of score."""
    tces = catalogue.filter(pc.field("tce_number").is_valid())  # also those whose light curve was unreadable
    unreadable = catalogue.filter(pc.field("status") == Status.UNREADABLE)
    search_runs = sorted({str(key.run) for key in rows_by_run(tces) if key.run != NO_SECTOR})
    brief = tces.select(["tce_id", "signal_id", "tier", "new_candidate", "signal_first_sector", "last_sector"])
    likely, new = brief.filter(pc.field("tier").isin([Tier.CLEAN, Tier.FLAGGED])), brief.filter(brief["new_candidate"])
    seen_earlier = _signal_count(brief.filter(pc.field("signal_first_sector") < pc.field("last_sector")))
    return Summary(
        **{f.name: getattr(provenance, f.name) for f in fields(Provenance) if f.name not in ("status", "notices")},
        notices=[*provenance.notices, *list_notices(tces, lists)],
        tessvet_version=__version__,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        status=provenance.status or (Completeness.PARTIAL if len(unreadable) else Completeness.COMPLETE),
        search_runs=search_runs,
        tces=len(tces),
        simulated=tces["simulated"].to_pylist().count(True),
        with_light_curve=len(tces) - tces["flux_source"].null_count,
        scored=len(tces) - tces["p_planet"].null_count,
        likely_planets=_signal_count(likely),
        new_candidates=_signal_count(new),
        likely_planets_not_checked=_signal_count(brief.filter(pc.field("new_candidate").is_null())),
        likely_planet_tces=len(likely),
        new_candidate_tces=len(new),
        signals=_signal_count(brief),
        seen_in_earlier_sectors=seen_earlier if seen_earlier or has_history or len(search_runs) > 1 else None,
        unreadable=len(unreadable),
        unreadable_files=read_rows(unreadable, UnreadableFile),
        statuses=_counts(tces, "status"),
        classes=_counts(tces, "predicted_class"),
        tiers=_counts(tces, "tier"),
        known_states=_counts(tces, "known_state"),
        known_lists=[KnownListNote(known.name, known.kind, known.date or None, len(known)) for known in lists],
        known_planets=_recall(tces, PLANET_DISPOSITIONS),
        known_candidates=_recall(tces, CANDIDATE_DISPOSITIONS),
        changes=None if changes is None else _counts(changes, "change"),
    )


def _without_absent_keys(items: list[tuple[str, object]]) -> dict[str, object]:
    return {key: value for key, value in items if value is not None or key not in _OPTIONAL_KEYS}


def _signal_count(tces: pa.Table) -> int:
    """A row with no ephemeris has no signal id, and is a signal of its own."""
    return len(pc.unique(pc.coalesce(tces["signal_id"], tces["tce_id"])))


def _counts(table: pa.Table, name: str) -> dict[str, int]:
    return dict(sorted(Counter(table[name].drop_null().to_pylist()).items()))


@dataclass(frozen=True, slots=True)
class _ToiInRun:
    known_id: str
    first_sector: int | None
    last_sector: int | None


def _recall(tces: pa.Table, dispositions: Sequence[str]) -> Recall:
    """Count each TOI by its best TCE in each search run: at its own phase if there is one, and else at its period.

    Transit times that vary put a planet at another phase.
    """
    tois = tces.filter((pc.field("known_kind") == KnownKind.TOI) & pc.field("known_disposition").isin(dispositions))
    at_other_phase = (pc.field("known_state") == KnownState.OTHER_PHASE) & (pc.field("known_period_ratio") == 1)
    matched = pa.concat_tables(
        [tois.filter(pc.field("known_state") == KnownState.MATCHED), tois.filter(at_other_phase)]
    )
    best: dict[_ToiInRun, MissedToi] = {}
    for key, tce in zip(read_rows(matched, _ToiInRun), read_rows(matched, MissedToi), strict=True):
        best.setdefault(key, tce)
    scored = [tce for tce in best.values() if tce.p_planet is not None]
    found = [tce for tce in scored if tce.predicted_class == Label.PLANET]
    return Recall(
        count=len(scored),
        found=len(found),
        recall=len(found) / len(scored) if scored else None,
        missed=[tce for tce in scored if tce.predicted_class != Label.PLANET],
        unscored=len(best) - len(scored),
        signals=len({tce.known_id for tce in scored}),
        signals_found=len({tce.known_id for tce in found}),
    )
