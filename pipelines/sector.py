"""The pipeline for files that are already in a bucket."""

# mypy: allow-untyped-decorators

from kfp import dsl

from components import sector as steps
from pipelines.pods import CHAMPION, DEFAULT_STORE, SHARD, WHOLE_RUN, pod


# A pipeline of its own, because kfp.local cannot loop over a task's named output.
@dsl.pipeline(name="make-views")
def make_views(store: str, work: str, model: str, shards: list[str], shard_count: int) -> None:
    with dsl.ParallelFor(shards, name="each-shard") as shard:
        pod(steps.preprocess_shard(store=store, work=work, model=model, shard=shard, shard_count=shard_count), SHARD)


@dsl.pipeline(name="tessvet-sector")
def sector(
    paths: list[str],
    known: list[str] = [],
    candidates: str = "",
    model: str = CHAMPION,
    out: str = "",
    store: str = DEFAULT_STORE,
    shard_count: int = 4,
) -> str:
    """Classify the TCEs of light curves, DV files and TCE tables. Contacts no archive.

    Args:
        paths: Folders or files, as in ["s3://tessvet/my-sector"].
        known: TOI, community-candidate or eclipsing-binary lists to match against.
        candidates: A CSV of your own signals to score instead of TCEs: tic_id, period_days, epoch_btjd, duration_hours.
        model: A models:/ URI, an s3:// folder or "bundled". An alias is resolved once a run.
        out: The catalogue's folder. Empty for a new one below classified/ in the store.
        store: The s3:// prefix for work files. Keys come from the cluster's secret; never type one here.
        shard_count: Pods that share the work, from 1 to 64. The result does not depend on it.

    Returns:
        The catalogue's folder.
    """
    plan = steps.plan_sector(
        store=store, paths=paths, candidates=candidates, known=known, out=out, model=model, shard_count=shard_count
    )
    pod(plan, WHOLE_RUN)
    shared = {"store": store, "shard_count": shard_count, "work": plan.outputs["work"], "model": plan.outputs["model"]}
    views = make_views(shards=plan.outputs["shards"], **shared).set_caching_options(False)
    written = pod(steps.write_catalogue(out=plan.outputs["out"], known=known, **shared), WHOLE_RUN).after(views)
    folder: str = written.outputs["Output"]
    return folder
