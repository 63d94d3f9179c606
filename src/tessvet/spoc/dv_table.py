"""A DV XML file as the rows that MAST's TCE table would have for it. MAST makes that table from these files."""

import math
from xml.etree.ElementTree import Element

import numpy as np

from tessvet.spoc.names import SearchRun
from tessvet.spoc.tce_table import TceTable, numeric_columns

# The name of a transit fit's parameter, by the ending of its column.
_PARAMETERS = {
    "period": "orbitalPeriodDays",
    "time0bt": "transitEpochBtjd",
    "duration": "transitDurationHours",
    "ingress": "transitIngressTimeHours",
    "depth": "transitDepthPpm",
    "ror": "ratioPlanetRadiusToStarRadius",
    "dor": "ratioSemiMajorAxisToStarRadius",
    "impact": "minImpactParameter",
    "incl": "inclinationDegrees",
    "prad": "planetRadiusEarthRadii",
    "sma": "semiMajorAxisAu",
    "eqt": "equilibriumTempKelvin",
    "insol": "effectiveStellarFlux",
}
_FITS = {"tce": "allTransitsFit", "tcet": "trapezoidalFit"}
_FIT_ATTRIBUTES = {"model_snr": "modelFitSnr", "model_chisq": "modelChiSquare", "model_dof": "modelDegreesOfFreedom"}
# For each path below `planetResults`, the attribute of each column.
_ATTRIBUTES = {
    "planetCandidate": {
        "tce_num_transits": "observedTransitCount",
        "tce_max_mult_ev": "maxMultipleEventSigma",
        "tce_max_sngle_ev": "maxSingleEventSigma",
        "tce_robstat": "robustStatistic",
        "tce_chisq2": "chiSquare2",
        "tce_dof2": "chiSquareDof2",
        "tce_chisqgof": "chiSquareGof",
        "tce_chisqgofdof": "chiSquareGofDof",
    },
    "planetCandidate/weakSecondary": {
        "tce_ws_maxmes": "maxMes",
        "tce_ws_maxmesd": "maxMesPhaseInDays",
        "tce_ws_minmes": "minMes",
        "tce_ws_minmesd": "minMesPhaseInDays",
        "tce_ws_mesmedian": "medianMes",
        "tce_ws_mesmad": "mesMad",
        "wst_robstat": "robustStatistic",
    },
    "bootstrapResults": {
        "boot_fap": "significance",
        "boot_mesthresh": "bootstrapThresholdForDesiredPfa",
        "boot_mesmean": "mesMean",
        "boot_messtd": "mesStd",
        "bootstrap_transit_count": "transitCount",
    },
}
# The elements below `planetResults` that hold a `value` and may hold an `uncertainty`.
_MEASUREMENTS = {
    "wst_depth": "planetCandidate/weakSecondary/depthPpm",
    "tce_bin_oedp_stat": "binaryDiscriminationResults/oddEvenTransitDepthComparisonStatistic",
    "tce_bin_spc_stat": "binaryDiscriminationResults/shorterPeriodComparisonStatistic",
    "tce_bin_lpc_stat": "binaryDiscriminationResults/longerPeriodComparisonStatistic",
    "tce_albedo": "secondaryEventResults/planetParameters/geometricAlbedo",
    "tce_ptemp": "secondaryEventResults/planetParameters/planetEffectiveTemp",
    "tce_albedo_stat": "secondaryEventResults/comparisonTests/albedoComparisonStatistic",
    "tce_ptemp_stat": "secondaryEventResults/comparisonTests/tempComparisonStatistic",
    "tce_cap_stat": "ghostDiagnosticResults/coreApertureCorrelationStatistic",
    "tce_hap_stat": "ghostDiagnosticResults/haloApertureCorrelationStatistic",
    **{
        f"tce_{origin}_m{axis.lower()}": f"centroidResults/differenceImageMotionResults/{tag}/mean{axis}Offset"
        for origin, tag in (("dicco", "msControlCentroidOffsets"), ("ditco", "msTicCentroidOffsets"))
        for axis in ("Ra", "Dec", "Sky")
    },
}
_STELLAR = {
    "tce_steff": "effectiveTemp",
    "tce_slogg": "log10SurfaceGravity",
    "tce_smet": "log10Metallicity",
    "tce_sradius": "radius",
    "tce_sdensity": "stellarDensity",
}


