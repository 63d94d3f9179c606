"""Improving a model on one's own signals and verdicts."""

import numpy as np
import pytest
import safetensors.numpy

from tessvet.core.vocabulary import Evidence
from tessvet.errors import TessvetError, UsageError
from tessvet.stages.model_store import open_model, save_model
from tessvet.stages.train import gate
from tessvet.stages.train import steps as train
from tessvet.stages.train.evaluate import evaluate_training
from tessvet.stages.train.request import TrainingRun
from tessvet.training.settings import TrainingSettings
from tests.fixtures import simulated_sector
from tests.stages.train.relabelled import stored, tables_of, views_of


def tuned(folder, base, *tables, **settings):
    work = train.train_all(
        str(folder / "store"), stored(folder / "in", *tables), TrainingSettings(model=base, **settings)
    )
    return open_model(train.build_model(work), ""), TrainingRun.load(work)


def test_networks_go_on_from_the_models_weights_and_its_tables_stay(simulated_views, tmp_path):
    base, views = open_model("bundled", ""), views_of(simulated_views, real=True)
    model, run = tuned(tmp_path, "bundled", views, epochs=1)
    before, after = base.description, model.description
    assert after.members_for(Evidence.TABLE) == before.members_for(Evidence.TABLE)
    assert (after.thresholds, after.recipe, after.provenance.fine_tuned_from) == (
        before.thresholds,
        before.recipe,
        base.name,
    )
    own_stars = set(views.filter(views["scalars"].is_valid())["tic_id"].to_pylist())
    assert set(before.stars[Evidence.LIGHT_CURVE]) < set(after.stars[Evidence.LIGHT_CURVE])
    assert set(after.stars[Evidence.LIGHT_CURVE]) - set(before.stars[Evidence.LIGHT_CURVE]) <= own_stars
    assert after.provenance.real_examples(Evidence.LIGHT_CURVE) > before.provenance.real_examples(Evidence.LIGHT_CURVE)
    old, new = (safetensors.numpy.load(m.read("network3-0.safetensors")) for m in (base, model))
    assert 0 < np.abs(new["output.weight"] - old["output.weight"]).max() < 0.01
    np.testing.assert_array_equal(new["scalar_scales"], old["scalar_scales"])
    assert evaluate_training(run.work).result.main[0].value > 0.8


def test_a_table_model_learns_new_verdicts_and_wins_by_them(simulated_views, tmp_path):
    base = open_model("bundled", "")
    model, run = tuned(tmp_path, "bundled", tables_of(views_of(simulated_views), signal=1))
    decision = gate.contest(model, base, run)
    assert decision.metrics["gate/real/table/ap"] > decision.metrics["gate/real/table/champion_ap"] + 0.01
    assert decision.wins and "Light curves: the two are the same" in decision.reason


def test_a_run_keeps_the_model_that_it_began_with(simulated_views, tiny_model, tmp_path):
    folder, inputs = str(tmp_path / "base"), [str(simulated_views)]
    save_model(open_model(tiny_model, ""), folder)
    first = train.begin_training(str(tmp_path), inputs, TrainingSettings(model=folder)).work
    save_model(open_model("bundled", ""), folder)
    assert train.begin_training(str(tmp_path), inputs, TrainingSettings(model=folder)).work != first
    assert TrainingRun.load(first).base.description == open_model(tiny_model, "").description


@pytest.mark.parametrize("settings", [{"folds": 3}, {"preset": "xs"}, {"classes": (2,)}])
def test_another_shape_is_refused_before_any_work(simulated_views, tiny_model, tmp_path, settings):
    with pytest.raises(UsageError, match=f"keeps its {next(iter(settings))}"):
        train.begin_training(str(tmp_path), [str(simulated_views)], TrainingSettings(model=tiny_model, **settings))
    assert not list(tmp_path.iterdir())


def test_verdicts_on_ones_own_candidates_count_and_one_without_a_verdict_is_not_noise(tmp_path):
    rows = [row for row in simulated_sector(tmp_path / "sector", stars=4, flight=True) if row["tce_number"] == 1]
    signals = [f"{row['tic_id']},{row['period_days']},{row['epoch_btjd']},{row['duration_hours']}" for row in rows]
    header = "tic_id,period_days,epoch_btjd,duration_hours"
    (tmp_path / "mine.csv").write_text("\n".join([header, *signals]))
    (tmp_path / "verdicts.csv").write_text(f"{header},verdict\n{signals[0]},planet\n{signals[1]},noise\n")
    (tmp_path / "toi.csv").write_text(
        "TIC ID,TOI,TFOPWG Disposition,Epoch (BJD),Period (days),Duration (hours)\n5,100.01,CP,2458330,3,3\n"
    )
    settings = TrainingSettings(
        candidates=str(tmp_path / "mine.csv"),
        labels=(str(tmp_path / "verdicts.csv"),),
        known=(str(tmp_path / "toi.csv"),),
    )
    curves = [str(file) for file in (tmp_path / "sector").glob("*_lc.fits")]
    work = train.begin_training(str(tmp_path / "store"), curves, settings).work
    train.training_views_shard(work, 0)
    with pytest.raises(TessvetError, match="1 planets and 1 other TCEs have light curves"):
        train.assemble_examples(work)
    index = TrainingRun.load(work).examples().index
    labels = dict(zip(index["tic_id"].to_pylist(), index["label"].to_pylist(), strict=True))
    assert [labels[row["tic_id"]] for row in rows] == ["planet", "noise", None, None]
