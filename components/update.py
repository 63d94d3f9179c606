"""The steps of the scheduled update."""

from kfp.dsl import HTML, Artifact, Markdown, Metrics, Output

from components import component


@component
def check_update_form(
    first_sector: int,
    multi_sector: bool,
    rescore: bool,
    model: str,
    keep_raw_sectors: int,
    store: str,
    shard_count: int,
    connections: int,
    download_timeout_seconds: float,
    download_attempts: int,
    archive: str,
    bucket_endpoint: str,
) -> str:
    """Check every field."""
    fields = dict(locals())
    from tessvet.stages.pipeline import update

    return update.check_form(fields)


@component
def begin_update(form: str) -> list[str]:
    """Find the search runs that are due, and pin the model."""
    from tessvet.stages.pipeline import update

    return update.find_due_runs(form)


@component
def fetch_shard(shard: str) -> None:
    """Download one shard's stars."""
    from tessvet.stages.pipeline import update

    update.download(shard)


@component
def plan_update(shards: list[str]) -> list[str]:
    """Match each run's TCEs to the fetched files."""
    from tessvet.stages.pipeline import update

    return update.match_files(shards)


@component
def preprocess_update_shard(shard: str) -> None:
    """Make the views of one shard's stars."""
    from tessvet.stages.pipeline import update

    update.measure(shard)


@component
def finish_update(
    shards: list[str],
    summary: Output[Markdown],
    report: Output[HTML],
    catalogue: Output[Artifact],
    files: Output[Artifact],
    counts: Output[Metrics],
) -> str:
    """Score, publish the catalogues and show them. Returns the outcome."""
    from tessvet.stages.pipeline import artifacts, update

    return update.publish(shards, artifacts.CatalogueArtifacts(summary, report, catalogue, files, counts))


@component
def fail(shards: list[str]) -> None:
    """Fail the pipeline's run. It is a step of its own because a step that fails loses its artifacts."""
    from tessvet.stages.pipeline import update

    update.fail(shards)
