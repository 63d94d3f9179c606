"""Tables and plot series in the compact form that the report embeds. `assets/data.js` unpacks them."""

import base64

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tessvet.catalogue.columns import numbers
from tessvet.core.arrays import FloatArray, IntArray
from tessvet.schema import SERIES, TEXT

# The page shows four digits of most numbers. Those with these endings it copies in full, or they leave float32's range.
_PRECISE = ("tic_id", "period_days", "_btjd", "_bjd", "_bjd_tdb", "duration_hours", "_deg", "bootstrap_fap")
_IMAGES = ("plot_image_difference", "plot_image_out_of_transit")
# Up to this span, 16 bits place a time to within three minutes.
MAX_16_BIT_SPAN_DAYS = 270


def pack_columns(table: pa.Table) -> dict[str, dict[str, object]]:
    """Pack numbers as floats with NaN for empty, and text as codes into its values. Empty columns are left out."""
    packed: dict[str, dict[str, object]] = {}
    for name, values in zip(table.column_names, table.columns, strict=True):
        if values.null_count == len(table) or values.type == SERIES:
            continue
        if values.type == TEXT:
            coded = values.combine_chunks().dictionary_encode(null_encoding="encode")
            codes = coded.indices.to_numpy().astype(np.min_scalar_type(len(coded.dictionary)))
            packed[name] = {"values": _encode(codes), "texts": coded.dictionary.to_pylist()}
        else:
            with np.errstate(over="ignore"):
                packed[name] = {
                    "values": _encode(numbers(table, name).astype("f8" if name.endswith(_PRECISE) else "f4"))
                }
    return packed


def pack_series(plots: pa.Table) -> dict[str, dict[str, object]]:
    """Pack each row's series as steps between its own least and greatest value. The top step means NaN.

    Series that must stay exact are packed as they are.
    """
    packed: dict[str, dict[str, object]] = {}
    for name in (field.name for field in plots.schema if field.type == SERIES):
        lengths = series_lengths(plots, name)
        values = pc.list_flatten(plots[name]).to_numpy()
        if not len(values):
            continue
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        if (kind := _step_type(plots, name)) is None:
            packed[name] = {"steps": _encode(values), "offsets": _encode(offsets.astype("u4"))}
            continue
        missing = ~np.isfinite(values)
        values = np.where(missing, np.float32("nan"), values)
        low, high = np.zeros((2, len(plots)), np.float32)
        low[lengths > 0] = np.fmin.reduceat(values, offsets[:-1][lengths > 0])
        high[lengths > 0] = np.fmax.reduceat(values, offsets[:-1][lengths > 0])
        top = np.iinfo(kind).max
        step = np.where(high > low, (high - low) / np.float32(top - 1), np.float32(1))
        steps = np.rint((values - np.repeat(low, lengths)) / np.repeat(step, lengths))
        steps[missing] = top
        parts = {"steps": steps.astype(kind), "offsets": offsets.astype("u4"), "low": low, "step": step}
        packed[name] = {key: _encode(part) for key, part in parts.items()}
    return packed


def packed_bytes(plots: pa.Table) -> FloatArray:
    """What each row's series would add to the page."""
    names = [field.name for field in plots.schema if field.type == SERIES]
    raw_bytes = sum(
        series_lengths(plots, name) * np.dtype(_step_type(plots, name) or np.float32).itemsize for name in names
    )
    return np.asarray(raw_bytes * 4 / 3)


def series_lengths(plots: pa.Table, name: str) -> IntArray:
    return np.asarray(pc.list_value_length(plots[name]).fill_null(0).to_numpy())


def _step_type(plots: pa.Table, name: str) -> type[np.uint8 | np.uint16] | None:
    """A series' integer type, or None if it must stay exact. Most need 8 bits, as a plot is under 255 pixels high."""
    if name.endswith("_btjd"):
        first, last = (time.as_py() or 0 for time in pc.min_max(pc.list_flatten(plots[name])).values())
        return np.uint16 if last - first <= MAX_16_BIT_SPAN_DAYS else None
    if name.startswith("plot_image_"):
        return np.uint16 if name in _IMAGES else None
    return np.uint8


def _encode(values: FloatArray | IntArray) -> dict[str, str]:
    data = values.astype(values.dtype.newbyteorder("<")).tobytes()
    return {"type": values.dtype.name, "base64": base64.b64encode(data).decode()}
