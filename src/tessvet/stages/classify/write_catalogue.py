"""From scored TCEs to the catalogue folder: tables, target list, report and summary."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tessvet import __version__, storage
from tessvet.catalogue import exports, folder
from tessvet.catalogue.columns import CATALOGUE, as_catalogue, dictionary, filled
from tessvet.catalogue.flags import with_flags, with_tiers
from tessvet.catalogue.history.changes import CHANGES, find_changes
from tessvet.catalogue.history.records import FLIGHT, SIMULATED, History, encode_records, read_catalogue
from tessvet.catalogue.history.signal_ids import one_row_per_signal, with_signals
from tessvet.catalogue.links import with_links
from tessvet.catalogue.report.html import render_report
from tessvet.catalogue.report.panels import plot_data
from tessvet.catalogue.summary import summarise
from tessvet.catalogue.timing import parse_date, with_timing
from tessvet.catalogue.verdicts import Verdict, read_verdicts, with_verdicts
from tessvet.errors import InputError, TessvetError
from tessvet.labels.known import match_known
from tessvet.spoc.known_lists import KnownList, read_known
from tessvet.stages.classify.find_inputs import read_table_file

# `tessvet plot` reads one group to draw one candidate.
PLOT_GROUP_ROWS = 256
_TIE_BREAKS = ("tic_id", "first_sector", "last_sector", "tce_number", "tce_id", "simulated", "period_days")
_BEST_FIRST = [("p_planet", "descending"), *((name, "ascending") for name in _TIE_BREAKS)]


def check_out(out: str) -> None:
    """Raise now whatever would stop a catalogue being written to `out` later. Changes nothing there."""
    folder.require_ours(out)
    _read_verdicts(out)


def read_known_lists(known: Sequence[str | KnownList]) -> list[KnownList]:
    """Read the lists before the long work, so that a bad one fails early. `write_catalogue` takes the result too."""
    return [item if isinstance(item, KnownList) else read_known(*read_table_file(item)) for item in known]


def write_catalogue(
    scored: pa.Table,
    out: str | None,
    *,
    model: Mapping[str, Any],
    known: Sequence[str | KnownList] = (),
    history: str | None = None,
    observing_date: str | None = None,
    extra_summary: Mapping[str, Any] | None = None,
) -> tuple[pa.Table, dict[str, Any]]:
    """Match, flag, link and rank the scored TCEs. Returns the catalogue, best score first, and its summary.

    With `out` None nothing is written, not even to `history`. Without `history`, signal ids and changes come from the
    catalogue that is already in `out`.
    """
    night = parse_date(observing_date) if observing_date else None
    lists = read_known_lists(known)
    if out is not None:
        folder.require_ours(out)
    catalogue = as_catalogue(scored)
    order = pc.sort_indices(catalogue, _BEST_FIRST)
    catalogue = filled(catalogue.take(order), {"tessvet_version": [__version__] * len(catalogue)})
    catalogue = with_timing(with_links(with_tiers(with_flags(_with_matches(catalogue, lists)))), night)

    past = History.open(history) if history else None
    other_runs, superseded = past.about(catalogue) if past else (CATALOGUE.empty_table(), _catalogue_in(out))
    catalogue = with_signals(catalogue, other_runs=other_runs, superseded=superseded)
    catalogue, verdicts = with_verdicts(catalogue, [*_read_verdicts(history), *_read_verdicts(out)])
    records = encode_records(catalogue) if past else {}
    changes = find_changes(catalogue, past.before(records) if past else superseded)

    summary = _summary(catalogue, lists, changes, {"model": dict(model), **(extra_summary or {})})
    if out is not None:
        if past:
            past.add(records)
        _write_folder(out, catalogue, plot_data(scored).take(order), summary, changes, verdicts)
    return catalogue, summary


def write_cumulative(
    history: str,
    out: str,
    *,
    known: Sequence[str | KnownList] = (),
    observing_date: str | None = None,
    simulated: bool = False,
) -> tuple[pa.Table, dict[str, Any]]:
    """A catalogue folder with one row for each signal in the history. Without `known`, the recorded matches stand."""
    night = parse_date(observing_date) if observing_date else None
    lists = read_known_lists(known)
    folder.require_ours(out)
    origin = SIMULATED if simulated else FLIGHT
    recorded = History.open(history).latest(origin)
    if not len(recorded):
        raise TessvetError(f"{history} has no record of {origin} data; `tessvet update` makes them")
    nothing = CATALOGUE.empty_table()
    catalogue = one_row_per_signal(with_signals(recorded, other_runs=nothing, superseded=nothing)).sort_by(_BEST_FIRST)
    catalogue = with_timing(with_tiers(_with_matches(catalogue, lists) if lists else catalogue), night)
    catalogue, verdicts = with_verdicts(catalogue, [*_read_verdicts(history), *_read_verdicts(out)])
    models = sorted(pc.unique(catalogue["model"]).drop_null().to_pylist())
    summary = _summary(catalogue, lists, None, {"model": {"name": ", ".join(models)}, "cumulative": True})
    _write_folder(out, catalogue, plot_data(catalogue), summary, None, verdicts)
    return catalogue, summary


def choose_targets(
    catalogue_folder: str, out: str | None, *, observing_date: str, names: Sequence[str] = (), only_new: bool = False
) -> pa.Table:
    """The rows worth observing, or those named, timed for a date. With `out`, also writes them as a Tapir list."""
    catalogue = with_timing(open_catalogue(catalogue_folder), parse_date(observing_date))
    if names:
        targets = catalogue.take([find_row(catalogue, name) for name in names])
    else:
        catalogue, _ = with_verdicts(catalogue, _read_verdicts(catalogue_folder))
        targets = exports.best_ephemerides(exports.worth_observing(catalogue))
    if only_new:
        targets = targets.filter(pc.field("known_id").is_null())
    if out is not None:
        folder.require_replaceable(out, folder.TAPIR)
        storage.write_bytes(out, exports.tapir_list(targets))
    return targets


def open_catalogue(catalogue_folder: str) -> pa.Table:
    """The catalogue in a folder whose writing was finished."""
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


def _with_matches(catalogue: pa.Table, lists: Sequence[KnownList]) -> pa.Table:
    matches = match_known(catalogue, lists)
    return filled(catalogue, dict(zip(matches.column_names, matches.columns, strict=True)))


def _summary(
    catalogue: pa.Table, lists: Sequence[KnownList], changes: pa.Table | None, extra: Mapping[str, Any]
) -> dict[str, Any]:
    created = datetime.now(UTC).isoformat(timespec="seconds")
    return {"tessvet_version": __version__, "created": created, **summarise(catalogue, lists, changes), **extra}


def _write_folder(
    out: str,
    catalogue: pa.Table,
    plots: pa.Table,
    summary: Mapping[str, Any],
    changes: pa.Table | None,
    verdicts: Sequence[Verdict],
) -> None:
    csv = exports.csv_bytes(catalogue)
    texts = {
        folder.CSV: csv,
        folder.ECSV: exports.ecsv_header() + csv,
        folder.COLUMNS: exports.csv_bytes(pa.Table.from_pylist(dictionary())),
        folder.CHANGES: exports.csv_bytes(CHANGES.empty_table() if changes is None else changes),
        folder.TAPIR: exports.tapir_list(exports.best_ephemerides(exports.worth_observing(catalogue))),
        folder.REPORT: render_report(catalogue, plots, summary, changes, verdicts),
    }
    # The summary says that the folder is whole, so it goes first and comes back last.
    storage.remove(storage.join(out, folder.SUMMARY))
    for name, data in texts.items():
        storage.write_bytes(storage.join(out, name), data)
    with storage.table_writer(storage.join(out, folder.PLOTS), plots.schema) as writer:
        writer.write_table(plots, row_group_size=PLOT_GROUP_ROWS)
    storage.write_table(storage.join(out, folder.PARQUET), catalogue)
    storage.write_json(storage.join(out, folder.SUMMARY), summary)


def _catalogue_in(out: str | None) -> pa.Table:
    if out is None or not storage.exists(storage.join(out, folder.PARQUET)):
        return CATALOGUE.empty_table()
    return read_catalogue(storage.join(out, folder.PARQUET))


def _read_verdicts(place: str | None) -> list[Verdict]:
    if place is None or not storage.exists(uri := storage.join(place, folder.VERDICTS)):
        return []
    return read_verdicts(read_table_file(uri)[0], uri)
