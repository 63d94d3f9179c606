"""The steps that bring labelled data into the store."""

from typing import NamedTuple

from components import component


@component
def fetch_sectors(store: str, sectors: list[int], archive: str, data: list[str], known: list[str]) -> NamedTuple(  # type: ignore[valid-type]
    "Fetched", data=list[str], known=list[str]
):
    """Download real sectors and the known lists, and add their places to the user's own."""
    import logging

    from tessvet.stages.train import sources

    logging.getLogger("httpx").setLevel(logging.WARNING)  # or it logs each of thousands of requests
    fetched_data, fetched_known = sources.fetch_sectors(store, sectors, archive)
    return data + fetched_data, known + fetched_known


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
    """Say which simulations and injections are to be made, and where."""
    from tessvet.stages.train import sources

    plan = sources.plan_simulations(
        store,
        data,
        simulated_stars=simulated_stars,
        injected_stars=injected_stars,
        hosts=hosts,
        known=known,
        seed=seed,
        preset=preset,
        shard_count=shard_count,
    )
    simulations = {kind: simulation.to_parameter() for kind, simulation in plan.simulations.items()}
    return plan.data, simulations, plan.shards, len(plan.shards)


@component
def simulate_shard(simulations: dict, shard: str, shard_count: int) -> None:  # type: ignore[type-arg]
    """Simulate one shard's stars, straight to views."""
    from tessvet.stages.train.sources import simulate_planned_shard

    simulate_planned_shard(simulations, shard, shard_count)
