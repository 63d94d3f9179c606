"""What all the printed figure's plots share: titles, legends and notes."""

import textwrap
from collections.abc import Iterable, Mapping
from string import Formatter
from typing import Any

from matplotlib.axes import Axes

from tessvet.catalogue.report.panels import SOURCE_WORDS

# A whole row as Arrow gives it: panels and the heading name their columns.
Row = Mapping[str, Any]
NOTE_WIDTH_CHARACTERS = 66


def filled_in(note: str, tce: Row) -> str:
    """A note of `panels` with its values, or "" if one of them is empty."""
    values = {name: tce[name] for _, name, _, _ in Formatter().parse(note) if name}
    if any(value is None or value != value for value in values.values()):
        return ""
    return note.format_map({name: SOURCE_WORDS.get(value, value) for name, value in values.items()})


def finish(axes: Axes, title: str, x_label: str, y_label: str, notes: Iterable[str] = ()) -> None:
    """Label a plot. The notes go under its axis."""
    lines = [line for note in notes for line in textwrap.wrap(note, NOTE_WIDTH_CHARACTERS)]
    axes.set_title(title, loc="left", fontsize=9, fontweight="bold")
    axes.set_xlabel("\n".join([x_label, *lines]), fontsize=8)
    axes.set_ylabel(y_label, fontsize=8)
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    if labels := axes.get_legend_handles_labels()[1]:
        is_square = axes.get_aspect() != "auto"
        axes.legend(
            fontsize=7,
            frameon=False,
            ncols=1 if is_square else min(len(labels), 3 if "BTJD" not in x_label else 8),
            loc="upper left" if is_square else "lower right",
            bbox_to_anchor=(1, 1),
            handletextpad=0.2,
            borderaxespad=0,
            columnspacing=0.6,
        )
