"""Delete what a store no longer needs. Catalogues and TCE tables always stay."""

import re
from datetime import UTC, datetime, timedelta

from tessvet import storage
from tessvet.archive.listings import is_single_sector, stamp_of
from tessvet.catalogue.folder import SUMMARY
from tessvet.spoc.names import SearchRun, parse_product_name
from tessvet.stages.layout import Layout
from tessvet.stages.records import FetchRecord, Pointer, TableRecord, started_at

ABANDONED_AFTER = timedelta(days=7)
# Someone who fetches an old sector wants to work on it.
KEPT_AFTER_A_FETCH = timedelta(days=30)


def remove_abandoned_work(layout: Layout) -> None:
    """Delete what killed updates left, once they cannot still be running."""
    for update_id in storage.list_names(layout.all_work):
        started = started_at(update_id)
        if started and datetime.now(UTC) - started > ABANDONED_AFTER:
            for run in _runs_in(storage.join(layout.all_work, update_id)):
                remove_if_unfinished(layout.catalogue(run, update_id))
            storage.remove(storage.join(layout.all_work, update_id))
    storage.remove_abandoned_writes(layout.store, older_than_seconds=ABANDONED_AFTER.total_seconds())


def remove_if_unfinished(catalogue: str) -> None:
    """Delete a catalogue folder that has no summary, which is the last file to be written."""
    if not storage.exists(storage.join(catalogue, SUMMARY)):
        storage.remove(catalogue)


def remove_old_raw_files(layout: Layout, keep_sectors: int) -> None:
    """Delete the light curves and DV files of complete runs, except those of the newest `keep_sectors` sectors."""
    runs = _runs_in(layout.all_tables)
    complete = {run: pointer for run in runs if (pointer := _pointer_if_up_to_date(layout, run))}
    # By stamp, so that sector 1751 does not stay the newest for ever.
    singles = sorted(filter(is_single_sector, complete), key=lambda run: (stamp_of(complete[run].table_name), run))
    old = set(complete) - set(singles[::-1][:keep_sectors])
    at_work = _runs_at_work(layout)
    old = {run for run in old - at_work if not _is_lately_fetched(layout, run)}
    # A run of which only the table was fetched needs no light curves.
    kept = at_work | {run for run in set(runs) - old if run in complete or storage.list_names(layout.dv_files(run))}
    for run in old:
        _remove_products(layout.dv_files(run))
    for sector in {sector for run in old for sector in range(run.first_sector, run.last_sector + 1)}:
        if not any(run.covers(sector) for run in kept):
            _remove_products(layout.light_curves(sector))


def _runs_at_work(layout: Layout) -> set[SearchRun]:
    """The runs that some update has found due and not yet settled."""
    return {
        run
        for update_id in storage.list_names(layout.all_work)
        for run in _runs_in(storage.join(layout.all_work, update_id))
        if not storage.exists(layout.run_result(update_id, run))
    }


def _is_lately_fetched(layout: Layout, run: SearchRun) -> bool:
    fetched = storage.load(layout.fetch_record(run), FetchRecord)
    return fetched is not None and datetime.now(UTC) - fetched.time < KEPT_AFTER_A_FETCH


def _remove_products(folder: str) -> None:
    """Delete a folder's downloads. What a user has put beside them stays."""
    for name in filter(parse_product_name, storage.list_names(folder)):
        storage.remove(storage.join(folder, name))


def _pointer_if_up_to_date(layout: Layout, run: SearchRun) -> Pointer | None:
    pointer = storage.load(layout.pointer(run), Pointer)
    if pointer and pointer.is_complete_for(storage.load(layout.table_record(run, pointer.table_name), TableRecord)):
        return pointer
    return None


def _runs_in(folder: str) -> list[SearchRun]:
    return [SearchRun.parse(name) for name in storage.list_names(folder) if re.fullmatch(r"s\d{4}-s\d{4}", name)]
