"""The steps of tessvet-sector."""

import logging
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from tessvet import storage
from tessvet.errors import UsageError
from tessvet.spoc.names import FileKind
from tessvet.stages.classify import pipeline_steps
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.classify.write_catalogue import check_out, read_known_lists
from tessvet.stages.model_store import pin_model
from tessvet.stages.pipeline.artifacts import CatalogueArtifacts, WrittenCatalogue
from tessvet.stages.pipeline.forms import SectorForm
from tessvet.stages.pipeline.running import check_inputs, step
from tessvet.stages.pipeline.summaries import HOW_TO_OPEN, counted
from tessvet.stages.search.stars import stars_to_search
from tessvet.stages.search.steps import require_stars

log = logging.getLogger("tessvet")


class Shard(BaseModel):
    """One item of the loop, with all that its pod needs to know. The model is pinned to a version."""

    store: str
    work: str
    out: str
    model: str
    number: int
    count: int


@step
def check_form(values: Mapping[str, object]) -> str:
    form = SectorForm.filled_in(values)
    checks = {
        "paths": lambda: _check_paths(form),
        "known_lists": lambda: read_known_lists(form.known_lists),
        "candidates": lambda: make_plan([], candidates=form.candidates),
        "model": lambda: pin_model(form.model, form.store),
        "out": lambda: check_out(storage.absolute(form.out), with_stars=form.search),
        "store": lambda: storage.list_names(form.store),
    }
    return check_inputs(form, checks)


def _check_paths(form: SectorForm) -> None:
    plan = make_plan(form.paths, features=False)
    # An unreadable file gets a row that says what is wrong with it.
    gives_rows = len(plan.tces) or plan.of_kind(FileKind.DV_SERIES, FileKind.DV_RESULTS, FileKind.UNREADABLE)
    if form.search:
        require_stars(stars_to_search(plan))
    elif not (gives_rows or form.candidates):
        raise UsageError("there are no TCEs there; add a TCE table or DV files, give candidates, or set search to true")


@step
def list_files(form_text: str) -> list[str]:
    """List the files, read the tables and pin the model. Returns the shards."""
    form = SectorForm.model_validate_json(form_text)
    begun = pipeline_steps.begin_sector(
        form.store,
        form.paths,
        candidates=form.candidates,
        known=form.known_lists,
        out=form.out,
        model=form.model,
        shard_count=form.shard_count,
        search=form.search,
        min_period_days=form.min_period_days,
        max_period_days=form.max_period_days,
        search_threshold=form.search_threshold,
    )
    log.info("Listed the files. The model is %s, and the catalogue goes to %s", begun.model, begun.out)
    shared = {"store": form.store, "work": begun.work, "out": begun.out, "model": begun.model}
    return [Shard(**shared, number=n, count=form.shard_count).model_dump_json() for n in range(form.shard_count)]


@step
def measure(shard_text: str) -> None:
    shard = Shard.model_validate_json(shard_text)
    pipeline_steps.run_shard(shard.store, shard.work, shard.number, shard.count, model=shard.model)
    log.info("Measured the stars of shard %d of %d", shard.number + 1, shard.count)


@step
def write_catalogue(form_text: str, shard_texts: Sequence[str], artifacts: CatalogueArtifacts) -> str:
    """Score every TCE, write the catalogue and show it. Returns its folder."""
    form, shard = SectorForm.model_validate_json(form_text), Shard.model_validate_json(shard_texts[0])
    summary = pipeline_steps.finish_sector(
        shard.store, shard.work, known=form.known_lists, out=shard.out, model=shard.model, shard_count=shard.count
    )
    written = WrittenCatalogue(shard.out, summary)
    artifacts.show(["# The catalogue", *written.paragraphs(), "## Opening it", HOW_TO_OPEN], {"catalogue": written})
    log.info("Wrote %s to %s", counted(summary.tces, "TCE"), shard.out)
    return shard.out
