"""The steps from a folder of files to its catalogue."""

from typing import NamedTuple

from kfp.dsl import HTML, Metrics, Output

from components import component


@component
def plan_sector(
    store: str, paths: list[str], candidates: str, known: list[str], out: str, model: str, shard_count: int
) -> NamedTuple("Planned", work=str, out=str, model=str, shards=list[str]):  # type: ignore[valid-type]
    """List the files, read the tables, and pin the model."""
    from tessvet.stages.classify.pipeline_steps import begin_sector

    return begin_sector(store, paths, candidates=candidates, known=known, out=out, model=model, shard_count=shard_count)


@component
def preprocess_shard(store: str, work: str, shard: str, shard_count: int, model: str) -> None:
    """Make the views of one shard's stars."""
    from tessvet.stages.classify import shards

    shards.preprocess_shard(work, int(shard), shard_count, model=model, store=store)


@component
def write_catalogue(
    store: str,
    work: str,
    shard_count: int,
    out: str,
    model: str,
    known: list[str],
    report: Output[HTML],
    counts: Output[Metrics],
) -> str:
    """Score every TCE and write the catalogue. Returns its folder."""
    from pathlib import Path

    from tessvet import storage
    from tessvet.stages.classify.pipeline_steps import finish_sector

    summary = finish_sector(store, work, known=known, out=out, model=model, shard_count=shard_count)
    Path(report.path).write_bytes(storage.read_bytes(storage.join(out, "report.html")))
    for name in ("tces", "likely_planets", "new_candidates", "unreadable"):
        counts.log_metric(name, getattr(summary, name))
    return out
