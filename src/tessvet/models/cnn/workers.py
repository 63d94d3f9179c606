"""Threads that each run one network. On a CPU, a core for each network is quicker than all cores for one."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch


@contextmanager
def torch_workers(networks: int, cores: int) -> Iterator[ThreadPoolExecutor]:
    """A pool of threads that share `cores`, whatever torch has counted. Torch's own setting is put back after."""
    workers, threads_before = max(min(networks, cores), 1), torch.get_num_threads()
    pool = ThreadPoolExecutor(workers, initializer=_prepare_thread, initargs=(cores // workers,))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads_before)


def _prepare_thread(cores: int) -> None:
    torch.set_num_threads(cores)
    # The gradients of a network that fits its rows well underflow, and a CPU is many times slower on such numbers.
    torch.set_flush_denormal(True)
