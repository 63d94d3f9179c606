"""`tessvet train`, `evaluate` and `ablate`."""

from typing import Annotated, Any

import typer

from tessvet.cli.options import DEFAULT_STORE, Known, Model, Store

Inputs = Annotated[
    list[str],
    typer.Argument(help="Simulations with their truth tables, stored views, or real sectors. Files, folders or s3://."),
]
Labels = Annotated[
    list[str] | None, typer.Option(help="A CSV of your own labels, which overrule all others. Repeatable.")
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
    preset: Preset = "default",
    classes: Annotated[
        list[int] | None, typer.Option(help="2, 3 or 4. Repeat it to average across models.  [default: the preset's]")
    ] = None,
    known: Known = None,
    labels: Labels = None,
    folds: Folds = 0,
    epochs: Epochs = 0,
    seed: Seed = 0,
    candidate_weight: Annotated[float, typer.Option(help="Weight of an undecided candidate, as a planet.")] = 0.5,
    near_misses: NearMisses = "noise",
    average: Annotated[str, typer.Option(help="How the folds' scores are joined: mean or median.")] = "mean",
    global_blocks: Annotated[int, typer.Option(help="Blocks in the paper's global tower.")] = 4,
    shards: Annotated[int, typer.Option(help="Make the views in this many parts; a rerun skips finished ones.")] = 1,
    name: Annotated[str, typer.Option(help="The registered model's name.")] = "tessvet",
    out: Annotated[str | None, typer.Option(help="Also copy the model to this folder.")] = None,
    register: Annotated[bool, typer.Option(help="Log the run to MLflow and register the model.")] = True,
    store: Store = DEFAULT_STORE,
) -> None:
    """Train, evaluate and register an ensemble. A rerun goes on where it stopped."""
    from tessvet.stages import model_store
    from tessvet.stages.train import steps as train
    from tessvet.stages.train.evaluate import evaluate_training

    if out:
        model_store.require_model_folder(out)
    if register:
        from tessvet.stages.train.register import check_registry, register_training

        check_registry(store, name)
    work = train.train_all(
        store,
        inputs,
        preset=preset,
        classes=classes or (),
        known=known or (),
        labels=labels or (),
        folds=folds,
        epochs=epochs,
        seed=seed,
        candidate_weight=candidate_weight,
        near_misses=near_misses,
        average=average,
        global_blocks=global_blocks,
        shard_count=shards,
    )
    folder = train.build_model(work)
    if out:
        model_store.save_model(model_store.open_model(folder, store), out)
    _print_evaluation(evaluate_training(work))
    print(f"Model: {out or folder}")
    if register:
        print("Registered {uri} as {alias}: {reason}".format_map(register_training(work, name=name)))


def evaluate(
    inputs: Inputs,
    out: Annotated[str, typer.Option(help="Folder or s3:// prefix for the figures and tables.")] = "evaluation",
    model: Model = "bundled",
    known: Known = None,
    labels: Labels = None,
    near_misses: NearMisses = "noise",
    log: Annotated[bool, typer.Option(help="Log the evaluation to MLflow.")] = True,
    store: Store = DEFAULT_STORE,
) -> None:
    """Measure a model on labelled TCEs. A star that it was trained on is scored only by members that held it out."""
    from tessvet.stages.train.evaluate import evaluate_model

    result = evaluate_model(
        inputs, out, model=model, store=store, known=known or (), labels=labels or (), near_misses=near_misses, log=log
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
    seed: Seed = 0,
    store: Store = DEFAULT_STORE,
) -> None:
    """Train a preset again without each augmentation and each kind of input, and compare out of fold."""
    from tessvet.stages.train.ablate import ablate

    settings = {"known": known or (), "labels": labels or (), "folds": folds, "epochs": epochs, "seed": seed}
    print(f"{'variant':<36}{'planet AP':>10}{'change':>9}  95 % interval of the change")
    for row in ablate(store, inputs, out, preset=preset, **settings):
        print("{variant:<36}{planet_ap:10.4f}{change:+9.4f}  {change_low:+.4f} to {change_high:+.4f}".format_map(row))
    print(f"Table: {out}")


def _print_evaluation(result: dict[str, Any]) -> None:
    for line in result["headlines"]:
        print(line)
    print(f"Evaluation: {result['report']}")
