"""The paper's network and training loop in plain eager PyTorch, with a DataLoader. Needs only torch and NumPy."""

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset, WeightedRandomSampler

from tessvet.models.cnn.networks import Network
from tessvet.models.inputs import NetworkInputs

BATCH_SIZE = 64


class PlainNetwork(nn.Module):
    def __init__(self, classes: int, scalars: int = 18) -> None:
        super().__init__()
        self.wide, self.local = _tower([16, 32, 64, 128], pool=5), _tower([16, 32], pool=7)
        width = self.wide(torch.zeros(1, 2, 1001)).numel() + self.local(torch.zeros(1, 2, 101)).numel() + scalars
        hidden = [layer for size in (width, 256, 256) for layer in (nn.Linear(size, 256), nn.ReLU())]
        self.head = nn.Sequential(*hidden, nn.Linear(256, classes))

    def forward(self, wide: torch.Tensor, local: torch.Tensor, scalars: torch.Tensor) -> torch.Tensor:
        parts = [tower(view).transpose(1, 2).flatten(1) for tower, view in ((self.wide, wide), (self.local, local))]
        return self.head(torch.cat([*parts, scalars], 1))

    def with_weights_of(self, ours: Network) -> "PlainNetwork":
        for mine, theirs in zip(self.parameters(), ours.parameters(), strict=True):
            mine.data.copy_(theirs.data.reshape(mine.shape))
        return self


class Views(Dataset):
    def __init__(self, inputs: NetworkInputs, targets: np.ndarray, *, augment: bool) -> None:
        self.views = [np.ascontiguousarray(views.transpose(0, 2, 1)) for views in inputs[:2]]
        self.scalars, self.targets, self.augment, self.random = (
            inputs.scalars,
            targets,
            augment,
            np.random.default_rng(0),
        )

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, row: int) -> tuple:
        views, random = [views[row] for views in self.views], self.random
        if self.augment:
            shift, step = random.integers(-5, 6), random.choice([1, -1])
            views = [np.roll(view, shift, 1)[:, ::step] for view in views]
            levels = [random.random((2, 1)) * view[:, : view.shape[1] // 4].std(1, keepdims=True) for view in views]
            views = [
                (v + random.normal(0, 1, v.shape) * s).astype(np.float32) for v, s in zip(views, levels, strict=True)
            ]
        return *views, self.scalars[row], self.targets[row]


class PlainTrainer:
    """`inputs` hold scaled scalars."""

    def __init__(self, inputs: NetworkInputs, targets: np.ndarray, learning_rate: float, device: str = "cpu") -> None:
        self.network, self.device = PlainNetwork(int(targets.max()) + 1).to(device), device
        self.optimizer = torch.optim.Adam(self.network.parameters(), learning_rate)
        sampler = WeightedRandomSampler(1 / np.bincount(targets)[targets], len(targets))
        self.loader = DataLoader(Views(inputs, targets, augment=True), BATCH_SIZE, sampler=sampler)

    def run_epoch(self) -> float:
        total = 0.0
        for batch in self.loader:
            *inputs, targets = (tensor.to(self.device) for tensor in batch)
            loss = nn.functional.cross_entropy(self.network(*inputs), targets)
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            total += loss.item()
        return total / len(self.loader)


@torch.no_grad()
def plain_logits(network: PlainNetwork, inputs: NetworkInputs) -> np.ndarray:
    loader = DataLoader(Views(inputs, np.zeros(len(inputs.scalars), int), augment=False), BATCH_SIZE)
    return torch.cat([network(*batch[:3]) for batch in loader]).numpy()


def _tower(widths: list[int], pool: int) -> nn.Sequential:
    layers = []
    for before, width in zip([2, *widths], widths, strict=False):
        layers += [nn.Conv1d(before, width, 5, padding=2), nn.ReLU(), nn.Conv1d(width, width, 5, padding=2), nn.ReLU()]
        layers.append(nn.MaxPool1d(pool, 2))
    return nn.Sequential(*layers)
