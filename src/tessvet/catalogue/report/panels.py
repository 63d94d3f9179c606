"""What each of a candidate's plots shows. The report and the printed figure both draw from this."""

from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from tessvet import schema
from tessvet.core.tables import conform
from tessvet.views.plot_columns import PLOTS
from tessvet.views.recipe import BASIC_VIEWS

# For print and a light page. The style sheet has others for a dark one.
COLOURS = {
    **{"blue": "#2563a8", "orange": "#d9730d", "green": "#1a8a6a", "purple": "#a347a3", "olive": "#a39500"},
    **{"red": "#c9473d", "grey": "#6b7280", "ink": "#1f2933", "target": "#12a5d9", "source": "#f0452b"},
}
COLOUR_CYCLE = ("blue", "orange", "green", "purple", "olive", "grey")
SIBLING_COLOURS = ("green", "purple", "olive", "red")
X_LABELS = {"time": "BTJD", "phase": "phase", "hours": "hours from the centre", "bin": "bin"}
# The whole orbit is drawn from this phase on, so that a secondary at 0.5 is not cut in two.
FIRST_PHASE = -0.25
MIN_OFFSET_REACH_ARCSEC = 5.0
# TCEs of a star that agree in these columns are siblings, and their transits are marked on each other's light curves.
SAME_SEARCH = ("first_sector", "last_sector", "simulated")

# A note is a template over the columns of the catalogue and the plots. It is left out if one of them is empty.
SOURCE_WORDS = {
    "table": "SPOC's table",
    "dv_xml": "SPOC's DV file",
    "light_curve": "this light curve",
    "difference_image": "SPOC's difference images",
    "psf": "this light curve's PSF centroids",
    "moment": "this light curve's moment centroids",
}
_ODD_EVEN_FLAG = "Flag: {odd_even_sigma:.1f} sigma, from {diagnostics_source}."
_SECONDARY_FLAG = "Flag: MES {secondary_mes:.1f} at phase {secondary_phase:.2f}, from {diagnostics_source}."
_OFFSET_FLAG = "Flag: {centroid_offset_arcsec:.1f} arcsec, {centroid_offset_sigma:.1f} sigma, from {centroid_source}."
OFFSET_NOTES = (_OFFSET_FLAG, "A source beyond {centroid_ruled_out_arcsec:.1f} arcsec is ruled out.")
FLAG_SOURCES = {
    "odd_even": "From {diagnostics_source}.",
    "secondary": "At phase {secondary_phase:.2f}, from {diagnostics_source}.",
    "off_target": "The offset is {centroid_offset_arcsec:.1f} arcsec, from {centroid_source}.",
}


@dataclass(frozen=True, slots=True)
class Trace:
    """A series, with the names of the columns that hold its error bars and a depth to draw as a level."""

    column: str
    label: str = ""
    colour: str = "blue"
    line: bool = False
    errors: str = ""
    depth: str = ""


@dataclass(frozen=True, slots=True)
class Panel:
    """One plot. `x` is a key of `X_LABELS`; for time, the column `times` holds it.

    A `split` panel's trace is several single transits, one after another. With `marks`, transits and dumps are marked.
    """

    title: str
    x: Literal["time", "phase", "hours", "bin"]
    y_label: str
    traces: tuple[Trace, ...]
    notes: tuple[str, ...] = ()
    times: str = "plot_time_btjd"
    split: bool = False
    marks: bool = False


def _binned(name: str, label: str = "", colour: str = "blue", *, depth: str = "") -> Trace:
    return Trace(f"plot_{name}_ppm", label, colour, errors=f"plot_{name}_err_ppm", depth=depth)


PANELS = (
    Panel("Light curve", "time", "ppm", (Trace("plot_flux_ppm"),), marks=True),
    Panel(
        "Transit times",
        "time",
        "minutes late",
        (Trace("plot_timing_minutes", errors="plot_timing_err_minutes"),),
        ("They depart from a constant period by {timing_variation_sigma:.1f} sigma.",),
        times="plot_timing_btjd",
    ),
    Panel("Transit", "hours", "ppm", (_binned("local", "data"), Trace("plot_model_ppm", "model", "orange", line=True))),
    Panel("Whole orbit", "phase", "ppm", (_binned("global"),)),
    Panel(
        "Odd and even",
        "hours",
        "ppm",
        (
            _binned("odd", "odd", depth="plot_odd_depth_ppm"),
            _binned("even", "even", "orange", depth="plot_even_depth_ppm"),
        ),
        (
            "In this light curve: odd {plot_odd_depth_ppm:.0f} ± {plot_odd_depth_err_ppm:.0f}, "
            "even {plot_even_depth_ppm:.0f} ± {plot_even_depth_err_ppm:.0f} ppm.",
            _ODD_EVEN_FLAG,
        ),
    ),
    Panel(
        "Secondary",
        "hours",
        "ppm",
        (_binned("secondary"),),
        ("This light curve at phase {plot_secondary_phase:.2f}.", _SECONDARY_FLAG),
    ),
    Panel(
        "Another dip",
        "hours",
        "ppm",
        (_binned("other_dip"),),
        ("This light curve's strongest: MES {plot_other_dip_mes:.1f} at phase {plot_other_dip_phase:.2f}. No flag.",),
    ),
    Panel(
        "Centroid of this light curve",
        "hours",
        "0.001 pixel",
        (Trace("plot_centroid_mpix", errors="plot_centroid_err_mpix"),),
        OFFSET_NOTES,
    ),
    Panel("Single transits", "hours", "ppm, set apart", (Trace("plot_transits_ppm"),), split=True),
    *(
        Panel(f"Input: {name.replace('_', ' ')}", "bin", "normalised", (Trace(name, "", "ink", line=True),))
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
