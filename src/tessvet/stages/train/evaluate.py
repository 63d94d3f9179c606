"""Measure a model on labelled TCEs, and write the tables and figures."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from tessvet import storage
from tessvet.core.arrays import BoolArray
from tessvet.errors import TessvetError
from tessvet.evaluation import figures
from tessvet.evaluation.networks import network_sections, roc_section
from tessvet.evaluation.page import PAGE_FILE, evaluation_files
from tessvet.evaluation.populations import population_sections
from tessvet.evaluation.real import gallery, real_sections
from tessvet.evaluation.scored import Scored, Section
from tessvet.labels.sources import LabelSources
from tessvet.models.description import NearMisses
from tessvet.models.ensemble import Model
from tessvet.models.scores import Outputs, score_table
from tessvet.stages import ownership
from tessvet.stages.classify.plan import make_plan, read_plan
from tessvet.stages.classify.shards import shard_uri, write_shard
from tessvet.stages.model_store import open_model
from tessvet.stages.train.examples import Examples, read_label_sources, stored_views, write_examples
from tessvet.stages.train.main_figures import Confusion, MainFigure, RocCurve, main_figures
from tessvet.stages.train.outputs import load_outputs, outputs_of
from tessvet.stages.train.request import Roles, TrainingRun
from tessvet.stages.train.tracking import reporting_failure
from tessvet.training.presets import PRESETS
from tessvet.training.settings import DEFAULTS
from tessvet.training.splits import is_test_star

if TYPE_CHECKING:
    from tessvet.registry import Registry

RESULT_FILE = "evaluation.json"


@dataclass(frozen=True, slots=True)
class Evaluation:
    """The figures of an evaluation and the names of its files, as evaluation.json holds them.

    `main` are the few figures to show first. `roc` and `confusion` are of the same TCEs as the first of them.
    """

    metrics: dict[str, float]
    headlines: list[str]
    roc: RocCurve
    confusion: Confusion
    files: list[str]
    main: list[MainFigure] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Evaluated:
    """An evaluation, and the URI of its page."""

    result: Evaluation
    report: str


@dataclass(frozen=True, slots=True)
class _Listed:
    """The files in a folder that an evaluation wrote."""

    files: list[str] = field(default_factory=list)


def evaluate_training(work: str) -> Evaluated:
    """Evaluate a run's model, from the out-of-fold outputs that `build_model` stored."""
    run = TrainingRun.load(work)
    out = run.uri("evaluation")
    if done := storage.load(storage.join(out, RESULT_FILE), Evaluation):
        return Evaluated(done, storage.join(out, PAGE_FILE))
    with reporting_failure(run):
        model, examples = open_model(run.uri("model"), run.request.store), run.examples()
        outputs = load_outputs(work, model.description)
        test = Roles.of(examples, run.preset, run.request.candidate_weight).test
        return _write(model, examples, outputs, test, read_label_sources(read_plan(work), (), ()), out)


def evaluate_model(
    inputs: Sequence[str],
    out: str,
    *,
    model: str,
    store: str,
    known: Sequence[str] = (),
    labels: Sequence[str] = (),
    candidates: str | None = None,
    near_misses: NearMisses = DEFAULTS.near_misses,
    log: bool = True,
) -> Evaluated:
    """Score labelled TCEs with any model, and write the evaluation to the folder `out`."""
    ownership.require_replaceable(out, {PAGE_FILE, RESULT_FILE})
    opened = open_model(model, store)
    description = opened.description
    if log:
        from tessvet.registry import Registry

        registry = Registry(store, create=True)
    plan = make_plan(inputs, candidates=candidates, features=description.has_trees)
    sources = read_label_sources(plan, known, labels)
    stored_views(plan, description.recipe)
    with tempfile.TemporaryDirectory() as scratch:
        write_shard(plan, description.recipe, scratch, 0, 1, plots=False)
        shards, joined = [shard_uri(scratch, 0)], storage.join(scratch, "examples.parquet")
        examples = write_examples(plan, shards, description.recipe, sources, joined, near_misses=near_misses)
        test = is_test_star(examples.values("star", 0)) & PRESETS[description.preset].like_the_paper
        result = _write(opened, examples, outputs_of(opened, examples), test, sources, out)
    if log:
        parameters = {"model": opened.name, "inputs": [storage.basename(uri) for uri in inputs]}
        with registry.run(f"evaluate-{opened.name}", parameters) as run_id:
            log_evaluation(registry, run_id, out)
    return result


