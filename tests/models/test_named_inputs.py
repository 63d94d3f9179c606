"""Inputs are picked by name, so that one added in the middle shifts nothing."""

import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from tessvet import schema, storage
from tessvet.core.tables import rows_to_table
from tessvet.errors import TessvetError
from tessvet.labels.sources import LABELS_SCHEMA, LabelSources
from tessvet.models.blank_inputs import present_counts
from tessvet.models.description import Description, NearMisses
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.model_store import open_model
from tessvet.stages.train.examples import write_examples
from tessvet.views.table import recipe_of, reorder_inputs, views_schema

MODEL = open_model("bundled", "")
OLD = MODEL.description.recipe
NEW = replace(
    OLD,
    views=("global_new", *OLD.views),
    scalars=(*OLD.scalars[:5], "new", *OLD.scalars[5:]),
    table_features=(*OLD.table_features[:9], "new", *OLD.table_features[9:]),
)


def views_of(recipe):
    """Each input's values follow from its name. The first row has no table, and the second no light curve."""

    def draw(name, row, size=None):
        return np.random.default_rng([row, *name.encode()]).normal(size=size)

    rows = [{"tic_id": row, "tce_id": str(row), "label": "planet", "simulated": True} for row in range(4)]
    for number, row in enumerate(rows):
        if number != 0:
            row["table_features"] = [draw(name, number) for name in recipe.table_features]
        if number != 1:
            row["scalars"] = [draw(name, number) for name in recipe.scalars]
            row |= {name: draw(name, number, recipe.bins(name)) for name in recipe.views}
    return rows_to_table(rows, views_schema(recipe, plots=False, extra=list(LABELS_SCHEMA)))


def test_inputs_added_in_the_middle_change_no_score():
    scores = MODEL.score(views_of(OLD))
    assert scores["evidence"].to_pylist() == ["light_curve", "table", "both", "both"]
    assert MODEL.score(views_of(NEW)) == scores
    assert present_counts(views_of(NEW), MODEL.description) == present_counts(views_of(OLD), MODEL.description)


def test_views_without_metadata_must_be_of_the_models_own_recipe():
    assert MODEL.score(views_of(OLD).replace_schema_metadata()) == MODEL.score(views_of(OLD))
    with pytest.raises(TessvetError, match="123 values a row where 122 are expected"):
        MODEL.score(views_of(NEW).replace_schema_metadata())


def test_a_missing_input_is_named():
    with pytest.raises(TessvetError, match="the views lack log_period"):
        MODEL.score(views_of(replace(OLD, scalars=OLD.scalars[1:])))
    assert NEW.supplies(OLD)
    assert OLD.lacks(NEW) == ["global_new", "new"]


def test_examples_are_stored_in_the_order_of_the_models_recipe(tmp_path):
    views, out = str(tmp_path / "views.parquet"), str(tmp_path / "examples.parquet")
    storage.write_table(views, views_of(NEW))
    write_examples(make_plan([]), [views], OLD, LabelSources(None, [], []), out, near_misses=NearMisses.NOISE)
    for name in ("scalars", "table_features"):
        assert storage.read_table(out)[name].to_pylist() == views_of(OLD)[name].to_pylist()
    assert len(reorder_inputs(views_of(NEW)[:0], "scalars", NEW.scalars, OLD.scalars)) == 0


def test_format_1_gets_its_names_on_opening_and_format_2_stores_them():
    recipe = json.dumps({"kind": "compact", "global_bins": 201, "local_bins": 61})
    named = recipe_of(pa.schema([], {"tessvet.format": "1", "recipe": recipe}))
    assert (named.views, named.table_features) == (OLD.views, OLD.table_features)
    assert (len(named.scalars), named.scalars[4], named.scalars[9]) == (42, "mes", "sharpness")
    assert set(named.scalars) < set(OLD.scalars)
    assert schema.format_of(views_of(NEW).schema) == 2
    description = replace(MODEL.description, recipe=NEW)
    assert json.loads(description.to_bytes())["tessvet_model_format"] == 2
    assert Description.from_bytes(description.to_bytes()) == description
