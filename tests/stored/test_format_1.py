"""What release 0.1.0 stored opens whole. The fixture is never remade: see make_format_1.py."""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import mlflow
import pandas as pd
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import tessvet
from tessvet.catalogue.history.records import read_catalogue
from tessvet.cli import app
from tessvet.stages.model_store import open_model
from tests.fixtures import simulated_sector
from tests.stand_in_archive import StandInArchive
from tests.stored.make_format_1 import ROOT

CHAMPION = "models:/tessvet@champion"
SCORES = ["p_planet", "p_planet_table", "p_planet_light_curve", "p_binary", "predicted_class", "threshold", "evidence"]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The working folder of a user of 0.1.0."""
    with tarfile.open(Path(__file__).with_name("format-1.tar.gz")) as packed:
        packed.extractall(tmp_path, filter="data")
    with closing(sqlite3.connect(tmp_path / "store/mlflow/mlflow.db")) as database, database:
        places = {"experiments": ["artifact_location"], "runs": ["artifact_uri"]}
        for table, columns in (places | {"model_versions": ["source", "storage_location"]}).items():
            for column in columns:
                database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (str(ROOT), str(tmp_path)))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def command(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def assert_pinned_scores(scores):
    pinned = pd.read_parquet("scores-of-views.parquet")
    assert set(pinned.evidence) == {"both"}
    pd.testing.assert_frame_equal(scores[SCORES], pinned[SCORES], atol=1e-5, check_dtype=False)


@pytest.mark.parametrize("reference", ["model", CHAMPION])
def test_a_model_gives_its_stored_views_the_same_scores(stored, reference):
    assert_pinned_scores(open_model(reference, "store").score(pq.read_table("views")).to_pandas())


def test_a_registered_model_runs_its_own_stored_code(stored, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{stored}/store/mlflow/mlflow.db")
    pulled = mlflow.pyfunc.load_model(CHAMPION)
    assert_pinned_scores(pulled.predict(pd.read_parquet("views")))

    simulated_sector(stored / "new", stars=3, flight=True)
    views = tessvet.preprocess("new", model=CHAMPION).to_pandas()
    catalogue = tessvet.classify("new", model="model").to_pandas().set_index("tce_id")
    assert pulled.predict(views).p_planet.tolist() == pytest.approx(catalogue.p_planet[views.tce_id].tolist(), abs=1e-5)


def test_every_catalogue_and_record_keeps_every_value(stored):
    paths = [*stored.rglob("catalogue.parquet"), *stored.glob("store/history/**/*.parquet")]
    assert len(paths) == 6
    for path in paths:
        written = pq.read_table(path)
        assert read_catalogue(str(path)).select(written.column_names).to_pylist() == written.to_pylist()


def test_a_catalogue_folder_gives_plots_and_targets_and_can_be_written_again(stored):
    assert tessvet.plot_candidate("catalogue", "100100000-1-S9").axes
    assert "100100000-1-S9" in command("targets", "catalogue", "--date=2027-03-31")
    simulated_sector(stored / "new", stars=2, flight=True)
    verdicts = Path("catalogue/verdicts.csv").read_bytes()
    command("classify", "new", "--model=model", "--out=catalogue")
    assert Path("catalogue/verdicts.csv").read_bytes() == verdicts


def test_the_store_keeps_its_signals_and_verdicts(stored):
    command("cumulative", "--store=store", "--out=now")
    now, then = (pd.read_parquet(f"{name}/catalogue.parquet").set_index("signal_id") for name in ("now", "cumulative"))
    compared = ["tce_id", "p_planet", "period_days", "known_id", "signal_history"]
    pd.testing.assert_frame_equal(now[compared], then[compared])
    judged = then.verdict.dropna().index
    assert now.loc[judged, ["verdict", "verdict_note"]].values.tolist() == [["noise", "scattered light"]]


def test_the_stores_finished_sectors_are_not_due_again(stored):
    (stored / "mast").mkdir()
    for table in stored.glob("store/flight/tables/*/*/*.csv"):
        shutil.copy(table, "mast")
    with StandInArchive(stored / "mast") as archive:
        command("update", "--store=store", "--archive", archive.url)
    summary = json.loads(Path("store/updates/summary.json").read_text())
    assert (summary["outcome"], summary["starting_sector"]) == ("nothing_new", 9)


def test_stored_views_are_evaluated_and_trained_on(stored):
    assert "planet AP" in command("evaluate", "simulated", "--model=model", "--no-log")
    command("train", "simulated", "--folds=2", "--epochs=1", "--no-register", "--out=model", "--store=store")
    assert open_model("model", "").score(pq.read_table("views"))["p_planet"].null_count == 0
