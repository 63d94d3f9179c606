"""The steps of an update, which writes a catalogue for every search run that is due.

A pipeline calls these in order, each step after all of the one before, and none from a cache:

    begun = begin_update(store, ...)
    if begun.due_count > 0:
        for shard in begun.fetch_shards:  fetch_shard(store, begun.update_id, int(shard))              # in parallel
        plan_update(store, begun.update_id)
        for shard in begun.shards:        preprocess_update_shard(store, begun.update_id, int(shard))  # in parallel
    summary = finish_update(store, begun.update_id)

Each step goes through all due runs, so no loop is nested, and each is safe to repeat. A run that fails is recorded and
passed over by the later steps; a step raises only if the store fails. `finish_update` scores, so it needs the model's
memory. It does not raise for a failed run: the caller fails if `summary.outcome` is `FAILED`. It may also be called
after a step that was killed, and reports the runs that this left unfinished as failed. If `begin_update` raises, it has
already written the update's summary.
"""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from tessvet import storage
from tessvet.archive.client import ArchiveClient
from tessvet.archive.download import FetchReport
from tessvet.archive.settings import DEFAULT_ATTEMPTS, DEFAULT_CONNECTIONS, DEFAULT_TIMEOUT_SECONDS, ArchiveSettings
from tessvet.catalogue.folder import SUMMARY
from tessvet.errors import UsageError, message_of
from tessvet.spoc.names import SearchRun
from tessvet.stages.discover import Manifest, discover
from tessvet.stages.fetch import FetchedRun, fetch_products
from tessvet.stages.fetch_known import fetch_known_lists
from tessvet.stages.layout import Layout
from tessvet.stages.records import FileCounts, Outcome, Pointer, PublishedRun, RunResult, UpdateRecord, UpdateSummary
from tessvet.stages.sharding import check_shard_count, shard_names
from tessvet.stages.update import publish, retention
from tessvet.stages.update.state import Update, new_update_id

KEEP_ALL = -1
log = logging.getLogger("tessvet")


class BegunUpdate(NamedTuple):
    """What a pipeline needs to run the later steps: the update's name, and the shards to loop over."""

    update_id: str
    due_count: int
    fetch_shards: list[str]
    shards: list[str]


def begin_update(
    store: str,
    *,
    archive: str = "",
    since: int = 0,
    model: str = "bundled",
    multi_sector: bool = False,
    rescore: bool = False,
    shard_count: int = 1,
    keep_raw_sectors: int = KEEP_ALL,
    connections: int = DEFAULT_CONNECTIONS,
    bucket_endpoint: str = "",
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
    attempts: int = DEFAULT_ATTEMPTS,
) -> BegunUpdate:
    """Find the due runs, pin the model and fetch the known lists. "" and 0 mean not set.

    The other steps read the settings from the store. There are no more fetch shards than connections, which they divide
    among them.
    """
    settings = ArchiveSettings(
        url=archive or None,
        bucket_endpoint=bucket_endpoint or None,
        connections=connections,
        timeout_seconds=timeout_seconds,
        attempts=attempts,
    )
    check_shard_count(shard_count)
    if since < 0:
        raise UsageError("the first sector must not be negative")
    record = UpdateRecord(
        archive=settings,
        shard_count=shard_count,
        fetch_shard_count=min(shard_count, connections),
        keep_raw_sectors=keep_raw_sectors,
    )
    update = Update(Layout(storage.absolute(store)), new_update_id(), record)
    try:
        with ArchiveClient(settings) as client:
            found = discover(client, update.layout.store, since=since, multi_sector=multi_sector, rescore=rescore)
        record.starting_sector, record.settled = found.starting_sector, found.settled
        record.due = [manifest.run for manifest in found.due]
        if found.due:
            from tessvet.stages.model_store import pin_model

            record.model = pin_model(model, update.layout.store)
            record.known, record.notes = fetch_known_lists(update.layout.store, settings)
        for manifest in found.due:
            log.info("Due: %s", manifest.describe())
            update.save_manifest(manifest)
        storage.save(update.layout.update_record(update.id), record)
    except storage.StoreError:
        raise
    except Exception as error:
        with suppress(OSError):
            update.write_summary({}, error=message_of(error))
        raise
    return BegunUpdate(update.id, len(found.due), shard_names(record.fetch_shard_count), shard_names(shard_count))


def fetch_shard(store: str, update_id: str, shard: int, *, only: str = "") -> None:
    """Fetch one shard's stars of every due run, or `only` of one."""
    update = Update.load(store, update_id)
    settings, shard_count = update.record.archive, update.record.fetch_shard_count
    for run in update.open_runs(only):
        with update.containing_failure(run):
            if not storage.exists(report_uri := update.fetch_report_uri(run, shard)):
                manifest = update.manifest(run)
                report = fetch_products(manifest, shard, shard_count, store=update.layout.store, settings=settings)
                storage.save(report_uri, report)


