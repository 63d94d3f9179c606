"""Simulate, train, register and classify through the compiled pipelines, with no cluster and no network."""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from rich.text import Text

from pipelines import KfpMapping
from pipelines.local import finished_tasks
from tessvet import storage
from tessvet.catalogue.summary import Summary
from tessvet.cli.classify import print_catalogue
from tessvet.stages.simulate import SimulationSettings, simulate_shard

SHARDS = 2  # as many as kfp.local runs at a time
LOG_LINES_SHOWN = 40
POLL_SECONDS = 0.5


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
    summary = storage.load(f"{out}/summary.json", Summary)
    assert summary, "the pipeline succeeded"
    print_catalogue(storage.read_table(f"{out}/catalogue.parquet"), summary, out)
    print(f"MLflow:    {Path(sys.executable).with_name('mlflow')} server --backend-store-uri ", end="")
    print(f"sqlite:///{store}/mlflow/mlflow.db")
    print("These stars are simulated, and so is all that this model has seen. `tessvet classify` uses a better one.")


def _run(pipeline: str, arguments: KfpMapping, folder: Path) -> str:
    """Run a pipeline and return its output. Prints each task as it ends, and keeps KFP's own text in a log."""
    artifacts, output, log = folder / "artifacts", folder / f"{pipeline}.output", folder / f"{pipeline}.log"
    command = [sys.executable, "-m", "pipelines.local", pipeline, json.dumps(arguments)]
    command += ["--artifacts", str(artifacts), "--output-file", str(output)]
    # With the user's own MLflow server, a demonstration's model could become its champion.
    variables = os.environ | {"MLFLOW_TRACKING_URI": "", "PYTHONUNBUFFERED": "1"}
    shown, started = set(finished_tasks(artifacts)), time.monotonic()
    with log.open("w") as file, subprocess.Popen(command, env=variables, stdout=file, stderr=subprocess.STDOUT) as run:
        while run.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                run.wait(POLL_SECONDS)
            for task in finished_tasks(artifacts):
                if task not in shown:
                    shown.add(task)
                    print(f"    {time.monotonic() - started:4.0f} s  {task.name}", flush=True)
    log.write_text(uncoloured := Text.from_ansi(log.read_text()).plain)
    if run.returncode:
        last_lines = uncoloured.splitlines()[-LOG_LINES_SHOWN:]
        sys.exit("\n".join([*last_lines, f"The {pipeline} pipeline failed; its log is {log}"]))
    return output.read_text()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where everything is written")
    parser.add_argument("--training-stars", type=int, default=800)
    parser.add_argument("--sector-stars", type=int, default=60)
    parser.add_argument("--epochs", type=int, default=8)
    options = parser.parse_args()
    demo(options.folder.resolve(), options.training_stars, options.sector_stars, options.epochs)
