"""The three networks: the paper's, its XS variant, and our compact one. Scoring runs their `export`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from tessvet.core.arrays import FloatArray
from tessvet.models.cnn.settings import NetworkSettings

MAX_SCALED_SCALAR = 5.0


class Network(nn.Module):
    """Two convolutional towers and the scalars, joined in a head (Osborn et al. 2020, section 3.1)."""

    scalar_centres: Tensor
    scalar_scales: Tensor

    def __init__(self, settings: NetworkSettings, classes: int) -> None:
        super().__init__()
        self.settings, self.classes = settings, classes
        self.register_buffer("scalar_centres", torch.zeros(len(settings.scalars)))
        self.register_buffer("scalar_scales", torch.ones(len(settings.scalars)))
        self.towers = nn.ModuleDict()
        width = 0
        scopes = {
            "global": (len(settings.global_views), settings.global_bins),
            "local": (len(settings.local_views), settings.local_bins),
        }
        for scope, (channels, bins) in scopes.items():
            if channels:
                self.towers[scope], features = _tower(settings, scope, channels, bins)
                width += features
        is_compact = settings.architecture == "compact"
        self.scalar_tower = _dense([2 * len(settings.scalars), 128, 96]) if is_compact and settings.scalars else None
        width += 96 if self.scalar_tower else len(settings.scalars)
        hidden = {"paper": [256, 256, 256], "xs": [], "compact": [128]}[settings.architecture]
        self.head = _dense([width, *hidden])
        self.output = nn.Linear([width, *hidden][-1], 1 if classes == 2 else classes)
        self.to(memory_format=torch.channels_last)

    def prepare(self, training_scalars: FloatArray, generator: torch.Generator) -> None:
        """Draw the first weights, and scale the scalars by the training rows alone.

        A scalar that no training row has gets an infinite scale, and counts as missing from then on.
        """
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
                nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu", generator=generator)
                nn.init.zeros_(layer.bias)
        self.output.weight.data.mul_(0.1)
        for index, column in enumerate(training_scalars.T):
            self.scalar_scales[index] = np.inf
            if (values := column[~np.isnan(column)].astype(float)).size:
                low, median, high = np.percentile(values, [10, 50, 90])
                robust = self.settings.architecture == "compact" and high > low
                self.scalar_centres[index] = median
                self.scalar_scales[index] = ((high - low) / 2.56 if robust else values.std()) or 1.0

    def scaled(self, scalars: Tensor) -> Tensor:
        """Scale the scalars. A missing one becomes 0. The compact network is also told which ones were missing."""
        values = torch.nan_to_num((scalars - self.scalar_centres) / self.scalar_scales, nan=0.0)
        if self.settings.architecture != "compact":
            return values
        is_missing = scalars.isnan() | self.scalar_scales.isinf()
        return torch.cat([values.clamp(-MAX_SCALED_SCALAR, MAX_SCALED_SCALAR), is_missing.to(values.dtype)], 1)

    def forward(self, global_views: Tensor, local_views: Tensor, scaled_scalars: Tensor) -> Tensor:
        """Logits, (rows, classes). Views are (rows, bins, channels)."""
        views = {"global": global_views, "local": local_views}
        parts = [tower(views[scope].unsqueeze(1).permute(0, 3, 1, 2)) for scope, tower in self.towers.items()]
        parts.append(self.scalar_tower(scaled_scalars) if self.scalar_tower else scaled_scalars)
        logits: Tensor = self.output(self.head(torch.cat([part.to(parts[0].dtype) for part in parts], 1))).float()
        # One output against a constant is the paper's binary cross entropy.
        return nn.functional.pad(logits, (0, 1)) if self.classes == 2 else logits


def network_to_bytes(network: Network) -> bytes:
    """Store a network with its weights in half precision. The scalars' centres and scales keep theirs."""
    tensors = {name: value.detach().half() for name, value in network.named_parameters()}
    tensors |= dict(network.named_buffers())
    return safetensors.torch.save({name: value.cpu().contiguous() for name, value in tensors.items()})


class Flatten(nn.Module):
    """Flatten a tower's output in memory order, so that nothing is copied."""

    def forward(self, features: Tensor) -> Tensor:
        return features.permute(0, 2, 3, 1).flatten(1)


class _MaxOverBins(nn.Module):
    def forward(self, features: Tensor) -> Tensor:
        return features.flatten(2).max(2).values


def _tower(settings: NetworkSettings, scope: str, channels: int, bins: int) -> tuple[nn.Sequential, int]:
    """Build a tower: its layers, and the number of features that they give."""
    layers: list[nn.Module] = []
    is_global = scope == "global"
    if settings.architecture == "paper":
        pool = 5 if is_global else 7
        for filters in [16 * 2**block for block in range(settings.global_blocks if is_global else 2)]:
            # Pooling before the ReLU gives the same result with half the work.
            layers += [_convolution(channels, filters), nn.ReLU(True), _convolution(filters, filters)]
            layers += [nn.MaxPool2d((1, pool), (1, 2)), nn.ReLU(True)]
            channels, bins = filters, (bins - pool) // 2 + 1
        return nn.Sequential(*layers, Flatten()), channels * bins
    if settings.architecture == "xs":
        widths = [channels, 16, 16, 32] if is_global else [channels, 16, 16]
        for before, after in pairwise(widths):
            layers += [_convolution(before, after), nn.MaxPool2d((1, 2)), nn.ReLU(True)]
        return nn.Sequential(*layers[:-2], _MaxOverBins(), nn.ReLU(True)), widths[-1]
    steps = [(16, 2), (16, 2), (32, 2), (32, 2)] if is_global else [(32, 1), (32, 2), (32, 2), (32, 2)]
    for filters, stride in steps:
        layers += [_convolution(channels, filters, stride), nn.ReLU(True)]
        channels, bins = filters, (bins - 1) // stride + 1
    features = 48 if is_global else 96
    return nn.Sequential(*layers, Flatten(), *_dense([channels * bins, features])), features


def _convolution(channels: int, filters: int, stride: int = 1) -> nn.Conv2d:
    # Conv1d has no channels-last layout, which is far quicker on a CPU and on tensor cores.
    return nn.Conv2d(channels, filters, (1, 5), stride=(1, stride), padding=(0, 2))


def _dense(widths: Sequence[int]) -> nn.Sequential:
    return nn.Sequential(*(layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU(True))))
