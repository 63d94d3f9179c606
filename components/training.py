"""The steps from labelled data to a registered model."""

from typing import NamedTuple

from kfp.dsl import HTML, ClassificationMetrics, Markdown, Metrics, Output

from components import component


@component
def check_training_form(
    data: str,
    sectors: str,
    known_lists: str,
    labels: str,
    candidates: str,
    model: str,
    simulated_stars: int,
    injected_stars: int,
    injection_hosts: str,
    simulation_seed: int,
    preset: str,
    classes: str,
    folds: int,
    epochs: int,
    seed: int,
    candidate_weight: float,
    near_misses: str,
    fold_average: str,
    global_blocks: int,
    gpus: int,
    folds_per_pod: int,
    shard_count: int,
    model_name: str,
    store: str,
    archive: str,
    cpu_image: str,
    cuda_image: str,
) -> NamedTuple("Checked", [("form", str), ("gpus", str), ("image", str)]):  # type: ignore[valid-type]
    """Check every field, and say what the training pods ask for."""
    fields = {name: value for name, value in locals().items() if not name.endswith("_image")}
    from tessvet.stages.pipeline import training

    # KFP reads a pod's count of GPUs only from a string, and leaves an empty one out.
    return training.check_form(fields), *((str(int(gpus)), cuda_image) if gpus else ("", cpu_image))


@component
def gather_data(form: str) -> list[str]:
    """Download real sectors and the known lists, and plan the simulations and injections."""
    from tessvet.stages.pipeline import training

    return training.gather_data(form)


@component
def simulate_shard(shard: str) -> None:
    """Simulate one shard's stars, straight to views."""
    from tessvet.stages.pipeline import training

    training.simulate(shard)


@component
def begin_training(form: str, simulations: list[str]) -> list[str]:
    """List the data, and start the run in MLflow."""
    from tessvet.stages.pipeline import training

    return training.list_data(form, simulations)


@component
def training_views_shard(shard: str) -> None:
    """Make the views of one shard's stars."""
    from tessvet.stages.pipeline import training

    training.measure(shard)


@component
def assemble_examples(form: str, shards: list[str]) -> list[str]:
    """Label the views, split the stars into a test set and folds, and group the folds."""
    from tessvet.stages.pipeline import training

    return training.split(form, shards)


@component
def train_members(group: str, gpus: str, image: str) -> None:
    """Train a group of folds. A second try resumes from the checkpoints in the store.

    `gpus` and `image` are for the pod: KFP passes a value into a loop only if a step there takes it.
    """
    from tessvet.stages.pipeline import training

    training.train(group)


@component
def evaluate_model(
    groups: list[str],
    metrics: Output[Metrics],
    roc_curve: Output[ClassificationMetrics],
    confusion_matrix: Output[ClassificationMetrics],
    report: Output[HTML],
) -> None:
    """Join the members into an ensemble, and measure it on stars that they did not see."""
    from tessvet.stages.pipeline import training

    found = training.evaluate(groups, metrics, report)
    if found.main:
        roc_curve.log_roc_curve(found.roc.fpr, found.roc.tpr, found.roc.thresholds)
        confusion_matrix.log_confusion_matrix(found.confusion.classes, found.confusion.matrix)
        roc_curve.metadata["measured_on"] = confusion_matrix.metadata["measured_on"] = training.rows_of(found.main[0])


@component
def register_model(form: str, groups: list[str], summary: Output[Markdown]) -> str:
    """Register the ensemble in MLflow, as champion or challenger. Returns its URI."""
    from tessvet.stages.pipeline import training

    return training.register_model(form, groups, summary)
