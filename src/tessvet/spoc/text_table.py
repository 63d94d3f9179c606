"""Text tables as people save them: any common separator, decimal commas, a title above the header, stray rows."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.limits import MAX_TABLE_CELLS, MAX_TABLE_ROWS
from tessvet.errors import InputError

TIC_NAMES = ("tic_id", "tic", "tid", "tess_id", "tic_number", "target_id", "target")
HEADER_SEARCH_LINES = 300
_SEPARATORS = ",;\t| "
_BLANKS = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--"})
_TIC = re.compile(r"(?:TIC)?[\s_-]*0*(\d{1,12})(?:[.,]0+)?", re.IGNORECASE)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ",."}
_DECIMAL = {mark: re.compile(rf"[-+]?[\d,.]*\{mark}\d+(?:[eE][-+]?\d+)?") for mark in ",."}


def plain(name: str) -> str:
    """A column name without the case, spaces and punctuation that vary between copies of a table."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


@dataclass(frozen=True, slots=True)
class TextTable:
    """The cells of a table. Columns are asked for by any of their names; the first that is present wins."""

    name: str
    preamble: str
    columns: dict[str, Sequence[str]]
    repeated_names: frozenset[str]
    line_numbers: list[int]
    decimal_marks: str

    def __len__(self) -> int:
        return len(self.line_numbers)

    def find(self, *names: str) -> str | None:
        """The first of the names that the table has."""
        return next((name for name in names if plain(name) in self.columns), None)

    def error(self, row: int | np.integer, cause: str) -> InputError:
        return InputError(self.name, f"line {self.line_numbers[row]}: {cause}")

    def texts(self, *names: str) -> list[str]:
        """A column's cells without surrounding spaces; empty strings if there is no such column."""
        return [cell.strip() for cell in self._cells(names)]

    def numbers(self, *names: str) -> FloatArray:
        """A column as float64, with NaN for blank cells and throughout if there is no such column."""
        if self.find(*names) is None:
            return np.full(len(self), np.nan)
        cells = self._cells(names)
        if "," not in self.decimal_marks:
            try:
                return np.array([cell or "nan" for cell in cells], dtype=np.float64)
            except ValueError:
                pass  # the slow path below reads the other spellings, or names the cell
        marks = _decimal_marks(cells) or self.decimal_marks  # the column's own cells are the better witness
        return np.array([self._number(row, cell, marks, names) for row, cell in enumerate(cells)], dtype=np.float64)

    def tic_ids(self, *names: str) -> IntArray:
        """TIC numbers, written as `123`, `TIC 123`, `123.0` or with thousands marks."""
        numbers = []
        for row, cell in enumerate(self.texts(*(names or TIC_NAMES))):
            grouped = re.fullmatch(r"[1-9]\d{0,2}(?:[,.\s']\d{3})+", cell)
            match = _TIC.fullmatch(re.sub(r"\D", "", cell) if grouped else cell.lstrip("'"))
            if not match or not int(match[1]):
                rounded = "; a spreadsheet has rounded it" if re.search(r"\de\+?\d", cell, re.IGNORECASE) else ""
                raise self.error(row, f"{cell!r} is not a TIC number{rounded}")
            numbers.append(int(match[1]))
        return np.array(numbers, dtype=np.int64)

    def _cells(self, names: Sequence[str]) -> Sequence[str]:
        name = self.find(*names)
        if name is None:
            return [""] * len(self)
        if plain(name) in self.repeated_names:
            raise InputError(self.name, f"two columns are called {name}; remove one")
        return self.columns[plain(name)]

    def _number(self, row: int, cell: str, decimal_marks: str, names: Sequence[str]) -> float:
        text = re.sub(r"(?<=\d)[\s'](?=\d{3}(?!\d))", "", cell.strip()).replace("\N{MINUS SIGN}", "-")
        if text.lower() in _BLANKS:
            return math.nan
        last_mark = max(",.", key=text.rfind)
        if _GROUPED[last_mark].fullmatch(text):
            if text.count(last_mark) > 1 or decimal_marks == ",.".replace(last_mark, ""):
                text = text.replace(last_mark, "")
            elif last_mark == "," and decimal_marks != ",":
                raise self.error(row, f"{cell!r} may have a decimal comma or a thousands mark; write it without one")
        elif "," in text and "." in text:
            thousands_mark = ",.".replace(last_mark, "")
            if _GROUPED[thousands_mark].fullmatch(text.rpartition(last_mark)[0]):
                text = text.replace(thousands_mark, "")
        try:
            return float(text.replace(",", "."))
        except ValueError:
            raise self.error(row, f"{self.find(*names)} is {cell.strip()!r}, which is not a number") from None


