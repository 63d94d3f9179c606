"""Named settings for training. `paper` is that of Osborn et al. 2020."""

from dataclasses import dataclass, field, replace

from tessvet.models.cnn.settings import NetworkSettings
from tessvet.views.recipe import LATER_SCALARS, VIEW_RECIPES, ViewRecipe


@dataclass(frozen=True, slots=True)
class Augmentation:
    """How training rows are varied (Osborn et al. 2020, section 3.4).

    `blanks` gives groups of inputs that users' files often lack, and the share of the rows that lose each.
    """

    noise: bool = True
    max_shift_bins: int = 5
    mirror: bool = True
    blanks: tuple[tuple[tuple[str, ...], float], ...] = ()


@dataclass(frozen=True, slots=True)
class Schedule:
    """How long and how fast a network is trained.

    With `patience`, the rate is constant, training stops that many epochs after the lowest validation loss, and
    that epoch's weights are kept. Without, the rate follows a cosine over all epochs, and validation decides nothing.
    """

    epochs: int
    batch_size: int
    learning_rate: float
    binary_learning_rate: float | None = None
    patience: int | None = None
    weight_decay: float = 0.0
    # A small set gives too few steps an epoch to learn anything, so its epochs pass over it more than once.
    min_steps_per_epoch: int = 1
    augmentation: Augmentation = field(default_factory=Augmentation)


@dataclass(frozen=True, slots=True)
class Preset:
    """A named choice of views, network, schedule, folds and class counts.

    `like_the_paper` holds a tenth of the stars out as a test set, cuts TCEs with gaps from training, and leaves
    the scores uncalibrated. Otherwise trees are trained too, where there are labelled tables.
    """

    recipe: ViewRecipe
    network: NetworkSettings
    schedule: Schedule
    folds: int
    classes: tuple[int, ...]
    like_the_paper: bool = True


CENTROID_INPUTS = (
    *("global_centroid", "local_centroid"),
    *("centroid_sigma", "log_offset", "log_offset_err", "offset_at_least"),
)
STAR_INPUTS = ("log_planet_radius", "log_star_radius", "log_teff", "log_duration_over_expected")
ADDED_VIEW_GROUPS = {
    "odd and even views": ("local_odd", "local_even"),
    "secondary views": ("local_secondary", "local_opposite"),
    "half and double period": ("global_half", "global_double"),
    "single transits": ("local_best_transit", "local_other_transits"),
    "scatter and gaps": ("global_scatter", "global_gaps", "local_scatter", "local_gaps"),
    "trend": ("global_trend",),
}
# The ablation shows no gain from these, beside the scalars.
_UNUSED_VIEWS = [
    name for key in ("half and double period", "scatter and gaps", "trend") for name in ADDED_VIEW_GROUPS[key]
]
_DEPTH_INPUTS = ("log_depth", "log_radius_ratio", "ellipsoidal_ppm", "log_planet_radius")

_PAPER_VIEWS, _DEFAULT_VIEWS = VIEW_RECIPES["paper"], VIEW_RECIPES["default"]
_PAPER = Preset(
    _PAPER_VIEWS,
    NetworkSettings.on("paper", _PAPER_VIEWS),
    Schedule(epochs=700, batch_size=64, learning_rate=2.05e-5, binary_learning_rate=1.5e-5, patience=30),
    folds=8,
    classes=(2, 3, 4),
)
_BLANKS = ((CENTROID_INPUTS, 0.25), (STAR_INPUTS, 0.3), (_DEPTH_INPUTS, 0.03), (LATER_SCALARS, 0.05))

PRESETS = {
    "default": Preset(
        _DEFAULT_VIEWS,
        NetworkSettings.on("compact", _DEFAULT_VIEWS).without(*_UNUSED_VIEWS),
        Schedule(
            epochs=12,
            batch_size=256,
            learning_rate=4e-3,
            weight_decay=0.2,
            min_steps_per_epoch=8,
            augmentation=Augmentation(noise=False, max_shift_bins=0, blanks=_BLANKS),
        ),
        folds=5,
        classes=(3,),
        like_the_paper=False,
    ),
    "paper": _PAPER,
    "paper-fast": replace(_PAPER, schedule=Schedule(epochs=12, batch_size=64, learning_rate=7e-4), folds=3),
    "xs": replace(
        _PAPER,
        network=NetworkSettings.on("xs", _PAPER_VIEWS),
        schedule=Schedule(epochs=12, batch_size=64, learning_rate=1e-2, min_steps_per_epoch=8),
        folds=3,
        classes=(2,),
    ),
}
