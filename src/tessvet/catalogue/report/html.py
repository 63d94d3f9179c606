"""report.html: one file that holds its data, scripts and styles, and asks the network for nothing."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from string import Template

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tessvet.catalogue.columns import dictionary, numbers
from tessvet.catalogue.exports import FORMULA_START
from tessvet.catalogue.flag_rules import FLAG_RULES
from tessvet.catalogue.report import panels, time_axis
from tessvet.catalogue.report.packing import pack_columns, pack_series, packed_bytes, series_lengths
from tessvet.catalogue.summary import Summary
from tessvet.catalogue.tiers import Tier
from tessvet.catalogue.timing import Schedules
from tessvet.catalogue.verdicts import FILE_COLUMNS, OFFERED_LABELS, Verdict
from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.constants import PIXEL_ARCSEC, SECTOR_DAYS, TABLE_ROUNDING_DAYS, THRESHOLD_MES
from tessvet.core.limits import MIB
from tessvet.core.matching import PERIOD_TOLERANCE, TIMING_SIGMAS
from tessvet.labels.detections import MIN_RELATIVE_PERIOD_ERROR
from tessvet.labels.words import LABEL_WORDS
from tessvet.spoc.dv_pixels import GOOD_QUALITY
from tessvet.spoc.known_lists import KnownKind
from tessvet.spoc.names import SearchRun

# Room for the plots of about 2,500 TCEs. `tessvet plot` draws the rest.
PLOT_BUDGET_BYTES = 21 * MIB
# Short periods put a transit in every bin, and would bury the pile-ups that the plot is for.
SKYLINE_MIN_PERIOD_DAYS, SKYLINE_MAX_TRANSITS = 2.0, 100
SKYLINE_BIN_DAYS, SKYLINE_MAX_BINS = 0.1, 2000
# In the order in which they run: they share one scope.
_SCRIPTS = """uplot/uPlot.iife.min data elements csv charts
    verdicts/opinions verdicts/subjects verdicts/storage verdicts/log verdicts/files verdicts/controls
    list/search list/selection address list/controls list/table overview
    candidate/panels candidate/pixels candidate/facts candidate/page keys main"""
_FLAG_KEYS = ("name", "title", "fails_if", "shown", "caption", "points_to_binary")
_DRAWING = {
    "firstPhase": panels.FIRST_PHASE,
    "xLabels": panels.X_LABELS,
    "colourCycle": panels.COLOUR_CYCLE,
    "siblingColours": panels.SIBLING_COLOURS,
    "sameSearch": panels.SAME_SEARCH,
    "sourceWords": panels.SOURCE_WORDS,
    "offsetNotes": panels.OFFSET_NOTES,
    "minOffsetReachArcsec": panels.MIN_OFFSET_REACH_ARCSEC,
    "goodQuality": GOOD_QUALITY,
    "pixelArcsec": PIXEL_ARCSEC,
    "brokenAxisLabel": time_axis.LABEL,
    "longGapDays": time_axis.LONG_GAP_DAYS,
    "gapStepDays": time_axis.STEP_DAYS,
    "gapMarginDays": time_axis.MARGIN_DAYS,
}


def render_report(
    catalogue: pa.Table,
    plots: pa.Table,
    summary: Summary,
    changes: pa.Table | None,
    verdicts: Sequence[Verdict],
) -> bytes:
    """The content of report.html. `plots` has the catalogue's rows, in its order."""
    plotted = _rows_to_plot(catalogue, plots)
    embedded = plots.filter(plotted)
    page_data = {
        "summary": summary.as_json(),
        "rowCount": len(catalogue),
        "columns": pack_columns(catalogue),
        "schedules": pack_columns(pa.table(asdict(Schedules.of(catalogue)))),
        "dictionary": dictionary(),
        "flags": [{key: getattr(rule, key) for key in _FLAG_KEYS} for rule in FLAG_RULES],
        "flagSources": panels.FLAG_SOURCES,
        "tiers": list(Tier),
        "matching": _matching_limits(catalogue),
        "changes": [] if changes is None else changes.to_pylist(),
        "skyline": _skyline(catalogue, plots),
        "verdicts": [verdict.cells() for verdict in verdicts],
        "verdictColumns": FILE_COLUMNS,
        "labels": OFFERED_LABELS,
        "labelWords": LABEL_WORDS,
        "formulaStart": FORMULA_START,
        "panels": [asdict(panel) for panel in panels.PANELS],
        "drawing": _DRAWING,
    }
    plot_data = {
        "rows": np.flatnonzero(plotted).tolist(),
        "scalars": pack_columns(embedded.drop_columns("tce_id")),
        "series": pack_series(embedded),
    }
    script = f"\n/* uPlot\n{_asset('uplot/LICENSE')}*/\n" + "\n".join(_asset(f"{n}.js") for n in _SCRIPTS.split())
    colours = " ".join(f"--{name}: {value};" for name, value in panels.COLOURS.items())
    page = Template(_asset("report.html")).substitute(
        style=_asset("uplot/uPlot.min.css") + Template(_asset("report.css")).substitute(colours=colours),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        page_data=_inert_json(page_data),
        plot_data=_inert_json(plot_data),
    )
    return page.encode()


