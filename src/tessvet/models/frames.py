"""Score a data frame, as the MLflow model does: views, or a TCE table as MAST publishes it."""

import logging

import pandas as pd
import pyarrow as pa

from tessvet.core.tables import columns_to_table
from tessvet.errors import InputError, TessvetError
from tessvet.models.description import Description
from tessvet.models.ensemble import Model
from tessvet.models.table.features import FEATURE_NAMES, table_features
from tessvet.schema import SERIES
from tessvet.spoc.tce_columns import has_diagnostics
from tessvet.spoc.tce_losses import lacks_essentials, loss_cause
from tessvet.spoc.tce_table import HEADER_NEEDS, read_tce_table
from tessvet.spoc.text_table import has_header
from tessvet.views.table import reorder_inputs

_MAKE_VIEWS = "make views with tessvet.preprocess(light_curves, candidates=..., model=...)"
log = logging.getLogger("tessvet")


def input_types(description: Description) -> dict[str, pa.DataType]:
    """The columns of views that a model reads. A frame holds integers with gaps as floats."""
    series = ["table_features"] if description.has_trees else []
    series += ["scalars", *description.network.views] if description.class_counts else []
    return {"tic_id": pa.float64(), "host_tic_id": pa.float64()} | dict.fromkeys(series, SERIES)


def score_frame(model: Model, rows: object) -> pd.DataFrame:
    """Score anything that pandas makes a frame of. The result has the frame's index and order."""
    frame = pd.DataFrame(rows)
    is_tce_table = has_header(frame[:0].to_csv(index=False).encode(), HEADER_NEEDS)
    views = (_of_tce_table if is_tce_table else _of_views)(frame, model.description)
    scores = model.score(views).to_pandas()
    if len(scores) and scores["p_planet"].isna().all():
        raise TessvetError(f"no row of the frame has a light curve's views or a TCE table's diagnostics; {_MAKE_VIEWS}")
    return scores.set_axis(frame.index)


def _of_views(frame: pd.DataFrame, description: Description) -> pa.Table:
    types = input_types(description)
    given = [name for name in types if name in frame]
    if not {"scalars", "table_features"}.intersection(given):
        wanted = "neither views nor the diagnostics of a TCE table" if description.has_trees else "no views"
        raise TessvetError(f"the frame has {wanted}, and an ephemeris alone cannot be scored; {_MAKE_VIEWS}")
    if "tic_id" not in given:
        raise TessvetError("the frame lacks tic_id, which decides the members that may score a star")
    columns = {}
    for name in given:
        try:
            columns[name] = pa.array(frame[name].astype(object), types[name], from_pandas=True)
        except pa.ArrowInvalid, pa.ArrowTypeError:
            wanted = "a list of numbers" if types[name] == SERIES else "a number"
            raise TessvetError(f"the frame's column {name} must hold {wanted} in each row") from None
    return pa.table(columns)


def _of_tce_table(frame: pd.DataFrame, description: Description) -> pa.Table:
    if not description.has_trees:
        raise TessvetError(f"the frame is a TCE table, and this model scores light curves alone; {_MAKE_VIEWS}")
    # The reader wants a search run, which no feature depends on. Rows of several runs are still refused.
    preamble = "#Sectors = s0001-s0001\n"
    table = read_tce_table((preamble + frame.to_csv(index=False)).encode(), "the frame")
    if lacks_essentials(table.lost):
        raise InputError(table.name, loss_cause(table.lost))
    if table.lost:
        log.warning("%s: %s", table.name, loss_cause(table.lost))
    if not has_diagnostics(table):
        raise TessvetError("the frame lacks a TCE table's diagnostics, such as tce_chisq2; give the table whole")
    columns = {"tic_id": table.tic_ids, "table_features": list(table_features(table))}
    views = columns_to_table(columns, pa.schema({"tic_id": pa.int64(), "table_features": SERIES}))
    return reorder_inputs(views, "table_features", FEATURE_NAMES, description.recipe.table_features)
