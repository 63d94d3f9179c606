"""What differs between a catalogue and the last one of the same search runs."""

from collections import defaultdict
from typing import Any

import pyarrow as pa

from tessvet.catalogue.columns import records
from tessvet.catalogue.history.records import rows_by_run

SCORE_CHANGE = 0.1
CHANGES = pa.schema([(name, pa.string()) for name in ("change", "tce_id", "signal_id", "was", "now")])
_COMPARED = ["tce_id", "signal_id", "status", "predicted_class", "p_planet", "known_id", "known_disposition"]


def find_changes(catalogue: pa.Table, earlier: pa.Table) -> pa.Table | None:
    """Rows of `CHANGES`, or None if the two have no search run in common. TCEs are paired by signal, not by number."""
    now_runs, earlier_runs = rows_by_run(catalogue), rows_by_run(earlier)
    shared = sorted(now_runs.keys() & earlier_runs.keys())
    if not shared:
        return None
    changes = []
    for run in shared:
        unpaired = defaultdict(list)
        for was in records(earlier.select(_COMPARED).take(earlier_runs[run]), _COMPARED):
            unpaired[was["signal_id"]].append(was)
        for now in records(catalogue.select(_COMPARED).take(now_runs[run]), _COMPARED):
            if unpaired[now["signal_id"]]:
                changes += _differences(unpaired[now["signal_id"]].pop(0), now)
            else:
                changes.append(_change("added", now, None, _outcome(now)))
        changes += [_change("gone", was, _outcome(was), None) for rows in unpaired.values() for was in rows]
    return pa.Table.from_pylist(changes, CHANGES)


def _differences(was: dict[str, Any], now: dict[str, Any]) -> list[dict[str, Any]]:
    changes = []
    if was["predicted_class"] != now["predicted_class"]:
        changes.append(_change("class", now, _outcome(was), _outcome(now)))
    elif abs((was["p_planet"] or 0) - (now["p_planet"] or 0)) >= SCORE_CHANGE:
        changes.append(_change("score", now, _outcome(was), _outcome(now)))
    if was["status"] != now["status"]:
        changes.append(_change("status", now, was["status"], now["status"]))
    if _known(was) != _known(now):
        changes.append(_change("known", now, _known(was), _known(now)))
    return changes


def _change(kind: str, tce: dict[str, Any], was: str | None, now: str | None) -> dict[str, Any]:
    return {"change": kind, "tce_id": tce["tce_id"], "signal_id": tce["signal_id"], "was": was, "now": now}


def _outcome(tce: dict[str, Any]) -> str:
    return "unscored" if tce["p_planet"] is None else f"{tce['predicted_class']} {tce['p_planet']:.2f}"


def _known(tce: dict[str, Any]) -> str | None:
    return " ".join(filter(None, [tce["known_id"], tce["known_disposition"]])) or None
