"""Our compact network and trainer on the views and labels of Yu et al. 2019, whose planet AP is 0.693.

python -m benchmarks.astronet DATA
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tessvet.core.parallel import core_count
from tessvet.evaluation.metrics import Estimate, average_precision, estimate
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.models.inputs import NetworkInputs
from tessvet.models.scores import softmax
from tessvet.training.fold import FoldJob
from tessvet.training.parallel_folds import make_trainers, train_in_parallel
from tessvet.training.presets import PRESETS, Augmentation

CLASSES = {"PC": 0, "EB": 1, "J": 2}
FOLDS = 5
# Balanced batches repeat the 492 planets so often that the network would learn them by heart. Both settings were
# chosen by folds among the stars outside the test split.
PLANET_WEIGHT = 0.2
SCHEDULE = replace(PRESETS["default"].schedule, epochs=6, augmentation=Augmentation(max_shift_bins=1))


def scalars_of(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """The set has no light curves, so these stand in for the default model's scalars, measured on the views."""
    wide, local, secondary = (
        np.nan_to_num(np.stack(rows[f"{name}_view"])) for name in ("global", "local", "secondary")
    )
    duty_cycle = (rows.duration_days / rows.period_days).to_numpy()
    outside = np.ma.masked_where(
        np.abs(np.linspace(-0.5, 0.5, 201)) < np.minimum(duty_cycle, 0.25)[:, None] + 0.005, wide
    )
    ends = np.r_[:18, 43:61]

    def white(views: np.ndarray) -> np.ndarray:
        return np.median(np.abs(np.diff(views)), 1) + 1e-4

    logs = {"period": rows.period_days, "duration": rows.duration_days, "duty_cycle": duty_cycle}
    logs |= {"global_noise": white(wide), "local_noise": white(local), "secondary_noise": white(secondary)}
    logs |= {"global_scatter": outside.std(1), "local_scatter": local[:, ends].std(1)}
    logs |= {"global_red": outside.std(1) / white(wide), "local_red": local[:, ends].std(1) / white(local)}
    logs["density"] = rows.period_days / rows.duration_days**3
    floor = local[:, 27:34].mean(1)
    others = {
        "depth_change": rows.depth_change,
        "floor": floor,
        "floor_sigma": floor / white(local),
        "shoulders": local[:, np.r_[24:27, 34:37]].mean(1) - floor,
        "asymmetry": np.abs(local[:, 20:30].mean(1) - local[:, 31:41].mean(1)),
        "lowest_outside": outside.min(1) / white(wide),
        "highest_outside": outside.max(1) / white(wide),
        "secondary_sigma": secondary[:, 27:34].mean(1) / white(secondary),
    }
    found = {f"log_{name}": np.log10(np.asarray(values) + 1e-6) for name, values in logs.items()}
    return found | {name: np.arcsinh(np.asarray(values)) for name, values in others.items()}


def inputs_of(rows: pd.DataFrame) -> tuple[NetworkSettings, NetworkInputs]:
    def views(*names: str) -> np.ndarray:
        return np.arcsinh(np.nan_to_num(np.stack([np.stack(rows[name]) for name in names], -1))).astype(np.float32)

    scalars = scalars_of(rows)
    network = NetworkSettings("compact", ("global_flux", "local_flux", "local_secondary"), tuple(scalars), 201, 61)
    stacked = np.stack(list(scalars.values()), 1).astype(np.float32)
    return network, NetworkInputs(views("global_view"), views("local_view", "secondary_view"), stacked)


def planet_scores(rows: pd.DataFrame, splits: list[tuple[pd.Series, pd.Series]]) -> np.ndarray:
    """Each split is the rows to train on and the rows to score. A row's scores are averaged; NaN if it has none."""
    targets, weights = rows.label.map(CLASSES).to_numpy(), np.where(rows.label == "PC", PLANET_WEIGHT, 1)
    network, inputs = inputs_of(rows)
    jobs = [
        FoldJob(network, 3, SCHEDULE, targets, weights, np.flatnonzero(train), np.flatnonzero(test), (0, number))
        for number, (train, test) in enumerate(splits)
    ]
    trainers = make_trainers(jobs, inputs)
    train_in_parallel(trainers, cores=core_count(), after_epoch=lambda _: None)
    scores = np.ma.masked_all((len(jobs), len(rows)))
    for number, trainer in enumerate(trainers):
        scores[number, trainer.job.validation_rows] = softmax(trainer.validation_logits().cpu().double().numpy())[:, 0]
    return scores.mean(0).filled(np.nan)


def planet_ap(rows: pd.DataFrame, scores: np.ndarray) -> Estimate:
    own = rows[~np.isnan(scores)]
    return estimate(average_precision((own.label == "PC").to_numpy(), scores[~np.isnan(scores)]), own.tic_id.to_numpy())


def main(data: Path) -> None:
    rows = pd.read_parquet(data / "astronet-vetting.parquet")
    test, fold = rows.split == "test", rows.tic_id % FOLDS
    # The authors' split puts some stars on both sides. Those stay out of training here.
    train = ~rows.tic_id.isin(rows.tic_id[test])
    print("Authors' test split, mean of 5 networks:", planet_ap(rows, planet_scores(rows, [(train, test)] * FOLDS)))
    by_star = [(fold != number, fold == number) for number in range(FOLDS)] * 3
    print("Five folds by star, mean of 3 networks:", planet_ap(rows, planet_scores(rows, by_star)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
