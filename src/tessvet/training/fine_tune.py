"""Go on training a finished model on new labels, gently enough that it keeps what it knew."""

from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tessvet.core.arrays import FloatArray
from tessvet.core.vocabulary import PLANET_LABELS
from tessvet.errors import UsageError
from tessvet.models.description import Description, Provenance
from tessvet.models.scores import sigmoid
from tessvet.models.table.forest import Forest
from tessvet.models.table.model import Trees
from tessvet.training.presets import PRESETS, Preset
from tessvet.training.settings import DEFAULTS, TrainingSettings
from tessvet.training.table_model import LABEL_WEIGHTS, SETTINGS

EPOCHS = 4
SHARE_OF_LEARNING_RATE = 0.1
ADDED_TREES = 50
# Small trees whose leaves need several labels to move, so that one wrong verdict changes little.
TREE_SETTINGS = {"learning_rate": 0.1, "num_leaves": 8, "min_data_in_leaf": 5, "lambda_l2": 2.0}


def fine_tuning_preset(base: Description, settings: TrainingSettings) -> Preset:
    """The model's own shape, with a short and slow schedule. Settings that ask for another shape are refused.

    Its folds stay too, so a star that a member held out before is held out by that member again.
    """
    shapes = {
        "preset": (settings.preset, DEFAULTS.preset, base.preset),
        "classes": (sorted(set(settings.classes or ())), [], base.class_counts),
        "folds": (settings.folds, DEFAULTS.folds, base.folds),
        "global blocks": (settings.global_blocks, DEFAULTS.global_blocks, base.network.global_blocks),
    }
    for name, (asked, unset, own) in shapes.items():
        if asked not in (unset, own):
            raise UsageError(f"a fine-tuned model keeps its {name}, which is {own} and not {asked}; leave that out")
    preset = PRESETS[base.preset]
    schedule = replace(
        preset.schedule,
        epochs=settings.epochs or EPOCHS,
        learning_rate=SHARE_OF_LEARNING_RATE * preset.schedule.learning_rate,
        binary_learning_rate=None,
        patience=None,
    )
    return Preset(base.recipe, base.network, schedule, base.folds, tuple(base.class_counts), preset.like_the_paper)


def fine_tune_trees(
    base: Trees, features: FloatArray, labels: NDArray[np.str_], weights: FloatArray, *, seed: int
) -> Trees:
    """Add trees that correct a table model on new rows. `features` is (rows, len(base.feature_names))."""
    import lightgbm

    is_planet, weights = np.isin(labels, PLANET_LABELS), weights * [LABEL_WEIGHTS[label] for label in labels]
    start = lightgbm.Booster(model_str=base.forest.text)
    # A member's log odds are the mean of its trees' and its networks', and the new trees correct that mean.
    of_networks = 2 * base.explain(features)[0] - np.asarray(start.predict(features, raw_score=True, num_threads=1))

    def gradient_and_curvature(of_trees: FloatArray, _: object) -> tuple[FloatArray, FloatArray]:
        p_planet = sigmoid((of_trees + of_networks) / 2)
        return weights * (p_planet - is_planet), weights * p_planet * (1 - p_planet) / 2

    settings = SETTINGS | TREE_SETTINGS | {"seed": seed, "objective": gradient_and_curvature}
    data = lightgbm.Dataset(features, is_planet, feature_name=list(base.feature_names))
    booster = lightgbm.train(settings, data, ADDED_TREES, init_model=start)
    return Trees(Forest(booster.model_to_string()), base.networks)


def fine_tuned_description(base: Description, tuned: Description) -> Description:
    """Describe a model with the members that were `tuned` in place of the base's.

    Calibration and thresholds stay the base's. Verdicts are mostly on the best candidates, and say little of what a
    score means in a whole sector.
    """
    hashes = {member.name: member.sha256 for member in tuned.members}
    return replace(
        base,
        members=tuple(replace(member, sha256=hashes.get(member.name, member.sha256)) for member in base.members),
        stars={evidence: sorted({*base.stars.get(evidence, ()), *stars}) for evidence, stars in tuned.stars.items()},
        provenance=_joined(base.provenance, tuned.provenance),
        average=base.average if tuned.average == DEFAULTS.average else tuned.average,
    )


def _joined(base: Provenance, tuned: Provenance) -> Provenance:
    origins = {origin for part in (base, tuned) for origin in part.training_data.split(" and ")}
    examples = {
        key: dict(sorted((Counter(base.examples.get(key)) + Counter(tuned.examples.get(key))).items()))
        for key in base.examples | tuned.examples
    }
    sectors = sorted({*base.real_sectors, *tuned.real_sectors})
    return replace(tuned, training_data=" and ".join(sorted(origins)), examples=examples, real_sectors=sectors)
