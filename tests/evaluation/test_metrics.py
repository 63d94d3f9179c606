import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from tessvet.evaluation import metrics


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6), st.integers(0, 3)), min_size=2, max_size=40))
def test_ap_and_auc_equal_scikit_learns_with_ties_and_repeats(rows):
    positive, score, counts = map(np.array, zip(*rows, strict=True))
    assume(counts[positive].any() and counts[~positive].any())
    repeated = positive.repeat(counts), score.repeat(counts)
    assert metrics.average_precision(positive, score)(counts) == pytest.approx(average_precision_score(*repeated))
    assert metrics.roc_auc(positive, score)(counts) == pytest.approx(roc_auc_score(*repeated))


def test_copies_of_a_star_do_not_narrow_an_interval():
    holds, stars = np.arange(400) % 2 == 0, np.arange(400)
    once = metrics.estimate(metrics.share(holds), stars)
    assert once == pytest.approx((0.5, 0.451, 0.549), abs=0.012)
    assert metrics.estimate(metrics.share(holds.repeat(50)), stars.repeat(50)) == pytest.approx(once)


def test_calibration_error_by_hand():
    score = np.array([0.01] * 100 + [0.2] * 10 + [0.9] * 30)
    positive = np.array([False] * 100 + [True] * 4 + [False] * 6 + [True] * 27 + [False] * 3)
    assert metrics.calibration_error(positive, score) == pytest.approx(0.2 * 10 / 40)


def test_the_top_tenth_is_of_each_group_and_ties_do_not_reach_it():
    score, groups = (
        np.concatenate([np.arange(20), 100 + np.arange(10), np.ones(10)]),
        np.repeat([1, 2, 3], [20, 10, 10]),
    )
    assert np.flatnonzero(metrics.is_in_top_tenth(score, groups)).tolist() == [18, 19, 29]
