"""Open a catalogue folder, and find a row in it."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from tessvet import storage
from tessvet.catalogue import folder
from tessvet.catalogue.history.records import read_catalogue
from tessvet.errors import InputError, TessvetError
from tessvet.labels.known import KnownState


def open_catalogue(catalogue_folder: str) -> pa.Table:
    """Read the catalogue in a folder. One whose writing was not finished is refused."""
    for name in (folder.PARQUET, folder.SUMMARY):
        if not storage.exists(storage.join(catalogue_folder, name)):
            raise InputError(catalogue_folder, f"has no {name}; give the --out folder of a finished `tessvet classify`")
    return read_catalogue(storage.join(catalogue_folder, folder.PARQUET))


def find_row(catalogue: pa.Table, name: str) -> int:
    """The row of a TCE id, or the best-scoring row of a signal id, a known object, a name or a TIC number."""
    wanted = _plain(pa.array([re.sub(r"^TIC[\s-]*", "", name.strip().upper())]))[0]
    columns = ("tce_id", "signal_id", "known_id", "known_name", "candidate_name", "tic_id")
    spoc_ids = pc.replace_substring_regex(catalogue["tce_id"], r"-S[-\dS]+$", "")  # these name no sectors
    for column, texts in [*((column, catalogue[column]) for column in columns), ("tce_id", spoc_ids)]:
        if rows := pc.indices_nonzero(pc.equal(_plain(texts), wanted)).to_pylist():
            # A companion's row names the known object too, and may score higher.
            own = (row for row in rows if catalogue["known_state"][row].as_py() == KnownState.MATCHED)
            return int(next(own, rows[0]) if column.startswith("known") else rows[0])
    raise TessvetError(f"the catalogue has no TCE, signal, known object or star called {name!r}")


def _plain(names: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Names in capitals, with one dash between their parts and no leading zeros in their numbers."""
    dashed = pc.replace_substring_regex(pc.utf8_upper(names.cast(pa.string())), r"[\s-]+", "-")
    return pc.replace_substring_regex(dashed, r"(^|[^\d.])0+(\d)", r"\1\2")
