import io
import os
import subprocess
import sys
import time

import pytest
from joblib.externals.loky import get_reusable_executor
from joblib.externals.loky.backend import context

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


def test_workers_keep_the_order_and_pass_errors_on(monkeypatch):
    def work(index):
        time.sleep(0.02 * (index == 0))
        if index == 5:
            raise InputError("x.fits", "is empty")
        return index, os.getpid()

    monkeypatch.setattr("tessvet.core.parallel.core_count", lambda: 2)
    indexes, process_ids = zip(*parallel_map(work, [(index,) for index in range(5)], "test"), strict=True)
    assert indexes == (0, 1, 2, 3, 4)
    assert os.getpid() not in process_ids
    with pytest.raises(InputError, match=r"x\.fits: is empty"):
        list(parallel_map(work, [(4,), (5,)], "test"))
    get_reusable_executor().shutdown()


def test_arrows_threads_are_cut_to_the_cores():
    script = "import pyarrow as a, tessvet.stages.classify.plan as p; a.set_cpu_count(64); p.make_plan([])"
    script += "; print(a.cpu_count())"
    assert int(subprocess.check_output([sys.executable, "-c", script])) == core_count()
