"""Deleting what a store no longer needs. Catalogues and TCE tables always stay."""

import re
from datetime import UTC, datetime, timedelta

from tessvet import storage
from tessvet.archive.listings import is_single_sector, stamp_of
from tessvet.spoc.names import SearchRun
from tessvet.stages.layout import Layout
from tessvet.stages.update.state import started_at

ABANDONED_AFTER = timedelta(days=7)


def remove_abandoned_work(layout: Layout) -> None:
    """Delete what killed updates left, once they cannot still be running."""
    for tick in storage.list_names(layout.all_work):
        started = started_at(tick)
        if started and datetime.now(UTC) - started > ABANDONED_AFTER:
            for run in _runs_in(storage.join(layout.all_work, tick)):
                remove_if_unfinished(layout.catalogue(run, tick))
            storage.remove(storage.join(layout.all_work, tick))
    storage.remove_abandoned_writes(layout.store, older_than_seconds=ABANDONED_AFTER.total_seconds())


def remove_if_unfinished(catalogue: str) -> None:
    if not storage.exists(storage.join(catalogue, "summary.json")):
        storage.remove(catalogue)


def remove_old_raw_files(layout: Layout, keep_sectors: int) -> None:
    """Keep the light curves and DV files of the newest sectors, and of every run without a complete catalogue."""
    pointers = {run: storage.read_record(layout.pointer(run)) for run in _runs_in(layout.all_tables)}
    complete = [run for run, pointer in pointers.items() if _is_up_to_date(layout, run, pointer)]
    # By stamp, so that sector 1751 does not stay the newest for ever.
    singles = sorted(filter(is_single_sector, complete), key=lambda run: (stamp_of(pointers[run]["table"]), run))
    old = set(complete) - set(singles[::-1][:keep_sectors])
    kept = set(pointers) - old
    for run in old:
        storage.remove(layout.dv_files(run))
    for sector in {sector for run in old for sector in range(run.first_sector, run.last_sector + 1)}:
        if not any(run.covers(sector) for run in kept):
            storage.remove(layout.light_curves(sector))


def _is_up_to_date(layout: Layout, run: SearchRun, pointer: dict[str, str]) -> bool:
    if pointer.get("outcome") != "complete":
        return False
    table = storage.read_record(layout.table_record(run, pointer["table"]))
    return table.get("sha256") == pointer["table_sha256"]


def _runs_in(folder: str) -> list[SearchRun]:
    return [SearchRun.parse(name) for name in storage.list_names(folder) if re.fullmatch(r"s\d{4}-s\d{4}", name)]
