"""A sector as the archive releases it: a TCE table, and a light curve, DV series and DV XML of its own for each star.

The rows are those of sector 1's real table, so the periods, depths and TCEs a star are real. Each star's signals are
put as trapezoids into the real light curve of a quiet star of that sector. The DV files are real ones, with a part for
each TCE and its ephemeris written in; their diagnostics and difference images stay those of the original.
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from astropy.io import fits

from benchmarks.sector_files import FIRST_TIC_ID, STAMP, SectorTce, read_rows, write_table

MAX_DEPTH = 0.5
INGRESS_SHARE = 0.2
CARD_BYTES = 80


@dataclass(frozen=True)
class Part:
    """One header of a FITS file with its data. Patching bytes is a hundred times as quick as astropy's writer."""

    header: bytes
    data: bytes
    layout: np.dtype | None

    @classmethod
    def all_of(cls, path: Path) -> list[Part]:
        content, parts = path.read_bytes(), []
        with fits.open(path) as hdus:
            for hdu in hdus:
                place = hdu.fileinfo()
                header, data = (
                    content[place["hdrLoc"] : place["datLoc"]],
                    content[place["datLoc"] :][: place["datSpan"]],
                )
                is_table = isinstance(hdu, fits.BinTableHDU)
                parts.append(cls(header, data, np.dtype((hdu.data.dtype.descr, len(hdu.data))) if is_table else None))
        return parts

    def column(self, name: str) -> np.ndarray:
        return np.frombuffer(self.data, self.layout, 1)[0][name]

    def changed(self, keywords: dict[str, object], **columns: np.ndarray) -> bytes:
        header, data = bytearray(self.header), bytearray(self.data)
        for keyword, value in keywords.items():
            start = header.index(f"{keyword:<8}=".encode())
            header[start : start + CARD_BYTES] = fits.Card(keyword, value).image.encode()
        for name, values in columns.items():
            np.frombuffer(data, self.layout, 1)[0][name] = values
        return bytes(header + data)


def release_sector(data: Path, folder: Path, tces: int) -> list[SectorTce]:
    """Write a sector of so many TCEs to a folder."""
    folder.mkdir(parents=True)
    quiet = pd.read_csv(data / "index.csv").query("star == 'no_known_signal' and sector == 1").file
    series = Part.all_of(next(data.glob("dv/*-s0001-s0001-*25155310-*_dvt.fits")))
    xml = next(data.glob("dv/*-s0001-s0001-*144048277-*_dvr.xml")).read_text()
    hosts = [Part.all_of(data / file) for file in quiet[:tces]]
    by_star, rows, made = defaultdict(list), [], []
    for row in read_rows(next(data.glob("tables/*-s0001-s0001_*.csv"))):
        by_star[row["ticid"]].append(row)
    for tic_id, (star_rows, host) in enumerate(zip(cycle(by_star.values()), cycle(hosts)), FIRST_TIC_ID):
        if len(rows) >= tces:
            break
        star_rows = [row | {"ticid": tic_id} for row in star_rows[: tces - len(rows)]]
        curve_path = folder / f"{STAMP}-s0001-{tic_id:016d}-0120-s_lc.fits"
        series_path = folder / f"{STAMP}-s0001-s0001-{tic_id:016d}-00106_dvt.fits"
        signals = [SectorTce.of_row(row, curve_path, series_path) for row in star_rows]
        # DV's series has a time in every cadence, gaps included.
        time_btjd, flux = series[1].column("TIME").astype(float), host[1].column("PDCSAP_FLUX")
        for signal, row in zip(signals, star_rows, strict=True):
            flux = flux * _dimming(time_btjd, signal, float(row["tce_depth"]) / 1e6)
        star = {"TICID": tic_id, "OBJECT": f"TIC {tic_id}"}
        curve = [host[0].changed(star), host[1].changed(star, PDCSAP_FLUX=flux), *(p.changed({}) for p in host[2:])]
        curve_path.write_bytes(b"".join(curve))
        series_path.write_bytes(_dv_series(series, star, signals, flux))
        series_path.with_name(series_path.name.replace("dvt.fits", "dvr.xml")).write_text(_dv_xml(xml, signals))
        rows, made = rows + star_rows, made + signals
    write_table(folder, rows)
    return made


@contextmanager
def serving(folder: Path, latency_seconds: float = 0) -> Iterator[str]:
    """Serve a folder as the archive, from a process of its own on this machine. Yields its URL."""
    command = [sys.executable, "-m", "tests.stand_in_archive", str(folder), "--latency", str(latency_seconds)]
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def _dimming(time_btjd: np.ndarray, signal: SectorTce, depth: float) -> np.ndarray:
    from_middle_days = np.abs(
        (time_btjd - signal.epoch_btjd + signal.period_days / 2) % signal.period_days - signal.period_days / 2
    )
    shape = np.clip((1 - from_middle_days / (signal.duration_days / 2)) / INGRESS_SHARE, 0, 1)
    return 1 - min(depth, MAX_DEPTH) * np.nan_to_num(shape)


def _dv_series(original: list[Part], star: dict[str, object], signals: list[SectorTce], flux: np.ndarray) -> bytes:
    primary, tce, statistics = original
    relative, parts = flux / np.nanmedian(flux) - 1, [primary.changed(star | {"NUMTCES": len(signals)})]
    for signal in signals:
        keywords = {"TPERIOD": signal.period_days, "TEPOCH": signal.epoch_btjd, "TDUR": 24 * signal.duration_days}
        parts.append(tce.changed(keywords | {"EXTNAME": f"TCE_{signal.number}"}, LC_INIT=relative, LC_DETREND=relative))
    return b"".join([*parts, statistics.changed({}, PDCSAP_FLUX=flux)])


def _dv_xml(original: str, signals: list[SectorTce]) -> str:
    start, stop = (
        original.index("<dv:planetResults"),
        original.index("</dv:planetResults>") + len("</dv:planetResults>"),
    )
    parts = [re.sub(r'ticId="\d+"', f'ticId="{signals[0].tic_id}"', original[:start], count=1)]
    parts[0] = parts[0].replace('planetCandidateCount="1"', f'planetCandidateCount="{len(signals)}"')
    for signal in signals:
        results = original[start:stop].replace('planetNumber="1"', f'planetNumber="{signal.number}"')
        fitted = {"orbitalPeriodDays": signal.period_days, "transitEpochBtjd": signal.epoch_btjd}
        for name, value in (fitted | {"transitDurationHours": 24 * signal.duration_days}).items():
            results = re.sub(rf'(name="{name}" uncertainty="[^"]*" value=")[^"]*', rf"\g<1>{value}", results)
        parts.append(results)
    return "".join([*parts, original[stop:]])
