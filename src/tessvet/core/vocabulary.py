"""The fixed words of stored tables: labels, row statuses and kinds of evidence."""

from enum import StrEnum


class Label(StrEnum):
    """What a signal is, whether injected truth, a known list or a vetter says so."""

    PLANET = "planet"
    CANDIDATE = "candidate"
    FALSE_POSITIVE = "false_positive"
    BINARY = "binary"
    BACKGROUND_BINARY = "background_binary"
    NOISE = "noise"
    UNCLEAR = "unclear"


PLANET_LABELS = (Label.PLANET, Label.CANDIDATE)
TRAINING_LABELS = tuple(label for label in Label if label is not Label.UNCLEAR)


class Status(StrEnum):
    """What a row of views or of a catalogue could be made from. Any status but `ok` comes with a reason."""

    OK = "ok"
    GAPS = "gaps"
    TABLE_ONLY = "table_only"
    NO_LIGHT_CURVE = "no_light_curve"
    NO_DATA = "no_data"
    NO_TRANSIT = "no_transit"
    UNREADABLE = "unreadable"


class Evidence(StrEnum):
    """What a score rests on."""

    TABLE = "table"
    LIGHT_CURVE = "light_curve"
    BOTH = "both"


POOREST_EVIDENCE_FIRST = (None, Evidence.TABLE, Evidence.LIGHT_CURVE, Evidence.BOTH)
