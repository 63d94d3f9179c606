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
from tessvet.catalogue.report.packing import pack_columns, pack_series, packed_bytes, series_lengths
from tessvet.catalogue.report.panels import FIRST_PHASE, PANELS, SINGLE_TRANSIT_COLOURS, X_LABELS
from tessvet.catalogue.summary import Summary
from tessvet.catalogue.verdicts import FILE_COLUMNS, OFFERED_LABELS, Verdict
from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.constants import SECTOR_DAYS, THRESHOLD_MES
from tessvet.core.limits import MIB
from tessvet.labels.words import LABEL_WORDS
from tessvet.spoc.known_lists import KnownKind

# Room for the plots of about 2,500 TCEs. `tessvet plot` draws the rest.
PLOT_BUDGET_BYTES = 21 * MIB
# Short periods put a transit in every bin, and would bury the pile-ups that the plot is for.
SKYLINE_MIN_PERIOD_DAYS, SKYLINE_MAX_TRANSITS = 2.0, 100
SKYLINE_BIN_DAYS, SKYLINE_MAX_BINS = 0.1, 2000
_SCRIPTS = ("uplot/uPlot.iife.min.js", "data.js", "charts.js", "verdicts.js", "overview.js", "candidate.js", "table.js")
_FLAG_KEYS = ("name", "title", "fails_if", "shown", "caption", "points_to_binary")
_STYLES = ("uplot/uPlot.min.css", "report.css")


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
        "dictionary": dictionary(),
        "flags": [{key: getattr(rule, key) for key in _FLAG_KEYS} for rule in FLAG_RULES],
        "secondaryMesLimit": THRESHOLD_MES,
        "changes": [] if changes is None else changes.to_pylist(),
        "skyline": _skyline(catalogue, plots),
        "verdicts": [verdict.cells() | {"label": verdict.opinion.label or ""} for verdict in verdicts],
        "verdictColumns": FILE_COLUMNS[:8],
        "labels": OFFERED_LABELS,
        "labelWords": LABEL_WORDS,
        "formulaStart": FORMULA_START,
        "panels": [asdict(panel) for panel in PANELS],
        "firstPhase": FIRST_PHASE,
        "xLabels": X_LABELS,
        "transitColours": SINGLE_TRANSIT_COLOURS,
    }
    plot_data = {
        "rows": np.flatnonzero(plotted).tolist(),
        "scalars": pack_columns(embedded.drop_columns("tce_id")),
        "series": pack_series(embedded),
    }
    script = f"\n/* uPlot\n{_asset('uplot/LICENSE')}*/\n" + "\n".join(map(_asset, _SCRIPTS))
    page = Template(_asset("report.html")).substitute(
        style="\n".join(map(_asset, _STYLES)),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        page_data=_inert_json(page_data),
        plot_data=_inert_json(plot_data),
    )
    return page.encode()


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
    end_btjd = start_btjd + (last - first + 1) * SECTOR_DAYS
    lengths = series_lengths(plots, "plot_time_btjd")
    times_btjd, ends = pc.list_flatten(plots["plot_time_btjd"]).to_numpy(), np.cumsum(lengths)
    start_btjd[lengths > 0] = times_btjd[(ends - lengths)[lengths > 0]]
    end_btjd[lengths > 0] = times_btjd[ends[lengths > 0] - 1]
    return start_btjd, end_btjd
