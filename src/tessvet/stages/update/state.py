"""One update, as its steps share it through the store: its settings, its runs and what came of each."""

import logging
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from tessvet import storage
from tessvet.errors import TessvetError, message_of
from tessvet.spoc.names import SearchRun
from tessvet.stages.discover import Manifest
from tessvet.stages.layout import Layout

# The outcome of an update is the first of these that one of its runs has.
OUTCOMES = ("failed", "partial", "complete", "not_ready")
_TIME_FORMAT = "%Y%m%dT%H%M%S.%fZ"
log = logging.getLogger("tessvet")


def new_tick_id() -> str:
    """Unique, and in the order of time when sorted."""
    return f"{datetime.now(UTC).strftime(_TIME_FORMAT)}-{secrets.token_hex(2)}"


def started_at(tick_id: str) -> datetime | None:
    match = re.fullmatch(r"(\d{8}T\d{6}\.\d{6}Z)-[0-9a-f]{4}", tick_id)
    return datetime.strptime(match[1], _TIME_FORMAT).replace(tzinfo=UTC) if match else None


@dataclass(frozen=True, slots=True)
class Tick:
    """`record` is what `begin_update` decided."""

    layout: Layout
    id: str
    record: dict[str, Any]

    @classmethod
    def load(cls, store: str, tick_id: str) -> Self:
        layout = Layout(storage.absolute(store))
        record = storage.read_record(layout.tick(tick_id, "tick.json"))
        if not record:
            raise TessvetError(f"{store} has no update called {tick_id!r}")
        return cls(layout, tick_id, record)

    def open_runs(self, only: str = "") -> list[SearchRun]:
        """The due runs that have no outcome yet."""
        runs = [SearchRun.parse(run) for run in self.record["due"] if only in ("", run)]
        return [run for run in runs if not self.result(run)]

    def work(self, run: SearchRun, *parts: str) -> str:
        return self.layout.work(self.id, run, *parts)

    def manifest(self, run: SearchRun) -> Manifest:
        return Manifest(**storage.read_json(self.work(run, "manifest.json")))

    def result(self, run: SearchRun) -> dict[str, Any]:
        return storage.read_record(self.layout.tick(self.id, f"{run}.json"))

    def settle(self, run: SearchRun, result: Mapping[str, Any]) -> None:
        storage.write_json(self.layout.tick(self.id, f"{run}.json"), result)

    @contextmanager
    def containing_failure(self, run: SearchRun) -> Iterator[None]:
        """Make an error the outcome of this run alone. A store that is down stops the step, so that it is retried."""
        try:
            yield
        except storage.StoreError:
            raise
        except Exception as error:
            is_expected = isinstance(error, TessvetError | OSError)
            reason = message_of(error) if is_expected else f"{type(error).__name__}: {error}"
            if not is_expected:
                log.exception("%s failed", run)
            self.settle(run, {"outcome": "failed", "reason": reason})

    def write_summary(self, runs: Mapping[str, Mapping[str, Any]], *, error: str = "") -> dict[str, Any]:
        outcomes = {result["outcome"] for result in runs.values()} | ({"failed"} if error else set())
        summary = {
            "tick": self.id,
            "outcome": next((outcome for outcome in OUTCOMES if outcome in outcomes), "nothing_new"),
            "error": error,
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "starting_sector": self.record.get("starting_sector"),
            "model": self.record.get("model"),
            "runs": dict(sorted(runs.items())),
            "notes": self.record.get("notes", []),
        }
        storage.write_json(self.layout.tick(self.id, "summary.json"), summary)
        storage.write_json(self.layout.latest_summary, summary)
        return summary
