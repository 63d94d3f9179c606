"""The scheduled job: a catalogue for every run that is due. One update is called a tick.

A pipeline calls these in order, each step after all of the one before, and none from a cache:

    begun = begin_update(store, ...)
    if begun["due_count"] > 0:
        for shard in begun["fetch_shards"]:  fetch_shard(store, begun["tick"], int(shard))              # in parallel
        plan_update(store, begun["tick"])
        for shard in begun["shards"]:        preprocess_update_shard(store, begun["tick"], int(shard))  # in parallel
    summary = finish_update(store, begun["tick"])

Each step goes through all due runs, so no loop is nested, and each is safe to repeat. A run that fails is recorded and
passed over by the later steps; a step raises only if the store fails. `finish_update` scores, so it needs the model's
memory. It does not raise for a failed run: the caller fails if `summary["outcome"]` is "failed". It may also be called
after a step that was killed, and reports the runs that this left unfinished as failed. If `begin_update` raises, it has
already written the tick's summary.
"""

import logging
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from tessvet import storage
from tessvet.archive.client import ArchiveClient
from tessvet.archive.settings import DEFAULT_ATTEMPTS, DEFAULT_CONNECTIONS, DEFAULT_TIMEOUT_SECONDS, ArchiveSettings
from tessvet.catalogue.folder import VERDICTS
from tessvet.core.limits import MAX_PODS_IN_A_LOOP
from tessvet.errors import TessvetError, UsageError, message_of
from tessvet.spoc.names import SearchRun
from tessvet.stages.discover import discover
from tessvet.stages.fetch import fetch_known_lists, fetch_products, require_some, stored_paths
from tessvet.stages.layout import Layout
from tessvet.stages.update import publish, retention
from tessvet.stages.update.state import Tick, new_tick_id

KEEP_ALL = -1
log = logging.getLogger("tessvet")


def begin_update(
    store: str,
    *,
    archive: str = "",
    since: int = 0,
    model: str = "bundled",
    multi_sector: bool = False,
    shard_count: int = 1,
    keep_raw_sectors: int = KEEP_ALL,
    connections: int = DEFAULT_CONNECTIONS,
    bucket_endpoint: str = "",
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
    attempts: int = DEFAULT_ATTEMPTS,
) -> dict[str, Any]:
    """Find the due runs, pin the model and fetch the known lists. "" and 0 mean not set.

    Returns `tick`, `due_count`, and as lists of strings `fetch_shards` and `shards`. The other steps read the settings
    from the store. There are no more fetch shards than connections, which they divide among them.
    """
    settings = ArchiveSettings(
        url=archive or None,
        bucket_endpoint=bucket_endpoint or None,
        connections=connections,
        timeout_seconds=timeout_seconds,
        attempts=attempts,
    )
    if not 1 <= shard_count <= MAX_PODS_IN_A_LOOP or since < 0:
        raise UsageError(f"the shards must number from 1 to {MAX_PODS_IN_A_LOOP}, and the first sector not be negative")
    record: dict[str, Any] = {
        "archive": asdict(settings),
        "shard_count": shard_count,
        "fetch_shard_count": min(shard_count, connections),
        "keep_raw_sectors": keep_raw_sectors,
    }
    tick = Tick(Layout(storage.absolute(store)), new_tick_id(), record)
    try:
        with ArchiveClient(settings) as client:
            found = discover(client, tick.layout.store, since=since, multi_sector=multi_sector)
        record.update(starting_sector=found.starting_sector, due=[due.run for due in found.due], settled=found.settled)
        if found.due:
            from tessvet.stages.model_store import pin_model

            record["model"] = pin_model(model, tick.layout.store)
            record["known"], record["notes"] = fetch_known_lists(tick.layout.store, settings)
        for manifest in found.due:
            log.info("Due: %s", manifest.describe())
            storage.write_json(tick.work(SearchRun.parse(manifest.run), "manifest.json"), asdict(manifest))
        storage.write_json(tick.layout.tick(tick.id, "tick.json"), record)
    except storage.StoreError:
        raise
    except Exception as error:
        with suppress(OSError):
            tick.write_summary({}, error=message_of(error))
        raise
    return {
        "tick": tick.id,
        "due_count": len(found.due),
        "fetch_shards": [str(shard) for shard in range(record["fetch_shard_count"])],
        "shards": [str(shard) for shard in range(shard_count)],
    }


def fetch_shard(store: str, tick_id: str, shard: int, *, only: str = "") -> None:
    """Fetch one shard's stars of every due run, or `only` of one."""
    tick = Tick.load(store, tick_id)
    settings, shard_count = ArchiveSettings(**tick.record["archive"]), tick.record["fetch_shard_count"]
    for run in tick.open_runs(only):
        with tick.containing_failure(run):
            if not storage.exists(report_uri := tick.work(run, f"fetched-{shard}.json")):
                manifest = tick.manifest(run)
                report = fetch_products(manifest, shard, shard_count, store=tick.layout.store, settings=settings)
                storage.write_json(report_uri, report)


def plan_update(store: str, tick_id: str, *, only: str = "") -> None:
    """Match each run's TCEs to the files that the fetch shards brought."""
    from tessvet.stages.classify.plan import write_plan

    tick = Tick.load(store, tick_id)
    for run in tick.open_runs(only):
        with tick.containing_failure(run):
            manifest, missing = tick.manifest(run), _causes(_fetch_report(tick, run))
            require_some(manifest, missing)
            write_plan(stored_paths(manifest, tick.layout, missing), tick.work(run))


