"""What a network is: its architecture, its classes and the inputs that it takes."""

from dataclasses import dataclass, replace
from typing import Literal

from tessvet.views.recipe import ViewRecipe

Architecture = Literal["paper", "xs", "compact"]

# Planet comes first in every set.
CLASS_SETS = {
    2: ("planet", "not_planet"),
    3: ("planet", "binary", "noise"),
    4: ("planet", "binary", "background_binary", "noise"),
}
# The class that each label trains, in the sets of 2, 3 and 4.
# Most false positives among TOIs are a neighbour's eclipses.
_CLASS_OF_LABEL = {
    "planet": (0, 0, 0),
    "candidate": (0, 0, 0),
    "binary": (1, 1, 1),
    "background_binary": (1, 1, 2),
    "false_positive": (1, 1, 2),
    "noise": (1, 2, 3),
}


def class_of(label: str, classes: int) -> int:
    return _CLASS_OF_LABEL[label][classes - 2]


@dataclass(frozen=True, slots=True)
class NetworkSettings:
    """Views whose names start with `global` feed one tower, and the others a second. `global_blocks` is the paper's."""

    architecture: Architecture
    views: tuple[str, ...]
    scalars: tuple[str, ...]
    global_bins: int
    local_bins: int
    global_blocks: int = 4

    @classmethod
    def on(cls, architecture: Architecture, recipe: ViewRecipe) -> "NetworkSettings":
        """The network that takes all that a recipe makes."""
        return cls(architecture, recipe.views, recipe.scalars, recipe.global_bins, recipe.local_bins)

    @property
    def global_views(self) -> tuple[str, ...]:
        return tuple(name for name in self.views if name.startswith("global"))

    @property
    def local_views(self) -> tuple[str, ...]:
        return tuple(name for name in self.views if not name.startswith("global"))

    def without(self, *names: str) -> "NetworkSettings":
        views, scalars = (tuple(name for name in kept if name not in names) for kept in (self.views, self.scalars))
        return replace(self, views=views, scalars=scalars)
