import json

import mlflow
import numpy as np
import pandas as pd
import pytest

import tessvet
from tessvet import storage
from tessvet.errors import OutageError, TessvetError
from tessvet.registry import Registry
from tessvet.stages.model_store import BUNDLED_FOLDER, open_model, pin_model
from tessvet.stages.train import fit, gate, tracking
from tessvet.stages.train.evaluate import evaluate_training
from tessvet.stages.train.register import register_bundled, register_training
from tessvet.stages.train.steps import train_all
from tessvet.training.settings import TrainingSettings
from tests.fixtures import simulated_sector
from tests.stages.train.relabelled import stored, views_of


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """One for all tests, since making MLflow's database is slow. Each test has a model name of its own."""
    return str(tmp_path_factory.mktemp("registry"))


@pytest.fixture(autouse=True)
def few_injections(monkeypatch):
    monkeypatch.setattr(gate, "INJECTED_STARS", 75)


@pytest.fixture
def trained(simulated_views, store, tmp_path):
    def train(*, real=False, shuffled=False, track=False, **settings):
        if not (folder := tmp_path / f"{real}-{shuffled}").exists():
            stored(folder, views_of(simulated_views, real=real, shuffled=shuffled))
        return train_all(store, [str(folder)], TrainingSettings(folds=2, epochs=3, **settings), track=track)

    return train


@pytest.fixture(scope="module")
def pulled(store):
    """The bundled model, as MLflow loads it."""
    register_bundled(store)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", Registry(store).uri)
        return mlflow.pyfunc.load_model("models:/tessvet@champion")


def test_a_run_appears_when_it_starts_gets_its_curves_as_they_come_and_registers_once(trained, store):
    work = trained(track=True)
    client, runs = Registry(store).client, storage.load(f"{work}/{tracking.RUNS_FILE}", tracking.TrackedRuns)
    assert client.get_run(runs.parent).info.status == "RUNNING"
    curves = [(runs.parent, "network3-1/validation_loss"), (runs.folds[0], "network3/training_loss")]
    assert [len(client.get_metric_history(*curve)) for curve in curves] == [3, 3]

    evaluation = evaluate_training(work).result
    first, again = register_training(work, name="once"), register_training(work, name="once")
    assert (first.alias, first.uri, again.uri) == ("champion", "models:/once/1", "models:/once/1")
    version = client.get_model_version("once", "1")
    parent = client.get_run(version.run_id)
    children = client.search_runs([parent.info.experiment_id], f"tags.mlflow.parentRunId = '{runs.parent}'")
    assert sorted(child.info.run_name for child in children) == ["fold-0", "fold-1"]
    assert {run.info.status for run in (parent, *children)} == {"FINISHED"}
    assert [len(client.get_metric_history(*curve)) for curve in curves] == [3, 3]
    assert {name: parent.data.metrics[name] for name in evaluation.metrics} == pytest.approx(evaluation.metrics)
    assert parent.data.params["training_data"] == "simulated"
    assert "evaluation/evaluation.html" in [file.path for file in client.list_artifacts(runs.parent, "evaluation")]
    assert f"Average precision {evaluation.main[0].value:.3f} on simulated light curves" in version.description
    assert "Light curves of simulated stars" in version.description


def test_a_failed_training_shows_as_failed_and_an_outage_loses_no_curve(trained, store, monkeypatch, caplog):
    def down(*_):
        raise OutageError("no answer")

    with monkeypatch.context() as patch, pytest.raises(OutageError):
        patch.setattr(fit, "_train_networks", down)
        trained(track=True, seed=5)
    client = Registry(store).client
    (failed,) = client.search_runs([client.get_experiment_by_name("tessvet").experiment_id], "params.seed = '5'")
    assert failed.info.status == "FAILED"
    with monkeypatch.context() as patch:
        patch.setattr(Registry, "extend_curves", down)
        work = trained(track=True, seed=5)
    assert caplog.text.count("its curves will reach MLflow later") == 1
    register_training(work, name="outage")
    assert client.get_run(failed.info.run_id).info.status == "FINISHED"
    assert len(client.get_metric_history(failed.info.run_id, "network3-0/training_loss")) == 3


def test_the_gate_moves_the_aliases_and_records_why(trained, store):
    poor, good = trained(real=True, shuffled=True), trained(real=True)
    assert register_training(poor, name="contest").alias == "champion"
    assert register_training(good, name="contest").alias == "champion"
    worse = register_training(trained(shuffled=True), name="contest")
    assert (worse.alias, "does not match models:/contest/2 on light curves" in worse.reason) == ("challenger", True)
    assert pin_model("models:/contest@champion", store) == "models:/contest/2"
    client = Registry(store).client
    version = client.get_model_version_by_alias("contest", "challenger")
    assert version.tags["decision"] == f"challenger: {worse.reason}"
    assert "gate/simulated/light_curve/champion_ap" in client.get_run(version.run_id).data.metrics


