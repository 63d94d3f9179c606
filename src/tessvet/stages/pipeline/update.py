"""The steps of tessvet-update."""

import logging
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from tessvet import storage
from tessvet.errors import TessvetError
from tessvet.stages.layout import Layout
from tessvet.stages.model_store import pin_model
from tessvet.stages.pipeline.artifacts import CatalogueArtifacts, WrittenCatalogue
from tessvet.stages.pipeline.forms import UpdateForm
from tessvet.stages.pipeline.running import check_inputs, step
from tessvet.stages.pipeline.summaries import HOW_TO_OPEN, as_text, counted, run_in_words
from tessvet.stages.records import Outcome, PublishedRun, UpdateSummary
from tessvet.stages.update import steps
from tessvet.stages.update.state import Update

_TITLES = {
    Outcome.FAILED: "The update failed",
    Outcome.PARTIAL: "A catalogue was written, with files missing",
    Outcome.COMPLETE: "The update is complete",
    Outcome.NOT_READY: "The archive is not ready yet",
    Outcome.NOTHING_NEW: "Nothing new",
}
log = logging.getLogger("tessvet")


class Shard(BaseModel):
    """One item of a loop, with all that its pod needs to know."""

    store: str
    update_id: str
    number: int


@step
def check_form(values: Mapping[str, object]) -> str:
    form = UpdateForm.filled_in(values)
    checks = {"store": lambda: storage.list_names(form.store), "model": lambda: pin_model(form.model, form.store)}
    return check_inputs(form, checks)


@step
def find_due_runs(form_text: str) -> list[str]:
    """Begin the update, and return the shards to download."""
    form = UpdateForm.model_validate_json(form_text)
    begun = steps.begin_update(
        form.store,
        model=form.model,
        since=form.first_sector,
        multi_sector=form.multi_sector,
        rescore=form.rescore,
        keep_raw_sectors=form.keep_raw_sectors,
        shard_count=form.shard_count,
        connections=form.connections,
        timeout_seconds=form.download_timeout_seconds,
        attempts=form.download_attempts,
        archive=form.archive,
        bucket_endpoint=form.bucket_endpoint,
    )
    log.info("Update %s found %s due", begun.update_id, counted(begun.due_count, "search run"))
    update = Update.load(form.store, begun.update_id)
    return _shards(update, update.record.fetch_shard_count)


@step
def download(shard_text: str) -> None:
    shard = Shard.model_validate_json(shard_text)
    steps.fetch_shard(shard.store, shard.update_id, shard.number)
    _log_progress(Update.load(shard.store, shard.update_id), f"Downloaded shard {shard.number}")


@step
def match_files(shards: Sequence[str]) -> list[str]:
    """Match the TCEs to the downloaded files, and return the shards to measure."""
    shard = Shard.model_validate_json(shards[0])
    steps.plan_update(shard.store, shard.update_id)
    update = Update.load(shard.store, shard.update_id)
    _log_progress(update, "Matched the TCEs to the files")
    return _shards(update, update.record.shard_count)


@step
def measure(shard_text: str) -> None:
    shard = Shard.model_validate_json(shard_text)
    steps.preprocess_update_shard(shard.store, shard.update_id, shard.number)
    _log_progress(Update.load(shard.store, shard.update_id), f"Measured shard {shard.number}")


@step
def publish(shards: Sequence[str], artifacts: CatalogueArtifacts) -> str:
    """Score and publish the catalogues, show them, and return the outcome."""
    shard = Shard.model_validate_json(shards[0])
    summary = steps.finish_update(shard.store, shard.update_id)
    show_update(summary, artifacts)
    for run, result in summary.runs.items():
        log.info(
            "%s: %s %s", run, result.outcome, result.catalogue if isinstance(result, PublishedRun) else result.reason
        )
    log.info("Outcome: %s", summary.outcome)
    return summary.outcome.value


@step
def fail(shards: Sequence[str]) -> None:
    """End with the reasons for which search runs failed."""
    shard = Shard.model_validate_json(shards[0])
    summary = storage.load(Layout(shard.store).update_summary(shard.update_id), UpdateSummary)
    runs = summary.runs if summary else {}
    raise TessvetError(
        "\n".join(f"{run_in_words(run)} failed: {r.reason}" for run, r in runs.items() if r.outcome is Outcome.FAILED)
    )


def show_update(summary: UpdateSummary, artifacts: CatalogueArtifacts) -> None:
    """Say how each search run ended, newest first, and show the catalogues."""
    paragraphs, catalogues = [f"# {_TITLES[summary.outcome]}", *map(as_text, summary.notes)], {}
    if not summary.runs:
        paragraphs.append(f"Every released sector from {summary.starting_sector} on has its catalogue.")
    for run, result in sorted(summary.runs.items(), reverse=True):
        paragraphs.append(f"## {run_in_words(run)}: {result.outcome.replace('_', ' ')}")
        if isinstance(result, PublishedRun):
            catalogues[run] = WrittenCatalogue.read(result.catalogue)
            paragraphs += catalogues[run].paragraphs()
        else:
            paragraphs.append(as_text(result.reason))
    if catalogues:
        paragraphs += ["## Opening the results", HOW_TO_OPEN]
    if len(catalogues) > 1:
        newest = run_in_words(next(iter(catalogues))).lower()
        paragraphs.append(f"The report is that of {newest}. The CSV has the rows of all, and the zip file each report.")
    artifacts.show(paragraphs, catalogues)


def _shards(update: Update, count: int) -> list[str]:
    """The items of a loop. With nothing to do there is one, since the UI shows an empty loop as running for ever."""
    numbers = range(count if update.open_runs() else 1)
    return [Shard(store=update.layout.store, update_id=update.id, number=n).model_dump_json() for n in numbers]


def _log_progress(update: Update, done: str) -> None:
    if runs := update.open_runs():
        log.info("%s of %s", done, ", ".join(map(str, runs)))
    else:
        log.info(
            "Nothing to do: %s", "every due search run has failed" if update.record.due else "no search run is due"
        )
