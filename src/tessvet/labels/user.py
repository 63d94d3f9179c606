"""The user's own labels: a CSV that names TCEs or signals, such as the verdicts that the report saves."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tessvet.core.ephemeris import Ephemeris, as_btjd
from tessvet.core.matching import MATCH_THRESHOLD, match_catalogued
from tessvet.core.vocabulary import Label
from tessvet.errors import InputError
from tessvet.labels.detections import Detection, StarKey, mismatch
from tessvet.labels.opinions import Opinion, agreed_label, dated, read_opinions, standing
from tessvet.labels.rows import TceRow
from tessvet.spoc.candidates import EPOCH_NAMES, PERIOD_NAMES
from tessvet.spoc.text_table import TIC_NAMES, read_text_table

LABEL_NAMES = ("label", "class", "disposition", "verdict")
NUMBER_NAMES = ("tce_number", "tce_plnt_num", "planet_number", "tce")
# A period from one sector drifts by about this share of the time that it is carried forward.
PERIOD_DRIFT = 2e-4


@dataclass(frozen=True, slots=True)
class UserLabel:
    """One line of a labels file. NaN and "" stand for what the line does not give."""

    opinion: Opinion
    tce_id: str
    signal_id: str
    sector: float
    tce_number: float
    period_days: float
    epoch_btjd: float
    duration_hours: float

    def applies_to(self, tce: TceRow) -> bool:
        """Whether the line is about this TCE.

        An ephemeris decides where there is one, since it reaches other sectors and reprocessing renumbers TCEs.
        """
        if not math.isnan(self.sector) and not tce.first_sector == tce.last_sector == self.sector:
            return False
        if self.signal_id and not self.period_days > 0 and math.isfinite(self.epoch_btjd):
            return is_single_transit_at(tce, self.epoch_btjd)
        if not self.period_days > 0:
            return self.tce_id == tce.tce_id.upper() if self.tce_id else self.tce_number == tce.tce_number
        if (signal := tce.ephemeris) is None:
            return False
        if self.signal_id and self.duration_hours > 0 and math.isfinite(self.epoch_btjd):
            # A verdict from the report reaches the TCEs that it reaches in a catalogue.
            judged = Ephemeris(self.period_days, self.epoch_btjd, self.duration_hours / 24)
            pair = (Detection(0, "", StarKey(0, False), (0, 0), 0, ephemeris) for ephemeris in (judged, signal))
            return self.signal_id.startswith("sim-") == bool(tce.simulated) and mismatch(*pair) is not None
        epoch_btjd = signal.epoch_btjd if math.isnan(self.epoch_btjd) else self.epoch_btjd
        drift_days = PERIOD_DRIFT * abs(signal.epoch_btjd - epoch_btjd)
        labelled = Ephemeris(self.period_days, epoch_btjd, 0.0)
        match = match_catalogued(signal, labelled, timing_error_days=drift_days, ratios=(1,))
        return match is not None and match.score > MATCH_THRESHOLD


def is_single_transit_at(tce: TceRow, time_btjd: float) -> bool:
    """Whether the TCE has no period, and is in transit at this time."""
    if tce.period_days is not None or tce.epoch_btjd is None:
        return False
    return abs(tce.epoch_btjd - time_btjd) <= (tce.duration_hours or 0) / 48


def read_user_labels(data: bytes, name: str) -> dict[int, list[UserLabel]]:
    """Read a labels file into each star's labels, in the file's order. A line that says nothing is passed over."""
    table = read_text_table(data, name, (LABEL_NAMES, ("tce_id", *TIC_NAMES)))
    tce_ids = [re.sub(r"^TIC[\s-]*", "", text.upper()) for text in table.texts("tce_id")]
    # An id is text, which a spreadsheet cannot round as it may a long TIC number.
    in_ids = [re.match(r"\d+(?=-)", tce_id) for tce_id in tce_ids]
    if all(in_ids) or not table.find(*TIC_NAMES):
        tic_ids = [int(match[0]) if match else 0 for match in in_ids]
    else:
        tic_ids = table.tic_ids().tolist()
    numbers = (
        table.numbers("sector"),
        table.numbers(*NUMBER_NAMES),
        table.numbers(*PERIOD_NAMES),
        as_btjd(table.numbers(*EPOCH_NAMES)),
        table.numbers("duration_hours"),
    )
    by_star = defaultdict(list)
    opinions = read_opinions(table, *LABEL_NAMES)
    lines = zip(opinions, tic_ids, tce_ids, table.texts("signal_id"), *(x.tolist() for x in numbers), strict=True)
    for row, (opinion, tic_id, tce_id, signal_id, *values) in enumerate(lines):
        if opinion is None or (opinion.note and not opinion.label and not tic_id):
            continue
        entry = UserLabel(opinion, tce_id, signal_id, *values)
        if not tic_id or not (tce_id or entry.period_days > 0 or entry.sector + entry.tce_number > 0):
            raise table.error(
                row, "names no TCE; give tce_id, or tic_id with period_days or with sector and tce_number"
            )
        by_star[tic_id].append(entry)
    if not by_star:
        raise InputError(name, "has a header but no labels")
    return dict(by_star)


def user_label(tce: TceRow, files: Sequence[Mapping[int, Sequence[UserLabel]]]) -> Label | None:
    """The label that the files agree on for a TCE, if any. Of lines with no time, the last counts."""
    log: list[Opinion] = []
    for by_star in files:
        if lines := by_star.get(tce.tic_id or 0):
            log += dated((line.opinion for line in lines if line.applies_to(tce)), log)
    return agreed_label(standing(log)) if log else None
