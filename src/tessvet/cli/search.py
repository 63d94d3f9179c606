"""`tessvet search`."""

from typing import Annotated

import typer

from tessvet.cli.classify import Date, Out, print_catalogue
from tessvet.cli.options import DEFAULT_STORE, EXIT_SOME_UNREADABLE, Known, Model, Store
from tessvet.transit_search.settings import DEFAULT_MIN_PERIOD_DAYS, DEFAULT_THRESHOLD, SearchSettings


def search(
    paths: Annotated[list[str], typer.Argument(help="Light curves: files, folders or s3:// prefixes.")],
    out: Out = "catalogue",
    known: Known = None,
    min_period: Annotated[float, typer.Option(help="Shortest period, in days.")] = DEFAULT_MIN_PERIOD_DAYS,
    max_period: Annotated[
        float | None, typer.Option(help="Longest period, in days.  [default: any, and single transits too]")
    ] = None,
    threshold: Annotated[float, typer.Option(help="Significance from which a peak is a signal.")] = DEFAULT_THRESHOLD,
    model: Model = "bundled",
    date: Date = None,
    store: Store = DEFAULT_STORE,
) -> None:
    """Find transit signals in light curves, score them, and write a catalogue and a report."""
    settings = SearchSettings(min_period_days=min_period, max_period_days=max_period, threshold=threshold)
    from tessvet.stages.search.steps import search_with_summary

    catalogue, summary = search_with_summary(
        paths, settings, out=out, known=known or (), model=model, store=store, observing_date=date
    )
    print_catalogue(catalogue, summary, out)
    note = summary.search
    assert note is not None
    outcomes = {
        "with a signal": note.with_signal,
        "with none": note.no_signal,
        "with too little data": note.too_little_data,
        "unreadable": note.unreadable,
    }
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items() if count)
    print(f"Stars:     {out.rstrip('/')}/stars.csv ({counts or 'none'})")
    if not note.with_signal + note.no_signal:
        typer.echo("tessvet: no star could be searched", err=True)
        raise typer.Exit(1)
    if summary.unreadable:
        raise typer.Exit(EXIT_SOME_UNREADABLE)