def plan_update(store: str, update_id: str, *, only: str = "") -> None:
    """Match each run's TCEs to the files that the fetch shards brought."""
    from tessvet.stages.classify.plan import write_plan

    update = Update.load(store, update_id)
    for run in update.open_runs(only):
        with update.containing_failure(run):
            write_plan(_fetched(update, update.manifest(run), update.fetch_report(run)).paths, update.work(run))


def preprocess_update_shard(store: str, update_id: str, shard: int, *, only: str = "") -> None:
    """Make the views of one shard's stars, for every open run."""
    from tessvet.stages.classify.shards import preprocess_shard

    update = Update.load(store, update_id)
    for run in update.open_runs(only):
        with update.containing_failure(run):
            shard_count, model = update.record.shard_count, update.record.model
            preprocess_shard(update.work(run), shard, shard_count, model=model, store=update.layout.store)


def publish_update(store: str, update_id: str, *, only: str = "") -> None:
    """Score each run, write its catalogue to a new folder and make that the current one."""
    update = Update.load(store, update_id)
    for run in update.open_runs(only):
        with update.containing_failure(run):
            update.settle(run, _publish_run(update, run))
        if update.record.keep_raw_sectors >= 0:
            retention.remove_old_raw_files(update.layout, update.record.keep_raw_sectors)


def finish_update(store: str, update_id: str) -> UpdateSummary:
    """Publish what is not yet published, tidy up, and write and return the update's summary."""
    publish_update(store, update_id)
    update = Update.load(store, update_id)
    results = dict(update.record.settled)
    for run in map(SearchRun.parse, update.record.due):
        result = update.result(run)
        assert result, "publishing settles every open run"
        results[str(run)] = result
        retention.remove_if_unfinished(update.layout.catalogue(run, update.id))
    storage.remove(storage.join(update.layout.all_work, update.id))
    retention.remove_abandoned_work(update.layout)
    if update.record.keep_raw_sectors >= 0:
        retention.remove_old_raw_files(update.layout, update.record.keep_raw_sectors)
    return update.write_summary(results)


def run_update(store: str, **settings: Any) -> UpdateSummary:
    """Run a whole update in this process, one run after another. Takes the settings of `begin_update`."""
    begun = begin_update(store, **settings)
    update_id = begun.update_id
    for run in Update.load(store, update_id).record.due:
        for shard in begun.fetch_shards:
            fetch_shard(store, update_id, int(shard), only=run)
        plan_update(store, update_id, only=run)
        for shard in begun.shards:
            preprocess_update_shard(store, update_id, int(shard), only=run)
        publish_update(store, update_id, only=run)
    return finish_update(store, update_id)


def _fetched(update: Update, manifest: Manifest, report: FetchReport) -> FetchedRun:
    return FetchedRun.from_report(manifest, report, update.layout, known=update.record.known, notes=update.record.notes)


def _publish_run(update: Update, run: SearchRun) -> RunResult:
    from tessvet.catalogue.summary import Completeness, Summary
    from tessvet.stages.classify.steps import catalogue_shards, fetch_provenance

    manifest, report = update.manifest(run), update.fetch_report(run)
    fetched, out = _fetched(update, manifest, report), update.layout.catalogue(run, update.id)
    # A repeated step finds its own catalogue, which readers may already have been pointed to.
    summary = storage.load(storage.join(out, SUMMARY), Summary)
    if summary is None:
        current = storage.load(update.layout.pointer(run), Pointer)
        outcome, tries = publish.judge(manifest, report.missing, current)
        if current:
            if publish.is_superseded(current, manifest, update.id, outcome):
                return RunResult(Outcome.NOTHING_NEW, f"update {current.update_id} has published it meanwhile")
            publish.require_no_loss(manifest, report.missing, current)
        provenance = replace(
            fetch_provenance(fetched, tries),
            status=Completeness(outcome),
            tick=update.id,
            search_run=str(run),
            table_sha256=manifest.table_sha256,
            files_not_listed=manifest.not_listed,
        )
        summary = catalogue_shards(
            update.work(run),
            update.record.shard_count,
            out,
            model=update.record.model,
            store=update.layout.store,
            known=fetched.known,
            history=update.layout.history,
            require_inputs=True,
            provenance=provenance,
        )
    outcome = Outcome(summary.status)
    tries = {name: missing.tries or 0 for name, missing in (summary.missing_files or {}).items()}
    publish.publish(update.layout, manifest, update.id, outcome=outcome, tries=tries)
    reasons = (f"listed files missing: {len(tries):,}; {name}: {cause}" for name, cause in fetched.missing.items())
    return PublishedRun(
        outcome,
        next(reasons, ""),
        catalogue=out,
        tces=summary.tces,
        likely_planets=summary.likely_planets,
        new_candidates=summary.new_candidates,
        unreadable=summary.unreadable,
        files=FileCounts(
            missing=len(tries),
            already_stored=report.already_stored,
            from_bucket=report.from_bucket,
            from_api=report.from_api,
            downloaded_bytes=report.downloaded_bytes,
            not_listed=len(manifest.not_listed),
        ),
    )
