"""How the cost of the default model's views grows: with ten times the TCEs, and ten times a star's sectors."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.sector_files import made_up_sector, many_sector_star
from benchmarks.timing import row


def cost(folder: Path, tces: int, *, rounds: int) -> tuple[float, float]:
    """On one core: the CPU seconds of the last round, and the peak megabytes. Deletes the folder."""
    out = folder.with_suffix(".parquet")
    printed = subprocess.check_output([sys.executable, "-m", "benchmarks.shard", folder, out, str(rounds)])
    if len(pq.read_table(out, columns=["scalars"])["scalars"].drop_null()) != tces:
        raise RuntimeError(f"{folder} did not give views of {tces} TCEs")
    shutil.rmtree(folder)
    cpu_seconds, peak_mb = map(float, printed.split())
    return cpu_seconds, peak_mb


def run(data: Path, work: Path) -> list[dict]:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    folder = work / "files"
    # The small cases run twice, or ten times their cost would hold ten loadings of the kernels.
    costs = {
        "3,000 TCEs, against ten times 300": [
            cost(folder, len(made_up_sector(data, folder, tces)), rounds=rounds)
            for tces, rounds in ((300, 2), (3000, 1))
        ],
        "a star's 40 sectors, against ten times 4": [
            cost(folder, many_sector_star(data, folder, sectors), rounds=2) for sectors in (4, 40)
        ],
    }
    return [
        row(f"Views of {what}", large_seconds, 10 * small_seconds, "s of CPU", f"{peak_mb:.0f} MB")
        for what, ((small_seconds, _), (large_seconds, peak_mb)) in costs.items()
    ]
