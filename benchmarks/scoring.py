"""Scoring views with the bundled ensemble against the paper's in plain PyTorch, and the same through MLflow."""

import os
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch

import tessvet
from benchmarks.plain_torch import PlainNetwork, plain_logits
from benchmarks.sector_files import made_up_sector
from benchmarks.timing import seconds
from benchmarks.training import made_up_inputs
from tessvet.models.cnn.networks import Network
from tessvet.models.cnn.predict import predict
from tessvet.registry import Registry
from tessvet.stages.model_store import open_model
from tessvet.stages.train.evaluate import evaluate_model
from tessvet.stages.train.register import register_first_champion
from tessvet.training.presets import PRESETS

SECTOR_TCES, DISTINCT_TCES = 1500, 100


def plain_ensemble_seconds() -> float:
    """Eight members of one class count, not the paper's 24. One is timed, having been checked against ours."""
    preset = PRESETS["paper"]
    inputs, ours = made_up_inputs(preset.network, SECTOR_TCES)[0], Network(preset.network, 3)
    plain = PlainNetwork(3).with_weights_of(ours)
    np.testing.assert_allclose(plain_logits(plain, inputs), predict(ours, inputs, explain=False)[0], atol=1e-4)
    return preset.folds * seconds(lambda: plain_logits(plain, inputs), 2)


def run(data: Path, work: Path) -> list[dict]:
    import mlflow

    made_up_sector(data, work / "sector", DISTINCT_TCES)
    views = tessvet.preprocess(work / "sector", model="bundled")
    sector = pa.concat_tables([views] * (SECTOR_TCES // DISTINCT_TCES))
    model, store = open_model("bundled", ""), str(work / "store")
    note = f"{SECTOR_TCES:,} TCEs on {torch.get_num_threads()} cores; ours with trees and reasons"
    rows = [
        (
            "Scoring, against the paper's ensemble",
            seconds(lambda: model.score(sector), 3),
            plain_ensemble_seconds(),
            note,
        )
    ]

    os.environ.pop("MLFLOW_TRACKING_URI", None)
    uri = register_first_champion(store).uri
    mlflow.set_tracking_uri(Registry(store).uri)
    first = views.slice(0, 1)
    loading = seconds(lambda: mlflow.pyfunc.load_model(uri).predict(first.to_pandas()), 2)
    direct = seconds(lambda: open_model("bundled", "").score(first), 2)
    rows.append(("MLflow: load and score one TCE, against the model's folder", loading, direct, ""))
    pulled = mlflow.pyfunc.load_model(uri)
    for table in (sector, pa.concat_tables([sector] * 10)):
        frame = table.to_pandas()
        np.testing.assert_allclose(pulled.predict(frame).p_planet, model.score(table)["p_planet"], atol=1e-6)
        times = seconds(lambda: pulled.predict(frame)), seconds(lambda: model.score(table))  # noqa: B023
        rows.append((f"MLflow: score {len(table):,} TCEs, against the model's folder", *times, ""))
    for inputs in (sorted(data.glob("tables/*.csv"))[:1], [data / "tables"]):
        paths, settings = list(map(str, inputs)), {"labels": [str(data / "labels.csv")], "log": False}
        count = len(tessvet.classify(paths))
        evaluating = seconds(lambda: evaluate_model(paths, str(work / "e"), model="bundled", store=store, **settings))  # noqa: B023
        classifying = seconds(lambda: tessvet.classify(paths))  # noqa: B023
        rows.append((f"Evaluating {count:,} table rows, against classifying them", evaluating, classifying, ""))
    return [
        {"work": what, "ours": ours, "baseline": base, "unit": "s", "note": note} for what, ours, base, note in rows
    ]
