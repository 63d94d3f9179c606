"""One candidate of a catalogue as a figure."""

import os
import uuid
from collections.abc import Mapping
from functools import cache
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tessvet import storage
from tessvet.catalogue import folder
from tessvet.catalogue.columns import as_catalogue
from tessvet.catalogue.report.packing import packed_bytes
from tessvet.catalogue.report.panels import SAME_SEARCH, plot_data
from tessvet.errors import TessvetError, UsageError
from tessvet.schema import require_format
from tessvet.stages import ownership
from tessvet.stages.classify.open_catalogue import find_row, open_catalogue
from tessvet.stages.classify.write_catalogue import PLOT_GROUP_ROWS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The key under which each format names the program that made it.
_MAKER_KEYS = {"png": "Software", "pdf": "Creator"}
_MAKER = "tessvet plot"
_PLOTS_KEY = b"tessvet.plots"
# The file of plots for each table that `classify` returned, by the token in its metadata; None if it has none.
_PLOTS_OF_TABLES: dict[str, str | None] = {}


def with_plots(catalogue: pa.Table, scored: pa.Table) -> pa.Table:
    """The catalogue, marked so that `plot_candidate` finds its plots for as long as this process runs.

    They are too large for the table's metadata, which would go into every file that the table is saved as.
    """
    plots, token = plot_data(scored), uuid.uuid4().hex
    _PLOTS_OF_TABLES[token] = None
    if (drawable := packed_bytes(plots) > 0).any():
        _PLOTS_OF_TABLES[token] = uri = storage.join(_scratch().name, f"{token}.parquet")
        storage.write_bytes(uri, storage.parquet_bytes(plots.filter(drawable), group_rows=PLOT_GROUP_ROWS))
    return catalogue.replace_schema_metadata({**catalogue.schema.metadata, _PLOTS_KEY: token})


def plot_candidate(
    catalogue_folder: str | os.PathLike[str] | pa.Table,
    candidate: str | int,
    out: str | os.PathLike[str] | None = None,
) -> Figure:
    """Draw a TCE of a catalogue's folder, or of the table that `classify` returned. `out` is a .png or .pdf file.

    `candidate` is a TCE id, or else a signal id, a known object such as `TOI-144.01` or a TIC number, whose
    best-scoring TCE is drawn.
    """
    from tessvet.catalogue.report.figure import candidate_figure

    catalogue, plots_uri = _catalogue_and_plots(catalogue_folder)
    [tce] = catalogue.slice(find_row(catalogue, str(candidate)), 1).to_pylist()
    plots = _read_plots(plots_uri, tce["tce_id"]) if plots_uri else {}
    if not any(isinstance(series, list) and series for series in plots.values()):
        raise TessvetError(f"{tce['tce_id']} has no light curve in this catalogue, so there is nothing to plot")
    on_star = catalogue.filter((pc.field("tic_id") == tce["tic_id"]) & pc.field("epoch_btjd").is_valid())
    siblings = [
        other
        for other in on_star.sort_by("tce_number").to_pylist()
        if other["tce_id"] != tce["tce_id"] and all(other[name] == tce[name] for name in SAME_SEARCH)
    ]
    figure = candidate_figure({**plots, **tce}, siblings)
    if out is not None:
        _save(figure, os.fspath(out))
    return figure


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="tessvet-plots-")


def _catalogue_and_plots(source: str | os.PathLike[str] | pa.Table) -> tuple[pa.Table, str | None]:
    if isinstance(source, str | os.PathLike):
        return open_catalogue(os.fspath(source)), storage.join(os.fspath(source), folder.PLOTS)
    token = (source.schema.metadata or {}).get(_PLOTS_KEY, b"").decode() if isinstance(source, pa.Table) else ""
    if token not in _PLOTS_OF_TABLES:
        raise UsageError("give a catalogue's folder, or the Arrow table that `classify` returned in this process")
    return as_catalogue(source), _PLOTS_OF_TABLES[token]


def _read_plots(uri: str, tce_id: str) -> Mapping[str, object]:
    """A TCE's row of a file of plots, read with its group alone; empty if it has none."""
    with storage.open_read(uri) as stream:
        stored = pq.ParquetFile(stream)
        require_format(stored.schema_arrow, "plots", uri)
        if (row := pc.index(stored.read(["tce_id"])["tce_id"], tce_id).as_py()) < 0:
            return {}
        group = stored.read_row_group(row // PLOT_GROUP_ROWS)
    return dict(plot_data(group.slice(row % PLOT_GROUP_ROWS, 1)).to_pylist()[0])


def _save(figure: Figure, out: str) -> None:
    file_format = out.rpartition(".")[2].lower()
    if file_format not in _MAKER_KEYS:
        raise UsageError(f"{out} must end in .png or .pdf")
    with ownership.replacing_stream(out) as stream:
        figure.savefig(stream, format=file_format, metadata={_MAKER_KEYS[file_format]: _MAKER})
