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
from tessvet.labels.rows import TceRow
from tessvet.labels.words import read_labels
from tessvet.spoc.candidates import EPOCH_NAMES, PERIOD_NAMES
from tessvet.spoc.text_table import TIC_NAMES, read_text_table

LABEL_NAMES = ("label", "class", "disposition", "verdict")
NUMBER_NAMES = ("tce_number", "tce_plnt_num", "planet_number", "tce")
# A period from one sector drifts by about this share of the time that it is carried forward.
PERIOD_DRIFT = 2e-4


@dataclass(frozen=True, slots=True)
class UserLabel:
    """One line of a labels file. NaN and "" stand for what the line does not give."""

    label: Label
    tce_id: str
    sector: float
    tce_number: float
    period_days: float
    epoch_btjd: float

    def applies_to(self, tce: TceRow) -> bool:
        """Whether the line is about this TCE.

        An ephemeris decides where there is one, since it reaches other sectors and reprocessing renumbers TCEs.
        """
        if not math.isnan(self.sector) and not tce.first_sector == tce.last_sector == self.sector:
            return False
        if not self.period_days > 0:
            return self.tce_id == tce.tce_id.upper() if self.tce_id else self.tce_number == tce.tce_number
        if (signal := tce.ephemeris) is None:
            return False
        epoch_btjd = signal.epoch_btjd if math.isnan(self.epoch_btjd) else self.epoch_btjd
        drift_days = PERIOD_DRIFT * abs(signal.epoch_btjd - epoch_btjd)
        labelled = Ephemeris(self.period_days, epoch_btjd, 0.0)
        match = match_catalogued(signal, labelled, timing_error_days=drift_days, ratios=(1,))
        return match is not None and match.score > MATCH_THRESHOLD


def read_user_labels(data: bytes, name: str) -> dict[int, list[UserLabel]]:
    """Read a labels file into each star's labels, in the file's order. A line with no label is passed over."""
    table = read_text_table(data, name, (LABEL_NAMES, ("tce_id", *TIC_NAMES)))
    tce_ids = [text.upper() for text in table.texts("tce_id")]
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
    )
    by_star = defaultdict(list)
    lines = zip(
        read_labels(table, *LABEL_NAMES), tic_ids, tce_ids, *(values.tolist() for values in numbers), strict=True
    )
    for row, (label, tic_id, tce_id, *values) in enumerate(lines):
        if label is None:
            continue
        entry = UserLabel(label, tce_id, *values)
        if not tic_id or not (tce_id or entry.period_days > 0 or entry.sector + entry.tce_number > 0):
            raise table.error(
                row, "names no TCE; give tce_id, or tic_id with period_days or with sector and tce_number"
            )
        by_star[tic_id].append(entry)
    if not by_star:
        raise InputError(name, "has a header but no labels")
    return dict(by_star)


def user_label(tce: TceRow, files: Sequence[Mapping[int, Sequence[UserLabel]]]) -> Label | None:
    """The label of the last line that is about the TCE, if any is."""
    entries = [entry for by_star in files for entry in by_star.get(tce.tic_id or 0, ())]
    return next((entry.label for entry in reversed(entries) if entry.applies_to(tce)), None)
