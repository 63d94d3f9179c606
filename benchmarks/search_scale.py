"""The sector pipeline's three steps on a search of many stars, each step in a process of its own as in a pod.

python -m benchmarks.search_scale DATA [STARS]

The stars are links to the real 2-minute light curves, binned to 10 minutes and saved as CSV.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.search import read_curve
from benchmarks.timing import Cost, command_cost

SHARDS = 4
# With the false alarms, this gives signals on about the share of stars on which SPOC's search does.
STARS_PER_HOST = 30
STEP = """
import json, pathlib, sys
from tessvet.stages.classify.pipeline_steps import begin_sector, finish_sector, run_shard
step, folder, shards = sys.argv[1], pathlib.Path(sys.argv[2]), int(sys.argv[3])
store, begun = str(folder / "store"), folder / "begun.json"
shared = {"known": [], "out": str(folder / "out"), "shard_count": shards}
if step == "plan":
    begun.write_text(
        json.dumps(begin_sector(store, [str(folder / "stars")], candidates="", model="bundled", search=True, **shared))
    )
work, _, model, _ = json.loads(begun.read_text())
if step == "catalogue":
    finish_sector(store, work, model=model, **shared)
elif step != "plan":
    run_shard(store, work, int(step), shards, model=model)
"""


def make_stars(data: Path, folder: Path, count: int) -> None:
    (folder / "stars").mkdir()
    quiet, hosts = [], []
    for number, star in enumerate(pd.read_csv(data / "index.csv").itertuples()):
        curve, path = read_curve([data / star.file]).binned(10 / 1440), folder / f"{number}.csv"
        np.savetxt(path, np.transpose([curve.time_btjd, 1 + curve.flux]), "%.6f", ",", header="time,flux", comments="")
        (quiet if star.star == "no_known_signal" else hosts).append(path)
    for tic_id in range(1, count + 1):
        path = quiet[tic_id % len(quiet)] if tic_id % STARS_PER_HOST else hosts[tic_id // STARS_PER_HOST % len(hosts)]
        (folder / "stars" / f"TIC{tic_id}.csv").symlink_to(path)


def step_cost(step: object, folder: Path) -> Cost:
    return command_cost(sys.executable, "-c", STEP, step, folder, SHARDS, cores=1)


def main(data: Path, count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        make_stars(data, folder := Path(name), count)
        for step in ("plan", *range(SHARDS), "catalogue"):
            print(f"{step}: {step_cost(step, folder)}", flush=True)
        summary = json.loads((folder / "out" / "summary.json").read_text())
        if summary["search"]["unreadable"]:
            raise RuntimeError(f"some stars were not searched, which is quick: {summary['search']}")
        print(summary["tces"], "signals;", summary["search"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 16_000)
