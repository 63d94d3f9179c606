"""One label for each TCE, from injected truth, the known lists and the user's files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import pyarrow as pa

from tessvet.core.orbits import Body
from tessvet.labels import known
from tessvet.labels.truth import LABEL_COLUMNS, label_from_truth
from tessvet.labels.user import DISPOSITION_LABELS, UserLabel, user_label
from tessvet.spoc.known_lists import KnownList

KNOWN_FIELDS = [f for f in known.KNOWN_COLUMNS if f.name in ("known_id", "known_kind", "known_disposition")]
LABELS_SCHEMA = pa.schema([*LABEL_COLUMNS, *KNOWN_FIELDS])
_NEEDED = """tce_id tic_id tce_number first_sector last_sector period_days epoch_btjd duration_hours simulated
    first_time_btjd last_time_btjd""".split()  # noqa: SIM905


@dataclass(frozen=True, slots=True)
class LabelSources:
    """`truth` is None without truth tables. It labels simulated TCEs only, and the lists real ones only."""

    truth: Mapping[int, Sequence[Body]] | None = None
    lists: Sequence[KnownList] = ()
    user: Sequence[Mapping[int, Sequence[UserLabel]]] = field(default_factory=tuple)


def label_tces(views: pa.Table, sources: LabelSources) -> pa.Table:
    """A row of `LABELS_SCHEMA` for each row. A label stored with the views stands, unless the user overrules it."""
    stored = [name for name in LABELS_SCHEMA.names if name in views.column_names]
    matches = known.match_known(views, sources.lists).to_pylist()
    rows = []
    for tce, match in zip(views.select(_NEEDED + stored).to_pylist(), matches, strict=True):
        signal = known.signal_of(tce)
        if label := user_label(tce, sources.user):
            tce |= {"label": label, "fine_label": label, "near_miss_of": None, "label_source": "user"}
        elif tce.get("label"):
            pass
        elif tce["simulated"] and sources.truth is not None and signal and tce["first_time_btjd"]:
            bodies = sources.truth.get(tce["tic_id"], ())
            tce |= asdict(label_from_truth(signal, bodies, tce["first_time_btjd"], tce["last_time_btjd"]))
        elif label := _label_of_match(match):
            tce |= {"label": label, "fine_label": label, "label_source": "known"}
        rows.append(tce | match)
    return pa.Table.from_pylist(rows, LABELS_SCHEMA)


def _label_of_match(match: Mapping[str, Any]) -> str | None:
    """Another signal on a listed star is as likely to be its occultation or a second planet as noise."""
    if match["known_state"] == known.NOT_CHECKED:
        return None
    if match["known_state"] == known.NO_MATCH:
        return "noise"
    if match["known_kind"] == "binary":
        return "binary"
    if match["known_kind"] == "toi" and match["known_state"] == known.MATCHED:
        return DISPOSITION_LABELS.get(match["known_disposition"], "unclear")
    return "unclear"