def has_header(data: bytes, needs: Sequence[Sequence[str]]) -> bool:
    """Whether `read_text_table` would find its header in these first bytes of a file."""
    return _find_header(_lines(data), needs) is not None


def read_text_table(data: bytes, name: str, needs: Sequence[Sequence[str]], *, short_rows: bool = True) -> TextTable:
    """Read the table whose header is the first line that has one name from each group in `needs`.

    With `short_rows` false, a row with fewer cells than the header counts as a file that was cut off.
    """
    lines = _lines(data)
    found = _find_header(lines, needs)
    if found is None:
        raise InputError(name, _why_no_header(data, needs))
    preamble, separator, header = found
    rows, line_numbers = [], []
    width = len(header)
    max_rows = min(MAX_TABLE_ROWS, MAX_TABLE_CELLS // width)
    if max(data.count(b"\n"), data.count(b"\r")) > max_rows + HEADER_SEARCH_LINES:
        raise InputError(name, f"has more than {max_rows:,} rows, the limit for a table of {width} columns")
    if separator != " " and data.count(separator.encode()) > MAX_TABLE_CELLS:
        raise InputError(name, f"has more than {MAX_TABLE_CELLS:,} cells, the limit for a table")
    source = (line.strip() for line in lines) if separator == " " else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            if not row or row[0].startswith("#") or row == header or not (row[0].strip() or "".join(row).strip()):
                continue
            line_number = len(preamble) + 1 + reader.line_num
            if len(row) != width:
                if "".join(row[width:]).strip() or (len(row) < width and not short_rows):
                    raise InputError(name, f"line {line_number}: has {len(row)} cells, and the header {width}")
                row = (row + [""] * width)[:width]
            rows.append(row)
            line_numbers.append(line_number)
    except csv.Error as error:
        raise InputError(name, f"line {len(preamble) + 1 + reader.line_num}: {error}") from None
    columns: dict[str, Sequence[str]] = {}
    repeated = set()
    for key, cells in zip(map(plain, header), zip(*rows, strict=True) if rows else [()] * width, strict=True):
        if columns.setdefault(key, cells) != cells:
            repeated.add(key)
    marks = _decimal_marks(chain.from_iterable(rows[:: max(1, len(rows) * width // 4000)]))
    if marks == ",." and separator == ",":  # "1,27" beside numbers with points is a list of sectors
        marks = "."
    return TextTable(name, "".join(preamble), columns, frozenset(repeated), line_numbers, marks)


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace", newline="")


def _find_header(lines: Iterable[str], needs: Sequence[Sequence[str]]) -> tuple[list[str], str, list[str]] | None:
    """Consume lines up to the header, and return those above it, its separator and its cells."""
    groups = [{plain(name) for name in group} for group in needs]
    preamble: list[str] = []
    for line in islice(lines, HEADER_SEARCH_LINES):
        if len(line) < csv.field_size_limit() and "\0" not in line:
            for separator in _SEPARATORS:
                cells = next(
                    csv.reader([line.lstrip("# ").rstrip(" \r\n")], delimiter=separator, skipinitialspace=True)
                )
                # A title is words between spaces too, so a header of that kind must start with a needed name.
                if separator == " " and cells and not any(plain(cells[0]) in group for group in groups):
                    continue
                if all(group.intersection(map(plain, cells)) for group in groups):
                    return preamble, separator, cells
        preamble.append(line)
    return None


def _decimal_marks(cells: Iterable[str]) -> str:
    """Which of "," and "." the cells show to be decimal marks. `1,234` and `1.234` show nothing."""
    texts = [cell.strip() for cell in cells]
    return "".join(
        mark
        for mark in ",."
        if any(mark in text and _DECIMAL[mark].fullmatch(text) and not _GROUPED[mark].fullmatch(text) for text in texts)
    )


def _why_no_header(data: bytes, needs: Sequence[Sequence[str]]) -> str:
    if not data.strip():
        return "is empty"
    if b"\0" in data[:4096]:
        return "is not UTF-8 text; save it as CSV (UTF-8)"
    missing = [group for group in needs if not has_header(data[:65536], [group])] or needs
    return "has no header line with " + " and ".join(f"a column called {' or '.join(group[:3])}" for group in missing)
