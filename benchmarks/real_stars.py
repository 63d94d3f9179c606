"""Accuracy on real stars, from a light curve and an ephemeris alone.

python -m benchmarks.real_stars DATA MODEL...
"""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import tessvet
from benchmarks.real_data.labels import toi_list
from tessvet.evaluation.real import RECALL_BINS
from tessvet.stages.classify.find_inputs import find_inputs
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.classify.read_star import read_star
from tessvet.stages.model_store import open_model
from tessvet.transit_search.periodic import search

EPHEMERIS = ["period_days", "epoch_btjd", "duration_hours"]
WEAK_MES = 20


def labelled_tces(data: Path) -> pd.DataFrame:
    tces = make_plan([data / "tables"], features=False).tces.to_pandas().rename(columns={"first_sector": "sector"})
    tces = tces[["tic_id", "sector", "tce_number", "mes", *EPHEMERIS]].merge(pd.read_csv(data / "labels.csv"))
    saved = [map(int, re.findall(r"\d+", path.name)) for path in (data / "saved").iterdir()]
    stars = [pd.read_csv(data / "index.csv")[["tic_id", "sector"]], pd.DataFrame(saved, columns=["tic_id", "sector"])]
    return tces.merge(pd.concat(stars).drop_duplicates())


def search_peaks(data: Path) -> pd.DataFrame:
    """The strongest peak of each star with no known signal, however weak."""
    rows = []
    for star in pd.read_csv(data / "index.csv").query("star == 'no_known_signal'").itertuples():
        peak = next(search(read_star(find_inputs([data / star.file])).curves[0], keep_weak_peak=True))
        found = (peak.ephemeris.period_days, peak.ephemeris.epoch_btjd, 24 * peak.ephemeris.duration_days)
        rows.append(
            {"tic_id": star.tic_id, "sector": star.sector, "mes": peak.mes, **dict(zip(EPHEMERIS, found, strict=True))}
        )
    return pd.DataFrame(rows).assign(label="search peak")


def scored(data: Path, signals: pd.DataFrame, model: str) -> pd.DataFrame:
    """No table is among the inputs, so a saved light curve has no stellar values either."""
    with tempfile.TemporaryDirectory() as folder:
        signals[["tic_id", "sector", *EPHEMERIS]].to_csv(candidates := Path(folder, "signals.csv"), index=False)
        catalogue = tessvet.classify(data / "lc", data / "saved", candidates=candidates, model=model).to_pandas()
    found = catalogue.assign(sector=catalogue.first_sector, key=catalogue.input_period_days.round(7))
    found = found[["tic_id", "sector", "key", "p_planet", "predicted_class", "threshold"]]
    joined = signals.assign(key=signals.period_days.round(7)).merge(found, "left", validate="one_to_one")
    return joined.assign(called=joined.predicted_class == "planet")


def counts(rows: pd.DataFrame) -> dict[str, tuple[int, int]]:
    """For each group: how many are called planets, and how many there are."""
    groups = {label: rows.label == label for label in np.unique(rows.label)}
    groups["weak planets and candidates"] = rows.label.isin(["planet", "candidate"]) & (rows.mes < WEAK_MES)
    return {name: (int(rows.called[own].sum()), int(own.sum())) for name, own in groups.items()}


def recall_by_magnitude(data: Path, model: str) -> pd.DataFrame:
    """Of planets and candidates, from the tables alone. Those have no magnitudes, so the TOI list gives them."""
    tois = pd.read_csv(toi_list(data)).groupby("TIC ID")["TESS Mag"].first()
    tces = tessvet.classify(data / "tables", model=model).to_pandas().rename(columns={"first_sector": "sector"})
    tces = tces.merge(pd.read_csv(data / "labels.csv")).query("label in ('planet', 'candidate')")
    magnitudes = pd.cut(tces.tic_id.map(tois), RECALL_BINS["tess_mag"], right=False)
    return (tces.predicted_class == "planet").groupby(magnitudes, observed=True).agg(["size", "mean"])


def main(data: Path, models: list[str]) -> None:
    signals = pd.concat([labelled_tces(data), search_peaks(data)], ignore_index=True)
    for model in models:
        rows = scored(data, signals, model)
        print(f"\n{model}: called planets, at a threshold of {rows.threshold.max():.4f}")
        for name, (called, count) in counts(rows).items():
            print(f"  {name:<30}{called:4d} of {count}")
        is_planet = rows.label.isin(["planet", "candidate"])
        wrong = (is_planet & ~rows.called) | ((rows.label == "search peak") & rows.called)
        listed = rows[wrong | rows.label.isin(["binary", "false_positive"])].sort_values(["label", "tic_id"])
        print(
            listed[["label", "tic_id", "sector", "period_days", "mes", "p_planet", "predicted_class"]].to_string(
                index=False
            )
        )
        if open_model(model, "tessvet-store").description.has_trees:
            print(recall_by_magnitude(data, model))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
