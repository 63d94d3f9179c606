"""A signal from its light curve to a score, against LEO-Vetter's flux tests. CPU time in a warm process, on one core.

The signals are the confirmed planets of `lc/`, given as candidates. Our time includes reading and detrending.
LEO-Vetter is handed our detrended flux, which is not timed, and gets every eighth signal.
"""

import os
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import tessvet
from benchmarks import leo
from benchmarks.commands import SIGNAL_COLUMNS
from benchmarks.real_data.labels import read_tces
from benchmarks.timing import row, warm_cpu_seconds
from tessvet.core.curves import LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.physics import robust_sigma
from tessvet.spoc.lightcurve import read_fits_curve
from tessvet.views.measuring.folded import fold_flux

LEO_STRIDE = 8
MIN_AGREEING_SHARE = 0.5


def leo_arguments(path: Path, ephemeris: Ephemeris, *, binned: bool) -> tuple:
    curve = read_fits_curve(path.read_bytes(), path.name)
    folded = fold_flux(curve, ephemeris)
    known = ~np.isnan(folded.flux)
    raw, flat = (LightCurve(0, curve.time_btjd[known], f[known], curve.cadence_days) for f in (curve.flux, folded.flux))
    if binned:
        raw, flat = raw.binned(leo.BINNED_CADENCE_DAYS), flat.binned(leo.BINNED_CADENCE_DAYS)
    errors = np.full(len(flat.flux), robust_sigma(np.diff(flat.flux)) / np.sqrt(2))
    return flat.time_btjd, 1 + raw.flux, 1 + flat.flux, errors, folded.fit.ephemeris.near(flat.time_btjd[0]), curve.star


def run(data: Path, work: Path) -> list[dict]:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    tces = read_tces(data.glob("tables/*.csv")).merge(pd.read_csv(data / "labels.csv"))
    planets = tces[tces.label == "planet"].merge(pd.read_csv(data / "index.csv")).drop_duplicates("tic_id")
    planets[SIGNAL_COLUMNS].to_csv(work / "planets.csv", index=False)
    classify = partial(tessvet.classify, [data / file for file in planets.file], candidates=work / "planets.csv")
    ours = 1000 * warm_cpu_seconds(classify) / len(planets)
    some, rows = planets[::LEO_STRIDE], []
    we_pass = classify().to_pandas().set_index("tic_id").predicted_class[some.tic_id] == "planet"
    for cadence, binned in (("the same 2-minute cadences", False), ("10-minute bins", True)):
        signals = [
            leo_arguments(data / p.file, Ephemeris(p.period_days, p.epoch_btjd, p.duration_hours / 24), binned=binned)
            for p in some.itertuples()
        ]
        leo.flux_tests(*signals[0])
        start = time.process_time()
        passed = [leo.flux_tests(*signal) for signal in signals]
        baseline = 1000 * (time.process_time() - start) / len(signals)
        if (agreeing := int((we_pass == passed).sum())) < MIN_AGREEING_SHARE * len(some):
            raise RuntimeError(f"the verdicts agree on only {agreeing} of {len(some)} planets")
        note = f"{len(planets)} real planets; of {len(some)}, we pass {we_pass.sum()} and LEO-Vetter {sum(passed)}"
        rows.append(row(f"Light curve to score, against LEO-Vetter on {cadence}", ours, baseline, "ms a signal", note))
    return rows
