"""What a network is: its architecture, its classes and the inputs that it takes."""

from dataclasses import dataclass, replace
from typing import Literal

from tessvet.core.vocabulary import Label
from tessvet.views.recipe import ViewRecipe

Architecture = Literal["paper", "xs", "compact"]
PAPER_GLOBAL_BLOCKS = 4

# Osborn et al. 2020, section 2.4. Planet comes first in every set.
CLASS_SETS = {
    2: ("planet", "not_planet"),
    3: ("planet", "binary", "noise"),
    4: ("planet", "binary", "background_binary", "noise"),
}
# The class that each label trains, in the sets of 2, 3 and 4.
# Most false positives among TOIs are a neighbour's eclipses.
_CLASS_OF_LABEL: dict[str, tuple[int, int, int]] = {
    Label.PLANET: (0, 0, 0),
    Label.CANDIDATE: (0, 0, 0),
    Label.BINARY: (1, 1, 1),
    Label.BACKGROUND_BINARY: (1, 1, 2),
    Label.FALSE_POSITIVE: (1, 1, 2),
    Label.NOISE: (1, 2, 3),
}


def class_of(label: str, classes: int) -> int:
    """The index of a label's class in `CLASS_SETS[classes]`."""
    return _CLASS_OF_LABEL[label][classes - 2]


@dataclass(frozen=True, slots=True)
class NetworkSettings:
    """A network's architecture and the names of its inputs (Osborn et al. 2020, section 3.1).

    Views whose names start with `global` feed one tower, and the others a second. Only the paper's architecture
    uses `global_blocks`.
    """

    architecture: Architecture
    views: tuple[str, ...]
    scalars: tuple[str, ...]
    global_bins: int
    local_bins: int
    global_blocks: int = PAPER_GLOBAL_BLOCKS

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