def read_dv_table(root: Element, name: str, run: SearchRun) -> TceTable:
    """One row for each `planetResults`, in the file's order. Damage raises ValueError or LookupError."""
    results = root.findall("planetResults")
    star = {"tce_ntoi": attribute_number(root, ".", "planetCandidateCount")}
    for column, tag in _STELLAR.items():
        star |= _measurement(root, tag, column)
    rows = [star | _row(node) for node in results]
    if not rows:
        raise ValueError("it holds no TCE")
    raw = {column: np.array([row[column] for row in rows]) for column in rows[0]}
    for column, tag in _STELLAR.items():
        raw[f"{column}_assumed"] = np.full(len(rows), _equals(root, tag, "provenance", "Solar"))
    for prefix, tag in _FITS.items():
        raw[f"{prefix}_full_conv"] = np.array([_equals(node, tag, "fullConvergence", "true") for node in results])
    numbers = [int(node.attrib["planetNumber"]) for node in results]
    tic_id = int(root.attrib["ticId"])
    if not all(0 < tce_number < 1000 for tce_number in numbers) or not 0 < tic_id < 10**16:
        raise ValueError("a TCE's or the star's number is impossible")
    columns = numeric_columns(raw, len(rows))
    return TceTable(name, run, "", False, np.full(len(rows), tic_id), np.array(numbers, int), columns)


def attribute_number(parent: Element, path: str, attribute: str) -> float:
    """A numeric attribute of the element at a path of tags; NaN if there is none."""
    node = _find(parent, path)
    return math.nan if node is None else float(node.get(attribute, "nan"))


def parameter_path(name: str, fit: str = _FITS["tce"]) -> str:
    return f"{fit}/modelParameters/modelParameter[@name='{name}']"


def _row(results: Element) -> dict[str, float]:
    row = {}
    for prefix, fit in _FITS.items():
        for ending, parameter in _PARAMETERS.items():
            row[f"{prefix}_{ending}"] = attribute_number(results, parameter_path(parameter, fit), "value")
        row |= {f"{prefix}_{ending}": attribute_number(results, fit, name) for ending, name in _FIT_ATTRIBUTES.items()}
    for path, attributes in _ATTRIBUTES.items():
        row |= {column: attribute_number(results, path, attribute) for column, attribute in attributes.items()}
    for column, path in _MEASUREMENTS.items():
        row |= _measurement(results, path, column)
    if _equals(results, _FITS["tce"], "fullConvergence", "true") != 1:
        # The table then has the search's ephemeris too.
        found = {"period": "orbitalPeriodInDays", "time0bt": "epochTjd", "duration": "trialTransitPulseDurationInHours"}
        row |= {f"tce_{ending}": attribute_number(results, "planetCandidate", name) for ending, name in found.items()}
    if math.isnan(row["tce_period"] + row["tce_time0bt"] + row["tce_duration"]):
        raise ValueError("a TCE has no ephemeris")
    return row


def _measurement(parent: Element, path: str, column: str) -> dict[str, float]:
    return {
        column: attribute_number(parent, path, "value"),
        f"{column}_err": attribute_number(parent, path, "uncertainty"),
    }


def _equals(parent: Element, path: str, attribute: str, text: str) -> float:
    """1 or 0, or NaN if there is no such element."""
    node = _find(parent, path)
    return math.nan if node is None else float(node.get(attribute) == text)


def _find(parent: Element, path: str) -> Element | None:
    """Follow a path tag by tag, since ElementTree finds a plain tag in C and a path in Python."""
    node: Element | None = parent
    for step in path.split("/"):
        node = None if node is None else node.find(step)
    return node
