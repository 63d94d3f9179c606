"""Names, numbers and TIC numbers as people write them in the cells of a table."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

_BLANKS = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "<na>"})
_TIC = re.compile(r"(?:TIC)?[\s_-]*0*(\d{1,12})(?:[.,]0+)?", re.IGNORECASE)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ",."}
_DECIMAL = {
    mark: re.compile(rf"[-+]?(?:\d*|\d{{1,3}}(?:[\{other}\s']\d{{3}})+)\{mark}\d+(?:[eE][-+]?\d+)?")
    for mark, other in (",.", ".,")
}
_MARK_NAMES = {",": "comma", ".": "point"}


class CellError(ValueError):
    """A cell does not hold what its column should. The message goes after the cell's text."""


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column name or a unit without the case, spaces and punctuation that vary between copies of a table."""
    return re.sub(r"[^a-z0-9]", "", name.lower().replace("%", "percent"))


def names_in(text: str) -> list[str]:
    """The column names in a list with commas between them."""
    return [name.strip() for name in text.split(",")]


def is_blank(cell: str) -> bool:
    return cell.strip().lower() in _BLANKS


def decimal_marks(cells: Iterable[str]) -> str:
    """Which of "," and "." the cells show to be decimal marks. `1,234`, `1.234` and a date show nothing."""
    texts = [cell.strip() for cell in cells]
    return "".join(
        mark
        for mark in ",."
        if any(mark in text and _DECIMAL[mark].fullmatch(text) and not _GROUPED[mark].fullmatch(text) for text in texts)
    )


def read_number(cell: str, marks: str) -> float:
    """A cell's number, or NaN for a blank. `marks` are the decimal marks that its table uses."""
    text = re.sub(r"(?<=\d)[\s'](?=\d{3}(?!\d))", "", cell.strip()).replace("\N{MINUS SIGN}", "-")
    if is_blank(text):
        return math.nan
    last_mark = max(",.", key=text.rfind)
    other_mark = ",.".replace(last_mark, "")
    if _GROUPED[last_mark].fullmatch(text):
        if text.count(last_mark) > 1 or marks == other_mark:
            text = text.replace(last_mark, "")
        elif (marks or ".") != last_mark:
            raise CellError(f"may have a decimal {_MARK_NAMES[last_mark]} or a thousands mark; write it without one")
    elif other_mark in text and _GROUPED[other_mark].fullmatch(text.rpartition(last_mark)[0]):
        text = text.replace(other_mark, "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise CellError("is not a number") from None


def read_tic_id(cell: str) -> int:
    """A TIC number, written as `123`, `TIC 123`, `123.0` or with thousands marks."""
    grouped = re.fullmatch(r"[1-9]\d{0,2}(?:[,.\s']\d{3})+", cell)
    match = _TIC.fullmatch(re.sub(r"\D", "", cell) if grouped else cell.lstrip("'"))
    if not match or not int(match[1]):
        rounded = "; a spreadsheet has rounded it" if re.search(r"\de\+?\d", cell, re.IGNORECASE) else ""
        raise CellError(f"is not a TIC number{rounded}")
    return int(match[1])


def read_degrees(cell: str, *, degrees_per_unit: float) -> float:
    """An angle such as `-55:52:18.7` or `07h29m25.85s`, in degrees; NaN if it is not sexagesimal."""
    match = re.fullmatch(r"([-+]?)(\d{1,2})[:hd ](\d\d?)[:m ](\d\d?(?:[.,]\d*)?)s?", cell)
    if not match:
        return math.nan
    units = int(match[2]) + int(match[3]) / 60 + float(match[4].replace(",", ".")) / 3600
    return (-1 if match[1] == "-" else 1) * units * degrees_per_unit


def list_id(cell: str, prefix: str) -> str:
    """A candidate's id in a public list, such as `TOI-101.10`, also from a spreadsheet's `101.1` or `101,1`."""
    match = re.fullmatch(r"(?:C?TOI|TIC)?[\s-]*(\d[\d,.\s']*)[.,](\d{1,2})0*", cell, re.IGNORECASE)
    number = re.sub(r"\D", "", match[1]) + "." + match[2].ljust(2, "0") if match else cell
    return f"{prefix}-{number}"
