"""Time until the default network reaches the best validation AP of the paper's, in the same loop on the same TCEs.

One fold in three of a fresh set of injections is held out. The paper's network has the `paper-fast` schedule, which
reaches a given AP far sooner than the paper's own.
"""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from tessvet.evaluation.metrics import average_precision
from tessvet.models.description import Member
from tessvet.models.scores import softmax
from tessvet.stages.simulate import SimulationSettings, simulate_shard
from tessvet.stages.train.fit import fold_job
from tessvet.stages.train.request import Roles, TrainingRun
from tessvet.stages.train.steps import assemble_examples, begin_training, training_views_shard
from tessvet.training.parallel_folds import make_trainers
from tessvet.training.settings import TrainingSettings

STARS = 4000


def learning_curve(injections: Path, store: Path, preset_name: str) -> list[tuple[float, float]]:
    """Seconds of training and validation AP, after each epoch."""
    work = begin_training(str(store), [str(injections)], TrainingSettings(preset=preset_name, folds=3)).work
    training_views_shard(work, 0)
    assemble_examples(work)
    run = TrainingRun.load(work)
    examples, preset = run.examples(), replace(run.preset, like_the_paper=False)
    job = fold_job(Member.network(0, 3), examples, preset, Roles.of(examples, preset, 1.0), seed=0)
    (trainer,) = make_trainers([job], examples.network_inputs(preset.network))
    is_planet, curve, elapsed = job.targets[job.validation_rows] == 0, [], 0.0
    while not trainer.is_finished:
        start = time.perf_counter()
        trainer.run_epoch()
        elapsed += time.perf_counter() - start
        scores = softmax(trainer.validation_logits().cpu().double().numpy())[:, 0]
        curve.append((elapsed, average_precision(is_planet, scores)(np.ones(len(scores)))))
    return curve


def run(data: Path, work: Path) -> list[dict]:
    hosts, known = [str(data / "lc"), str(data / "tables")], [str(path) for path in data.glob("known/exofop_toi_2026*")]
    settings = SimulationSettings(STARS, seed=3, hosts=hosts, known=known, views=("paper", "default"))
    count = simulate_shard(str(work / "injections"), settings)
    paper, ours = (learning_curve(work / "injections", work / "store", name) for name in ("paper-fast", "default"))
    baseline, best = max(paper, key=lambda point: point[1])
    reached = next((elapsed for elapsed, precision in ours if precision >= best), np.inf)
    note = f"{count:,} injected TCEs; its best is {best:.3f}, and ours ends at {ours[-1][1]:.3f}"
    what = "Time to the paper's network's best validation AP"
    return [{"work": what, "ours": reached, "baseline": baseline, "unit": "s", "note": note}]
