"""Open a catalogue folder, and find a row in it."""

import pyarrow as pa
import pyarrow.compute as pc

from tessvet import storage
from tessvet.catalogue import folder
from tessvet.catalogue.history.records import read_catalogue
from tessvet.errors import InputError, TessvetError


def open_catalogue(catalogue_folder: str) -> pa.Table:
    """Read the catalogue in a folder. One whose writing was not finished is refused."""
    for name in (folder.PARQUET, folder.SUMMARY):
        if not storage.exists(storage.join(catalogue_folder, name)):
            raise InputError(catalogue_folder, f"has no {name}; give the --out folder of a finished `tessvet classify`")
    return read_catalogue(storage.join(catalogue_folder, folder.PARQUET))


def find_row(catalogue: pa.Table, name: str) -> int:
    """The row of a TCE id, or the best-scoring row of a signal id, a known object or a TIC number."""
    wanted = name.strip().upper().replace(" ", "-").removeprefix("TIC").lstrip("-")
    for column in ("tce_id", "signal_id", "known_id", "tic_id"):
        row: int = pc.index(pc.utf8_upper(catalogue[column].cast(pa.string())), wanted).as_py()
        if row >= 0:
            return row
    raise TessvetError(f"the catalogue has no TCE, signal, known object or star called {name!r}")
