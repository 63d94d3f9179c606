"""Turn a plan into rows of views, star by star, in batches that bound the memory."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from tessvet import storage
from tessvet.curves import LightCurve
from tessvet.stages.inputs import InputFile
from tessvet.stages.parallel import parallel_map
from tessvet.stages.plan import Plan
from tessvet.stages.star import read_star, star_rows, unreadable_row
from tessvet.views.recipe import ViewRecipe
from tessvet.views.table import conform, rows_to_table, views_schema

STARS_PER_BATCH = 32
# Fewer batches than this are done before a worker would have started.
MIN_BATCHES_FOR_WORKERS = 8
STAR_FILE_KINDS = ("lc", "csv_lc", "dvt", "dvr_xml", "unreadable")


def view_batches(
    plan: Plan,
    recipe: ViewRecipe,
    *,
    plots: bool,
    shard: int = 0,
    shard_count: int = 1,
    curves: Sequence[LightCurve] = (),
) -> Iterator[pa.Table]:
    """Every row of one shard. `curves` are light curves that the caller has in memory."""
    schema = views_schema(recipe, plots=plots)
    files: dict[int, list[InputFile]] = defaultdict(list)
    for file in plan.of_kind(*STAR_FILE_KINDS):
        files[file.tic_id or 0].append(file)
    starless = files.pop(0, [])
    yield rows_to_table([unreadable_row(file) for file in starless] if shard == 0 else [], schema)
    in_memory: dict[int, list[LightCurve]] = defaultdict(list)
    for curve in curves:
        in_memory[curve.tic_id].append(curve)

    listed = set(pc.unique(plan.tces["tic_id"]).to_pylist())
    with_data = files.keys() | in_memory.keys()
    mine = {tic_id for tic_id in listed | with_data if storage.shard_of(tic_id, shard_count) == shard}
    yield _without_light_curves(_rows_of(plan.tces, mine - with_data), schema)
    # A light curve is opened only if something says that its star has a TCE.
    stars = sorted(t for t in mine & with_data if t in listed or any(f.kind not in ("lc", "csv_lc") for f in files[t]))
    tces = _rows_of(plan.tces, set(stars))
    rows_by_star = defaultdict(list)
    for row in tces.to_pylist():
        rows_by_star[row["tic_id"]].append(row)
    work = [(tic_id, rows_by_star[tic_id], files[tic_id], in_memory[tic_id]) for tic_id in stars]
    tasks = [
        (work[i : i + STARS_PER_BATCH], recipe, plan.from_candidates, plots)
        for i in range(0, len(work), STARS_PER_BATCH)
    ]
    yield from parallel_map(_batch, tasks, "Making views", min_tasks=MIN_BATCHES_FOR_WORKERS)


def _rows_of(tces: pa.Table, stars: set[int]) -> pa.Table:
    return tces.filter(pc.is_in(tces["tic_id"], pa.array(sorted(stars), pa.int64())))


def _without_light_curves(tces: pa.Table, schema: pa.Schema) -> pa.Table:
    for name, text in (("status", "no_light_curve"), ("reason", "no light curve of this star and sector was given")):
        tces = tces.set_column(tces.column_names.index(name), name, pa.repeat(text, len(tces)))
    return conform(tces, schema)


def _batch(
    stars: Sequence[tuple[int, list[dict[str, object]], list[InputFile], list[LightCurve]]],
    recipe: ViewRecipe,
    from_candidates: bool,
    plots: bool,
) -> pa.Table:
    rows = []
    for tic_id, planned, files, curves in stars:
        star = read_star(files)
        star.curves += curves
        rows += star_rows(tic_id, planned, star, recipe, from_candidates=from_candidates, plots=plots)
    return rows_to_table(rows, views_schema(recipe, plots=plots))
