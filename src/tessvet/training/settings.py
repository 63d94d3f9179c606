"""What a user may choose for a training run, with the defaults that the command and the pipeline share."""

from dataclasses import dataclass, replace

from tessvet.errors import UsageError
from tessvet.models.cnn.settings import CLASS_SETS, PAPER_GLOBAL_BLOCKS
from tessvet.models.description import Average, NearMisses
from tessvet.training.presets import PRESETS, Preset

MODEL_NAME = "tessvet"
MAX_FOLDS = 32


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainingSettings:
    """The choices for one training run. Where `classes`, `folds` or `epochs` is None, the preset's holds.

    `model` is one to fine-tune. It brings its own preset, classes and folds.
    """

    preset: str = "default"
    classes: tuple[int, ...] | None = None
    known: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    candidates: str | None = None
    model: str | None = None
    folds: int | None = None
    epochs: int | None = None
    seed: int = 0
    candidate_weight: float = 0.5
    near_misses: NearMisses = NearMisses.NOISE
    average: Average = Average.MEAN
    global_blocks: int = PAPER_GLOBAL_BLOCKS
    shard_count: int = 1

    def __post_init__(self) -> None:
        checks = {
            f"the preset must be one of {', '.join(PRESETS)}": self.preset in PRESETS,
            "classes must be 2, 3 or 4": set(self.classes or ()) <= CLASS_SETS.keys(),
            f"folds must be from 2 to {MAX_FOLDS}": self.folds is None or 2 <= self.folds <= MAX_FOLDS,
            "epochs and seed must not be negative": (self.epochs is None or self.epochs > 0) and self.seed >= 0,
            "the candidates' weight must be from 0 to 1": 0 <= self.candidate_weight <= 1,
            "global blocks must be from 1 to 7": 1 <= self.global_blocks <= 7,
        }
        for message in (message for message, holds in checks.items() if not holds):
            raise UsageError(message)

    def adjusted_preset(self) -> Preset:
        """The named preset, with these choices in place of its own."""
        preset = PRESETS[self.preset]
        return replace(
            preset,
            network=replace(preset.network, global_blocks=self.global_blocks),
            schedule=replace(preset.schedule, epochs=self.epochs or preset.schedule.epochs),
            folds=self.folds or preset.folds,
            classes=tuple(sorted(set(self.classes))) if self.classes else preset.classes,
        )


DEFAULTS = TrainingSettings()
