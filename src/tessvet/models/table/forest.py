"""Boosted trees in LightGBM's text format, walked here: importing LightGBM takes longer than scoring a sector."""

import re

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.kernel import kernel

# Their features then fit the processor's cache.
ROWS_PER_BATCH = 64
# Bits of the format's `decision_type`.
_MISSING_GOES_LEFT, _KNOWS_MISSING = 2, 8


class Forest:
    """Parsed trees. Nodes are numbered through all of them: the splits, then the leaves. A leaf is its own child."""

    def __init__(self, text: str) -> None:
        def words(key: str) -> list[str]:
            return " ".join(re.findall(rf"\n{key}=(.*)", text)).split()

        self.text = text
        self.feature_names = tuple(words("feature_names"))
        leaf_counts = np.array(words("num_leaves"), int)
        first_leaves = np.cumsum(leaf_counts) - leaf_counts
        first_splits = first_leaves - np.arange(len(leaf_counts))
        tree = np.repeat(np.arange(len(leaf_counts)), leaf_counts - 1)
        self._split_count = len(tree)
        leaves = self._split_count + np.arange(leaf_counts.sum())
        self._values = np.array(words("internal_value") + words("leaf_value"), float)
        self._roots = np.where(leaf_counts > 1, first_splits, leaves[first_leaves])
        # The format writes leaf k as ~k.
        child = np.array([words("left_child"), words("right_child")], int)
        child = np.where(child >= 0, first_splits[tree] + child, leaves[first_leaves][tree] + ~child)
        self._children = np.hstack([child, [leaves, leaves]]).T.copy()
        self._features = np.array(words("split_feature"), int)
        thresholds = np.minimum(np.array(words("threshold"), float), np.finfo(np.float32).max)
        kinds = np.array(words("decision_type"), int)
        # LightGBM takes NaN for 0 in a feature that was never missing in training.
        missing_left = np.where(kinds & _KNOWS_MISSING, kinds & _MISSING_GOES_LEFT > 0, thresholds >= 0)
        self._thresholds = np.pad(thresholds, (0, len(leaves)))
        self._columns = np.pad(self._features + missing_left * len(self.feature_names), (0, len(leaves)))
        self._levels = self._splits_by_level()

    def sums(self, features: FloatArray, node_table: FloatArray) -> FloatArray:
        """For each row, the sum over the trees of `node_table` at the leaf where it ends."""
        # A split reads the copy in which a missing value takes its side.
        sides = [np.where(np.isnan(features), missing, features) for missing in (np.inf, -np.inf)]
        values = np.ascontiguousarray(np.hstack(sides, dtype=float))
        splits = self._columns, self._thresholds, self._children
        return _sum_leaves(values, self._roots, *splits, len(self._levels), node_table)

    def node_table(self, groups: FloatArray) -> FloatArray:
        """For each node its value, then each feature group's share of the way there from the root's value.

        `groups` is (features, groups). Each split changes the expected value, and the change goes to its feature.
        """
        shares = np.zeros((len(self._values), groups.shape[1]))
        for splits in self._levels:
            for children in self._children[splits].T:
                change = self._values[children] - self._values[splits]
                shares[children] = shares[splits] + change[:, None] * groups[self._features[splits]]
        return np.column_stack([self._values, shares])

    def _splits_by_level(self) -> list[IntArray]:
        levels, nodes = [], self._roots
        while len(splits := nodes[nodes < self._split_count]):
            levels.append(splits)
            nodes = self._children[splits].ravel()
        return levels


@kernel
def _sum_leaves(
    values: FloatArray,
    roots: IntArray,
    columns: IntArray,
    thresholds: FloatArray,
    children: IntArray,
    depth: int,
    node_table: FloatArray,
) -> FloatArray:
    """Walk a batch of rows down each tree a level at a time, so that no step waits for another or branches."""
    totals = np.zeros((len(values), node_table.shape[1]))
    nodes = np.empty(ROWS_PER_BATCH, np.int64)
    for start in range(0, len(values), ROWS_PER_BATCH):
        count = min(ROWS_PER_BATCH, len(values) - start)
        for root in roots:
            nodes[:] = root
            for _ in range(depth):
                for row in range(count):
                    node = nodes[row]
                    nodes[row] = children[node, int(values[start + row, columns[node]] > thresholds[node])]
            for row in range(count):
                for column in range(node_table.shape[1]):
                    totals[start + row, column] += node_table[nodes[row], column]
    return totals
