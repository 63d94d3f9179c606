from dataclasses import replace

import numpy as np
import pytest

from tessvet.evaluation.metrics import calibration_error
from tessvet.models import scores
from tessvet.models.description import Description, Member
from tessvet.training.calibrate import HIGH_PRECISION, PRIOR_WEIGHTS, SECTOR_MIX, Labelled, calibrated
from tessvet.training.presets import PRESETS

ROWS = 40_000


def out_of_fold(rows_with_curves=0):
    """Trees that are overconfident, and networks that see the same planets less clearly, with errors of their own."""
    random, stars = np.random.default_rng(0), np.arange(ROWS)
    is_planet = random.random(ROWS) < SECTOR_MIX[0]
    members = (Member.trees(0), Member.trees(1), Member.network(0, 2), Member.network(1, 2))
    description = Description("default", PRESETS["default"].recipe, PRESETS["default"].network, 2, members, {}, None)
    outputs, some = scores.Outputs.empty(description, ROWS), stars[:rows_with_curves]
    outputs.tree_odds[stars % 2, stars] = 9 * random.normal(3.0 * is_planet)
    outputs.logits[2][some % 2, some] = np.outer(random.normal(2.0 * is_planet), [1, 0])[some]
    labels, everywhere = np.where(is_planet, "planet", "noise"), np.ones(ROWS, bool)
    return description, outputs, Labelled(labels, stars, random.uniform(7.1, 40, ROWS), ~everywhere, everywhere)


def test_scores_become_probabilities_and_thresholds_keep_their_promises():
    description, outputs, rows = out_of_fold()
    description = calibrated(description, outputs, rows, rescale=True)
    p_planet, (high_recall, high_precision) = (
        scores.evidence_scores(outputs, description)[0],
        description.thresholds["table"],
    )
    assert calibration_error(rows.is_planet, p_planet) < 0.03
    assert (p_planet[rows.is_planet & (rows.mes < 20)] >= high_recall).mean() == pytest.approx(0.95, abs=0.002)
    assert rows.is_planet[p_planet >= high_precision].mean() == pytest.approx(HIGH_PRECISION, abs=0.01)


def test_a_folds_own_labels_have_no_part_in_its_calibration():
    description, outputs, rows = out_of_fold()
    spoilt = replace(rows, labels=np.where(rows.stars % 4 == 0, "planet", rows.labels))
    before, after = (calibrated(description, outputs, labelled, rescale=True).members for labelled in (rows, spoilt))
    assert before[0] == after[0]
    assert before[1] != after[1]


def test_the_combination_is_learnt_only_from_enough_stars():
    assert calibrated(*out_of_fold(500), rescale=True).combination[:2] == PRIOR_WEIGHTS
    # Independent evidence adds in log odds, with the prior counted once.
    learnt = calibrated(*out_of_fold(ROWS), rescale=True).combination
    assert learnt == pytest.approx((1, 1, -scores.logit(SECTOR_MIX[0])), rel=0.12)
