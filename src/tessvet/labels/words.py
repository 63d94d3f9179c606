"""The words that stand for a label, in a labels file, in a verdicts file and in a TOI list."""

import re
from enum import StrEnum

from tessvet.core.vocabulary import Label
from tessvet.spoc.text_table import TextTable

# The dispositions of the TESS follow-up group.
DISPOSITION_LABELS = {
    "CP": Label.PLANET,
    "KP": Label.PLANET,
    "PC": Label.CANDIDATE,
    "APC": Label.UNCLEAR,
    "FP": Label.FALSE_POSITIVE,
    "FA": Label.FALSE_POSITIVE,
}
LABEL_WORDS = {
    **{label.value: label for label in Label},
    **{disposition.lower(): label for disposition, label in DISPOSITION_LABELS.items()},
    "eb": Label.BINARY,
    "beb": Label.BACKGROUND_BINARY,
    "unmatched": Label.NOISE,
    "junk": Label.NOISE,
}
# Withdraws a label.
CLEAR = "clear"


class LabelSource(StrEnum):
    """Where a training label came from."""

    TRUTH = "truth"
    KNOWN = "known"
    USER = "user"


def read_labels(table: TextTable, *column_names: str) -> list[Label | None]:
    """Parse a column of labels, in any case and with spaces or hyphens for underscores. A blank or `clear` is None."""
    labels = []
    for row, text in enumerate(table.texts(*column_names)):
        labels.append(LABEL_WORDS.get(re.sub(r"[\s-]+", "_", text.lower())))
        if text.lower() not in ("", CLEAR) and labels[-1] is None:
            raise table.error(row, f"the label {text!r} is not one of {', '.join(Label)} or {CLEAR}")
    return labels
