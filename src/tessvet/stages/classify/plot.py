"""One candidate of a catalogue folder as a figure."""

import os
from typing import TYPE_CHECKING

import pyarrow.parquet as pq

from tessvet import storage
from tessvet.catalogue import folder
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


def plot_candidate(
    catalogue_folder: str | os.PathLike[str], candidate: str | int, out: str | os.PathLike[str] | None = None
) -> "Figure":
    """Draw a TCE, and save it if `out` names a .png or .pdf file.

    `candidate` is a TCE id, or else a signal id, a known object such as `TOI-144.01` or a TIC number, whose
    best-scoring TCE is drawn.
    """
    from tessvet.catalogue.report.figure import candidate_figure

    place = os.fspath(catalogue_folder)
    catalogue = open_catalogue(place)
    row = find_row(catalogue, str(candidate))
    [tce] = catalogue.slice(row, 1).to_pylist()
    with storage.open_read(uri := storage.join(place, folder.PLOTS)) as stream:
        stored = pq.ParquetFile(stream)
        require_format(stored.schema_arrow, "plots", uri)
        [plots] = stored.read_row_group(row // PLOT_GROUP_ROWS).slice(row % PLOT_GROUP_ROWS, 1).to_pylist()
    if not any(isinstance(series, list) and series for series in plots.values()):
        raise TessvetError(f"{tce['tce_id']} has no light curve in this catalogue, so there is nothing to plot")
    figure = candidate_figure(tce, plots)
    if out is not None:
        _save(figure, os.fspath(out))
    return figure


def _save(figure: "Figure", out: str) -> None:
    file_format = out.rpartition(".")[2].lower()
    if file_format not in _MAKER_KEYS:
        raise UsageError(f"{out} must end in .png or .pdf")
    with ownership.replacing_stream(out) as stream:
        figure.savefig(stream, format=file_format, metadata={_MAKER_KEYS[file_format]: _MAKER})
