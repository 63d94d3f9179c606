"""Register a model in MLflow, and send it through the champion gate."""

from dataclasses import dataclass

import pyarrow.compute as pc

from tessvet import storage
from tessvet.models.description import DESCRIPTION_FILE, Description
from tessvet.models.ensemble import Model
from tessvet.registry import CHALLENGER, CHAMPION, Registry, RunStatus, Version
from tessvet.registry.pyfunc import Packable
from tessvet.stages.model_store import BUNDLED, content_hash, model_files, model_folder, open_model
from tessvet.stages.train.evaluate import RESULT_FILE, Evaluation, log_evaluation
from tessvet.stages.train.gate import Decision, contest
from tessvet.stages.train.injections import reserved_injections
from tessvet.stages.train.model_page import Figures, model_page
from tessvet.stages.train.request import ASSEMBLED_FILE, TrainingRun
from tessvet.stages.train.tracking import WORK_PARAMETER, TrackedRuns, reporting_failure, start_run
from tessvet.training.settings import MODEL_NAME

FIGURES_FILE = "figures.json"
EXAMPLE_STARS, EXAMPLE_ROWS = 8, 3


@dataclass(frozen=True, slots=True)
class Registration:
    """A registered version, the alias that it got, and why."""

    uri: str
    version: int
    alias: str
    reason: str


def check_registry(store: str, name: str) -> None:
    """Raise now whatever would stop a model being registered after hours of training."""
    Registry(store, create=True).aliased(name, CHAMPION)


def register_training(work: str, *, name: str = MODEL_NAME) -> Registration:
    """Register a run's model as champion or challenger. A repeated call finds the version that the first made."""
    run, tracked = TrainingRun.load(work), start_run(work)
    store = run.request.store
    with reporting_failure(run):
        registry, model = Registry(store), open_model(run.uri("model"), store)
        _log_training(registry, tracked, run, model.description)
        version = registry.with_content(name, _content(model)) or registry.register(
            name, tracked.parent, _packed(model)
        )
        evaluation = storage.load(run.uri("evaluation", RESULT_FILE), Evaluation)
        figures = Figures(headlines=list(map(str, evaluation.main if evaluation else ())))
        registry.describe(version, model_page(model.description, figures, version.uri))
        registration = _decide(registry, version, model, store, run)
        registry.set_status(tracked.ids, RunStatus.FINISHED)
    return registration


def register_bundled(store: str, *, name: str = MODEL_NAME, model: str = BUNDLED) -> Registration:
    """Register a finished model, as each deployment does. One that the registry has not seen meets the champion.

    One that it has seen changes nothing, so that a redeployment does not undo a choice made since.
    """
    registry, opened = Registry(store, create=True), open_model(model, store)
    version, champion = registry.with_content(name, _content(opened)), registry.aliased(name, CHAMPION)
    figures = _own_figures(opened, model)
    if version is None:
        with registry.run(opened.name, _parameters(opened.description)) as run_id:
            registry.log_metrics(run_id, figures.metrics)
            version = registry.register(name, run_id, _packed(opened))
    if champion and registry.is_decided(version):
        alias = CHAMPION if champion == version else CHALLENGER
        return Registration(version.uri, version.number, alias, f"it was registered before, and {champion.uri} stays")
    registry.describe(version, model_page(opened.description, figures, version.uri))
    return _decide(registry, version, opened, store, None)


def _decide(registry: Registry, version: Version, model: Model, store: str, run: TrainingRun | None) -> Registration:
    """Give a version its alias. Without a run of its own, it is tested on the labels of the champion's."""
    decision, beaten = Decision(True, "there was no champion"), None
    # Another training may take the alias while this one is being tested.
    while decision.wins and (champion := registry.aliased(version.name, CHAMPION)) not in (None, beaten):
        assert champion is not None
        if champion == version:
            return Registration(version.uri, version.number, CHAMPION, "it is the champion already")
        decision = contest(model, open_model(champion.uri, store), run or _training_of(registry, champion))
        beaten = champion
    alias = CHAMPION if decision.wins else CHALLENGER
    if decision.metrics and registry.has_run(run_id := registry.run_of(version)):
        registry.log_metrics(run_id, decision.metrics)
    registry.set_alias(version, alias, decision.reason)
    return Registration(version.uri, version.number, alias, decision.reason)


def _training_of(registry: Registry, version: Version) -> TrainingRun | None:
    """The run that trained a version, if its examples are still in the store."""
    work = registry.parameter_of(version, WORK_PARAMETER)
    if work and all(storage.exists(storage.join(work, file)) for file in (ASSEMBLED_FILE, "examples.parquet")):
        return TrainingRun.load(work)
    return None


def _content(model: Model) -> str:
    return content_hash(model.read(DESCRIPTION_FILE))


def _packed(model: Model) -> Packable:
    views = reserved_injections(model.description.recipe, EXAMPLE_STARS)
    example = views.filter(pc.is_valid(views["scalars"])).slice(0, EXAMPLE_ROWS)
    return Packable(model.description, model_files(model), _content(model), example)


def _own_figures(model: Model, reference: str) -> Figures:
    """The figures in a model's folder, unless they were measured on another model."""
    figures = storage.load(storage.join(model_folder(reference), FIGURES_FILE), Figures)
    return figures if figures and figures.model == _content(model) else Figures()


def _parameters(description: Description) -> dict[str, object]:
    shape = {"preset": description.preset, "folds": description.folds, "classes": description.class_counts}
    provenance = {key: value for key, value in storage.as_json(description.provenance).items() if value is not None}
    return shape | {"recipe": description.recipe.name, "average": description.average} | provenance


def _log_training(registry: Registry, tracked: TrackedRuns, run: TrainingRun, description: Description) -> None:
    """Complete the run with the model's parameters, its evaluation, and whatever its curves lack."""
    registry.log_parameters(tracked.parent, _parameters(description))
    for member in description.members:
        tracked.extend_curves(registry, member, storage.read_record(run.history_uri(member)))
        calibration = {"calibration_slope": member.slope, "calibration_offset": member.offset}
        registry.log_metrics(tracked.folds[member.fold], {f"{member.kind}/{k}": v for k, v in calibration.items()})
    log_evaluation(registry, tracked.parent, run.uri("evaluation"))
