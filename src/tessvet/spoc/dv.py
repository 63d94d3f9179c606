"""Data Validation products: the time series (`_dvt.fits`) and the results (`_dvr.xml`)."""

import re
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import LightCurve, Star
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.limits import FIRST_BTJD, LAST_BTJD, MAX_COUNT, MAX_RELATIVE_FLUX, MAX_XML_ITEMS
from tessvet.errors import InputError
from tessvet.spoc.fits import BinaryTable, Header, read_fits
from tessvet.spoc.lightcurve import make_curve, star_of, tic_of, with_provenance
from tessvet.spoc.names import SearchRun, parse_product_name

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


@dataclass(frozen=True, slots=True)
class DvTce:
    """One TCE in a DV file. `values` holds what DV measured, under the names of the stored columns."""

    number: int
    ephemeris: Ephemeris
    converged: bool
    values: dict[str, float]
    table: BinaryTable | None = None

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
    """One star's results from one search run. `statistics` is there when they came from a time series."""

    name: str
    tic_id: int
    run: SearchRun
    pipeline_run: int | None
    star: Star
    tces: list[DvTce]
    primary: Header | None = None
    statistics: BinaryTable | None = None

    @property
    def is_simulated(self) -> bool:
        return self.primary is not None and self.primary.text("SIMDATA") == "T"

    def without_file(self) -> "DvReport":
        """A copy that holds only the columns in use, about a fifth of the file, so that the file can be freed."""
        tces = [replace(tce, table=tce.table and tce.table.copy_of("TIME", *SERIES_NAMES)) for tce in self.tces]
        statistics = self.statistics and self.statistics.copy_of("TIME", "PDCSAP_FLUX", "QUALITY")
        return replace(self, tces=tces, statistics=statistics)

    def pdc_curve(self) -> LightCurve | None:
        """The PDC flux that the search started from. It has no centroids."""
        table = self.statistics
        if table is None or self.primary is None or not {"TIME", "PDCSAP_FLUX"} <= table.columns.keys():
            return None
        time, flux, quality = table.floats("TIME"), table.floats("PDCSAP_FLUX"), table.columns.get("QUALITY")
        try:
            curve = make_curve(self.tic_id, self.name, time, flux, quality, lambda _: None, self.star)
        except InputError:
            return None
        curve = with_provenance(curve, self.primary)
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
    if not values.get("transit_count", 0.0).is_integer():
        del values["transit_count"]
    return DvTce(number, ephemeris, converged, values, table)


def read_dv_xml(data: bytes, name: str) -> DvReport:
    if data.count(b"<") + data.count(b"=") > MAX_XML_ITEMS:
        raise InputError(name, f"is over the limit of {MAX_XML_ITEMS:,} XML tags and attributes")
    try:
        root = ElementTree.fromstring(data)
        tces = [_xml_tce(results) for results in root.iterfind("{*}planetResults")]
        tic_id = int(root.attrib["ticId"])
        nodes = {column: root.find(f"{{*}}{tag}") for column, tag in _XML_STAR.items()}
        measured = {c: n for c, n in nodes.items() if n is not None and n.get("provenance") not in ("Solar", "Unknown")}
        star = Star(**{column: float(node.attrib["value"]) for column, node in measured.items()})
    except (ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise InputError(name, f"is cut off or damaged, or is not DV's XML ({error})") from None
    return DvReport(name, tic_id, *_runs(name, root.get("sectorsObserved", ""), None), star, tces)


def _xml_tce(results: Element) -> DvTce:
    fit = results.findall("{*}allTransitsFit")[0]
    converged = fit.get("fullConvergence") == "true"
    parameters = {node.get("name"): node.attrib for node in fit.iterfind("{*}modelParameters/{*}modelParameter")}
    if not converged:
        found = results.findall("{*}planetCandidate")[0].attrib
        period, epoch, hours = (
            found[k] for k in ("orbitalPeriodInDays", "epochTjd", "trialTransitPulseDurationInHours")
        )
        return DvTce(
            int(results.attrib["planetNumber"]), Ephemeris(float(period), float(epoch), float(hours) / 24), False, {}
        )
    period_days, epoch_btjd, duration_hours, depth_ppm = (float(parameters[n]["value"]) for n in _XML_ERRORS.values())
    errors = {column: float(parameters[parameter]["uncertainty"]) for column, parameter in _XML_ERRORS.items()}
    values = _measured(errors | {"depth_ppm": depth_ppm})
    ephemeris = Ephemeris(period_days, epoch_btjd, duration_hours / 24)
    return DvTce(int(results.attrib["planetNumber"]), ephemeris, True, values)


def _measured(values: dict[str, float]) -> dict[str, float]:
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
