"""The pipeline that the schedule runs."""

from kfp import dsl

from components import update as steps
from pipelines.from_form import pipeline_of
from pipelines.pods import SHARD, SMALL, VERDICT, WHOLE_RUN, pod
from tessvet.stages.pipeline.forms import UpdateForm
from tessvet.stages.records import Outcome

# The schedule starts no run while another is going, so one that is stuck must end before the next day's.
DEADLINE_HOURS = 23


@pipeline_of(
    UpdateForm, name="tessvet-update", config=dsl.PipelineConfig(active_deadline_seconds=3600 * DEADLINE_HOURS)
)
def update(**fields: object) -> str:
    """Fetch and classify every released TESS sector that has no complete catalogue.

    The defaults do the newest sector, and later each new one. Example: first_sector 100 also does those from 100 on.
    """
    form = pod("Check the form", VERDICT, steps.check_update_form(**fields)).output
    downloads = pod("Find new sectors", SMALL, steps.begin_update(form=form)).output
    with dsl.ParallelFor(downloads, name="Download the files") as shard:
        fetched = pod("Download one shard", SMALL, steps.fetch_shard(shard=shard))
    shards = pod("Match TCEs to files", WHOLE_RUN, steps.plan_update(shards=downloads)).after(fetched).output
    with dsl.ParallelFor(shards, name="Measure the signals") as shard:
        measured = pod("Measure one shard", SHARD, steps.preprocess_update_shard(shard=shard))
    finished = pod("Score and show the results", WHOLE_RUN, steps.finish_update(shards=shards)).after(measured)
    outcome: str = finished.outputs["Output"]
    with dsl.If(outcome == Outcome.FAILED.value, name="If a sector failed"):
        pod("Say why it failed", VERDICT, steps.fail(shards=shards))
    return outcome
