"""Spread work over the cores that this process may use."""

import gc
import multiprocessing
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from joblib import cpu_count
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import ThreadpoolController

from tessvet.core.limits import MIB
from tessvet.core.progress import track

Task = tuple[Any, ...]

WORKER_IDLE_SECONDS = 300
# Each process has one core, so a library's own threads would only compete.
WORKER_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}

# glibc keeps freed memory up to twice the largest block that it has seen freed. Without this one, which is never
# touched, each star's arrays may go back to the system, and faulting them in again costs more than reading the star.
np.empty(30 * MIB, np.uint8)


def core_count() -> int:
    """The cores that this process may use, by a pod's CPU limit and the affinity mask."""
    return int(cpu_count())


def limit_thread_pools() -> None:
    """Cut Arrow's and BLAS's threads to `core_count`. They count the host's cores, far more than a pod may use."""
    if (cores := core_count()) < pa.cpu_count():
        pa.set_cpu_count(cores)
        ThreadpoolController().limit(limits=cores)


def parallel_map[Result](
    function: Callable[..., Result], tasks: Sequence[Task], description: str, *, min_tasks: int = 2
) -> Iterator[Result]:
    """`function(*task)` for each task, in order. With `min_tasks` or more, a worker on each other core helps.

    This process works too, and a worker is given a task only once it has started, so nobody waits for that second.
    """
    may_share = len(tasks) >= min_tasks and not multiprocessing.current_process().daemon
    workers = min(core_count(), len(tasks)) - 1 if may_share else 0
    return track(_SharedWork(function, tasks).results(workers), description, total=len(tasks))


class _SharedWork[Result]:
    """Tasks that this process and the workers claim one by one."""

    def __init__(self, function: Callable[..., Result], tasks: Sequence[Task]) -> None:
        self._function = function
        self._awaited: deque[Future[Result]] = deque(Future() for _ in tasks)
        self._unclaimed = deque(zip(tasks, self._awaited, strict=True))

    def results(self, workers: int) -> Iterator[Result]:
        pool = self._start_workers(workers) if workers > 0 else None
        # Also with no workers: on matrices this small, BLAS's threads spend far more time waiting than they save.
        libraries = ThreadpoolController()
        try:
            while self._awaited:
                if not self._awaited[0].done() and self._unclaimed:
                    with libraries.limit(limits=1):
                        self._do_next(lambda task: _run(self._function, task))
                else:
                    yield self._awaited.popleft().result()
        except BaseException:
            self._unclaimed.clear()
            if pool:
                pool.shutdown(wait=False, kill_workers=True)
            raise

    def _start_workers(self, workers: int) -> Any:
        pool = get_reusable_executor(workers, timeout=WORKER_IDLE_SECONDS, env=WORKER_ENVIRONMENT)
        # A worker's second thread keeps its next task ready, except near the end, where that would leave a core idle.
        for tasks_to_leave in (0, 2 * workers) * workers:
            threading.Thread(target=self._feed, args=(pool, tasks_to_leave), daemon=True).start()
        return pool

    def _feed(self, pool: Executor, tasks_to_leave: int) -> None:
        # Receiving the function makes the worker import it. If no worker can start, this process does all the work.
        with suppress(RuntimeError):
            pool.submit(callable, self._function).result()
            while len(self._unclaimed) > tasks_to_leave:
                self._do_next(lambda task: pool.submit(_run, self._function, task).result())

    def _do_next(self, run: Callable[[Task], Result]) -> None:
        try:
            task, future = self._unclaimed.popleft()
        except IndexError:
            return
        try:
            future.set_result(run(task))
        except BaseException as error:
            self._unclaimed.clear()
            future.set_exception(error)
            if isinstance(error, KeyboardInterrupt) and threading.current_thread() is threading.main_thread():
                raise  # at once, not after the earlier tasks


def _run[Result](function: Callable[..., Result], task: Task) -> Result:
    """Run a task with older objects hidden from the garbage collector, whose passes over them cost a sixth of a run."""
    gc.freeze()
    try:
        return function(*task)
    finally:
        gc.unfreeze()
