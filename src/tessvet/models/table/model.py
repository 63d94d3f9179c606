"""One member of the table model: boosted trees averaged with small networks, and what moved each score."""

import lzma

import numpy as np
import safetensors.numpy

from tessvet.core.arrays import FloatArray
from tessvet.errors import TessvetError
from tessvet.models.table.features import FEATURE_NAMES, FEATURE_TOPICS
from tessvet.models.table.forest import Forest
from tessvet.models.table.mlp import TableNetworks

TOPICS: tuple[str, ...] = tuple(dict.fromkeys(FEATURE_TOPICS.values()))


def topic_matrix(feature_names: tuple[str, ...]) -> FloatArray:
    """(len(feature_names), len(TOPICS)), with a 1 at each feature's topic."""
    return np.eye(len(TOPICS))[[TOPICS.index(FEATURE_TOPICS[name]) for name in feature_names]]


class Trees:
    """`features` is always (rows, len(FEATURE_NAMES)), from `table_features`."""

    def __init__(self, forest: Forest, networks: TableNetworks) -> None:
        if unknown := [name for name in forest.feature_names if name not in FEATURE_NAMES]:
            raise TessvetError(f"the table model needs {', '.join(unknown)}, which this version lacks; upgrade tessvet")
        self.forest, self.networks = forest, networks
        self._columns = [FEATURE_NAMES.index(name) for name in forest.feature_names]
        self._topics = topic_matrix(forest.feature_names)
        self._node_table = forest.node_table(self._topics)

    def to_bytes(self) -> bytes:
        """Compressed safetensors: the networks, and under `trees` the bytes of LightGBM's text."""
        text = np.frombuffer(self.forest.text.encode(), np.uint8)
        return lzma.compress(safetensors.numpy.save({**self.networks.to_arrays(), "trees": text}))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Trees":
        try:
            arrays = safetensors.numpy.load(lzma.decompress(data))
            return cls(Forest(arrays["trees"].tobytes().decode()), TableNetworks.from_arrays(arrays))
        except (lzma.LZMAError, safetensors.SafetensorError, KeyError, ValueError) as error:
            raise TessvetError(f"the table model is damaged: {error}") from None

    def explain(self, features: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The log odds of a planet or candidate before calibration, and how far each of TOPICS moved them.

        A row of the second sums to its log odds less one constant.
        """
        inputs = features[:, self._columns].astype(np.float32)
        totals = self.forest.sums(inputs, self._node_table)
        logits, moves = self.networks.explain(inputs, self._topics)
        return (totals[:, 0] + logits) / 2, (totals[:, 1:] + moves) / 2
