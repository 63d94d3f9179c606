import csv
import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from tessvet import storage
from tessvet.errors import TessvetError, UsageError
from tessvet.models.description import Average, NearMisses
from tessvet.stages.model_store import open_model
from tessvet.stages.train import fit
from tessvet.stages.train import steps as train
from tessvet.stages.train.ablate import ablate
from tessvet.stages.train.evaluate import evaluate_model, evaluate_training
from tessvet.stages.train.request import Roles, TrainingRun
from tessvet.training.settings import TrainingSettings
from tests.fixtures import simulated_sector
from tests.stages.train import relabelled

PLANET_AP = "simulated/3-class/planet_ap"


@pytest.fixture(scope="module")
def views(simulated_views):
    return pq.read_table(simulated_views / "views-default.parquet")


@pytest.fixture(scope="module")
def evaluation(tiny_model):
    return evaluate_training(str(Path(tiny_model).parent))


def stored(table, folder, **columns):
    return relabelled.stored(folder, relabelled.with_columns(table, **columns))


def test_true_labels_are_learnt_and_shuffled_labels_give_chance(views, evaluation, tmp_path):
    shuffled = np.random.default_rng(0).permutation(views["label"].to_pylist())
    work = train.train_all(
        str(tmp_path / "store"), stored(views, tmp_path / "in", label=shuffled), TrainingSettings(folds=2, epochs=4)
    )
    chance = (shuffled == "planet").mean()
    assert evaluate_training(work).result.metrics[PLANET_AP] == pytest.approx(chance, abs=0.1)
    assert evaluation.result.metrics[PLANET_AP] > chance + 0.35


def test_the_evaluation_has_its_tables_and_figures(evaluation, views):
    folder = Path(evaluation.report).parent
    figures = {"simulated-confusion-3", "simulated-mes-3", "simulated-roc", "reliability", "injected", "gallery"}
    assert {path.stem for path in folder.glob("*.png")} == figures
    assert Path(evaluation.report).read_text().count("<img") == len(figures)
    planet = next(csv.DictReader((folder / "simulated.csv").read_text().splitlines()))
    matrix = np.array(evaluation.result.confusion.matrix)
    assert matrix[0].sum() == int(planet["TCEs"]) == views["label"].to_pylist().count("planet")
    assert float(planet["precision"]) == pytest.approx(matrix[0, 0] / matrix[:, 0].sum())
    assert float(planet["AP low"]) < float(planet["AP"]) < float(planet["AP high"])
    roc, (main,) = evaluation.result.roc, evaluation.result.main
    assert (main.tces, main.planets) == (matrix.sum(), matrix[0].sum())
    assert roc.tpr[-1] == 1 and len(set(roc.tpr)) <= main.planets + 1


def test_evaluating_later_gives_the_same_figures_and_spares_other_files(
    tiny_model, simulated_views, evaluation, tmp_path
):
    def evaluate():
        return evaluate_model([str(simulated_views)], str(tmp_path), model=tiny_model, store="", log=False)

    assert evaluate().result.metrics == pytest.approx(evaluation.result.metrics)
    (tmp_path / "notes.txt").write_text("mine")
    evaluate()
    (tmp_path / "simulated.csv").write_text("mine too")
    with pytest.raises(TessvetError, match=r"simulated\.csv is not as tessvet wrote it"):
        evaluate()
    assert [(tmp_path / name).read_text() for name in ("notes.txt", "simulated.csv")] == ["mine", "mine too"]


def test_a_killed_run_resumes_and_gives_the_same_members(simulated_views, tiny_model, tmp_path, monkeypatch, caplog):
    write = storage.write_bytes

    def die_after_a_checkpoint(uri, data):
        write(uri, data)
        if "checkpoints" in uri:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(storage, "write_bytes", die_after_a_checkpoint)
        train.train_all(str(tmp_path), [str(simulated_views)], TrainingSettings(folds=2, epochs=4))
    assert not list(tmp_path.rglob("model.json"))
    with caplog.at_level("INFO", "tessvet"):
        work = train.train_all(str(tmp_path), [str(simulated_views)], TrainingSettings(folds=2, epochs=4))
    assert "resuming after epoch 1" in caplog.text
    assert open_model(train.build_model(work), "").description.members == open_model(tiny_model, "").description.members


