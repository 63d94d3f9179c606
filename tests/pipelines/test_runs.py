"""The compiled pipelines, run by kfp.local against real S3 and MLflow servers."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tessvet import storage
from tessvet.stages.model_store import open_model
from tessvet.stages.pipeline.fields import CHAMPION
from tests.fixtures_sector import simulated_sector
from tests.servers import running_mlflow, using
from tests.stand_in_archive import KNOWN_LISTS, StandInArchive

pytestmark = pytest.mark.services
ROOT = Path(__file__).parents[2]
STORE, FILES, TOI_LIST = "s3://tessvet/runs/store", "s3://tessvet/runs/files", "s3://tessvet/runs/toi.csv"
SECTOR = 3


def run(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], cwd=ROOT, capture_output=True, text=True)


def output_of(done):
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr
    return done.stdout.splitlines()[-1]


def run_pipeline(name, artifacts, **form):
    return run("-m", "pipelines.local", name, json.dumps({"store": STORE} | form), "--artifacts", artifacts)


def shown_in_the_ui(artifacts, task):
    (path,) = artifacts.rglob(f"{task}/executor_output.json")
    return {name: entry["artifacts"][0] for name, entry in json.loads(path.read_text())["artifacts"].items()}


@pytest.fixture(scope="module", autouse=True)
def servers(s3_server, tmp_path_factory):
    with (
        running_mlflow(tmp_path_factory.mktemp("mlflow"), s3_server) as url,
        using(s3_server | {"MLFLOW_TRACKING_URI": url}),
    ):
        yield


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """A sector that passes for real, with its planets in the TOI list. FILES and TOI_LIST are copies."""
    folder = tmp_path_factory.mktemp("mast")
    with StandInArchive(folder) as served:
        served.tces = simulated_sector(folder, sector=SECTOR, stars=12, seed=5, flight=True)
        served.known["toi"] = KNOWN_LISTS["toi"] + "".join(
            "{tic_id},{0}.01,CP,{1},{period_days},{duration_hours}\n".format(n, tce["epoch_btjd"] + 2457000, **tce)
            for n, tce in enumerate(served.tces, 200)
            if tce["label"] == "planet"
        )
        storage.write_bytes(TOI_LIST, served.known["toi"].encode())
        for path in folder.iterdir():
            storage.write_bytes(f"{FILES}/{path.name}", path.read_bytes())
        yield served


@pytest.fixture(scope="module")
def training(archive, tmp_path_factory):
    """The artifacts of a run on every kind of source at once."""
    with_truth, artifacts = "s3://tessvet/runs/with-truth", tmp_path_factory.mktemp("training")
    simulated_sector(with_truth, stars=8, seed=6)
    # With the lists and the names of release 0.1.0.
    form = {"data": [with_truth], "sectors": [SECTOR], "archive": archive.url, "hosts": [FILES], "injected_stars": 120}
    form |= {"folds": 2, "epochs": 1, "classes": [2], "folds_per_pod": 2, "shard_count": 2}
    assert output_of(run_pipeline("training", artifacts, **form)) == "models:/tessvet/1"
    return artifacts


def test_training_mixes_the_three_label_sources_and_registers_a_champion(training, archive):
    provenance = open_model(CHAMPION, STORE).description.provenance
    counts = {source.removeprefix("light_curve, "): labels for source, labels in provenance.examples.items()}
    assert counts["real"]["planet"] == sum(tce["label"] == "planet" for tce in archive.tces) > 0
    assert sum(counts["simulated"].values()) >= 8
    assert sum(counts["injections"].values()) >= 30
    assert (provenance.real_sectors, provenance.epochs) == ([SECTOR], 1)


def test_training_shows_metrics_curve_matrix_and_report_in_the_ui(training):
    shown = shown_in_the_ui(training, "evaluate-model")
    (name, value), *others = sorted(shown["metrics"]["metadata"].items())
    measured_on = shown["roc_curve"]["metadata"]["measured_on"]
    assert name == f"1. Average precision on {measured_on}" and 0 < value <= 1 and len(others) < 4
    curve = shown["roc_curve"]["metadata"]["confidenceMetrics"]
    assert (curve[-1]["recall"], curve[-1]["falsePositiveRate"]) == (1, 1)
    rows = shown["confusion_matrix"]["metadata"]["confusionMatrix"]["rows"]
    assert len(rows) == 2 and f"({sum(sum(row['row']) for row in rows):.0f} TCEs" in measured_on
    summary = Path(shown_in_the_ui(training, "register-model")["summary"]["uri"]).read_text()
    assert summary.startswith("# models:/tessvet/1 is the champion\n\nWhy: there was no champion.")
    assert f"| {measured_on} |" in summary
    assert "<img" in Path(shown["report"]["uri"]).read_text()


@pytest.fixture(scope="module")
def command_line_catalogue(training):
    out = "s3://tessvet/runs/command-line"
    arguments = ["classify", FILES, "--known", TOI_LIST, "--model", CHAMPION, "--store", STORE, "--out", out]
    output_of(run(Path(sys.executable).with_name("tessvet"), *arguments))
    return storage.read_table(f"{out}/catalogue.parquet")


@pytest.mark.parametrize("shards", [1, 7])
def test_the_sector_pipeline_gives_the_command_lines_catalogue(shards, archive, command_line_catalogue, tmp_path):
    out = output_of(run_pipeline("sector", tmp_path, paths=FILES, known_lists=TOI_LIST, shard_count=shards))
    catalogue = storage.read_table(f"{out}/catalogue.parquet")
    assert catalogue.to_pylist() == command_line_catalogue.to_pylist()
    assert sorted(catalogue["tce_id"].to_pylist()) == sorted(tce["tce_id"] for tce in archive.tces)
    assert catalogue["p_planet"].null_count == 0 and catalogue["known_id"].null_count < len(catalogue)
    assert set(catalogue["model"].to_pylist()) == {"models:/tessvet/1"}
    shown = shown_in_the_ui(tmp_path, "write-catalogue")
    assert shown["counts"]["metadata"]["tces"] == len(catalogue)
    assert Path(shown["report"]["uri"]).read_bytes() == storage.read_bytes(f"{out}/report.html")
    assert Path(shown["catalogue"]["uri"]).read_bytes() == storage.read_bytes(f"{out}/catalogue.csv")
    assert [file for file in storage.list_files(f"{STORE}/scratch") if "views" in file.uri] == []


def test_an_update_that_fails_turns_the_run_red_and_keeps_its_summary(archive, tmp_path):
    archive.misbehave("Download/file", 404)
    done = run_pipeline("update", tmp_path, store=f"{STORE}-empty", model="bundled", archive=archive.url, shard_count=1)
    archive.behave()
    assert done.returncode == 1 and "'fail'" in done.stderr and f"tessvet: Sector {SECTOR} failed: " in done.stdout
    summary = Path(shown_in_the_ui(tmp_path, "finish-update")["summary"]["uri"]).read_text()
    assert summary.startswith("# The update failed") and "404" in summary


def test_a_wrong_field_stops_the_first_step_with_plain_last_words(archive, tmp_path):
    before = archive.downloads.total()
    done = run_pipeline("training", tmp_path, sectors=str(SECTOR), archive=archive.url, candidate_weight=50)
    assert done.returncode == 1 and "'check-training-form'" in done.stderr and "Traceback" not in done.stdout
    assert "tessvet: The field candidate_weight is 50. Type the weight" in done.stdout
    assert archive.downloads.total() == before


def test_the_demo_needs_no_server_and_leaves_the_users_registry_alone(training, tmp_path):
    folder = tmp_path / "my demo"
    done = run("-m", "pipelines.demo", folder, "--training-stars", 80, "--sector-stars", 5, "--epochs", 1)
    output_of(done)
    best = storage.read_table(f"{folder}/catalogue/catalogue.parquet").to_pylist()[0]
    assert best["tce_id"] in done.stdout and f"{folder}/catalogue/catalogue.csv" in done.stdout
    assert best["model"] == "models:/tessvet/1"  # the server would have made it the second version
