"""The signals of the `sky` stars, and light curves as CSV."""

from pathlib import Path

import numpy as np
import pandas as pd
from astropy.io import fits
from astropy.timeseries import BoxLeastSquares

from tessvet import storage
from tessvet.core.ephemeris import as_btjd

SIGNAL_COLUMNS = [
    *("tic_id", "sector", "period_days", "epoch_btjd", "duration_hours", "label", "origin"),
    *("tess_mag", "teff_k", "star_radius_rsun", "logg", "source", "cadence_minutes"),
]
CSV_COLUMNS = {
    "time": "TIME",
    "flux": "PDCSAP_FLUX",
    "flux_err": "PDCSAP_FLUX_ERR",
    "centroid_col": "MOM_CENTR1",
    "centroid_row": "MOM_CENTR2",
}
BOX_PERIODS_DAYS = 1 / np.linspace(1 / 0.6, 1 / 13, 10_000)
BOX_DURATIONS_DAYS = (0.05, 0.1, 0.2)


def csv_name(tic_id: int, sector: int) -> str:
    return f"TIC{tic_id}_s{sector:04d}.csv"


def write_csv_curve(light_curve: Path, target: Path) -> None:
    """Keep the unflagged cadences, and drop the header: the CSV stands for a curve with no stellar values."""
    table = fits.getdata(light_curve, 1, memmap=False)
    curve = pd.DataFrame({name: table[column].astype(float) for name, column in CSV_COLUMNS.items()})
    curve = curve[table["QUALITY"] == 0].dropna(subset=["time", "flux"])
    storage.write_bytes(str(target), curve.to_csv(index=False, float_format="%.11g").encode())


def sky_signals(listed: pd.DataFrame, curves: Path, tces: pd.DataFrame, tois: pd.DataFrame) -> pd.DataFrame:
    """The ephemeris and label of each listed signal whose star has a light curve."""
    listed = listed[np.array([any(curves.glob(f"TIC{tic_id}_*.csv")) for tic_id in listed.tic_id], bool)]
    tois = tois.assign(origin="TOI-" + tois.toi, epoch_btjd=as_btjd(tois.epoch_bjd.to_numpy(float)))
    peaks = [
        row | _strongest_peak(path)
        for row in listed[listed.origin == "box search"].to_dict("records")
        if (path := curves / csv_name(row["tic_id"], int(row["sector"]))).exists()
    ]
    parts = [listed.merge(tois), listed[listed.origin == "TCE"].merge(tces), pd.DataFrame(peaks)]
    signals = pd.concat(parts, ignore_index=True)
    signals = signals.assign(label=signals.label.where(signals.counted == 1, "not_seen"), cadence_minutes=2)
    return signals.reindex(columns=SIGNAL_COLUMNS).astype({"sector": "Int64"}).sort_values("tic_id", kind="stable")


def _strongest_peak(path: Path) -> dict[str, float | str]:
    curve = pd.read_csv(path)
    boxes = BoxLeastSquares(curve.time, curve.flux / curve.flux.median()).power(BOX_PERIODS_DAYS, BOX_DURATIONS_DAYS)
    best = np.argmax(boxes.power)
    ephemeris = {"period_days": boxes.period[best], "epoch_btjd": boxes.transit_time[best]}
    return ephemeris | {"duration_hours": 24 * boxes.duration[best], "label": "noise_peak"}
