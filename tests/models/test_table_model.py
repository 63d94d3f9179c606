"""Training, storing and scoring one member of the table model."""

import lzma
import subprocess
import sys

import lightgbm
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tessvet.errors import TessvetError
from tessvet.models.table.forest import Forest
from tessvet.models.table.mlp import quantile_knots, scaled_inputs
from tessvet.models.table.model import Trees, groups_of
from tessvet.training import table_model as training
from tessvet.views.table_features import FEATURE_NAMES, FEATURE_NEEDS

RADIUS, OFFSET = FEATURE_NAMES.index("radius_earths"), FEATURE_NAMES.index("offset_arcsec")


def examples(count, seed):
    """Planets are small and on target. A tenth of the other features are noise, and the rest are missing."""
    random = np.random.default_rng(seed)
    labels = random.choice(["planet", "binary", "false_positive"], count)
    features = np.full((count, len(FEATURE_NAMES)), np.nan, np.float32)
    features[:, ::10] = random.normal(size=features[:, ::10].shape)
    features[:, RADIUS] = random.uniform(1, 15, count) + 25 * (labels == "binary")
    features[:, OFFSET] = random.uniform(0, 3, count) + 10 * (labels == "false_positive")
    return features, labels


def trained(features, labels, weights=None, seed=0, epochs=2):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "TREE_COUNT", 120)
        patch.setattr(training, "EPOCHS", epochs)
        return training.train_member(features, labels, np.ones(len(labels)) if weights is None else weights, seed=seed)


@pytest.fixture(scope="module")
def member():
    return trained(*examples(400, seed=0), epochs=training.EPOCHS)


def test_trees_and_networks_each_learn_the_rule(member):
    features, labels = examples(300, seed=1)
    both = member.explain(features)[0]
    networks = member.networks.explain(features, groups_of(FEATURE_NAMES)[1])[0]
    for logits in (both, networks, 2 * both - networks):
        assert roc_auc_score(labels == "planet", logits) > 0.95


def test_the_strongest_reason_against_a_signal_is_its_fault(member):
    features, labels = examples(300, seed=1)
    worst = np.array(member.groups)[member.explain(features)[1].argmin(axis=1)]
    assert np.mean(worst[labels == "binary"] == "planet radius") > 0.95
    assert np.mean(worst[labels == "false_positive"] == "centroid offset") > 0.95


def test_the_reasons_add_up_to_the_score(member):
    logits, moves = member.explain(examples(300, seed=1)[0])
    assert np.ptp(logits) > 1
    assert np.ptp(logits - moves.sum(axis=1)) < 1e-9


def test_the_poorest_table_is_scored_by_what_it_has(member):
    features, labels = examples(300, seed=1)
    features[:, [bool(FEATURE_NEEDS[name]) for name in FEATURE_NAMES]] = np.nan
    logits = member.explain(features)[0]
    assert roc_auc_score(labels[labels != "false_positive"] == "planet", logits[labels != "false_positive"]) > 0.95


def test_a_score_does_not_depend_on_the_other_rows_of_its_shard(member):
    features = examples(300, seed=1)[0]
    shards = [member.explain(shard) for shard in np.split(features, [0, 1, 140])]
    for whole, parts in zip(member.explain(features), zip(*shards, strict=True), strict=True):
        np.testing.assert_allclose(np.concatenate(parts), whole, rtol=0, atol=1e-12)


def test_values_far_beyond_the_training_set_score_like_its_extremes(member):
    logits = member.explain(np.repeat([[1e3], [3e38], [np.nan]], len(FEATURE_NAMES), axis=1))[0]
    assert np.isfinite(logits).all()
    assert logits[0] == pytest.approx(logits[1])


def test_a_stored_member_scores_the_same_without_the_training_libraries(member, tmp_path):
    features = examples(20, seed=1)[0]
    (tmp_path / "member").write_bytes(member.to_bytes())
    np.save(tmp_path / "features.npy", features)
    script = """
import sys, numpy
sys.modules.update(dict.fromkeys(["lightgbm", "sklearn", "scipy", "torch"]))
from tessvet.models.table.model import Trees
numpy.save("logits.npy", Trees.from_bytes(open("member", "rb").read()).explain(numpy.load("features.npy"))[0])
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    np.testing.assert_allclose(np.load(tmp_path / "logits.npy"), member.explain(features)[0], rtol=0, atol=1e-12)


def test_the_seed_decides_the_bytes():
    first, again, other = (trained(*examples(40, seed=0), seed=seed).to_bytes() for seed in (1, 1, 2))
    assert first == again != other


def test_weights_decide_between_labels_that_the_features_cannot_tell_apart():
    features, labels = np.ones((200, len(FEATURE_NAMES))), np.array(["candidate", "noise"] * 100)
    light, heavy = (trained(features, labels, np.tile([weight, 1], 100)) for weight in (0.02, 1))
    assert light.explain(features[:1])[0] < 0 < heavy.explain(features[:1])[0]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(["planet", "candidate"], "both planets and other"), (["noise"] * 2, "both"), (["planet", "moon"], "'moon'")],
)
def test_labels_that_cannot_be_learnt_are_refused(labels, cause):
    with pytest.raises(TessvetError, match=cause):
        trained(examples(2, seed=0)[0], np.array(labels))


def test_a_damaged_member_is_refused(member):
    for data in (b"", member.to_bytes()[:-100], lzma.compress(b"tree\n")):
        with pytest.raises(TessvetError, match="damaged"):
            Trees.from_bytes(data)


def test_a_member_with_a_feature_from_a_later_version_is_refused(member):
    with pytest.raises(TessvetError, match=r"needs moon_count.*upgrade"):
        Trees(Forest(member.forest.text.replace("radius_over_inflation", "moon_count")), member.networks)


@pytest.mark.parametrize("settings", [{}, {"extra_trees": True}, {"min_gain_to_split": 1e9}])
def test_the_forest_gives_lightgbm_s_scores(settings):
    random = np.random.default_rng(0)
    features = random.normal(size=(1200, 4)).round(1).astype(np.float32)
    features[random.random(features.shape) < [0, 0.3, 0.3, 0]] = np.nan
    positive = features[:, 0] + np.nan_to_num(features[:, 1], nan=-1) + np.isnan(features[:, 2]) > features[:, 3]
    data = lightgbm.Dataset(features[:600], positive[:600])
    booster = lightgbm.train({"objective": "binary", "verbosity": -1, "num_threads": 1} | settings, data, 30)
    # Now values are also missing where training always had one.
    features[random.random(features.shape) < 0.1] = np.nan
    forest = Forest(booster.model_to_string())
    logits = forest.sums(features, forest.node_table(np.eye(4)))[:, 0]
    np.testing.assert_allclose(logits, booster.predict(features, raw_score=True, num_threads=1), atol=1e-12)


def test_scaling_centres_the_median_and_a_repeated_value_and_marks_what_is_missing():
    knots = quantile_knots(np.column_stack([np.exp(np.arange(65.0)), np.full(65, 4.0), np.full(65, np.nan)]))
    scaled = scaled_inputs(np.array([[np.exp(32), 4, np.nan], [1, np.nan, np.nan]]), knots, np.eye(2)[[0, 0, 1]])
    np.testing.assert_allclose(scaled, [[0, 0, 0, 0, 1], [-2.166, 0, 0, 0.5, 1]], atol=1e-3)
