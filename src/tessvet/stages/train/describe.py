"""Make a model of a run's trained members: calibrate them, and record what they were trained on."""

import hashlib
from collections import Counter
from dataclasses import replace

import numpy as np

from tessvet import __version__, storage
from tessvet.core.arrays import BoolArray
from tessvet.core.parallel import core_count
from tessvet.core.vocabulary import TRAINING_LABELS, Evidence
from tessvet.errors import TessvetError
from tessvet.models.blank_inputs import present_counts
from tessvet.models.description import DESCRIPTION_FILE, Description, Provenance
from tessvet.models.ensemble import Model
from tessvet.stages.classify.plan import read_plan
from tessvet.stages.train.examples import Examples
from tessvet.stages.train.outputs import labelled_rows, outputs_of, save_outputs
from tessvet.stages.train.request import Roles, TrainingRun
from tessvet.training.calibrate import calibrated
from tessvet.training.fine_tune import fine_tuned_description

USUAL_SHARE = 0.6


def write_description(run: TrainingRun) -> None:
    """Score the examples out of fold, calibrate on that, and write the description beside the members."""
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
    if run.base:
        description = fine_tuned_description(run.base.description, description)
        for kept in set(description.members).intersection(run.base.description.members):
            storage.write_bytes(run.member_uri(kept), run.base.member_bytes(kept))
    model = Model(run.work, description, lambda file: storage.read_bytes(run.uri("model", file)), core_count())
    outputs = outputs_of(model, examples)
    save_outputs(run.work, outputs)
    if not run.base:
        rows = labelled_rows(examples, roles.for_networks | roles.for_trees)
        description = calibrated(description, outputs, rows, rescale=not preset.like_the_paper)
        description = replace(description, usual_inputs=_usual_inputs(examples, description))
    storage.write_bytes(run.uri("model", DESCRIPTION_FILE), description.to_bytes())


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
        candidates=request.candidates and storage.basename(request.candidates),
        fine_tuned_from=request.model,
    )


def _usual_inputs(examples: Examples, description: Description) -> tuple[str, ...]:
    have: Counter[str] = Counter()
    should: Counter[str] = Counter()
    for batch in examples.batches(["table_features", "scalars", *description.network.views]):
        for name, (present, rows) in present_counts(batch, description).items():
            have[name] += present
            should[name] += rows
    return tuple(name for name in should if have[name] > USUAL_SHARE * should[name])
