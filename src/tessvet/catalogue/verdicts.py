"""Vetters' verdicts: the lines of a verdict file, the signals that they are about, and the columns that they fill."""

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from tessvet.catalogue.columns import filled
from tessvet.catalogue.exports import FORMULA_START
from tessvet.core.ephemeris import Ephemeris, as_btjd
from tessvet.core.vocabulary import Label
from tessvet.labels.detections import Detection, StarKey, detections_of, mismatch
from tessvet.labels.opinions import Opinion, agreed_label, dated, is_disputed, read_opinions, standing
from tessvet.labels.rows import TceRow, read_rows
from tessvet.labels.user import is_single_transit_at
from tessvet.spoc.text_table import read_text_table

# The report's buttons, in the order of their keys. A file may hold any label.
OFFERED_LABELS = (Label.PLANET, Label.CANDIDATE, Label.FALSE_POSITIVE, Label.BINARY, Label.NOISE, Label.UNCLEAR)
HEADER_NEEDS = (("tce_id", "signal_id"), ("label",))
FILE_COLUMNS = (
    *("tce_id", "signal_id", "tic_id", "period_days", "epoch_btjd", "duration_hours"),
    *("label", "note", "who", "when", "overrules"),
)


@dataclass(frozen=True, slots=True)
class Verdict:
    """One line of a verdict file: an opinion, and the signal that it is about."""

    tce_id: str
    signal_id: str
    tic_id: int
    period_days: float | None
    epoch_btjd: float | None
    duration_hours: float | None
    opinion: Opinion

    @property
    def signal(self) -> str:
        return self.signal_id or self.tce_id

    @property
    def is_placed(self) -> bool:
        """Whether it says when the signal dips. A typed line has only an id."""
        return self.epoch_btjd is not None

    def cells(self) -> dict[str, str | float | None]:
        """The values of `FILE_COLUMNS`."""
        opinion = self.opinion
        when = opinion.when.astimezone(UTC).isoformat(timespec="milliseconds") if opinion.when else ""
        values = (
            *(self.tce_id, self.signal_id, self.tic_id, self.period_days, self.epoch_btjd, self.duration_hours),
            *(opinion.word, opinion.note, opinion.who, when.replace("+00:00", "Z")),
            " ".join(sorted(opinion.overrules)),
        )
        return dict(zip(FILE_COLUMNS, values, strict=True))


@dataclass(frozen=True, slots=True)
class VerdictFile:
    """A file's lines. Those with no time overrule the undated lines of the files that it `follows`."""

    uri: str
    lines: Sequence[Verdict]
    follows: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class _Subject(TceRow):
    signal_id: str = ""
    row: int = 0


def read_verdicts(data: bytes, name: str) -> list[Verdict]:
    """Read a verdict file. Lines that say nothing are passed over."""
    table = read_text_table(data, name, HEADER_NEEDS)
    # The report's heading, which people copy, is `TIC 261136679-1-S1`.
    tce_ids = [re.sub(r"^TIC[\s-]*", "", text.upper()) for text in table.texts("tce_id")]
    numbers = table.numbers("period_days"), as_btjd(table.numbers("epoch_btjd")), table.numbers("duration_hours")
    ephemerides = ([value if math.isfinite(value) else None for value in values.tolist()] for values in numbers)
    lines = zip(read_opinions(table, "label"), tce_ids, table.texts("signal_id"), *ephemerides, strict=True)
    verdicts = []
    for row, (opinion, tce_id, signal_id, period_days, epoch_btjd, duration_hours) in enumerate(lines):
        # Ids are text, which a spreadsheet cannot round as it may the `tic_id` column.
        star = re.match(r"(?:sim-)?(\d{1,12})-", signal_id or tce_id)
        if opinion and star:
            opinion = replace(opinion, note=_unescaped(opinion.note), who=_unescaped(opinion.who))
            verdicts.append(Verdict(tce_id, signal_id, int(star[1]), period_days, epoch_btjd, duration_hours, opinion))
        elif opinion and opinion.label:
            raise table.error(row, f"{signal_id or tce_id!r} is not an id such as 261136679-1-S1")
    return verdicts


def verdict_file_bytes(verdicts: Iterable[Verdict]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(FILE_COLUMNS)
    for verdict in verdicts:
        cells = verdict.cells().values()
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and re.match(FORMULA_START, cell) else cell for cell in cells
        )
    return text.getvalue().encode()


def attached(verdicts: Sequence[Verdict], catalogue: pa.Table) -> list[Verdict]:
    """Each verdict that is about one of the catalogue's signals gets its id, and its ephemeris if it had none."""
    if not verdicts:
        return []
    stars = pa.array({verdict.tic_id for verdict in verdicts}, pa.int64())
    tces = catalogue.filter(pc.field("tic_id").isin(stars) & pc.field("signal_id").is_valid())
    detections = {detection.row: detection for detection in detections_of(tces)}
    by_star = defaultdict(list)
    for tce in read_rows(tces.append_column("row", pa.array(range(len(tces)), pa.int64())), _Subject):
        by_star[tce.tic_id].append(tce)
    subjects = (_subject(verdict, by_star[verdict.tic_id], detections) for verdict in verdicts)
    return [_completed(v, subject) if subject else v for v, subject in zip(verdicts, subjects, strict=True)]


