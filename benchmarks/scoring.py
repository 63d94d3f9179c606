"""Scoring a sector's views with the bundled model, from its folder and through MLflow. CPU time."""

import os
from pathlib import Path

import numpy as np
import pyarrow as pa

import tessvet
from benchmarks.sector_files import made_up_sector
from benchmarks.timing import row, warm_cpu_seconds
from tessvet.registry import Registry
from tessvet.stages.model_store import open_model
from tessvet.stages.train.register import register_bundled

SECTOR_TCES, DISTINCT_TCES = 1500, 100


def run(data: Path, work: Path) -> list[dict]:
    import mlflow

    made_up_sector(data, work / "sector", DISTINCT_TCES)
    views = tessvet.preprocess(work / "sector", model="bundled")
    sector = pa.concat_tables([views] * (SECTOR_TCES // DISTINCT_TCES))
    frame, store = sector.to_pandas(), str(work / "store")
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    uri = register_bundled(store).uri
    mlflow.set_tracking_uri(Registry(store).uri)
    model, pulled = open_model("bundled", ""), mlflow.pyfunc.load_model(uri)
    np.testing.assert_allclose(pulled.predict(frame).p_planet, model.score(sector)["p_planet"], atol=1e-6)
    times = warm_cpu_seconds(lambda: pulled.predict(frame)), warm_cpu_seconds(lambda: model.score(sector))
    what = f"Scoring {SECTOR_TCES:,} TCEs through MLflow, against the model's folder"
    return [row(what, *times, "s of CPU", "networks and trees, with reasons")]
