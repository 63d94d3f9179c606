"""Commands that work from finished catalogues."""

from typing import Annotated

import typer

from tessvet.cli.options import DEFAULT_STORE, Known, Store

Folder = Annotated[str, typer.Argument(help="A catalogue folder or s3:// prefix.")]
NAMES = "TCE id (261136679-1-S1), signal id, TOI or TIC number"


def plot(
    folder: Folder,
    candidate: Annotated[str, typer.Argument(help=f"A {NAMES}.")],
    out: Annotated[str | None, typer.Option(help="A .png or .pdf file.  [default: CANDIDATE.png]")] = None,
) -> None:
    """Draw one candidate's plots to a PNG or PDF file."""
    from tessvet.stages.classify.plot import plot_candidate

    out = out or f"{candidate}.png"
    plot_candidate(folder, candidate, out)
    print(out)


def cumulative(
    out: Annotated[str, typer.Option(help="Folder or s3:// prefix for the catalogue.")],
    store: Store = DEFAULT_STORE,
    known: Known = None,
    date: Annotated[str | None, typer.Option(help="Give the next transit from this date, as 2027-03-31.")] = None,
    simulated: Annotated[bool, typer.Option("--simulated", help="Of the simulated data instead.")] = False,
) -> None:
    """Write one catalogue of every signal in the store, one row a signal."""
    from tessvet.stages.classify.cumulative import write_cumulative
    from tessvet.stages.layout import Layout

    history = Layout(store).history
    _, summary = write_cumulative(history, out, known=known or (), observing_date=date, simulated=simulated)
    print(f"{summary.tces:,} signals, {summary.likely_planets:,} of them likely planets: {out}")
