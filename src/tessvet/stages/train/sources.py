"""Bring the training pipeline's data into the store: real sectors, simulations and injections."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from tessvet import __version__, storage
from tessvet.errors import UsageError
from tessvet.spoc.names import SearchRun
from tessvet.stages.fetch import fetch_run
from tessvet.stages.layout import Layout
from tessvet.stages.sharding import check_shard_count
from tessvet.stages.simulate import SimulationSettings, simulate_shard
from tessvet.training.presets import PRESETS
from tessvet.views.recipe import VIEW_RECIPES

STARS_IF_NO_DATA = 10_000


# A `Simulation` as it passes through KFP, whose dictionaries hold every number as a float.
SimulationParameter = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Simulation:
    """One set of simulated or injected stars, and the folder that it goes to."""

    settings: SimulationSettings
    out: str

    def to_parameter(self) -> SimulationParameter:
        return {**storage.as_json(self.settings), "out": self.out}

    @classmethod
    def from_parameter(cls, parameter: SimulationParameter) -> "Simulation":
        settings = {key: int(v) if isinstance(v, float) else v for key, v in parameter.items() if key != "out"}
        return cls(SimulationSettings(**settings), parameter["out"])  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True)
class SimulationPlan:
    """All `data` to train on, the `simulations` among them by kind, and their `shards`, such as "injected 0"."""

    data: list[str]
    simulations: dict[str, Simulation]
    shards: list[str]


def fetch_sectors(store: str, sectors: Sequence[object], archive: str) -> tuple[list[str], list[str]]:
    """Download sectors. Returns where they are, and the known lists that label them."""
    layout, data, known = Layout(storage.absolute(store)), [], []
    for run in [SearchRun.parse(str(sector).removesuffix(".0")) for sector in sectors]:  # KFP's lists hold floats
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
    weak_peaks, wanted = not PRESETS[preset].like_the_paper, {}
    if simulated_stars:
        wanted["simulated"] = SimulationSettings(simulated_stars, seed, views=views, weak_peaks=weak_peaks)
    if injected_stars:  # a star's number comes from its seed, and the two sets must not share any
        wanted["injected"] = SimulationSettings(
            injected_stars, seed + 1, hosts=list(hosts), known=list(known), views=views, weak_peaks=weak_peaks
        )
    simulations = {}
    for kind, settings in wanted.items():
        files = [storage.list_files(path) for path in (*settings.hosts, *settings.known)]
        name = storage.fingerprint(asdict(settings), PRESETS[preset].recipe, files, shard_count, __version__)
        simulations[kind] = Simulation(settings, storage.join(storage.absolute(store), "simulated", f"{kind}-{name}"))
    shards = [f"{kind} {shard}" for kind in simulations for shard in range(shard_count)]
    return SimulationPlan([*data, *(simulation.out for simulation in simulations.values())], simulations, shards)


def simulate_planned_shard(simulations: Mapping[str, SimulationParameter], shard: str, shard_count: int) -> None:
    """Simulate one of a plan's shards."""
    kind, number = shard.split()
    simulation = Simulation.from_parameter(simulations[kind])
    simulate_shard(simulation.out, simulation.settings, int(number), shard_count)
