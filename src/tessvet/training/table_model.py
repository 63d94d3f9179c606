"""Trains one member of the table model."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.vocabulary import PLANET_LABELS, Label
from tessvet.errors import TessvetError
from tessvet.models.table.forest import Forest
from tessvet.models.table.mlp import TableNetworks, quantile_knots, scaled_inputs
from tessvet.models.table.model import Trees, groups_of
from tessvet.views.table_features import FEATURE_NAMES, FEATURE_NEEDS, Needs

if TYPE_CHECKING:
    from lightgbm import Booster

# Candidates and false positives are few, and the boundary runs between them.
LABEL_WEIGHTS: dict[str, float] = {
    Label.PLANET: 1.0,
    Label.CANDIDATE: 3.0,
    Label.FALSE_POSITIVE: 2.0,
    Label.BINARY: 1.5,
    Label.NOISE: 1.0,
}
TREE_COUNT = 500
LightGbmSettings = dict[str, Any]
SETTINGS: LightGbmSettings = {
    "objective": "binary",
    "learning_rate": 0.04,
    "num_leaves": 40,
    "max_depth": 8,
    "max_bin": 63,
    "feature_fraction": 0.4,
    "extra_trees": True,
    "lambda_l2": 0.5,
    "max_delta_step": 1.0,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}
MIN_LEAF_ROWS = 20
SCREENING_TREE_COUNT = 40
SCREENING_SETTINGS = {"learning_rate": 0.2, "num_leaves": 15}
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
NETWORK_COUNT = 3
HIDDEN_UNITS = (64, 32)
# The weights after each of the later half of the epochs are averaged.
EPOCHS = 24
# A small training set gets smaller batches, or it would get too few steps to learn from.
MAX_BATCH_ROWS, MIN_STEPS_PER_EPOCH = 256, 24
INPUT_DROPOUT, INPUT_NOISE = 0.2, 0.3


def train_member(features: FloatArray, labels: NDArray[np.str_], weights: FloatArray, *, seed: int) -> Trees:
    """Fit trees and networks that tell planets and candidates from the rest. The same arguments give the same bytes.

    `features` is (rows, len(FEATURE_NAMES)), and each label is one of `LABEL_WEIGHTS`.
    """
    if unknown := sorted(set(map(str, labels)) - set(LABEL_WEIGHTS)):
        raise TessvetError(f"cannot train on the label {unknown[0]!r}; the labels are {', '.join(LABEL_WEIGHTS)}")
    positive = np.isin(labels, PLANET_LABELS)
    if positive.all() or not positive.any():
        raise TessvetError("the table model needs both planets and other signals to train on")
    random = np.random.default_rng(seed)
    settings = SETTINGS | {"seed": seed, "min_data_in_leaf": int(np.clip(len(labels) // 20, 2, MIN_LEAF_ROWS))}
    rows, inputs = _with_blanked_copies(features, random)
    positive, weights = positive[rows], (weights * [LABEL_WEIGHTS[label] for label in labels])[rows]
    # LightGBM puts its thresholds at quantiles. With most of the obvious negatives gone, they fall where planets are.
    screening = _fit(inputs, positive, weights, settings | SCREENING_SETTINGS, SCREENING_TREE_COUNT)
    kept = positive | (random.random(len(rows)) < EASY_SHARE_KEPT)
    hardest_first = np.argsort(-np.asarray(screening.predict(inputs, num_threads=1)), kind="stable")
    kept[hardest_first[~positive[hardest_first]][: HARD_NEGATIVES_PER_POSITIVE * positive.sum()]] = True
    examples = inputs[kept], positive[kept], weights[kept]
    forest = Forest(_compact(_fit(*examples, settings, TREE_COUNT).model_to_string()))
    return Trees(forest, _fit_networks(*examples, random))


def _fit(
    inputs: FloatArray, positive: BoolArray, weights: FloatArray, settings: LightGbmSettings, tree_count: int
) -> Booster:
    import lightgbm

    data = lightgbm.Dataset(inputs, positive, weight=weights, feature_name=list(FEATURE_NAMES))
    return lightgbm.train(settings, data, tree_count)


def _fit_networks(
    features: FloatArray, positive: BoolArray, weights: FloatArray, random: np.random.Generator
) -> TableNetworks:
    from threadpoolctl import threadpool_limits

    knots = quantile_knots(features)
    # A second thread only waits on matrices this small, and on a busy machine it waits twenty times the work.
    with threadpool_limits(1):
        inputs = scaled_inputs(features, knots, groups_of(FEATURE_NAMES)[1]).astype(np.float32)
        networks = [_fit_network(inputs, positive, weights, random) for _ in range(NETWORK_COUNT)]
    arrays = [np.stack(same) for same in zip(*networks, strict=True)]
    count = len(arrays) // 2
    return TableNetworks(knots, tuple(zip(arrays[:count], [biases[:, None] for biases in arrays[count:]], strict=True)))


def _fit_network(
    inputs: FloatArray, positive: BoolArray, weights: FloatArray, random: np.random.Generator
) -> list[FloatArray]:
    """Each layer's weights, then each layer's biases."""
    from sklearn.neural_network import MLPClassifier

    network = MLPClassifier(
        HIDDEN_UNITS,
        alpha=0.02,
        batch_size=min(MAX_BATCH_ROWS, len(inputs) // MIN_STEPS_PER_EPOCH + 1),
        learning_rate_init=0.004,
        shuffle=False,
        random_state=random.integers(2**31),
    )
    history = []
    for _ in range(EPOCHS):
        rows = random.choice(len(inputs), len(inputs), p=weights / weights.sum())
        shown = inputs[rows] * (random.random(inputs.shape, np.float32) > INPUT_DROPOUT) / (1 - INPUT_DROPOUT)
        shown += INPUT_NOISE * random.standard_normal(inputs.shape, np.float32)
        network.partial_fit(shown, positive[rows], classes=[False, True])
        history.append([array.copy() for array in (*network.coefs_, *network.intercepts_)])
    return [np.mean(same, axis=0) for same in zip(*history[EPOCHS // 2 :], strict=True)]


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
