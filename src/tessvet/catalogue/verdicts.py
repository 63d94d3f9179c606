"""The vetter's own labels, as the report saves them."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from tessvet.catalogue.columns import filled
from tessvet.catalogue.exports import FORMULA_START
from tessvet.catalogue.history.detections import Detection, StarKey, detections_of, mismatch
from tessvet.core.ephemeris import Ephemeris, as_btjd
from tessvet.core.vocabulary import Label
from tessvet.labels.words import read_labels
from tessvet.spoc.text_table import read_text_table

# The report's buttons, in the order of their keys. A file may hold any label.
OFFERED_LABELS = (Label.PLANET, Label.CANDIDATE, Label.FALSE_POSITIVE, Label.BINARY, Label.NOISE, Label.UNCLEAR)
HEADER_NEEDS = (("tce_id", "signal_id"), ("label",))


@dataclass(frozen=True, slots=True)
class Verdict:
    """One line of the file, whose columns are these fields. A note may stand without a label."""

    tce_id: str
    signal_id: str
    tic_id: int | None
    period_days: float | None
    epoch_btjd: float | None
    duration_hours: float | None
    label: Label | None
    note: str


def read_verdicts(data: bytes, name: str) -> list[Verdict]:
    """Read a verdicts file. Lines with neither a label nor a note are passed over."""
    table = read_text_table(data, name, HEADER_NEEDS)
    labels = read_labels(table, "label")
    notes = [re.sub(f"^'(?={FORMULA_START})", "", text) for text in table.texts("note")]
    signal_ids = table.texts("signal_id")
    # The report's heading, which people copy, is `TIC 261136679-1-S1`.
    tce_ids = [re.sub(r"^TIC[\s-]*", "", text.upper()) for text in table.texts("tce_id")]
    tic_ids = [_star_in(signal_id or tce_id) for signal_id, tce_id in zip(signal_ids, tce_ids, strict=True)]
    for row, tic_id in enumerate(tic_ids):
        if tic_id is None and labels[row]:
            raise table.error(row, f"{signal_ids[row] or tce_ids[row]!r} is not an id such as 261136679-1-S1")
    ephemerides = (
        [value if math.isfinite(value) else None for value in values.tolist()]
        for values in (
            table.numbers("period_days"),
            as_btjd(table.numbers("epoch_btjd")),
            table.numbers("duration_hours"),
        )
    )
    verdicts = map(Verdict, tce_ids, signal_ids, tic_ids, *ephemerides, labels, notes)
    return [verdict for verdict in verdicts if verdict.label or verdict.note]


def with_verdicts(catalogue: pa.Table, verdicts: Sequence[Verdict]) -> tuple[pa.Table, list[Verdict]]:
    """Fill `verdict` and `verdict_note`. The last line about a signal counts.

    Also returns the verdicts under this catalogue's signal ids. Those on other signals stay among them, so that saving
    from the report loses none.
    """
    if not verdicts:
        return catalogue, []
    by_star = defaultdict(list)
    for detection in detections_of(catalogue):
        by_star[detection.star.tic_id].append(detection)
    latest = {}
    for verdict in verdicts:
        if subject := _subject(verdict, by_star[verdict.tic_id or 0]):
            verdict = _completed(verdict, subject)
        latest[verdict.signal_id or verdict.tce_id] = verdict
    found = [latest.get(signal_id) for signal_id in catalogue["signal_id"].to_pylist()]
    columns = {
        "verdict": [verdict and verdict.label for verdict in found],
        "verdict_note": [(verdict and verdict.note) or None for verdict in found],
    }
    return filled(catalogue, columns), list(latest.values())


def _star_in(identifier: str) -> int | None:
    """The TIC number in an id. Ids are text, which a spreadsheet cannot round as it may the `tic_id` column."""
    match = re.match(r"(?:sim-)?(\d{1,12})-", identifier)
    return int(match[1]) if match else None


def _subject(verdict: Verdict, on_star: Sequence[Detection]) -> Detection | None:
    """The TCE that a verdict is about: by signal id, else by ephemeris.

    A TCE id counts only without an ephemeris, since reprocessing renumbers TCEs.
    """
    if verdict.signal_id:
        on_star = [
            detection for detection in on_star if detection.star.simulated == verdict.signal_id.startswith("sim-")
        ]
    if same_id := [detection for detection in on_star if detection.signal_id == verdict.signal_id]:
        return same_id[0]
    if verdict.period_days is None or verdict.period_days <= 0 or verdict.epoch_btjd is None:
        return next((detection for detection in on_star if detection.tce_id == verdict.tce_id), None)
    ephemeris = Ephemeris(verdict.period_days, verdict.epoch_btjd, (verdict.duration_hours or 0) / 24)
    judged = Detection(0, verdict.tce_id, StarKey(0, False), (0, 0), 0, ephemeris)
    fits = [(key, detection) for detection in on_star if (key := mismatch(judged, detection))]
    return min(fits, key=lambda fit: fit[0][:2])[1] if fits else None


def _completed(verdict: Verdict, subject: Detection) -> Verdict:
    """The verdict with its TCE's signal id, and with its TCE id and ephemeris if it had none."""
    verdict = replace(verdict, signal_id=subject.signal_id or "", tce_id=verdict.tce_id or subject.tce_id)
    if verdict.period_days is not None:
        return verdict
    found = subject.ephemeris
    return replace(
        verdict, period_days=found.period_days, epoch_btjd=found.epoch_btjd, duration_hours=24 * found.duration_days
    )
