"""The pipeline for files that are already in a bucket."""

from kfp import dsl

from components import sector as steps
from pipelines.from_form import pipeline_of
from pipelines.pods import SHARD, VERDICT, WHOLE_RUN, pod
from tessvet.stages.pipeline.forms import SectorForm


@pipeline_of(SectorForm, name="tessvet-sector")
def sector(**fields: object) -> str:
    """Classify the TCEs of light curves, DV files and TCE tables that are in a bucket. Contacts no archive.

    Example: paths s3://tessvet/my-sector, and known_lists s3://tessvet/toi.csv to tell which planets are new.
    With search true, light curves alone are enough.
    """
    form = pod("Check the form", VERDICT, steps.check_sector_form(**fields)).output
    shards = pod("List the files", WHOLE_RUN, steps.plan_sector(form=form)).output
    with dsl.ParallelFor(shards, name="Measure the signals") as shard:
        measured = pod("Measure one shard", SHARD, steps.preprocess_shard(shard=shard))
    written = pod("Score and show the results", WHOLE_RUN, steps.write_catalogue(form=form, shards=shards))
    folder: str = written.after(measured).outputs["Output"]
    return folder
