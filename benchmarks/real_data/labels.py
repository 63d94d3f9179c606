"""Label TCEs and stars by ExoFOP's TOI list and the TESS EB catalogue, on star and period alone.

The rules are fixed and use none of tessvet's own matching, so that a change in the product cannot move its test.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from astropy.io import fits

from tessvet.spoc.names import parse_product_name

TOI_LISTS = "known/exofop_toi_*.csv"
BINARY_LISTS = "known/hlsp_tess-ebs_*.csv"
PERIOD_TOLERANCE = 0.01
BINARY_PERIOD_RATIOS = (1, 0.5, 2)
TOI_LABELS = {"CP": "planet", "KP": "planet", "PC": "candidate", "FP": "false_positive", "FA": "false_positive"}
TCE_COLUMNS = {
    "ticid": "tic_id",
    "tce_plnt_num": "tce_number",
    "tce_period": "period_days",
    "tce_time0bt": "epoch_btjd",
    "tce_duration": "duration_hours",
    "tce_steff": "teff_k",
    "tce_sradius": "star_radius_rsun",
    "tce_slogg": "logg",
}
TOI_COLUMNS = {
    "TIC ID": "tic_id",
    "TOI": "toi",
    "TFOPWG Disposition": "disposition",
    "Period (days)": "period_days",
    "Epoch (BJD)": "epoch_bjd",
    "Duration (hours)": "duration_hours",
    "TESS Mag": "tess_mag",
    "Stellar Eff Temp (K)": "teff_k",
    "Stellar Radius (R_Sun)": "star_radius_rsun",
    "Stellar log(g) (cm/s^2)": "logg",
}


def toi_list(data: Path) -> Path:
    """The newest copy of ExoFOP's list."""
    return max(data.glob(TOI_LISTS))


def binary_list(data: Path) -> Path:
    return max(data.glob(BINARY_LISTS))


def read_tois(data: Path) -> pd.DataFrame:
    tois = pd.read_csv(toi_list(data), dtype={"TOI": str}).reindex(columns=list(TOI_COLUMNS))
    tois = tois.rename(columns=TOI_COLUMNS)
    return tois.assign(label=tois.disposition.map(TOI_LABELS).fillna("unclear"))


def read_binaries(data: Path) -> pd.DataFrame:
    return pd.read_csv(binary_list(data)).rename(columns={"tess_id": "tic_id", "period": "period_days"})


def read_tces(tables: Iterable[Path]) -> pd.DataFrame:
    """The rows of single-sector tables, in the order of sector, star and number."""
    parts = [
        pd.read_csv(table, comment="#", usecols=lambda column: column in TCE_COLUMNS)
        .reindex(columns=list(TCE_COLUMNS))
        .assign(sector=parse_product_name(table.name).run.first_sector)
        for table in tables
    ]
    tces = pd.concat(parts).rename(columns=TCE_COLUMNS)
    return tces.sort_values(["sector", "tic_id", "tce_number"], ignore_index=True)


def label_tces(tces: pd.DataFrame, tois: pd.DataFrame, binaries: pd.DataFrame) -> pd.DataFrame:
    """Add a `label` to the rows of `read_tces`. A TOI outranks the EB catalogue, which lists many hot Jupiters."""
    tois_of, binaries_of, claimed, labels = _by_star(tois), _by_star(binaries), set(), []
    for tce in tces.itertuples():
        toi = next((toi for toi in tois_of[tce.tic_id] if _has_period(tce, toi.period_days)), None)
        if toi:
            # A planet's second TCE in one sector is its occultation.
            is_repeat = (tce.sector, toi.toi) in claimed and toi.label != "false_positive"
            labels.append("unclear" if is_repeat else toi.label)
            claimed.add((tce.sector, toi.toi))
        elif tois_of[tce.tic_id]:
            labels.append("unclear")
        elif binaries_of[tce.tic_id]:
            periods = [
                ratio * binary.period_days for binary in binaries_of[tce.tic_id] for ratio in BINARY_PERIOD_RATIOS
            ]
            labels.append("binary" if any(_has_period(tce, period) for period in periods) else "unclear")
        else:
            labels.append("unmatched")
    return tces.assign(label=labels)


def index_light_curves(data: Path, tces: pd.DataFrame, tois: pd.DataFrame, binaries: pd.DataFrame) -> pd.DataFrame:
    """A row for each file of `lc/`, with what is known of its star and the number of its TCEs in that sector."""
    tois_of, binaries_of, counts = _by_star(tois), _by_star(binaries), tces.value_counts(["tic_id", "sector"])
    rows = []
    for path in sorted(data.glob("lc/*_lc.fits")):
        product = parse_product_name(path.name)
        tic_id, sector = product.tic_id, product.run.first_sector
        count = counts.get((tic_id, sector), 0)
        kinds = [toi.label for toi in tois_of[tic_id]] + ["binary"] * bool(binaries_of[tic_id])
        star = "planet" if "planet" in kinds else next(iter(kinds), "unmatched_tce" if count else "no_known_signal")
        rows.append((f"lc/{path.name}", tic_id, sector, fits.getheader(path).get("TESSMAG"), star, count))
    return pd.DataFrame(rows, columns=["file", "tic_id", "sector", "tmag", "star", "n_tce"])


def _by_star(table: pd.DataFrame) -> dict[int, list]:
    rows = defaultdict(list)
    for row in table.itertuples():
        rows[row.tic_id].append(row)
    return rows


def _has_period(tce, period_days: float) -> bool:
    return abs(tce.period_days - period_days) < PERIOD_TOLERANCE * period_days
