"""The variants of a preset that an ablation compares. The first takes every input that the preset's recipe makes."""

from dataclasses import replace
from typing import Any

from tessvet.training.presets import ADDED_VIEW_GROUPS, CENTROID_INPUTS, Preset
from tessvet.views.recipe import VIEW_RECIPES


def variants(chosen: Preset) -> dict[str, Preset]:
    preset = replace(chosen, network=replace(chosen.network, views=chosen.recipe.views))

    def augmented(**changes: Any) -> Preset:
        augmentation = replace(preset.schedule.augmentation, **changes)
        return replace(preset, schedule=replace(preset.schedule, augmentation=augmentation))

    def without(*names: str) -> Preset:
        return replace(preset, network=preset.network.without(*names))

    found = {
        "the preset's views": chosen,
        "no noise": augmented(noise=False),
        "no shift": augmented(max_shift_bins=0),
        "no mirror": augmented(mirror=False),
        "no augmentation": augmented(noise=False, max_shift_bins=0, mirror=False, blanks=()),
        "no centroids": without(*CENTROID_INPUTS),
        "no scalars": without(*preset.network.scalars),
        "scalars alone": without(*preset.network.views),
    }
    found |= {f"no {group}": without(*names) for group, names in ADDED_VIEW_GROUPS.items()}
    found["no added views"] = without(*(name for names in ADDED_VIEW_GROUPS.values() for name in names))
    if preset.recipe == VIEW_RECIPES["paper"]:
        fine = VIEW_RECIPES["paper-2001"]
        network = replace(preset.network, global_bins=fine.global_bins, local_bins=fine.local_bins)
        found["2001 and 201 bins"] = replace(preset, recipe=fine, network=network)
    return {"all": preset} | {name: variant for name, variant in found.items() if variant != preset}
