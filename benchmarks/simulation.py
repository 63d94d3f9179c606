"""Simulation and truth labels at two sizes. CPU time, on one core."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tessvet.core.orbits import Planet
from tessvet.labels.truth import label_from_truth
from tessvet.spoc.truth import read_truth
from tessvet.stages.simulate import SimulationSettings, simulate_shard


def timed(work: Callable[[], object]) -> tuple[float, object]:
    start = time.process_time()
    result = work()
    return 1000 * (time.process_time() - start), result


def row(work: str, ours: float, baseline: float | None, unit: str, note: str) -> dict:
    return {"work": work, "ours": ours, "baseline": baseline, "unit": unit, "note": note}


def simulation(data: Path, work: Path) -> list[dict]:
    hosts = [str(path) for path in sorted(data.glob("lc/*.fits"))[:20]]
    simulate_shard(str(work / "warm"), SimulationSettings(stars=5, views=["default"]))
    rows = []
    for index, (what, settings) in enumerate(
        [
            ("Simulating 40 stars to FITS files", SimulationSettings(40)),
            ("Injecting into 60 real stars, to views", SimulationSettings(60, hosts=hosts, views=["default"])),
            ("Injecting into 600 real stars, to views", SimulationSettings(600, hosts=hosts, views=["default"])),
        ]
    ):
        milliseconds, tces = timed(partial(simulate_shard, str(work / str(index)), settings))
        rows.append(row(what, milliseconds / settings.stars, None, "ms a star", f"{tces} TCEs"))
    return rows


def labelling(data: Path, sectors: int) -> dict:
    """Each TCE is one of TSOP-301's short-period planets, and is matched with everything injected into its star."""
    stars: dict[int, list] = {}
    for path in data.glob("tsop301-truth/*.txt"):
        for tic_id, body in read_truth(path.read_bytes(), path.name):
            stars.setdefault(tic_id, []).append(body)
    tces = [
        (b.transit, bodies) for bodies in stars.values() for b in bodies if isinstance(b, Planet) and b.period_days < 5
    ]
    last_btjd = 1325 + 27.4 * sectors
    milliseconds, labels = timed(lambda: [label_from_truth(*tce, 1325, last_btjd).label for tce in tces])
    note = f"{labels.count('planet')} of {len(tces)} planets labelled so"
    return row(f"Truth labels over {27.4 * sectors:.0f} days", milliseconds / len(tces), None, "ms a TCE", note)


def run(data: Path, work: Path) -> list[dict]:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    return [*simulation(data, work), labelling(data, 1), labelling(data, 4)]
