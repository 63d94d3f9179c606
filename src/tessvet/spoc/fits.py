"""FITS binary tables, read in place.

astropy takes 2.4 ms to parse a light curve's headers, as long as all our other work on it. This reader finds only the
keywords that are asked for and maps the columns onto the file's bytes. The tests hold it to astropy's results.
"""

import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tessvet.core.limits import MAX_VALUE
from tessvet.errors import InputError

SIGNATURE = b"SIMPLE  ="
BLOCK_BYTES = 2880
CARD_BYTES = 80
MAX_HEADER_BLOCKS = 200
MAX_EXTENSIONS = 200
_FORMAT = re.compile(r"(\d{0,9})([LXBIJKAEDCMPQ])")
_NUMERIC_TYPES = {"B": "u1", "I": ">i2", "J": ">i4", "K": ">i8", "E": ">f4", "D": ">f8"}
_WIDTH_BYTES = {"L": 1, "B": 1, "A": 1, "I": 2, "J": 4, "E": 4, "K": 8, "D": 8, "C": 8, "P": 8, "M": 16, "Q": 16}


class Header:
    """A FITS header's keywords by name. One that is absent or blank reads as empty text, or as NaN."""

    def __init__(self, cards: bytes) -> None:
        self.cards = cards
        starts = range(0, len(cards), CARD_BYTES)
        # Reversed, so that the first of two cards with one keyword counts.
        self._starts = dict(zip(reversed(_card_heads(cards)), reversed(starts), strict=True))

    def text(self, keyword: str) -> str:
        start = self._starts.get(f"{keyword:<8}=".encode())
        if start is None:
            return ""
        value = self.cards[start + 9 : start + CARD_BYTES].decode("latin-1").strip()
        return (value[1:].partition("'") if value.startswith("'") else value.partition("/"))[0].strip()

    def number(self, keyword: str) -> float:
        try:
            value = float(self.text(keyword).replace("D", "E"))
        except ValueError:
            return math.nan
        return value if abs(value) < MAX_VALUE else math.nan

    def integer(self, keyword: str) -> int | None:
        value = self.number(keyword)
        return int(value) if abs(value) < 2**53 else None


@dataclass(frozen=True, slots=True)
class BinaryTable:
    """One extension. `columns` has its numeric scalar columns, by upper-case name, as big-endian views of the file."""

    header: Header
    columns: dict[str, NDArray[Any]]
    image_columns: frozenset[str]

    def floats(self, name: str) -> NDArray[np.float64]:
        with np.errstate(invalid="ignore"):  # SPOC's gaps hold signalling NaNs
            return self.columns[name].astype(np.float64)

    def unit(self, name: str) -> str:
        """A column's unit as the header spells it; empty if it has none."""
        numbers = range(1, (self.header.integer("TFIELDS") or 0) + 1)
        return next(
            (self.header.text(f"TUNIT{n}") for n in numbers if self.header.text(f"TTYPE{n}").upper() == name), ""
        )

    def copy_of(self, *names: str) -> BinaryTable:
        """A table with copies of some of the columns, which no longer refers to the file's bytes."""
        return replace(self, columns={name: self.columns[name].copy() for name in names if name in self.columns})


