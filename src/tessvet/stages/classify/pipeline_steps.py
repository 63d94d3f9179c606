"""The first and last step of classifying stored files in shards. `preprocess_shard` comes between them."""

from collections.abc import Sequence
from typing import NamedTuple

from tessvet import storage
from tessvet.catalogue.summary import Summary
from tessvet.errors import UsageError
from tessvet.stages.classify.plan import write_plan
from tessvet.stages.classify.steps import catalogue_shards
from tessvet.stages.classify.write_catalogue import check_out, read_known_lists
from tessvet.stages.layout import Layout
from tessvet.stages.model_store import pin_model
from tessvet.stages.sharding import check_shard_count, shard_names
from tessvet.stages.update.state import new_update_id

FINISHED = "finished.json"


class BegunSector(NamedTuple):
    """What the later steps need: the work folder, the catalogue's folder, the pinned model and the shards."""

    work: str
    out: str
    model: str
    shards: list[str]


def begin_sector(
    store: str, paths: Sequence[str], *, candidates: str, known: Sequence[str], out: str, model: str, shard_count: int
) -> BegunSector:
    """Check the arguments, pin the model and list the files. An empty `out` is a new folder in the store."""
    if not paths:
        raise UsageError("paths must name a folder or file")
    check_shard_count(shard_count)
    store, name = storage.absolute(store), new_update_id()
    out = storage.absolute(out or storage.join(store, "classified", name))
    check_out(out)
    read_known_lists(known)
    pinned = pin_model(model, store)
    work = write_plan(paths, storage.join(Layout(store).all_work, name), candidates=candidates or None)
    return BegunSector(work, out, pinned, shard_names(shard_count))


def finish_sector(store: str, work: str, *, known: Sequence[str], out: str, model: str, shard_count: int) -> Summary:
    """Write the catalogue, and return its summary. Of the work folder only that stays, for a retry to find."""
    summary = storage.load(finished := storage.join(work, FINISHED), Summary)
    if summary is None:
        summary = catalogue_shards(work, shard_count, out, model=model, store=store, known=known)
        storage.write_json(finished, summary.as_json())
    for name in set(storage.list_names(work)) - {FINISHED}:
        storage.remove(storage.join(work, name))
    return summary
