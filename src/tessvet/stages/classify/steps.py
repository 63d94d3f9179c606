"""Score TCEs and write their catalogue, from files or from finished shards of views."""

import datetime
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from tessvet import storage
from tessvet.archive.settings import ArchiveSettings
from tessvet.catalogue.summary import Completeness, MissingFile, ModelNote, Provenance, Summary
from tessvet.core.vocabulary import Evidence, Status
from tessvet.errors import TessvetError, UsageError
from tessvet.models.blank_inputs import blank_inputs
from tessvet.models.ensemble import Model
from tessvet.schema import TCE_COLUMNS
from tessvet.spoc.identify import VERDICTS_NOTE
from tessvet.spoc.known_lists import KnownList, read_known
from tessvet.spoc.names import FileKind, SearchRun
from tessvet.stages.classify.arguments import archive_settings, run_to_fetch, split_inputs, table_list
from tessvet.stages.classify.find_inputs import TableSource, read_table_argument
from tessvet.stages.classify.make_views import view_batches
from tessvet.stages.classify.plan import Plan, make_plan, read_plan
from tessvet.stages.classify.plot import with_plots
from tessvet.stages.classify.shards import finished_shards, require_tces
from tessvet.stages.classify.write_catalogue import check_out, read_known_lists, write_catalogue
from tessvet.stages.layout import Layout
from tessvet.stages.model_store import BUNDLED, default_store, open_model
from tessvet.storage import PathLike
from tessvet.views.plot_columns import PLOTS
from tessvet.views.recipe import BASIC_VIEWS

if TYPE_CHECKING:
    from tessvet.stages.fetch import FetchedRun

MAX_FILES_NAMED = 200
log = logging.getLogger("tessvet")


def classify(
    *inputs: Any,
    out: PathLike | None = None,
    candidates: TableSource | None = None,
    known: TableSource | Sequence[TableSource] | None = (),
    model: PathLike = BUNDLED,
    store: PathLike | None = None,
    sector: int | str | None = None,
    run: str | None = None,
    archive: str | ArchiveSettings | None = None,
    tables_only: bool = False,
    date: str | datetime.date | None = None,
    observing_date: str | None = None,
) -> pa.Table:
    """Score every TCE in the inputs, and return the catalogue, best score first. With `out`, also write it there.

    `inputs` are files, folders, `s3://` prefixes or lightkurve `LightCurve` objects. `candidates` and each of `known`
    is a path, a pandas DataFrame, an astropy Table or an Arrow table. `sector`, or `run` as in "s0014-s0026", fetches
    that search run and the known lists into `store` first; nothing else contacts an archive. `date`, also called
    `observing_date`, is the day from which the next transit is given.
    """
    if date and observing_date:
        raise UsageError("give either date= or observing_date=")
    catalogue, summary = classify_with_summary(
        inputs,
        out=out,
        candidates=candidates,
        known=table_list(known),
        model=model,
        store=store,
        run=run_to_fetch(sector, run, tables_only=tables_only),
        archive=archive,
        tables_only=tables_only,
        observing_date=f"{date:%Y-%m-%d}" if isinstance(date, datetime.date) else date or observing_date,
        keep_plots=True,
    )
    for notice in summary.notices:
        log.warning("%s", notice)
    return catalogue


def classify_with_summary(
    inputs: Sequence[Any],
    *,
    out: PathLike | None,
    candidates: TableSource | None,
    known: Sequence[TableSource],
    model: PathLike,
    store: PathLike | None,
    run: SearchRun | None,
    archive: str | ArchiveSettings | None,
    tables_only: bool,
    observing_date: str | None,
    keep_plots: bool = False,
) -> tuple[pa.Table, Summary]:
    """Do what `classify` does, and return the catalogue's summary too."""
    store, folder = storage.absolute(store or default_store()), storage.absolute(out) if out else None
    # What can be refused is refused before the long work.
    if folder:
        check_out(folder)
    scorer, lists = open_model(model, store), [read_known(*read_table_argument(table, "known")) for table in known]
    provenance, history = Provenance(), None
    if run is not None:
        from tessvet.stages.fetch import fetch_run

        archive = archive if isinstance(archive, ArchiveSettings) else archive_settings(archive)
        fetched = fetch_run(run, store=store, archive=archive, tables_only=tables_only)
        inputs, lists = [*inputs, *fetched.paths], [*lists, *read_known_lists(fetched.known)]
        provenance, history = fetch_provenance(fetched), Layout(store).history
        provenance = replace(provenance, search_run=None if candidates is not None else str(run))
    paths, curves = split_inputs(inputs)
    plan = make_plan(paths, candidates=candidates, features=scorer.description.has_trees, warn=False)
    views = pa.concat_tables(view_batches(plan, scorer.description.recipe, plots=True, curves=curves))
    return catalogue_views(
        views, plan, scorer, folder, lists, history, observing_date, provenance, keep_plots=keep_plots
    )


def fetch_provenance(fetched: FetchedRun, tries: Mapping[str, int] | None = None) -> Provenance:
    """What a catalogue's summary says about the fetch of its files. An update also gives each missing file's tries."""
    return Provenance(
        status=Completeness.PARTIAL if fetched.missing else None,
        missing_files={name: MissingFile(cause, (tries or {}).get(name)) for name, cause in fetched.missing.items()},
        fetch_notes=fetched.notes,
    )


