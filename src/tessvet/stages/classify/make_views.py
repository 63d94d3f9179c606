"""Turn a plan into rows of views, star by star, in batches that bound the memory."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from tessvet import storage
from tessvet.core.curves import LightCurve
from tessvet.core.parallel import parallel_map
from tessvet.core.tables import conform, rows_to_table
from tessvet.core.vocabulary import Status
from tessvet.spoc.names import FileKind
from tessvet.stages.classify.find_inputs import InputFile
from tessvet.stages.classify.plan import Plan
from tessvet.stages.classify.read_star import read_star, star_rows, unreadable_row
from tessvet.views.build import NO_LIGHT_CURVE_REASON
from tessvet.views.recipe import ViewRecipe
from tessvet.views.row import Row
from tessvet.views.table import reorder_inputs, views_schema
from tessvet.views.table_features import FEATURE_NAMES

STARS_PER_BATCH = 32
# Fewer batches than this are done before a worker would have started.
MIN_BATCHES_FOR_WORKERS = 8
STAR_FILE_KINDS = (
    FileKind.LIGHT_CURVE,
    FileKind.CSV_LIGHT_CURVE,
    FileKind.DV_SERIES,
    FileKind.DV_RESULTS,
    FileKind.UNREADABLE,
)


def view_batches(
    plan: Plan,
    recipe: ViewRecipe,
    *,
    plots: bool,
    shard: int = 0,
    shard_count: int = 1,
    curves: Sequence[LightCurve] = (),
) -> Iterator[pa.Table]:
    """Make the rows of one shard. `curves` are light curves that the caller has in memory."""
    schema = views_schema(recipe, plots=plots)
    plan = replace(plan, tces=reorder_inputs(plan.tces, "table_features", FEATURE_NAMES, recipe.table_features))
    files = files_by_star(plan)
    starless = files.pop(0, [])
    yield rows_to_table([unreadable_row(file).columns() for file in starless] if shard == 0 else [], schema)
    if shard == 0:  # candidates whose TIC number could not be read
        yield conform(plan.tces.filter(pc.field("tic_id").is_null()), schema)
    in_memory: dict[int, list[LightCurve]] = defaultdict(list)
    for curve in curves:
        in_memory[curve.tic_id].append(curve)

    listed = set(pc.unique(plan.tces["tic_id"]).drop_null().to_pylist())
    with_data = files.keys() | in_memory.keys()
    mine = {tic_id for tic_id in listed | with_data if storage.shard_of(tic_id, shard_count) == shard}
    yield _without_light_curves(plan.tces, mine - with_data, schema)
    # A light curve is opened only if something says that its star has a TCE.
    stars = sorted(
        t
        for t in mine & with_data
        if t in listed or any(f.kind not in (FileKind.LIGHT_CURVE, FileKind.CSV_LIGHT_CURVE) for f in files[t])
    )
    rows_by_star = defaultdict(list)
    for index, tic_id in enumerate(plan.tces["tic_id"].to_pylist()):
        rows_by_star[tic_id].append(index)
    tces, tasks = plan.tces.combine_chunks(), []
    for start in range(0, len(stars), STARS_PER_BATCH):
        batch = stars[start : start + STARS_PER_BATCH]
        planned = tces.take(pa.array([index for tic_id in batch for index in rows_by_star[tic_id]], pa.int64()))
        tasks.append(({t: (files[t], in_memory[t]) for t in batch}, planned, recipe, plan.from_candidates, plots))
    yield from parallel_map(_batch, tasks, "Making views", min_tasks=MIN_BATCHES_FOR_WORKERS)


def files_by_star(plan: Plan) -> dict[int, list[InputFile]]:
    """Each star's files. Those that name no star are under 0, and a star with no files gives an empty list."""
    files: dict[int, list[InputFile]] = defaultdict(list)
    for file in plan.of_kind(*STAR_FILE_KINDS):
        files[file.tic_id or 0].append(file)
    return files


def _without_light_curves(tces: pa.Table, stars: set[int], schema: pa.Schema) -> pa.Table:
    tces = tces.filter(pc.is_in(tces["tic_id"], pa.array(stars, pa.int64())))
    is_sound = pc.is_null(tces["status"])
    for name, text in (("status", Status.NO_LIGHT_CURVE.value), ("reason", NO_LIGHT_CURVE_REASON)):
        tces = tces.set_column(tces.column_names.index(name), name, pc.if_else(is_sound, text, tces[name]))
    return conform(tces, schema)


def _batch(
    stars: Mapping[int, tuple[list[InputFile], list[LightCurve]]],
    tces: pa.Table,
    recipe: ViewRecipe,
    from_candidates: bool,
    plots: bool,
) -> pa.Table:
    rows, planned = [], defaultdict(list)
    for row in tces.to_pylist():
        planned[row["tic_id"]].append(Row.of(row))
    for tic_id, (files, curves) in stars.items():
        star = read_star(files)
        star.curves += curves
        rows += star_rows(tic_id, planned[tic_id], star, recipe, from_candidates=from_candidates, plots=plots)
        del star  # so that the next star's files reuse its memory: fresh pages cost more than the reading
    return rows_to_table([row.columns() for row in rows], views_schema(recipe, plots=plots))
