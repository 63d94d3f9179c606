"""The catalogue's columns, and the dictionary that is generated from them."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tessvet import schema
from tessvet.catalogue.flag_rules import FLAG_RULES
from tessvet.core.arrays import FloatArray
from tessvet.core.tables import conform
from tessvet.labels.known import KNOWN_COLUMNS
from tessvet.schema import FLAG, INTEGER, REAL, TEXT, column

TRIAGE = [
    column("rank", INTEGER, "Place by p_planet, from 1; empty when not scored"),
    column("tier", TEXT, "clean or flagged (likely planets), binary, other, or unscored"),
    column(
        "new_candidate",
        FLAG,
        "A likely planet that matches nothing known; empty if not checked, or the TOI list is older than the data",
    ),
    column(
        "follow_up_rank",
        INTEGER,
        "Place among likely planets: clean first, then bright, small and cool; unknown magnitudes last",
    ),
    column("flags", TEXT, "The flags that failed, separated by semicolons"),
    column("verdict", TEXT, "The vetters' label for this signal, from the verdict files; unclear where it is disputed"),
    column("verdict_note", TEXT, "The vetter's note"),
    column("verdict_by", TEXT, "Each vetter's label, as in Ana: planet; Ben: binary"),
    column("verdict_disputed", FLAG, "Whether vetters gave different labels without seeing each other's"),
]
FLAGS = [
    *(column(rule.column, TEXT, f"pass, fail or not_measured. Fails if {rule.fails_if}") for rule in FLAG_RULES),
    column("related_tces", TEXT, "The TCEs behind the same_period and other_star flags, separated by semicolons"),
    column(
        "centroid_ruled_out_arcsec",
        REAL,
        "A source farther than this from the target is ruled out: the offset plus three sigma",
        "arcsec",
    ),
]
HISTORY = [
    column(
        "signal_id", TEXT, "One id for one signal across sectors and reruns: star, period and epoch when first seen"
    ),
    column("signal_run_count", INTEGER, "Search runs that found this signal"),
    column("signal_first_sector", INTEGER, "Last sector of the earliest of them"),
    column("signal_history", TEXT, "Each of them with its p_planet, as in S1 0.98; S1-13 0.99"),
]
TIMING = [
    column("epoch_bjd_tdb", REAL, "The epoch as a full barycentric Julian date", "d"),
    column("timing_error_1yr_minutes", REAL, "Error of a transit time predicted a year after the epoch", "min"),
    column("observing_date", TEXT, "The date chosen for the next two columns; empty if none was"),
    column("next_transit_bjd_tdb", REAL, "First mid-transit from that date on", "d"),
    column("timing_error_minutes", REAL, "Its error; empty where the ephemeris has no errors", "min"),
    column("best_epoch_btjd", REAL, "The mid-transit that the ephemeris knows best; timing errors grow from it", "d"),
    column("best_epoch_err_days", REAL, "Its error", "d"),
    column("ephemeris_disagreement_sigma", REAL, "The largest disagreement between the sources of the ephemeris"),
    column("ephemeris_note", TEXT, "Which sources disagree or were left out, and what the errors rest on"),
    column(
        "run_period_days",
        REAL,
        "The period from this row's own files; empty where no better ephemeris was looked for",
        "d",
    ),
    column("run_period_err_days", REAL, "Its error", "d"),
    column("run_epoch_btjd", REAL, "The epoch from this row's own files", "d"),
    column("run_epoch_err_days", REAL, "Its error", "d"),
    column("run_ephemeris_source", TEXT, "Their source"),
]
LINKS = [
    column("exofop_url", TEXT, "The star's page at ExoFOP"),
    column("dv_summary_url", TEXT, "SPOC's one-page summary of the TCE; needs the DV file's name"),
    column("dv_mini_report_url", TEXT, "SPOC's short report on the star"),
    column("dv_report_url", TEXT, "SPOC's full report on the star"),
]
STAR_SOURCES = [
    column("star_filled_from", TEXT, "The values that the row's own files lack, each with the TCE or list that gave it")
]
SOFTWARE = [column("tessvet_version", TEXT, "The release that wrote the row")]

GROUPS = {
    "Identity": schema.IDENTITY,
    "Scores": schema.SCORES,
    "Triage": TRIAGE,
    "Known objects": KNOWN_COLUMNS,
    "History": HISTORY,
    "Signal": schema.SIGNAL,
    "Timing": TIMING,
    "Star": [*schema.STAR, *STAR_SOURCES],
    "Flags": FLAGS,
    "Diagnostics": schema.DIAGNOSTICS,
    "Provenance": [*schema.PROVENANCE, *SOFTWARE],
    "Links": LINKS,
}
CATALOGUE = schema.stored_schema("catalogue", [field for fields in GROUPS.values() for field in fields])
_TYPE_NAMES = {TEXT: "text", INTEGER: "integer", REAL: "real", FLAG: "true or false"}


def as_catalogue(table: pa.Table) -> pa.Table:
    """The catalogue's columns from any table: others are dropped, absent ones are empty, and so is NaN."""
    columns = [
        pc.if_else(pc.is_finite(values), values, None) if values.type == REAL else values
        for values in conform(table, CATALOGUE).columns
    ]
    return pa.Table.from_arrays(columns, schema=CATALOGUE)


def filled(catalogue: pa.Table, columns: Mapping[str, object]) -> pa.Table:
    """The catalogue with some columns replaced, by lists, Arrow arrays or NumPy arrays in which NaN means empty."""
    for name, values in columns.items():
        field = CATALOGUE.field(name)
        if not isinstance(values, pa.Array | pa.ChunkedArray):
            values = pa.array(values, field.type, from_pandas=True)
        catalogue = catalogue.set_column(CATALOGUE.get_field_index(name), field, values)
    return catalogue


def numbers(table: pa.Table, name: str) -> FloatArray:
    """A numeric or boolean column as float64, with NaN where it is empty."""
    return np.asarray(table[name].cast(REAL).to_numpy())


def dictionary() -> list[dict[str, str]]:
    """One entry for each column, in the catalogue's order."""
    return [
        {
            "column": field.name,
            "group": group,
            "type": _TYPE_NAMES[field.type],
            "unit": field.metadata[b"unit"].decode(),
            "description": field.metadata[b"description"].decode(),
        }
        for group, fields in GROUPS.items()
        for field in fields
    ]


def dictionary_markdown() -> str:
    """The text of docs/columns.md."""
    lines = [
        "# Catalogue columns",
        "",
        "`catalogue.parquet`, `catalogue.csv`, `catalogue.ecsv` and the table that `tessvet.classify` returns all have",
        "these columns. A missing value is empty, never 0 or -1. Errors are one sigma.",
        "",
        "This page is generated from the schema: `python -m tessvet.catalogue.columns > docs/columns.md`.",
    ]
    entries = dictionary()
    for group in GROUPS:
        lines += ["", f"## {group}", "", "| Column | Type | Unit | Meaning |", "|---|---|---|---|"]
        row = "| `{column}` | {type} | {unit} | {description} |"
        lines += [row.format_map(entry) for entry in entries if entry["group"] == group]
    return "\n".join(lines)


if __name__ == "__main__":
    print(dictionary_markdown())
