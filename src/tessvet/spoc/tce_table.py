"""MAST's `_dvr-tcestats.csv`, in its 29-, 123- and 129-column layouts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.constants import DV_SOLAR_TEFF_K, SOLAR_LOGG
from tessvet.core.ephemeris import as_btjd
from tessvet.core.limits import MAX_COUNT, MAX_VALUE
from tessvet.errors import InputError
from tessvet.spoc.names import SearchRun, parse_product_name, run_in_name
from tessvet.spoc.tce_losses import lost_columns
from tessvet.spoc.text_table import TIC_NAMES, TextTable, read_text_table

# Current name, and the name in the 29-column layout of 2018 and 2019.
_OLD_NAMES = {
    "tce_plnt_num": "planetNumber",
    "tce_ntoi": "planetCandidateCount",
    "tce_period": "orbitalPeriodDays",
    "tce_time0bt": "transitEpochBtjd",
    "tce_duration": "transitDurationHours",
    "tce_ingress": "transitIngressTimeHours",
    "tce_depth": "transitDepthPpm",
    "tce_ror": "ratioPlanetRadiusToStarRadius",
    "tce_dor": "ratioSemiMajorAxisToStarRadius",
    "tce_impact": "minImpactParameter",
    "tce_prad": "planetRadiusEarthRadii",
    "tce_sma": "semiMajorAxisAu",
    "tce_eqt": "equilibriumTempKelvin",
    "tce_insol": "InsolationFlux",
    "tce_max_mult_ev": "mes",
    "tce_max_sngle_ev": "maxses",
    "tce_steff": "starTeffKelvin",
    "tce_slogg": "starLoggCgs",
    "tce_sradius": "starRadiusSolarRadii",
    "tce_ws_maxmes": "ws_mes",
    "tce_ws_maxmesd": "ws_mesphase",
    "tce_chisq2": "chiSquare2",
}
_OFFSETS = [f"tce_{origin}_m{axis}" for origin in ("dicco", "ditco") for axis in ("ra", "dec", "sky")]
# What DV writes for a star whose value the TIC lacks.
_STELLAR = {
    "tce_steff": DV_SOLAR_TEFF_K,
    "tce_slogg": SOLAR_LOGG,
    "tce_smet": 0.0,
    "tce_sradius": 1.0,
    "tce_sdensity": 1.0,
}
# The transit fit's `_err` columns are left out: in the current layouts each holds one value for the whole table.
_WITH_ERRORS = [*_OFFSETS, *_STELLAR, "tce_albedo", "tce_ptemp"]
_OTHERS = """tce_incl tce_num_transits tce_model_snr tce_model_chisq tce_model_dof tce_robstat tce_dof2 tce_chisqgofdof
    tce_chisqgof tcet_period tcet_time0bt tcet_duration tcet_ingress tcet_depth tcet_model_chisq tcet_model_dof
    wst_robstat wst_depth tce_ws_mesmedian tce_ws_mesmad tce_ws_minmes tce_ws_minmesd tce_bin_oedp_stat
    tce_bin_spc_stat tce_bin_lpc_stat tce_albedo_stat tce_ptemp_stat boot_fap boot_mesthresh boot_mesmean boot_messtd
    bootstrap_transit_count tce_cap_stat tce_hap_stat"""
_NUMERIC = list(dict.fromkeys([*_OLD_NAMES, *_WITH_ERRORS, *(f"{n}_err" for n in _WITH_ERRORS), *_OTHERS.split()]))
_UNMEASURED_IF_MINUS_ONE = """tce_model_snr tce_model_chisq tce_model_dof boot_fap boot_mesthresh boot_messtd
    bootstrap_transit_count"""
# `boot_fap` is not among these: its 0 is a probability too small to write.
_UNMEASURED_IF_ZERO = """tce_bin_oedp_stat tce_bin_spc_stat tce_bin_lpc_stat tce_albedo_stat tce_ptemp_stat tce_cap_stat
    tce_hap_stat tce_sma tce_eqt tce_insol tce_num_transits tce_ws_maxmes tce_ws_minmes wst_depth tce_steff_err
    tce_slogg_err tce_smet_err tce_sradius_err tce_sdensity_err"""
_TRUTH_VALUES = {"true": 1.0, "1": 1.0, "yes": 1.0, "false": 0.0, "0": 0.0, "no": 0.0, "": np.nan}

HEADER_NEEDS = (TIC_NAMES, *((name, _OLD_NAMES[name]) for name in ("tce_plnt_num", "tce_period", "tce_time0bt")))


@dataclass(frozen=True, slots=True)
class TceTable:
    """One search run's TCEs.

    `columns` holds float64 arrays under MAST's current names. What a layout lacks, and what the table marks as not
    measured, is NaN. `tce_full_conv` and `tcet_full_conv` are 1 or 0. `<stellar column>_assumed` is 1 where DV fell
    back on the Sun's value. `has_mast_preamble` says that the `#` lines above the header are MAST's.
    `lost` names the table model's columns that this copy no longer has; they are NaN.
    """

    name: str
    run: SearchRun
    created_date: str
    has_mast_preamble: bool
    tic_ids: IntArray
    tce_numbers: IntArray
    columns: dict[str, FloatArray]
    lost: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.tic_ids)


def read_tce_table(data: bytes, name: str) -> TceTable:
    table = read_text_table(data, name, HEADER_NEEDS, short_rows=False)
    columns = {column: table.numbers(column, _OLD_NAMES.get(column, column)) for column in _NUMERIC}
    columns["tce_time0bt"] = as_btjd(columns["tce_time0bt"])
    numbers = columns["tce_plnt_num"]
    for row in np.flatnonzero(~((numbers >= 1) & (numbers < 1000) & (numbers == np.round(numbers)))):
        cell = table.texts("tce_plnt_num", _OLD_NAMES["tce_plnt_num"])[row]
        raise table.error(row, f"the TCE number is {cell!r}, not a whole number from 1")
    for column in ("tce_full_conv", "tcet_full_conv"):
        columns[column] = _truth_values(table, column)
    tic_ids = table.tic_ids()
    lost = _lost(table, columns, len(np.unique(tic_ids)))
    columns |= {column: np.full(len(table), np.nan) for column in lost}
    for column, solar_value in _STELLAR.items():
        sources = table.texts(f"{column}_prov")
        stated = np.array([source.lower().startswith("solar") if source else np.nan for source in sources], float)
        # The 29-column layout names no sources, but a measured value is hardly ever the Sun's to the last digit.
        inferred = np.where(np.isnan(columns[column]), np.nan, columns[column] == solar_value)
        columns[f"{column}_assumed"] = np.where(np.isnan(stated), inferred, stated)
    if table.find("orbitalPeriodDays_err"):
        columns["tce_full_conv"] = (table.numbers("orbitalPeriodDays_err") != -1).astype(float)
    columns = numeric_columns(columns, len(table))
    created = re.search(r"Created Date\s*=\s*([\d-]+)", table.preamble, re.IGNORECASE)
    date = created[1] if created else ""
    return TceTable(name, _search_run(table), date, bool(created), tic_ids, numbers.astype(int), columns, lost)


def _lost(table: TextTable, columns: Mapping[str, FloatArray], star_count: int) -> tuple[str, ...]:
    """What a copy of one of MAST's tables has lost. A list of ephemerides, such as a simulation's, never had more."""
    if not table.find("lastUpdate", "tce_period_err", "tce_ws_maxmesd", "ws_mesphase", "tce_chisq2", "chiSquare2"):
        return ()
    present = [name for name in columns if table.find(name, _OLD_NAMES.get(name, name))]
    of_layout = _OLD_NAMES if table.find(_OLD_NAMES["tce_period"]) else columns
    return tuple(lost_columns(columns, of_layout=of_layout, present=present, star_count=star_count))


def numeric_columns(raw: Mapping[str, FloatArray], count: int) -> dict[str, FloatArray]:
    """Every numeric column of a `TceTable`, with NaN for what `raw` lacks or marks as not measured."""
    columns = {name: np.full(count, np.nan) for name in _NUMERIC} | {name: np.array(raw[name]) for name in raw}
    _blank_sentinels(columns)
    return columns


def _truth_values(table: TextTable, column: str) -> FloatArray:
    texts = table.texts(column)
    for row, text in enumerate(texts):
        if text.lower() not in _TRUTH_VALUES:
            raise table.error(row, f"{column} is {text!r}, neither true nor false")
    return np.array([_TRUTH_VALUES[text.lower()] for text in texts], dtype=float)


def _blank_sentinels(columns: dict[str, FloatArray]) -> None:
    for values in columns.values():
        values[np.abs(values) > MAX_VALUE] = np.nan
    counts = columns["tce_num_transits"]
    counts[(counts < 0) | (counts > MAX_COUNT)] = np.nan
    for column in [*_OFFSETS, "tce_albedo", "tce_ptemp"]:
        # DV's least error of an offset is 2.5 arcsec, so an error of 0 was never measured either.
        unmeasured = np.isin(columns[f"{column}_err"], (-1, 0) if column in _OFFSETS else -1)
        columns[f"{column}_err"][unmeasured] = np.nan
        columns[column][unmeasured & (columns[column] == 0)] = np.nan
    # A secondary search that did not run has a scatter of -1, one that found nothing has a MES of 0. Either way the
    # table still gives a phase.
    not_searched = columns["tce_ws_mesmad"] == -1
    for column in ("tce_ws_mesmad", "tce_ws_mesmedian", "wst_robstat"):
        columns[column][not_searched] = np.nan
    for column in ("tce_ws_maxmes", "tce_ws_minmes"):
        columns[f"{column}d"][columns[column] == 0] = np.nan
    columns["wst_robstat"][columns["wst_depth"] == 0] = np.nan
    for sentinel, names in ((-1, _UNMEASURED_IF_MINUS_ONE), (0, _UNMEASURED_IF_ZERO)):
        for column in names.split():
            columns[column][columns[column] == sentinel] = np.nan
    columns["boot_mesmean"][np.isnan(columns["boot_messtd"])] = np.nan


def _search_run(table: TextTable) -> SearchRun:
    """The table's search run, from its name, preamble and rows.

    Each source is wrong somewhere: sector 19's preamble says 18, and the rows of sectors 1 to 96 say 96.
    """
    if product := parse_product_name(table.name):
        return product.run
    stated = re.search(r"Sectors\s*=\s*s(\d{4})-s(\d{4})", table.preamble, re.IGNORECASE)
    in_preamble = SearchRun(int(stated[1]), int(stated[2])) if stated else None
    cells = set(table.texts("sectors", "sector"))
    runs = {run_in_name(f"s{cell}" if cell[:1].isdigit() else cell) for cell in cells}
    if in_preamble and in_preamble.first_sector < in_preamble.last_sector:
        return in_preamble
    if len(runs) > 1:
        raise InputError(table.name, "mixes several search runs; give each run's table as a file of its own")
    in_rows, in_name = next(iter(runs), None), run_in_name(table.name)
    run = (in_rows or in_preamble) if in_preamble else (in_name or in_rows)
    if run is None:
        raise InputError(table.name, "does not say which sectors it covers; put them in its name, as in s0014-s0014")
    return run
