"""The command as users run it, start-up included: `--help`, one star, a table, and a whole sector."""

import pickle
import shutil
import subprocess
import sys
from multiprocessing import Pool
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.sector_files import SectorTce, made_up_sector
from benchmarks.timing import seconds

SECTOR_TCES = 1500
TESSVET = str(Path(sys.executable).with_name("tessvet"))


def command_seconds(*command: object, rounds: int) -> float:
    return seconds(lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True), rounds)


def run(data: Path, work: Path) -> list[dict]:
    def row(what: str, ours: float, baseline: float, note: str = "") -> dict:
        return {"work": what, "ours": ours, "baseline": baseline, "unit": "s", "note": note}

    def both(tces: int, rounds: int) -> tuple[float, float]:
        folder, listed, out = work / "sector", work / "tces.pickle", work / "catalogue"
        listed.write_bytes(pickle.dumps(made_up_sector(data, folder, tces)))
        ours = command_seconds(TESSVET, "classify", folder, "--out", out, rounds=rounds)
        lean = command_seconds(sys.executable, "-m", "benchmarks.sector", listed, rounds=rounds)
        if pq.read_table(out / "catalogue.parquet")["evidence"].to_pylist() != ["both"] * tces:
            raise RuntimeError("not every TCE was scored from its light curve and the table")
        shutil.rmtree(folder)
        return ours, lean

    table = sorted(data.glob("tables/*.csv"))[0]
    reading = f"import pandas; pandas.read_csv({str(table)!r}, comment='#')"
    return [
        row(
            "tessvet --help, against importing typer",
            command_seconds(TESSVET, "--help", rounds=5),
            command_seconds(sys.executable, "-c", "import typer", rounds=5),
        ),
        row("One star to catalogue and report, against the lean script's views", *both(1, 3)),
        row(
            "A sector's table to catalogue and report, against reading it with pandas",
            command_seconds(TESSVET, "classify", table, "--out", work / "table", rounds=3),
            command_seconds(sys.executable, "-c", reading, rounds=3),
        ),
        row(
            "A sector to catalogue and report, against the lean script's views",
            *both(SECTOR_TCES, 2),
            f"{SECTOR_TCES:,} TCEs; both on all cores",
        ),
    ]


def _lean(tce: SectorTce) -> dict:
    return lean_views(tce.path, tce.period_days, tce.epoch_btjd, tce.duration_days)


if __name__ == "__main__":
    from benchmarks.lean import lean_views

    with Pool() as pool:
        pool.map(_lean, pickle.loads(Path(sys.argv[1]).read_bytes()), chunksize=25)
