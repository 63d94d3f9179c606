"""Commands that work from finished catalogues."""

from datetime import UTC, datetime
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


def targets(
    folder: Folder,
    candidates: Annotated[list[str] | None, typer.Argument(help=f"Each a {NAMES}. Default: likely planets.")] = None,
    date: Annotated[str | None, typer.Option(help="The night, as 2027-03-31.  [default: today]")] = None,
    new: Annotated[bool, typer.Option("--new", help="Leave out what is already in a list.")] = False,
    out: Annotated[str | None, typer.Option(help="Also write them as a Tapir target list.")] = None,
) -> None:
    """List targets with their next transit and its timing error."""
    from tessvet.stages.classify.targets import choose_targets

    date = date or datetime.now(UTC).date().isoformat()
    chosen = choose_targets(folder, out, observing_date=date, names=candidates or (), only_new=new)
    print(f"{'tce_id':<24}{'p_planet':>9}{'period_days':>14}{'next_transit_bjd_tdb':>22}{'timing_error_minutes':>22}")
    formats = {
        "p_planet": (9, 3),
        "period_days": (14, 6),
        "next_transit_bjd_tdb": (22, 4),
        "timing_error_minutes": (22, 1),
    }
    for tce in chosen.to_pylist():
        cells = (
            f"{'unknown':>{width}}" if tce[name] is None else f"{tce[name]:{width}.{decimals}f}"
            for name, (width, decimals) in formats.items()
        )
        print(f"{tce['tce_id']:<24}{''.join(cells)}")
    if out and (unplaced := chosen["ra_deg"].null_count):
        typer.echo(f"{unplaced} of these are not in {out}: a position needs a FITS light curve or a DV file", err=True)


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
