"""The steps from a folder of files to its catalogue."""

from typing import NamedTuple

from kfp.dsl import HTML, Metrics, Output

from components import component


@component
def plan_sector(store: str, paths: list[str], candidates: str, out: str, model: str, shard_count: int) -> NamedTuple(
    "Planned", work=str, out=str, model=str, shards=list[str]
):  # type: ignore[valid-type]
    """List the files, read the tables, and pin the model."""
    from tessvet import storage
    from tessvet.errors import UsageError
    from tessvet.stages.layout import Layout
    from tessvet.stages.model import pin_model
    from tessvet.stages.plan import write_plan
    from tessvet.stages.tick import new_tick_id
    from tessvet.stages.update import MAX_SHARDS

    if not paths or not 1 <= shard_count <= MAX_SHARDS:
        raise UsageError(f"paths must name at least one folder or file, and shard_count be from 1 to {MAX_SHARDS}")
    pinned, name = pin_model(model, store), new_tick_id()
    work = write_plan(paths, storage.join(Layout(store).all_work, name), candidates=candidates or None)
    return work, out or storage.join(store, "classified", name), pinned, [str(shard) for shard in range(shard_count)]


@component
def preprocess_shard(store: str, work: str, shard: str, shard_count: int, model: str) -> None:
    """Make the views of one shard's stars."""
    from tessvet.stages import preprocess

    preprocess.preprocess_shard(work, int(shard), shard_count, model=model, store=store)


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
    from tessvet.stages.classify import catalogue_shards

    summary = catalogue_shards(work, shard_count, out, model=model, store=store, known=known)
    Path(report.path).write_bytes(storage.read_bytes(storage.join(out, "report.html")))
    for name in ("tces", "likely_planets", "new_candidates", "unreadable"):
        counts.log_metric(name, summary[name])
    storage.remove(work)
    return out
