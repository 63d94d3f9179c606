"""What each of a candidate's plots shows. The report and the printed figure both draw from this."""

from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from tessvet import schema
from tessvet.core.tables import conform
from tessvet.views.plot_columns import PLOTS
from tessvet.views.recipe import BASIC_VIEWS

BLUE, ORANGE, INK = "#2563a8", "#d9730d", "#1f2933"
SINGLE_TRANSIT_COLOURS = (BLUE, ORANGE, "#1a8a6a", "#a347a3", "#b3a400", "#6b7280")
X_LABELS = {"time": "BTJD", "phase": "phase", "hours": "hours from the centre", "bin": "bin"}
# The whole orbit is drawn from this phase on, so that a secondary at 0.5 is not cut in two.
FIRST_PHASE = -0.25


@dataclass(frozen=True, slots=True)
class Trace:
    column: str
    label: str = ""
    colour: str = BLUE
    line: bool = False


@dataclass(frozen=True, slots=True)
class Panel:
    """One plot. `x` is a key of `X_LABELS`. A `split` panel's trace is several single transits, one after another."""

    title: str
    x: Literal["time", "phase", "hours", "bin"]
    y_label: str
    traces: tuple[Trace, ...]
    split: bool = False


PANELS = (
    Panel("Light curve", "time", "ppm", (Trace("plot_flux_ppm"),)),
    Panel("Transit", "hours", "ppm", (Trace("plot_local_ppm", "data"), Trace("plot_model_ppm", "model", ORANGE, True))),
    Panel("Whole orbit", "phase", "ppm", (Trace("plot_global_ppm"),)),
    Panel("Odd and even", "hours", "ppm", (Trace("plot_odd_ppm", "odd"), Trace("plot_even_ppm", "even", ORANGE))),
    Panel("Strongest secondary", "hours", "ppm", (Trace("plot_secondary_ppm"),)),
    Panel("Centroid", "hours", "0.001 pixel", (Trace("plot_centroid_mpix"),)),
    Panel("Single transits", "hours", "ppm", (Trace("plot_transits_ppm"),), split=True),
    *(
        Panel(f"Input: {name.replace('_', ' ')}", "bin", "normalised", (Trace(name, "", INK, True),))
        for name in BASIC_VIEWS
    ),
)
PLOT_DATA = schema.stored_schema(
    "plots",
    [
        schema.IDENTITY[0],
        *PLOTS,
        *(schema.column(name, schema.SERIES, "A view as the network saw it") for name in BASIC_VIEWS),
    ],
)


def plot_data(scored: pa.Table) -> pa.Table:
    """The columns that plots are drawn from, row for row."""
    return conform(scored, PLOT_DATA)
