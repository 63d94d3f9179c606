"""The commands that talk to the archive: `fetch`, `update` and `check-archive`."""

from typing import Annotated

import typer

from tessvet.archive.settings import DEFAULT_ATTEMPTS, DEFAULT_CONNECTIONS, DEFAULT_TIMEOUT_SECONDS, ArchiveSettings
from tessvet.cli.options import DEFAULT_STORE, EXIT_SOME_UNREADABLE, Archive, Model, Store
from tessvet.errors import TessvetError, UsageError
from tessvet.spoc.names import SearchRun
from tessvet.stages.records import Outcome, PublishedRun, RunResult

BucketEndpoint = Annotated[
    str | None,
    typer.Option(envvar="TESSVET_BUCKET_ENDPOINT", help="S3 endpoint of MAST's public bucket, or of a copy of it."),
]
Connections = Annotated[int, typer.Option(envvar="TESSVET_CONNECTIONS", help="Downloads at a time.")]
Timeout = Annotated[float, typer.Option(envvar="TESSVET_TIMEOUT", help="Seconds that a connection may be silent.")]
Attempts = Annotated[int, typer.Option(envvar="TESSVET_ATTEMPTS", help="Tries for each download.")]
MISSING_SHOWN = 10


def fetch(
    sector: Annotated[int | None, typer.Option(min=1, help="A single-sector search run.")] = None,
    run: Annotated[str | None, typer.Option(help="Any search run, such as s0014-s0026.")] = None,
    tables_only: Annotated[bool, typer.Option("--tables-only", help="Fetch no light curves or DV files.")] = False,
    store: Store = DEFAULT_STORE,
    archive: Archive = None,
    bucket_endpoint: BucketEndpoint = None,
    connections: Connections = DEFAULT_CONNECTIONS,
    timeout: Timeout = DEFAULT_TIMEOUT_SECONDS,
    attempts: Attempts = DEFAULT_ATTEMPTS,
) -> None:
    """Download a search run's TCE table, its stars' files and the known lists into the store."""
    if (sector is None) == (run is None):
        raise UsageError("give either --sector or --run")
    from tessvet.stages.fetch import fetch_run

    search_run = SearchRun.parse(run or str(sector))
    settings = ArchiveSettings(
        url=archive,
        bucket_endpoint=bucket_endpoint,
        connections=connections,
        timeout_seconds=timeout,
        attempts=attempts,
    )
    fetched = fetch_run(search_run, store=store, archive=settings, tables_only=tables_only)
    table, *products = fetched.paths
    print(f"{search_run}: {len(products):,} light curves and DV files are in {store}; the table is {table}")
    for name, cause in list(fetched.missing.items())[:MISSING_SHOWN]:
        print(f"  missing {name}: {cause}")
    if fetched.missing:
        print(f"Files missing: {len(fetched.missing):,}. Run the command again to try for them.")
        raise typer.Exit(EXIT_SOME_UNREADABLE)


def update(
    since: Annotated[
        int | None,
        typer.Option(min=1, envvar="TESSVET_SINCE", help="First sector; lowers the store's starting sector."),
    ] = None,
    multi_sector: Annotated[
        bool, typer.Option("--multi-sector", envvar="TESSVET_MULTI_SECTOR", help="Also the multi-sector runs.")
    ] = False,
    rescore: Annotated[
        bool, typer.Option("--rescore", help="Also score the finished runs again; --since says from which sector.")
    ] = False,
    keep_raw_sectors: Annotated[
        int | None,
        typer.Option(min=0, envvar="TESSVET_KEEP_RAW_SECTORS", help="Delete the raw files of older finished sectors."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the due runs, with their sizes.")] = False,
    model: Model = "bundled",
    store: Store = DEFAULT_STORE,
    archive: Archive = None,
    bucket_endpoint: BucketEndpoint = None,
    connections: Connections = DEFAULT_CONNECTIONS,
    timeout: Timeout = DEFAULT_TIMEOUT_SECONDS,
    attempts: Attempts = DEFAULT_ATTEMPTS,
) -> None:
    """Write a catalogue for every released sector, from the store's starting sector on, that lacks one."""
    if dry_run:
        settings = ArchiveSettings(url=archive, timeout_seconds=timeout, attempts=attempts)
        _print_due(settings, store, since=since or 0, multi_sector=multi_sector, rescore=rescore)
        return
    from tessvet.stages.update import steps as stage

    summary = stage.run_update(
        store,
        archive=archive or "",
        since=since or 0,
        model=model,
        multi_sector=multi_sector,
        rescore=rescore,
        keep_raw_sectors=stage.KEEP_ALL if keep_raw_sectors is None else keep_raw_sectors,
        connections=connections,
        bucket_endpoint=bucket_endpoint or "",
        timeout_seconds=timeout,
        attempts=attempts,
    )
    for run, result in summary.runs.items():
        _print_run(run, result)
    print(f"Outcome: {summary.outcome.replace('_', ' ')} (starting sector {summary.starting_sector})")
    if summary.outcome is Outcome.FAILED:
        raise typer.Exit(1)
    if summary.outcome is Outcome.PARTIAL or any(result.unreadable for result in summary.published):
        raise typer.Exit(EXIT_SOME_UNREADABLE)


def _print_run(run: str, result: RunResult) -> None:
    parts = [result.outcome.replace("_", " "), result.reason]
    if isinstance(result, PublishedRun):
        counts = f"TCEs {result.tces:,}, likely planets {result.likely_planets:,}"
        parts += [f"{counts}, unreadable files {result.unreadable:,}", result.catalogue]
    print(f"{run}: {'; '.join(filter(None, parts))}")


def _print_due(settings: ArchiveSettings, store: str, *, since: int, multi_sector: bool, rescore: bool) -> None:
    from tessvet.archive.client import ArchiveClient
    from tessvet.stages.discover import discover

    with ArchiveClient(settings) as client:
        found = discover(client, store, since=since, multi_sector=multi_sector, rescore=rescore, dry_run=True)
    for manifest in found.due:
        print(manifest.describe())
    for run, result in found.settled.items():
        _print_run(run, result)
    print(f"Runs due: {len(found.due)} (starting sector {found.starting_sector})")


def check_archive(archive: Archive = None, bucket_endpoint: BucketEndpoint = None, timeout: Timeout = 20.0) -> None:
    """Test whether the archive still behaves as tessvet expects."""
    from tessvet.archive import check
    from tessvet.archive.client import ArchiveClient

    settings = ArchiveSettings(url=archive, bucket_endpoint=bucket_endpoint, timeout_seconds=timeout, attempts=1)
    failed = []
    with ArchiveClient(settings) as client:
        for finding in check.check_archive(client):
            print(f"{finding.verdict:<7}{finding.subject}: {finding.detail}", flush=True)
            failed += [finding.subject] * (finding.verdict == "FAILED")
    if failed:
        raise TessvetError(f"the archive is out of reach or has changed: {', '.join(failed)}")
