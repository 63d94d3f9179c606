"""A small simulated sector on disk, under MAST's file names."""

from dataclasses import asdict, replace
from itertools import count

from tessvet import storage
from tessvet.core.sectors import sector_dates_btjd
from tessvet.simulation.trial import run_trial
from tessvet.spoc.truth import write_truth
from tessvet.stages.simulate import found_rows, write_star, write_tce_tables

FIRST_FLIGHT_TIC_ID = 100_000_000


def simulated_sector(folder, *, sector=1, stars, seed=0, flight=False):
    """Write light curves, DV time series, the TCE table and truth tables. Every star has at least one TCE.

    With `flight`, the files pass for real ones: SIMDATA is false, TIC numbers are ordinary and there is no truth.
    Returns the TCEs' rows, each with its `label`.
    """
    folder, rows, labels, tic_ids, bodies = str(folder), [], [], [], []
    observed_in = 99 if sector == 1751 else sector  # a special pointing, whose number says nothing of its date
    trials = (run_trial(seed, index, host=None, sector=observed_in, keep_weak_peak=False) for index in count())
    while len(tic_ids) < stars:
        trial = next(trials)
        if observed_in != sector:  # it lasted a week
            often = [peak for peak in trial.peaks if peak.ephemeris.period_days < 3]
            trial = replace(trial, curve=trial.curve.between(*sector_dates_btjd(sector)), peaks=often)
        if not trial.peaks:
            continue
        trial = replace(trial, curve=replace(trial.curve, sectors=(sector,)))
        if flight:
            tic_id = FIRST_FLIGHT_TIC_ID + 10_000 * seed + len(tic_ids)
            trial = replace(trial, curve=replace(trial.curve, tic_id=tic_id, simulated=False))
        found = found_rows(trial)
        rows += write_star(folder, trial.curve, [peak.row for peak in found])
        labels += [peak.label for peak in found]
        tic_ids.append(trial.curve.tic_id)
        bodies += [(trial.curve.tic_id, body) for body in trial.bodies]
    write_tce_tables(folder, rows)
    if not flight:
        for name, data in write_truth(bodies, tic_ids).items():
            storage.write_bytes(storage.join(folder, name), data)
    return [row.columns() | asdict(label) for row, label in zip(rows, labels, strict=True)]
