"""Draw a batch and augment it, on the device that holds the data, without ever waiting for that device."""

from typing import NamedTuple

import torch
from torch import Tensor

from tessvet.models.cnn.settings import NetworkSettings
from tessvet.training.presets import Augmentation

# Each end of a view is out of transit for at least this share of its bins.
OUT_OF_TRANSIT_SHARE = 0.25


class DeviceInputs(NamedTuple):
    """`NetworkInputs` as tensors."""

    global_views: Tensor
    local_views: Tensor
    scalars: Tensor


class Augmenter:
    def __init__(self, settings: Augmentation, network: NetworkSettings, generator: torch.Generator) -> None:
        self.settings, self.generator = settings, generator
        device = generator.device
        self.blank_shares = torch.tensor([share for _, share in settings.blanks], device=device)
        # For each of the three inputs, (groups, channels): which channels a group blanks.
        self.blanked = [
            torch.tensor([[name in group for name in names] for group, _ in settings.blanks], device=device).float()
            for names in (network.global_views, network.local_views, network.scalars)
        ]

    def batch(self, inputs: DeviceInputs, rows: Tensor) -> DeviceInputs:
        """Draw and augment rows (Osborn et al. 2020, section 3.4). A row's views share one shift and mirroring."""
        settings, reach = self.settings, self.settings.max_shift_bins
        shifts = (self._uniform(len(rows), 1) * (2 * reach + 1)).long() - reach
        mirrored = self._uniform(len(rows), 1) < (0.5 if settings.mirror else 0.0)
        views = []
        for stacked, wraps in ((inputs.global_views, True), (inputs.local_views, False)):
            count, bins, channels = stacked.shape
            source = torch.arange(bins, device=rows.device) - shifts
            source = source % bins if wraps else source.clamp(0, bins - 1)
            source = torch.where(mirrored, bins - 1 - source, source) + rows[:, None] * bins
            drawn = stacked.view(count * bins, channels).index_select(0, source.flatten())
            views.append(drawn.view(len(rows), bins, channels))
        if settings.noise:
            views = [self._with_noise(view) if view.numel() else view for view in views]
        scalars = inputs.scalars.index_select(0, rows)
        if settings.blanks:
            chosen = (self._uniform(len(rows), len(settings.blanks)) < self.blank_shares).float()
            wide, local, scalar = (chosen @ blanked > 0 for blanked in self.blanked)
            views = [views[0].mul_(~wide[:, None]), views[1].mul_(~local[:, None])]
            scalars = scalars.masked_fill(scalar, torch.nan)
        return DeviceInputs(views[0], views[1], scalars)

    def _with_noise(self, views: Tensor) -> Tensor:
        """Add white noise to each curve, at a level between 0 and that curve's own scatter out of transit."""
        rows, bins, channels = views.shape
        end = int(OUT_OF_TRANSIT_SHARE * bins)
        rms = torch.cat([views[:, :end], views[:, -end:]], 1).square().mean(1, keepdim=True).sqrt()
        noise = torch.randn(views.shape, generator=self.generator, device=views.device)
        return views.addcmul_(noise, rms * self._uniform(rows, 1, channels))

    def _uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.generator.device)
