"""The steps of training. Each is safe to repeat, and the same request finds the same work folder and goes on there."""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from tessvet import __version__, storage
from tessvet.core.arrays import BoolArray
from tessvet.core.limits import MAX_SHARDS
from tessvet.core.parallel import core_count
from tessvet.core.vocabulary import PLANET_LABELS, TRAINING_LABELS, Evidence
from tessvet.errors import TessvetError, UsageError
from tessvet.models.blank_inputs import present_counts
from tessvet.models.description import DESCRIPTION_FILE, Description, Member, Provenance
from tessvet.models.ensemble import Model
from tessvet.stages.classify.find_inputs import read_table_file
from tessvet.stages.classify.plan import make_plan, read_plan, store_plan
from tessvet.stages.classify.shards import finished_shards, write_shard
from tessvet.stages.sharding import check_shard_count, shard_names
from tessvet.stages.train.examples import Examples, read_label_sources, stored_views, write_examples
from tessvet.stages.train.fit import train_group
from tessvet.stages.train.outputs import labelled_rows, outputs_of, save_outputs
from tessvet.stages.train.request import ASSEMBLED_FILE, REQUEST_FILE, Assembled, Roles, TrainingRequest, TrainingRun
from tessvet.training.calibrate import calibrated
from tessvet.training.presets import PRESETS
from tessvet.training.settings import DEFAULTS, MAX_FOLDS, TrainingSettings
from tessvet.views.recipe import ViewRecipe

MIN_ROWS_PER_CLASS = 5
USUAL_SHARE = 0.6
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


def begin_training(store: str, inputs: Sequence[str], settings: TrainingSettings = DEFAULTS) -> Begun:
    """Check the request, list the inputs, and store both in the run's work folder."""
    check_shard_count(settings.shard_count, limit=MAX_SHARDS, name="the number of shards")
    if not inputs:
        raise UsageError("give at least one file or folder to train on")
    preset, known, labels = settings.preset, settings.known, settings.labels
    request = replace(
        TrainingRequest(**asdict(settings), store=storage.absolute(store), inputs=tuple(map(storage.absolute, inputs))),
        classes=tuple(sorted(set(settings.classes))) if settings.classes else None,
        known=tuple(map(storage.absolute, known)),
        labels=tuple(map(storage.absolute, labels)),
    )
    plan = make_plan(inputs, features=not PRESETS[preset].like_the_paper)
    read_label_sources(plan, known, labels)
    stored_views(plan, PRESETS[preset].recipe)
    contents = [hashlib.sha256(read_table_file(uri)[0]).hexdigest() for uri in (*known, *labels)]
    identity = storage.fingerprint(storage.as_json(request), plan.fingerprint, contents, PRESETS[preset], __version__)
    work = storage.join(storage.absolute(store), "training", identity)
    store_plan(plan, work)
    storage.save(storage.join(work, REQUEST_FILE), request)
    return Begun(work, shard_names(settings.shard_count))


def training_views_shard(work: str, shard: int) -> None:
    """Make the views of one shard's stars."""
    run = TrainingRun.load(work)
    write_shard(read_plan(work), run.preset.recipe, run.uri("views"), shard, run.request.shard_count, plots=False)


def assemble_examples(work: str, *, folds_per_group: int = 1) -> FoldGroups:
    """Label the views, and say which members there are to train. A group is the members of some folds."""
    run = TrainingRun.load(work)
    preset, request = run.preset, run.request
    if (assembled := storage.load(run.uri(ASSEMBLED_FILE), Assembled)) is None:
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
    uris = [*shards, *stored_views(plan, recipe)]
    return write_examples(uris, recipe, sources, out, near_misses=request.near_misses)


def train_members(work: str, group: str) -> None:
    """Train the members of one group of folds (Osborn et al. 2020, section 3.3)."""
    run = TrainingRun.load(work)
    train_group(run, [member for member in run.members() if str(member.fold) in group.split(",")])


