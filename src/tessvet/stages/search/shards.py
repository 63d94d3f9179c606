"""A search in shards. Each stores its stars in parts as it goes, so a retry goes on from the last part."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from tessvet import storage
from tessvet.catalogue.summary import Summary
from tessvet.errors import TessvetError
from tessvet.stages.classify.plan import make_plan, read_plan, store_plan
from tessvet.stages.classify.write_catalogue import read_known_lists
from tessvet.stages.model_store import open_model
from tessvet.stages.search.stars import Searched, StarInputs, in_batches, search_batches, stars_to_search
from tessvet.stages.search.steps import catalogue_search, require_stars
from tessvet.transit_search.settings import SearchSettings

# About 500 light curves: half a minute's work is the most that a kill costs.
BATCHES_PER_PART = 32
SETTINGS, PARTS = "search.json", "searched"
log = logging.getLogger("tessvet")


def plan_search(paths: Sequence[str], work: str, settings: SearchSettings) -> None:
    """List the light curves, and store the list and the settings under `work` for the shards."""
    plan = make_plan(paths, features=False)
    require_stars(stars_to_search(plan))
    storage.save(storage.join(work, SETTINGS), settings)
    store_plan(plan, work)


def stored_settings(work: str) -> SearchSettings | None:
    """The settings of the search that was planned under `work`; None if it is no search."""
    return storage.load(storage.join(work, SETTINGS), SearchSettings)


def search_shard(work: str, shard: int, shard_count: int, settings: SearchSettings, *, model: str, store: str) -> None:
    """Search those of a shard's parts that are not stored yet."""
    parts = _parts(stars_to_search(read_plan(work)), shard_count)[shard]
    stored = set(storage.list_names(storage.join(work, PARTS)))
    left = {name: batches for name, batches in parts.items() if _files(name)[-1] not in stored}
    log.info("Shard %d: %d of %d parts are left to search", shard, len(left), len(parts))
    recipe = open_model(model, store).description.recipe
    results = search_batches([batch for batches in left.values() for batch in batches], settings, recipe)
    for name, batches in left.items():
        for file, table in zip(_files(name), Searched.join(islice(results, len(batches))), strict=True):
            storage.write_table(storage.join(work, PARTS, file), table.combine_chunks())


def catalogue_parts(
    work: str, shard_count: int, settings: SearchSettings, out: str, *, model: str, store: str, known: Sequence[str]
) -> Summary:
    """Score what the shards found, and write the catalogue. Refuses a shard that has not finished."""
    plan, stored = read_plan(work), set(storage.list_names(storage.join(work, PARTS)))
    names: list[str] = []
    for shard, parts in enumerate(_parts(stars_to_search(plan), shard_count)):
        if any(_files(name)[-1] not in stored for name in parts):
            raise TessvetError(f"shard {shard} of the search in {work} did not finish; run that step again")
        names += parts

    def read(name: str) -> Searched:
        return Searched(*(storage.read_table(storage.join(work, PARTS, file)) for file in _files(name)))

    with ThreadPoolExecutor(8) as pool:  # each is a request when the store is a bucket
        searched = Searched.join(pool.map(read, names))
    return catalogue_search(searched, plan, settings, open_model(model, store), out, read_known_lists(known), None)[1]


def _parts(stars: Sequence[StarInputs], shard_count: int) -> list[dict[str, list[list[StarInputs]]]]:
    """For each shard, the batches of each of its parts, by the part's name."""
    by_shard: list[list[StarInputs]] = [[] for _ in range(shard_count)]
    for star in stars:
        by_shard[storage.shard_of(star.tic_id, shard_count)].append(star)
    return [
        {
            f"{shard}-of-{shard_count}-{first}": batches[first : first + BATCHES_PER_PART]
            for first in range(0, len(batches), BATCHES_PER_PART)
        }
        for shard, batches in enumerate(map(in_batches, by_shard))
    ]


def _files(part: str) -> tuple[str, str]:
    """A part's views and stars. The second is written last, and so says that the part is whole."""
    return f"views-{part}.parquet", f"stars-{part}.parquet"
