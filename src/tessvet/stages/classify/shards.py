"""Views as sharded Parquet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tessvet import __version__, storage
from tessvet.core.curves import LightCurve
from tessvet.core.limits import MAX_SHARDS
from tessvet.core.vocabulary import Status
from tessvet.errors import InputError, TessvetError
from tessvet.schema import require_format
from tessvet.spoc.names import FileKind
from tessvet.stages import ownership
from tessvet.stages.classify.arguments import split_inputs
from tessvet.stages.classify.find_inputs import TableSource
from tessvet.stages.classify.make_views import view_batches
from tessvet.stages.classify.plan import Plan, make_plan, read_plan
from tessvet.stages.model_store import default_store, open_model
from tessvet.stages.sharding import check_shard_count
from tessvet.storage import PathLike
from tessvet.views.recipe import VIEW_RECIPES, ViewRecipe
from tessvet.views.table import views_schema

# Readers of Parquet folders pass over a name that starts with an underscore.
_SHARD_FILE = re.compile(r"views-\d{3}\.parquet|_views-\d{3}\.json")


def preprocess(
    *inputs: Any,
    out: PathLike | None = None,
    candidates: TableSource | None = None,
    model: PathLike | None = None,
    store: PathLike | None = None,
    shard_count: int = 1,
) -> pa.Table:
    """A row of views for each TCE: the paper's views, or those that `model` takes. With `out`, also stored there.

    `inputs` are files, folders, `s3://` prefixes or lightkurve `LightCurve` objects.
    """
    plan, recipe, curves = plan_views(inputs, candidates=candidates, model=model, store=store)
    if out is None:
        views = pa.concat_tables(view_batches(plan, recipe, plots=False, curves=curves))
        require_tces(len(views), plan)
        return views
    folder = storage.absolute(out)
    write_views(plan, recipe, folder, shard_count, curves=curves)
    return pa.concat_tables(storage.read_table(shard_uri(folder, shard)) for shard in range(shard_count))


def plan_views(
    inputs: Sequence[Any], *, candidates: TableSource | None, model: PathLike | None, store: PathLike | None
) -> tuple[Plan, ViewRecipe, list[LightCurve]]:
    description = open_model(model, storage.absolute(store or default_store())).description if model else None
    paths, curves = split_inputs(inputs)
    plan = make_plan(paths, candidates=candidates, features=bool(description and description.has_trees))
    return plan, description.recipe if description else VIEW_RECIPES["paper"], curves


def write_views(
    plan: Plan, recipe: ViewRecipe, out: str, shard_count: int, *, curves: Sequence[LightCurve] = ()
) -> Counter[str]:
    """Write all shards to a user's folder, and count the rows of each status."""
    check_shard_count(shard_count, limit=MAX_SHARDS, name="the number of shards")
    earlier = [name for name in storage.list_names(out) if _SHARD_FILE.fullmatch(name)]
    ownership.require_replaceable(out, earlier)
    statuses: Counter[str] = Counter()
    for shard in range(shard_count):
        statuses += write_shard(plan, recipe, out, shard, shard_count, plots=False, curves=curves, in_users_folder=True)
    # A run with more shards left these, and they would be read as part of this one.
    ownership.replace_files(out, {}, obsolete=[name for name in earlier if int(re.sub(r"\D", "", name)) >= shard_count])
    require_tces(statuses.total(), plan)
    return statuses


def preprocess_shard(work: str, shard: int, shard_count: int, *, model: str, store: str) -> str:
    """Write the views of one shard of the plan under `work`, with the report's plots. Returns its URI."""
    folder = storage.join(work, "views")
    write_shard(read_plan(work), open_model(model, store).description.recipe, folder, shard, shard_count, plots=True)
    return shard_uri(folder, shard)


def write_shard(
    plan: Plan,
    recipe: ViewRecipe,
    folder: str,
    shard: int,
    shard_count: int,
    *,
    plots: bool,
    curves: Sequence[LightCurve] = (),
    in_users_folder: bool = False,
) -> Counter[str]:
    """Write one shard's views, unless they are complete. Returns the number of rows of each status."""
    record, uri = _record_uri(folder, shard), shard_uri(folder, shard)
    inputs = _inputs(plan, recipe, shard_count, plots)
    if not curves and storage.is_complete(record, inputs) and storage.exists(uri):
        return Counter(storage.read_json(record)["statuses"])
    storage.remove(record)
    statuses: Counter[str] = Counter()
    # The pods of a pipeline write to one work folder at once, and it holds nothing of the user's.
    open_write = ownership.replacing_stream if in_users_folder else storage.open_write
    with open_write(uri) as stream, storage.parquet_writer(stream, views_schema(recipe, plots=plots)) as writer:
        for batch in view_batches(plan, recipe, plots=plots, shard=shard, shard_count=shard_count, curves=curves):
            if len(batch):
                writer.write_table(batch)
                statuses.update(batch["status"].to_pylist())
    if not curves:
        with open_write(record) as stream:
            stream.write(storage.json_bytes({"inputs": inputs, "statuses": statuses}))
    return statuses


def finished_shards(work: str, plan: Plan, recipe: ViewRecipe, shard_count: int, *, plots: bool) -> list[str]:
    """The URIs of all shards under `work`. Refuses a shard that is missing, or was made from other inputs."""
    folder = storage.join(work, "views")
    for shard in range(shard_count):
        if not storage.is_complete(_record_uri(folder, shard), _inputs(plan, recipe, shard_count, plots)):
            raise TessvetError(f"shard {shard} of the views in {work} did not finish; run that step again")
    return [shard_uri(folder, shard) for shard in range(shard_count)]


def unreadable_reasons(folder: str, shard_count: int) -> list[str]:
    tables = (storage.read_table(shard_uri(folder, s), columns=["status", "reason"]) for s in range(shard_count))
    return [row["reason"] for table in tables for row in table.to_pylist() if row["status"] == Status.UNREADABLE]


def shard_uri(folder: str, shard: int) -> str:
    return storage.join(folder, f"views-{shard:03d}.parquet")


def stored_views_schema(uri: str) -> pa.Schema | None:
    """The schema of a stored table of views; None for any other file."""
    try:
        with storage.open_read(uri) as stream:
            schema = pq.read_schema(stream)
    except pa.ArrowInvalid:
        return None
    if (schema.metadata or {}).get(b"tessvet.table") != b"views":
        return None
    require_format(schema, "views", uri)
    return schema


def require_tces(row_count: int, plan: Plan) -> None:
    if not row_count:
        if plan.of_kind(FileKind.TCE_TABLE):
            raise InputError(plan.of_kind(FileKind.TCE_TABLE)[0].name, "lists no TCEs")
        needs = "a light curve needs a TCE table, its DV file or --candidates beside it"
        raise TessvetError(f"found no TCEs: {needs}; to find signals in bare light curves, run `tessvet search`")


def _record_uri(folder: str, shard: int) -> str:
    return storage.join(folder, f"_views-{shard:03d}.json")


def _inputs(plan: Plan, recipe: ViewRecipe, shard_count: int, plots: bool) -> str:
    return storage.fingerprint(plan.fingerprint, asdict(recipe), shard_count, plots, __version__)