def catalogue_shards(
    work: str,
    shard_count: int,
    out: str,
    *,
    model: str,
    store: str,
    known: Sequence[str] = (),
    history: str | None = None,
    require_inputs: bool = False,
    provenance: Provenance | None = None,
) -> Summary:
    """Score the shards under `work`, and return the catalogue's summary.

    With `require_inputs`, fails if an input of the model is blank for nearly every TCE: the archive has then changed.
    """
    plan, scorer = read_plan(work), open_model(model, store)
    shards = finished_shards(work, plan, scorer.description.recipe, shard_count, plots=True)
    views = pa.concat_tables(map(storage.read_table, shards))
    if require_inputs and (blank := blank_inputs(views, scorer.description)):
        raise TessvetError(f"blank for nearly every TCE, though the model needs it: {', '.join(blank[:8])}")
    lists = read_known_lists(known)
    return catalogue_views(views, plan, scorer, out, lists, history, None, provenance or Provenance())[1]


def catalogue_views(
    views: pa.Table,
    plan: Plan,
    model: Model,
    out: str | None,
    lists: Sequence[KnownList],
    history: str | None,
    observing_date: str | None,
    provenance: Provenance,
    *,
    stars: pa.Table | None = None,
    keep_plots: bool = False,
) -> tuple[pa.Table, Summary]:
    """Score views and write their catalogue.

    `stars` is a search's account of each star; a search may find nothing. With `keep_plots`, `plot_candidate` takes
    the table that is returned.
    """
    if stars is None:
        require_tces(len(views), plan)
    # A network's last digits depend on a row's place in its batch, so the order must not depend on the sharding.
    views = views.sort_by("tce_id")
    scores = model.score(views)
    kept = views.select([*(field.name for field in (*TCE_COLUMNS, *PLOTS)), *BASIC_VIEWS])
    kept = _with_final_status(kept, scores["evidence"].to_pylist(), plan)
    scored = pa.table([*kept.columns, *scores.columns], names=[*kept.column_names, *scores.column_names])
    unused = _unused_files(plan, views, out, searched=stars is not None)
    provenance = replace(
        provenance,
        model=ModelNote(model.name, model.description.preset, model.description.provenance.training_data),
        notices=[*provenance.notices, *plan.notices],
        unused_file_counts=dict(Counter(unused.values())),
        unused_files=dict(list(unused.items())[:MAX_FILES_NAMED]),
    )
    catalogue, summary = write_catalogue(
        scored, out, provenance=provenance, known=lists, history=history, observing_date=observing_date, stars=stars
    )
    return with_plots(catalogue, scored) if keep_plots else catalogue, summary


def _with_final_status(rows: pa.Table, evidences: Sequence[str | None], plan: Plan) -> pa.Table:
    """A TCE with no light curve has a score from its table, or else none because that table has lost too much."""
    statuses, reasons = rows["status"].to_pylist(), rows["reason"].to_pylist()
    for row, (evidence, table_file) in enumerate(zip(evidences, rows["table_file"].to_pylist(), strict=True)):
        if statuses[row] == Status.NO_LIGHT_CURVE and evidence == Evidence.TABLE:
            statuses[row] = Status.TABLE_ONLY
        elif statuses[row] == Status.NO_LIGHT_CURVE and (cause := plan.unscorable_tables.get(table_file)):
            statuses[row], reasons[row] = Status.UNREADABLE, f"{table_file}: {cause}"
    for name, texts in (("status", statuses), ("reason", reasons)):
        rows = rows.set_column(rows.column_names.index(name), name, pa.array(texts, pa.string()))
    return rows


def _unused_files(plan: Plan, views: pa.Table, out: str | None, *, searched: bool) -> dict[str, str]:
    """Name each input file that no row used, with the reason, so that none is passed over in silence."""
    texts = [*views["light_curve_files"].drop_null().to_pylist(), *views["dv_file"].drop_null().to_pylist()]
    used = {name for text in texts for name in text.split(";")}
    used |= {name for names in views["unreadable_files"].drop_null().to_pylist() for name in names}
    stars = set(views["tic_id"].to_pylist())
    unused = {}
    for file in plan.files:
        if file.note == VERDICTS_NOTE and file.uri.rpartition("/")[0] == out:
            continue  # the catalogue takes these in
        if file.kind in (FileKind.OTHER, FileKind.TRUTH, FileKind.VIEWS):
            unused[file.name] = file.note or f"a table of {file.kind}, for training"
        elif searched:
            if file.kind in (FileKind.TCE_TABLE, FileKind.DV_SERIES, FileKind.DV_RESULTS) and file.name not in used:
                unused[file.name] = "a search takes no TCEs; classify scores those"
        elif file.kind != FileKind.TCE_TABLE and file.name not in used:
            on_star = "its star's TCEs are of other sectors, or have other files"
            unused[file.name] = on_star if file.tic_id in stars else "no TCE or candidate is on its star"
    return unused
