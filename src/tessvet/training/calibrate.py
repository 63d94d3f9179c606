"""Calibration, the combination of table and light curve, and thresholds, all from out-of-fold scores."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.constants import THRESHOLD_MES
from tessvet.core.vocabulary import PLANET_LABELS, Evidence
from tessvet.models import scores
from tessvet.models.cnn.settings import class_of
from tessvet.models.description import Description, Member

# Planets and candidates, binaries, and the rest, among the labelled TCEs of sectors 1 to 34.
SECTOR_MIX = (0.046, 0.385, 0.569)
# Table and light curve see the same dip, so their evidence is not simply added. The table also has pixel tests.
PRIOR_WEIGHTS = (0.7, 0.45)
MIN_ROWS_PER_CLASS = 20
MIN_STARS_PER_CLASS_TO_COMBINE = 100
WEAK_MES = 20.0
# Injections reach to single transits and grazing giants, which a list of real planets seldom has.
WEAK_RECALLS = {Evidence.TABLE: 0.95, Evidence.LIGHT_CURVE: 0.96, Evidence.BOTH: 0.95}
HIGH_PRECISION = 0.95


@dataclass(frozen=True, slots=True)
class Labelled:
    """The labels of some scored rows. `usable` marks those with a training label that are not in the test set."""

    labels: NDArray[np.str_]
    stars: IntArray
    mes: FloatArray
    simulated: BoolArray
    usable: BoolArray

    @property
    def is_planet(self) -> BoolArray:
        return np.isin(self.labels, PLANET_LABELS)


def calibrated(description: Description, outputs: scores.Outputs, rows: Labelled, *, rescale: bool) -> Description:
    """Set a model's thresholds. With `rescale`, also calibrate its scores to probabilities in a sector's mix."""
    if rescale:
        members = tuple(_scaled(member, outputs, rows, description.folds) for member in description.members)
        description = replace(description, members=members)
    table, curve = scores.evidence_scores(outputs, description)
    with_both = rows.usable & ~np.isnan(table + curve)
    star_counts = [len(np.unique(rows.stars[with_both & side])) for side in (rows.is_planet, ~rows.is_planet)]
    alone = {Evidence.TABLE: table, Evidence.LIGHT_CURVE: curve}
    thresholds = {evidence: _thresholds(evidence, p_planet, rows) for evidence, p_planet in alone.items()}
    if min(star_counts) >= MIN_STARS_PER_CLASS_TO_COMBINE:
        odds = scores.logit(np.stack([table, curve], 1))
        table_weight, curve_weight, constant = _logistic(odds, rows, with_both)
        description = replace(description, combination=(table_weight, curve_weight, constant))
        thresholds[Evidence.BOTH] = _thresholds(
            Evidence.BOTH, np.where(with_both, scores.combined(table, curve, description), np.nan), rows
        )
    else:
        # Both scores already hold the odds of a planet among TCEs, which must count once.
        constant = float(scores.logit(SECTOR_MIX[0])) * (1 - sum(PRIOR_WEIGHTS))
        description = replace(description, combination=(*PRIOR_WEIGHTS, constant))
        thresholds[Evidence.BOTH] = thresholds[Evidence.TABLE]
    return replace(description, thresholds=thresholds)


def mix_weights(rows: Labelled, chosen: BoolArray) -> FloatArray:
    """For the chosen rows: weights that turn their classes into a real sector's mix.

    Among real TCEs the share of binaries is left as it is, since many of them are in no list.
    """
    count = 3 if rows.simulated[chosen].any() else 2
    mix = np.array(SECTOR_MIX if count == 3 else (SECTOR_MIX[0], 1 - SECTOR_MIX[0]))
    classes = np.array([class_of(label, count) for label in rows.labels[chosen]], int)
    weights: FloatArray = (mix * len(classes) / np.maximum(np.bincount(classes, minlength=count), 1))[classes]
    return weights


def _scaled(member: Member, outputs: scores.Outputs, rows: Labelled, folds: int) -> Member:
    """Platt scaling on the other folds' scores, so that a star's label has no part in its own score."""
    odds = scores.over_members(outputs.network_odds(member.class_count) if member.is_network else outputs.tree_odds)
    chosen = rows.usable & ~np.isnan(odds) & (rows.stars % folds != member.fold)
    # Real labels tell what a score means on the sky better than injections do.
    for subset in (chosen & ~rows.simulated, chosen):
        if _has_enough(rows, subset):
            slope, offset = _logistic(odds[:, None], rows, subset)
            return replace(member, slope=slope, offset=offset) if slope > 0 else member
    return member


def _has_enough(rows: Labelled, chosen: BoolArray) -> bool:
    return min(int((chosen & side).sum()) for side in (rows.is_planet, ~rows.is_planet)) >= MIN_ROWS_PER_CLASS


def _logistic(inputs: FloatArray, rows: Labelled, chosen: BoolArray) -> list[float]:
    """Fit a logistic regression in a sector's mix of classes. Returns the weights, then the constant."""
    from sklearn.linear_model import LogisticRegression

    fit = LogisticRegression().fit(inputs[chosen], rows.is_planet[chosen], mix_weights(rows, chosen))
    return [*map(float, fit.coef_[0]), float(fit.intercept_[0])]


def _thresholds(evidence: Evidence, p_planet: FloatArray, rows: Labelled) -> tuple[float, float]:
    """Choose the high-recall and the high-precision threshold.

    Recall is that of weak signals, since any threshold finds hot Jupiters. Precision is in a sector's mix.
    """
    scored = rows.usable & ~np.isnan(p_planet)
    weak = scored & rows.is_planet & (rows.mes >= THRESHOLD_MES) & (rows.mes < WEAK_MES)
    if np.count_nonzero(weak) < MIN_ROWS_PER_CLASS or not _has_enough(rows, scored):
        return scores.DEFAULT_THRESHOLDS
    high_recall = float(np.quantile(p_planet[weak], 1 - WEAK_RECALLS[evidence], method="lower"))
    order = np.argsort(-p_planet[scored], kind="stable")
    weights = mix_weights(rows, scored)[order]
    precise = np.cumsum(weights * rows.is_planet[scored][order]) >= HIGH_PRECISION * np.cumsum(weights)
    high_precision = float(p_planet[scored][order][np.flatnonzero(precise).max(initial=0)])
    return high_recall, max(high_precision, high_recall)
