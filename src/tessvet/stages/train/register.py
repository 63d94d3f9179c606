"""Log a training run to MLflow, register its model, and decide whether that is the new champion."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

import numpy as np
import pyarrow as pa

from tessvet import storage
from tessvet.core.vocabulary import PLANET_LABELS, TRAINING_LABELS
from tessvet.evaluation.metrics import average_precision
from tessvet.models.description import DESCRIPTION_FILE, Description
from tessvet.models.ensemble import Model
from tessvet.registry import CHALLENGER, CHAMPION, Registry, Version
from tessvet.stages.classify.make_views import view_batches
from tessvet.stages.classify.plan import read_plan
from tessvet.stages.model_store import BUNDLED, content_hash, model_files, open_model
from tessvet.stages.train.evaluate import log_evaluation
from tessvet.stages.train.request import TrainingRun
from tessvet.training.settings import MODEL_NAME

MIN_REAL_STARS_PER_CLASS = 30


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
    run = TrainingRun.load(work)
    store = run.request.store
    registry, model = Registry(store, create=True), open_model(run.uri("model"), store)
    content = content_hash(model.read(DESCRIPTION_FILE))
    version = registry.with_content(name, content) or _log_training(registry, run, model, name, content)
    champion = registry.aliased(name, CHAMPION)
    if champion is None or champion == version:
        wins, reason = True, "it is the champion already" if champion else "there was no champion"
    else:
        wins, reason = _contest(run, model, open_model(champion.uri, store))
    return _decided(registry, version, CHAMPION if wins else CHALLENGER, reason)


def register_first_champion(store: str, *, name: str = MODEL_NAME, model: str = BUNDLED) -> Registration:
    """Register a finished model as the champion, unless there is one."""
    registry = Registry(store, create=True)
    if champion := registry.aliased(name, CHAMPION):
        return _result(champion, CHAMPION, "there is a champion already")
    opened = open_model(model, store)
    content = content_hash(opened.read(DESCRIPTION_FILE))
    if (version := registry.with_content(name, content)) is None:
        with registry.run(opened.name, _parameters(opened.description)) as run_id:
            version = registry.register(name, run_id, opened.description, model_files(opened), content)
    return _decided(registry, version, CHAMPION, "there was no champion")


def _decided(registry: Registry, version: Version, alias: str, reason: str) -> Registration:
    registry.set_alias(version, alias, reason)
    return _result(version, alias, reason)


def _result(version: Version, alias: str, reason: str) -> Registration:
    return Registration(version.uri, version.number, alias, reason)


def _parameters(description: Description) -> dict[str, object]:
    shape = {"preset": description.preset, "folds": description.folds, "classes": description.class_counts}
    return (
        shape
        | {"recipe": description.recipe.name, "average": description.average}
        | dict(storage.as_json(description.provenance))
    )


def _log_training(registry: Registry, run: TrainingRun, model: Model, name: str, content: str) -> Version:
    description = model.description
    parameters = _parameters(description) | asdict(run.preset.schedule) | {"work": run.work}
    with registry.run(f"train-{description.preset}-{content[:8]}", parameters) as parent:
        for fold in range(description.folds):
            with registry.run(f"fold-{fold}", {"fold": fold}, parent=parent) as child:
                for member in (member for member in description.members if member.fold == fold):
                    history = storage.read_record(run.uri("histories", f"{member.name}.json"))
                    metrics = history | {"calibration_slope": [member.slope], "calibration_offset": [member.offset]}
                    registry.log_metrics(child, {f"{member.kind}/{key}": values for key, values in metrics.items()})
        log_evaluation(registry, parent, run.uri("evaluation"))
        return registry.register(name, parent, description, model_files(model), content)


def _contest(run: TrainingRun, new: Model, champion: Model) -> tuple[bool, str]:
    """Decide whether a new model replaces the champion, and say why.

    They are compared on the run's real labelled TCEs. Each scores a star only with members that never saw it.
    """
    theirs, ours = champion.description, new.description
    if theirs.provenance.has_real_data and not ours.provenance.has_real_data:
        return False, f"it was trained on simulations alone, and {champion.name} on real data"
    if (theirs.has_trees and not ours.has_trees) or (theirs.class_counts and not ours.class_counts):
        lacking = "tables" if not ours.has_trees else "light curves"
        return False, f"it cannot score {lacking} alone, and {champion.name} can"
    examples = run.examples()
    labels, ids = examples.values("label", ""), examples.values("tce_id", "")
    real = np.isin(labels, TRAINING_LABELS) & ~examples.values("simulated", False)
    their_views = (
        examples.batches()
        if ours.recipe.supplies(theirs.recipe)
        else view_batches(read_plan(run.work), theirs.recipe, plots=False)
    )
    new_scores, their_scores = (
        _real_scores(model, batches, ids[real])
        for model, batches in ((new, examples.batches()), (champion, their_views))
    )
    both = ~np.isnan(new_scores + their_scores)
    is_planet, stars = np.isin(labels[real][both], PLANET_LABELS), examples.values("star", 0)[real][both]
    planets, others = len(np.unique(stars[is_planet])), len(np.unique(stars[~is_planet]))
    counts = f"{planets} real stars with planets and {others} without"
    if min(planets, others) < MIN_REAL_STARS_PER_CLASS:
        return (
            False,
            f"{counts} are too few to compare it with {champion.name}; that takes {MIN_REAL_STARS_PER_CLASS} of each",
        )
    new_ap, their_ap = (average_precision(is_planet, s[both])(np.ones(len(stars))) for s in (new_scores, their_scores))
    return (
        new_ap >= their_ap,
        f"its average precision is {new_ap:.4f} against {their_ap:.4f} for {champion.name}, on {counts}",
    )


def _real_scores(model: Model, batches: Iterable[pa.Table], tce_ids: np.ndarray) -> np.ndarray:
    found: dict[str, float | None] = {}
    for views in batches if len(tce_ids) else ():
        real: pa.Table = views.filter(np.array([not simulated for simulated in views["simulated"].to_pylist()], bool))
        found |= zip(real["tce_id"].to_pylist(), model.score(real)["p_planet"].to_pylist(), strict=True)
    return np.array([found.get(tce_id) for tce_id in tce_ids], float)
