"""The steps from a folder of files to its catalogue."""

from kfp.dsl import HTML, Artifact, Markdown, Metrics, Output

from components import component


@component
def check_sector_form(
    paths: str,
    known_lists: str,
    candidates: str,
    search: bool,
    min_period_days: float,
    max_period_days: float,
    search_threshold: float,
    model: str,
    out: str,
    store: str,
    shard_count: int,
) -> str:
    """Check every field."""
    fields = dict(locals())
    from tessvet.stages.pipeline import sector

    return sector.check_form(fields)


@component
def plan_sector(form: str) -> list[str]:
    """List the files, read the tables, and pin the model."""
    from tessvet.stages.pipeline import sector

    return sector.list_files(form)


@component
def preprocess_shard(shard: str) -> None:
    """Make the views of one shard's stars, after searching them if that was asked for."""
    from tessvet.stages.pipeline import sector

    sector.measure(shard)


@component
def write_catalogue(
    form: str,
    shards: list[str],
    summary: Output[Markdown],
    report: Output[HTML],
    catalogue: Output[Artifact],
    files: Output[Artifact],
    counts: Output[Metrics],
) -> str:
    """Score every TCE, write the catalogue and show it. Returns its folder."""
    from tessvet.stages.pipeline import artifacts, sector

    return sector.write_catalogue(form, shards, artifacts.CatalogueArtifacts(summary, report, catalogue, files, counts))
