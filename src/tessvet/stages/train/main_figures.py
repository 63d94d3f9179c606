"""The few figures of an evaluation that a run's summary and a model's page show, each with its set and size."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_curve

from tessvet.core.vocabulary import Evidence
from tessvet.evaluation.metrics import average_precision
from tessvet.evaluation.networks import class_shares, confusion
from tessvet.evaluation.scored import Scored
from tessvet.models.cnn.settings import CLASS_SETS

# A set with fewer TCEs on one side gives a figure that is mostly chance.
ENOUGH_TCES_PER_SIDE = 30
# The KFP UI keeps each point of a curve in its metadata store.
MAX_ROC_POINTS = 100


@dataclass(frozen=True, slots=True)
class RocCurve:
    """False-positive and true-positive rates at some thresholds."""

    fpr: list[float]
    tpr: list[float]
    thresholds: list[float]


@dataclass(frozen=True, slots=True)
class Confusion:
    """Counts of TCEs, with the true class in rows and the predicted one in columns."""

    classes: list[str]
    matrix: list[list[int]]


@dataclass(frozen=True, slots=True)
class MainFigure:
    """One measure on one set of labelled TCEs. `planets` of them are planets or candidates."""

    name: str
    value: float
    test_set: str
    tces: int
    planets: int

    def __str__(self) -> str:
        return f"{self.name} {self.value:.3f} on {self.test_set}: {self.tces:,} TCEs, {self.planets:,} of them planets"


@dataclass(frozen=True, slots=True)
class _TestSet:
    name: str
    evidence: Evidence
    rows: Scored

    @property
    def scores(self) -> np.ndarray:
        return np.asarray(self.rows[f"p_planet_{self.evidence}"])

    @property
    def smaller_side(self) -> int:
        return int(min(self.rows.is_planet.sum(), (~self.rows.is_planet).sum()))

    def figure(self) -> MainFigure:
        is_planet = self.rows.is_planet
        value = average_precision(is_planet, self.scores)(np.ones(len(is_planet)))
        return MainFigure("Average precision", value, self.name, len(is_planet), int(is_planet.sum()))


def main_figures(labelled: Scored) -> tuple[list[MainFigure], RocCurve, Confusion]:
    """The average precision on each set that has both sides, and the ROC curve and confusion on the first.

    Real sets that are large enough come first, light curves before tables. Small sets come last, by size.
    """
    simulated, sets = labelled["simulated"], []
    for name, evidence, chosen in (
        ("real light curves", Evidence.LIGHT_CURVE, ~simulated),
        ("real tables", Evidence.TABLE, ~simulated),
        ("simulated light curves", Evidence.LIGHT_CURVE, simulated),
    ):
        if (rows := labelled.where(chosen & ~np.isnan(labelled[f"p_planet_{evidence}"]))).has_both_sides:
            sets.append(_TestSet(f"{name}, held out from training", evidence, rows))
    if not sets:
        return [], RocCurve([], [], []), Confusion([], [])
    sets.sort(key=lambda test_set: -min(test_set.smaller_side, ENOUGH_TCES_PER_SIDE))
    return [test_set.figure() for test_set in sets], _roc(sets[0]), _confusion(sets[0])


def _roc(test_set: _TestSet) -> RocCurve:
    curve = roc_curve(test_set.rows.is_planet, test_set.scores)
    kept = np.unique(np.linspace(0, len(curve[0]) - 1, min(len(curve[0]), MAX_ROC_POINTS)).astype(int))
    return RocCurve(*(values[kept].clip(0, 1).tolist() for values in curve))


def _confusion(test_set: _TestSet) -> Confusion:
    """By the finest network's likeliest class, or for tables by the high-recall threshold."""
    rows, description = test_set.rows, test_set.rows.description
    if test_set.evidence == Evidence.TABLE:
        classes, predicted = 2, (test_set.scores < description.thresholds[Evidence.TABLE][0]).astype(int)
    else:
        classes = description.class_counts[-1]
        predicted = class_shares(rows, classes).argmax(1)
    return Confusion(list(CLASS_SETS[classes]), confusion(rows.targets(classes), predicted, classes).tolist())
