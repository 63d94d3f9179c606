"""Our compact network and trainer on the views and labels of Yu et al. 2019, whose planet AP is 0.693.

python -m benchmarks.astronet DATA
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tessvet.evaluation.metrics import Estimate, average_precision, estimate
from tessvet.models.inputs import NetworkInputs
from tessvet.models.scores import softmax
from tessvet.models.settings import NetworkSettings
from tessvet.stages.parallel import core_count
from tessvet.training.fold import FoldJob
from tessvet.training.presets import PRESETS, Augmentation
from tessvet.training.side_by_side import make_trainers, train_side_by_side

CLASSES = {"PC": 0, "EB": 1, "J": 2}
FOLDS = 5
NETWORK = NetworkSettings(
    "compact",
    ("global_flux", "local_flux", "local_secondary"),
    ("log_period", "log_duration", "log_duty_cycle", "depth_change"),
    global_bins=201,
    local_bins=61,
)
SCHEDULE = replace(PRESETS["default"].schedule, augmentation=Augmentation(noise=False, max_shift_bins=0))


def inputs_of(rows: pd.DataFrame) -> NetworkInputs:
    def views(*names: str) -> np.ndarray:
        return np.arcsinh(np.nan_to_num(np.stack([np.stack(rows[name]) for name in names], -1))).astype(np.float32)

    period, duration = np.log10(rows.period_days), np.log10(rows.duration_days)
    scalars = np.stack([period, duration, duration - period, np.arcsinh(rows.depth_change)], 1).astype(np.float32)
    return NetworkInputs(views("global_view"), views("local_view", "secondary_view"), scalars)


def planet_scores(rows: pd.DataFrame, splits: list[tuple[pd.Series, pd.Series]]) -> np.ndarray:
    """Each split is the rows to train on and the rows to score. A row's scores are averaged; NaN if it has none."""
    targets, weights = rows.label.map(CLASSES).to_numpy(), np.ones(len(rows))
    jobs = [
        FoldJob(NETWORK, 3, SCHEDULE, targets, weights, np.flatnonzero(train), np.flatnonzero(test), (0, number))
        for number, (train, test) in enumerate(splits)
    ]
    trainers = make_trainers(jobs, inputs_of(rows))
    train_side_by_side(trainers, cores=core_count(), after_epoch=lambda _: None)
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
    by_star = [(fold != number, fold == number) for number in range(FOLDS)]
    print("Five folds by star, one network each:   ", planet_ap(rows, planet_scores(rows, by_star)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
