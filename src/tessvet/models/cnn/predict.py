"""One trained network: its stored form, its logits, and what moved them."""

import numpy as np
import safetensors.torch
import torch
from safetensors import SafetensorError

from tessvet.core.arrays import FloatArray
from tessvet.errors import TessvetError
from tessvet.models.cnn.networks import Network
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.models.inputs import NetworkInputs

ROWS_PER_BATCH = 256


def network_to_bytes(network: Network) -> bytes:
    """Store a network with its weights in half precision. The scalars' centres and scales keep theirs."""
    tensors = {name: value.detach().half() for name, value in network.named_parameters()}
    tensors |= dict(network.named_buffers())
    return safetensors.torch.save({name: value.cpu().contiguous() for name, value in tensors.items()})


def network_from_bytes(data: bytes, settings: NetworkSettings, classes: int) -> Network:
    with torch.random.fork_rng(devices=[]):  # building layers draws from the caller's random numbers
        network = Network(settings, classes)
    try:
        network.load_state_dict(safetensors.torch.load(data))
    except (SafetensorError, RuntimeError) as error:
        raise TessvetError(f"a network's weights are damaged: {str(error).splitlines()[0]}") from None
    return network.requires_grad_(False).to("cuda" if torch.cuda.is_available() else "cpu")


def predict(network: Network, inputs: NetworkInputs, *, explain: bool) -> tuple[FloatArray, FloatArray]:
    """Run a network. Returns logits (rows, classes), and how far each input moved the log odds of a planet.

    The second is (rows, global views + local views + scalars): gradient times input, against a flat view and the
    median scalar. It is zero without `explain`.
    """
    settings, count = network.settings, len(inputs.scalars)
    logits = np.empty((count, network.classes))
    moves = np.zeros((count, len(settings.views) + len(settings.scalars)))
    for start in range(0, count, ROWS_PER_BATCH):
        rows = slice(start, start + ROWS_PER_BATCH)
        *views, scalars = (torch.from_numpy(array[rows]).to(network.scalar_scales.device) for array in inputs)
        tensors = [tensor.requires_grad_(explain) for tensor in (*views, network.scaled(scalars))]
        with torch.set_grad_enabled(explain):
            batch = network(*tensors)
            if explain:
                odds = batch[:, 0] - batch[:, 1:].logsumexp(1)
                gradients = torch.autograd.grad(odds.sum(), tensors, materialize_grads=True)
                wide, local, scalar = (g * t.detach() for g, t in zip(gradients, tensors, strict=True))
                parts = [wide.sum(1), local.sum(1), scalar[:, : len(settings.scalars)]]
                moves[rows] = torch.cat(parts, 1).cpu().numpy()
        logits[rows] = batch.detach().cpu().numpy()
    return logits, moves
