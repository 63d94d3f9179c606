"""Decide whether a run's catalogue is complete, and make it the current one."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from tessvet import storage
from tessvet.archive.download import Fault
from tessvet.errors import TessvetError
from tessvet.spoc.names import SearchRun
from tessvet.stages.discover import Manifest
from tessvet.stages.layout import Layout
from tessvet.stages.records import Outcome, Pointer

# How long a listed file is waited for before the run is complete without it. Later updates still ask for it.
WAIT_IF_REFUSED = timedelta(days=3)
WAIT_IF_UNAVAILABLE = timedelta(days=10)


def judge(manifest: Manifest, faults: Mapping[str, Fault], previous: Pointer | None) -> tuple[Outcome, dict[str, int]]:
    """Decide whether a run is complete or partial. Also returns in how many updates each missing file was tried."""
    same = previous if previous and previous.manifest_fingerprint == manifest.fingerprint else None
    # When most files are missing the fault is the archive's, and it must not be settled for.
    is_outage = len(faults) > len(manifest.names) / 2
    tries = {name: (same.tries.get(name, 0) if same else 0) + (not is_outage) for name in faults}
    now, since = datetime.now(UTC), _missing_since(tries, same)
    is_awaited = any(
        now - since.get(name, now) < (WAIT_IF_UNAVAILABLE if fault.temporary else WAIT_IF_REFUSED)
        for name, fault in faults.items()
    )
    return (Outcome.PARTIAL if is_outage or is_awaited else Outcome.COMPLETE), tries


def require_no_loss(manifest: Manifest, faults: Mapping[str, Fault], current: Pointer) -> None:
    """Refuse to replace a catalogue by one of the same run that lacks a file which it had."""
    lost = [name for name in faults if name not in current.tries]
    if lost and current.manifest_fingerprint == manifest.fingerprint:
        cause = f"{lost[0]}: {faults[lost[0]].cause}"
        raise TessvetError(f"its catalogue stays, since {len(lost):,} of its files cannot be had again; {cause}")


def is_superseded(current: Pointer, manifest: Manifest, update_id: str, outcome: Outcome) -> bool:
    """Whether an overlapping update has already published a catalogue at least as good as this update's."""
    if current.update_id == manifest.replaces:
        return False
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
    is_same_run = current and current.manifest_fingerprint == manifest.fingerprint
    pointer = Pointer(
        update_id=update_id,
        outcome=outcome,
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        table_name=storage.basename(manifest.table),
        table_sha256=manifest.table_sha256,
        manifest_fingerprint=manifest.fingerprint,
        not_listed_count=len(manifest.not_listed),
        tries=dict(tries),
        missing_since=_missing_since(tries, current if is_same_run else None),
    )
    storage.save(uri, pointer)


def _missing_since(tries: Mapping[str, int], previous: Pointer | None) -> dict[str, datetime]:
    """When each missing file was first tried outside an outage."""
    earlier = previous.missing_since if previous else {}
    return {name: earlier.get(name, datetime.now(UTC)) for name, count in tries.items() if count}
