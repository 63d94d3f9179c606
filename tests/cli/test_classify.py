import csv
import json
import shutil
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

import tessvet
from tests.fixtures import simulated_sector


@pytest.fixture(scope="module")
def sector(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sector")
    return folder, simulated_sector(folder, stars=3, flight=True)


def test_the_command_and_python_give_the_same_catalogue(command, sector, tmp_path):
    folder, tces = sector
    status, printed = command("classify", folder)
    assert (status, f"{len(tces)} TCEs, {len(tces)} scored" in printed) == (0, True)
    catalogue = pq.read_table(tmp_path / "catalogue/catalogue.parquet").select(
        ["tce_id", "p_planet", "predicted_class"]
    )
    assert catalogue.to_pylist() == tessvet.classify(folder).select(catalogue.column_names).to_pylist()
    assert sorted(catalogue["tce_id"].to_pylist()) == sorted(tce["tce_id"] for tce in tces)
    assert [path.name for path in tmp_path.iterdir()] == ["catalogue"]


def test_the_default_models_score_is_the_same_with_and_without_the_dv_file(sector):
    folder, _ = sector
    without = [path for path in folder.iterdir() if "dvt" not in path.name]
    scores = [tessvet.classify(inputs).sort_by("tce_id")["p_planet"].to_pylist() for inputs in (folder, without)]
    assert scores[0] == pytest.approx(scores[1], abs=0.01)


def test_an_unreadable_file_is_named_and_the_other_stars_go_on(command, sector, tmp_path):
    folder = shutil.copytree(sector[0], tmp_path / "in")
    cut = sorted(folder.glob("*_lc.fits"))[0]
    cut.write_bytes(cut.read_bytes()[:50_000])
    status, printed = command("classify", folder, "--out", "out")
    assert (status, f"Unreadable: {cut.name}: is cut off" in printed) == (3, True)
    rows = list(csv.DictReader((tmp_path / "out/catalogue.csv").read_text().splitlines()))
    others = [row for row in rows if row["tic_id"] != str(sector[1][0]["tic_id"])]
    assert {bool(row["p_planet"]) for row in others} == {True}
    assert json.loads((tmp_path / "out/summary.json").read_text())["unreadable"] >= 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["classify"], 2, "give files or folders"),
        (["classify", "nowhere"], 1, "nowhere"),
        (["classify", "--sector", "1", "--run", "s0001-s0002"], 2, "either --sector or --run"),
        (["classify", "SECTOR", "--model", "nowhere"], 1, "nowhere has no model.json"),
        (["classify", "SECTOR", "--model", "models:/tessvet"], 1, "holds no models"),
        (["train", "SECTOR", "--no-register"], 1, "real data needs --known"),
    ],
)
def test_a_mistake_gets_one_line(command, sector, arguments, status, message):
    found, printed = command(*(sector[0] if argument == "SECTOR" else argument for argument in arguments))
    assert (found, message in printed.splitlines()[-1], "Traceback" in printed) == (status, True, False), printed


def test_preprocess_gives_the_same_views_in_any_number_of_shards(command, sector, tmp_path):
    tables = []
    for shards in (3, 1):
        assert command("preprocess", sector[0], "--out", "views", "--shards", shards)[0] == 0
        tables.append(
            pq.read_table(tmp_path / "views").sort_by("tce_id").select(["tce_id", "global_flux", "local_centroid"])
        )
    assert tables[0].equals(tables[1])
    assert (len(tables[0]), len(tables[0]["global_flux"][0])) == (len(sector[1]), 1001)


def test_train_writes_a_model_that_evaluate_and_classify_take(command, simulated_views, sector):
    status, printed = command("train", simulated_views, "--folds", 2, "--epochs", 1, "--out", "mine", "--no-register")
    assert status == 0
    headline = next(line for line in printed.splitlines() if "planet AP" in line)
    assert headline in command("evaluate", simulated_views, "--model", "mine", "--no-log")[1]
    assert command("classify", sector[0], "--model", "mine")[0] == 0


def test_help_imports_nothing_heavy():
    script = "import sys, tessvet.cli; print(*{'numpy', 'torch', 'pyarrow', 'pandas', 'httpx'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
