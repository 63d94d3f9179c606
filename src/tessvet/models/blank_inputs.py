"""Notice an input that has gone missing from a whole run, as it would if the archive renamed a column."""

import numpy as np
import pyarrow as pa

from tessvet.core.vocabulary import Status
from tessvet.models.description import Description
from tessvet.models.inputs import is_filled, matrix
from tessvet.views.table import pick_inputs, recipe_or

MIN_TCES = 20
BLANK_SHARE = 0.98


def present_counts(views: pa.Table, description: Description) -> dict[str, tuple[int, int]]:
    """Count, for each input of the model, the rows that have it, and the rows that should."""
    counts = {}
    recipe, stored = description.recipe, recipe_or(views, description.recipe)
    columns = {"table_features": (stored.table_features, recipe.table_features)} if description.has_trees else {}
    if description.class_counts:
        columns["scalars"] = (stored.scalars, recipe.scalars)
        for name in description.network.views:
            values = matrix(views[name].drop_null(), description.recipe.bins(name))
            counts[name] = (int(values.any(1).sum()), len(values))
    for column, (stored_names, names) in columns.items():
        values = pick_inputs(views[column].drop_null(), stored_names, names)
        found = np.isfinite(values).sum(0).tolist()
        counts |= {f"{column}.{name}": (count, len(values)) for name, count in zip(names, found, strict=True)}
    return counts


def blank_inputs(views: pa.Table, description: Description) -> list[str]:
    """Name the inputs that training nearly always had, and that nearly no row of a whole run has."""
    usual = {
        name: pair for name, pair in present_counts(views, description).items() if name in description.usual_inputs
    }
    tce_count = int(is_filled(views, "tce_number").sum())
    if description.has_trees:
        usual["the table's diagnostics"] = (int(is_filled(views, "table_features").sum()), tce_count)
    if description.class_counts:
        # A file that the archive does not have is for the fetch to report.
        with_file = tce_count - views["status"].to_pylist().count(Status.NO_LIGHT_CURVE)
        usual["the light curve"] = (int(is_filled(views, "scalars").sum()), with_file)
    return [name for name, (have, should) in usual.items() if should >= MIN_TCES and have <= (1 - BLANK_SHARE) * should]
