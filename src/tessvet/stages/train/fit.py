"""Train some members of a run, with checkpoints in the store."""

import logging
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import numpy as np

from tessvet import storage
from tessvet.core.arrays import FloatArray
from tessvet.core.parallel import core_count, parallel_map
from tessvet.core.progress import LOG_INTERVAL_SECONDS
from tessvet.core.vocabulary import TRAINING_LABELS, Label
from tessvet.models.cnn.settings import class_of
from tessvet.models.description import Member
from tessvet.models.inputs import is_filled
from tessvet.models.table.model import Trees
from tessvet.stages.train.examples import Examples
from tessvet.stages.train.request import Roles, TrainingRun
from tessvet.stages.train.tracking import LiveCurves
from tessvet.training.fine_tune import fine_tune_trees
from tessvet.training.presets import Preset
from tessvet.training.table_model import train_member
from tessvet.views.table import pick_inputs
from tessvet.views.table_features import FEATURE_NAMES

if TYPE_CHECKING:
    from tessvet.training.fold import FoldJob

# On a GPU an epoch takes less time than its checkpoint.
CHECKPOINT_INTERVAL_SECONDS = 20.0
log = logging.getLogger("tessvet")


def train_group(run: TrainingRun, members: Sequence[Member]) -> None:
    """Train those of the members that are not yet in the store."""
    wanted = [member for member in members if not storage.exists(run.member_uri(member))]
    if not wanted:
        return
    examples = run.examples()
    roles = Roles.of(examples, run.preset, run.request.candidate_weight)
    if trees := [member for member in wanted if not member.is_network]:
        _train_trees(run, trees, examples, roles)
    if networks := [member for member in wanted if member.is_network]:
        with LiveCurves(run) as curves:
            _train_networks(run, networks, examples, roles, curves)


def fold_job(member: Member, examples: Examples, preset: Preset, roles: Roles, seed: int) -> FoldJob:
    """Split the examples for one network. The job's row numbers index only the examples that have views."""
    from tessvet.training.fold import FoldJob

    with_views = examples.values("has_views", False)
    labels, usable = examples.values("label", "")[with_views], roles.for_networks[with_views]
    targets = np.array([class_of(label, member.class_count) if label in TRAINING_LABELS else 0 for label in labels])
    held_out = examples.values("star", 0)[with_views] % preset.folds == member.fold
    rows = np.flatnonzero(usable & ~held_out), np.flatnonzero(usable & held_out)
    weights = roles.weights[with_views]
    return FoldJob(
        preset.network,
        member.class_count,
        preset.schedule,
        targets,
        weights,
        *rows,
        (seed, member.class_count, member.fold),
    )


def _train_networks(
    run: TrainingRun, members: Sequence[Member], examples: Examples, roles: Roles, curves: LiveCurves
) -> None:
    from tessvet.models.cnn.networks import network_to_bytes
    from tessvet.training.parallel_folds import make_trainers, train_in_parallel

    preset = run.preset
    jobs = [
        replace(fold_job(member, examples, preset, roles, run.request.seed), first_weights=run.base_member(member))
        for member in members
    ]
    trainers = make_trainers(jobs, examples.network_inputs(preset.network))
    checkpoints = [run.uri("checkpoints", f"{member.name}.safetensors") for member in members]
    saved_at, logged_at = [-np.inf] * len(members), time.monotonic()

    def after_epoch(index: int) -> None:
        nonlocal logged_at
        member, trainer, now = members[index], trainers[index], time.monotonic()
        losses = trainer.history.training_loss
        curves.show(member, asdict(trainer.history))
        if trainer.is_finished:
            storage.write_json(run.history_uri(member), asdict(trainer.history))
            storage.write_bytes(run.member_uri(member), network_to_bytes(trainer.result()))
            storage.remove(checkpoints[index])
        elif now - saved_at[index] >= CHECKPOINT_INTERVAL_SECONDS:
            saved_at[index] = now
            storage.write_bytes(checkpoints[index], trainer.checkpoint())
        if trainer.is_finished or now - logged_at > LOG_INTERVAL_SECONDS:
            logged_at = now
            log.info("%s: epoch %d of %d, loss %.4f", member.name, len(losses), preset.schedule.epochs, losses[-1])

    for member, trainer, checkpoint in zip(members, trainers, checkpoints, strict=True):
        if storage.exists(checkpoint):
            trainer.resume(storage.read_bytes(checkpoint))
            log.info("%s: resuming after epoch %d", member.name, len(trainer.history.training_loss))
    log.info("Training %d networks on %s", len(trainers), ", ".join(sorted({str(t.device) for t in trainers})))
    train_in_parallel(trainers, cores=core_count(), after_epoch=after_epoch)


def _train_trees(run: TrainingRun, members: Sequence[Member], examples: Examples, roles: Roles) -> None:
    columns = (
        batch["table_features"].filter(is_filled(batch, "table_features"))
        for batch in examples.batches(["table_features"])
    )
    names = Trees.from_bytes(base).feature_names if (base := run.base_member(members[0])) else FEATURE_NAMES
    features = np.concatenate([pick_inputs(column, examples.recipe.table_features, names) for column in columns])
    with_table = examples.values("has_table", False)
    labels = examples.values("label", "")[with_table].astype(str)
    labels[labels == Label.BACKGROUND_BINARY] = Label.BINARY
    folds = examples.values("star", 0)[with_table] % run.preset.folds
    tasks = []
    for member in members:
        rows = roles.for_trees[with_table] & (folds != member.fold)
        seed = run.request.seed * run.preset.folds + member.fold
        labelled = features[rows], labels[rows], roles.weights[with_table][rows]
        tasks.append((run.member_uri(member), run.base_member(member), *labelled, seed))
    for _ in parallel_map(_train_one_forest, tasks, "Training trees"):
        pass


def _train_one_forest(
    uri: str, base: bytes | None, features: FloatArray, labels: np.ndarray, weights: FloatArray, seed: int
) -> None:
    if base:
        trees = fine_tune_trees(Trees.from_bytes(base), features, labels, weights, seed=seed)
    else:
        trees = train_member(features, labels, weights, seed=seed)
    storage.write_bytes(uri, trees.to_bytes())
