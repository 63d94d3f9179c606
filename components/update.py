"""The steps of the scheduled update. `tessvet.stages.update.steps` gives their order."""

from typing import NamedTuple

from kfp.dsl import Markdown, Metrics, Output

from components import component


@component
def begin_update(
    store: str,
    model: str,
    since: int,
    multi_sector: bool,
    keep_raw_sectors: int,
    shard_count: int,
    connections: int,
    timeout: float,
    attempts: int,
    archive: str,
    bucket_endpoint: str,
) -> NamedTuple("Begun", update_id=str, due_count=int, fetch_shards=list[str], shards=list[str]):  # type: ignore[valid-type]
    """Find the search runs that are due, and pin the model."""
    from tessvet.stages.update import steps as update

    return update.begin_update(
        store,
        model=model,
        since=since,
        multi_sector=multi_sector,
        keep_raw_sectors=keep_raw_sectors,
        shard_count=shard_count,
        connections=connections,
        timeout_seconds=timeout,
        attempts=attempts,
        archive=archive,
        bucket_endpoint=bucket_endpoint,
    )


@component
def fetch_shard(store: str, update_id: str, shard: str) -> None:
    """Download one shard's stars."""
    import logging

    from tessvet.stages.update import steps as update

    logging.getLogger("httpx").setLevel(logging.WARNING)  # or it logs each of thousands of requests
    update.fetch_shard(store, update_id, int(shard))


@component
def plan_update(store: str, update_id: str) -> None:
    """Match each run's TCEs to the fetched files."""
    from tessvet.stages.update import steps as update

    update.plan_update(store, update_id)


@component
def preprocess_update_shard(store: str, update_id: str, shard: str) -> None:
    """Make the views of one shard's stars."""
    from tessvet.stages.update import steps as update

    update.preprocess_update_shard(store, update_id, int(shard))


@component
def finish_update(store: str, update_id: str, summary: Output[Markdown], counts: Output[Metrics]) -> NamedTuple(  # type: ignore[valid-type]
    "Finished", outcome=str, reasons=str
):
    """Score, publish the catalogues and say how each search run ended."""
    import json
    import textwrap
    from pathlib import Path

    from tessvet.stages.records import Outcome
    from tessvet.stages.update import steps as update
    from tessvet.storage import as_json

    finished = update.finish_update(store, update_id)
    # An indented block, in which the archive's words are not read as Markdown.
    block = textwrap.indent(json.dumps(as_json(finished), indent=2), "    ")
    Path(summary.path).write_text(f"# {finished.outcome}\n\n{block}\n")
    for name in ("tces", "likely_planets", "new_candidates", "unreadable"):
        counts.log_metric(name, sum(getattr(result, name) for result in finished.published))
    reasons = [f"{run}: {result.reason}" for run, result in finished.runs.items() if result.outcome is Outcome.FAILED]
    return finished.outcome.value, textwrap.shorten("; ".join(reasons), 2000)


@component
def fail(reasons: str) -> None:
    """Fail the pipeline's run. It is a step of its own because a step that fails loses its artifacts."""
    raise SystemExit(reasons)
