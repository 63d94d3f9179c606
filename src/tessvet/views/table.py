"""The stored table of views."""

import json
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tessvet import schema
from tessvet.core.arrays import FloatArray
from tessvet.errors import TessvetError
from tessvet.schema import INTEGER, REAL, SERIES, column
from tessvet.views.plot_columns import PLOTS
from tessvet.views.recipe import LATER_SCALARS, ViewRecipe

# The columns that a table or candidates file can fill, before any light curve is read.
PLAN_FIELDS = [
    *schema.TCE_COLUMNS,
    column("a_over_rstar", REAL, "Semi-major axis over the star's radius, from the transit fit"),
    column("ingress_hours", REAL, "Time from first to second contact", "h"),
    column("ses", REAL, "Single-event statistic of the strongest transit"),
    column("first_time_btjd", REAL, "First cadence of the flux", "d"),
    column("last_time_btjd", REAL, "Last cadence of the flux", "d"),
    column("host_tic_id", INTEGER, "For an injection, the real star whose light curve it went into"),
    column("unreadable_files", pa.list_(schema.TEXT), "Names of the unreadable files that the reason names"),
    column("table_features", SERIES, "Inputs of the table model; empty without a TCE table's diagnostics"),
]


def views_schema(recipe: ViewRecipe, *, plots: bool, extra: Sequence[pa.Field] = ()) -> pa.Schema:
    """The schema of a table of views. Its metadata holds the recipe, and with that the name of every input."""
    fields = [*PLAN_FIELDS, column("scalars", SERIES, ", ".join(recipe.scalars))]
    fields += [column(name, SERIES, f"{recipe.bins(name)} bins") for name in recipe.views]
    fields += [*(PLOTS if plots else []), *extra]
    return schema.stored_schema("views", fields, recipe=json.dumps(asdict(recipe)))


def recipe_of(stored: pa.Schema) -> ViewRecipe:
    """The recipe that a table of views was made by."""
    return ViewRecipe.from_json(json.loads(stored.metadata[b"recipe"]), schema.format_of(stored))


def recipe_or(views: pa.Table, assumed: ViewRecipe) -> ViewRecipe:
    """The table's recipe, or `assumed` for a table that has lost its metadata, as one from a data frame has."""
    return recipe_of(views.schema) if b"recipe" in (views.schema.metadata or {}) else assumed


def pick_inputs(vectors: pa.ChunkedArray, stored: Sequence[str], wanted: Sequence[str]) -> FloatArray:
    """Pick values by name from a list column with no null rows, whose values are named `stored`: (rows, wanted)."""
    if not len(vectors):
        return np.empty((0, len(wanted)), np.float32)
    cure = "make the views with this model as --model"
    if missing := [name for name in wanted if name not in (*stored, *LATER_SCALARS)]:
        raise TessvetError(f"the views lack {', '.join(missing)}; {cure}")
    if (lengths := np.unique(pc.list_value_length(vectors)).tolist()) != [len(stored)]:
        found = " or ".join(map(str, lengths))
        raise TessvetError(f"the views hold {found} values a row where {len(stored)} are expected; {cure}")
    values = np.asarray(pc.list_flatten(vectors), np.float32).reshape(len(vectors), len(stored))
    if tuple(stored) == tuple(wanted):
        return values
    with_missing = np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)
    return with_missing.take([stored.index(name) if name in stored else -1 for name in wanted], axis=1)


def reorder_inputs(table: pa.Table, name: str, stored: Sequence[str], wanted: Sequence[str]) -> pa.Table:
    """The table with only the `wanted` values in the list column `name`, in that order. Null rows stay null."""
    if tuple(stored) == tuple(wanted):
        return table
    filled = np.asarray(pc.is_valid(table[name]), bool)
    values = pick_inputs(table[name].drop_null(), stored, wanted)
    offsets = pa.array(np.append(0, filled.cumsum()) * len(wanted), pa.int32())
    vectors = pa.ListArray.from_arrays(offsets, values.ravel(), type=SERIES, mask=pa.array(~filled))
    return table.set_column(table.column_names.index(name), table.field(name), vectors)
