"""The first step's last words."""

import pytest

from tessvet.stages.pipeline import sector, training, update
from tessvet.stages.pipeline.forms import SectorForm, TrainingForm
from tests.fixtures_sector import simulated_sector
from tests.stand_in_archive import StandInArchive


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    simulated_sector(folder := tmp_path_factory.mktemp("files"), sector=3, stars=1, flight=True)
    return folder


@pytest.fixture
def last_words(capsys, tmp_path):
    def refused(pipeline, **values):
        needed = {"store": str(tmp_path / "store")} | ({} if pipeline is training else {"model": "bundled"})
        with pytest.raises(SystemExit) as stop:
            pipeline.check_form(needed | values)
        assert stop.value.code == 2
        return capsys.readouterr().err.strip().removeprefix("tessvet: ")

    return refused


def test_a_wrong_value_is_named_with_its_field_and_what_to_type(last_words):
    wanted = "The field candidate_weight is 50. Type the weight of an undecided candidate as a planet, from 0 to 1."
    assert last_words(training, candidate_weight=50.0) == wanted


@pytest.mark.parametrize(
    ("pipeline", "values", "words"),
    [
        (training, {"folds": 1}, "folds is 1. Type how many"),
        (training, {"epochs": 2.5}, "epochs is 2.5. Type"),
        (training, {"preset": "Paper"}, "preset is 'Paper'. Type one of default, paper"),
        (training, {"near_misses": "ignore"}, "near_misses is 'ignore'. Type"),
        (training, {"classes": "2, 5"}, "classes is '2, 5'. Type"),
        (training, {"sectors": "14, fifteen"}, "sectors is '14, fifteen': 'fifteen' is neither"),
        (training, {"gpus": -1}, "gpus is -1. Type"),
        (training, {"candidate_weight": float("nan")}, "candidate_weight is nan. Type"),
        (training, {"injected_stars": 5}, "injection_hosts is empty: injected_stars is 5"),
        (training, {"injection_hosts": "a"}, "injected_stars is 0: injection_hosts are given"),
        (training, {"model_name": "my model"}, "model_name is 'my model'. Type"),
        (training, {"data": "nowhere"}, "nowhere: no such file or folder. Type folders"),
        (training, {"labels": "nowhere.csv"}, "labels is 'nowhere.csv'"),
        (training, {"model": "bundled", "folds": 3}, "The field model is 'bundled': "),
        (update, {"shard_count": 65}, "shard_count is 65. Type how many pods share the stars, from 1 to 64."),
        (update, {"download_timeout_seconds": 0.0}, "download_timeout_seconds is 0. Type"),
        (update, {"archive": "mirror.example"}, "archive is 'mirror.example': it must look like https://"),
        (update, {"model": "champion"}, "model is 'champion': champion has no model.json"),
        (update, {"store": " "}, "store is empty. Type the s3://BUCKET/PREFIX"),
        (sector, {"paths": "a", "search": True, "search_threshold": 2.0}, "search_threshold is 2. Type the least"),
        (sector, {"paths": "a", "search": True, "max_period_days": 0.1}, "max_period_days is 0.1: min_period_days is"),
        (sector, {"paths": "a", "search": True, "candidates": "b"}, "candidates is 'b': search is true"),
        (sector, {"paths": "a", "max_period_days": 9.0}, "search is False: max_period_days is set"),
        (sector, {"paths": ""}, "paths is empty. Type one or more"),
        (sector, {"paths": "gs://sky/a"}, "gs:// cannot be opened"),
        (sector, {"paths": "a", "out": "s3://sky/a s3://sky/b"}, "it takes only one path"),
    ],
)
def test_each_kind_of_slip(pipeline, values, words, last_words):
    assert words in last_words(pipeline, **values)


def test_all_wrong_fields_are_named_at_once_and_no_password_is_shown(last_words):
    secrets = {
        "store": "s3://key:hunter2/x@sky/a",
        "data": "s3://a/b s3://key:hunter2@c/d",
        "archive": "http://u:hunter2@h",
    }
    words = last_words(training, seed=-1, **secrets)
    assert [line.split()[2] for line in words.splitlines()] == ["data", "seed", "store", "archive"]
    assert "hunter2" not in words


def test_in_a_pod_a_path_must_be_in_a_bucket(last_words, monkeypatch):
    monkeypatch.setenv("KFP_POD_NAME", "a-pod")
    assert "tessvet/my-sector does not start with s3://" in last_words(sector, paths="tessvet/my-sector")


def test_what_the_fields_name_is_read_before_any_work(files, last_words, tmp_path):
    (notes := tmp_path / "notes.csv").write_text("a,b\n1,2\n")
    (curve,) = files.glob("*_lc.fits")
    words = last_words(sector, paths=str(curve), known_lists=str(notes))
    assert [line.split()[2] for line in words.splitlines()] == ["paths", "known_lists"] and "no TCEs" in words
    assert "The field candidates is" in last_words(sector, paths=str(curve), candidates=str(notes))
    with StandInArchive(files) as archive:
        words = last_words(training, sectors="3, 41", archive=archive.url)
    assert "no TCE table for sector 41, and its newest is 3" in words and not archive.downloads


def test_an_outage_refuses_no_form(files, tmp_path, caplog):
    with StandInArchive(files) as archive:
        archive.misbehave("", 503)
        form = training.check_form({"sectors": "3", "archive": archive.url, "store": str(tmp_path)})
    assert TrainingForm.model_validate_json(form).sectors == [3] and "could not be checked" in caplog.text


def test_the_later_steps_get_the_form_as_it_was_checked():
    form = SectorForm.filled_in({"paths": '["a, b", "c"]', "out": "my, folder", "candidates": ' "s3://sky/a.csv" '})
    assert (form.paths, form.out, form.candidates) == (["a, b", "c"], "my, folder", "s3://sky/a.csv")
    assert SectorForm.model_validate_json(form.model_dump_json()) == form