def build_model(work: str) -> str:
    """Score the examples out of fold, calibrate on that, and write the description beside the members."""
    run = TrainingRun.load(work)
    folder = run.uri("model")
    if storage.exists(run.uri("model", DESCRIPTION_FILE)):
        return folder
    preset, examples = run.preset, run.examples()
    roles = Roles.of(examples, preset, run.request.candidate_weight)
    members = []
    for member in run.members():
        if not storage.exists(run.member_uri(member)):
            raise TessvetError(f"{member.name} has not been trained; run that step again")
        members.append(replace(member, sha256=hashlib.sha256(storage.read_bytes(run.member_uri(member))).hexdigest()))
    used = {
        Evidence.LIGHT_CURVE: roles.for_networks & any(member.is_network for member in members),
        Evidence.TABLE: roles.for_trees & any(not member.is_network for member in members),
    }
    stars = {evidence: np.unique(examples.values("star", 0)[rows]).tolist() for evidence, rows in used.items()}
    provenance = _provenance(run, examples, used)
    description = Description(
        run.request.preset, preset.recipe, preset.network, preset.folds, tuple(members), stars, provenance
    )
    description = replace(description, average=run.request.average)
    model = Model(work, description, lambda file: storage.read_bytes(run.uri("model", file)), core_count())
    outputs = outputs_of(model, examples)
    save_outputs(run.work, outputs)
    rows = labelled_rows(examples, roles.for_networks | roles.for_trees)
    description = calibrated(description, outputs, rows, rescale=not preset.like_the_paper)
    description = replace(description, usual_inputs=_usual_inputs(examples, description))
    storage.write_bytes(run.uri("model", DESCRIPTION_FILE), description.to_bytes())
    return folder


def train_all(store: str, inputs: Sequence[str], settings: TrainingSettings = DEFAULTS) -> str:
    """Run all steps up to the model in this process. Returns the work folder."""
    begun = begin_training(store, inputs, settings)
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
    members, shortages = [], []
    networks = [Member.network(fold, classes) for classes in preset.classes for fold in range(preset.folds)]
    trees = [Member.trees(fold) for fold in range(preset.folds)]
    for kind, rows, wanted in (("light curves", roles.for_networks, networks), ("tables", roles.for_trees, trees)):
        sides = (rows & is_planet, rows & ~is_planet)
        if (
            min(np.count_nonzero(side & (folds != f)) for side in sides for f in range(preset.folds))
            >= MIN_ROWS_PER_CLASS
        ):
            members += wanted
        elif rows.any() or wanted is networks:
            shortages.append(f"{sides[0].sum()} planets and {sides[1].sum()} other TCEs have {kind}")
    if not members:
        needs = f"each fold needs {MIN_ROWS_PER_CLASS} of both on the other folds' stars"
        raise TessvetError(f"too few labelled examples: {'; '.join(shortages)}; {needs}")
    for shortage in shortages:
        log.warning("Only %s, so the model will not score those", shortage)
    return members


def _provenance(run: TrainingRun, examples: Examples, used: dict[Evidence, BoolArray]) -> Provenance:
    """Record what a model was trained on. Files go by name and content, so that no local path travels with it."""
    labels, simulated = examples.values("label", ""), examples.values("simulated", False)
    origins = np.where(simulated, np.where(examples.values("host_tic_id", 0) > 0, "injections", "simulated"), "real")
    trained = used[Evidence.TABLE] | used[Evidence.LIGHT_CURVE]
    sectors = examples.values("last_sector", 0)[trained & ~simulated]
    request = run.request
    return Provenance(
        training_data=" and ".join(sorted(set(origins[trained]))),
        examples={
            f"{evidence}, {origin}": dict(sorted(Counter(labels[rows & (origins == origin)]).items()))
            for evidence, rows in used.items()
            for origin in sorted(set(origins[rows & np.isin(labels, TRAINING_LABELS)]))
        },
        real_sectors=np.unique(sectors).tolist(),
        inputs=[storage.basename(uri) for uri in request.inputs],
        known=[storage.basename(uri) for uri in request.known],
        labels=[storage.basename(uri) for uri in request.labels],
        inputs_fingerprint=read_plan(run.work).fingerprint,
        epochs=run.preset.schedule.epochs,
        seed=request.seed,
        candidate_weight=request.candidate_weight,
        near_misses=request.near_misses,
        tessvet_version=__version__,
    )


def _usual_inputs(examples: Examples, description: Description) -> tuple[str, ...]:
    have: Counter[str] = Counter()
    should: Counter[str] = Counter()
    for batch in examples.batches(["table_features", "scalars", *description.network.views]):
        for name, (present, rows) in present_counts(batch, description).items():
            have[name] += present
            should[name] += rows
    return tuple(name for name in should if have[name] > USUAL_SHARE * should[name])
