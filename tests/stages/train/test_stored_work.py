"""`tessvet train` beside a user's own files."""

import json

import pytest
from typer.testing import CliRunner

from tessvet.cli import app
from tessvet.errors import TessvetError
from tessvet.stages.train import fit
from tessvet.stages.train import steps as train
from tessvet.training.settings import TrainingSettings
from tests.stages.train.relabelled import stored, views_of


def run_train(*options):
    arguments = ["train", ".", "--folds", "2", "--epochs", "1", "--no-register", "--out", "model", *options]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def trained_stars(folder):
    return set(json.loads((folder / "model/model.json").read_text())["stars"]["light_curve"])


def test_training_on_the_current_folder_resumes_and_forgets_removed_files(simulated_views, tmp_path, monkeypatch):
    views = views_of(simulated_views)
    kept, removed = views.slice(0, 80), views.slice(80)
    stored(tmp_path / "data", kept, removed)
    (tmp_path / "model").mkdir()
    (tmp_path / "model/network_best.safetensors").write_bytes(b"mine")
    monkeypatch.chdir(tmp_path)
    run_train()
    assert trained_stars(tmp_path) - set(kept["tic_id"].to_pylist())
    with monkeypatch.context() as patch:
        patch.setattr(fit, "_train_networks", lambda *_: pytest.fail("it trained again"))
        run_train()
    assert len(list((tmp_path / "tessvet-store/training").iterdir())) == 1

    (tmp_path / "data/views-001.parquet").unlink()
    run_train()
    assert trained_stars(tmp_path) <= set(kept["tic_id"].to_pylist())
    assert (tmp_path / "model/network_best.safetensors").read_bytes() == b"mine"


def test_a_file_of_the_users_under_a_members_name_stops_the_run_before_it_trains(
    simulated_views, tmp_path, monkeypatch
):
    stored(tmp_path / "data", views_of(simulated_views))
    (tmp_path / "model").mkdir()
    (tmp_path / "model/network3-0.safetensors").write_bytes(b"mine")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TessvetError, match="not as tessvet wrote it"):
        run_train()
    assert (tmp_path / "model/network3-0.safetensors").read_bytes() == b"mine"
    assert not (tmp_path / "tessvet-store").exists()


def test_a_step_that_was_promised_a_gpu_fails_without_one(simulated_views, tmp_path):
    work = train.begin_training(str(tmp_path), [str(simulated_views)], TrainingSettings(folds=2)).work
    with pytest.raises(TessvetError, match="promised 99 GPU"):
        train.train_members(work, "0", gpus=99)