def with_verdicts(
    catalogue: pa.Table, files: Sequence[VerdictFile], *, keep_recorded: bool = False
) -> tuple[pa.Table, list[Verdict]]:
    """Fill the verdict columns. With `keep_recorded`, a signal that no line is about keeps what it has.

    Also returns the log: the union of the files' lines, each with a time, under this catalogue's signal ids. Those on
    other signals stay in it, so that saving from the report loses none.
    """
    lines = iter(attached([line for file in files for line in file.lines], catalogue))
    by_signal: dict[str, dict[str, list[Verdict]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        for line in islice(lines, len(file.lines)):
            by_signal[line.signal][file.uri].append(line)
    follows = {file.uri: file.follows for file in files}
    logs = {signal: _log_of_signal(by_file, follows) for signal, by_file in by_signal.items()}
    values = {signal: _column_values([line.opinion for line in log]) for signal, log in logs.items()}
    signal_ids, columns = catalogue["signal_id"].to_pylist(), {}
    for index, name in enumerate(("verdict", "verdict_note", "verdict_by", "verdict_disputed")):
        recorded = catalogue[name].to_pylist() if keep_recorded else [None] * len(catalogue)
        columns[name] = [values[s][index] if s in values else old for s, old in zip(signal_ids, recorded, strict=True)]
    return filled(catalogue, columns), [line for log in logs.values() for line in log]


def _unescaped(text: str) -> str:
    return re.sub(f"^'(?={FORMULA_START})", "", text)


def _log_of_signal(by_file: Mapping[str, Sequence[Verdict]], follows: Mapping[str, Sequence[str]]) -> list[Verdict]:
    opinions: dict[str, list[Opinion]] = {}
    log: dict[Opinion, Verdict] = {}
    for uri, lines in by_file.items():
        earlier = [opinion for followed in follows[uri] for opinion in opinions.get(followed, ())]
        opinions[uri] = dated((line.opinion for line in lines), earlier)
        for line, opinion in zip(lines, opinions[uri], strict=True):
            log.setdefault(opinion, replace(line, opinion=opinion))
    return list(log.values())


def _column_values(log: Sequence[Opinion]) -> tuple[Label | None, str | None, str | None, bool | None]:
    """A signal's `verdict`, `verdict_note`, `verdict_by` and `verdict_disputed`."""
    opinions = standing(log)
    label, disputed = agreed_label(opinions), is_disputed(opinions)
    notes = dict.fromkeys(opinion.note for opinion in opinions if opinion.note)
    labels = [f"{o.who or 'unnamed'}: {o.label}" for o in opinions if o.label and (o.who or len(opinions) > 1)]
    # A vetter's own last word stays in sight when another has overruled it.
    for who in sorted({opinion.who.lower() for opinion in log} - {""}):
        own = standing(opinion for opinion in log if opinion.who.lower() == who)
        labels += [f"{o.who}: {o.label} (overruled)" for o in own if o.label not in (None, label) and o not in opinions]
    return label, "; ".join(notes) or None, "; ".join(dict.fromkeys(labels)) or None, disputed if label else None


def _subject(verdict: Verdict, on_star: Sequence[_Subject], detections: Mapping[int, Detection]) -> _Subject | None:
    """The TCE that a verdict is about: by signal id, else by ephemeris. `subjects.js` does the same in the report.

    A TCE id counts only without an epoch, since reprocessing renumbers TCEs.
    """
    if verdict.signal_id:
        on_star = [tce for tce in on_star if bool(tce.simulated) == verdict.signal_id.startswith("sim-")]
    if same_id := [tce for tce in on_star if tce.signal_id == verdict.signal_id]:
        return same_id[0]
    if verdict.epoch_btjd is None:
        return next((tce for tce in on_star if tce.tce_id.upper() == verdict.tce_id), None)
    if not (verdict.period_days and verdict.period_days > 0):
        return next((tce for tce in on_star if is_single_transit_at(tce, verdict.epoch_btjd)), None)
    ephemeris = Ephemeris(verdict.period_days, verdict.epoch_btjd, (verdict.duration_hours or 0) / 24)
    judged = Detection(0, verdict.tce_id, StarKey(0, False), (0, 0), 0, ephemeris)
    fits = [(key, tce) for tce in on_star if tce.row in detections and (key := mismatch(judged, detections[tce.row]))]
    return min(fits, key=lambda fit: fit[0][:2])[1] if fits else None


def _completed(verdict: Verdict, tce: _Subject) -> Verdict:
    verdict = replace(verdict, signal_id=tce.signal_id, tce_id=verdict.tce_id or tce.tce_id)
    if verdict.is_placed:
        return verdict
    return replace(verdict, period_days=tce.period_days, epoch_btjd=tce.epoch_btjd, duration_hours=tce.duration_hours)
