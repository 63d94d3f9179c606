"""Read and write the state that the steps of one update share through the store."""

import logging
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from tessvet import storage
from tessvet.archive.download import FetchReport
from tessvet.errors import OutageError, TessvetError, message_of
from tessvet.spoc.names import SearchRun
from tessvet.stages.discover import Manifest
from tessvet.stages.layout import Layout
from tessvet.stages.records import UPDATE_TIME_FORMAT, Outcome, PublishedRun, RunResult, UpdateRecord, UpdateSummary

log = logging.getLogger("tessvet")


def new_update_id() -> str:
    """Make a unique name for an update. Such names sort by the time at which they were made."""
    return f"{datetime.now(UTC).strftime(UPDATE_TIME_FORMAT)}-{secrets.token_hex(2)}"


@dataclass(frozen=True, slots=True)
class Update:
    """One update of a store: its name, the record that `begin_update` wrote, and access to each run's files."""

    layout: Layout
    id: str
    record: UpdateRecord

    @classmethod
    def load(cls, store: str, update_id: str) -> Self:
        layout = Layout(storage.absolute(store))
        record = storage.load(layout.update_record(update_id), UpdateRecord)
        if record is None:
            raise TessvetError(f"{store} has no update called {update_id!r}")
        return cls(layout, update_id, record)

    def open_runs(self, only: str = "") -> list[SearchRun]:
        """The due runs that have no outcome yet."""
        runs = [SearchRun.parse(run) for run in self.record.due if only in ("", run)]
        return [run for run in runs if not self.result(run)]

    def work(self, run: SearchRun, *parts: str) -> str:
        return self.layout.work(self.id, run, *parts)

    def save_manifest(self, manifest: Manifest) -> None:
        storage.save(self.work(SearchRun.parse(manifest.run), "manifest.json"), manifest)

    def manifest(self, run: SearchRun) -> Manifest:
        manifest = storage.load(uri := self.work(run, "manifest.json"), Manifest)
        if manifest is None:
            raise TessvetError(f"{uri}: No such file")
        return manifest

    def fetch_report_uri(self, run: SearchRun, shard: int) -> str:
        return self.work(run, f"fetched-{shard}.json")

    def fetch_report(self, run: SearchRun) -> FetchReport:
        """Add up the reports of a run's fetch shards. Fails if one of them did not finish."""
        reports = []
        for shard in range(self.record.fetch_shard_count):
            if (report := storage.load(self.fetch_report_uri(run, shard), FetchReport)) is None:
                raise TessvetError(f"fetch shard {shard} did not finish")
            reports.append(report)
        return FetchReport.total(reports)

    def result(self, run: SearchRun) -> RunResult | None:
        """How the update ended for a run; None while the run is open."""
        return storage.load(self.layout.run_result(self.id, run), PublishedRun | RunResult)  # type: ignore[arg-type]

    def settle(self, run: SearchRun, result: RunResult) -> None:
        """Store a run's result, so that later steps pass over the run."""
        storage.save(self.layout.run_result(self.id, run), result)

    @contextmanager
    def containing_failure(self, run: SearchRun) -> Iterator[None]:
        """Record an error as this run's failure, and go on. An outage is raised, so that the step is retried."""
        try:
            yield
        except storage.StoreError, OutageError:
            raise
        except Exception as error:
            is_expected = isinstance(error, TessvetError | OSError)
            reason = message_of(error) if is_expected else f"{type(error).__name__}: {error}"
            if not is_expected:
                log.exception("%s failed", run)
            self.settle(run, RunResult(Outcome.FAILED, reason))

    def write_summary(self, runs: Mapping[str, RunResult], *, error: str = "") -> UpdateSummary:
        """Store the summary in the update's own folder, and as the store's latest."""
        outcomes = {result.outcome for result in runs.values()} | ({Outcome.FAILED} if error else set())
        summary = UpdateSummary(
            update_id=self.id,
            outcome=next((outcome for outcome in Outcome if outcome in outcomes), Outcome.NOTHING_NEW),
            error=error,
            finished=datetime.now(UTC).isoformat(timespec="seconds"),
            starting_sector=self.record.starting_sector,
            model=self.record.model or None,
            runs=dict(sorted(runs.items())),
            notes=self.record.notes,
        )
        storage.save(self.layout.update_summary(self.id), summary)
        storage.save(self.layout.latest_summary, summary)
        return summary
