"""Bring the training pipeline's data into the store: real sectors, simulations and injections."""

from collections.abc import Mapping, Sequence
from typing import Any

from tessvet import __version__, storage
from tessvet.core.limits import MAX_PODS_IN_A_LOOP
from tessvet.errors import UsageError
from tessvet.spoc.names import SearchRun
from tessvet.stages.fetch import fetch_run
from tessvet.stages.layout import Layout
from tessvet.stages.simulate import SimulationSettings, simulate_shard
from tessvet.training.presets import PRESETS
from tessvet.views.recipe import VIEW_RECIPES

STARS_IF_NO_DATA = 10_000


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
) -> dict[str, Any]:
    """Returns all `data` to train on, the settings of the `simulations` among them, and their `shards`.

    A simulation's folder is named after its settings, so that a later run finds it finished.
    """
    if bool(hosts) != bool(injected_stars):
        raise UsageError("hosts and injected_stars go together")
    if preset not in PRESETS or not 1 <= shard_count <= MAX_PODS_IN_A_LOOP:
        raise UsageError(f"preset must be one of {', '.join(PRESETS)}, and shard_count from 1 to {MAX_PODS_IN_A_LOOP}")
    if not (data or simulated_stars or injected_stars):
        simulated_stars = STARS_IF_NO_DATA
    views = [name for name, recipe in VIEW_RECIPES.items() if recipe == PRESETS[preset].recipe]
    shared = {"views": views, "weak_peaks": not PRESETS[preset].like_the_paper}
    wanted: dict[str, dict[str, Any]] = {
        "simulated": shared | {"stars": simulated_stars, "seed": seed},
        # A star's number comes from its seed, and the two sets must not share any.
        "injected": shared | {"stars": injected_stars, "seed": seed + 1, "hosts": list(hosts), "known": list(known)},
    }
    simulations = {}
    for kind, settings in wanted.items():
        if settings["stars"]:
            checked = SimulationSettings(**settings)
            files = [storage.list_files(path) for path in (*checked.hosts, *checked.known)]
            name = storage.fingerprint(settings, files, shard_count, __version__)
            simulations[kind] = settings | {"out": storage.join(storage.absolute(store), "simulated", f"{kind}-{name}")}
    return {
        "data": [*data, *(simulation["out"] for simulation in simulations.values())],
        "simulations": simulations,
        "shards": [f"{kind} {shard}" for kind in simulations for shard in range(shard_count)],
    }


def simulate_planned_shard(simulations: Mapping[str, Mapping[str, Any]], shard: str, shard_count: int) -> None:
    kind, number = shard.split()
    settings = dict(simulations[kind])
    out = settings.pop("out")
    settings |= {name: int(settings[name]) for name in ("stars", "seed")}  # KFP's dictionaries hold floats
    simulate_shard(out, SimulationSettings(**settings), int(number), shard_count)
