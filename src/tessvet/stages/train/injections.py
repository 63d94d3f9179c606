"""The fixed set of simulated stars on which models are compared where real labels are too few."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from tessvet.core.parallel import parallel_map
from tessvet.core.tables import rows_to_table
from tessvet.labels.truth import LABEL_COLUMNS
from tessvet.models.table.features import FEATURE_NAMES, table_features
from tessvet.schema import SERIES
from tessvet.simulation.trial import MAX_SEED, MAX_STARS, run_trial
from tessvet.spoc.tce_table import read_tce_table
from tessvet.stages.simulate import STARS_PER_TASK, found_rows, write_tce_tables
from tessvet.views.build import NO_DV, view_rows
from tessvet.views.pairing import Paired
from tessvet.views.recipe import ViewRecipe
from tessvet.views.row import Row
from tessvet.views.table import reorder_inputs, views_schema

# `simulate` refuses this seed, so no model has been trained on these stars.
RESERVED_SEED = MAX_SEED + 1


@lru_cache(maxsize=4)
def reserved_injections(recipe: ViewRecipe, stars: int) -> pa.Table:
    """Simulate and search the first `stars` stars, and make labelled views of their TCEs by a model's recipe.

    The table features are those of a simulation's TCE table, which has the search's and the fit's columns only.
    """
    tasks = [(recipe, range(start, min(start + STARS_PER_TASK, stars))) for start in range(0, stars, STARS_PER_TASK)]
    return pa.concat_tables(parallel_map(_views_of_stars, tasks, "Simulating test stars", min_tasks=12))


def _views_of_stars(recipe: ViewRecipe, indexes: Sequence[int]) -> pa.Table:
    rows, labels = [], []
    for index in indexes:
        trial = run_trial(RESERVED_SEED, index, host=None, sector=1, keep_weak_peak=False)
        found = found_rows(trial)
        rows += view_rows([Paired(peak.row, trial.curve, NO_DV) for peak in found], recipe)
        labels += [asdict(peak.label) for peak in found]
    columns = [row.columns() | label for row, label in zip(rows, labels, strict=True)]
    views = rows_to_table(columns, views_schema(recipe, plots=False, extra=LABEL_COLUMNS))
    views = views.set_column(views.column_names.index("table_features"), views.field("table_features"), _features(rows))
    return reorder_inputs(views, "table_features", FEATURE_NAMES, recipe.table_features)


def _features(rows: Sequence[Row]) -> pa.Array:
    with tempfile.TemporaryDirectory() as folder:
        # The reserved stars' numbers are too long for a table, and a feature only asks which rows share one.
        write_tce_tables(folder, [replace(row, tic_id=(row.tic_id or 0) % MAX_STARS + 1) for row in rows])
        tables = [read_tce_table(file.read_bytes(), file.name) for file in Path(folder).iterdir()]
    return pa.array([vector for table in tables for vector in table_features(table)], SERIES)
