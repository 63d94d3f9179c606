"""Bring the training pipeline's data into the store: real sectors, simulations and injections."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

from tessvet import __version__, storage
from tessvet.errors import UsageError
from tessvet.spoc.names import SearchRun
from tessvet.stages.fetch import fetch_run
from tessvet.stages.layout import Layout
from tessvet.stages.sharding import check_shard_count
from tessvet.stages.simulate import SimulationSettings
from tessvet.training.presets import PRESETS
from tessvet.views.recipe import VIEW_RECIPES

STARS_IF_NO_DATA = 10_000


@dataclass(frozen=True, slots=True)
class Simulation:
    """One set of simulated or injected stars, and the folder that it goes to."""

    settings: SimulationSettings
    out: str


@dataclass(frozen=True, slots=True)
class SimulationPlan:
    """All `data` to train on, and the `simulations` among them by kind."""

    data: list[str]
    simulations: dict[str, Simulation]


def fetch_sectors(store: str, sectors: Sequence[object], archive: str) -> tuple[list[str], list[str]]:
    """Download sectors. Returns where they are, and the known lists that label them."""
    layout, data, known = Layout(storage.absolute(store)), [], []
    for run in [SearchRun.parse(str(sector)) for sector in sectors]:
        fetched = fetch_run(run, store=store, archive=archive or None)
        # Folders, since the names of a sector's files are too many for a pipeline's parameter.
        folders = [layout.dv_files(run), layout.light_curves(run.first_sector)]
        data += [fetched.paths[0], *filter(storage.exists, folders)]
        known += fetched.known
    return list(dict.fromkeys(data)), list(dict.fromkeys(known))


def plan_simulations(
    store: str,
    data: Sequence[str],
    *,
    simulated_stars: int,
    injected_stars: int,
    hosts: Sequence[str],
    known: Sequence[str],
    candidates: str | None = None,
    seed: int,
    preset: str,
    shard_count: int,
) -> SimulationPlan:
    """Decide which simulations and injections a training run needs.

    A simulation's folder is named after its settings, so that a later run finds it finished.
    """
    if bool(hosts) != bool(injected_stars):
        raise UsageError("hosts and injected_stars go together")
    if preset not in PRESETS:
        raise UsageError(f"preset must be one of {', '.join(PRESETS)}")
    check_shard_count(shard_count)
    if not (data or simulated_stars or injected_stars):
        simulated_stars = STARS_IF_NO_DATA
    views = [name for name, recipe in VIEW_RECIPES.items() if recipe == PRESETS[preset].recipe]
    is_varied = not PRESETS[preset].like_the_paper
    settings_for, wanted = partial(SimulationSettings, views=views, weak_peaks=is_varied, varied=is_varied), {}
    if simulated_stars:
        wanted["simulated"] = settings_for(simulated_stars, seed)
    if injected_stars:  # a star's number comes from its seed, and the two sets must not share any
        wanted["injected"] = settings_for(
            injected_stars, seed + 1, hosts=list(hosts), known=list(known), candidates=candidates
        )
    simulations = {}
    for kind, settings in wanted.items():
        files = [storage.list_files(path) for path in (*settings.hosts, *settings.known, settings.candidates) if path]
        name = storage.fingerprint(asdict(settings), PRESETS[preset].recipe, files, shard_count, __version__)
        simulations[kind] = Simulation(settings, storage.join(storage.absolute(store), "simulated", f"{kind}-{name}"))
    return SimulationPlan([*data, *(simulation.out for simulation in simulations.values())], simulations)
