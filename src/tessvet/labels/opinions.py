"""What vetters said of one signal, as a log that merges by union. The report's `opinions.js` has the same rules."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from tessvet.core.vocabulary import Label
from tessvet.labels.words import CLEAR, read_labels
from tessvet.spoc.text_table import TextTable

# A line with no time is given one just after this, so that it is older than any line that the report wrote.
UNDATED = datetime(1970, 1, 1, tzinfo=UTC)
TICK = timedelta(milliseconds=1)


@dataclass(frozen=True, slots=True)
class Opinion:
    """One event of the log: a label or its withdrawal, and a note.

    `who` is empty if the vetter gave no name. `overrules` holds the labels that they saw and set aside, with `CLEAR`
    for a bare note.
    """

    label: Label | None
    note: str = ""
    who: str = ""
    when: datetime | None = None
    overrules: frozenset[str] = frozenset()

    @property
    def word(self) -> str:
        return self.label or CLEAR

    def supersedes(self, other: Opinion) -> bool:
        """Whether this is a later word of the same vetter, or of one who saw the other's label and set it aside."""
        if (self.when or UNDATED) <= (other.when or UNDATED):
            return False
        if self.who and self.who.lower() == other.who.lower():
            return True
        return other.word in self.overrules and (other.label != self.label or not other.who)


def read_opinions(table: TextTable, *label_names: str) -> list[Opinion | None]:
    """One opinion for each line of a table; None for a line that says nothing."""
    columns = (table.texts(*label_names), *map(table.texts, ("note", "who", "when", "overrules")))
    opinions: list[Opinion | None] = []
    for row, (label, *cells) in enumerate(zip(read_labels(table, *label_names), *columns, strict=True)):
        word, note, who, when, overrules = cells
        try:
            time = datetime.fromisoformat(when) if when else None
        except ValueError:
            raise table.error(row, f"when is {when!r}; write it as 2027-03-31T21:30:00Z, or leave it empty") from None
        time = time and time.replace(tzinfo=time.tzinfo or UTC)
        opinion = Opinion(label, note, who, time, frozenset(re.findall(r"\w+", overrules.lower())))
        opinions.append(opinion if word or note or when else None)
    return opinions


def dated(lines: Iterable[Opinion], earlier: Iterable[Opinion] = ()) -> list[Opinion]:
    """Give a time to those of one file's lines about one signal that have none, so that the last line counts.

    Such a line overrules the lines above it and the undated ones of `earlier`, except those of another named vetter.
    """
    latest = {(opinion.who, opinion.word): opinion for opinion in _in_order(earlier) if _is_undated(opinion)}
    result = []
    for line in lines:
        if line.when is None:
            above = _in_order(o for o in latest.values() if not (o.who and line.who) or o.who == line.who)
            if above and (above[-1].label, above[-1].note) == (line.label, line.note) and len(above) == 1:
                line = above[-1]  # a copy is no new event
            else:
                when = (above[-1].when or UNDATED) + TICK if above else UNDATED
                line = replace(line, when=when, overrules=frozenset(opinion.word for opinion in above))
        key = line.who, line.word
        latest[key] = _in_order([latest.get(key, line), line])[-1]
        result.append(line)
    return result


def standing(opinions: Iterable[Opinion]) -> list[Opinion]:
    """The labels and notes that nothing supersedes, oldest first. The order of `opinions` does not matter."""
    newest_first = _in_order(set(opinions))[::-1]
    # Of the opinions that differ only in time and note, the newest supersedes whatever the others do.
    strongest = {(o.who, o.label, o.overrules): o for o in reversed(newest_first)}.values()
    kept = (o for o in newest_first if (o.label or o.note) and not any(later.supersedes(o) for later in strongest))
    return list(kept)[::-1]


def is_disputed(opinions: Sequence[Opinion]) -> bool:
    return len({opinion.label for opinion in opinions if opinion.label}) > 1


def agreed_label(opinions: Sequence[Opinion]) -> Label | None:
    """The label of standing opinions: `unclear` if they differ, so that neither targets nor training take a side."""
    return Label.UNCLEAR if is_disputed(opinions) else next((o.label for o in opinions if o.label), None)


def _is_undated(opinion: Opinion) -> bool:
    return (opinion.when or UNDATED).year == UNDATED.year


def _in_order(opinions: Iterable[Opinion]) -> list[Opinion]:
    return sorted(opinions, key=lambda o: (o.when or UNDATED, o.who, o.word, o.note, sorted(o.overrules)))
