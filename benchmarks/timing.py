"""What work costs: wall-clock time, CPU time and memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

TESSVET = str(Path(sys.executable).with_name("tessvet"))
# A child's peak memory starts at that of the process it was forked from, so a small process starts and measures it.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
sys.exit(status)
"""


@dataclass(frozen=True, order=True)
class Cost:
    """Of a command. The CPU time includes its workers', and the memory is the peak of its largest process."""

    wall_seconds: float
    cpu_seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.3g} s of CPU, {self.peak_mb:.0f} MB"


def command_cost(*command: object, cores: int | None = None, rounds: int = 1) -> Cost:
    """Run a command in a scratch folder, and return the cost of its quickest round. Raises if it fails."""
    allowed, costs = sorted(os.sched_getaffinity(0))[:cores], []
    paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            finished = subprocess.run(
                [sys.executable, "-c", MEASURE, *map(str, command)],
                cwd=folder,
                # An installed package has its bytecode, so a checkout must be allowed to keep its own.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONDONTWRITEBYTECODE": ""},
                capture_output=True,
                text=True,
                preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            )
        if finished.returncode:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{finished.stderr}")
        costs.append(Cost(*map(float, finished.stdout.split())))
    return min(costs)


def seconds(work: Callable[[], object], rounds: int = 1, clock: Callable[[], float] = time.perf_counter) -> float:
    """The best of some rounds."""
    times = []
    for _ in range(rounds):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def warm_cpu_seconds(work: Callable[[], object], rounds: int = 3) -> float:
    """The best of some rounds, after one that pays for imports and for loading kernels."""
    work()
    return seconds(work, rounds, time.process_time)


def row(work: str, ours: float, baseline: float | None, unit: str, note: str = "") -> dict:
    """A line of the table that `python -m benchmarks` prints."""
    return {"work": work, "ours": ours, "baseline": baseline, "unit": unit, "note": note}
