"""One candidate's page as a matplotlib figure, for print."""

import textwrap
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tessvet.catalogue.report import panels, time_axis
from tessvet.catalogue.report.panels import COLOURS, Panel, Trace
from tessvet.catalogue.report.pixel_figure import draw_pixels
from tessvet.catalogue.report.printing import Row, filled_in, finish
from tessvet.core.arrays import FloatArray
from tessvet.views.difference_images import images_of

# Of a grid 12 wide: plots against time fill a row, the network's views share one, and the rest come in threes.
_WIDTHS = {"time": 12, "phase": 4, "hours": 4, "bin": 3}
_LINE_INCHES, _PIXEL_LINE_INCHES = 2.5, 3.6


def candidate_figure(tce: Row, siblings: Sequence[Row]) -> Figure:
    """Draw a row that has the columns of the catalogue and of the plots. It needs no display and no pyplot."""
    rows: dict[int, list[Panel]] = {}
    for panel in panels.PANELS:
        if any(np.isfinite(values).any() for _, values in _traces(panel, tce)):
            rows.setdefault(_WIDTHS[panel.x], []).append(panel)
    lines = [
        (width, of_width[start : start + 12 // width])
        for width, of_width in rows.items()
        for start in range(0, len(of_width), 12 // width)
    ]
    images = images_of(tce)
    heights = [_LINE_INCHES] * len(lines) + [_PIXEL_LINE_INCHES] * bool(images)
    figure = Figure(figsize=(13, 1.4 + sum(heights)), dpi=120, layout="constrained")
    figure.suptitle(_heading(tce), x=0.01, ha="left", fontsize=10, linespacing=1.5, parse_math=False)
    strips = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).ravel()
    for (width, in_line), strip in zip(lines, strips, strict=False):
        for column, panel in enumerate(in_line, 1):
            _draw(strip.add_subplot(1, 12 // width, column), panel, tce, siblings)
    if images:
        draw_pixels(strips[-1], images, tce)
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
        [part("{}", "score_reasons")],
    ]
    return "\n".join(textwrap.fill(" · ".join(filter(None, parts)), 170, max_lines=2) for parts in lines if any(parts))


def _series(tce: Row, name: str) -> FloatArray:
    return np.array(tce.get(name) or [], float)


def _traces(panel: Panel, tce: Row) -> list[tuple[Trace, FloatArray]]:
    traces = [(trace, _series(tce, trace.column)) for trace in panel.traces if tce[trace.column]]
    if not (panel.split and traces):
        return traces
    times_btjd, values = tce["plot_transits_btjd"], traces[0][1]
    spacing = np.fmax.reduce(values) - np.fmin.reduce(values)
    return [
        (Trace("", f"{time_btjd:.1f}", panels.COLOUR_CYCLE[index]), transit - index * spacing)
        for index, (time_btjd, transit) in enumerate(zip(times_btjd, values.reshape(len(times_btjd), -1), strict=True))
    ]


def _x_values(panel: Panel, length: int, tce: Row) -> FloatArray:
    if panel.x == "time":
        return _series(tce, panel.times)
    if panel.x == "bin":
        return np.arange(length, dtype=float)
    centres: FloatArray = (2 * np.arange(length, dtype=float) + 1) / length - 1
    if panel.x == "phase":
        return (centres / 2 - panels.FIRST_PHASE) % 1 + panels.FIRST_PHASE
    return centres * float(tce["plot_half_width_hours"])


def _draw(axes: Axes, panel: Panel, tce: Row, siblings: Sequence[Row]) -> None:
    axis = time_axis.TimeAxis.of(_series(tce, "plot_time_btjd") if panel.x == "time" else np.empty(0))
    for trace, values in _traces(panel, tce):
        x, colour = axis.place(_x_values(panel, len(values), tce)), COLOURS[trace.colour]
        size = 2 if len(values) > 300 else 4
        axes.plot(x, values, "-" if trace.line else ".", color=colour, label=trace.label, ms=size, lw=1)
        if len(errors := _series(tce, trace.errors)):
            axes.vlines(x, values - errors, values + errors, colors=colour, lw=0.7, alpha=0.4)
        if tce.get(trace.depth) is not None:
            axes.axhline(-tce[trace.depth], color=colour, lw=0.7)
    axes.margins(x=0.01, y=0.1)
    for start, end in axis.gaps:
        axes.axvspan(start, end, color="0.88", lw=0)
    if axis.gaps:
        axes.locator_params("x", nbins=20, steps=[1, 2, 5, 10])
        axes.xaxis.set_major_formatter(lambda x, _: f"{axis.true_time(x):g}".replace("nan", ""))
    if panel.marks:
        _mark(axes, axis.place(_transit_times(tce, tce)), "transits", "orange", bottom=0)
        for other, colour in zip(siblings, cycle(panels.SIBLING_COLOURS)):
            period = "single transit" if other["period_days"] is None else f"{other['period_days']:.4g} d"
            _mark(axes, axis.place(_transit_times(other, tce)), f"TCE {other['tce_number']}, {period}", colour)
        _mark(axes, axis.place(_series(tce, "plot_dumps_btjd")), "momentum dumps", "grey")
    x_label = time_axis.LABEL if axis.gaps else panels.X_LABELS[panel.x]
    finish(axes, panel.title, x_label, panel.y_label, [filled_in(note, tce) for note in panel.notes])


def _transit_times(signal: Row, tce: Row) -> FloatArray:
    """The times of a signal's transits that are nearest to the points of a TCE's light curve."""
    epoch_btjd, period_days = signal["epoch_btjd"], signal["period_days"]
    if period_days is None:
        return np.array([epoch_btjd])
    orbits = np.unique(np.round((_series(tce, "plot_time_btjd") - epoch_btjd) / period_days))
    return np.asarray(epoch_btjd + orbits * period_days)


def _mark(axes: Axes, x: FloatArray, label: str, colour: str, *, bottom: float = 0.94) -> None:
    low, high = axes.get_xlim()
    if len(x := x[(low <= x) & (x <= high)]):
        axes.vlines(x, bottom, bottom + 0.06, colors=COLOURS[colour], label=label, transform=axes.get_xaxis_transform())
        axes.set_xlim(low, high)
