"""The files of a catalogue folder, and how to tell them from someone else's files of the same names."""

import os
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tessvet import storage
from tessvet.catalogue.exports import TAPIR_HEADER
from tessvet.errors import TessvetError

PARQUET, PLOTS = "catalogue.parquet", "plots.parquet"
CSV, ECSV, COLUMNS = "catalogue.csv", "catalogue.ecsv", "columns.csv"
TAPIR, CHANGES = "tapir_targets.csv", "changes.csv"
REPORT, SUMMARY = "report.html", "summary.json"
VERDICTS = "verdicts.csv"

# How each text file starts. A spreadsheet that saves a CSV again drops these quotes, so a copy with edits is safe too.
_OPENINGS = {
    CSV: r'"tce_id","tic_id",.*"tessvet_version"',
    ECSV: r"# %ECSV 1\.0\n# ---\n# meta: \{generator: tessvet\}",
    COLUMNS: r'"column","group","type","unit","description"\n"tce_id"',
    TAPIR: TAPIR_HEADER + r"\n(TIC .*,tessvet;|\Z)",
    CHANGES: r'"change","tce_id","signal_id","was","now"\n',
    REPORT: r'<!doctype html>\n<html lang="en" data-generator="tessvet">',
    SUMMARY: r'\{\s*"tessvet_version":',
}
OUTPUT_NAMES = (PARQUET, PLOTS, *_OPENINGS)


def require_ours(out: str) -> None:
    """Refuse a folder where writing a catalogue would fail, or would replace a file that tessvet did not write."""
    location = storage.absolute(out)
    if "://" not in location:
        folder = next(path for path in (Path(location), *Path(location).parents) if path.exists())
        if not folder.is_dir():
            raise TessvetError(f"{folder} is a file; the output must be a folder")
        if not os.access(folder, os.W_OK | os.X_OK):
            raise TessvetError(f"{folder} cannot be written to; choose another output folder")
    else:
        storage.list_names(out)  # unlike `exists`, this tells a missing bucket from an empty prefix
    for name in OUTPUT_NAMES:
        require_replaceable(storage.join(out, name), name)


def require_replaceable(uri: str, kind: str) -> None:
    """Refuse to replace a file that tessvet did not write. `kind` is one of `OUTPUT_NAMES`."""
    if storage.exists(uri) and not _is_ours(uri, kind):
        raise TessvetError(f"{uri} is not as tessvet wrote it, so it will not be replaced; move it, or write elsewhere")


def _is_ours(uri: str, kind: str) -> bool:
    try:
        if kind in _OPENINGS:
            return bool(re.match(_OPENINGS[kind].encode(), storage.read_bytes(uri, at_most=16_384)))
        with storage.open_read(uri) as stream:
            return (pq.read_schema(stream).metadata or {}).get(b"tessvet.table") == kind.split(".")[0].encode()
    except (pa.ArrowInvalid, IsADirectoryError):
        return False
