"""Find the input files, say what each is, and read one within the limits."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

from tessvet import storage
from tessvet.core import limits
from tessvet.errors import InputError, TessvetError
from tessvet.spoc import identify
from tessvet.spoc.fits import BLOCK_BYTES, read_fits
from tessvet.spoc.names import FileKind, tic_in_name
from tessvet.spoc.tables.typed import table_as_parquet
from tessvet.stages.own_output import without_own_output
from tessvet.storage import PathLike

# In a folder, a file with one of these endings is meant as data, so failing to read it is reported.
_DATA_ENDING = re.compile(r"\.(fits?|fts|e?csv|tsv|tbl|ipac|vot|votable|xml|pdf)(\.(gz|xz|bz2|zip))?$", re.IGNORECASE)
_MAYBE_DATA_ENDING = re.compile(r"(^[^.]*|\.(txt|dat|lc|gz))$", re.IGNORECASE)
_LIMITS = {
    FileKind.LIGHT_CURVE: limits.MAX_LIGHT_CURVE_BYTES,
    FileKind.DV_SERIES: limits.MAX_FITS_BYTES,
    FileKind.DV_RESULTS: limits.MAX_XML_BYTES,
}
# What is wrong with one file. Any other OSError means that the store itself is failing, and ends the run.
FILE_ERRORS = (InputError, FileNotFoundError, IsADirectoryError)


class TableObject(Protocol):
    """A pandas DataFrame, an astropy Table or an Arrow table."""

    @property
    def columns(self) -> Any: ...


TableSource = PathLike | TableObject


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file among the inputs. `note` says why one is unreadable, or what one of the kind `other` is."""

    uri: str
    kind: FileKind
    tic_id: int | None = None
    size_bytes: int = 0
    version: str = ""
    note: str = ""

    @property
    def name(self) -> str:
        return printable_name(self.uri)


def printable_name(uri: str) -> str:
    """A file's name as text. A byte in it that is not UTF-8 is written as `\\xe9`."""
    return storage.basename(uri).encode(errors="surrogateescape").decode(errors="backslashreplace")


def find_inputs(paths: Sequence[PathLike | InputFile]) -> list[InputFile]:
    """List and identify every file at or below the paths, in order of URI. An `InputFile` is passed on as it is."""
    named = [storage.absolute(path) for path in paths if not isinstance(path, InputFile)]
    with ThreadPoolExecutor(8) as pool:  # each listing or first read is a request when the store is a bucket
        listings = list(pool.map(storage.list_files, named))
        for uri, listing in zip(named, listings, strict=True):
            if not listing:
                raise TessvetError(f"{uri}: {'holds no files' if storage.exists(uri) else 'no such file or folder'}")
        stored = without_own_output(sorted({file for listing in listings for file in listing}), named)
        explicit = set(named)
        known = [_identify_by_name(file) for file in stored]
        unnamed = [file for file, identified in zip(stored, known, strict=True) if not identified]
        opened = pool.map(lambda file: _identify_by_content(file, file.uri in explicit), unnamed)
        found = [identified or next(opened) for identified in known]
    return found + [path for path in paths if isinstance(path, InputFile)]


def read_input(file: InputFile) -> bytes:
    """Read a file's content, decompressed. One that is over its kind's limit is refused."""
    limit_bytes = _LIMITS.get(file.kind, limits.MAX_TABLE_BYTES)
    if file.size_bytes > limit_bytes:
        raise InputError(file.name, f"is over the limit of {limit_bytes // limits.MIB} MiB")
    try:
        data = storage.read_bytes(file.uri)
    except PermissionError:
        raise InputError(file.name, "may not be read: permission denied") from None
    if data.startswith(identify.GZIP_SIGNATURE):
        data = identify.gunzip(data, file.name, limit_bytes=limit_bytes)
    identify.refuse_foreign(data, file.name)
    return data


def read_table_argument(table: TableSource, argument: str) -> tuple[bytes, str]:
    """Content and name of a table that is given by its path, or as a Python object."""
    if isinstance(table, str | os.PathLike):
        return read_table_file(table)
    return table_as_parquet(table, f"{argument}="), argument


def read_table_file(path: PathLike) -> tuple[bytes, str]:
    """Content and name of one table that an option names."""
    uri = storage.absolute(path)
    listing = storage.list_files(uri)
    if [file.uri for file in listing] != [uri]:
        raise TessvetError(f"{uri}: {'is a folder, not a file' if listing else 'no such file'}")
    return read_input(InputFile(uri, FileKind.OPTION_TABLE, size_bytes=listing[0].size_bytes)), printable_name(uri)


def cause_of(error: Exception) -> str:
    return error.cause if isinstance(error, InputError) else "is no longer there"


def _identify_by_name(file: storage.StoredFile) -> InputFile | None:
    identity = identify.identify_by_name(storage.basename(file.uri))
    if identity is None:
        return None
    found = InputFile(file.uri, identity.kind, identity.tic_id, file.size_bytes, file.version, identity.note)
    # The size gives a cut-off FITS file away, so it is named even if no TCE needs it.
    if file.uri.endswith(".fits") and (file.size_bytes % BLOCK_BYTES or not file.size_bytes):
        try:
            read_fits(read_input(found), found.name)
        except FILE_ERRORS as error:
            return InputFile(
                file.uri, FileKind.UNREADABLE, identity.tic_id, file.size_bytes, file.version, cause_of(error)
            )
    return found


def _identify_by_content(file: storage.StoredFile, explicit: bool) -> InputFile:
    name = printable_name(file.uri)
    meant_as_data = explicit or bool(_DATA_ENDING.search(name))
    if not meant_as_data and not _MAYBE_DATA_ENDING.search(name):
        return InputFile(file.uri, FileKind.OTHER, note="not data")
    try:
        head = storage.read_bytes(file.uri, at_most=identify.HEAD_BYTES) if file.size_bytes else b""
        identity = identify.identify_by_content(head, name)
        # People keep a star's files in a folder named after it.
        tic_id = identity.tic_id or tic_in_name(storage.basename(file.uri.rpartition("/")[0]))
        return InputFile(file.uri, identity.kind, tic_id, file.size_bytes, file.version, identity.note)
    except (*FILE_ERRORS, PermissionError) as error:
        cause = "may not be read: permission denied" if isinstance(error, PermissionError) else cause_of(error)
        if not meant_as_data:
            return InputFile(file.uri, FileKind.OTHER, note="not data")
        return InputFile(file.uri, FileKind.UNREADABLE, tic_in_name(name), file.size_bytes, file.version, cause)
