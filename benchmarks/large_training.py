"""Peak memory of `tessvet train` on half a million TCEs, made by repeating a small simulation under new numbers."""

import resource
import subprocess
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.timing import TESSVET, seconds
from tessvet import storage
from tessvet.core.tables import conform
from tessvet.stages.simulate import SimulationSettings, simulate_shard

TCES, TCES_PER_GROUP = 500_000, 5000
LIMIT_GB = 16


def run(data: Path, work: Path) -> list[dict]:
    simulate_shard(str(work / "small"), SimulationSettings(stars=200, views=("default",)))
    small = storage.read_table(str(work / "small" / "views-default.parquet"))
    group = small.take(np.arange(TCES_PER_GROUP) % len(small)).drop_columns(["tic_id", "tce_id"])
    with storage.table_writer(str(work / "large" / "views-000.parquet"), small.schema) as writer:
        for start in range(0, TCES, TCES_PER_GROUP):
            numbers = pa.array(range(start + 1, start + 1 + TCES_PER_GROUP))
            named = group.append_column("tic_id", numbers).append_column("tce_id", numbers.cast(pa.string()))
            writer.write_table(conform(named, small.schema))
    command = [TESSVET, "train", "large", "--folds", "2", "--epochs", "1", "--no-register"]
    elapsed = seconds(lambda: subprocess.run(command, cwd=work, check=True, capture_output=True))
    peak_gb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    what = f"Training on {TCES:,} TCEs: peak memory, against the limit"
    note = f"2 folds of 1 epoch, with calibration and evaluation, in {elapsed:.0f} s"
    return [{"work": what, "ours": peak_gb, "baseline": LIMIT_GB, "unit": "GB", "note": note}]
