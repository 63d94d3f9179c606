"""The graphs that scoring runs, against the networks in torch. A failure here means: run the export again."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks.training import made_up_inputs
from tessvet.errors import TessvetError, UsageError
from tessvet.models.cnn import export, predict
from tessvet.models.cnn.networks import Network, network_to_bytes
from tessvet.models.cnn.predict import TrainedNetwork
from tessvet.training.presets import PRESETS
from tessvet.training.settings import TrainingSettings

COMPACT = PRESETS["default"].network


def both(settings, classes, rows):
    """A network with random weights, in torch and as it is stored, and inputs with a missing and an absurd scalar."""
    inputs, network = made_up_inputs(settings, rows)[0], Network(settings, classes)
    generator = torch.Generator().manual_seed(0)
    network.prepare(inputs.scalars, generator)
    for parameter in network.parameters():
        parameter.data = (parameter + 0.01 * torch.randn(parameter.shape, generator=generator)).half().float()
    inputs.scalars[0, :2] = np.nan, 40
    return network, TrainedNetwork.from_bytes(network_to_bytes(network), settings), inputs


def by_autograd(network, inputs):
    wide, local, scalars = map(torch.from_numpy, inputs)
    tensors = [tensor.requires_grad_() for tensor in (wide, local, network.scaled(scalars))]
    logits = network(*tensors)
    gradients = torch.autograd.grad((logits[:, 0] - logits[:, 1:].logsumexp(1)).sum(), tensors)
    wide, local, scaled = (gradient * tensor for gradient, tensor in zip(gradients, tensors, strict=True))
    moves = torch.cat([wide.sum(1), local.sum(1), scaled[:, : scalars.shape[1]]], 1)
    return logits.detach().numpy(), moves.detach().numpy()


@pytest.mark.parametrize("settings", list(export.architectures()), ids=lambda s: predict.graph_name(s, explain=False))
def test_each_graph_gives_torchs_logits_for_other_sizes_than_it_was_exported_with(settings):
    settings = replace(settings.without("local_centroid", settings.scalars[3]), global_bins=2001, local_bins=77)
    network, trained, inputs = both(settings, 2 + settings.global_blocks % 3, 3)
    np.testing.assert_allclose(trained.predict(inputs, explain=False)[0], by_autograd(network, inputs)[0], atol=1e-3)


@pytest.mark.parametrize(("classes", "bins"), [(2, 61), (3, 61), (4, 64)])
def test_the_moves_are_torchs_gradients_times_the_inputs(classes, bins):
    network, trained, inputs = both(replace(COMPACT, local_bins=bins), classes, predict.ROWS_PER_BATCH + 1)
    for ours, theirs in zip(trained.predict(inputs, explain=True), by_autograd(network, inputs), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_new_export_gives_what_the_stored_one_does(monkeypatch):
    _, trained, inputs = both(COMPACT, 3, 4)
    stored = trained.predict(inputs, explain=True)
    session = predict.onnxruntime.InferenceSession(export.exported_graph(COMPACT, explain=True))
    monkeypatch.setattr(predict, "_session", lambda _: session)
    for ours, theirs in zip(trained.predict(inputs, explain=True), stored, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_no_network_can_be_trained_that_has_no_graph():
    with pytest.raises(UsageError):
        TrainingSettings(global_blocks=predict.MAX_GLOBAL_BLOCKS + 1)


def test_weights_of_another_shape_are_named():
    _, trained, _ = both(COMPACT, 3, 2)
    fewer = COMPACT.without("local_centroid")
    with pytest.raises(TessvetError, match="do not fit its description"):
        replace(trained, settings=fewer).predict(made_up_inputs(fewer, 2)[0], explain=True)


def test_telemetry_is_turned_off_before_onnx_runtime_loads():
    script = """
import os, sys
def stop_at_onnx_runtime(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(stop_at_onnx_runtime)
import tessvet.models.cnn.predict
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True).stdout == b"1\n"
