"""The three steps of classifying or searching stored files in shards."""

from collections.abc import Sequence
from typing import NamedTuple

from tessvet import storage
from tessvet.catalogue.summary import Summary
from tessvet.errors import UsageError
from tessvet.stages.classify.plan import write_plan
from tessvet.stages.classify.shards import preprocess_shard
from tessvet.stages.classify.steps import catalogue_shards
from tessvet.stages.classify.write_catalogue import check_out, read_known_lists
from tessvet.stages.layout import Layout
from tessvet.stages.model_store import pin_model
from tessvet.stages.search.shards import catalogue_parts, plan_search, search_shard, stored_settings
from tessvet.stages.sharding import check_shard_count, shard_names
from tessvet.stages.update.state import new_update_id
from tessvet.transit_search.settings import DEFAULT_MIN_PERIOD_DAYS, DEFAULT_THRESHOLD, SearchSettings

FINISHED = "finished.json"


class BegunSector(NamedTuple):
    """What the later steps need: the work folder, the catalogue's folder, the pinned model and the shards."""

    work: str
    out: str
    model: str
    shards: list[str]


def begin_sector(
    store: str,
    paths: Sequence[str],
    *,
    candidates: str,
    known: Sequence[str],
    out: str,
    model: str,
    shard_count: int,
    search: bool = False,
    min_period_days: float = DEFAULT_MIN_PERIOD_DAYS,
    max_period_days: float = 0.0,
    search_threshold: float = 0.0,
) -> BegunSector:
    """Check the arguments, pin the model and list the files. An empty `out` is a new folder in the store.

    A pipeline's numbers cannot be empty, so a longest period of 0 is any, and a threshold of 0 is the default.
    """
    if not paths:
        raise UsageError("paths must name a folder or file")
    check_shard_count(shard_count)
    settings = SearchSettings(
        min_period_days=min_period_days,
        max_period_days=max_period_days or None,
        threshold=search_threshold or DEFAULT_THRESHOLD,
    )
    if search and candidates:
        raise UsageError("give either candidates or search: a search finds its own signals")
    if not search and settings != SearchSettings():
        raise UsageError("min_period_days, max_period_days and search_threshold need search to be true")
    store, name = storage.absolute(store), new_update_id()
    out = storage.absolute(out or storage.join(store, "classified", name))
    check_out(out, with_stars=search)
    read_known_lists(known)
    pinned = pin_model(model, store)
    work = storage.join(Layout(store).all_work, name)
    if search:
        plan_search(paths, work, settings)
    else:
        write_plan(paths, work, candidates=candidates or None)
    return BegunSector(work, out, pinned, shard_names(shard_count))


def run_shard(store: str, work: str, shard: int, shard_count: int, *, model: str) -> None:
    """Make the views of one shard's stars, after searching them if that was planned."""
    if settings := stored_settings(work):
        search_shard(work, shard, shard_count, settings, model=model, store=store)
    else:
        preprocess_shard(work, shard, shard_count, model=model, store=store)


def finish_sector(store: str, work: str, *, known: Sequence[str], out: str, model: str, shard_count: int) -> Summary:
    """Write the catalogue, and return its summary. Of the work folder only that stays, for a retry to find."""
    summary = storage.load(finished := storage.join(work, FINISHED), Summary)
    if summary is None:
        if settings := stored_settings(work):
            summary = catalogue_parts(work, shard_count, settings, out, model=model, store=store, known=known)
        else:
            summary = catalogue_shards(work, shard_count, out, model=model, store=store, known=known)
        storage.write_json(finished, summary.as_json())
    for name in set(storage.list_names(work)) - {FINISHED}:
        storage.remove(storage.join(work, name))
    return summary
