"""Decide whether a run's catalogue is complete, and make it the current one."""

from collections.abc import Mapping
from datetime import UTC, datetime

from tessvet import storage
from tessvet.archive.download import Fault
from tessvet.spoc.names import SearchRun
from tessvet.stages.discover import Manifest
from tessvet.stages.layout import Layout
from tessvet.stages.records import Outcome, Pointer

# Updates in which a listed file may be missing before the run is complete without it.
TRIES_IF_REFUSED = 3
TRIES_IF_UNAVAILABLE = 10


def judge(manifest: Manifest, faults: Mapping[str, Fault], previous: Pointer | None) -> tuple[Outcome, dict[str, int]]:
    """Decide whether a run is complete or partial. Also returns in how many updates each missing file was tried."""
    earlier = previous.tries if previous and previous.manifest_fingerprint == manifest.fingerprint else {}
    # When most files are missing the fault is the archive's, and it must not be settled for.
    is_outage = len(faults) > len(manifest.names) / 2
    tries = {name: earlier.get(name, 0) + (not is_outage) for name in faults}
    limits = {name: TRIES_IF_UNAVAILABLE if fault.temporary else TRIES_IF_REFUSED for name, fault in faults.items()}
    return (Outcome.PARTIAL if any(tries[name] < limits[name] for name in faults) else Outcome.COMPLETE), tries


def is_superseded(current: Pointer, manifest: Manifest, update_id: str, outcome: Outcome) -> bool:
    """Whether an overlapping update has already published a catalogue at least as good as this update's."""
    is_later = current.update_id > update_id
    if current.manifest_fingerprint != manifest.fingerprint:
        return is_later
    return current.outcome is Outcome.COMPLETE or (is_later and outcome is not Outcome.COMPLETE)


def publish(layout: Layout, manifest: Manifest, update_id: str, *, outcome: Outcome, tries: Mapping[str, int]) -> None:
    """Make a finished catalogue the run's current one, unless it is superseded.

    Two updates can still pass that test at the same moment. The pointer then names one whole catalogue, and if that is
    the worse of the two, the next update finds the run due.
    """
    uri = layout.pointer(SearchRun.parse(manifest.run))
    current = storage.load(uri, Pointer)
    if current and is_superseded(current, manifest, update_id, outcome):
        return
    pointer = Pointer(
        update_id=update_id,
        outcome=outcome,
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        table_name=storage.basename(manifest.table),
        table_sha256=manifest.table_sha256,
        manifest_fingerprint=manifest.fingerprint,
        not_listed_count=len(manifest.not_listed),
        tries=dict(tries),
    )
    storage.save(uri, pointer)
