"""`tessvet simulate`."""

from typing import Annotated

import typer

from tessvet.cli.options import Known


def simulate(
    stars: Annotated[int, typer.Option(help="How many stars to simulate; each gives about one TCE.")],
    out: Annotated[str, typer.Option(help="An empty folder or s3:// prefix.")],
    seed: Annotated[int, typer.Option(help="The same seed gives the same data.")] = 0,
    hosts: Annotated[
        list[str] | None,
        typer.Option(help="Real light curves to inject into, and TCE tables whose signals to mask. Repeatable."),
    ] = None,
    known: Known = None,
    candidates: Annotated[str | None, typer.Option(help="A file of more signals to mask in the hosts.")] = None,
    views: Annotated[
        list[str] | None,
        typer.Option(help="Write these views instead of FITS files: default, paper or paper-2001. Repeatable."),
    ] = None,
    weak_peaks: Annotated[bool, typer.Option(help="Also keep peaks below the threshold, and misplaced ones.")] = False,
    varied: Annotated[
        bool, typer.Option(help="Any cadence, up to 40 sectors, and listed as well as searched signals. Needs --views.")
    ] = False,
    sector: Annotated[int, typer.Option(help="The sector of stars that have no host.")] = 1,
    shards: Annotated[int, typer.Option(min=1, help="Write in this many parts; a rerun skips finished ones.")] = 1,
) -> None:
    """Make a labelled data set in the mission's own formats."""
    from tessvet.stages.simulate import SimulationSettings, simulate_shard

    settings = SimulationSettings(
        stars, seed, sector, hosts or (), known or (), views or (), weak_peaks, varied, candidates
    )
    count = sum(simulate_shard(out, settings, shard, shards) for shard in range(shards))
    print(f"Simulated {count:,} TCEs: {out}")
