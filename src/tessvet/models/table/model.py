"""One member of the table model: boosted trees averaged with small networks, and what moved each score."""

import lzma

import numpy as np
import safetensors.numpy

from tessvet.core.arrays import FloatArray
from tessvet.errors import TessvetError
from tessvet.models.reasons import group_matrix
from tessvet.models.table.forest import Forest
from tessvet.models.table.mlp import TableNetworks
from tessvet.views.table_features import FEATURE_NAMES, GROUP_OF_FEATURE


def groups_of(feature_names: tuple[str, ...]) -> tuple[tuple[str, ...], FloatArray]:
    """The feature groups that these features are in, and their `group_matrix`.

    Other groups are left out, so that one added later does not change the inputs of a stored model's networks.
    """
    of_features = [GROUP_OF_FEATURE[name] for name in feature_names]
    groups = tuple(dict.fromkeys(of_features))
    return groups, group_matrix(of_features, groups)


class Trees:
    """Boosted trees and small networks that score a TCE from the table features in `feature_names`."""

    def __init__(self, forest: Forest, networks: TableNetworks) -> None:
        if unknown := [name for name in forest.feature_names if name not in FEATURE_NAMES]:
            raise TessvetError(f"the table model needs {', '.join(unknown)}, which this version lacks; upgrade tessvet")
        self.forest, self.networks = forest, networks
        self.feature_names = forest.feature_names
        self.groups, self._group_matrix = groups_of(forest.feature_names)
        self._node_table = forest.node_table(self._group_matrix)

    def to_bytes(self) -> bytes:
        """Compressed safetensors: the networks, and under `trees` the bytes of LightGBM's text."""
        text = np.frombuffer(self.forest.text.encode(), np.uint8)
        return lzma.compress(safetensors.numpy.save({**self.networks.to_arrays(), "trees": text}))

    @classmethod
    def from_bytes(cls, data: bytes) -> Trees:
        try:
            arrays = safetensors.numpy.load(lzma.decompress(data))
            return cls(Forest(arrays["trees"].tobytes().decode()), TableNetworks.from_arrays(arrays))
        except (lzma.LZMAError, safetensors.SafetensorError, KeyError, ValueError) as error:
            raise TessvetError(f"the table model is damaged: {error}") from None

    def explain(self, features: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The log odds of a planet or candidate before calibration, and how far each of `groups` moved them.

        `features` is (rows, len(feature_names)). A row of the moves sums to its log odds less one constant.
        """
        inputs = np.asfortranarray(features, np.float32)
        totals = self.forest.sums(inputs, self._node_table)
        logits, moves = self.networks.explain(inputs, self._group_matrix)
        return (totals[:, 0] + logits) / 2, (totals[:, 1:] + moves) / 2
