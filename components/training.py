"""The steps from labelled data to a registered model."""

from typing import NamedTuple

from kfp.dsl import HTML, ClassificationMetrics, Metrics, Output

from components import component


@component
def begin_training(
    store: str,
    data: list[str],
    known: list[str],
    labels: list[str],
    preset: str,
    classes: list[int],
    folds: int,
    epochs: int,
    seed: int,
    candidate_weight: float,
    near_misses: str,
    average: str,
    global_blocks: int,
    model_name: str,
    shard_count: int,
) -> NamedTuple("Begun", work=str, shards=list[str]):  # type: ignore[valid-type]
    """Check the settings and the registry, and list the data."""
    from tessvet.models.description import Average, NearMisses
    from tessvet.stages.train import register
    from tessvet.stages.train import steps as train
    from tessvet.training.settings import TrainingSettings

    register.check_registry(store, model_name)
    settings = TrainingSettings(
        known=tuple(known),
        labels=tuple(labels),
        preset=preset,
        classes=tuple(int(count) for count in classes) or None,  # lists hold floats
        folds=int(folds) or None,
        epochs=int(epochs) or None,
        seed=int(seed),
        candidate_weight=float(candidate_weight),
        near_misses=NearMisses(near_misses),
        average=Average(average),
        global_blocks=int(global_blocks),
        shard_count=int(shard_count),
    )
    begun = train.begin_training(store, data, settings)
    return begun.work, begun.shards


@component
def training_views_shard(work: str, shard: str) -> None:
    """Make and label the views of one shard's stars."""
    from tessvet.stages.train import steps as train

    train.training_views_shard(work, int(shard))


@component
def assemble_examples(work: str, folds_per_pod: int) -> NamedTuple("Assembled", groups=list[str], examples=int):  # type: ignore[valid-type]
    """Split the stars into a test set and folds, and group the folds."""
    from tessvet.stages.train import steps as train

    assembled = train.assemble_examples(work, folds_per_group=folds_per_pod)
    return assembled.groups, assembled.examples


@component
def train_members(work: str, group: str) -> None:
    """Train a group of folds. A second try resumes from the checkpoints in the store."""
    from tessvet.stages.train import steps as train

    train.train_members(work, group)


@component
def build_model(work: str) -> str:
    """Join the members into an ensemble. Returns its folder."""
    from tessvet.stages.train import steps as train

    return train.build_model(work)


@component
def evaluate_model(
    work: str,
    metrics: Output[Metrics],
    roc_curve: Output[ClassificationMetrics],
    confusion_matrix: Output[ClassificationMetrics],
    report: Output[HTML],
) -> None:
    """Measure the ensemble on the test set."""
    from pathlib import Path

    from tessvet import storage
    from tessvet.stages.train.evaluate import evaluate_training

    evaluated = evaluate_training(work)
    found = evaluated.result
    for name, value in found.metrics.items():
        metrics.log_metric(name, value)
    roc_curve.log_roc_curve(found.roc.fpr, found.roc.tpr, found.roc.thresholds)
    confusion_matrix.log_confusion_matrix(found.confusion.classes, found.confusion.matrix)
    Path(report.path).write_bytes(storage.read_bytes(evaluated.report))


@component
def register_model(work: str, name: str) -> NamedTuple("Registered", uri=str, alias=str, reason=str):  # type: ignore[valid-type]
    """Register the ensemble in MLflow, as champion or challenger."""
    from tessvet.stages.train.register import register_training

    registered = register_training(work, name=name)
    return registered.uri, registered.alias, registered.reason