def preprocess_update_shard(store: str, tick_id: str, shard: int, *, only: str = "") -> None:
    from tessvet.stages.classify.shards import preprocess_shard

    tick = Tick.load(store, tick_id)
    for run in tick.open_runs(only):
        with tick.containing_failure(run):
            shard_count, model = tick.record["shard_count"], tick.record["model"]
            preprocess_shard(tick.work(run), shard, shard_count, model=model, store=tick.layout.store)


def publish_update(store: str, tick_id: str, *, only: str = "") -> None:
    """Score each run, write its catalogue to a new folder and make that the current one."""
    tick = Tick.load(store, tick_id)
    for run in tick.open_runs(only):
        with tick.containing_failure(run):
            tick.settle(run, _publish_run(tick, run))
        if tick.record["keep_raw_sectors"] >= 0:
            retention.remove_old_raw_files(tick.layout, tick.record["keep_raw_sectors"])


def finish_update(store: str, tick_id: str) -> dict[str, Any]:
    """Publish what is not yet published, tidy up, and write and return the tick's summary.

    Its `outcome` is complete, nothing_new, not_ready, partial or failed; `runs` has each run's own, in brief.
    """
    publish_update(store, tick_id)
    tick = Tick.load(store, tick_id)
    results = dict(tick.record["settled"])
    for run in map(SearchRun.parse, tick.record["due"]):
        results[str(run)] = tick.result(run)
        retention.remove_if_unfinished(tick.layout.catalogue(run, tick.id))
    storage.remove(storage.join(tick.layout.all_work, tick.id))
    retention.remove_abandoned_work(tick.layout)
    if tick.record["keep_raw_sectors"] >= 0:
        retention.remove_old_raw_files(tick.layout, tick.record["keep_raw_sectors"])
    return tick.write_summary(results)


def update(store: str, **settings: Any) -> dict[str, Any]:
    """A whole tick in this process, one run after another. Takes the settings of `begin_update`."""
    begun = begin_update(store, **settings)
    tick_id = begun["tick"]
    for run in Tick.load(store, tick_id).record["due"]:
        for shard in begun["fetch_shards"]:
            fetch_shard(store, tick_id, int(shard), only=run)
        plan_update(store, tick_id, only=run)
        for shard in begun["shards"]:
            preprocess_update_shard(store, tick_id, int(shard), only=run)
        publish_update(store, tick_id, only=run)
    return finish_update(store, tick_id)


def _fetch_report(tick: Tick, run: SearchRun) -> dict[str, Any]:
    """The reports of all fetch shards, as one."""
    total: dict[str, Any] = {"missing": {}}
    for shard in range(tick.record["fetch_shard_count"]):
        report = storage.read_record(tick.work(run, f"fetched-{shard}.json"))
        if not report:
            raise TessvetError(f"fetch shard {shard} did not finish")
        total["missing"] |= report.pop("missing")
        total |= {key: total.get(key, 0) + count for key, count in report.items()}
    return total


def _causes(report: dict[str, Any]) -> dict[str, str]:
    return {name: fault["cause"] for name, fault in sorted(report["missing"].items())}


def _carry_verdicts(earlier_catalogue: str, out: str) -> None:
    with suppress(FileNotFoundError):
        verdicts = storage.read_bytes(storage.join(earlier_catalogue, VERDICTS))
        storage.write_bytes(storage.join(out, VERDICTS), verdicts)


def _publish_run(tick: Tick, run: SearchRun) -> dict[str, Any]:
    from tessvet.stages.classify.steps import catalogue_shards

    manifest, report = tick.manifest(run), _fetch_report(tick, run)
    out = tick.layout.catalogue(run, tick.id)
    # A repeated step finds its own catalogue, which readers may already have been pointed to.
    facts = storage.read_record(storage.join(out, "summary.json"))
    if not facts:
        current = storage.read_record(tick.layout.pointer(run))
        outcome, tries = publish.judge(manifest, report["missing"], current)
        if publish.is_superseded(current, manifest, tick.id, outcome):
            return {"outcome": "nothing_new", "reason": f"update {current['catalogue']} has published it meanwhile"}
        if current:
            _carry_verdicts(tick.layout.catalogue(run, current["catalogue"]), out)
        facts = {
            "status": outcome,
            "tick": tick.id,
            "search_run": str(run),
            "table_sha256": manifest.table_sha256,
            "missing_files": {name: {"cause": cause, "tries": tries[name]} for name, cause in _causes(report).items()},
            "files_not_listed": manifest.not_listed,
            "fetch_notes": tick.record["notes"],
        }
        facts = catalogue_shards(
            tick.work(run),
            tick.record["shard_count"],
            out,
            model=tick.record["model"],
            store=tick.layout.store,
            known=tick.record["known"],
            history=tick.layout.history,
            require_inputs=True,
            extra_summary=facts,
        )
    tries = {name: missing["tries"] for name, missing in facts["missing_files"].items()}
    publish.publish(tick.layout, manifest, tick.id, outcome=facts["status"], tries=tries)
    counts = report | {"missing": len(tries), "not_listed": len(manifest.not_listed)}
    reason = next((f"listed files missing: {len(tries):,}; {name}: {why}" for name, why in _causes(report).items()), "")
    headline = {key: facts[key] for key in ("tces", "likely_planets", "new_candidates", "unreadable")}
    return {"outcome": facts["status"], "reason": reason, "catalogue": out, **headline, "files": counts}
