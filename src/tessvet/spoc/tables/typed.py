"""Tables whose columns have types and units: ECSV, IPAC, VOTable, Parquet, and the tables of Python's libraries."""

import io
import re
import warnings
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tessvet.core.limits import MAX_TABLE_CELLS, MAX_XML_BYTES, MIB
from tessvet.errors import InputError, UsageError

PARQUET_SIGNATURE = b"PAR1"
_HEAD_BYTES = 65536
# Each format under astropy's name for it: how its files start, and how they name a column.
_FORMATS = {
    "ascii.ecsv": (rb"# %ECSV", rb"(?m)^#\s+- \{?name: '?([^,'}\r\n]+)"),
    "votable": (rb"(?s)<.{0,2000}?(?<=<)(?:\w+:)?VOTABLE", rb"<(?:\w+:)?FIELD\b[^>]*?\bname=[\"']([^\"']*)"),
    # A table with bars round its rows too is read as any other text.
    "ascii.ipac": (rb"(?:\\.*\n\s*)*+(?:\|.*\|\s*\n){1,4}+(?!\|)", rb"\|[ -]*([^|\r\n]+?)[ -]*(?=\|)"),
}


def typed_column_names(head: bytes) -> list[str] | None:
    """The names of the columns, from the first bytes of a file; None if it is not in one of astropy's formats."""
    if (table_format := _format_of(head)) is None:
        return None
    return [name.decode(errors="replace") for name in re.findall(_FORMATS[table_format][1], head[:_HEAD_BYTES])]


def read_typed_table(data: bytes, name: str) -> pa.Table | None:
    """The table, with each column's unit in its field's metadata; None if the file is plain text."""
    if data.startswith(PARQUET_SIGNATURE):
        return _read_parquet(data, name)
    if (table_format := _format_of(data)) is None:
        return None
    if table_format == "votable":
        _refuse_costly_votable(data, name)
    from astropy.table import Table

    source = io.BytesIO(data) if table_format == "votable" else data.decode("utf-8-sig").splitlines()
    options = {"use_names_over_ids": True} if table_format == "votable" else {}
    try:
        with warnings.catch_warnings(action="ignore"):  # about units that the standards lack, such as ppm
            return _from_astropy(Table.read(source, format=table_format, **options))
    except Exception as error:  # astropy's readers share no class of error
        label = table_format.removeprefix("ascii.").upper()
        raise InputError(name, f"is a damaged {label} table: {' '.join(str(error).split())[:200]}") from None


def table_as_parquet(table: Any, argument: str) -> bytes:
    """A pandas DataFrame, an astropy Table or an Arrow table as a file that `read_typed_table` reads."""
    if hasattr(table, "colnames"):
        arrow = _from_astropy(table)
    elif hasattr(table, "reset_index") and hasattr(table, "columns"):
        arrow = _from_pandas(table)
    elif hasattr(table, "__arrow_c_stream__") and hasattr(table, "columns"):
        arrow = pa.table(table)
    else:
        kinds = "a path, a pandas DataFrame, an astropy Table or an Arrow table"
        raise UsageError(f"{argument} takes {kinds}, not a {type(table).__name__}")
    stream = io.BytesIO()
    pq.write_table(arrow, stream)
    return stream.getvalue()


def _format_of(data: bytes) -> str | None:
    start = data[:_HEAD_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip()
    return next((table_format for table_format, (opening, _) in _FORMATS.items() if re.match(opening, start)), None)


def _read_parquet(data: bytes, name: str) -> pa.Table:
    try:
        file = pq.ParquetFile(io.BytesIO(data))
        if file.metadata.num_rows * file.metadata.num_columns > MAX_TABLE_CELLS:
            raise InputError(name, f"has more than {MAX_TABLE_CELLS:,} cells, the limit for a table")
        return file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(name, f"is a damaged Parquet file: {error}") from None


def _refuse_costly_votable(data: bytes, name: str) -> None:
    if len(data) > MAX_XML_BYTES:
        raise InputError(name, f"is over the limit of {MAX_XML_BYTES // MIB} MiB for XML")
    # astropy would fetch the address, and it sets memory aside for as many rows as the file claims.
    if b"<!ENTITY" in data or re.search(rb"<(?:\w+:)?STREAM\b[^<>]*\bhref", data):
        raise InputError(name, "is a VOTable that refers to data outside itself; save it with its rows inside")
    if any(int(count) > len(data) for count in re.findall(rb"\bnrows\s*=\s*[\"']\s*(\d{1,30})", data)):
        raise InputError(name, "is a damaged VOTABLE table: it claims more rows than it has bytes")


def _from_astropy(table: Any) -> pa.Table:
    fields, arrays = [], []
    for name in table.colnames:
        column, unit = table[name], getattr(table[name], "unit", None)
        if hasattr(column, "jd1"):  # a Time
            column, unit = column.jd, None
        values = np.asarray(getattr(column, "unmasked", column))
        if values.ndim != 1:
            continue
        mask = np.broadcast_to(getattr(column, "mask", False), values.shape)
        if values.dtype.kind in "iufb":
            array = pa.array(values.astype(values.dtype.newbyteorder("=")), mask=mask)
        else:
            texts = [value.decode(errors="replace") if isinstance(value, bytes) else str(value) for value in values]
            array = pa.array(texts, pa.string(), mask=mask)
        fields.append(pa.field(name, array.type, metadata={"unit": "" if unit is None else str(unit)}))
        arrays.append(array)
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def _from_pandas(frame: Any) -> pa.Table:
    """As text, since a column of objects may mix numbers and words. An index that has a name is a column too."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = list((frame.reset_index(level=levels) if levels else frame).items())
    arrays = [pa.array(list(map(str, values)), pa.string(), mask=values.isna().to_numpy()) for _, values in columns]
    return pa.Table.from_arrays(arrays, [str(name) for name, _ in columns])
