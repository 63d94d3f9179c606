"""Spread work over the cores that this process may use."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import pyarrow as pa
from joblib import Parallel, cpu_count, delayed
from threadpoolctl import ThreadpoolController

from tessvet.core.progress import track

Result = TypeVar("Result")


def core_count() -> int:
    """The cores that this process may use, by a pod's CPU limit and the affinity mask."""
    return int(cpu_count())


def limit_thread_pools() -> None:
    """Cut Arrow's and BLAS's threads to `core_count`. They count the host's cores, far more than a pod may use."""
    if (cores := core_count()) < pa.cpu_count():
        pa.set_cpu_count(cores)
        ThreadpoolController().limit(limits=cores)


def parallel_map(
    function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], description: str, *, min_tasks: int = 2
) -> Iterator[Result]:
    """`function(*task)` for each task, in order. A worker takes a second to start, so a few tasks run right here."""
    workers = min(core_count(), len(tasks)) if len(tasks) >= min_tasks else 1
    if workers <= 1:
        results = (function(*task) for task in tasks)
    else:
        parallel = Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)
        results = parallel(delayed(function)(*task) for task in tasks)
    return track(results, description, total=len(tasks))
