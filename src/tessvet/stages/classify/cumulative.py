"""The cumulative catalogue: one row for each signal in a store's history."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from tessvet.catalogue.columns import CATALOGUE
from tessvet.catalogue.context import with_context
from tessvet.catalogue.history.records import History, Origin
from tessvet.catalogue.history.signal_ids import one_row_per_signal, with_signals
from tessvet.catalogue.observing.best_ephemeris import with_best_ephemerides
from tessvet.catalogue.report.panels import plot_data
from tessvet.catalogue.summary import ModelNote, Provenance, Summary, summarise
from tessvet.catalogue.tiers import with_tiers
from tessvet.catalogue.timing import parse_date, with_timing
from tessvet.errors import TessvetError
from tessvet.spoc.known_lists import KnownList
from tessvet.stages.classify.verdict_files import apply_verdicts
from tessvet.stages.classify.write_catalogue import BEST_FIRST, check_out, read_known_lists, write_folder


def write_cumulative(
    history: str,
    out: str,
    *,
    known: Sequence[str | KnownList] = (),
    observing_date: str | None = None,
    simulated: bool = False,
) -> tuple[pa.Table, Summary]:
    """Write a catalogue with one row for each signal in the history. Without `known`, the recorded matches stand."""
    night = parse_date(observing_date) if observing_date else None
    lists = read_known_lists(known)
    check_out(out)
    origin = Origin.SIMULATED if simulated else Origin.FLIGHT
    recorded = History.open(history).latest(origin)
    if not len(recorded):
        raise TessvetError(f"{history} has no record of {origin} data; `tessvet update` makes them")
    nothing = CATALOGUE.empty_table()
    detections = with_signals(with_context(recorded, lists or None, nothing), other_runs=nothing, superseded=nothing)
    catalogue = with_tiers(one_row_per_signal(detections).sort_by(BEST_FIRST))
    catalogue, verdicts = apply_verdicts(catalogue, out, history)
    catalogue = with_timing(with_best_ephemerides(catalogue, detections), night)
    models = sorted(pc.unique(catalogue["model"]).drop_null().to_pylist())
    summary = summarise(catalogue, lists, None, Provenance(model=ModelNote(", ".join(models)), cumulative=True))
    write_folder(out, catalogue, plot_data(catalogue), summary, None, verdicts)
    return catalogue, summary