def test_a_redeployment_brings_a_new_model_through_the_gate_once(trained, store, tiny_model):
    register_training(trained(real=True, shuffled=True, seed=2), name="deployed")
    # That champion's own labels are shuffled, so its run is no test; without it the injections decide.
    registry = Registry(store)
    registry.client.delete_run(registry.client.get_model_version("deployed", "1").run_id)
    newer = register_bundled(store, name="deployed")
    assert (newer.alias, newer.version, "simulated stars" in newer.reason) == ("champion", 2, True)
    assert register_bundled(store, name="deployed", model=tiny_model).alias == "challenger"
    registry.client.set_registered_model_alias("deployed", "champion", "1")
    assert "models:/deployed/1 stays" in register_bundled(store, name="deployed").reason
    assert pin_model("models:/deployed@champion", store) == "models:/deployed/1"


def test_a_new_bundled_model_is_tested_on_the_labels_that_trained_the_champion(trained, store):
    register_training(trained(real=True, seed=3), name="team")
    assert "real stars with planets" in register_bundled(store, name="team").reason


def test_the_bundled_champion_has_its_figures_a_page_and_an_example(pulled, store):
    client = Registry(store).client
    version = client.get_model_version_by_alias("tessvet", "champion")
    figures = json.loads((BUNDLED_FOLDER / "figures.json").read_text())
    assert client.get_run(version.run_id).data.metrics == figures["metrics"], "figures.json is of another model"
    for text in (*figures["headlines"], "Tables of real TCEs: 36,474", 'load_model("models:/tessvet/1")'):
        assert text in version.description
    assert pulled.predict(pulled.input_example).evidence.tolist() == ["both"] * 3


def test_the_pulled_model_gives_the_scores_of_classify_for_each_kind_of_evidence(pulled, store, tmp_path):
    rows = simulated_sector(tmp_path / "sector", stars=3, flight=True)
    assert "p_planet" in pulled.metadata.get_output_schema().input_names()
    table = next((tmp_path / "sector").glob("*tcestats.csv"))
    diagnostics = {"tce_chisq2": 3.0, "tce_ws_maxmes": 2.0, "tce_ws_maxmesd": 1.1}
    pd.read_csv(table, comment="#").assign(**diagnostics).to_csv(table, index=False)
    curves = list((tmp_path / "sector").glob("*.fits"))
    for evidence, inputs in {"table": [table], "light_curve": curves, "both": [table, *curves]}.items():
        views = tessvet.preprocess(inputs, model="models:/tessvet@champion", store=store).to_pandas()
        scores = pulled.predict(views).set_index(views.tce_id)
        catalogue = tessvet.classify(inputs).to_pandas().set_index("tce_id").loc[scores.index]
        assert scores.evidence.tolist() == [evidence] * len(rows)
        np.testing.assert_allclose(scores.p_planet, catalogue.p_planet, atol=1e-6)
        assert scores.predicted_class.tolist() == catalogue.predicted_class.tolist()

    raw = pd.read_csv(table).sample(frac=1, random_state=0)
    catalogue = tessvet.classify(table).to_pandas().set_index(["tic_id", "tce_number"])
    expected = catalogue.loc[list(zip(raw.ticid, raw.tce_plnt_num, strict=True))].p_planet
    pd.testing.assert_series_equal(pulled.predict(raw).p_planet, expected.set_axis(raw.index), atol=1e-6)


EPHEMERIS = {"tic_id": [1], "period_days": [3.0], "epoch_btjd": [1330.0], "duration_hours": [2.0]}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (EPHEMERIS, "an ephemeris alone cannot be scored"),
        (EPHEMERIS | {"scalars": [None]}, "no row of the frame has"),
        (EPHEMERIS | {"scalars": ["[1, 2]"]}, "scalars must hold a list of numbers"),
        ({"scalars": [[1.0]]}, "lacks tic_id"),
        ({"ticid": [1], "tce_plnt_num": [1], "tce_period": [3.0], "tce_time0bt": [1330.0]}, "lacks"),
    ],
)
def test_a_frame_that_cannot_be_scored_is_told_in_a_line_what_it_lacks(pulled, columns, message):
    with pytest.raises(TessvetError, match=message) as raised:
        pulled.predict(pd.DataFrame(columns))
    assert len(str(raised.value)) < 250 and "\n" not in str(raised.value)


def test_a_missing_registry_model_or_alias_is_named(store, tiny_model, tmp_path):
    register_bundled(store, name="small", model=tiny_model)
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
    with pytest.raises(OutageError, match=r"MLflow at http://127\.0\.0\.1:9 failed") as raised:
        open_model("models:/tessvet@champion", "")
    assert "hunter2" not in str(raised.value)
