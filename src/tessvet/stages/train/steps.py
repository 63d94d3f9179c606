"""The steps of training. Each is safe to repeat, and the same request finds the same work folder and goes on there."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from tessvet import __version__, storage
from tessvet.core.limits import MAX_SHARDS
from tessvet.core.vocabulary import PLANET_LABELS
from tessvet.errors import TessvetError, UsageError
from tessvet.models.description import DESCRIPTION_FILE, Member
from tessvet.models.ensemble import Model
from tessvet.stages.classify.find_inputs import read_table_file
from tessvet.stages.classify.plan import make_plan, read_plan, store_plan
from tessvet.stages.classify.shards import finished_shards, write_shard
from tessvet.stages.model_store import model_files, open_model
from tessvet.stages.sharding import check_shard_count, shard_names
from tessvet.stages.train.describe import write_description
from tessvet.stages.train.examples import Examples, read_label_sources, stored_views, write_examples
from tessvet.stages.train.fit import train_group
from tessvet.stages.train.request import (
    ASSEMBLED_FILE,
    BASE_FOLDER,
    REQUEST_FILE,
    Assembled,
    Roles,
    TrainingRequest,
    TrainingRun,
)
from tessvet.stages.train.tracking import reporting_failure, start_run
from tessvet.training.fine_tune import fine_tuning_preset
from tessvet.training.presets import Preset
from tessvet.training.settings import DEFAULTS, MAX_FOLDS, TrainingSettings
from tessvet.views.recipe import ViewRecipe

MIN_ROWS_PER_CLASS = 5
log = logging.getLogger("tessvet")


@dataclass(frozen=True, slots=True)
class Begun:
    """A run's work folder, and the shards whose views are to be made."""

    work: str
    shards: list[str]


@dataclass(frozen=True, slots=True)
class FoldGroups:
    """The groups of folds that are to be trained together, such as "0,1", and the number of examples."""

    groups: list[str]
    examples: int


def starting_point(store: str, settings: TrainingSettings) -> tuple[Model | None, Preset]:
    """The model to fine-tune, if any, and the preset to train by. Raises if the settings do not fit that model."""
    if not settings.model:
        return None, settings.adjusted_preset()
    base = open_model(settings.model, store)
    return base, fine_tuning_preset(base.description, settings)


def begin_training(store: str, inputs: Sequence[str], settings: TrainingSettings = DEFAULTS) -> Begun:
    """Check the request, list the inputs, and store both in the run's work folder."""
    check_shard_count(settings.shard_count, limit=MAX_SHARDS, name="the number of shards")
    if not inputs:
        raise UsageError("give at least one file or folder to train on")
    known, labels, candidates = settings.known, settings.labels, settings.candidates
    base, preset = starting_point(store, settings)
    request = replace(
        TrainingRequest(**asdict(settings), store=storage.absolute(store), inputs=tuple(map(storage.absolute, inputs))),
        preset=base.description.preset if base else settings.preset,
        classes=tuple(sorted(set(settings.classes))) if settings.classes else None,
        known=tuple(map(storage.absolute, known)),
        labels=tuple(map(storage.absolute, labels)),
        candidates=candidates and storage.absolute(candidates),
        model=base.name if base else None,
    )
    plan = make_plan(inputs, candidates=candidates, features=not preset.like_the_paper)
    read_label_sources(plan, known, labels)
    stored_views(plan, preset.recipe)
    base_files = model_files(base) if base else {}
    contents = [*(read_table_file(uri)[0] for uri in (*known, *labels)), base_files.get(DESCRIPTION_FILE, b"")]
    hashes = [hashlib.sha256(data).hexdigest() for data in contents]
    identity = storage.fingerprint(storage.as_json(request), plan.fingerprint, hashes, preset, __version__)
    work = storage.join(storage.absolute(store), "training", identity)
    store_plan(plan, work)
    for name, data in base_files.items():
        storage.write_bytes(storage.join(work, BASE_FOLDER, name), data)
    storage.save(storage.join(work, REQUEST_FILE), request)
    return Begun(work, shard_names(settings.shard_count))


def training_views_shard(work: str, shard: int) -> None:
    """Make the views of one shard's stars."""
    run = TrainingRun.load(work)
    with reporting_failure(run):
        write_shard(read_plan(work), run.preset.recipe, run.uri("views"), shard, run.request.shard_count, plots=False)


