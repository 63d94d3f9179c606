from dataclasses import replace

import pytest

from tessvet.core.vocabulary import Evidence
from tessvet.errors import UsageError
from tessvet.models.ensemble import Model
from tessvet.stages.model_store import open_model
from tessvet.stages.simulate import SimulationSettings
from tessvet.stages.train import gate
from tessvet.stages.train.injections import RESERVED_SEED, reserved_injections
from tessvet.stages.train.request import TrainingRun
from tessvet.stages.train.steps import train_all
from tessvet.training.settings import TrainingSettings
from tests.stages.train.relabelled import stored, tables_of, views_of


@pytest.fixture(autouse=True)
def few_injections(monkeypatch):
    monkeypatch.setattr(gate, "INJECTED_STARS", 75)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    def train(*tables, **settings):
        folder = tmp_path_factory.mktemp("gate")
        settings = TrainingSettings(**{"folds": 2, "epochs": 3} | settings)
        run = TrainingRun.load(train_all(str(folder / "store"), stored(folder / "in", *tables), settings))
        return open_model(run.uri("model"), ""), run

    return train


@pytest.fixture(scope="module")
def good(trained, simulated_views):
    views = views_of(simulated_views)
    return trained(views, tables_of(views, signal=0.15))


@pytest.fixture(scope="module")
def blind(trained, simulated_views):
    """Its tables are far easier, and its networks have learnt nothing."""
    views = views_of(simulated_views, shuffled=True)
    return trained(views, tables_of(views, signal=1))


def changed(model, **parts):
    return replace(model, description=replace(model.description, **parts))


def with_trees_of(model, other):
    members = model.description.members_for(Evidence.LIGHT_CURVE) + other.description.members_for(Evidence.TABLE)
    thresholds = model.description.thresholds | {Evidence.TABLE: other.description.thresholds[Evidence.TABLE]}
    description = replace(model.description, members=tuple(members), thresholds=thresholds)
    return Model(model.name, description, lambda file: (other if file.startswith("trees") else model).read(file))


def test_better_tables_do_not_hide_worse_light_curves(good, blind):
    decision = gate.contest(blind[0], changed(good[0], members=shifted_trees(good[0], slope=-1)), blind[1])
    figures = decision.metrics
    assert figures["gate/real/table/ap"] > figures["gate/real/table/champion_ap"] + 0.3
    assert figures["gate/simulated/light_curve/ap"] < figures["gate/simulated/light_curve/champion_ap"] - 0.2
    assert not decision.wins
    assert "on light curves. Tables: average precision" in decision.reason


def shifted_trees(model, **calibration):
    return tuple(m if m.is_network else replace(m, **calibration) for m in model.description.members)


def test_better_light_curves_win_where_the_tables_are_the_same(good, blind):
    decision = gate.contest(good[0], with_trees_of(blind[0], good[0]), None)
    assert decision.wins
    assert "on light curves, and is worse on nothing. Tables: the two are the same" in decision.reason


def test_better_light_curves_do_not_hide_worse_tables(good, blind):
    challenger = changed(good[0], members=shifted_trees(good[0], slope=-1))
    decision = gate.contest(challenger, with_trees_of(blind[0], good[0]), good[1])
    assert (decision.wins, "on tables. Tables" in decision.reason) == (False, True)


def test_a_tie_does_not_win(good):
    model, run = good
    # Other files and other scores, in the same order.
    members = tuple(replace(member, offset=member.offset + 1e-6) for member in model.description.members)
    for challenger in (model, changed(model, members=members)):
        decision = gate.contest(challenger, model, run)
        assert (decision.wins, "only ties" in decision.reason) == (False, True)
    assert decision.metrics["gate/real/table/tces"] == 120


def test_a_better_ranking_that_calls_nothing_a_planet_does_not_win(good, blind):
    model = good[0]
    silent = changed(model, thresholds=model.description.thresholds | {Evidence.LIGHT_CURVE: (1.0, 1.0)})
    decision = gate.contest(silent, model, None)
    assert (decision.wins, "balanced accuracy is 0.500 against" in decision.reason) == (False, True)


def test_real_labels_decide_where_there_are_enough(trained, simulated_views, tiny_model):
    poor, _ = trained(views_of(simulated_views, real=True, shuffled=True))
    better, its_run = trained(views_of(simulated_views, real=True))
    decision = gate.contest(better, poor, its_run)
    assert decision.wins and "gate/real/light_curve/ap" in decision.metrics
    assert not gate.contest(poor, better, its_run).wins
    # Simulated stars cannot vouch for a model that saw nothing else, against one that learnt from real stars.
    decision = gate.contest(open_model(tiny_model, ""), poor, None)
    assert (decision.wins, "learnt from 0 real stars" in decision.reason) == (False, True)


def test_a_model_that_lacks_a_kind_of_evidence_loses(tiny_model):
    bundled, tiny = open_model("bundled", ""), open_model(tiny_model, "")
    assert "cannot score tables" in gate.contest(tiny, bundled, None).reason


def test_tables_with_no_real_labels_are_tested_on_the_injections(good):
    bundled = open_model("bundled", "")
    decision = gate.contest(changed(bundled, members=shifted_trees(bundled, slope=-1)), bundled, None)
    assert decision.metrics["gate/simulated/table/ap"] < decision.metrics["gate/simulated/table/champion_ap"] - 0.2
    assert not decision.wins


def test_the_injections_are_fixed_and_nobody_can_train_on_them(good):
    recipe = good[0].description.recipe
    few, more = (reserved_injections(recipe, stars).select(["tce_id", "label", "period_days"]) for stars in (8, 75))
    assert len(few) and few.equals(more.slice(0, len(few)))
    with pytest.raises(UsageError, match="seed must be"):
        SimulationSettings(stars=1, seed=RESERVED_SEED)
