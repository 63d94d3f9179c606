"""The steps of tessvet-training."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from tessvet import storage
from tessvet.archive import listings
from tessvet.archive.client import ArchiveClient, ArchiveError
from tessvet.archive.settings import ArchiveSettings
from tessvet.errors import OutageError, TessvetError, UsageError
from tessvet.spoc.names import SearchRun
from tessvet.stages.classify.find_inputs import find_inputs
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.classify.write_catalogue import read_known_lists
from tessvet.stages.layout import Layout
from tessvet.stages.pipeline.artifacts import Artifact, file_of, write_markdown
from tessvet.stages.pipeline.forms import TrainingForm
from tessvet.stages.pipeline.running import check_inputs, step
from tessvet.stages.pipeline.summaries import as_text, counted, table
from tessvet.stages.simulate import simulate_shard
from tessvet.stages.simulation_hosts import find_hosts
from tessvet.stages.train import register, sources, steps, tracking
from tessvet.stages.train.evaluate import Evaluation, evaluate_training
from tessvet.stages.train.examples import read_label_sources
from tessvet.stages.train.main_figures import MainFigure
from tessvet.stages.update.state import new_update_id

log = logging.getLogger("tessvet")


@dataclass(frozen=True, slots=True)
class Gathered:
    """All that a run trains on. It is stored, since it can be too long for a loop's items."""

    data: list[str]
    known: list[str]
    simulations: dict[str, sources.Simulation]
    shard_count: int


class SimulationShard(BaseModel):
    """One item of the loop of simulations. `record` is where `Gathered` is, and an empty `kind` is nothing to do."""

    record: str
    kind: str = ""
    number: int = 0

    def gathered(self) -> Gathered:
        if (gathered := storage.load(self.record, Gathered)) is None:
            raise TessvetError(f"{self.record} is gone; start the run again")
        return gathered


class Shard(BaseModel):
    """One item of the loop that makes views."""

    work: str
    number: int


class Group(BaseModel):
    """One item of the loop that trains: some folds, such as "0,1", and the GPUs that their pod was promised."""

    work: str
    folds: str
    gpus: int


@step
def check_form(values: Mapping[str, object]) -> str:
    form = TrainingForm.filled_in(values)
    checks = {
        "data": lambda: find_inputs(form.data),
        "sectors": lambda: _check_released(form),
        "known_lists": lambda: read_known_lists(form.known_lists),
        "labels": lambda: read_label_sources(make_plan([]), (), form.labels),
        "candidates": lambda: make_plan([], candidates=form.candidates),
        "model": lambda: steps.starting_point(form.store, form.settings()),
        "injection_hosts": lambda: find_hosts(form.injection_hosts, (), None, by_star=False),
        "model_name": lambda: register.check_registry(form.store, form.model_name),
        "store": lambda: storage.list_names(form.store),
    }
    return check_inputs(form, checks)


def _check_released(form: TrainingForm) -> None:
    try:
        with ArchiveClient(ArchiveSettings(url=form.archive or None, attempts=1)) as client:
            tables = listings.released_tables(client)
    except ArchiveError as error:
        raise OutageError(str(error)) from None
    if unknown := [sector for sector in form.sectors if SearchRun(sector, sector) not in tables]:
        newest = listings.newest_sector(tables)
        raise UsageError(f"the archive has no TCE table for sector {unknown[0]}, and its newest is {newest}")


@step
def gather_data(form_text: str) -> list[str]:
    """Download the sectors and plan the simulations. Returns the simulations' shards."""
    form = TrainingForm.model_validate_json(form_text)
    fetched_data, fetched_known = sources.fetch_sectors(form.store, form.sectors, form.archive)
    known = form.known_lists + fetched_known
    base, _ = steps.starting_point(form.store, form.settings())
    plan = sources.plan_simulations(
        form.store,
        form.data + fetched_data,
        simulated_stars=form.simulated_stars,
        injected_stars=form.injected_stars,
        hosts=form.injection_hosts,
        known=known,
        candidates=form.candidates or None,
        seed=form.simulation_seed,
        preset=base.description.preset if base else form.preset,
        shard_count=form.shard_count,
    )
    record = storage.join(Layout(storage.absolute(form.store)).all_work, new_update_id(), "gathered.json")
    storage.save(record, Gathered(plan.data, known, plan.simulations, form.shard_count))
    stars = sum(simulation.settings.stars for simulation in plan.simulations.values())
    log.info("Downloaded %s, and planned %s", counted(len(form.sectors), "sector"), counted(stars, "simulated star"))
    shards = [
        SimulationShard(record=record, kind=k, number=n) for k in plan.simulations for n in range(form.shard_count)
    ]
    # The UI shows an empty loop as running for ever.
    return [shard.model_dump_json() for shard in shards or [SimulationShard(record=record)]]


