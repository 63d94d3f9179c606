"""The steps of training. Each is safe to repeat, and the same request finds the same work folder and goes on there."""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import safetensors.numpy

from tessvet import __version__, storage
from tessvet.core.arrays import BoolArray
from tessvet.core.limits import MAX_SHARDS
from tessvet.core.parallel import core_count
from tessvet.core.vocabulary import PLANET_LABELS, TRAINING_LABELS
from tessvet.errors import TessvetError, UsageError
from tessvet.models.blank_inputs import present_counts
from tessvet.models.cnn.settings import CLASS_SETS
from tessvet.models.description import DESCRIPTION_FILE, LIGHT_CURVE, TABLE, Description, Member
from tessvet.models.ensemble import Model
from tessvet.stages.classify.find_inputs import read_table_file
from tessvet.stages.classify.plan import make_plan, read_plan, store_plan
from tessvet.stages.classify.shards import finished_shards, write_shard
from tessvet.stages.train.examples import NEAR_MISS_CHOICES, Examples, read_label_sources, stored_views, write_examples
from tessvet.stages.train.fit import train_group
from tessvet.stages.train.outputs import labelled_rows, outputs_of
from tessvet.stages.train.request import Roles, TrainingRun
from tessvet.training.calibrate import calibrated
from tessvet.training.presets import PRESETS
from tessvet.views.recipe import ViewRecipe

MAX_FOLDS = 32
MIN_ROWS_PER_CLASS = 5
USUAL_SHARE = 0.6
log = logging.getLogger("tessvet")


def begin_training(
    store: str,
    inputs: Sequence[str],
    *,
    preset: str = "default",
    classes: Sequence[int] = (),
    known: Sequence[str] = (),
    labels: Sequence[str] = (),
    folds: int = 0,
    epochs: int = 0,
    seed: int = 0,
    candidate_weight: float = 0.5,
    near_misses: str = "noise",
    average: str = "mean",
    global_blocks: int = 4,
    shard_count: int = 1,
) -> dict[str, Any]:
    """Check the request and list the inputs. No classes, 0 folds and 0 epochs mean the preset's."""
    checks = {
        f"the preset must be one of {', '.join(PRESETS)}": preset in PRESETS,
        "classes must be 2, 3 or 4": set(classes) <= CLASS_SETS.keys(),
        f"folds must be from 2 to {MAX_FOLDS}": folds == 0 or 2 <= folds <= MAX_FOLDS,
        "epochs and seed must not be negative": min(epochs, seed) >= 0,
        "the candidates' weight must be from 0 to 1": 0 <= candidate_weight <= 1,
        f"near misses must be one of {', '.join(NEAR_MISS_CHOICES)}": near_misses in NEAR_MISS_CHOICES,
        "the average must be mean or median": average in ("mean", "median"),
        "global blocks must be from 1 to 7": 1 <= global_blocks <= 7,
        f"the number of shards must be from 1 to {MAX_SHARDS}": 1 <= shard_count <= MAX_SHARDS,
        "give at least one file or folder to train on": bool(inputs),
    }
    for message in (message for message, holds in checks.items() if not holds):
        raise UsageError(message)
    request = {
        "preset": preset,
        "classes": sorted({int(count) for count in classes}),
        "folds": int(folds),
        "epochs": int(epochs),
        "seed": int(seed),
        "candidate_weight": float(candidate_weight),
        "near_misses": near_misses,
        "average": average,
        "global_blocks": int(global_blocks),
        "shard_count": int(shard_count),
        "store": storage.absolute(store),
        "inputs": [storage.absolute(uri) for uri in inputs],
        "known": [storage.absolute(uri) for uri in known],
        "labels": [storage.absolute(uri) for uri in labels],
    }
    plan = make_plan(inputs, features=not PRESETS[preset].like_the_paper)
    read_label_sources(plan, known, labels)
    stored_views(plan, PRESETS[preset].recipe)
    contents = [hashlib.sha256(read_table_file(uri)[0]).hexdigest() for uri in (*known, *labels)]
    identity = storage.fingerprint(request, plan.fingerprint, contents, PRESETS[preset], __version__)
    work = storage.join(storage.absolute(store), "training", identity)
    store_plan(plan, work)
    storage.write_json(storage.join(work, "request.json"), request)
    return {"work": work, "shards": [str(shard) for shard in range(shard_count)]}


def training_views_shard(work: str, shard: int) -> None:
    run = TrainingRun.load(work)
    write_shard(read_plan(work), run.preset.recipe, run.uri("views"), shard, run.request["shard_count"], plots=False)


def assemble_examples(work: str, *, folds_per_group: int = 1) -> dict[str, Any]:
    """Label the views, and say which members there are to train. A group is the members of some folds."""
    run = TrainingRun.load(work)
    preset, request = run.preset, run.request
    if not storage.exists(run.uri("examples.json")):
        shards = finished_shards(work, read_plan(work), preset.recipe, request["shard_count"], plots=False)
        examples = join_examples(run, preset.recipe, shards, run.uri("examples.parquet"))
        members = [[member.fold, member.classes] for member in _trainable_members(run, examples)]
        storage.write_json(run.uri("examples.json"), {"members": members, "examples": len(examples.index)})
    folds, size = [str(fold) for fold in range(preset.folds)], max(int(folds_per_group), 1)
    groups = [",".join(folds[start : start + size]) for start in range(0, len(folds), size)]
    return {"groups": groups, "examples": storage.read_json(run.uri("examples.json"))["examples"]}


