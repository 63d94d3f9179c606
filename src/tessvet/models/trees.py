"""One member of the table model: boosted trees, their scores, and what moved each score."""

import lzma
import re
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tessvet.arrays import FloatArray, IntArray
from tessvet.errors import TessvetError
from tessvet.models.table_features import FEATURE_NAMES, FEATURE_TOPICS

if TYPE_CHECKING:
    from lightgbm import Booster

TOPICS: tuple[str, ...] = tuple(dict.fromkeys(FEATURE_TOPICS.values()))
# Bounds the memory for leaf numbers, which is rows times trees.
ROWS_PER_BATCH = 4096


class Trees:
    """A model in LightGBM's text format. `features` is always (rows, len(FEATURE_NAMES)), from `table_features`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.feature_names = tuple(" ".join(self._fields("feature_names")).split())
        if not self.feature_names or "\nend of trees" not in text:
            raise TessvetError("the table model is not a whole LightGBM model")
        if unknown := [name for name in self.feature_names if name not in FEATURE_NAMES]:
            raise TessvetError(f"the table model needs {', '.join(unknown)}, which this version lacks; upgrade tessvet")
        self._columns = [FEATURE_NAMES.index(name) for name in self.feature_names]

    def to_bytes(self) -> bytes:
        return lzma.compress(self._text.encode())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Trees":
        try:
            return cls(lzma.decompress(data).decode())
        except (lzma.LZMAError, UnicodeDecodeError) as error:
            raise TessvetError(f"the table model is damaged: {error}") from None

    def logits(self, features: FloatArray) -> FloatArray:
        """(rows,): the log odds of a planet or candidate, before calibration."""
        return self.explain(features)[0]

    def contributions(self, features: FloatArray) -> FloatArray:
        """(rows, len(TOPICS)): how far each topic moved the logit. A row sums to its logit less one constant."""
        return self.explain(features)[1]

    def explain(self, features: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The logits and the contributions, for the price of one."""
        first_leaves, leaf_table = self._leaves
        totals = np.zeros((len(features), 1 + len(TOPICS)))
        for start in range(0, len(features), ROWS_PER_BATCH):
            batch = slice(start, start + ROWS_PER_BATCH)
            inputs = np.ascontiguousarray(features[batch, self._columns], dtype=np.float32)
            leaves = np.reshape(self._booster.predict(inputs, pred_leaf=True, num_threads=1), (len(inputs), -1))
            for tree_leaves in leaves.T + first_leaves[:, None]:
                totals[batch] += leaf_table.take(tree_leaves, axis=0)
        return totals[:, 0], totals[:, 1:]

    @cached_property
    def _booster(self) -> "Booster":
        from lightgbm import Booster

        return Booster(model_str=self._text)

    @cached_property
    def _leaves(self) -> tuple[IntArray, FloatArray]:
        """Where each tree's leaves start, and for each leaf its value followed by its topics' shares of that value.

        Each split on the way to a leaf changes the expected value, and the change goes to the topic of its feature.
        """
        leaf_counts = self._numbers("num_leaves").astype(int)
        first_leaves = np.cumsum(leaf_counts) - leaf_counts
        tree = np.repeat(np.arange(len(leaf_counts)), leaf_counts - 1)
        # Nodes are numbered through all trees: the splits, then the leaves. The format writes leaf k as ~k.
        split_count = len(tree)
        values = np.concatenate([self._numbers("internal_value"), self._numbers("leaf_value")])
        parent = np.full(len(values), -1)
        for side in ("left_child", "right_child"):
            child = self._numbers(side).astype(int)
            nodes = first_leaves[tree] + np.where(child >= 0, child - tree, split_count + ~child)
            parent[nodes] = np.arange(split_count)
        topics = np.array([TOPICS.index(FEATURE_TOPICS[name]) for name in self.feature_names])
        split_topics = topics[self._numbers("split_feature").astype(int)]
        table = np.zeros((leaf_counts.sum(), 1 + len(TOPICS)))
        table[:, 0] = values[split_count:]
        leaves = np.flatnonzero(parent[split_count:] >= 0)
        nodes = leaves + split_count
        while len(nodes):
            above = parent[nodes]
            table[leaves, 1 + split_topics[above]] += values[nodes] - values[above]
            below_root = parent[above] >= 0
            leaves, nodes = leaves[below_root], above[below_root]
        return first_leaves, table

    def _fields(self, key: str) -> list[str]:
        return re.findall(rf"\n{key}=(.*)", self._text)

    def _numbers(self, key: str) -> FloatArray:
        return np.array(" ".join(self._fields(key)).split(), dtype=float)