def test_the_papers_three_models_hold_out_a_test_set_by_host(simulated_views, tmp_path):
    table = pq.read_table(simulated_views / "views-paper.parquet")
    inputs = stored(table, tmp_path / "in", host_tic_id=1 + np.arange(len(table)) % 40)
    settings = {"preset": "xs", "classes": (2, 3, 4), "folds": 2, "epochs": 1, "average": Average.MEDIAN}
    run = TrainingRun.load(train.train_all(str(tmp_path / "store"), inputs, TrainingSettings(**settings)))
    examples = run.examples()
    roles, hosts = Roles.of(examples, run.preset, 1), examples.values("host_tic_id", 0)
    assert roles.test.any()
    for member in run.members():
        job = fit.fold_job(member, examples, run.preset, roles, 0)
        sides = [set(hosts[rows]) for rows in (job.training_rows, job.validation_rows, roles.test)]
        assert sum(map(len, sides)) == len(set.union(*sides)) == 40
    result = evaluate_training(run.work)
    assert {f"simulated-test/{count}-class/micro_ap" for count in (2, 3, 4)} <= result.result.metrics.keys()
    assert "across models" in Path(result.report).read_text()


def test_real_sectors_take_labels_from_a_list_and_the_user_overrules_it(tmp_path):
    rows = [row for row in simulated_sector(tmp_path / "sector", stars=4, flight=True) if row["tce_number"] == 1]
    header = "TIC ID,TOI,TFOPWG Disposition,Epoch (BJD),Period (days),Duration (hours)\n"
    lines = [
        f"{row['tic_id']},{100 + number}.01,{disposition},{row['epoch_btjd'] + 2457000},{row['period_days']},3\n"
        for number, (row, disposition) in enumerate(zip(rows, ("CP", "PC", "CP"), strict=False))
    ]
    (tmp_path / "toi.csv").write_text(header + "".join(lines))
    (tmp_path / "mine.csv").write_text(f"tce_id,label\n{rows[2]['tce_id']},binary\n")
    sources = {"known": (str(tmp_path / "toi.csv"),), "labels": (str(tmp_path / "mine.csv"),)}
    work = train.begin_training(str(tmp_path / "store"), [str(tmp_path / "sector")], TrainingSettings(**sources)).work
    train.training_views_shard(work, 0)
    with pytest.raises(TessvetError, match="too few labelled examples: 2 planets"):
        train.assemble_examples(work)
    run = TrainingRun.load(work)
    examples = run.examples()
    order = [examples.index["tce_id"].to_pylist().index(row["tce_id"]) for row in rows]
    assert examples.values("label", "")[order].tolist() == ["planet", "candidate", "binary", "noise"]
    assert Roles.of(examples, run.preset, 0.3).weights[order].tolist() == [1, 0.3, 1, 1]


@pytest.mark.parametrize(("choice", "label"), [("noise", "noise"), ("count", "planet"), ("leave_out", "unclear")])
def test_near_misses(views, tmp_path, choice, label):
    near = {"label": ["noise", *views["label"].to_pylist()[1:]], "near_miss_of": ["planet"] + [None] * (len(views) - 1)}
    work = train.begin_training(
        str(tmp_path / "store"),
        stored(views, tmp_path / "in", **near),
        TrainingSettings(near_misses=NearMisses(choice)),
    ).work
    train.training_views_shard(work, 0)
    train.assemble_examples(work)
    assert TrainingRun.load(work).examples().values("label", "")[0] == label


def test_ablations_compare_each_variant_with_the_whole(simulated_views, tmp_path):
    rows = ablate(
        str(tmp_path / "store"),
        [str(simulated_views)],
        str(tmp_path / "a.csv"),
        TrainingSettings(preset="xs", folds=2, epochs=1),
    )
    found = {row.variant: row for row in rows}
    assert list(found)[:4] == ["all", "no noise", "no shift", "no mirror"]
    assert len({row.planet_ap for row in rows}) == len(rows) == 8
    alone = found["scalars alone"]
    assert alone.change == pytest.approx(alone.planet_ap - found["all"].planet_ap)
    assert alone.change_low < alone.change < alone.change_high


def test_a_model_holds_no_path_of_the_machine_that_made_it(tiny_model, simulated_views):
    text = Path(tiny_model, "model.json").read_text()
    assert json.loads(text)["provenance"]["inputs"] == [simulated_views.name]
    assert str(simulated_views.parent) not in text


@pytest.mark.parametrize("settings", [{"preset": "big"}, {"folds": 1}, {"classes": [5]}, {"candidate_weight": 2}])
def test_wrong_settings_are_refused_before_any_work(simulated_views, tmp_path, settings):
    with pytest.raises(UsageError, match="must be"):
        train.begin_training(str(tmp_path), [str(simulated_views)], TrainingSettings(**settings))
    assert not list(tmp_path.iterdir())
