"""The figures of an evaluation. Each takes arrays and gives a figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.constants import THRESHOLD_MES
from tessvet.evaluation.metrics import reliability

MES_EDGES = np.array([THRESHOLD_MES, 8.5, 10, 12, 15, 20, 30, 50, 100, 300, 3000])
MIN_ROWS_PER_POINT = 10


def roc_figure(panels: Mapping[str, Mapping[str, tuple[FloatArray, FloatArray]]]) -> Figure:
    """Plot ROC curves, each given as its false-positive and true-positive rates."""
    figure, row = _panels(len(panels))
    for axes, (title, curves) in zip(row, panels.items(), strict=True):
        for label, (false_rate, true_rate) in curves.items():
            axes.plot(false_rate, true_rate, label=label, linewidth=1.2)
        axes.set(title=title, xscale="log", xlim=(1e-3, 1), ylim=(0, 1.01))
        axes.set(xlabel="False-positive rate", ylabel="True-positive rate")
        axes.legend(loc="lower right", fontsize="small")
    return figure


def confusion_figure(
    names: Sequence[str], counts: IntArray, local_views: Mapping[tuple[int, int], FloatArray]
) -> Figure:
    """Plot a confusion matrix, with the truth in rows. A cell shows the local view of one of its TCEs."""
    size = len(names)
    figure = Figure((1.9 * size + 0.6, 1.4 * size + 0.6), layout="constrained")
    for (truth, said), axes in np.ndenumerate(figure.subplots(size, size)):
        share = counts[truth, said] / max(int(counts[truth].sum()), 1)
        axes.set(xticks=[], yticks=[], facecolor=(0.2, 0.5, 0.8, 0.45 * share))
        axes.set_title(f"{counts[truth, said]:,} ({share:.1%})", fontsize="small", pad=2)
        if (truth, said) in local_views:
            axes.plot(local_views[truth, said], ".", color="black", markersize=2.5)
        axes.set(ylabel=names[truth] if said == 0 else "", xlabel=names[said] if truth == size - 1 else "")
    figure.supxlabel("Predicted")
    figure.supylabel("True")
    return figure


def mes_figure(names: Sequence[str], mes: FloatArray, targets: IntArray, predicted: IntArray) -> Figure:
    figure, row = _panels(2)
    bins, centres = np.digitize(mes, MES_EDGES), np.sqrt(MES_EDGES[1:] * MES_EDGES[:-1])
    for axes, title, given in zip(row, ("Precision", "Recall"), (predicted, targets), strict=True):
        for target, name in enumerate(names):
            groups = [(targets == predicted)[(given == target) & (bins == b)] for b in range(1, len(MES_EDGES))]
            shares = [group.mean() if len(group) >= MIN_ROWS_PER_POINT else np.nan for group in groups]
            axes.plot(centres, shares, "o-", label=name, markersize=3)
        axes.set(xscale="log", xlim=MES_EDGES[[0, -1]], xlabel="MES", ylabel=title, ylim=(0, 1.02))
    row[0].legend(fontsize="small")
    return figure


def reliability_figure(curves: Mapping[str, tuple[BoolArray, FloatArray]]) -> Figure:
    figure, (axes,) = _panels(1)
    axes.plot([0, 1], [0, 1], ":", color="grey")
    for label, (positive, score) in curves.items():
        said, seen, rows = reliability(positive, score)
        axes.errorbar(said, seen, np.sqrt(seen * (1 - seen) / rows), fmt="o-", markersize=3, label=label)
    axes.set(xlabel="Score", ylabel="Share of planets and candidates")
    axes.legend(fontsize="small")
    return figure


def histogram_figure(panels: Mapping[str, Mapping[str, FloatArray]], *, as_shares: bool) -> Figure:
    """Plot histograms: a panel for each quantity, on a log axis, with a line for each group."""
    figure, row = _panels(len(panels), width=3.1)
    for axes, (quantity, groups) in zip(row, panels.items(), strict=True):
        groups = {label: values[values > 0] for label, values in groups.items()}
        if not (pooled := np.concatenate(list(groups.values()))).size:
            continue
        low, high = np.percentile(pooled, [0.2, 99.8])
        edges = np.geomspace(low / 1.01, high * 1.01, 26)
        for label, values in groups.items():
            counts = np.histogram(values, edges)[0]
            axes.stairs(counts / max(len(values), 1) if as_shares else counts, edges, label=label, linewidth=1.3)
        axes.set(xscale="log", xlabel=quantity)
        axes.tick_params(which="minor", labelbottom=False)
    row[0].set_ylabel("Share" if as_shares else "Count")
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, fontsize="small")
    return figure


def gallery_figure(titles: Sequence[str], views: Sequence[tuple[FloatArray, FloatArray]]) -> Figure:
    """Plot the global and the local view of each TCE, two TCEs to a line."""
    lines = (len(titles) + 1) // 2
    figure = Figure((10, 1.35 * lines + 0.1), layout="constrained")
    cells = figure.subplots(lines, 4, width_ratios=[2, 1, 2, 1], squeeze=False).reshape(-1, 2)
    for axes in cells.flat:
        axes.set(xticks=[], yticks=[], frame_on=False)
    for pair, title, fluxes in zip(cells, titles, views, strict=False):
        pair[0].set_title(title, fontsize="small", loc="left", pad=2, parse_math=False)
        for axes, flux in zip(pair, fluxes, strict=True):
            axes.plot(flux, ".", markersize=2)
            axes.set_frame_on(True)
    return figure


def _panels(count: int, width: float = 4.0) -> tuple[Figure, list[Axes]]:
    figure = Figure((width * count, 3.3), layout="constrained")
    row: Any = figure.subplots(1, count, squeeze=False)[0]
    return figure, list(row)
