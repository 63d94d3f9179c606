"""Tables as people save them, as cells that are asked for by column. No row is ever passed over in silence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import pyarrow as pa

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.limits import MAX_TABLE_CELLS, MAX_TABLE_ROWS
from tessvet.errors import InputError
from tessvet.spoc.tables import delimited
from tessvet.spoc.tables.cells import CellError, decimal_marks, plain, read_number, read_tic_id
from tessvet.spoc.tables.delimited import HeaderLine, Needs
from tessvet.spoc.tables.typed import PARQUET_SIGNATURE, read_typed_table, typed_column_names

TIC_NAMES = ("tic_id", "tic", "tid", "tess_id", "tic_number", "target_id", "target")
_NOT_UTF_8 = "is not UTF-8 text; save it as CSV (UTF-8)"
# About this many cells are looked at to tell which decimal mark a table uses.
_WITNESS_CELLS = 4000


@dataclass(frozen=True, slots=True)
class TextTable:
    """The cells of a table. Columns are asked for by any of their names; the first that is present wins.

    A bad cell raises InputError, unless the table has `faults`: then its row's first fault is kept there, by row.
    `units` are those that a format such as ECSV states. Such a table counts its rows, and others their lines.
    """

    name: str
    preamble: str
    columns: Mapping[str, Sequence[str] | FloatArray]
    repeated_names: frozenset[str]
    line_numbers: Sequence[int]
    decimal_marks: str
    units: Mapping[str, str] = field(default_factory=dict)
    counted_in: str = "line"
    faults: dict[int, str] | None = None

    def __len__(self) -> int:
        return len(self.line_numbers)

    def find(self, *names: str) -> str | None:
        """The first of the names that the table has."""
        return next((name for name in names if plain(name) in self.columns), None)

    def place(self, row: int | np.integer) -> str:
        """Where the user finds a row, such as `line 4`."""
        return f"{self.counted_in} {self.line_numbers[int(row)]}"

    def error(self, row: int | np.integer, cause: str) -> InputError:
        return InputError(self.name, f"{self.place(row)}: {cause}")

    def reject(self, row: int | np.integer, cause: str) -> None:
        """Note a row's fault, or raise it if the table keeps none."""
        if self.faults is None:
            raise self.error(row, cause)
        self.faults.setdefault(int(row), f"{self.place(row)}: {cause}")

    def lenient(self) -> TextTable:
        """The table for reading optional values: it keeps faults of its own, and lacks the columns named twice."""
        columns = {key: cells for key, cells in self.columns.items() if key not in self.repeated_names}
        return replace(self, columns=columns, faults={})

    def only_valid(self, column: str, values: FloatArray, valid: BoolArray, wanted: str) -> FloatArray:
        """A column's valid values. The rows with any other, but for a blank, are rejected as not being `wanted`."""
        if (rows := np.flatnonzero(~valid & ~np.isnan(values))).size:
            cells = self.texts(column)
            for row in rows:
                self.reject(row, f"{column} is {cells[row]!r}, which is not {wanted}")
        return np.where(valid, values, np.nan)

    def texts(self, *names: str) -> list[str]:
        """A column's cells without surrounding spaces; empty strings if there is no such column."""
        return [str(cell).strip() for cell in self._cells(names)]

    def numbers(self, *names: str) -> FloatArray:
        """A column as float64, with NaN for blank cells and throughout if there is no such column."""
        if self.find(*names) is None:
            return np.full(len(self), np.nan)
        cells = self._cells(names)
        if isinstance(cells, np.ndarray):
            return cells
        if "," not in self.decimal_marks:
            try:
                return np.array([cell or "nan" for cell in cells], dtype=np.float64)
            except ValueError:
                pass  # the slow path below reads the other spellings, or names the cell
        marks = decimal_marks(cells) or self.decimal_marks  # the column's own cells are the better witness
        values = np.full(len(self), np.nan)
        for row, cell in enumerate(cells):
            try:
                values[row] = read_number(cell, marks)
            except CellError as error:
                self.reject(row, f"{self.find(*names)} is {cell.strip()!r}, which {error}")
        return values

    def tic_ids(self, *names: str) -> IntArray:
        """A column of TIC numbers. A faulty one that is kept in `faults` is 0."""
        numbers = np.zeros(len(self), np.int64)
        for row, cell in enumerate(self.texts(*(names or TIC_NAMES))):
            try:
                numbers[row] = read_tic_id(cell)
            except CellError as error:
                self.reject(row, f"{cell!r} {error}")
        return numbers

    def _cells(self, names: Sequence[str]) -> Sequence[str] | FloatArray:
        name = self.find(*names)
        if name is None:
            return [""] * len(self)
        if plain(name) in self.repeated_names:
            raise InputError(self.name, f"two columns are called {name}; remove one")
        return self.columns[plain(name)]


def has_header(head: bytes, needs: Needs) -> bool:
    """Whether `read_text_table` would find its header in these first bytes of a file."""
    names = typed_column_names(head)
    return bool(delimited.find_header(head, needs) if names is None else delimited.places_of(names, needs))


