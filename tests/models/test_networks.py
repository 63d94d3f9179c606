import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.plain_torch import PlainNetwork, plain_logits
from benchmarks.training import made_up_inputs
from tessvet.models.cnn.networks import Network, network_to_bytes
from tessvet.models.cnn.predict import TrainedNetwork
from tessvet.training.presets import PRESETS


def parameter_count(network):
    return sum(parameter.numel() for parameter in network.parameters())


def operations(settings):
    network, (wide, local, scalars) = Network(settings, 3), map(torch.from_numpy, made_up_inputs(settings, 1)[0])
    with FlopCounterMode(display=False) as counter:
        network(wide, local, network.scaled(scalars))
    return counter.get_total_flops()


def test_sizes_are_the_published_ones():
    paper, xs = PRESETS["paper"].network, PRESETS["xs"].network
    assert parameter_count(Network(replace(paper, global_blocks=5), 2)) == 2_808_193
    # exonet-XS has 10 scalars, where the paper's recipe has 18.
    assert parameter_count(Network(replace(xs, scalars=xs.scalars[:10]), 2)) == 5_595


def test_the_papers_network_equals_a_plain_one_with_the_same_weights():
    settings = PRESETS["paper"].network
    inputs, ours = made_up_inputs(settings, 4)[0], Network(settings, 3)
    ours.prepare(np.zeros((0, 18)), torch.Generator().manual_seed(0))
    ours.scalar_scales.fill_(1)
    plain = plain_logits(PlainNetwork(3).with_weights_of(ours), inputs)
    weights = {name: value.numpy() for name, value in ours.state_dict().items()}
    np.testing.assert_allclose(TrainedNetwork(settings, weights).predict(inputs, explain=False)[0], plain, atol=1e-4)


def test_the_default_network_costs_under_a_tenth_of_the_papers():
    assert operations(PRESETS["default"].network) < operations(PRESETS["paper"].network) / 10


def test_a_missing_scalar_is_marked_and_an_absurd_one_is_bounded():
    settings = PRESETS["default"].network
    network, count = Network(settings, 3), len(settings.scalars)
    network.prepare(np.random.default_rng(0).normal(5, 2, (4000, count)), torch.Generator())
    scalars = torch.full((1, count), 7.0)
    scalars[0, :2] = torch.tensor([np.nan, 1e30])
    values, marks = network.scaled(scalars)[0].split(count)
    assert values[:3].tolist() == pytest.approx([0, 5, 1], abs=0.1)
    assert marks.nonzero().tolist() == [[0]]


def test_a_scalar_that_training_never_had_stays_missing():
    settings = PRESETS["default"].network
    given, network = made_up_inputs(settings, 8)[0], Network(settings, 3)
    blank = given._replace(scalars=given.scalars.copy())
    blank.scalars[:, 2] = np.nan
    network.prepare(blank.scalars, torch.Generator().manual_seed(0))
    trained = TrainedNetwork.from_bytes(network_to_bytes(network), settings)
    for with_it, without in zip(*(trained.predict(inputs, explain=True) for inputs in (given, blank)), strict=True):
        np.testing.assert_array_equal(with_it, without)


def test_training_imports_on_a_bare_gpu_machine():
    absent = "pydantic lightgbm astropy mlflow numba sklearn pandas fsspec rich typer scipy"
    script = f"import sys; sys.modules.update(dict.fromkeys({absent!r}.split())); import benchmarks.training"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""