def log_evaluation(registry: Registry, run_id: str, folder: str) -> None:
    """Add the metrics and files of the evaluation in a folder, if there is one, to an MLflow run."""
    if result := storage.load(storage.join(folder, RESULT_FILE), Evaluation):
        registry.log_metrics(run_id, result.metrics)
        files = {name: storage.read_bytes(storage.join(folder, name)) for name in result.files}
        registry.log_files(run_id, files, "evaluation")


def _write(
    model: Model, examples: Examples, outputs: Outputs, test: BoolArray, sources: LabelSources, out: str
) -> Evaluated:
    scores = score_table(outputs, model.description, model.name)
    columns = Scored.arrays(examples.index) | Scored.arrays(scores) | {"row": np.arange(len(test)), "test": test}
    rows = Scored(columns, outputs.logits, model.description, examples.flux_views)
    scored = rows.where(~np.isnan(rows["p_planet"]))
    if not len(scored.labelled):
        raise TessvetError(f"the model {model.name} can score none of the labelled TCEs")
    injected = [body for bodies in (sources.truth or {}).values() for body in bodies]
    sections = [*_sections(scored), *population_sections(rows, injected)]
    files = evaluation_files(sections, model.name)
    metrics = {f"{s.name}/{name}": value for s in sections for name, value in s.metrics.items() if np.isfinite(value)}
    headlines = [section.headline for section in sections if section.headline]
    main, roc, confusion = main_figures(scored.labelled)
    result = Evaluation(metrics, headlines, roc, confusion, list(files), main)
    earlier = storage.load(storage.join(out, RESULT_FILE), _Listed)
    files[RESULT_FILE] = storage.json_bytes(storage.as_json(result))
    ownership.replace_files(out, files, obsolete=earlier.files if earlier else ())
    return Evaluated(result, storage.join(out, PAGE_FILE))


def _sections(rows: Scored) -> Iterator[Section]:
    labelled, calibration = rows.labelled, {}
    with_curve = labelled.where(~np.isnan(labelled["p_planet_light_curve"]))
    for name, simulated in (("simulated", True), ("real", False)):
        title, own = f"{name.capitalize()} light curves", with_curve.where(with_curve["simulated"] == simulated)
        folds, test = own.where(~own["test"]), own.where(own["test"])
        if simulated and folds.has_both_sides and test.has_both_sides:
            yield from network_sections(folds, name, f"{title}, out of fold")
            yield from network_sections(test, f"{name}-test", f"{title}, test set", with_figures=False)
            yield roc_section(test, f"{name}-test", f"{title}, test set")
        elif own.has_both_sides:
            yield from network_sections(own, name, title)
            yield roc_section(own, name, title)
        if own.has_both_sides:
            calibration[title] = (own.is_planet, own["p_planet_light_curve"])
    if len(real := rows.where(~rows["simulated"])):
        yield from real_sections(real)
        if (with_table := real.where(~np.isnan(real["p_planet_table"])).labelled).has_both_sides:
            calibration["Real tables"] = (with_table.is_planet, with_table["p_planet_table"])
    if calibration:
        note = "A calibrated model's scores hold in a real sector's mix. A set richer in planets lies above the line."
        yield Section("reliability", "Reliability", note, figure=figures.reliability_figure(calibration))
    shown = real if real["has_views"].any() else rows
    if shown["has_views"].any():
        yield gallery(shown.where(shown["has_views"]))
