"""The first and last step of classifying stored files in shards. `preprocess_shard` comes between them."""

from collections.abc import Sequence
from typing import Any

from tessvet import storage
from tessvet.core.limits import MAX_PODS_IN_A_LOOP
from tessvet.errors import UsageError
from tessvet.stages.classify.plan import write_plan
from tessvet.stages.classify.steps import catalogue_shards
from tessvet.stages.classify.write_catalogue import check_out, read_known_lists
from tessvet.stages.layout import Layout
from tessvet.stages.model_store import pin_model
from tessvet.stages.update.state import new_tick_id


def begin_sector(
    store: str, paths: Sequence[str], *, candidates: str, known: Sequence[str], out: str, model: str, shard_count: int
) -> dict[str, Any]:
    """Refuse what can be refused, pin the model and list the files. An empty `out` is a new folder in the store."""
    if not paths or not 1 <= shard_count <= MAX_PODS_IN_A_LOOP:
        raise UsageError(f"paths must name a folder or file, and shard_count be from 1 to {MAX_PODS_IN_A_LOOP}")
    store, name = storage.absolute(store), new_tick_id()
    out = storage.absolute(out or storage.join(store, "classified", name))
    check_out(out)
    read_known_lists(known)
    pinned = pin_model(model, store)
    work = write_plan(paths, storage.join(Layout(store).all_work, name), candidates=candidates or None)
    return {"work": work, "out": out, "model": pinned, "shards": [str(shard) for shard in range(shard_count)]}


def finish_sector(
    store: str, work: str, *, known: Sequence[str], out: str, model: str, shard_count: int
) -> dict[str, Any]:
    """Write the catalogue, delete the work folder, and return the catalogue's summary."""
    summary = catalogue_shards(work, shard_count, out, model=model, store=store, known=known)
    storage.remove(work)
    return summary
