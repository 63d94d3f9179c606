"""The pipeline that the schedule runs."""

# mypy: allow-untyped-decorators

from dataclasses import replace

from kfp import dsl

from components import update as steps
from pipelines.pods import CHAMPION, DEFAULT_STORE, SHARD, SMALL, WHOLE_RUN, pod
from tessvet.archive.settings import DEFAULT_ATTEMPTS, DEFAULT_CONNECTIONS, DEFAULT_TIMEOUT_SECONDS
from tessvet.stages.records import Outcome
from tessvet.stages.update.steps import KEEP_ALL


# These two are pipelines of their own: a task cannot wait for one that is inside a condition, and kfp.local takes a
# condition on a task's named output for false.
@dsl.pipeline(name="fetch-and-preprocess")
def fetch_and_preprocess(
    store: str, update_id: str, due_count: int, fetch_shards: list[str], shards: list[str]
) -> None:
    with dsl.If(due_count > 0, name="something-is-due"):
        with dsl.ParallelFor(fetch_shards, name="each-fetch-shard") as shard:
            fetched = pod(steps.fetch_shard(store=store, update_id=update_id, shard=shard), SMALL)
        planned = pod(steps.plan_update(store=store, update_id=update_id), WHOLE_RUN).after(fetched)
        with dsl.ParallelFor(shards, name="each-shard") as shard:
            pod(steps.preprocess_update_shard(store=store, update_id=update_id, shard=shard), SHARD).after(planned)


@dsl.pipeline(name="fail-if-a-search-run-did")
def fail_if_a_search_run_did(outcome: str, reasons: str) -> None:
    with dsl.If(outcome == Outcome.FAILED.value, name="a-search-run-failed"):
        pod(steps.fail(reasons=reasons), replace(SMALL, retries=0))


@dsl.pipeline(name="tessvet-update")
def update(
    store: str = DEFAULT_STORE,
    model: str = CHAMPION,
    since: int = 0,
    multi_sector: bool = False,
    keep_raw_sectors: int = KEEP_ALL,
    shard_count: int = 4,
    connections: int = DEFAULT_CONNECTIONS,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
    attempts: int = DEFAULT_ATTEMPTS,
    archive: str = "",
    bucket_endpoint: str = "",
) -> str:
    """Fetch and classify every released TESS sector that has no complete catalogue.

    Args:
        store: The s3:// prefix for data and catalogues. Keys come from the cluster's secret; never type one here.
        model: A models:/ URI, an s3:// folder or "bundled". An alias is resolved once a run.
        since: First sector, at about 7 GB a sector. 0 is the store's starting sector, which is the newest at first.
        multi_sector: Also the multi-sector runs, which can take hundreds of GB.
        keep_raw_sectors: Keep the downloads of only this many of the newest sectors. -1 keeps all.
        shard_count: Pods that share the work, from 1 to 64. The result does not depend on it.
        connections: Downloads at a time, over all pods, from 1 to 32.
        timeout: Seconds that a connection may be silent.
        attempts: Tries for each download.
        archive: URL of a mirror. Empty for MAST.
        bucket_endpoint: S3 endpoint of a copy of MAST's public bucket. Empty for AWS, or with a mirror for none.

    Returns:
        complete, nothing_new, not_ready or partial.
    """
    begun = steps.begin_update(
        store=store,
        model=model,
        since=since,
        multi_sector=multi_sector,
        keep_raw_sectors=keep_raw_sectors,
        shard_count=shard_count,
        connections=connections,
        timeout=timeout,
        attempts=attempts,
        archive=archive,
        bucket_endpoint=bucket_endpoint,
    )
    pod(begun, SMALL)
    prepared = fetch_and_preprocess(store=store, **begun.outputs).set_caching_options(False)
    finished = pod(steps.finish_update(store=store, update_id=begun.outputs["update_id"]), WHOLE_RUN).after(prepared)
    outcome: str = finished.outputs["outcome"]
    fail_if_a_search_run_did(outcome=outcome, reasons=finished.outputs["reasons"]).set_caching_options(False)
    return outcome
