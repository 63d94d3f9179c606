"""Run a trained network with ONNX Runtime: its logits, and what moved them. `export` makes the graphs."""

import os
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from tessvet.core.arrays import FloatArray
from tessvet.errors import TessvetError
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.models.inputs import NetworkInputs

# Set before ONNX Runtime is imported: it would otherwise store a device id and report its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument

ROWS_PER_BATCH = 64
GRAPHS_FOLDER = "graphs"
# The paper's network has a graph for each number of global blocks up to this.
MAX_GLOBAL_BLOCKS = 7
INPUT_NAMES = NetworkInputs._fields


@dataclass(frozen=True, slots=True)
class TrainedNetwork:
    """A network's settings, and its weights under their names in torch."""

    settings: NetworkSettings
    weights: dict[str, FloatArray]

    @classmethod
    def from_bytes(cls, data: bytes, settings: NetworkSettings) -> TrainedNetwork:
        try:
            weights = {name: value.astype(np.float32) for name, value in safetensors.numpy.load(data).items()}
        except SafetensorError as error:
            raise TessvetError(f"a network's weights are damaged: {str(error).splitlines()[0]}") from None
        # Two classes have one output, against a constant 0.
        if len(weights["output.bias"]) == 1:
            for name in ("output.weight", "output.bias"):
                weights[name] = np.concatenate([weights[name], np.zeros_like(weights[name])])
        return cls(settings, weights)

    def predict(self, inputs: NetworkInputs, *, explain: bool) -> tuple[FloatArray, FloatArray]:
        """Returns logits (rows, classes), and how far each input moved the log odds of a planet.

        The second is (rows, global views + local views + scalars): gradient times input, against a flat view and the
        median scalar. It is zero without `explain`, which only the compact network offers.
        """
        settings, count = self.settings, len(inputs.scalars)
        session = _session(graph_name(settings, explain=explain))
        logits = np.empty((count, len(self.weights["output.bias"])))
        moves = np.zeros((count, len(settings.views) + len(settings.scalars)))
        for start in range(0, count, ROWS_PER_BATCH):
            rows = slice(start, start + ROWS_PER_BATCH)
            batch = {name: array[rows] for name, array in zip(INPUT_NAMES, inputs, strict=True)}
            try:
                results = session.run(None, self.weights | batch)
            except (Fail, InvalidArgument, ValueError) as error:
                raise TessvetError(f"a network's weights do not fit its description: {error}") from None
            for whole, part in zip((logits, moves), results, strict=False):
                whole[rows] = part
        return logits, moves


def graph_name(settings: NetworkSettings, *, explain: bool) -> str:
    blocks = f"-{settings.global_blocks}" if settings.architecture == "paper" else ""
    return f"{settings.architecture}{blocks}{'-explained' * explain}.onnx"


@cache
def _session(graph: str) -> onnxruntime.InferenceSession:
    """A session on the caller's thread alone: a core for each member is quicker than all cores for one."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # By the import system, since the MLflow model's copy of the package is a zip file.
    data = files("tessvet.models.cnn").joinpath(GRAPHS_FOLDER, graph).read_bytes()
    return onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
