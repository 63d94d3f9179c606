"""Trains one member of the table model."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tessvet.arrays import BoolArray, FloatArray
from tessvet.errors import TessvetError
from tessvet.models.table_features import FEATURE_NAMES, FEATURE_NEEDS, Needs
from tessvet.models.trees import Trees

if TYPE_CHECKING:
    from lightgbm import Booster

POSITIVE_LABELS = ("planet", "candidate")
LABELS = (*POSITIVE_LABELS, "false_positive", "binary", "noise")
TREE_COUNT = 600
SETTINGS: dict[str, Any] = {
    "objective": "binary",
    "learning_rate": 0.03,
    "num_leaves": 48,
    "feature_fraction": 0.5,
    "extra_trees": True,
    "lambda_l2": 0.5,
    "max_delta_step": 1.0,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}
MIN_LEAF_ROWS = 20
SCREENING_TREE_COUNT = 60
SCREENING_SETTINGS = {"learning_rate": 0.15, "num_leaves": 15}
# Negatives are thinned only beyond this many for each positive, and this share of the others stays.
HARD_NEGATIVES_PER_POSITIVE = 4
EASY_SHARE_KEPT = 0.15
# What a user's table may lack, and the share of the rows that get a copy without it.
BLANKINGS = (
    (Needs.WHOLE_RUN, 0.3),
    (Needs.WHOLE_RUN | Needs.WHOLE_STAR, 0.3),
    (Needs.CURRENT_LAYOUT, 0.45),
    (Needs.CURRENT_LAYOUT | Needs.WHOLE_RUN | Needs.WHOLE_STAR, 0.15),
)


def train_member(features: FloatArray, labels: NDArray[np.str_], weights: FloatArray, *, seed: int) -> Trees:
    """Fit trees that tell planets and candidates from the rest. The same arguments give the same bytes.

    `features` is (rows, len(FEATURE_NAMES)), and each label is one of `LABELS`.
    """
    if unknown := sorted(set(map(str, labels)) - set(LABELS)):
        raise TessvetError(f"cannot train on the label {unknown[0]!r}; the labels are {', '.join(LABELS)}")
    positive = np.isin(labels, POSITIVE_LABELS)
    if positive.all() or not positive.any():
        raise TessvetError("the table model needs both planets and other signals to train on")
    random = np.random.default_rng(seed)
    settings = SETTINGS | {"seed": seed, "min_data_in_leaf": int(np.clip(len(labels) // 20, 2, MIN_LEAF_ROWS))}
    rows, inputs = _with_blanked_copies(features, random)
    positive, weights = positive[rows], weights[rows]
    # LightGBM puts its thresholds at quantiles. With most of the obvious negatives gone, they fall where planets are.
    screening = _fit(inputs, positive, weights, settings | SCREENING_SETTINGS, SCREENING_TREE_COUNT)
    kept = positive | (random.random(len(rows)) < EASY_SHARE_KEPT)
    hardest_first = np.argsort(-np.asarray(screening.predict(inputs, num_threads=1)), kind="stable")
    kept[hardest_first[~positive[hardest_first]][: HARD_NEGATIVES_PER_POSITIVE * positive.sum()]] = True
    return Trees(_compact(_fit(inputs[kept], positive[kept], weights[kept], settings, TREE_COUNT).model_to_string()))


def _fit(
    inputs: FloatArray, positive: BoolArray, weights: FloatArray, settings: dict[str, Any], tree_count: int
) -> "Booster":
    import lightgbm

    data = lightgbm.Dataset(inputs, positive, weight=weights, feature_name=list(FEATURE_NAMES))
    return lightgbm.train(settings, data, tree_count)


def _with_blanked_copies(features: FloatArray, random: np.random.Generator) -> tuple[NDArray[np.intp], FloatArray]:
    """The rows followed by copies that look as if from a poorer table, and for each the row that it came from."""
    rows, blocks = [np.arange(len(features))], [features]
    for lacking, share in BLANKINGS:
        rows.append(np.flatnonzero(random.random(len(features)) < share))
        blank = [bool(FEATURE_NEEDS[name] & lacking) for name in FEATURE_NAMES]
        blocks.append(np.where(blank, np.nan, features[rows[-1]]))
    return np.concatenate(rows), np.concatenate(blocks, dtype=np.float32)


def _compact(text: str) -> str:
    """The model without the statistics of its training, and with leaf values cut to four digits."""

    def rounded(line: re.Match[str]) -> str:
        return line[1] + " ".join(f"{float(value):.4g}" for value in line[2].split())

    text = re.sub(r"\n(tree_sizes|split_gain|(leaf|internal)_(weight|count))=.*", "", text)
    return re.sub(r"(\n(?:leaf|internal)_value=)(.*)", rounded, text)