def read_text_table(
    data: bytes,
    name: str,
    needs: Needs,
    *,
    short_rows: bool = True,
    keep_faults: bool = False,
    only_numbers: Sequence[str] = (),
) -> TextTable:
    """Read a table whose header has one name from each group in `needs`.

    With `short_rows` false, a row with fewer cells than the header counts as a file that was cut off. `only_numbers`
    names all the columns that will be asked for, as numbers, which lets Arrow parse a plain file.
    """
    if not data.startswith(PARQUET_SIGNATURE):
        _require_utf_8(data, name)
        # A VOTable may give each cell a line, and has a limit of its own.
        is_xml = data[:100].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")
        _require_few_lines(data, name, 1 if is_xml else len(typed_column_names(data) or [""]))
    faults: dict[int, str] | None = {} if keep_faults else None
    if (typed := read_typed_table(data, name)) is not None:
        return replace(_of_typed(typed, name, needs), faults=faults)
    if (header := delimited.find_header(data, needs)) is None:
        missing = [group for group in needs if not has_header(data[:65536], [group])]
        raise InputError(name, _no_header(missing or needs) if data.strip() else "is empty")
    body = data[header.end_offset :]
    _require_few_lines(body, name, len(header.names))
    if (
        len(body) > MAX_TABLE_CELLS
        and header.separator != " "
        and body.count(header.separator.encode()) > MAX_TABLE_CELLS
    ):
        raise InputError(name, f"has more than {MAX_TABLE_CELLS:,} cells, the limit for a table")
    if only_numbers and (numbers := delimited.read_plain_numbers(body, header, only_numbers)):
        first_line, count = len(header.preamble) + 2, len(next(iter(numbers.values())))
        return TextTable(
            name, "".join(header.preamble), numbers, frozenset(), range(first_line, first_line + count), "."
        )
    return _of_lines(body.decode(), header, name, needs, short_rows, faults)


def _of_lines(
    body: str, header: HeaderLine, name: str, needs: Needs, short_rows: bool, faults: dict[int, str] | None
) -> TextTable:
    rows: list[list[str]] = []
    line_numbers: list[int] = []
    # Holds the rows' places while they are gathered.
    table = TextTable(name, "".join(header.preamble), {}, frozenset(), line_numbers, "", faults=faults)
    width, keys = len(header.names), [plain(column) for column in header.names]
    for line_number, cells in delimited.split_rows(body, header):
        cause = ""
        if isinstance(cells, str):
            cause, cells = cells, [""] * width
        elif not cells or not (cells[0].strip() or "".join(cells).strip()):
            continue
        elif cells[0].startswith("#"):
            if delimited.is_comment(cells, header, commented_rows=faults is not None):
                continue
        elif cells[0].lstrip("\ufeff# ")[:1].isalpha() and not any(cell.strip()[:1].isdigit() for cell in cells):
            if [plain(cell) for cell in cells] == keys:
                continue  # two tables pasted together
            if delimited.places_of(cells, needs):
                raise InputError(
                    name, f"line {line_number}: is a second header with other columns; split the file there"
                )
        line_numbers.append(line_number)
        if len(cells) != width:
            if "".join(cells[width:]).strip() or (len(cells) < width and not short_rows):
                cause = f"has {len(cells)} cells, and the header {width}"
            cells = (cells + [""] * width)[:width]
        if cause:
            table.reject(len(rows), cause)
        rows.append(cells)
    columns, repeated = _by_name(keys, list(zip(*rows, strict=True)) if rows else [()] * width)
    witnesses = rows[:: max(1, len(rows) * width // _WITNESS_CELLS)]
    marks = decimal_marks(chain.from_iterable(witnesses))
    if marks == ",." and header.separator == ",":  # "1,27" beside numbers with points is a list of sectors
        marks = marks if "," in decimal_marks(row[at] for row in witnesses for at in header.needed_places) else "."
    return replace(table, columns=columns, repeated_names=repeated, decimal_marks=marks)


def _of_typed(table: pa.Table, name: str, needs: Needs) -> TextTable:
    if missing := [group for group in needs if not delimited.places_of(table.column_names, [group])]:
        raise InputError(name, _no_header(missing))
    keys = [plain(column) for column in table.column_names]
    cells = [["" if value is None else str(value) for value in column.to_pylist()] for column in table.columns]
    columns, repeated = _by_name(keys, cells)
    units = {key: (f.metadata or {}).get(b"unit", b"").decode() for key, f in zip(keys, table.schema, strict=True)}
    return TextTable(name, "", columns, repeated, range(1, len(table) + 1), ".", units, "row")


def _by_name(keys: Sequence[str], cells: Sequence[Sequence[str]]) -> tuple[dict[str, Sequence[str]], frozenset[str]]:
    """The columns by name, and the names that two different columns have."""
    columns: dict[str, Sequence[str]] = {}
    repeated = {key for key, column in zip(keys, cells, strict=True) if columns.setdefault(key, column) != column}
    return columns, frozenset(repeated)


def _require_utf_8(data: bytes, name: str) -> None:
    if b"\0" in data[:4096]:
        raise InputError(name, _NOT_UTF_8)
    try:
        data.decode()
    except UnicodeDecodeError as error:
        raise InputError(name, f"line {len(data[: error.start + 1].splitlines())}: {_NOT_UTF_8}") from None


def _require_few_lines(data: bytes, name: str, width: int) -> None:
    max_rows = min(MAX_TABLE_ROWS, MAX_TABLE_CELLS // width)
    if len(data) > max_rows and max(data.count(b"\n"), data.count(b"\r")) > max_rows + delimited.HEADER_SEARCH_LINES:
        of_width = f" of {width} columns" if max_rows < MAX_TABLE_ROWS else ""
        raise InputError(name, f"has more than {max_rows:,} rows, the limit for a table{of_width}")


def _no_header(missing: Needs) -> str:
    return "has no header line with " + " and ".join(f"a column called {' or '.join(group[:3])}" for group in missing)
