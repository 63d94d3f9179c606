"""The catalogue as text: CSV, ECSV with units, and a target list for the Tapir transit finder."""

import json
import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tessvet.catalogue.columns import CATALOGUE
from tessvet.catalogue.timing import Schedules
from tessvet.labels.rows import read_rows
from tessvet.schema import FLAG, INTEGER, REAL, TEXT

# A spreadsheet runs a cell that starts like this, unless it gets an apostrophe. Apostrophes already there count, so
# that taking one off again gives back the text.
FORMULA_START = r"'*\s*[=+\-@]"
TAPIR_HEADER = "name,RA,Dec,vmag,epoch,epoch_uncertainty,period,period_uncertainty,duration,comments,depth"
_ECSV_TYPES = {TEXT: "string", INTEGER: "int64", REAL: "float64", FLAG: "bool"}
# astropy has no unit called ppm unless its CDS units are enabled, but it reads and converts the scale.
_ECSV_UNITS = {"ppm": "1e-06"}


@dataclass(frozen=True, slots=True)
class _Target:
    """The columns of a target list."""

    tce_id: str
    simulated: bool | None
    p_planet: float | None
    flags: str | None
    known_id: str | None
    ra_deg: float | None
    dec_deg: float | None
    tess_mag: float | None
    period_days: float | None
    period_err_days: float | None
    duration_hours: float | None
    depth_ppm: float | None
    observing_date: str | None
    timing_error_minutes: float | None


def csv_bytes(table: pa.Table) -> bytes:
    """A table as CSV: one line a row, numbers at full precision, and no text that a spreadsheet takes for a formula."""
    columns = []
    for values in table.columns:
        if values.type == TEXT:
            distinct = values.combine_chunks().dictionary_encode()
            texts = pc.replace_substring_regex(distinct.dictionary, r"[\p{Cc}\p{Zl}\p{Zp}]+", " ")
            values = pc.replace_substring_regex(texts, f"^({FORMULA_START})", r"'\1").take(distinct.indices)
        elif values.type == FLAG:
            values = pc.if_else(values, "True", "False")  # the only spelling that ECSV allows
        columns.append(values)
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns, names=table.column_names), sink)
    return bytes(sink.getvalue())


def ecsv_header() -> bytes:
    """The header that turns the catalogue's CSV into ECSV. It is YAML, of which JSON is a part."""
    lines = ["%ECSV 1.0", "---", "meta: {generator: tessvet}", "delimiter: ','", "datatype:"]
    for field in CATALOGUE:
        unit, description = (field.metadata[key].decode() for key in (b"unit", b"description"))
        entry = {"name": field.name, "datatype": _ECSV_TYPES[field.type], "description": description}
        lines.append("- " + json.dumps(entry | ({"unit": _ECSV_UNITS.get(unit, unit)} if unit else {})))
    return "".join(f"# {line}\n" for line in lines).encode()


def tapir_list(targets: pa.Table) -> bytes:
    """A Tapir target list of the targets that have a position and a period."""
    schedules = Schedules.of(targets)
    ephemerides = np.column_stack(
        [schedules.epoch_bjd, schedules.epoch_err_days, schedules.period_days, schedules.period_err_days]
    )
    lines = [
        _tapir_line(tce, tce.ra_deg, tce.dec_deg, ephemeris)
        for tce, ephemeris in zip(read_rows(targets, _Target), ephemerides.tolist(), strict=True)
        if tce.ra_deg is not None and tce.dec_deg is not None and tce.period_days
    ]
    return "\n".join([TAPIR_HEADER, *lines, ""]).encode()


def _tapir_line(tce: _Target, ra_deg: float, dec_deg: float, ephemeris: list[float]) -> str:
    comments = [
        "tessvet",
        tce.simulated and "SIMULATED",
        tce.p_planet is not None and f"score {tce.p_planet:.2f}",
        tce.flags and "flags " + tce.flags.replace(";", ""),
        tce.known_id and "".join(mark for mark in tce.known_id if mark.isalnum() or mark in ".-"),
        tce.timing_error_minutes and f"timing {tce.timing_error_minutes:.0f} min on {tce.observing_date}",
        tce.period_err_days is None and "ephemeris errors unknown",
        "vmag is the TESS magnitude",
    ]
    cells = [
        f"TIC {tce.tce_id}",
        _sexagesimal(ra_deg / 15, decimals=2, wrap=24),
        "-" * (dec_deg < 0) + _sexagesimal(abs(dec_deg), decimals=1, wrap=360),
        tce.tess_mag and round(tce.tess_mag, 2),
        *(None if math.isnan(value) else value for value in ephemeris),
        tce.duration_hours and round(tce.duration_hours, 4),
        "; ".join(str(comment) for comment in comments if comment),
        tce.depth_ppm and round(tce.depth_ppm / 1000, 4),
    ]
    return ",".join("" if cell is None else str(cell) for cell in cells)


def _sexagesimal(value: float, *, decimals: int, wrap: int) -> str:
    """Hours or degrees as `12:34:56.7`. It is rounded before it is split, so 59.999 seconds carry into the minutes."""
    minutes, seconds = divmod(round(value * 3600, decimals) % (wrap * 3600), 60)
    return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:0{decimals + 3}.{decimals}f}"
