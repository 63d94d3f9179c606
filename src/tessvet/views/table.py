"""The stored table of views."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from tessvet import schema
from tessvet.schema import INTEGER, REAL, SERIES, column
from tessvet.views.recipe import ViewRecipe

Row = dict[str, Any]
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
    fields = [*PLAN_FIELDS, column("scalars", SERIES, ", ".join(recipe.scalars))]
    fields += [column(name, SERIES, f"{recipe.bins(name)} bins") for name in recipe.views]
    fields += [*(schema.PLOTS if plots else []), *extra]
    return schema.stored_schema("views", fields, recipe=json.dumps(asdict(recipe)))


def recipe_of(stored: pa.Schema) -> ViewRecipe:
    return ViewRecipe(**json.loads(stored.metadata[b"recipe"]))