def join_examples(run: TrainingRun, recipe: ViewRecipe, shards: Sequence[str], out: str) -> Examples:
    """The run's own shards and the views among its inputs, labelled."""
    plan, request = read_plan(run.work), run.request
    sources = read_label_sources(plan, request["known"], request["labels"])
    uris = [*shards, *stored_views(plan, recipe)]
    return write_examples(uris, recipe, sources, out, near_misses=request["near_misses"])


def train_members(work: str, group: str) -> None:
    run = TrainingRun.load(work)
    train_group(run, [member for member in run.members() if str(member.fold) in group.split(",")])


def build_model(work: str) -> str:
    """Score the examples out of fold, calibrate on that, and write the description beside the members."""
    run = TrainingRun.load(work)
    folder = run.uri("model")
    if storage.exists(run.uri("model", DESCRIPTION_FILE)):
        return folder
    preset, examples = run.preset, run.examples()
    roles = Roles.of(examples, preset, run.request["candidate_weight"])
    members = []
    for member in run.members():
        if not storage.exists(run.member_uri(member)):
            raise TessvetError(f"{member.name} has not been trained; run that step again")
        members.append(replace(member, sha256=hashlib.sha256(storage.read_bytes(run.member_uri(member))).hexdigest()))
    used = {
        LIGHT_CURVE: roles.for_networks & any(member.classes for member in members),
        TABLE: roles.for_trees & any(not member.classes for member in members),
    }
    stars = {evidence: np.unique(examples.values("star", 0)[rows]).tolist() for evidence, rows in used.items()}
    provenance = _provenance(run, examples, used)
    description = Description(
        run.request["preset"], preset.recipe, preset.network, preset.folds, tuple(members), stars, provenance
    )
    description = replace(description, average=run.request["average"])
    model = Model(work, description, lambda file: storage.read_bytes(run.uri("model", file)), core_count())
    outputs = outputs_of(model, examples)
    stored = {str(classes): logits for classes, logits in outputs.logits.items()}
    storage.write_bytes(run.uri("outputs.safetensors"), safetensors.numpy.save(stored))
    rows = labelled_rows(examples, roles.for_networks | roles.for_trees)
    description = calibrated(description, outputs, rows, rescale=not preset.like_the_paper)
    description = replace(description, usual_inputs=_usual_inputs(examples, description))
    storage.write_bytes(run.uri("model", DESCRIPTION_FILE), description.to_bytes())
    return folder


def train_all(store: str, inputs: Sequence[str], **settings: Any) -> str:
    """All steps up to the model, in this process. Takes the settings of `begin_training`; returns the work folder."""
    begun = begin_training(store, inputs, **settings)
    work: str = begun["work"]
    for shard in begun["shards"]:
        training_views_shard(work, int(shard))
    for group in assemble_examples(work, folds_per_group=MAX_FOLDS)["groups"]:
        train_members(work, group)
    build_model(work)
    return work


def _trainable_members(run: TrainingRun, examples: Examples) -> list[Member]:
    preset = run.preset
    roles = Roles.of(examples, preset, run.request["candidate_weight"])
    is_planet = np.isin(examples.values("label", ""), PLANET_LABELS)
    folds = examples.values("star", 0) % preset.folds
    members, shortages = [], []
    for kind, rows, counts in (("light curves", roles.for_networks, preset.classes), ("tables", roles.for_trees, (0,))):
        sides = (rows & is_planet, rows & ~is_planet)
        if (
            min(np.count_nonzero(side & (folds != f)) for side in sides for f in range(preset.folds))
            >= MIN_ROWS_PER_CLASS
        ):
            members += [Member(fold, classes) for classes in counts for fold in range(preset.folds)]
        elif rows.any() or counts != (0,):
            shortages.append(f"{sides[0].sum()} planets and {sides[1].sum()} other TCEs have {kind}")
    if not members:
        needs = f"each fold needs {MIN_ROWS_PER_CLASS} of both on the other folds' stars"
        raise TessvetError(f"too few labelled examples: {'; '.join(shortages)}; {needs}")
    for shortage in shortages:
        log.warning("Only %s, so the model will not score those", shortage)
    return members


def _provenance(run: TrainingRun, examples: Examples, used: dict[str, BoolArray]) -> dict[str, Any]:
    """Files by name and content only: a model travels, and the paths of the machine that made it should not."""
    labels, simulated = examples.values("label", ""), examples.values("simulated", False)
    origins = np.where(simulated, np.where(examples.values("host_tic_id", 0) > 0, "injections", "simulated"), "real")
    trained = used[TABLE] | used[LIGHT_CURVE]
    sectors = examples.values("last_sector", 0)[trained & ~simulated]
    request = run.request
    return {
        "training_data": " and ".join(sorted(set(origins[trained]))),
        "examples": {
            f"{evidence}, {origin}": dict(sorted(Counter(labels[rows & (origins == origin)]).items()))
            for evidence, rows in used.items()
            for origin in sorted(set(origins[rows & np.isin(labels, TRAINING_LABELS)]))
        },
        "real_sectors": np.unique(sectors).tolist(),
        **{key: [storage.basename(uri) for uri in request[key]] for key in ("inputs", "known", "labels")},
        "inputs_fingerprint": read_plan(run.work).fingerprint,
        "epochs": run.preset.schedule.epochs,
        **{key: request[key] for key in ("seed", "candidate_weight", "near_misses")},
        "tessvet_version": __version__,
    }


def _usual_inputs(examples: Examples, description: Description) -> tuple[str, ...]:
    have: Counter[str] = Counter()
    should: Counter[str] = Counter()
    for batch in examples.batches(["table_features", "scalars", *description.network.views]):
        for name, (present, rows) in present_counts(batch, description).items():
            have[name] += present
            should[name] += rows
    return tuple(name for name in should if have[name] > USUAL_SHARE * should[name])
