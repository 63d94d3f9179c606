"""From scored TCEs to the catalogue folder: tables, target list, report and summary."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from tessvet import __version__, storage
from tessvet.catalogue import exports, folder
from tessvet.catalogue.columns import CATALOGUE, as_catalogue, dictionary, filled
from tessvet.catalogue.context import with_context
from tessvet.catalogue.history.changes import CHANGES, find_changes
from tessvet.catalogue.history.records import History, encode_records, read_catalogue
from tessvet.catalogue.history.signal_ids import with_signals
from tessvet.catalogue.links import with_links
from tessvet.catalogue.observing.best_ephemeris import as_measured, with_best_ephemerides
from tessvet.catalogue.observing.selection import default_targets
from tessvet.catalogue.report.html import render_report
from tessvet.catalogue.report.panels import plot_data
from tessvet.catalogue.summary import Provenance, Summary, summarise
from tessvet.catalogue.timing import parse_date, with_timing
from tessvet.catalogue.verdicts import Verdict
from tessvet.spoc.known_lists import KnownList, read_known
from tessvet.stages import ownership
from tessvet.stages.classify.find_inputs import read_table_file
from tessvet.stages.classify.verdict_files import apply_verdicts, verdicts_for

# `tessvet plot` reads one group to draw one candidate.
PLOT_GROUP_ROWS = 256
_TIE_BREAKS = ("tic_id", "first_sector", "last_sector", "tce_number", "tce_id", "simulated", "period_days")
BEST_FIRST = [("p_planet", "descending"), *((name, "ascending") for name in _TIE_BREAKS)]


def check_out(out: str, *, with_stars: bool = False) -> None:
    """Raise now whatever would stop a catalogue being written to `out` later. Changes nothing there."""
    ownership.require_replaceable(out, [*folder.OUTPUT_NAMES, *[folder.STARS] * with_stars])
    verdicts_for(out)


def read_known_lists(known: Sequence[str | KnownList]) -> list[KnownList]:
    """Read the lists that are given as paths. Call it before the long work, so that a bad list fails early."""
    return [item if isinstance(item, KnownList) else read_known(*read_table_file(item)) for item in known]


def write_catalogue(
    scored: pa.Table,
    out: str | None,
    *,
    provenance: Provenance,
    known: Sequence[str | KnownList] = (),
    history: str | None = None,
    observing_date: str | None = None,
    stars: pa.Table | None = None,
) -> tuple[pa.Table, Summary]:
    """Match, flag, link and rank the scored TCEs. Returns the catalogue, best score first, and its summary.

    With `out` None nothing is written, not even to `history`. Without `history`, signal ids and changes come from the
    catalogue that is already in `out`. `stars` is a search's account of each star.
    """
    night = parse_date(observing_date) if observing_date else None
    lists = read_known_lists(known)
    if out is not None:
        ownership.require_replaceable(out, folder.OUTPUT_NAMES)
    catalogue = as_catalogue(scored)
    order = pc.sort_indices(catalogue, BEST_FIRST)
    catalogue = filled(catalogue.take(order), {"tessvet_version": [__version__] * len(catalogue)})

    past = History.open(history) if history else None
    other_runs, superseded = past.about(catalogue) if past else (CATALOGUE.empty_table(), _catalogue_in(out))
    catalogue = with_links(with_context(catalogue, lists, other_runs))
    catalogue = with_signals(catalogue, other_runs=other_runs, superseded=superseded)
    catalogue, verdicts = apply_verdicts(catalogue, out, history)
    records = encode_records(catalogue, whole_run=provenance.search_run) if past else {}
    changes = find_changes(catalogue, past.before(records) if past else superseded)
    # Records keep each run's own ephemeris, so that no measurement is ever joined twice.
    catalogue = with_timing(with_best_ephemerides(catalogue, other_runs), night)

    summary = summarise(catalogue, lists, changes, provenance, has_history=past is not None)
    if out is not None:
        if past:
            past.add(records)
        write_folder(out, catalogue, plot_data(scored).take(order), summary, changes, verdicts, stars)
    return catalogue, summary


def write_folder(
    out: str,
    catalogue: pa.Table,
    plots: pa.Table,
    summary: Summary,
    changes: pa.Table | None,
    verdicts: Sequence[Verdict],
    stars: pa.Table | None = None,
) -> None:
    """Write every file of a catalogue folder. `plots` has the catalogue's rows, in its order."""
    csv = exports.csv_bytes(catalogue)
    files = {
        folder.CSV: csv,
        folder.ECSV: exports.ecsv_header() + csv,
        folder.COLUMNS: exports.csv_bytes(pa.Table.from_pylist(dictionary())),
        folder.CHANGES: exports.csv_bytes(CHANGES.empty_table() if changes is None else changes),
        folder.TAPIR: exports.tapir_list(default_targets(catalogue)),
        folder.REPORT: render_report(catalogue, plots, summary, changes, verdicts),
        **({} if stars is None else {folder.STARS: exports.csv_bytes(stars)}),
        folder.PLOTS: storage.parquet_bytes(plots, group_rows=PLOT_GROUP_ROWS),
        folder.PARQUET: storage.parquet_bytes(catalogue),
        folder.SUMMARY: storage.json_bytes(summary.as_json()),
    }
    earlier_stars = {folder.STARS} & set(ownership.written_names(out))
    ownership.replace_files(out, files, obsolete=earlier_stars)


def _catalogue_in(out: str | None) -> pa.Table:
    if out is None or not storage.exists(storage.join(out, folder.PARQUET)):
        return CATALOGUE.empty_table()
    return as_measured(read_catalogue(storage.join(out, folder.PARQUET)))
