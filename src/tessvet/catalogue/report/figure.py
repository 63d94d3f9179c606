"""One candidate's page as a matplotlib figure, for print."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tessvet.catalogue.report.panels import FIRST_PHASE, ORANGE, PANELS, SINGLE_TRANSIT_COLOURS, X_LABELS, Panel, Trace
from tessvet.core.arrays import FloatArray

# A whole row as Arrow gives it: panels and the heading name their columns.
Row = Mapping[str, Any]
# Of a grid 12 wide: the light curve fills a row, the network's views share one, and the rest come in threes.
_WIDTHS = {"time": 12, "phase": 4, "hours": 4, "bin": 3}


def candidate_figure(tce: Row, plots: Row) -> Figure:
    """Draw a row of the catalogue with the same row of the plot data. It needs no display and no pyplot."""
    rows: dict[int, list[Panel]] = {}
    for panel in PANELS:
        if any(np.isfinite(values).any() for _, values in _traces(panel, plots)):
            rows.setdefault(_WIDTHS[panel.x], []).append(panel)
    lines = [
        (width, panels[start : start + 12 // width])
        for width, panels in rows.items()
        for start in range(0, len(panels), 12 // width)
    ]
    figure = Figure(figsize=(13, 1.2 + 2.3 * len(lines)), dpi=120, layout="constrained")
    figure.suptitle(_heading(tce), x=0.01, ha="left", fontsize=10, linespacing=1.5, parse_math=False)
    for (width, panels), strip in zip(lines, figure.subfigures(len(lines), squeeze=False).flat, strict=True):
        for column, panel in enumerate(panels, 1):
            _draw(strip.add_subplot(1, 12 // width, column), panel, tce, plots)
    return figure


def _heading(tce: Row) -> str:
    def part(template: str, *names: str) -> str:
        values = [tce[name] for name in names]
        return "" if None in values else template.format(*values)

    lines = [
        [
            part("TIC {}", "tce_id"),
            "simulated" if tce["simulated"] else "",
            part("planet score {:.3f} ({}; not a validation probability)", "p_planet", "predicted_class"),
            part("tier {}", "tier"),
            part("{}", "known_state").replace("_", " ") + part(" {}", "known_id") + part(" {}", "known_disposition"),
        ],
        [
            part("period {:.6f} d", "period_days"),
            part("epoch BTJD {:.5f}", "epoch_btjd"),
            part("duration {:.2f} h", "duration_hours"),
            part("depth {:.0f} ppm", "depth_ppm"),
            part("radius {:.1f} Earths", "planet_radius_rearth"),
            part("MES {:.1f}", "mes"),
            part("Tmag {:.1f}", "tess_mag"),
        ],
        [f"flags: {tce['flags'] or 'none'}", part("model {}", "model")],
    ]
    return "\n".join(textwrap.shorten(" · ".join(filter(None, parts)), 170) for parts in lines)


def _traces(panel: Panel, plots: Row) -> list[tuple[Trace, FloatArray]]:
    traces = [(trace, np.array(plots[trace.column], float)) for trace in panel.traces if plots[trace.column]]
    if not (panel.split and traces):
        return traces
    times_btjd = plots["plot_transits_btjd"]
    return [
        (Trace("", f"{time_btjd:.1f}", colour), values)
        for time_btjd, colour, values in zip(
            times_btjd, SINGLE_TRANSIT_COLOURS, traces[0][1].reshape(len(times_btjd), -1), strict=False
        )
    ]


def _x_values(panel: Panel, length: int, plots: Row) -> FloatArray:
    if panel.x == "time":
        return np.array(plots["plot_time_btjd"], float)
    if panel.x == "bin":
        return np.arange(length, dtype=float)
    centres: FloatArray = (2 * np.arange(length, dtype=float) + 1) / length - 1
    if panel.x == "phase":
        return (centres / 2 - FIRST_PHASE) % 1 + FIRST_PHASE
    return centres * float(plots["plot_half_width_hours"])


def _draw(axes: Axes, panel: Panel, tce: Row, plots: Row) -> None:
    for trace, values in _traces(panel, plots):
        style = "-" if trace.line else "."
        size = 2 if len(values) > 300 else 4
        axes.plot(
            _x_values(panel, len(values), plots), values, style, color=trace.colour, label=trace.label, ms=size, lw=1
        )
    if panel.x == "time":
        orbits = np.unique(np.round((np.array(plots["plot_time_btjd"]) - tce["epoch_btjd"]) / tce["period_days"]))
        _mark(axes, tce["epoch_btjd"] + orbits * tce["period_days"], "transits", ORANGE, bottom=0)
        _mark(axes, np.array(plots["plot_dumps_btjd"] or []), "momentum dumps", "grey", bottom=0.94)
    title = panel.title
    if panel.traces[0].column == "plot_secondary_ppm" and plots["plot_secondary_phase"] is not None:
        title += f", at phase {plots['plot_secondary_phase']:.2f}"
    axes.set_title(title, loc="left", fontsize=9, fontweight="bold")
    axes.set_xlabel(X_LABELS[panel.x], fontsize=8)
    axes.set_ylabel(panel.y_label, fontsize=8)
    axes.tick_params(labelsize=8)
    axes.margins(x=0.01, y=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    if axes.get_legend_handles_labels()[1]:
        axes.legend(
            fontsize=7,
            frameon=False,
            ncols=3,
            loc="lower right",
            bbox_to_anchor=(1, 1),
            handletextpad=0.2,
            borderaxespad=0,
            columnspacing=0.6,
        )


def _mark(axes: Axes, times_btjd: FloatArray, label: str, colour: str, *, bottom: float) -> None:
    if len(times_btjd):
        limits = axes.get_xlim()
        axes.vlines(times_btjd, bottom, bottom + 0.06, colors=colour, label=label, transform=axes.get_xaxis_transform())
        axes.set_xlim(limits)
