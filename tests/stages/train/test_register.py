import mlflow
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tessvet
from tessvet import storage
from tessvet.errors import TessvetError
from tessvet.registry import Registry
from tessvet.stages.model_store import open_model, pin_model
from tessvet.stages.train.evaluate import evaluate_training
from tessvet.stages.train.register import register_first_champion, register_training
from tessvet.stages.train.steps import train_all
from tessvet.training.settings import TrainingSettings
from tests.fixtures import simulated_sector


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """One for all tests, since making MLflow's database is slow. Each test has a model name of its own."""
    return str(tmp_path_factory.mktemp("registry"))


@pytest.fixture
def trained(simulated_views, store, tmp_path):
    """Trains on the simulated views, which can pass for real ones and have their labels shuffled."""

    def train(*, real, seed=0, shuffled=False):
        views = pq.read_table(simulated_views / "views-default.parquet")
        views = views.set_column(
            views.column_names.index("simulated"), views.field("simulated"), pa.repeat(not real, len(views))
        )
        if shuffled:
            order = np.random.default_rng(0).permutation(len(views))
            views = views.set_column(
                views.column_names.index("label"), views.field("label"), views["label"].take(order)
            )
        folder = tmp_path / f"{real}-{shuffled}"
        storage.write_table(str(folder / "views-000.parquet"), views)
        return train_all(store, [str(folder)], TrainingSettings(folds=2, epochs=3, seed=seed))

    return train


def test_a_run_has_a_child_for_each_fold_and_registers_once(trained, store):
    work = trained(real=False)
    metrics = evaluate_training(work).result.metrics
    first, again = register_training(work, name="once"), register_training(work, name="once")
    assert (first.alias, first.uri, again.uri) == ("champion", "models:/once/1", "models:/once/1")
    client = Registry(store).client
    parent = client.get_run(client.get_model_version("once", "1").run_id)
    children = client.search_runs([parent.info.experiment_id], f"tags.mlflow.parentRunId = '{parent.info.run_id}'")
    assert sorted(child.info.run_name for child in children) == ["fold-0", "fold-1"]
    assert len(client.get_metric_history(children[0].info.run_id, "network3/training_loss")) == 3
    assert parent.data.metrics == pytest.approx(metrics)
    assert parent.data.params["training_data"] == "simulated"
    assert "evaluation/evaluation.html" in [
        file.path for file in client.list_artifacts(parent.info.run_id, "evaluation")
    ]
    second = register_training(trained(real=False, seed=1), name="once")
    assert (second.alias, "too few" in second.reason) == ("challenger", True)


def test_only_a_model_that_is_no_worse_on_real_stars_becomes_champion(trained, store):
    poor, good = trained(real=True, shuffled=True), trained(real=True)
    assert register_training(poor, name="contest").alias == "champion"
    assert register_training(good, name="contest").alias == "champion"
    simulated = register_training(trained(real=False), name="contest")
    assert (simulated.alias, "simulations alone" in simulated.reason) == ("challenger", True)
    assert pin_model("models:/contest@champion", store) == "models:/contest/2"

    untrained = train_all(
        store, storage.read_json(f"{good}/request.json")["inputs"], TrainingSettings(folds=2, epochs=1)
    )
    worse = register_training(untrained, name="contest")
    assert (worse.alias, "average precision" in worse.reason) == ("challenger", True)


def test_the_pulled_model_gives_the_scores_of_classify_for_each_kind_of_evidence(store, tmp_path, monkeypatch):
    rows = simulated_sector(tmp_path / "sector", stars=3, flight=True)
    uri = register_first_champion(store).uri
    assert register_first_champion(store).reason == "there is a champion already"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", Registry(store).uri)
    pulled = mlflow.pyfunc.load_model("models:/tessvet@champion")
    assert "p_planet" in pulled.metadata.get_output_schema().input_names()
    table = next((tmp_path / "sector").glob("*tcestats.csv"))
    pd.read_csv(table, comment="#").assign(tce_chisq2=3.0, tce_ws_maxmesd=1.1).to_csv(table, index=False)
    curves = list((tmp_path / "sector").glob("*.fits"))
    for evidence, inputs in {"table": [table], "light_curve": curves, "both": [table, *curves]}.items():
        views = tessvet.preprocess(inputs, model=uri).to_pandas()
        scores = pulled.predict(views).set_index(views.tce_id)
        catalogue = tessvet.classify(inputs).to_pandas().set_index("tce_id").loc[scores.index]
        assert scores.evidence.tolist() == [evidence] * len(rows)
        np.testing.assert_allclose(scores.p_planet, catalogue.p_planet, atol=1e-6)
        assert scores.predicted_class.tolist() == catalogue.predicted_class.tolist()


def test_a_missing_registry_model_or_alias_is_named(store, tiny_model, tmp_path):
    register_first_champion(store, name="small", model=tiny_model)
    for reference, where, message in [
        ("models:/small@champion", str(tmp_path), "holds no models"),
        ("models:/smal@champion", store, "no model called smal"),
        ("models:/small@best", store, "no alias best"),
        ("models:/small/7", store, "no version 7"),
    ]:
        with pytest.raises(TessvetError, match=message):
            open_model(reference, where)


def test_a_server_that_is_down_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "http://me:hunter2@127.0.0.1:9")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with pytest.raises(TessvetError, match=r"MLflow at http://127\.0\.0\.1:9 failed") as raised:
        open_model("models:/tessvet@champion", "")
    assert "hunter2" not in str(raised.value)