def walk(stream: IO[bytes], name: str) -> Iterator[tuple[Header, int]]:
    """Each header of a seekable stream, with the offset of its data."""
    file_bytes = stream.seek(0, io.SEEK_END)
    offset = 0
    for index in range(MAX_EXTENSIONS):
        stream.seek(offset)
        header = _read_header(stream, name, SIGNATURE if index == 0 else b"XTENSION=")
        data_offset = offset + len(header.cards)
        offset = data_offset + -(-_data_bytes(header, name) // BLOCK_BYTES) * BLOCK_BYTES
        if offset > file_bytes:
            raise InputError(name, f"is cut off in its data: it has {file_bytes:,} bytes and needs at least {offset:,}")
        yield header, data_offset
        if offset == file_bytes:
            return
    raise InputError(name, f"has more than {MAX_EXTENSIONS} extensions")


def check_fits(stream: IO[bytes], name: str) -> None:
    """Raise InputError unless the stream is a whole FITS file with at least one extension."""
    if len(list(walk(stream, name))) < 2:
        raise InputError(name, "is cut off after its first header")


def read_fits(data: bytes, name: str) -> tuple[Header, list[BinaryTable]]:
    """The primary header and the binary tables."""
    (primary, _), *extensions = walk(io.BytesIO(data), name)
    tables = [
        _map_table(header, data, offset, name) for header, offset in extensions if header.text("XTENSION") == "BINTABLE"
    ]
    return primary, tables


def read_primary_header(head: bytes, name: str) -> Header:
    """The first header, from the first bytes of a file."""
    return _read_header(io.BytesIO(head), name, SIGNATURE)


def _card_heads(cards: bytes) -> list[bytes]:
    """Each card's keyword and the equals sign after it."""
    heads: list[bytes] = np.ndarray(len(cards) // CARD_BYTES, "S9", cards, strides=CARD_BYTES).tolist()
    return heads


def _read_header(stream: IO[bytes], name: str, first_card: bytes) -> Header:
    blocks: list[bytes] = []
    while len(blocks) < MAX_HEADER_BLOCKS:
        block = stream.read(BLOCK_BYTES)
        if not blocks and not first_card.startswith(block[: len(first_card)]):
            raise InputError(name, "is not a FITS file" if first_card == SIGNATURE else "is damaged between its parts")
        if len(block) < BLOCK_BYTES:
            raise InputError(name, "is cut off in a header" if block or blocks else "is empty")
        blocks.append(block)
        if b"END      " in _card_heads(block):
            return Header(b"".join(blocks))
    raise InputError(name, "is damaged: a header has no end")


def _data_bytes(header: Header, name: str) -> int:
    bits, axis_count = header.integer("BITPIX"), header.integer("NAXIS")
    if bits is None or axis_count is None or not 0 <= axis_count < 10:
        raise InputError(name, "is damaged: a header does not give the size of its data")
    lengths = [header.integer(f"NAXIS{axis + 1}") or 0 for axis in range(axis_count)]
    heap_bytes = header.integer("PCOUNT") or 0
    if min([heap_bytes, *lengths]) < 0:
        raise InputError(name, "is damaged: a header gives a negative size")
    return abs(bits) // 8 * math.prod(lengths) + heap_bytes if lengths else 0


def _map_table(header: Header, data: bytes, data_offset: int, name: str) -> BinaryTable:
    row_bytes, row_count = header.integer("NAXIS1") or 0, header.integer("NAXIS2") or 0
    if min(row_bytes, row_count) < 0 or data_offset + row_bytes * row_count > len(data):
        raise InputError(name, "is damaged: a table is larger than its header allows")
    is_scaled = b"TZERO" in header.cards or b"TSCAL" in header.cards
    columns, images, offset = {}, set(), 0
    for index in range(1, (header.integer("TFIELDS") or 0) + 1):
        form = _FORMAT.match(header.text(f"TFORM{index}"))
        if not form:
            raise InputError(name, f"is damaged: column {index} has no valid format")
        column = header.text(f"TTYPE{index}").upper()
        repeat, code = int(form[1] or 1), form[2]
        end = offset + (-(-repeat // 8) if code == "X" else repeat * _WIDTH_BYTES[code])
        if end > row_bytes:
            raise InputError(name, "is damaged: its columns are wider than its rows")
        if code in _NUMERIC_TYPES and repeat == 1:
            start = data_offset + offset if row_count else 0
            values = np.ndarray((row_count,), _NUMERIC_TYPES[code], data, start, (row_bytes,))
            columns[column] = _scaled(values, header, index) if is_scaled else values
        elif code in _NUMERIC_TYPES:
            images.add(column)
        offset = end
    return BinaryTable(header, columns, frozenset(images))


def _scaled(values: NDArray[Any], header: Header, index: int) -> NDArray[Any]:
    zero, scale = header.number(f"TZERO{index}"), header.number(f"TSCAL{index}")
    if math.isnan(zero) and math.isnan(scale):
        return values
    scaled: NDArray[Any] = values * np.nan_to_num(scale, nan=1.0) + np.nan_to_num(zero)
    return scaled
