"""Simulate, train, register and classify through the compiled pipelines, with no cluster and no network."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from tessvet import storage
from tessvet.cli.classify import print_catalogue
from tessvet.stages.simulate import SimulationSettings, simulate_shard

SHARDS = 2  # as many as kfp.local runs at a time
LOG_LINES_SHOWN = 40
NEWS = re.compile(r"Task '([\w-]+)' finished with status SUCCESS|INFO\]: ([\w -]+: (?:epoch )?\d+ of \d+)")


def demo(folder: Path, training_stars: int, sector_stars: int, epochs: int) -> None:
    store, sector, out = (str(folder / name) for name in ("store", "sector", "catalogue"))
    print(f"1/3 Simulating a sector of {sector_stars} stars, as SPOC files", flush=True)
    # The training pipeline's stars come from other seeds.
    simulate_shard(sector, SimulationSettings(stars=sector_stars, seed=100))

    print(f"2/3 The training pipeline, on {training_stars:,} other simulated stars", flush=True)
    shared = {"store": store, "shard_count": SHARDS}
    model = _run("training", shared | {"simulated_stars": training_stars, "folds": 2, "epochs": epochs}, folder)

    print(f"3/3 The sector pipeline, with {model} from MLflow", flush=True)
    _run("sector", shared | {"paths": [sector], "model": model, "out": out}, folder)

    print()
    print_catalogue(storage.read_table(f"{out}/catalogue.parquet"), storage.read_json(f"{out}/summary.json"), out)
    print(f"MLflow:    {Path(sys.executable).with_name('mlflow')} server --backend-store-uri ", end="")
    print(f"sqlite:///{store}/mlflow/mlflow.db")
    print("These stars are simulated, and so is all that this model has seen. `tessvet classify` uses a better one.")


def _run(pipeline: str, arguments: dict[str, Any], folder: Path) -> str:
    """Shows progress and each task as it ends, keeps the rest in a log, and returns the pipeline's output."""
    command = [sys.executable, "-m", "pipelines.local", pipeline, json.dumps(arguments)]
    command += ["--artifacts", str(folder / "artifacts")]
    # With the user's own MLflow server, a demonstration's model could become its champion.
    variables = os.environ | {"MLFLOW_TRACKING_URI": "", "PYTHONUNBUFFERED": "1"}
    log, started = folder / f"{pipeline}.log", time.monotonic()
    with (
        log.open("w", buffering=1) as file,
        subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run,
    ):
        for coloured in run.stdout or ():
            file.write(line := re.sub(r"\x1b\[\d*m", "", coloured))
            if news := NEWS.search(line):
                print(f"    {time.monotonic() - started:4.0f} s  {news[1] or news[2]}", flush=True)
    lines = log.read_text().splitlines()
    if run.returncode:
        sys.exit("\n".join([*lines[-LOG_LINES_SHOWN:], f"The {pipeline} pipeline failed; its log is {log}"]))
    return lines[-1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where everything is written")
    parser.add_argument("--training-stars", type=int, default=1500)
    parser.add_argument("--sector-stars", type=int, default=60)
    parser.add_argument("--epochs", type=int, default=8)
    options = parser.parse_args()
    demo(options.folder.resolve(), options.training_stars, options.sector_stars, options.epochs)
