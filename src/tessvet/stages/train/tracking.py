"""Show a training run in MLflow from its start. Nothing here may stop or slow the training itself."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from tessvet import storage
from tessvet.errors import TessvetError
from tessvet.models.description import Member
from tessvet.stages.train.request import TrainingRun

if TYPE_CHECKING:
    from tessvet.registry import Registry

RUNS_FILE = "mlflow-runs.json"
# The parameter that names a run's work folder.
WORK_PARAMETER = "work"
# A network's value at each epoch, by the name of the measure.
Curves = Mapping[str, Sequence[float]]
log = logging.getLogger("tessvet")


@dataclass(frozen=True, slots=True)
class TrackedRuns:
    """The ids of a training's run in MLflow, and of its child for each fold."""

    parent: str
    folds: list[str]

    @property
    def ids(self) -> list[str]:
        return [*self.folds, self.parent]

    def extend_curves(self, registry: Registry, member: Member, curves: Curves) -> None:
        """Log a member's curves to its fold's run, and to the parent, whose page then shows all folds."""
        for run_id, prefix in ((self.folds[member.fold], member.kind), (self.parent, member.name)):
            registry.extend_curves(run_id, {f"{prefix}/{name}": values for name, values in curves.items()})


def start_run(work: str) -> TrackedRuns:
    """Start the MLflow run of a training, or set the one that an earlier attempt started running again."""
    from tessvet.registry import Registry, RunStatus

    run = TrainingRun.load(work)
    registry, request, preset = Registry(run.request.store, create=True), run.request, run.preset
    if (tracked := storage.load(run.uri(RUNS_FILE), TrackedRuns)) and all(map(registry.has_run, tracked.ids)):
        registry.set_status(tracked.ids, RunStatus.RUNNING)
        return tracked
    parameters = {"preset": request.preset, "folds": preset.folds, "seed": request.seed, WORK_PARAMETER: work}
    parent = registry.start_run(
        f"train-{request.preset}-{storage.basename(work)[:8]}", parameters | asdict(preset.schedule)
    )
    folds = [registry.start_run(f"fold-{fold}", {"fold": fold}, parent=parent) for fold in range(preset.folds)]
    storage.save(run.uri(RUNS_FILE), tracked := TrackedRuns(parent, folds))
    return tracked


@contextmanager
def reporting_failure(run: TrainingRun) -> Iterator[None]:
    """Mark the training's run as failed if the block raises, so that it does not show as running for ever."""
    try:
        yield
    except BaseException as error:
        with suppress(TessvetError, OSError):  # the first error is the one to report
            if tracked := storage.load(run.uri(RUNS_FILE), TrackedRuns):
                from tessvet.registry import Registry, RunStatus

                status = RunStatus.FAILED if isinstance(error, Exception) else RunStatus.KILLED
                Registry(run.request.store).set_status(tracked.ids, status)
        raise


class LiveCurves:
    """Sends the networks' curves to the training's run, if it has one, from a thread of its own.

    What an outage loses is sent with a later epoch, or when the model is registered.
    """

    def __init__(self, run: TrainingRun) -> None:
        self._store, self._tracked = run.request.store, storage.load(run.uri(RUNS_FILE), TrackedRuns)
        self._sender = ThreadPoolExecutor(1)
        self._waiting: dict[Member, Curves] = {}
        self._registry: Registry | None = None
        self._is_reachable = True

    def __enter__(self) -> LiveCurves:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        self._sender.shutdown(cancel_futures=error_type is not None or not self._is_reachable)

    def show(self, member: Member, curves: Curves) -> None:
        """Queue a member's curves so far, in place of any that have not been sent yet."""
        if self._tracked:
            self._waiting[member] = curves
            self._sender.submit(self._send, self._tracked, member)

    def _send(self, tracked: TrackedRuns, member: Member) -> None:
        if (curves := self._waiting.pop(member, None)) is None:
            return
        try:
            from tessvet.registry import Registry, RunStatus

            if self._registry is None:
                registry = Registry(self._store)
                registry.set_status(tracked.ids, RunStatus.RUNNING)  # an earlier attempt may have failed
                self._registry = registry
            tracked.extend_curves(self._registry, member, curves)
            self._is_reachable = True
        except TessvetError as error:
            if self._is_reachable:
                log.warning("Training goes on, and its curves will reach MLflow later: %s", error)
            self._is_reachable = False
