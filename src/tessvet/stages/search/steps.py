"""Search light curves in one process and its workers, and write the catalogue."""

import datetime
import logging
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from tessvet import storage
from tessvet.catalogue.summary import Provenance, Summary
from tessvet.catalogue.timing import parse_date
from tessvet.errors import TessvetError
from tessvet.models.ensemble import Model
from tessvet.spoc.known_lists import KnownList, read_known
from tessvet.stages.classify.arguments import split_inputs, table_list
from tessvet.stages.classify.find_inputs import TableSource, read_table_argument
from tessvet.stages.classify.plan import Plan, make_plan
from tessvet.stages.classify.steps import catalogue_views
from tessvet.stages.classify.write_catalogue import check_out
from tessvet.stages.model_store import BUNDLED, default_store, open_model
from tessvet.stages.search.stars import Searched, StarInputs, in_batches, search_batches, search_note, stars_to_search
from tessvet.storage import PathLike
from tessvet.transit_search.settings import DEFAULT_MIN_PERIOD_DAYS, DEFAULT_THRESHOLD, SearchSettings

log = logging.getLogger("tessvet")


def search(
    *inputs: Any,
    out: PathLike | None = None,
    known: TableSource | Sequence[TableSource] | None = (),
    min_period_days: float = DEFAULT_MIN_PERIOD_DAYS,
    max_period_days: float | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    model: PathLike = BUNDLED,
    store: PathLike | None = None,
    date: str | datetime.date | None = None,
) -> pa.Table:
    """Find transit signals in light curves, score them, and return the catalogue, best score first.

    `inputs` are files, folders, `s3://` prefixes or lightkurve `LightCurve` objects; a star's sectors are searched
    together. With `out`, the catalogue is also written there, with stars.csv, which says what became of each star.
    `threshold` is the significance from which a peak is a signal. The other arguments are those of `classify`.
    """
    settings = SearchSettings(min_period_days=min_period_days, max_period_days=max_period_days, threshold=threshold)
    night = f"{date:%Y-%m-%d}" if isinstance(date, datetime.date) else date
    catalogue, summary = search_with_summary(
        inputs, settings, out=out, known=table_list(known), model=model, store=store, observing_date=night
    )
    if summary.search and summary.search.too_little_data:
        log.warning(
            "%d of %d stars had too little data to search", summary.search.too_little_data, summary.search.stars
        )
    return catalogue


def search_with_summary(
    inputs: Sequence[Any],
    settings: SearchSettings,
    *,
    out: PathLike | None,
    known: Sequence[TableSource],
    model: PathLike,
    store: PathLike | None,
    observing_date: str | None,
) -> tuple[pa.Table, Summary]:
    """Do what `search` does, and return the catalogue's summary too."""
    # What can be refused is refused before the long work.
    folder = storage.absolute(out) if out else None
    if folder:
        check_out(folder, with_stars=True)
    if observing_date:
        parse_date(observing_date)
    scorer = open_model(model, storage.absolute(store or default_store()))
    lists = [read_known(*read_table_argument(table, "known")) for table in known]
    paths, curves = split_inputs(inputs)
    plan = make_plan(paths, features=False, warn=False)
    require_stars(stars := stars_to_search(plan, curves))
    searched = Searched.join(search_batches(in_batches(stars), settings, scorer.description.recipe))
    return catalogue_search(searched, plan, settings, scorer, folder, lists, observing_date)


def require_stars(stars: Sequence[StarInputs]) -> None:
    if not stars:
        raise TessvetError("found no light curves to search; to score the TCEs of a table, run `tessvet classify`")


def catalogue_search(
    searched: Searched,
    plan: Plan,
    settings: SearchSettings,
    model: Model,
    out: str | None,
    lists: Sequence[KnownList],
    observing_date: str | None,
) -> tuple[pa.Table, Summary]:
    stars = searched.stars.sort_by("tic_id")
    provenance = Provenance(search=search_note(stars, settings))
    return catalogue_views(searched.views, plan, model, out, lists, None, observing_date, provenance, stars=stars)
