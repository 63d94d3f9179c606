"""`tessvet search` on the `sky` stars, with no ephemeris given: what it finds, and what the model calls planets.

python -m benchmarks.search_sky DATA [MODEL]
"""

import sys
from pathlib import Path

import pandas as pd

import tessvet
from benchmarks.search import is_recovered, is_tuning_star
from tessvet.core.ephemeris import Ephemeris

NO_PLANET = ("noise_peak", "unmatched", "binary")


def tally(signals: pd.DataFrame, catalogue: pd.DataFrame) -> pd.DataFrame:
    """A row for each planet or candidate with two transits or more, and for each star that has no planet."""
    catalogue, rows = catalogue.assign(called=catalogue.predicted_class == "planet"), []
    for tic_id, own in signals.groupby("tic_id"):
        found = catalogue[catalogue.tic_id == tic_id]
        half = "tuning" if is_tuning_star(tic_id) else "held out"
        if own.label.isin(NO_PLANET).all():
            rows.append((tic_id, "star with no planet", half, len(found) > 0, found.called.any()))
        for signal in own[own.label.isin(["planet", "candidate"]) & (own.transits >= 2)].itertuples():
            true = Ephemeris(signal.period_days, signal.epoch_btjd, signal.duration_hours / 24)
            calls = [row.called for row in found.itertuples() if is_recovered(row.period_days, row.epoch_btjd, true)]
            rows.append((tic_id, signal.label, half, bool(calls), any(calls)))
    return pd.DataFrame(rows, columns=["tic_id", "kind", "half", "found", "called"])


def main(data: Path, model: str = "bundled") -> None:
    catalogue = tessvet.search(data / "sky" / "curves", model=model).to_pandas()
    rows = tally(pd.read_csv(data / "sky" / "signals.csv"), catalogue).assign(all=1)
    print(rows.groupby(["kind", "half"])[["all", "found", "called"]].sum().to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
