"""Search each star, make the views of its signals, and account for it whatever comes out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import NamedTuple

import pyarrow as pa

from tessvet.catalogue.summary import SearchNote
from tessvet.core.curves import LightCurve, stitch
from tessvet.core.parallel import parallel_map
from tessvet.core.tables import rows_to_table
from tessvet.schema import INTEGER, REAL, TEXT, column
from tessvet.spoc.names import FileKind
from tessvet.stages.classify.find_inputs import InputFile
from tessvet.stages.classify.make_views import files_by_star
from tessvet.stages.classify.plan import Plan
from tessvet.stages.classify.read_star import read_star, star_rows, unreadable_row
from tessvet.transit_search.periodic import can_be_searched, search
from tessvet.transit_search.settings import SearchSettings
from tessvet.views.recipe import ViewRecipe
from tessvet.views.row import Row
from tessvet.views.table import views_schema

FILES_PER_BATCH = 16
# Fewer batches than this are done before a worker would have started.
MIN_BATCHES_FOR_WORKERS = 6
TOO_LITTLE_DATA_REASON = "no sector of it has a day's worth of good cadences"
STARS_SCHEMA = pa.schema(
    [
        column("tic_id", INTEGER, "TESS Input Catalog number"),
        column("outcome", TEXT, "with_signal, no_signal, too_little_data or unreadable"),
        column("signal_count", INTEGER, "Its signals in the catalogue"),
        column("significance", REAL, "Of its strongest peak, whether or not that passed the threshold"),
        column("sectors_observed", TEXT, "Sectors searched, separated by spaces"),
        column("light_curve_files", TEXT, "Names of the light curves searched, separated by semicolons"),
        column("reason", TEXT, "Why it was not searched, or which of its files could not be read"),
    ]
)


class Outcome(StrEnum):
    WITH_SIGNAL = "with_signal"
    NO_SIGNAL = "no_signal"
    TOO_LITTLE_DATA = "too_little_data"
    UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True)
class StarInputs:
    """A star's files, and the light curves that the caller has in memory. Files that name no star have the number 0."""

    tic_id: int
    files: list[InputFile] = field(default_factory=list)
    curves: list[LightCurve] = field(default_factory=list)


@dataclass(slots=True)
class StarAccount:
    """A row of stars.csv."""

    tic_id: int
    outcome: Outcome
    signal_count: int = 0
    significance: float | None = None
    sectors_observed: str | None = None
    light_curve_files: str | None = None
    reason: str | None = None


class Searched(NamedTuple):
    """The views of some stars' signals, and a row for each of those stars."""

    views: pa.Table
    stars: pa.Table

    @classmethod
    def join(cls, parts: Iterable[Searched]) -> Searched:
        views, stars = zip(*parts, strict=True)
        return cls(pa.concat_tables(views), pa.concat_tables(stars))


def stars_to_search(plan: Plan, curves: Sequence[LightCurve] = ()) -> list[StarInputs]:
    """The stars that have flux, or a file that should have had some, in order of number."""
    stars = {
        tic_id: StarInputs(tic_id, with_flux)
        for tic_id, files in files_by_star(plan).items()
        if (with_flux := [file for file in files if file.kind != FileKind.DV_RESULTS])
    }
    for curve in curves:
        stars.setdefault(curve.tic_id, StarInputs(curve.tic_id)).curves.append(curve)
    return [stars[tic_id] for tic_id in sorted(stars)]


def in_batches(stars: Sequence[StarInputs]) -> list[list[StarInputs]]:
    """Split stars into batches of about equal work."""
    batches: list[list[StarInputs]] = []
    room = 0
    for star in stars:
        if room <= 0:
            batches.append([])
            room = FILES_PER_BATCH
        batches[-1].append(star)
        room -= len(star.files) + len(star.curves)
    return batches


def search_batches(
    batches: Sequence[Sequence[StarInputs]], settings: SearchSettings, recipe: ViewRecipe
) -> Iterator[Searched]:
    """Search the batches on all cores, and yield them in order."""
    tasks = [(batch, settings, recipe) for batch in batches]
    return parallel_map(_search_batch, tasks, "Searching", min_tasks=MIN_BATCHES_FOR_WORKERS)


def search_note(stars: pa.Table, settings: SearchSettings) -> SearchNote:
    counts = Counter(stars["outcome"].to_pylist())
    return SearchNote(**asdict(settings), stars=len(stars), **{outcome.value: counts[outcome] for outcome in Outcome})


def _search_batch(stars: Sequence[StarInputs], settings: SearchSettings, recipe: ViewRecipe) -> Searched:
    rows, accounts = [], []
    for star in stars:
        if star.tic_id:
            own_rows, account = _search_star(star, settings, recipe)
            rows += own_rows
            accounts.append(asdict(account))
        else:
            rows += map(unreadable_row, star.files)
    views = rows_to_table([row.columns() for row in rows], views_schema(recipe, plots=True))
    return Searched(views, rows_to_table(accounts, STARS_SCHEMA))


def _search_star(inputs: StarInputs, settings: SearchSettings, recipe: ViewRecipe) -> tuple[list[Row], StarAccount]:
    star, planned = read_star(inputs.files), []
    star.curves += inputs.curves
    account = StarAccount(inputs.tic_id, Outcome.UNREADABLE if star.unreadable else Outcome.TOO_LITTLE_DATA)
    reasons = [f"{file.name}: {file.note}" for file in star.unreadable]
    # A DV time series has a copy of the PDC flux.
    if parts := [*star.curves, *filter(None, (report.pdc_curve() for report in star.series.values()))]:
        curve = stitch(parts)
        peaks = list(search(curve, settings, keep_weak_peak=True))
        signals = [peak for peak in peaks if peak.significance >= settings.threshold]
        planned = [peak.row(inputs.tic_id, number) for number, peak in enumerate(signals, 1)]
        account.outcome = Outcome.WITH_SIGNAL if signals else Outcome.NO_SIGNAL
        account.signal_count = len(signals)
        account.significance = max((round(peak.significance, 2) for peak in peaks), default=None)
        account.sectors_observed = " ".join(map(str, curve.sectors)) or None
        account.light_curve_files = ";".join(dict.fromkeys(curve.names))
        if not peaks and not can_be_searched(curve):
            account.outcome = Outcome.TOO_LITTLE_DATA
    if account.outcome == Outcome.TOO_LITTLE_DATA:
        reasons.append(TOO_LITTLE_DATA_REASON)
    account.reason = "; ".join(reasons) or None
    return star_rows(inputs.tic_id, planned, star, recipe, from_candidates=True, plots=True), account
