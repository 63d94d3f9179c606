"""`tessvet classify` and `tessvet preprocess`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from tessvet.cli.options import DEFAULT_STORE, EXIT_SOME_UNREADABLE, Archive, Known, Model, Store
from tessvet.core.vocabulary import Status
from tessvet.errors import UsageError

if TYPE_CHECKING:
    import pyarrow as pa

    from tessvet.catalogue.summary import Summary

Paths = Annotated[
    list[str] | None, typer.Argument(help="Light curves, DV files and TCE tables: files, folders or s3:// prefixes.")
]
Candidates = Annotated[
    str | None,
    typer.Option(help="Your own signals instead of TCEs: a CSV of tic_id, period_days, epoch_btjd, duration_hours."),
]
Out = Annotated[str, typer.Option(help="Folder or s3:// prefix to write to.")]
Date = Annotated[str | None, typer.Option(help="Give the next transit from this date, as 2027-03-31.")]
ROWS_SHOWN = 10


def classify(
    paths: Paths = None,
    out: Annotated[
        str | None, typer.Option(help="Folder or s3:// prefix to write to.  [default: catalogue, or catalogue-RUN]")
    ] = None,
    candidates: Candidates = None,
    known: Known = None,
    model: Model = "bundled",
    sector: Annotated[int | None, typer.Option(min=1, help="Fetch this sector's search run first.")] = None,
    run: Annotated[str | None, typer.Option(help="Fetch any search run first, such as s0014-s0026.")] = None,
    tables_only: Annotated[
        bool, typer.Option("--tables-only", help="With --sector or --run: score from the TCE table alone.")
    ] = False,
    date: Date = None,
    store: Store = DEFAULT_STORE,
    archive: Archive = None,
    bucket_endpoint: Annotated[str | None, typer.Option(envvar="TESSVET_BUCKET_ENDPOINT", hidden=True)] = None,
) -> None:
    """Score TCEs, and write a catalogue and a report."""
    if not (paths or sector or run):
        raise UsageError("give files or folders, or --sector N")
    from tessvet.stages.classify.arguments import archive_settings, run_to_fetch
    from tessvet.stages.classify.steps import classify_with_summary

    wanted = run_to_fetch(sector, run or None, tables_only=tables_only)
    out = out or (f"catalogue-{wanted}" if wanted else "catalogue")
    catalogue, summary = classify_with_summary(
        paths or [],
        out=out,
        candidates=candidates,
        known=known or (),
        model=model,
        store=store,
        run=wanted,
        archive=replace(archive_settings(archive), bucket_endpoint=bucket_endpoint) if wanted else None,
        tables_only=tables_only,
        observing_date=date,
    )
    print_catalogue(catalogue, summary, out)
    exit_if_incomplete(summary)


def exit_if_incomplete(summary: Summary) -> None:
    """End with the status for unreadable or missing inputs, if there were any."""
    if summary.unreadable or summary.missing_files:
        raise typer.Exit(EXIT_SOME_UNREADABLE if summary.scored else 1)


def print_catalogue(catalogue: pa.Table, summary: Summary, out: str) -> None:
    """Print the best TCEs, the counts, what went wrong, and where the files are."""
    best = [tce for tce in catalogue.slice(0, ROWS_SHOWN).to_pylist() if tce["p_planet"] is not None]
    if best:
        print(
            f"{'tce_id':<24}{'p_planet':>9}{'period_days':>13}{'depth_ppm':>11}  {'class':<12}{'evidence':<13}known_id"
        )
    for tce in best:
        numbers = f"{tce['p_planet']:9.3f}{tce['period_days'] or 0:13.5f}{tce['depth_ppm'] or 0:11.0f}"
        print(f"{tce['tce_id']:<24}{numbers}  {tce['predicted_class']:<12}{tce['evidence']:<13}{tce['known_id'] or ''}")
    print(f"{summary.tces:,} TCEs, {summary.scored:,} scored, {summary.likely_planets:,} likely planets")
    if (recall := summary.known_planets).count:
        print(f"Known planets found: {recall.found:,} of {recall.count:,}")
    unscored = catalogue.filter(catalogue["p_planet"].is_null()).select(["status", "reason"]).to_pylist()
    if causes := [tce["reason"] for tce in unscored if tce["status"] != Status.UNREADABLE]:
        typer.echo(f"Not scored: {len(causes):,}, most often because {max(set(causes), key=causes.count)}", err=True)
    for notice in summary.notices or ():
        typer.echo(f"Note: {notice}", err=True)
    for cause, count in (summary.unused_file_counts or {}).items():
        typer.echo(f"Files not used: {count:,} ({cause})", err=True)
    faults = [file.reason for file in summary.unreadable_files if file.reason]
    faults += [f"{name}: {fault.cause}" for name, fault in (summary.missing_files or {}).items()]
    _print_faults(faults)
    print(f"Catalogue: {out.rstrip('/')}/catalogue.csv\nReport:    {out.rstrip('/')}/report.html")


def preprocess(
    paths: Paths,
    out: Out,
    candidates: Candidates = None,
    model: Annotated[str | None, typer.Option(help="Make the views that this model takes, not the paper's.")] = None,
    shards: Annotated[int, typer.Option(help="Write this many files; a rerun skips finished ones.")] = 1,
    store: Store = DEFAULT_STORE,
) -> None:
    """Write each TCE's views as Parquet."""
    from tessvet.stages.classify.shards import plan_views, unreadable_reasons, write_views

    plan, recipe, _ = plan_views(paths or [], candidates=candidates, model=model, store=store)
    statuses = write_views(plan, recipe, out, shards)
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    print(f"{statuses.total():,} rows of {recipe.name} views ({counts}): {out}")
    if statuses[Status.UNREADABLE]:
        _print_faults(unreadable_reasons(out, shards))
        raise typer.Exit(EXIT_SOME_UNREADABLE if statuses.total() > statuses[Status.UNREADABLE] else 1)


def _print_faults(faults: list[str]) -> None:
    faults = list(dict.fromkeys(faults))
    for fault in faults[:ROWS_SHOWN]:
        typer.echo(f"Unreadable: {fault}", err=True)
    if len(faults) > ROWS_SHOWN:
        typer.echo(f"Unreadable: {len(faults) - ROWS_SHOWN:,} more, each with a row in the output", err=True)
