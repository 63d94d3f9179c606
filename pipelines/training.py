"""The pipeline that trains, evaluates and registers an ensemble."""

from kfp import dsl

from components import CUDA_SUFFIX, IMAGE
from components import training as steps
from pipelines.from_form import pipeline_of
from pipelines.pods import SHARD, SMALL, TRAINING, VERDICT, WHOLE_RUN, pod, with_gpus
from tessvet.stages.pipeline.forms import TrainingForm


@pipeline_of(TrainingForm, name="tessvet-training")
def training(**fields: object) -> str:
    """Train an ensemble on any mix of stored data, real sectors, simulations and injections, and register it.

    Example: sectors 14, 15 and simulated_stars 20000. To fine-tune the champion on your verdicts, add labels
    s3://tessvet/verdicts.csv and model models:/tessvet@champion. With 0, folds and epochs are the preset's.
    """
    checked = steps.check_training_form(**fields, cpu_image=IMAGE, cuda_image=IMAGE + CUDA_SUFFIX)
    form = pod("Check the form", VERDICT, checked).outputs["form"]
    simulations = pod("Download real sectors", SMALL, steps.gather_data(form=form)).output
    with dsl.ParallelFor(simulations, name="Simulate stars") as shard:
        simulated = pod("Simulate one shard", SHARD, steps.simulate_shard(shard=shard))
    begun = steps.begin_training(form=form, simulations=simulations)
    shards = pod("List the data", WHOLE_RUN, begun).after(simulated).output
    with dsl.ParallelFor(shards, name="Measure the signals") as shard:
        measured = pod("Measure one shard", SHARD, steps.training_views_shard(shard=shard))
    groups = pod("Label and split", WHOLE_RUN, steps.assemble_examples(form=form, shards=shards)).after(measured).output
    machine = {name: checked.outputs[name] for name in ("gpus", "image")}
    with dsl.ParallelFor(groups, name="Train") as group:
        trained = with_gpus(pod("Train some folds", TRAINING, steps.train_members(group=group, **machine)), **machine)
    evaluated = pod("Calibrate and evaluate", WHOLE_RUN, steps.evaluate_model(groups=groups)).after(trained)
    registered = pod("Register and show the results", WHOLE_RUN, steps.register_model(form=form, groups=groups))
    uri: str = registered.after(evaluated).outputs["Output"]
    return uri