def _matching_limits(catalogue: pa.Table) -> dict[str, object]:
    """What `subjects.js` needs to follow a verdict into another sector."""
    return {
        "sectorDays": SECTOR_DAYS,
        "runSpansDays": {f"{run.first_sector}-{run.last_sector}": run.span_days for run in _runs(catalogue)},
        "thresholdMes": THRESHOLD_MES,
        "periodTolerance": PERIOD_TOLERANCE,
        "minRelativePeriodError": MIN_RELATIVE_PERIOD_ERROR,
        "tableRoundingDays": TABLE_ROUNDING_DAYS,
        "timingSigmas": TIMING_SIGMAS,
    }


def _runs(catalogue: pa.Table) -> list[SearchRun]:
    sectors = zip(catalogue["first_sector"].to_pylist(), catalogue["last_sector"].to_pylist(), strict=True)
    return [SearchRun(first, last) for first, last in dict.fromkeys(sectors) if first and last]


def _asset(name: str) -> str:
    return files("tessvet.catalogue.report").joinpath("assets", name).read_text(encoding="utf-8")


def _inert_json(value: object) -> str:
    """JSON with no `<` in it, so that no text can end the script element that holds it."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _rows_to_plot(catalogue: pa.Table, plots: pa.Table) -> BoolArray:
    """Which rows get plots, as many as the budget allows: likely planets and TOIs first, then by score."""
    size_bytes = packed_bytes(plots)
    wanted = pc.or_kleene(catalogue["follow_up_rank"].is_valid(), pc.equal(catalogue["known_kind"], KnownKind.TOI))
    order = np.argsort(~wanted.fill_null(False).to_numpy(), kind="stable")
    plotted: BoolArray = size_bytes > 0
    plotted[order[np.cumsum(size_bytes[order]) > PLOT_BUDGET_BYTES]] = False
    return plotted


def _skyline(catalogue: pa.Table, plots: pa.Table) -> dict[str, object]:
    """How many TCEs have a transit in each bin of time. A spike is an event on the spacecraft, not on the stars."""
    period_days, epoch_btjd = numbers(catalogue, "period_days"), numbers(catalogue, "epoch_btjd")
    start_btjd, end_btjd = _data_limits(catalogue, plots)
    used = (period_days >= SKYLINE_MIN_PERIOD_DAYS) & np.isfinite(epoch_btjd)
    period_days, epoch_btjd, start_btjd, end_btjd = (x[used] for x in (period_days, epoch_btjd, start_btjd, end_btjd))
    first_btjd = start_btjd + (epoch_btjd - start_btjd) % period_days
    times_btjd = first_btjd[:, None] + period_days[:, None] * np.arange(SKYLINE_MAX_TRANSITS)
    times_btjd = times_btjd[times_btjd <= end_btjd[:, None]]
    if not len(times_btjd):
        return {"btjd": [], "counts": [], "minPeriodDays": SKYLINE_MIN_PERIOD_DAYS}
    counts, edges = np.histogram(times_btjd, min(int(np.ptp(times_btjd) / SKYLINE_BIN_DAYS) + 1, SKYLINE_MAX_BINS))
    centres = np.round((edges[1:] + edges[:-1]) / 2, 3)
    return {"btjd": centres.tolist(), "counts": counts.tolist(), "minPeriodDays": SKYLINE_MIN_PERIOD_DAYS}


def _data_limits(catalogue: pa.Table, plots: pa.Table) -> tuple[FloatArray, FloatArray]:
    """Each row's first and last time: its light curve's, or else from its search run's earliest epoch on."""
    first, last = (np.nan_to_num(numbers(catalogue, name)) for name in ("first_sector", "last_sector"))
    start_btjd = numbers(catalogue, "epoch_btjd").copy()
    for sector in np.unique(first):
        start_btjd[first == sector] = np.fmin.reduce(start_btjd[first == sector])
    end_btjd = start_btjd + SECTOR_DAYS
    for run in _runs(catalogue):
        rows = (first == run.first_sector) & (last == run.last_sector)
        end_btjd[rows] = start_btjd[rows] + run.span_days
    lengths = series_lengths(plots, "plot_time_btjd")
    times_btjd, ends = pc.list_flatten(plots["plot_time_btjd"]).to_numpy(), np.cumsum(lengths)
    start_btjd[lengths > 0] = times_btjd[(ends - lengths)[lengths > 0]]
    end_btjd[lengths > 0] = times_btjd[ends[lengths > 0] - 1]
    return start_btjd, end_btjd
