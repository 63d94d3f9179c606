"""`tessvet train`, `evaluate` and `ablate`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tessvet.cli.options import DEFAULT_STORE, Known, Model, Store
from tessvet.core.extras import require_extra
from tessvet.models import description
from tessvet.training.settings import DEFAULTS, MODEL_NAME, TrainingSettings

if TYPE_CHECKING:
    from tessvet.stages.train.evaluate import Evaluated

Inputs = Annotated[
    list[str],
    typer.Argument(help="Simulations with their truth tables, stored views, or real sectors. Files, folders or s3://."),
]
Labels = Annotated[
    list[str] | None, typer.Option(help="A CSV of your own labels, which overrule all others. Repeatable.")
]
Candidates = Annotated[
    str | None, typer.Option(help="A CSV of your own signals, as for classify, so that your labels of them count.")
]
Preset = Annotated[str, typer.Option(help="default, paper, paper-fast or xs.")]
Folds = Annotated[int, typer.Option(help="Folds, by star.  [default: the preset's]", show_default=False)]
Epochs = Annotated[int, typer.Option(help="Epochs, at most.  [default: the preset's]", show_default=False)]
Seed = Annotated[int, typer.Option(help="The same seed gives the same model on the same machine.")]
NearMisses = Annotated[
    str, typer.Option(help="A TCE that only touches an injected signal is: noise, count (as that signal) or leave_out.")
]


def train(
    inputs: Inputs,
    preset: Preset = DEFAULTS.preset,
    classes: Annotated[
        list[int] | None, typer.Option(help="2, 3 or 4. Repeat it to average across models.  [default: the preset's]")
    ] = None,
    known: Known = None,
    labels: Labels = None,
    candidates: Candidates = None,
    # TESSVET_MODEL is not read: it names the model that scores, and would turn every training into a fine-tuning.
    model: Annotated[
        str | None, typer.Option(help="Fine-tune this model: a models:/ URI, a folder, or 'bundled'.")
    ] = None,
    folds: Folds = 0,
    epochs: Epochs = 0,
    seed: Seed = DEFAULTS.seed,
    candidate_weight: Annotated[
        float, typer.Option(help="Weight of an undecided candidate, as a planet.")
    ] = DEFAULTS.candidate_weight,
    near_misses: NearMisses = DEFAULTS.near_misses.value,
    average: Annotated[
        str, typer.Option(help="How the folds' scores are joined: mean or median.")
    ] = DEFAULTS.average.value,
    global_blocks: Annotated[int, typer.Option(help="Blocks in the paper's global tower.")] = DEFAULTS.global_blocks,
    shards: Annotated[
        int, typer.Option(help="Make the views in this many parts; a rerun skips finished ones.")
    ] = DEFAULTS.shard_count,
    name: Annotated[str, typer.Option(help="The registered model's name.")] = MODEL_NAME,
    out: Annotated[str | None, typer.Option(help="Also copy the model to this folder.")] = None,
    register: Annotated[bool, typer.Option(help="Log the run to MLflow and register the model.")] = True,
    store: Store = DEFAULT_STORE,
) -> None:
    """Train, evaluate and register an ensemble. A rerun goes on where it stopped."""
    require_extra("train")
    from tessvet.stages import model_store
    from tessvet.stages.train import steps as train
    from tessvet.stages.train.evaluate import evaluate_training

    if out:
        model_store.require_model_folder(out)
    if register:
        from tessvet.stages.train.register import check_registry, register_training

        check_registry(store, name)
    settings = TrainingSettings(
        preset=preset,
        classes=tuple(classes or ()) or None,
        known=tuple(known or ()),
        labels=tuple(labels or ()),
        candidates=candidates,
        model=model,
        folds=folds or None,
        epochs=epochs or None,
        seed=seed,
        candidate_weight=candidate_weight,
        near_misses=description.NearMisses(near_misses),
        average=description.Average(average),
        global_blocks=global_blocks,
        shard_count=shards,
    )
    work = train.train_all(store, inputs, settings, track=register)
    folder = train.build_model(work)
    if out:
        model_store.save_model(model_store.open_model(folder, store), out)
    _print_evaluation(evaluate_training(work))
    print(f"Model: {out or folder}")
    if register:
        registered = register_training(work, name=name)
        print(f"Registered {registered.uri} as {registered.alias}: {registered.reason}")


def evaluate(
    inputs: Inputs,
    out: Annotated[str, typer.Option(help="Folder or s3:// prefix for the figures and tables.")] = "evaluation",
    model: Model = "bundled",
    known: Known = None,
    labels: Labels = None,
    candidates: Candidates = None,
    near_misses: NearMisses = DEFAULTS.near_misses.value,
    log: Annotated[bool, typer.Option(help="Log the evaluation to MLflow.")] = True,
    store: Store = DEFAULT_STORE,
) -> None:
    """Measure a model on labelled TCEs. A star that it was trained on is scored only by members that held it out."""
    require_extra("train")
    from tessvet.stages.train.evaluate import evaluate_model

    result = evaluate_model(
        inputs,
        out,
        model=model,
        store=store,
        known=known or (),
        labels=labels or (),
        candidates=candidates,
        near_misses=description.NearMisses(near_misses),
        log=log,
    )
    _print_evaluation(result)


def ablate(
    inputs: Inputs,
    out: Annotated[str, typer.Option(help="A CSV file for the table.")] = "ablations.csv",
    preset: Preset = "xs",
    known: Known = None,
    labels: Labels = None,
    folds: Folds = 0,
    epochs: Epochs = 0,
    seed: Seed = DEFAULTS.seed,
    store: Store = DEFAULT_STORE,
) -> None:
    """Train a preset again without each augmentation and each kind of input, and compare out of fold."""
    require_extra("train")
    from tessvet.stages.train.ablate import ablate

    settings = TrainingSettings(
        preset=preset,
        known=tuple(known or ()),
        labels=tuple(labels or ()),
        folds=folds or None,
        epochs=epochs or None,
        seed=seed,
    )
    print(f"{'variant':<36}{'planet AP':>10}{'change':>9}  95 % interval of the change")
    for row in ablate(store, inputs, out, settings):
        interval = f"{row.change_low:+.4f} to {row.change_high:+.4f}"
        print(f"{row.variant:<36}{row.planet_ap:10.4f}{row.change:+9.4f}  {interval}")
    print(f"Table: {out}")


def _print_evaluation(evaluated: Evaluated) -> None:
    for line in evaluated.result.headlines:
        print(line)
    print(f"Evaluation: {evaluated.report}")
