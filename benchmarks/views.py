"""FITS files to the paper's views in Parquet, on one core, against a lean script and against lightkurve.

Times are CPU seconds in a warm process, so neither side pays for its imports. Ours include finding the files and
reading the TCE table; the baselines are handed each ephemeris.
"""

import os
import shutil
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.lean import lean_dv_views, lean_views, lightkurve_views
from benchmarks.sector_files import SectorTce, made_up_sector
from benchmarks.shard import write_views
from benchmarks.timing import row, warm_cpu_seconds

TCE_COUNT = 120
LIGHTKURVE_TCE_COUNT = 12
ROUNDS = 3
# The baselines fold on the table's rounded ephemeris and detrend in another way, so the views cannot be equal.
MIN_MEDIAN_CORRELATION = 0.9


def write_baseline(make_views: Callable[[SectorTce], dict], tces: list[SectorTce], out: Path) -> None:
    rows = [make_views(tce) for tce in tces]
    columns = {name: [views[name].astype(np.float32) for views in rows] for name in rows[0]}
    columns |= {"tic_id": [tce.tic_id for tce in tces], "tce_number": [tce.number for tce in tces]}
    pq.write_table(pa.table(columns), out, use_dictionary=False)


def milliseconds_a_tce(work: Callable[[], None], count: int, rounds: int = ROUNDS) -> float:
    return 1000 * warm_cpu_seconds(work, rounds) / count


def agreement(ours: Path, theirs: Path) -> float:
    """The median correlation of the two local flux views. Raises if they do not agree."""
    views = [
        {(tce["tic_id"], tce["tce_number"]): tce["local_flux"] for tce in pq.read_table(path).to_pylist()}
        for path in (ours, theirs)
    ]
    correlation = float(np.median([np.corrcoef(views[0][key], view)[0, 1] for key, view in views[1].items()]))
    if not correlation >= MIN_MEDIAN_CORRELATION:
        raise RuntimeError(f"the views do not agree: their median correlation is {correlation:.3f}")
    return correlation


def from_light_curve(script: Callable[..., dict], tce: SectorTce) -> dict:
    return script(tce.path, tce.period_days, tce.epoch_btjd, tce.duration_days)


def compare(data: Path, work: Path, *, dv: bool) -> list[dict]:
    folder, ours_file, their_file = work / "sector", work / "ours.parquet", work / "theirs.parquet"
    tces = made_up_sector(data, folder, TCE_COUNT, dv=dv)
    ours = milliseconds_a_tce(partial(write_views, folder, ours_file), len(tces))
    if len(pq.read_table(ours_file)["scalars"].drop_null()) != len(tces):
        raise RuntimeError("not every TCE has views")
    if dv:
        baselines = {"the lean script": (lambda tce: lean_dv_views(tce.dv_path, tce.path, tce.number), tces, ROUNDS)}
    else:
        baselines = {"the lean script": (partial(from_light_curve, lean_views), tces, ROUNDS)}
    some = tces[:: len(tces) // LIGHTKURVE_TCE_COUNT]
    baselines["lightkurve"] = (partial(from_light_curve, lightkurve_views), some, 1)
    results = []
    for name, (make_views, chosen, rounds) in baselines.items():
        baseline = milliseconds_a_tce(partial(write_baseline, make_views, chosen, their_file), len(chosen), rounds)
        note = f"{len(chosen)} real TCEs; local views correlate at {agreement(ours_file, their_file):.3f} (median)"
        note += "; lightkurve starts from the light curve" if dv and name == "lightkurve" else ""
        what = f"FITS to the paper's views, {'DV' if dv else 'light-curve'} route, against {name}"
        results.append(row(what, ours, baseline, "ms a TCE", note))
    shutil.rmtree(folder)
    return results


def run(data: Path, work: Path) -> list[dict]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        with warnings.catch_warnings(action="ignore"):  # the baselines warn of every empty bin
            return compare(data, work, dv=False) + compare(data, work, dv=True)
    finally:
        os.sched_setaffinity(0, cores)
