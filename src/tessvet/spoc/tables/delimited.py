"""Split text into a header and rows: any common separator, a title above the header, comments and stray quotes."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from tessvet.core.arrays import FloatArray
from tessvet.spoc.tables.cells import plain

HEADER_SEARCH_LINES = 300
_SEPARATORS = ",;\t| "
# Rows of numbers, with their exponents and NaNs, have no other letter.
_NAME_LETTER = re.compile(r"[b-df-mo-z]", re.IGNORECASE)
_STARTS_WITH_NUMBER = re.compile(r"\s*(?:TIC[\s_-]*)?[-+.]?\d", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#(?:#+|N/A|NV|[A-Z/0]+[!?])\s*$")
_MARK = "\0"
# Groups of names. A header has one from each.
Needs = Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class HeaderLine:
    """A table's header, the lines above it, and the places of the columns by which it was found."""

    preamble: list[str]
    separator: str
    names: list[str]
    needed_places: list[int]
    end_offset: int


def places_of(names: Sequence[str], needs: Needs) -> list[int] | None:
    """Where the columns with a needed name are; None unless each group has one."""
    keys = [plain(name) for name in names]
    places = []
    for group in needs:
        wanted = set(map(plain, group))
        if not (found := [place for place, key in enumerate(keys) if key in wanted]):
            return None
        places += found
    return places


def find_header(data: bytes, needs: Needs) -> HeaderLine | None:
    """The first line that has one name from each group."""
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", errors="surrogateescape", newline="")
    preamble: list[str] = []
    for line in islice(lines, HEADER_SEARCH_LINES):
        if len(line) < csv.field_size_limit() and "\0" not in line and _NAME_LETTER.search(line):
            text = line.lstrip("\ufeff").lstrip("# ").rstrip(" \r\n")
            for separator in _SEPARATORS:
                names = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
                places = places_of(names, needs)
                # A title is words between spaces too, so a header of that kind must start with a needed name.
                if places and (separator != " " or 0 in places):
                    end_offset = len("".join([*preamble, line]).encode(errors="surrogateescape"))
                    return HeaderLine(preamble, separator, names, places, end_offset)
        preamble.append(line)
    return None


def split_rows(body: str, header: HeaderLine) -> Iterator[tuple[int, list[str] | str]]:
    """Each row below the header with the number of its first line. A row that cannot be split is given as the cause."""
    lines = io.StringIO(body + "\n\n", newline="").readlines()  # so that a quote left open in the last row runs on
    if header.separator == " ":
        lines = [line.strip() for line in lines]
    first_number, start = len(header.preamble) + 2, 0
    while start < len(lines):
        offset, source = start, map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(source, delimiter=header.separator, skipinitialspace=True)
        while start < len(lines):
            try:
                cells: list[str] | str = next(reader)
            except csv.Error as error:
                cells = str(error)
            stop = offset + reader.line_num
            never_closed = isinstance(cells, str) or stop == len(lines)
            if stop - start > 1 and (never_closed or _swallows_rows(lines[start:stop], header)):
                yield first_number + start, _with_stray_quote(lines[start], header)
                start += 1
                break
            yield first_number + start, cells
            start = stop


def is_comment(cells: Sequence[str], header: HeaderLine, *, commented_rows: bool) -> bool:
    """Whether a line that starts with `#` is a remark. One with numbers where the needed columns are is a row.

    No time or TIC number starts with `#`. Where one does, the row was commented out, and counts with `commented_rows`.
    """
    if _SPREADSHEET_ERROR.match(cells[0]):
        return len(cells) == 1
    if 0 in header.needed_places and not commented_rows:
        return True
    if len(cells) <= max(header.needed_places) or (header.separator == " " and cells[0] == "#"):
        return True
    return not any(place and _STARTS_WITH_NUMBER.match(cells[place]) for place in header.needed_places)


def read_plain_numbers(body: bytes, header: HeaderLine, wanted: Sequence[str]) -> dict[str, FloatArray] | None:
    """Those of the wanted columns that the table has, parsed by Arrow; None unless they hold only plain numbers."""
    keys = [plain(name) for name in header.names]
    present = [key for key in dict.fromkeys(map(plain, wanted)) if key in keys]
    is_plain = b'"' not in body and b"#" not in body and (header.separator == "," or b"," not in body)
    if not is_plain or len(set(keys)) < len(keys):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=header.separator, quote_char=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(present, pa.float64()), include_columns=present, null_values=[""]
            ),
        )
    except pa.ArrowInvalid:
        return None
    return {key: table[key].to_numpy() for key in present}


def _swallows_rows(lines: Sequence[str], header: HeaderLine) -> bool:
    """Whether a quoted cell that runs over these lines holds a row, and so is no note with line breaks."""
    first = _split(_marked(lines[0]), header)
    quote_place = next((place for place, cell in enumerate(first) if _MARK in cell), 0)
    places = {*range(quote_place), *header.needed_places} - {quote_place}

    def pattern(cells: Sequence[str]) -> list[bool] | None:
        if len(cells) <= max(places, default=0):
            return None
        return [bool(_STARTS_WITH_NUMBER.match(cells[place])) for place in places]

    like = pattern(first)
    return like is not None and any(
        pattern(_split(line.replace('"', ""), header)) == like or pattern(_split(line, header)) == like
        for line in lines[1:]
    )


def _with_stray_quote(line: str, header: HeaderLine) -> list[str] | str:
    """The cells of a line whose last quote is never closed, and so is taken as a letter."""
    cells = _split(_marked(line), header)
    if line.lstrip().startswith("#") or len(cells) == len(header.names):
        return [cell.replace(_MARK, '"') for cell in cells]
    return "a quote is opened and never closed"


def _marked(line: str) -> str:
    """The line with a mark in place of the quote that opens a cell and is not closed."""
    before, _, after = line.replace('""', "''").rpartition('"')
    return f"{line[: len(before)]}{_MARK}{line[len(line) - len(after) :]}"


def _split(line: str, header: HeaderLine) -> list[str]:
    try:
        return next(csv.reader([line.rstrip("\r\n")], delimiter=header.separator, skipinitialspace=True), [])
    except csv.Error:
        return []
