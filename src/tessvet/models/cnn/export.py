"""Export the networks for ONNX Runtime. After a change to their layers, run: python -m tessvet.models.cnn.export

A graph takes its weights as inputs and leaves every size open, so one graph serves all models of an architecture,
whatever their inputs and classes, and whichever release trained them.
"""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from tessvet.models.cnn.networks import Flatten, Network
from tessvet.models.cnn.predict import GRAPHS_FOLDER, INPUT_NAMES, MAX_GLOBAL_BLOCKS, graph_name
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.views.recipe import VIEW_RECIPES

OPSET = 18


class _Logits(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, global_views: Tensor, local_views: Tensor, scalars: Tensor) -> tuple[Tensor, ...]:
        return (self.network(global_views, local_views, self.network.scaled(scalars)),)


class _LogitsAndMoves(_Logits):
    """Also gives gradient times input for the log odds of a planet. ONNX has no gradients, so each is spelt out."""

    def forward(self, global_views: Tensor, local_views: Tensor, scalars: Tensor) -> tuple[Tensor, ...]:
        network = self.network
        assert network.scalar_tower
        seen: dict[nn.Module, tuple[Tensor, Tensor]] = {}
        hooks = [
            layer.register_forward_hook(lambda layer, given, result: seen.update({layer: (given[0], result)}))
            for layer in network.modules()
        ]
        scaled = network.scaled(scalars)
        logits = network(global_views, local_views, scaled)
        for hook in hooks:
            hook.remove()

        def back_through(layers: list[nn.Module], gradient: Tensor) -> Tensor:
            for layer in reversed(layers):
                gradient = _input_gradient(layer, *seen[layer], gradient)
            return gradient

        of_logits = torch.cat([torch.ones_like(logits[:, :1]), -logits[:, 1:].softmax(1)], 1)
        of_features = back_through([*network.head, network.output], of_logits)
        towers = [*network.towers.values(), network.scalar_tower]
        moves, start = [], 0
        for tower in towers:
            given, features = seen[tower]
            end = start + features.shape[1]
            moves.append(given * back_through(list(tower.children()), of_features[:, start:end]))
            start = end
        *views, of_scalars = moves
        return logits, torch.cat([*(view.sum((2, 3)) for view in views), of_scalars[:, : scalars.shape[1]]], 1)


def _input_gradient(layer: nn.Module, given: Tensor, result: Tensor, gradient: Tensor) -> Tensor:
    """The gradient at a layer's input, from that at its output."""
    if isinstance(layer, nn.ReLU):
        return gradient * (result > 0).float()
    if isinstance(layer, nn.Linear):
        return gradient @ layer.weight
    if isinstance(layer, Flatten):
        return gradient.reshape(given.permute(0, 2, 3, 1).shape).permute(0, 3, 1, 2)
    if isinstance(layer, nn.Conv2d):
        assert not isinstance(layer.padding, str)
        spare = [step - 1 for step in layer.stride]
        spread = nn.functional.conv_transpose2d(gradient, layer.weight, None, layer.stride, layer.padding, spare)
        return spread[..., : given.shape[3]]
    raise TypeError(f"add the gradient of {type(layer).__name__} here")


def exported_graph(settings: NetworkSettings, *, explain: bool) -> bytes:
    """Export the graph for an architecture. Its inputs are a network's, then its weights under their names."""
    module = (_LogitsAndMoves if explain else _Logits)(Network(settings, 3))
    weights = {name.removeprefix("network."): value for name, value in module.state_dict().items()}
    example = (
        torch.zeros(2, settings.global_bins, len(settings.global_views)),
        torch.zeros(2, settings.local_bins, len(settings.local_views)),
        torch.zeros(2, len(settings.scalars)),
    )
    inputs = dict(zip(INPUT_NAMES, example, strict=True))
    # Only a convolution's kernel has a fixed size.
    open_axes = {name: list(range(value.ndim)) for name, value in inputs.items()}
    open_axes |= {name: list(range(min(value.ndim, 2))) for name, value in weights.items()}
    outputs = ["logits", "moves"] if explain else ["logits"]
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module,
            example,
            data := io.BytesIO(),  # type: ignore[arg-type]
            export_params=False,
            do_constant_folding=False,
            input_names=[*inputs, *weights],
            output_names=outputs,
            dynamic_axes=open_axes | {name: [0, 1] for name in outputs},
            opset_version=OPSET,
            dynamo=False,  # the newer exporter would fix the sizes of the weights
        )
    return data.getvalue()


def architectures() -> Iterator[NetworkSettings]:
    """A network of each layout of layers that a model can have."""
    yield NetworkSettings.on("compact", VIEW_RECIPES["default"])
    yield NetworkSettings.on("xs", VIEW_RECIPES["paper"])
    for blocks in range(1, MAX_GLOBAL_BLOCKS + 1):
        yield replace(NetworkSettings.on("paper", VIEW_RECIPES["paper"]), global_blocks=blocks)


def main() -> None:
    for settings in architectures():
        for explain in {False, settings.architecture == "compact"}:
            file = Path(__file__).parent / GRAPHS_FOLDER / graph_name(settings, explain=explain)
            file.write_bytes(exported_graph(settings, explain=explain))


if __name__ == "__main__":
    main()
