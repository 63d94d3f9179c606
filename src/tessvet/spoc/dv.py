"""Data Validation products: the time series (`_dvt.fits`) and the results (`_dvr.xml`)."""

import io
import re
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import LightCurve, Star
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.limits import FIRST_BTJD, LAST_BTJD, MAX_COUNT, MAX_RELATIVE_FLUX, MAX_XML_ITEMS
from tessvet.errors import InputError
from tessvet.spoc.dv_pixels import DifferenceImages, read_difference_images
from tessvet.spoc.dv_table import attribute_number, parameter_path, read_dv_table
from tessvet.spoc.fits import BinaryTable, Header, read_fits
from tessvet.spoc.lightcurve import read_pdc_table, star_of, tic_of
from tessvet.spoc.names import SearchRun, parse_product_name
from tessvet.spoc.tce_columns import DIAGNOSTIC_NAMES, FIT_NAMES, Columns, table_columns
from tessvet.spoc.tce_table import TceTable

# What is known of one TCE, by the name of the stored column.
Values = dict[str, float | str]

SERIES_NAMES = ("LC_DETREND", "LC_INIT")
SEARCH_KEYWORDS = {"depth_ppm": "TDEPTH", "mes": "MAXMES", "ses": "MAXSES", "transit_count": "NTRANS"}
FIT_KEYWORDS = {
    "snr": "TSNR",
    "ingress_hours": "INDUR",
    "impact": "IMPACT",
    "a_over_rstar": "DRRATIO",
    "radius_ratio": "RADRATIO",
    "planet_radius_rearth": "PRADIUS",
}
_XML_ERRORS = {
    "period_err_days": "orbitalPeriodDays",
    "epoch_err_days": "transitEpochBtjd",
    "duration_err_hours": "transitDurationHours",
    "depth_err_ppm": "transitDepthPpm",
}
_XML_STAR = {"ra_deg": "raDegrees", "dec_deg": "decDegrees", "tess_mag": "tessMag", "teff_k": "effectiveTemp"}
_XML_STAR |= {"star_radius_rsun": "radius", "logg": "log10SurfaceGravity", "metallicity": "log10Metallicity"}
_XML_STAR |= {"pm_ra_mas_yr": "pmRa", "pm_dec_mas_yr": "pmDec"}
_XML_QUALITY = "centroidResults/differenceImageMotionResults/summaryQualityMetric", "fractionOfGoodMetrics"
_XML_COLUMNS = (
    *("mes", "transit_count", *FIT_NAMES, *DIAGNOSTIC_NAMES),
    *("odd_even_sigma", "secondary_phase", "centroid_offset_sigma", "centroid_source", "diagnostics_source"),
)


@dataclass(frozen=True, slots=True)
class DvTce:
    """One TCE in a DV file. `values` holds what DV measured, under the names of the stored columns."""

    number: int
    ephemeris: Ephemeris
    converged: bool
    values: Values
    table: BinaryTable | None = None
    images: DifferenceImages | None = None

    @property
    def pixel_values(self) -> Values:
        """The values that say which star dims. They hold for the signal, whoever fitted its ephemeris."""
        return {name: value for name, value in self.values.items() if name.startswith(("centroid_", "ghost_"))}

    def series(self) -> tuple[str, FloatArray, FloatArray] | None:
        """Name, times and relative flux of LC_DETREND, or else of LC_INIT."""
        if self.table is None or "TIME" not in self.table.columns:
            return None
        time_btjd = self.table.floats("TIME")
        for name in SERIES_NAMES:
            if name in self.table.columns:
                flux = self.table.floats(name)
                good = (np.abs(flux) < MAX_RELATIVE_FLUX) & (time_btjd > FIRST_BTJD) & (time_btjd < LAST_BTJD)
                if good.any():
                    return name, time_btjd[good], flux[good]
        return None


@dataclass(frozen=True, slots=True)
class DvReport:
    """One star's results from one search run. A time series has `statistics`, and an XML file has `table`."""

    name: str
    tic_id: int
    run: SearchRun
    pipeline_run: int | None
    star: Star
    tces: list[DvTce]
    primary: Header | None = None
    statistics: BinaryTable | None = None
    table: TceTable | None = None
    simulated: bool = False

    @property
    def is_simulated(self) -> bool:
        return self.simulated or (self.primary is not None and self.primary.text("SIMDATA") == "T")

    def without_file(self) -> DvReport:
        """A copy that holds only the columns in use, about a fifth of the file, so that the file can be freed."""
        tces = [replace(tce, table=tce.table and tce.table.copy_of("TIME", *SERIES_NAMES)) for tce in self.tces]
        statistics = self.statistics and self.statistics.copy_of("TIME", "PDCSAP_FLUX", "QUALITY")
        return replace(self, tces=tces, statistics=statistics)

    def pdc_curve(self) -> LightCurve | None:
        """The PDC flux that the search started from. It has no centroids."""
        table = self.statistics
        if table is None or self.primary is None or not {"TIME", "PDCSAP_FLUX"} <= table.columns.keys():
            return None
        try:
            curve = read_pdc_table(self.primary, table, self.name, self.tic_id)
        except InputError:
            return None
        return replace(curve, sectors=_sectors(self.primary.text("SECTORS")) or curve.sectors)


