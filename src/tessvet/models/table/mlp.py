"""Small dense networks on the table's features. They draw the smooth, slanted boundaries that trees cannot."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from tessvet.core.arrays import FloatArray

KNOT_COUNT = 33
KNOT_SCORES = np.array([NormalDist().inv_cdf((knot + 0.5) / KNOT_COUNT) for knot in range(KNOT_COUNT)])

Layer = tuple[FloatArray, FloatArray]


def quantile_knots(features: FloatArray) -> FloatArray:
    """(features, KNOT_COUNT): evenly spaced quantiles of what is present; zeros for a feature that never is."""
    filled = np.where(np.isnan(features).all(axis=0), 0.0, features.astype(float))
    return np.nanquantile(filled, np.linspace(0, 1, KNOT_COUNT), axis=0).T


def scaled_inputs(features: FloatArray, knots: FloatArray, groups: FloatArray) -> FloatArray:
    """Scale features for the networks: ranks as normal scores (0 if missing), then each group's missing share.

    `groups` is (features, groups), with a 1 in each row. Values beyond the knots count as the outermost knot.
    """
    # Interpolating from both ends puts a value that fills several knots at their middle.
    scores = [
        (np.interp(values, at, KNOT_SCORES) - np.interp(-values, -at[::-1], KNOT_SCORES)) / 2
        for values, at in zip(features.T, knots, strict=True)
    ]
    missing_shares = np.isnan(features) @ groups / np.maximum(groups.sum(axis=0), 1)
    return np.hstack([np.nan_to_num(np.transpose(scores)), missing_shares])


@dataclass(frozen=True, slots=True)
class TableNetworks:
    """ReLU networks of one shape. A layer is weights (networks, inputs, outputs) and biases (networks, 1, outputs)."""

    knots: FloatArray
    layers: tuple[Layer, ...]

    def to_arrays(self) -> dict[str, FloatArray]:
        arrays = {"knots": self.knots}
        for index, (weights, biases) in enumerate(self.layers):
            arrays |= {f"weights.{index}": weights, f"biases.{index}": biases}
        return {name: np.ascontiguousarray(values) for name, values in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: dict[str, FloatArray]) -> TableNetworks:
        count = sum(name.startswith("weights.") for name in arrays)
        return cls(arrays["knots"], tuple((arrays[f"weights.{i}"], arrays[f"biases.{i}"]) for i in range(count)))

    def explain(self, features: FloatArray, groups: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The mean logit, and each feature group's share of its distance from that of a row of medians.

        Each ReLU is replaced by the straight line through its two values, so the shares add up exactly.
        """
        inputs = scaled_inputs(features, self.knots, groups)
        values, medians, slopes = inputs, np.zeros((1, inputs.shape[1])), []
        for weights, biases in self.layers[:-1]:
            before, medians_before = values @ weights + biases, medians @ weights + biases
            values, medians = np.maximum(before, 0), np.maximum(medians_before, 0)
            step = before - medians_before
            slopes.append((values - medians) / np.where(step == 0, 1, step))
        weights, biases = self.layers[-1]
        logits, effect = (values @ weights + biases)[..., 0], weights.mT
        for (weights, _), slope in zip(self.layers[-2::-1], slopes[::-1], strict=True):
            effect = (effect * slope) @ weights.mT
        return logits.mean(axis=0), (effect.mean(axis=0) * inputs) @ np.vstack([groups, np.eye(groups.shape[1])])
