"""The steps that bring labelled data into the store."""

from typing import Any, NamedTuple

from components import component


@component
def fetch_sectors(store: str, sectors: list[int], archive: str, data: list[str], known: list[str]) -> NamedTuple(
    "Fetched", data=list[str], known=list[str]
):  # type: ignore[valid-type]
    """Download real sectors and the known lists, and add their places to the user's own."""
    import logging

    from tessvet import storage
    from tessvet.spoc.names import SearchRun
    from tessvet.stages.fetch import fetch_run
    from tessvet.stages.layout import Layout

    logging.getLogger("httpx").setLevel(logging.WARNING)  # or it logs each of thousands of requests
    layout = Layout(storage.absolute(store))
    for run in [SearchRun.parse(str(sector).removesuffix(".0")) for sector in sectors]:  # lists hold floats
        fetched = fetch_run(run, store=store, archive=archive or None)
        # Folders, since the names of a sector's files are too many for a parameter.
        folders = [layout.dv_files(run), layout.light_curves(run.first_sector)]
        data, known = [*data, fetched.paths[0], *filter(storage.exists, folders)], [*known, *fetched.known]
    return list(dict.fromkeys(data)), list(dict.fromkeys(known))


@component
def plan_simulations(
    store: str,
    data: list[str],
    simulated_stars: int,
    injected_stars: int,
    hosts: list[str],
    known: list[str],
    seed: int,
    preset: str,
    shard_count: int,
) -> NamedTuple("Planned", data=list[str], simulations=dict, shards=list[str], count=int):  # type: ignore[valid-type]
    """Name a folder for each simulation after its settings, so that a later run finds it finished."""
    from tessvet import __version__, storage
    from tessvet.errors import UsageError
    from tessvet.stages.simulate import SimulationSettings
    from tessvet.stages.update import MAX_SHARDS

    if bool(hosts) != bool(injected_stars) or not 1 <= shard_count <= MAX_SHARDS:
        raise UsageError(f"hosts and injected_stars go together, and shard_count must be from 1 to {MAX_SHARDS}")
    if not (data or simulated_stars or injected_stars):
        raise UsageError("there is nothing to train on; give data, sectors, simulated_stars or injected_stars")
    shared = {"views": ["default" if preset == "default" else "paper"], "weak_peaks": preset == "default"}
    wanted: dict[str, dict[str, Any]] = {
        "simulated": {"stars": simulated_stars, "seed": seed},
        # A star's number comes from its seed, and the two sets must not share any.
        "injected": {"stars": injected_stars, "seed": seed + 1, "hosts": hosts, "known": known},
    }
    simulations = {}
    for kind, settings in wanted.items():
        if settings["stars"]:
            SimulationSettings(**settings | shared)
            files = [storage.list_files(path) for path in [*settings.get("hosts", []), *settings.get("known", [])]]
            name = storage.fingerprint(settings, shared, files, shard_count, __version__)
            simulations[kind] = {"out": storage.join(store, "simulated", f"{kind}-{name}")} | settings | shared
    shards = [f"{kind} {shard}" for kind in simulations for shard in range(shard_count)]
    return [*data, *(simulation["out"] for simulation in simulations.values())], simulations, shards, len(shards)


@component
def simulate_shard(simulations: dict, shard: str, shard_count: int) -> None:  # type: ignore[type-arg]
    """Simulate one shard's stars, straight to views."""
    from tessvet.stages import simulate

    kind, number = shard.split()
    settings = simulations[kind]
    out = settings.pop("out")
    settings |= {name: int(settings[name]) for name in ("stars", "seed")}  # dictionaries hold floats
    simulate.simulate_shard(out, simulate.SimulationSettings(**settings), int(number), shard_count)