def read_dv_series(data: bytes, name: str) -> DvReport:
    primary, tables = read_fits(data, name)
    by_name = {table.header.text("EXTNAME").upper(): table for table in tables}
    tces = [_series_tce(int(key[4:]), table) for key, table in by_name.items() if re.fullmatch(r"TCE_\d{1,3}", key)]
    if not tces or len(tces) < (primary.integer("NUMTCES") or 0):
        raise InputError(name, f"is cut off: it holds {len(tces)} of its {primary.text('NUMTCES') or 'stated'} TCEs")
    run, pipeline_run = _runs(name, primary.text("SECTORS"), primary.integer("SECTOR"))
    star = star_of(primary)
    return DvReport(name, tic_of(primary, name), run, pipeline_run, star, tces, primary, by_name.get("STATISTICS"))


def _series_tce(number: int, table: BinaryTable) -> DvTce:
    header = table.header
    ephemeris = Ephemeris(header.number("TPERIOD"), header.number("TEPOCH"), header.number("TDUR") / 24)
    # After a failed fit the fit's keywords are blank or placeholders.
    converged = header.number("TSNR") > 0 and header.text("CONVRGE") != "F"
    keywords = SEARCH_KEYWORDS | (FIT_KEYWORDS if converged else {})
    values = _measured({column: header.number(keyword) for column, keyword in keywords.items()})
    if not float(values.get("transit_count", 0)).is_integer():
        del values["transit_count"]
    return DvTce(number, ephemeris, converged, values, table)


def read_dv_xml(data: bytes, name: str) -> DvReport:
    if len(data) > MAX_XML_ITEMS and data.count(b"<") + data.count(b"=") > MAX_XML_ITEMS:
        raise InputError(name, f"is over the limit of {MAX_XML_ITEMS:,} XML tags and attributes")
    try:
        root = _parse_xml(data)
        tic_id = int(root.attrib["ticId"])
        run, pipeline_run = _runs(name, root.get("sectorsObserved", ""), None)
        table = read_dv_table(root, name, run)
        rows = _rows_of(table_columns(table))
        tces = list(map(_xml_tce, root.findall("planetResults"), rows, strict=True))
        nodes = {column: root.find(tag) for column, tag in _XML_STAR.items()}
        measured = {c: n for c, n in nodes.items() if n is not None and n.get("provenance") not in ("Solar", "Unknown")}
        star = Star(**{column: float(node.attrib["value"]) for column, node in measured.items()})
    except (ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise InputError(name, f"is cut off or damaged, or is not DV's XML ({error})") from None
    return DvReport(name, tic_id, run, pipeline_run, star, tces, table=table, simulated=root.get("simData") == "true")


def _parse_xml(data: bytes) -> Element:
    """The tree, with plain tags. Only the start, where entities would be declared, needs the slow and safe parser."""
    next(iterparse(io.BytesIO(data), ["start"], forbid_dtd=True))
    root = fromstring(data)
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
    return root


def _xml_tce(results: Element, row: Values) -> DvTce:
    """A TCE from its element and from the catalogue columns that its row of the table gives."""
    values = {column: row[column] for column in _XML_COLUMNS if column in row}
    if "diagnostics_source" in values:
        values["diagnostics_source"] = "dv_xml"
    if "transit_count" in values:
        values["transit_count"] = int(values["transit_count"])
    if row.get("star_source") == "solar":
        values["star_source"] = "solar"
    if "centroid_offset_arcsec" in values and (quality := attribute_number(results, *_XML_QUALITY)) >= 0:
        values["centroid_quality"] = quality
    if converged := bool(row.get("fit_converged")):
        errors = {c: attribute_number(results, parameter_path(name), "uncertainty") for c, name in _XML_ERRORS.items()}
        values |= _measured(errors | {"depth_ppm": float(row.get("depth_ppm", 0))})
    ephemeris = Ephemeris(float(row["period_days"]), float(row["epoch_btjd"]), float(row["duration_hours"]) / 24)
    return DvTce(int(row["tce_number"]), ephemeris, converged, values, images=read_difference_images(results))


def _rows_of(columns: Columns) -> list[Values]:
    """Each row's known values."""
    lists = [np.asarray(values, object).tolist() for values in columns.values()]
    return [
        {name: value for name, value in zip(columns, row, strict=True) if value is not None and value == value}
        for row in zip(*lists, strict=True)
    ]


def _measured(values: dict[str, float]) -> Values:
    return {column: value for column, value in values.items() if 0 < value < MAX_COUNT}


def _sectors(bits: str) -> tuple[int, ...]:
    return tuple(index for index, bit in enumerate(bits) if bit == "1")


def _runs(name: str, sector_bits: str, sector: int | None) -> tuple[SearchRun, int | None]:
    """The search run and SPOC's run number. A renamed file tells only the sectors in which its star was seen."""
    if product := parse_product_name(name):
        return product.run, product.pipeline_run
    sectors = _sectors(sector_bits) or ((sector,) if sector and 0 < sector < 10_000 else ())
    if not sectors:
        raise InputError(name, "does not say which sectors it covers")
    return SearchRun(sectors[0], sectors[-1]), None
