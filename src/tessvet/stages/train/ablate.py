"""Train a preset again without each of its parts, and compare out of fold."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import compress

import numpy as np

from tessvet import storage
from tessvet.core.arrays import FloatArray
from tessvet.core.parallel import core_count
from tessvet.core.vocabulary import PLANET_LABELS
from tessvet.errors import TessvetError
from tessvet.evaluation.metrics import average_precision, estimate
from tessvet.evaluation.page import csv_bytes
from tessvet.models.description import Member
from tessvet.models.scores import softmax
from tessvet.stages import ownership
from tessvet.stages.classify.plan import read_plan
from tessvet.stages.classify.shards import shard_uri, write_shard
from tessvet.stages.train.examples import Examples, stored_views
from tessvet.stages.train.fit import fold_job
from tessvet.stages.train.request import Roles, TrainingRun
from tessvet.stages.train.steps import assemble_examples, begin_training, join_examples, training_views_shard
from tessvet.training.ablations import variants
from tessvet.training.parallel_folds import make_trainers, train_in_parallel
from tessvet.training.presets import Preset
from tessvet.training.settings import TrainingSettings

log = logging.getLogger("tessvet")


@dataclass(frozen=True, slots=True)
class Ablation:
    """One variant's average precision, and its change from the whole preset's with a 95 % interval."""

    variant: str
    planet_ap: float
    change: float
    change_low: float
    change_high: float


def ablate(store: str, inputs: Sequence[str], out: str, settings: TrainingSettings) -> list[Ablation]:
    """Train and compare each variant of a preset, and write the CSV `out`. A rerun trains only the missing ones."""
    ownership.require_file_replaceable(out)
    run = TrainingRun.load(begin_training(store, inputs, settings).work)
    training_views_shard(run.work, 0)
    assemble_examples(run.work)
    examples, scores = run.examples(), dict(_scores_of_variants(run))
    # Finer bins leave more of a view empty, so the cuts of training differ between variants.
    keys = _keys(examples)
    chosen = np.array([all(key in found for found in scores.values()) for key in keys])
    is_planet, stars = np.isin(examples.values("label", ""), PLANET_LABELS)[chosen], examples.values("star", 0)[chosen]
    measures = {
        name: average_precision(is_planet, np.array([found[key] for key in compress(keys, chosen)]))
        for name, found in scores.items()
    }
    whole, rows = next(iter(measures.values())), []
    for name, measure in measures.items():
        change = estimate(lambda counts, measure=measure: measure(counts) - whole(counts), stars)  # type: ignore[misc]
        rows.append(Ablation(name, measure(np.ones(len(stars))), *change))
    ownership.replace_file(out, csv_bytes([asdict(row) for row in rows]))
    return rows


def _scores_of_variants(run: TrainingRun) -> Iterator[tuple[str, dict[str, float]]]:
    for name, preset in variants(run.preset).items():
        record = run.uri("ablations", f"{storage.fingerprint(preset)}.json")
        if not storage.exists(record):
            if (examples := _examples(run, preset)) is None:
                log.warning("Left out %r: the inputs' stored views are of other kinds", name)
                continue
            log.info("Training: %s", name)
            scores = _out_of_fold(examples, preset, run).tolist()
            storage.write_json(record, {key: s for key, s in zip(_keys(examples), scores, strict=True) if s == s})
        yield name, storage.read_json(record)


def _examples(run: TrainingRun, preset: Preset) -> Examples | None:
    if preset.recipe == run.preset.recipe:
        return run.examples()
    plan = read_plan(run.work)
    try:
        stored_views(plan, preset.recipe)
    except TessvetError:
        return None
    folder = run.uri("ablations", preset.recipe.name)
    write_shard(plan, preset.recipe, folder, 0, 1, plots=False)
    return join_examples(run, preset.recipe, [shard_uri(folder, 0)], storage.join(folder, "examples.parquet"))


def _out_of_fold(examples: Examples, preset: Preset, run: TrainingRun) -> FloatArray:
    """Train a variant and score every example out of fold; NaN for one that the cuts of training leave out."""
    roles = Roles.of(examples, preset, run.request.candidate_weight)
    members = [Member.network(fold, preset.classes[0]) for fold in range(preset.folds)]
    jobs = [fold_job(member, examples, preset, roles, run.request.seed) for member in members]
    trainers = make_trainers(jobs, examples.network_inputs(preset.network))
    train_in_parallel(trainers, cores=core_count(), after_epoch=lambda _: None)
    scores, with_views = np.full(len(examples.index), np.nan), np.flatnonzero(examples.values("has_views", False))
    for trainer in trainers:
        trainer.result()
        logits = trainer.validation_logits().cpu().double().numpy()
        scores[with_views[trainer.job.validation_rows]] = softmax(logits)[:, 0]
    return scores


def _keys(examples: Examples) -> list[str]:
    pairs = zip(examples.values("star", 0), examples.values("tce_id", ""), strict=True)
    return [f"{star} {tce_id}" for star, tce_id in pairs]
