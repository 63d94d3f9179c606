"""The default model's views on two cores against one, at ten times a sector, and for a star with 40 sectors."""

import math
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from astropy.io import fits

from benchmarks.sector_files import STAMP, made_up_sector

SECTOR_TCES = 1500
WASP_126 = 25155310
TCES_A_FILE = 6
MEMORY_LIMIT_MB = 1000


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_mb: float
    views: bytes


def cost(folder: Path, tces: int, *, cores: int, rounds: int = 1) -> Cost:
    """Of a fresh process. The wall time includes its start; the CPU time is that of its last round."""
    out, allowed = folder.with_suffix(".parquet"), sorted(os.sched_getaffinity(0))[:cores]
    command = [sys.executable, "-m", "benchmarks.shard", str(folder), str(out), str(rounds)]
    start = time.perf_counter()
    printed = subprocess.check_output(command, preexec_fn=lambda: os.sched_setaffinity(0, allowed))
    wall_seconds = time.perf_counter() - start
    if pq.read_table(out, columns=["status"])["status"].to_pylist() != ["ok"] * tces:
        raise RuntimeError(f"{folder} did not give views of {tces} TCEs")
    return Cost(wall_seconds, *map(float, printed.split()), out.read_bytes())


def many_sector_star(data: Path, folder: Path, sectors: int) -> int:
    """One real sector over and over, each with its DV file, and a DV file of them all. Returns the number of TCEs."""
    folder.mkdir()
    dv = fits.open(next(data.glob(f"dv/*{WASP_126}*_dvt.fits")), memmap=False)
    for number in range(2, TCES_A_FILE + 1):
        dv.insert(number, fits.BinTableHDU(dv[1].data.copy(), dv[1].header.copy(), name=f"TCE_{number}"))
    curve = fits.open(next(data.glob(f"lc/*-s0001-*{WASP_126}*")), memmap=False)
    step_days = dv[1].header["TPERIOD"] * math.ceil(28 / dv[1].header["TPERIOD"])
    whole = fits.HDUList(
        [dv[0].copy(), *(fits.BinTableHDU(np.tile(np.array(h.data), sectors), h.header) for h in dv[1:])]
    )
    for table in whole[1:]:
        table.data["TIME"] += step_days * np.repeat(np.arange(sectors), len(dv[1].data))
    whole.writeto(folder / f"{STAMP}-s0001-s{sectors:04d}-{WASP_126:016d}-00200_dvt.fits")
    for sector in range(1, sectors + 1):
        curve[0].header["SECTOR"] = sector
        curve.writeto(folder / f"{STAMP}-s{sector:04d}-{WASP_126:016d}-0120-s_lc.fits")
        dv.writeto(folder / f"{STAMP}-s{sector:04d}-s{sector:04d}-{WASP_126:016d}-00106_dvt.fits")
        for table in dv[1:-1]:
            table.header["TEPOCH"] += step_days
        for table in (curve[1], *dv[1:]):
            table.data["TIME"] += step_days
    return TCES_A_FILE * (sectors + 1)


def row(work: str, ours: float, baseline: float, unit: str, note: str) -> dict:
    return {"work": work, "ours": ours, "baseline": baseline, "unit": unit, "note": note}


def run(data: Path, work: Path) -> list[dict]:
    rows, one_core, star = [], {}, {}
    for sectors in (4, 40):
        star[sectors] = cost(work / "star", many_sector_star(data, work / "star", sectors), cores=1, rounds=2)
        shutil.rmtree(work / "star")
    for tces in (SECTOR_TCES, 10 * SECTOR_TCES):
        made_up_sector(data, work / "sector", tces)
        one_core[tces], two_cores = (cost(work / "sector", tces, cores=cores) for cores in (1, 2))
        if tces == SECTOR_TCES:  # warm, or ten times its cost would hold ten loadings of the kernels
            warm = cost(work / "sector", tces, cores=1, rounds=2)
        shutil.rmtree(work / "sector")
        if two_cores.views != one_core[tces].views:
            raise RuntimeError("two cores gave other views than one")
        what = f"Views of {tces:,} TCEs on two cores, against one"
        rows.append(row(what, two_cores.wall_seconds, one_core[tces].wall_seconds, "s", "start-up included"))
    for what, (small, large) in {
        "Ten times a sector": (warm, one_core[10 * SECTOR_TCES]),
        "A star with 40 sectors": star.values(),
    }.items():
        against = f"{what}, against ten times the cost of a tenth"
        rows.append(row(against, large.cpu_seconds, 10 * small.cpu_seconds, "s of CPU", "one core"))
        rows.append(row(f"{what}: a shard's peak memory, against the limit", large.peak_mb, MEMORY_LIMIT_MB, "MB", ""))
    return rows