def assemble_examples(work: str, *, folds_per_group: int = 1) -> FoldGroups:
    """Label the views, and say which members there are to train. A group is the members of some folds."""
    run = TrainingRun.load(work)
    preset, request = run.preset, run.request
    if (assembled := storage.load(run.uri(ASSEMBLED_FILE), Assembled)) is None:
        with reporting_failure(run):
            shards = finished_shards(work, read_plan(work), preset.recipe, request.shard_count, plots=False)
            examples = join_examples(run, preset.recipe, shards, run.uri("examples.parquet"))
            assembled = Assembled(_trainable_members(run, examples), len(examples.index))
        storage.save(run.uri(ASSEMBLED_FILE), assembled)
    folds, size = [str(fold) for fold in range(preset.folds)], max(int(folds_per_group), 1)
    groups = [",".join(folds[start : start + size]) for start in range(0, len(folds), size)]
    return FoldGroups(groups, assembled.examples)


def join_examples(run: TrainingRun, recipe: ViewRecipe, shards: Sequence[str], out: str) -> Examples:
    """Join and label the run's own shards and the stored views among its inputs."""
    plan, request = read_plan(run.work), run.request
    sources = read_label_sources(plan, request.known, request.labels)
    return write_examples(plan, shards, recipe, sources, out, near_misses=request.near_misses)


def train_members(work: str, group: str, *, gpus: int = 0) -> None:
    """Train the members of one group of folds (Osborn et al. 2020, section 3.3). Fails with fewer than `gpus`."""
    run = TrainingRun.load(work)
    with reporting_failure(run):
        if gpus:
            from tessvet.training.parallel_folds import require_gpus

            require_gpus(gpus)
        train_group(run, [member for member in run.members() if str(member.fold) in group.split(",")])


def build_model(work: str) -> str:
    """Join the trained members into a model, and return its folder."""
    run = TrainingRun.load(work)
    if not storage.exists(run.uri("model", DESCRIPTION_FILE)):
        with reporting_failure(run):
            write_description(run)
    return run.uri("model")


def train_all(store: str, inputs: Sequence[str], settings: TrainingSettings = DEFAULTS, *, track: bool = False) -> str:
    """Run all steps up to the model in this process, and return the work folder. `track` shows the run in MLflow."""
    begun = begin_training(store, inputs, settings)
    if track:
        start_run(begun.work)
    for shard in begun.shards:
        training_views_shard(begun.work, int(shard))
    for group in assemble_examples(begun.work, folds_per_group=MAX_FOLDS).groups:
        train_members(begun.work, group)
    build_model(begun.work)
    return begun.work


def _trainable_members(run: TrainingRun, examples: Examples) -> list[Member]:
    preset = run.preset
    roles = Roles.of(examples, preset, run.request.candidate_weight)
    is_planet = np.isin(examples.values("label", ""), PLANET_LABELS)
    folds = examples.values("star", 0) % preset.folds
    networks = [Member.network(fold, classes) for classes in preset.classes for fold in range(preset.folds)]
    trees = [Member.trees(fold) for fold in range(preset.folds)]
    parts = {"light curves": (roles.for_networks, networks), "tables": (roles.for_trees, trees)}
    if run.base:
        is_scored = {"light curves": bool(networks), "tables": run.base.description.has_trees}
        parts = {kind: part for kind, part in parts.items() if is_scored[kind]}
    members, shortages = [], []
    for kind, (rows, wanted) in parts.items():
        sides = (rows & is_planet, rows & ~is_planet)
        fewest = min(np.count_nonzero(side & (folds != fold)) for side in sides for fold in range(preset.folds))
        if fewest >= MIN_ROWS_PER_CLASS:
            members += wanted
        elif rows.any() or wanted is networks or len(parts) == 1:
            shortages.append(f"{sides[0].sum()} planets and {sides[1].sum()} other TCEs have {kind}")
    if not members:
        needs = f"each fold needs {MIN_ROWS_PER_CLASS} of both on the other folds' stars"
        raise TessvetError(f"too few labelled examples: {'; '.join(shortages)}; {needs}")
    for shortage in shortages:
        outcome = "that part of the model stays as it is" if run.base else "the model will not score those"
        log.warning("Only %s, so %s", shortage, outcome)
    return members
