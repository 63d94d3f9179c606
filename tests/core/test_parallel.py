import gc
import io
import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import BrokenExecutor

import pytest
from joblib.externals.loky import get_reusable_executor
from joblib.externals.loky.backend import context
from threadpoolctl import threadpool_info, threadpool_limits

from tessvet.core.parallel import core_count, parallel_map
from tessvet.errors import InputError


def test_the_core_count_follows_the_affinity_mask():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert core_count() == 1
        assert set(parallel_map(os.getpid, [()] * 5, "test")) == {os.getpid()}
    finally:
        os.sched_setaffinity(0, cores)


def test_the_core_count_follows_a_pods_cpu_limit(monkeypatch):
    """A pod with a limit of 2 CPUs on a node with 64."""
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == "/sys/fs/cgroup/cpu.max")
    monkeypatch.setattr(context, "open", lambda _: io.StringIO("200000 100000"), raising=False)
    assert core_count() == 2


@pytest.fixture
def in_worker(monkeypatch, tmp_path):
    """Two cores, and a function that says where it runs, once a worker has called it."""
    monkeypatch.setattr("tessvet.core.parallel.core_count", lambda: 2)
    parent, sign = os.getpid(), tmp_path / "worker"

    def in_worker():
        if os.getpid() != parent:
            sign.touch()
        deadline = time.monotonic() + 60
        while not sign.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return os.getpid() != parent

    yield in_worker
    get_reusable_executor().shutdown()


def test_this_process_and_a_worker_share_the_tasks_and_keep_their_order(in_worker):
    results = parallel_map(lambda index: (index, in_worker()), [(index,) for index in range(9)], "test")
    indexes, places = zip(*results, strict=True)
    assert indexes == tuple(range(9))
    assert set(places) == {True, False}
    assert gc.get_freeze_count() == 0


@pytest.mark.parametrize("fails_in_worker", [True, False])
def test_an_error_is_passed_on_and_the_next_call_works(in_worker, fails_in_worker):
    def work():
        if in_worker() == fails_in_worker:
            raise InputError("x.fits", "is empty")

    with pytest.raises(InputError, match=r"x\.fits: is empty"):
        list(parallel_map(work, [()] * 9, "test"))
    assert list(parallel_map(abs, [(-1,), (-2,)], "test")) == [1, 2]


def test_a_worker_that_dies_is_an_error_and_not_a_lost_result(in_worker):
    with pytest.raises(BrokenExecutor):
        list(parallel_map(lambda: in_worker() and os._exit(1), [()] * 9, "test"))


def test_a_daemon_process_which_may_have_no_children_works_alone(monkeypatch):
    monkeypatch.setattr("tessvet.core.parallel.core_count", lambda: 2)
    monkeypatch.setattr("tessvet.core.parallel.get_reusable_executor", None)
    monkeypatch.setitem(multiprocessing.current_process()._config, "daemon", True)
    assert set(parallel_map(os.getpid, [()] * 5, "test")) == {os.getpid()}


def test_arrows_threads_are_cut_to_the_cores():
    script = "import pyarrow as a, tessvet.stages.classify.plan as p; a.set_cpu_count(64); p.make_plan([])"
    script += "; print(a.cpu_count())"
    assert int(subprocess.check_output([sys.executable, "-c", script])) == core_count()


def test_a_lone_task_has_one_blas_thread():
    with threadpool_limits(2, "blas"):
        [libraries] = parallel_map(threadpool_info, [()], "test")
    assert {library["num_threads"] for library in libraries if library["user_api"] == "blas"} == {1}
