"""Make Arrow tables that follow a schema."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa


def rows_to_table(rows: Sequence[Mapping[str, Any]], wanted: pa.Schema) -> pa.Table:
    """A table from rows. Missing keys and NaN become null. NaN inside a series stays."""
    arrays = []
    for field in wanted:
        values = [row.get(field.name) for row in rows]
        if field.type == pa.list_(pa.float32()):
            arrays.append(pa.array([None if v is None else np.asarray(v, np.float32) for v in values], field.type))
        else:
            arrays.append(pa.array([None if value != value else value for value in values], field.type))
    return pa.Table.from_arrays(arrays, schema=wanted)


def conform(table: pa.Table, wanted: pa.Schema) -> pa.Table:
    """The table in another schema: other columns are dropped, absent ones are null, and types are cast."""
    present = set(table.column_names)
    arrays = [table[f.name].cast(f.type) if f.name in present else pa.nulls(len(table), f.type) for f in wanted]
    return pa.Table.from_arrays(arrays, schema=wanted)


def columns_to_table(columns: Mapping[str, Any], wanted: pa.Schema) -> pa.Table:
    """A table from arrays or lists. Missing columns and NaN become null."""
    arrays = {
        name: values if isinstance(values, pa.Array) else pa.array(values, wanted.field(name).type, from_pandas=True)
        for name, values in columns.items()
    }
    return conform(pa.table(arrays), wanted)
