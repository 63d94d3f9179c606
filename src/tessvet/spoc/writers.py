"""Write light curves, DV time series and TCE tables as SPOC does, with the columns that are read back."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from astropy.io import fits

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.constants import BJD_MINUS_BTJD
from tessvet.core.curves import LightCurve
from tessvet.core.physics import flux_e_per_s
from tessvet.spoc.dv import FIT_KEYWORDS, SEARCH_KEYWORDS
from tessvet.spoc.names import SearchRun
from tessvet.spoc.products import Quality

STAMP = "2000001000000"
_STAR_KEYWORDS = {"RA_OBJ": "ra_deg", "DEC_OBJ": "dec_deg", "PMRA": "pm_ra_mas_yr", "PMDEC": "pm_dec_mas_yr"}
_STAR_KEYWORDS |= {
    "TESSMAG": "tess_mag",
    "TEFF": "teff_k",
    "RADIUS": "star_radius_rsun",
    "LOGG": "logg",
    "MH": "metallicity",
}
_TCE_KEYWORDS = {"period_days": "TPERIOD", "epoch_btjd": "TEPOCH", "duration_hours": "TDUR"}
_FORMATS = {"TIME": "D", "CADENCENO": "J", "QUALITY": "J", "MOM_CENTR1": "D", "MOM_CENTR2": "D"}
# A TCE's values by column name.
Row = Mapping[str, Any]
Keywords = Mapping[str, object]


class _Grid:
    """Every cadence from the first to the last, gaps included."""

    def __init__(self, curve: LightCurve) -> None:
        self.curve = curve
        self.size = int(self.rows(curve.time_btjd)[-1]) + 1
        time_btjd = curve.time_btjd[0] + np.arange(self.size) * curve.cadence_days
        time_btjd[self.rows(curve.time_btjd)] = curve.time_btjd
        quality = np.zeros(self.size, np.int32)
        if curve.dumps_btjd is not None:
            dumps = self.rows(curve.dumps_btjd)
            quality[dumps[(dumps >= 0) & (dumps < self.size)]] = Quality.MOMENTUM_DUMP
        self.times: dict[str, FloatArray | IntArray] = {"TIME": time_btjd, "CADENCENO": np.arange(self.size)}
        level = flux_e_per_s(10 if math.isnan(curve.star.tess_mag) else curve.star.tess_mag)
        self.pdc: dict[str, FloatArray | IntArray] = {
            "PDCSAP_FLUX": self.spread(level * (1 + curve.flux)),
            "QUALITY": quality,
        }

    def rows(self, time_btjd: FloatArray) -> IntArray:
        rows: IntArray = np.rint((time_btjd - self.curve.time_btjd[0]) / self.curve.cadence_days).astype(int)
        return rows

    def spread(self, values: FloatArray, time_btjd: FloatArray | None = None) -> FloatArray:
        full = np.full(self.size, np.nan)
        full[self.rows(self.curve.time_btjd if time_btjd is None else time_btjd).clip(0, self.size - 1)] = values
        return full

    def extension(
        self, name: str, columns: Mapping[str, FloatArray | IntArray], keywords: Keywords
    ) -> fits.BinTableHDU:
        described = [
            fits.Column(key, _FORMATS.get(key, "E"), array=v) for key, v in (self.times | dict(columns)).items()
        ]
        timing = {"BJDREFI": int(BJD_MINUS_BTJD), "TIMESYS": "TDB", "TIMEDEL": self.curve.cadence_days}
        return fits.BinTableHDU.from_columns(described, _header(timing | dict(keywords)), name=name)


def light_curve_file(curve: LightCurve) -> tuple[str, bytes]:
    """The name and content of a `_lc.fits` file."""
    grid = _Grid(curve)
    columns = dict(grid.pdc)
    if centroids := curve.centroids:
        for name, axis in (("MOM_CENTR1", centroids.column_pix), ("MOM_CENTR2", centroids.row_pix)):
            columns[name] = grid.spread(1000 + axis, centroids.time_btjd)
    extension = grid.extension("LIGHTCURVE", columns, {"CROWDSAP": curve.star.crowding})
    name = f"tess{STAMP}-s{curve.sectors[0]:04d}-{curve.tic_id:016d}-0001-s_lc.fits"
    return name, _file(curve, {"CAMERA": curve.camera, "CCD": curve.ccd}, [extension])


def dv_file(curve: LightCurve, tces: Sequence[tuple[Row, FloatArray, FloatArray]]) -> tuple[str, bytes]:
    """The name and content of a `_dvt.fits` file, from each TCE's row with its initial and its detrended flux."""
    grid, sector = _Grid(curve), curve.sectors[0]
    extensions = []
    for number, (row, initial, detrended) in enumerate(tces, 1):
        named = _TCE_KEYWORDS | SEARCH_KEYWORDS | (FIT_KEYWORDS if row.get("fit_converged") else {})
        keywords = {keyword: row.get(column) for column, keyword in named.items()}
        columns = {"LC_INIT": grid.spread(initial), "LC_DETREND": grid.spread(detrended)}
        extensions.append(
            grid.extension(f"TCE_{number}", columns, keywords | {"CONVRGE": bool(row.get("fit_converged"))})
        )
    extensions.append(grid.extension("Statistics", grid.pdc, {}))
    name = f"tess{STAMP}-{SearchRun(sector, sector)}-{curve.tic_id:016d}-00001_dvt.fits"
    return name, _file(curve, {"NUMTCES": len(tces), "SECTORS": "0" * sector + "1"}, extensions)


def tce_table_file(run: SearchRun, rows: Sequence[Row], names: Mapping[str, str]) -> tuple[str, bytes]:
    """The name and content of a TCE table, rounded to six digits as MAST's is. `names` maps our columns to MAST's."""
    text = io.StringIO()
    text.write(f"#Simulated by tessvet\n#Mission = TESS\n#Sectors = {run}\n#\n")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["tceid", "ticid", "tce_plnt_num", "tce_full_conv", *names.values()])
    for row in rows:
        identity = [f"{row['tic_id']:011d}-{row['tce_number']:02d}", row["tic_id"], row["tce_number"]]
        values = [f"{row.get(column, math.nan):.6g}".replace("nan", "") for column in names]
        writer.writerow([*identity, str(bool(row.get("fit_converged"))).lower(), *values])
    return f"tess{STAMP}-{run}_dvr-tcestats.csv", text.getvalue().encode()


def _header(keywords: Keywords) -> fits.Header:
    return fits.Header([(keyword, None if value != value else value) for keyword, value in keywords.items()])


def _file(curve: LightCurve, keywords: Keywords, extensions: Sequence[fits.BinTableHDU]) -> bytes:
    identity = {"TELESCOP": "TESS", "CREATOR": "tessvet", "SIMDATA": curve.simulated, "SECTOR": curve.sectors[0]}
    identity |= {"OBJECT": f"TIC {curve.tic_id}", "TICID": curve.tic_id, "HOSTTIC": curve.host_tic_id}
    star = {keyword: getattr(curve.star, field) for keyword, field in _STAR_KEYWORDS.items()}
    stream = io.BytesIO()
    fits.HDUList([fits.PrimaryHDU(header=_header(identity | star | dict(keywords))), *extensions]).writeto(stream)
    return stream.getvalue()
