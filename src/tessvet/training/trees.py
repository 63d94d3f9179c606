"""Trains one member of the table model."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tessvet.arrays import FloatArray
from tessvet.errors import TessvetError
from tessvet.models.table_features import FEATURE_NAMES, FEATURE_NEEDS, Needs
from tessvet.models.trees import Trees

POSITIVE_LABELS = ("planet", "candidate")
# Few false positives are known, and they are the negatives that look most like planets.
LABEL_WEIGHTS = {"planet": 1.0, "candidate": 1.0, "false_positive": 3.0, "binary": 1.0, "noise": 1.0}
TREE_COUNT = 600
SETTINGS: dict[str, Any] = {
    "objective": "binary",
    "learning_rate": 0.04,
    "num_leaves": 31,
    "feature_fraction": 0.3,
    "extra_trees": True,
    "lambda_l2": 5.0,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}
MIN_LEAF_ROWS = 20
# What a user's table may lack, and the share of the rows that get a copy without it.
BLANKINGS = (
    (Needs.WHOLE_RUN, 0.1),
    (Needs.WHOLE_RUN | Needs.WHOLE_STAR, 0.1),
    (Needs.CURRENT_LAYOUT, 0.15),
    (Needs.CURRENT_LAYOUT | Needs.WHOLE_RUN | Needs.WHOLE_STAR, 0.05),
)


def train_member(features: FloatArray, labels: NDArray[np.str_], weights: FloatArray, *, seed: int) -> Trees:
    """Fit trees that tell planets and candidates from the rest. The same arguments give the same bytes.

    `features` is (rows, len(FEATURE_NAMES)), and each label is a key of `LABEL_WEIGHTS`.
    """
    import lightgbm

    if unknown := sorted(set(map(str, labels)) - set(LABEL_WEIGHTS)):
        raise TessvetError(f"cannot train on the label {unknown[0]!r}; the labels are {', '.join(LABEL_WEIGHTS)}")
    positive = np.isin(labels, POSITIVE_LABELS)
    if positive.all() or not positive.any():
        raise TessvetError("the table model needs both planets and other signals to train on")
    weights = weights * np.array([LABEL_WEIGHTS[label] for label in labels])
    rows, inputs = _with_blanked_copies(features, np.random.default_rng(seed))
    settings = SETTINGS | {"seed": seed, "min_data_in_leaf": int(np.clip(len(labels) // 20, 2, MIN_LEAF_ROWS))}
    data = lightgbm.Dataset(inputs, positive[rows], weight=weights[rows], feature_name=list(FEATURE_NAMES))
    return Trees(_compact(lightgbm.train(settings, data, TREE_COUNT).model_to_string()))


def _with_blanked_copies(features: FloatArray, random: np.random.Generator) -> tuple[NDArray[np.intp], FloatArray]:
    """The rows followed by copies that look as if from a poorer table, and for each the row that it came from."""
    rows, blocks = [np.arange(len(features))], [features]
    for lacking, share in BLANKINGS:
        rows.append(np.flatnonzero(random.random(len(features)) < share))
        blank = [bool(FEATURE_NEEDS[name] & lacking) for name in FEATURE_NAMES]
        blocks.append(np.where(blank, np.nan, features[rows[-1]]))
    return np.concatenate(rows), np.concatenate(blocks, dtype=np.float32)


def _compact(text: str) -> str:
    """The model without the statistics of its training, and with leaf values cut to four digits: a third the size."""

    def rounded(line: re.Match[str]) -> str:
        return line[1] + " ".join(f"{float(value):.4g}" for value in line[2].split())

    text = re.sub(r"\n(tree_sizes|split_gain|(leaf|internal)_(weight|count))=.*", "", text)
    return re.sub(r"(\n(?:leaf|internal)_value=)(.*)", rounded, text)
