"""Which rows of a catalogue are worth a telescope's time."""

import math
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from tessvet.core.vocabulary import PLANET_LABELS, Label
from tessvet.labels.known import KnownState
from tessvet.labels.rows import read_rows
from tessvet.schema import INTEGER
from tessvet.spoc.known_lists import REJECTED_DISPOSITIONS

_REJECTING_VERDICTS = (Label.FALSE_POSITIVE, Label.BINARY, Label.BACKGROUND_BINARY, Label.NOISE)


@dataclass(frozen=True, slots=True)
class _Choice:
    tce_id: str
    signal_id: str | None
    known_id: str | None
    known_state: KnownState | None
    known_period_ratio: float | None
    ra_deg: float | None
    period_err_days: float | None

    @property
    def preference(self) -> tuple[bool, bool, bool, bool, float]:
        """A sort key, lowest for the row that an observer should use."""
        return (
            self.known_state == KnownState.OTHER_PHASE,
            self.ra_deg is None,
            self.known_state == KnownState.OTHER_STAR,
            self.known_period_ratio not in (1, None),
            # Errors that are about equal leave the choice to the order of the rows.
            round(math.log(self.period_err_days)) if self.period_err_days else math.inf,
        )


def default_targets(catalogue: pa.Table) -> pa.Table:
    """One row for each likely planet, in follow-up order.

    Known binaries, false positives and false periods are left out. A verdict overrules all that, and the score.
    """
    rejected = pc.field("known_disposition").isin(REJECTED_DISPOSITIONS) | pc.field("known_explained_by").is_valid()
    undecided = ~pc.field("verdict").isin(_REJECTING_VERDICTS)
    by_score = pc.field("follow_up_rank").is_valid() & ~rejected & undecided
    return _one_row_each(catalogue.filter(by_score | pc.field("verdict").isin(PLANET_LABELS)).sort_by("follow_up_rank"))


def best_row_of_signal(catalogue: pa.Table, row: int) -> int:
    """Of the rows that show the same object as this one, the one that an observer should use."""
    choices = read_rows(catalogue, _Choice)
    same = [index for index, choice in enumerate(choices) if _object_of(choice) == _object_of(choices[row])]
    return min(same, key=lambda index: (choices[index].preference, index != row))


def _one_row_each(targets: pa.Table) -> pa.Table:
    """Each object's preferred row, at the place of its first."""
    choices = read_rows(targets, _Choice)
    best: dict[str, int] = {}
    for row, choice in enumerate(choices):
        name = _object_of(choice)
        best[name] = min(best.get(name, row), row, key=lambda index: choices[index].preference)
    return targets.take(pa.array(best.values(), INTEGER))


def _object_of(choice: _Choice) -> str:
    return choice.known_id or choice.signal_id or choice.tce_id
