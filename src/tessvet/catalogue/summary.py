"""The counts that summary.json and the top of the report give."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tessvet.catalogue.columns import records
from tessvet.catalogue.history.records import rows_by_run
from tessvet.labels.known import MATCHED
from tessvet.spoc.known_lists import KnownList

PLANET_DISPOSITIONS, CANDIDATE_DISPOSITIONS = ("CP", "KP"), ("PC",)


def summarise(catalogue: pa.Table, lists: Sequence[KnownList], changes: pa.Table | None) -> dict[str, Any]:
    tces = catalogue.filter(pc.field("tce_number").is_valid())  # also those whose light curve was unreadable
    unreadable = catalogue.filter(pc.field("status") == "unreadable")
    tiers = _counts(tces, "tier")
    known_states = _counts(tces, "known_state")
    seen_earlier = pc.field("signal_first_sector") < pc.field("last_sector")
    return {
        "status": "partial" if len(unreadable) else "complete",
        "search_runs": sorted({key.split("/")[1] for key in rows_by_run(tces)} - {"s0000-s0000"}),
        "tces": len(tces),
        "simulated": tces["simulated"].to_pylist().count(True),
        "with_light_curve": len(tces) - tces["flux_source"].null_count,
        "scored": len(tces) - tces["p_planet"].null_count,
        "likely_planets": tiers.get("clean", 0) + tiers.get("flagged", 0),
        "new_candidates": tces["new_candidate"].to_pylist().count(True),
        "likely_planets_not_checked": tces["new_candidate"].null_count,
        "seen_in_earlier_sectors": len(tces.select(["signal_first_sector", "last_sector"]).filter(seen_earlier)),
        "unreadable": len(unreadable),
        "unreadable_files": records(unreadable, ["tce_id", "reason"]),
        "statuses": _counts(tces, "status"),
        "classes": _counts(tces, "predicted_class"),
        "tiers": tiers,
        "known_states": known_states,
        "known_lists": [{"name": k.name, "kind": k.kind, "date": k.date or None, "objects": len(k)} for k in lists],
        "known_planets": _recall(tces, PLANET_DISPOSITIONS),
        "known_candidates": _recall(tces, CANDIDATE_DISPOSITIONS),
        "changes": None if changes is None else _counts(changes, "change"),
    }


def _counts(table: pa.Table, name: str) -> dict[str, int]:
    return dict(sorted(Counter(table[name].drop_null().to_pylist()).items()))


def _recall(tces: pa.Table, dispositions: Sequence[str]) -> dict[str, Any]:
    """Each TOI counts once in each search run, by its best TCE. One that could not be scored counts as missed."""
    toi = (pc.field("known_state") == MATCHED) & (pc.field("known_kind") == "toi")
    named = ["tce_id", "known_id", "p_planet", "predicted_class", "flags", "status"]
    best: dict[tuple[Any, ...], dict[str, Any]] = {}
    matched = tces.filter(toi & pc.field("known_disposition").isin(dispositions))
    for tce in records(matched, [*named, "first_sector", "last_sector"]):  # best score first
        best.setdefault((tce["known_id"], tce.pop("first_sector"), tce.pop("last_sector")), tce)
    missed = [tce for tce in best.values() if tce["predicted_class"] != "planet"]
    found = len(best) - len(missed)
    return {"count": len(best), "found": found, "recall": found / len(best) if best else None, "missed": missed}
