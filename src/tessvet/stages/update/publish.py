"""Whether a run's catalogue is complete, and making it the current one."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from tessvet import storage
from tessvet.spoc.names import SearchRun
from tessvet.stages.discover import Manifest
from tessvet.stages.layout import Layout

# Updates in which a listed file may be missing before the run is complete without it.
TRIES_IF_REFUSED = 3
TRIES_IF_UNAVAILABLE = 10


def judge(
    manifest: Manifest, faults: Mapping[str, Mapping[str, Any]], previous: Mapping[str, Any]
) -> tuple[str, dict[str, int]]:
    """`complete` or `partial`, and in how many updates each missing file has now been tried."""
    earlier = previous["tries"] if previous.get("inputs") == manifest.fingerprint else {}
    # When most files are missing the fault is the archive's, and it must not be settled for.
    is_outage = len(faults) > len(manifest.names) / 2
    tries = {name: earlier.get(name, 0) + (not is_outage) for name in faults}
    limits = {name: TRIES_IF_UNAVAILABLE if fault["temporary"] else TRIES_IF_REFUSED for name, fault in faults.items()}
    return ("partial" if any(tries[name] < limits[name] for name in faults) else "complete"), tries


def is_superseded(current: Mapping[str, Any], manifest: Manifest, tick: str, outcome: str) -> bool:
    """Whether an overlapping update has published a catalogue that this tick's would not better."""
    is_later = bool(current.get("catalogue", "") > tick)
    if current.get("inputs") != manifest.fingerprint:
        return is_later
    return current["outcome"] == "complete" or (is_later and outcome != "complete")


def publish(layout: Layout, manifest: Manifest, tick: str, *, outcome: str, tries: Mapping[str, int]) -> None:
    """Point to a finished catalogue, unless it is superseded.

    Two updates can still pass that test at the same moment. The pointer then names one whole catalogue, and if that is
    the worse of the two, the next update finds the run due.
    """
    uri = layout.pointer(SearchRun.parse(manifest.run))
    if not is_superseded(storage.read_record(uri), manifest, tick, outcome):
        pointer = {
            "catalogue": tick,
            "outcome": outcome,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "table": storage.basename(manifest.table),
            "table_sha256": manifest.table_sha256,
            "inputs": manifest.fingerprint,
            "not_listed": len(manifest.not_listed),
            "tries": dict(tries),
        }
        storage.write_json(uri, pointer)