@step
def simulate(shard_text: str) -> None:
    shard = SimulationShard.model_validate_json(shard_text)
    if not shard.kind:
        log.info("Nothing to do: no simulated or injected stars were asked for")
        return
    gathered = shard.gathered()
    simulation = gathered.simulations[shard.kind]
    tces = simulate_shard(simulation.out, simulation.settings, shard.number, gathered.shard_count)
    log.info(
        "Shard %d of the %s stars has %s, in %s", shard.number + 1, shard.kind, counted(tces, "TCE"), simulation.out
    )


@step
def list_data(form_text: str, simulations: Sequence[str]) -> list[str]:
    """List the data and start the run in MLflow. Returns the shards whose views are to be made."""
    form = TrainingForm.model_validate_json(form_text)
    gathered = SimulationShard.model_validate_json(simulations[0]).gathered()
    begun = steps.begin_training(form.store, gathered.data, replace(form.settings(), known=tuple(gathered.known)))
    tracking.start_run(begun.work)
    log.info("Listed the data, and started the run in MLflow. The work folder is %s", begun.work)
    return [Shard(work=begun.work, number=int(shard)).model_dump_json() for shard in begun.shards]


@step
def measure(shard_text: str) -> None:
    shard = Shard.model_validate_json(shard_text)
    steps.training_views_shard(shard.work, shard.number)
    log.info("Measured the stars of shard %d", shard.number + 1)


@step
def split(form_text: str, shards: Sequence[str]) -> list[str]:
    """Label and split the examples. Returns the groups of folds."""
    form, work = TrainingForm.model_validate_json(form_text), Shard.model_validate_json(shards[0]).work
    assembled = steps.assemble_examples(work, folds_per_group=form.folds_per_pod)
    log.info("Split %s, for %s", counted(assembled.examples, "example"), counted(len(assembled.groups), "training pod"))
    return [Group(work=work, folds=folds, gpus=form.gpus).model_dump_json() for folds in assembled.groups]


@step
def train(group_text: str) -> None:
    group = Group.model_validate_json(group_text)
    steps.train_members(group.work, group.folds, gpus=group.gpus)
    log.info("Trained folds %s", group.folds)


@step
def evaluate(groups: Sequence[str], metrics: Artifact, report: Artifact) -> Evaluation:
    """Join and calibrate the members, and measure the ensemble."""
    work = Group.model_validate_json(groups[0]).work
    log.info("The ensemble is in %s", steps.build_model(work))
    evaluated = evaluate_training(work)
    file_of(report, ".html").write_bytes(storage.read_bytes(evaluated.report))
    for place, figure in enumerate(evaluated.result.main, 1):
        # The UI sorts metrics by name, and shows nothing else about them.
        metrics.metadata[f"{place}. {figure.name} on {rows_of(figure)}"] = round(figure.value, 4)
        log.info("%s", figure)
    return evaluated.result


@step
def register_model(form_text: str, groups: Sequence[str], summary: Artifact) -> str:
    """Register the ensemble as champion or challenger, and sum the run up. Returns the version's URI."""
    form, work = TrainingForm.model_validate_json(form_text), Group.model_validate_json(groups[0]).work
    registered = register.register_training(work, name=form.model_name)
    write_markdown(summary, describe_training(registered, evaluate_training(work).result.main))
    log.info("%s is the %s: %s", registered.uri, registered.alias, registered.reason)
    return registered.uri


def rows_of(figure: MainFigure) -> str:
    """The set that a figure was measured on, and its size."""
    return f"{figure.test_set} ({counted(figure.tces, 'TCE')}, {counted(figure.planets, 'planet')})"


def describe_training(registered: register.Registration, figures: Sequence[MainFigure]) -> list[str]:
    """The paragraphs of a training run's summary: the champion decision, and the main figures."""
    paragraphs = [f"# {as_text(registered.uri)} is the {registered.alias}", f"Why: {as_text(registered.reason)}."]
    if not figures:
        return [*paragraphs, "Nothing was measured, since no set of labelled TCEs has both planets and others."]
    return [
        *paragraphs,
        table(["Figure", "Value", "Measured on"], ([f.name, f"{f.value:.3f}", rows_of(f)] for f in figures)),
        f"The ROC curve and the confusion matrix are those of {rows_of(figures[0])}. "
        'They are outputs of the step "Calibrate and evaluate", whose **report** has all tables and figures.',
    ]
