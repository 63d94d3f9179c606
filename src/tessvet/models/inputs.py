"""From a table of views to the arrays that models take."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.errors import TessvetError
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.views.table import pick_inputs


class NetworkInputs(NamedTuple):
    """The arrays that a network takes. Views are (rows, bins, channels). NaN is a missing scalar."""

    global_views: FloatArray
    local_views: FloatArray
    scalars: FloatArray

    @classmethod
    def empty(cls, rows: int, settings: NetworkSettings) -> "NetworkInputs":
        return cls(
            np.empty((rows, settings.global_bins, len(settings.global_views)), np.float32),
            np.empty((rows, settings.local_bins, len(settings.local_views)), np.float32),
            np.empty((rows, len(settings.scalars)), np.float32),
        )


def is_filled(table: pa.Table, name: str) -> BoolArray:
    """Which rows have a value in a column; none if there is no such column."""
    if name not in table.column_names:
        return np.zeros(len(table), bool)
    return np.asarray(pc.is_valid(table[name]), bool)


def matrix(column: pa.ChunkedArray, width: int) -> FloatArray:
    """Stack the views in a list column with no null rows: (rows, width)."""
    values = np.asarray(pc.list_flatten(column), np.float32)
    return values.reshape(len(column), width)


def network_inputs(table: pa.Table, settings: NetworkSettings, stored_scalars: Sequence[str]) -> NetworkInputs:
    """Pick a network's inputs by name from rows that all have views. `stored_scalars` names the stored scalars."""
    inputs = NetworkInputs.empty(len(table), settings)
    for names, stacked in ((settings.global_views, inputs.global_views), (settings.local_views, inputs.local_views)):
        for channel, name in enumerate(names):
            bins = stacked.shape[1]
            if name not in table.column_names or pc.sum(pc.list_value_length(table[name]), min_count=0).as_py() != (
                bins * len(table)
            ):
                raise TessvetError(f"this model needs a view {name} of {bins} bins; make the views with its --model")
            stacked[:, :, channel] = matrix(table[name], bins)
        np.nan_to_num(stacked, copy=False, posinf=0, neginf=0)
        if settings.architecture == "compact":  # a noisy view reaches hundreds of depths
            np.arcsinh(stacked, out=stacked)
    scalars = pick_inputs(table["scalars"], stored_scalars, settings.scalars)
    inputs.scalars[:] = np.where(np.isfinite(scalars), scalars, np.nan)
    return inputs
