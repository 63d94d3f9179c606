"""The pipeline that trains, evaluates and registers an ensemble."""

# mypy: allow-untyped-decorators

from kfp import dsl

from components import sources
from components import training as steps
from pipelines.pods import DEFAULT_STORE, MODEL_NAME, SHARD, SMALL, TRAINING, WHOLE_RUN, pod, with_gpus
from tessvet.training.settings import DEFAULTS


# The loops are pipelines of their own: a task cannot wait for one that is inside a condition, and kfp.local cannot
# loop over a task's named output.
@dsl.pipeline(name="simulate")
def simulate(simulations: dict, shards: list[str], count: int, shard_count: int) -> None:  # type: ignore[type-arg]
    with dsl.If(count > 0, name="stars-are-asked-for"), dsl.ParallelFor(shards, name="each-simulation-shard") as shard:
        pod(sources.simulate_shard(simulations=simulations, shard=shard, shard_count=shard_count), SHARD)


@dsl.pipeline(name="make-views")
def make_views(work: str, shards: list[str]) -> None:
    with dsl.ParallelFor(shards, name="each-shard") as shard:
        pod(steps.training_views_shard(work=work, shard=shard), SHARD)


@dsl.pipeline(name="train-folds")
def train_folds(work: str, groups: list[str], gpus: int) -> None:
    with dsl.If(gpus > 0, name="on-gpus"), dsl.ParallelFor(groups, name="each-gpu-group") as group:
        with_gpus(pod(steps.train_members(work=work, group=group), TRAINING), gpus)
    with dsl.Else(name="on-cpus"), dsl.ParallelFor(groups, name="each-cpu-group") as group:
        pod(steps.train_members(work=work, group=group), TRAINING)


@dsl.pipeline(name="tessvet-training")
def training(
    data: list[str] = [],
    sectors: list[int] = [],
    known: list[str] = [],
    labels: list[str] = [],
    simulated_stars: int = 0,
    injected_stars: int = 0,
    hosts: list[str] = [],
    simulation_seed: int = 0,
    preset: str = DEFAULTS.preset,
    classes: list[int] = [],
    folds: int = 0,
    epochs: int = 0,
    seed: int = DEFAULTS.seed,
    candidate_weight: float = DEFAULTS.candidate_weight,
    near_misses: str = DEFAULTS.near_misses.value,
    average: str = DEFAULTS.average.value,
    global_blocks: int = DEFAULTS.global_blocks,
    gpus: int = 0,
    folds_per_pod: int = 1,
    shard_count: int = 4,
    model_name: str = MODEL_NAME,
    store: str = DEFAULT_STORE,
    archive: str = "",
) -> str:
    """Train an ensemble on any mix of stored data, real sectors, simulations and injections, and register it.

    Args:
        data: Folders with truth tables (such as TSOP-301), stored views, or real files, as in ["s3://tessvet/tsop"].
        sectors: Real sectors to download and label from the archive's known lists, as in [14, 15]. About 7 GB each.
        known: TOI, community-candidate or eclipsing-binary lists that label real TCEs and are masked in hosts.
        labels: Your own CSV files of labels, which add to the lists and overrule them.
        simulated_stars: Stars to simulate from nothing; each gives about one TCE. With no source at all, 10,000.
        injected_stars: Stars to make by injecting signals into the hosts. 0 for none.
        hosts: Folders of real light curves to inject into, with the TCE tables whose signals to mask.
        simulation_seed: The same seed gives the same simulated and injected stars, from 0 to 9998.
        preset: default, paper, paper-fast or xs.
        classes: Class counts to train a model for, from 2, 3 and 4, as in [2, 3]. Empty for the preset's.
        folds: Members of each model. 0 for the preset's.
        epochs: Most passes over the data. 0 for the preset's.
        seed: The same seed gives the same split and the same weights.
        candidate_weight: Weight of an undecided candidate as a planet, from 0 to 1.
        near_misses: What a TCE that only just misses a true signal is: noise, count (as that signal) or leave_out.
        average: How the folds' scores are joined: mean or median.
        global_blocks: Blocks in the global tower of the paper's network, from 1 to 7.
        gpus: GPUs for each training pod. 0 trains on CPUs.
        folds_per_pod: Folds that share one pod and its GPUs.
        shard_count: Pods that share simulation and preprocessing, from 1 to 64.
        model_name: The name in MLflow's registry.
        store: The s3:// prefix for data and checkpoints. Keys come from the cluster's secret; never type one here.
        archive: URL of a mirror to download the sectors from. Empty for MAST.

    Returns:
        The models:/ URI of the new version.
    """
    fetched = pod(sources.fetch_sectors(store=store, sectors=sectors, archive=archive, data=data, known=known), SMALL)
    plan = sources.plan_simulations(
        store=store,
        data=fetched.outputs["data"],
        simulated_stars=simulated_stars,
        injected_stars=injected_stars,
        hosts=hosts,
        known=fetched.outputs["known"],
        seed=simulation_seed,
        preset=preset,
        shard_count=shard_count,
    )
    pod(plan, SMALL)
    simulated = simulate(
        shard_count=shard_count, **{name: plan.outputs[name] for name in ("simulations", "shards", "count")}
    ).set_caching_options(False)
    begun = steps.begin_training(
        store=store,
        data=plan.outputs["data"],
        known=fetched.outputs["known"],
        labels=labels,
        preset=preset,
        classes=classes,
        folds=folds,
        epochs=epochs,
        seed=seed,
        candidate_weight=candidate_weight,
        near_misses=near_misses,
        average=average,
        global_blocks=global_blocks,
        model_name=model_name,
        shard_count=shard_count,
    )
    work = pod(begun, WHOLE_RUN).after(simulated).outputs["work"]
    views = make_views(work=work, shards=begun.outputs["shards"]).set_caching_options(False)
    examples = pod(steps.assemble_examples(work=work, folds_per_pod=folds_per_pod), WHOLE_RUN).after(views)
    trained = train_folds(work=work, groups=examples.outputs["groups"], gpus=gpus).set_caching_options(False)
    built = pod(steps.build_model(work=work), WHOLE_RUN).after(trained)
    evaluated = pod(steps.evaluate_model(work=work), WHOLE_RUN).after(built)
    uri: str = pod(steps.register_model(work=work, name=model_name), WHOLE_RUN).after(evaluated).outputs["uri"]
    return uri
