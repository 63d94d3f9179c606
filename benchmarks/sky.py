"""Accuracy on ordinary stars, from a light curve and an ephemeris alone.

python -m benchmarks.sky DATA [--model MODEL] [--leo FILE] [--injections DIR]
"""

import argparse
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

import tessvet
from benchmarks import leo
from tessvet.core.curves import Star, stitch
from tessvet.stages.classify.find_inputs import find_inputs
from tessvet.stages.classify.make_views import view_batches
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.classify.read_star import read_star
from tessvet.views.recipe import VIEW_RECIPES
from tessvet.views.row import EphemerisSource, Row
from tessvet.views.signals import StarSignals

EPHEMERIS = ["period_days", "epoch_btjd", "duration_hours"]
STAR = ["tess_mag", "teff_k", "star_radius_rsun", "logg"]
FALSE_ALARMS = ["binary", "unmatched", "noise_peak"]
# A column, the upper ends of its groups, and their names.
RECALL_GROUPS = {
    "Transits": ("transits", [1, 2, 9, np.inf], ["1", "2", "3 to 9", "10 or more"]),
    "Cadence": ("cadence_minutes", [5, 20, np.inf], ["2 to 3 minutes", "10 minutes", "30 minutes"]),
    "Sectors": ("sector_count", [1, 4, np.inf], ["1", "2 to 4", "5 or more"]),
    "S/N": ("box_snr", [10, 20, np.inf], ["7 to 10", "10 to 20", "Over 20"]),
}


def signals_of(data: Path) -> pd.DataFrame:
    """The labelled signals. Those that are `held_out` had no part in the choice of any setting."""
    signals = pd.read_csv(data / "sky/signals.csv")
    # One copy of the file has these two swapped for TCEs, which would give their label away.
    swapped = (signals.origin == "TCE") & (signals.star_radius_rsun > signals.logg)
    signals.loc[swapped, ["star_radius_rsun", "logg"]] = signals.loc[swapped, ["logg", "star_radius_rsun"]].to_numpy()
    return signals.assign(held_out=[zlib.crc32(b"sky%d" % tic_id) % 2 == 1 for tic_id in signals.tic_id])


def scored(data: Path, model: str, *, with_stars: bool) -> pd.DataFrame:
    """The signals with what `classify` says of them. One with no score, such as one with no transit, counts as 0."""
    signals = signals_of(data)
    with tempfile.TemporaryDirectory() as folder:
        candidates = _write_candidates(signals, Path(folder), with_stars)
        found = tessvet.classify(data / "sky/curves", candidates=candidates, model=model).to_pandas()
    found = found.set_index(found.candidate_name.astype(int)).loc[signals.index]
    return signals.assign(
        p_planet=found.p_planet.fillna(0),
        called=found.predicted_class == "planet",
        status=found.status,
        sector_count=found.sectors_observed.str.split().str.len(),
        # A rebuilt set has no counts of its own.
        transits=signals.get("transits", found.transit_count),
        box_snr=signals.get("box_snr", found.snr),
    )


def figures(rows: pd.DataFrame, column: str = "called") -> dict[str, tuple[int, int]]:
    """For each group: how many are called planets, and how many there are."""
    planets = rows.label == "planet"
    groups = {
        "Planets": planets,
        "Planets with one or two transits": planets & (rows.transits <= 2),
        "Candidates": rows.label == "candidate",
        "Binaries, unmatched TCEs and noise peaks": rows.label.isin(FALSE_ALARMS),
        "False positives": rows.label == "false_positive",
    }
    return {name: (int(rows[column][own].sum()), int(own.sum())) for name, own in groups.items()}


def false_positive_auc(rows: pd.DataFrame) -> float:
    rows = rows[rows.label.isin(["planet", "false_positive"])]
    return roc_auc_score(rows.label == "planet", rows.p_planet)


def leo_verdicts(data: Path, cache: Path) -> pd.Series:
    """Whether each signal passes LEO-Vetter; empty where it raised an error. A rerun goes on from `cache`."""
    signals = signals_of(data)
    for tic_id, own in signals.groupby("tic_id"):
        if cache.exists() and own.index[-1] in pd.read_csv(cache, header=None)[0].to_numpy():
            continue
        curves = read_star(find_inputs(sorted(data.glob(f"sky/curves/TIC{tic_id}_*")))).curves
        rows = [
            Row(**values, ephemeris_source=EphemerisSource.CANDIDATES) for values in own[EPHEMERIS].to_dict("records")
        ]
        star, verdicts = StarSignals(rows), []
        for row, signal in zip(rows, own.itertuples(), strict=True):
            curve = stitch([c for c in curves if np.isnan(signal.sector) or signal.sector in c.sectors])
            measured = star.measure(row, curve, depth_ppm=None)
            try:
                passed = bool(measured) and leo.passes(measured, Star(**{name: getattr(signal, name) for name in STAR}))
            except ValueError, ArithmeticError, LookupError, TypeError, AttributeError:
                passed = None
            verdicts.append(passed)
        pd.Series(verdicts, own.index).to_csv(cache, mode="a", header=False)
    return pd.read_csv(cache, header=None, index_col=0)[1].reindex(signals.index)


def simulated_against_real_aucs(data: Path, injections: Path) -> tuple[float, float]:
    """How well the network's scalars tell injected planets from real ones: the best alone, and all in boosted trees."""
    signals = signals_of(data)
    with tempfile.TemporaryDirectory() as folder:
        plan = make_plan([data / "sky/curves"], candidates=_write_candidates(signals, Path(folder), with_stars=True))
        real = pa.concat_tables(view_batches(plan, VIEW_RECIPES["default"], plots=False))
    real = real.select(["candidate_name", "tic_id", "scalars"]).to_pandas().dropna()
    real = real[signals.label[real.candidate_name.astype(int)].isin(["planet", "candidate"]).to_numpy()]
    files = sorted(injections.rglob("views-default.parquet"))
    made = pd.concat(pq.read_table(file, columns=["label", "host_tic_id", "scalars"]).to_pandas() for file in files)
    made = made[made.label == "planet"].dropna()
    is_real = np.arange(len(real) + len(made)) < len(real)
    trees = HistGradientBoostingClassifier(max_leaf_nodes=8, learning_rate=0.05, early_stopping=False)
    stars, scalars = np.append(real.tic_id, made.host_tic_id), np.stack([*real.scalars, *made.scalars])
    odds = cross_val_predict(trees, scalars, is_real, groups=stars, cv=GroupKFold(5), method="decision_function")
    alone = [roc_auc_score(is_real[values == values], values[values == values]) for values in scalars.T]
    return max(max(alone), 1 - min(alone)), roc_auc_score(is_real, odds)


def _write_candidates(signals: pd.DataFrame, folder: Path, with_stars: bool) -> Path:
    listed = signals[["tic_id", "sector", *EPHEMERIS, *STAR * with_stars]].assign(name=signals.index)
    listed.to_csv(path := folder / "signals.csv", index=False)
    return path


def _print_row(*cells: object) -> None:
    print("|", " | ".join("{} of {}".format(*c) if isinstance(c, tuple) else str(c) for c in cells), "|")


def main(data: Path, model: str, leo_cache: Path | None, injections: Path | None) -> None:
    rows, bare = (scored(data, model, with_stars=with_stars) for with_stars in (True, False))
    rows["leo"] = leo_verdicts(data, leo_cache) if leo_cache else np.nan
    if leo_cache:
        print(f"LEO-Vetter raised an error on {rows.leo.isna().sum()} signals, which count as failed.\n")
    rows["leo"] = rows.leo.eq(True)
    sets = [rows, rows[~rows.held_out], rows[rows.held_out], bare, bare[bare.held_out]]
    _print_row(
        "Called planets", "All", "Settings' half", "Other half", "All, no stellar values", "Its other half", "LEO"
    )
    for name in figures(rows):
        _print_row(name, *(figures(own)[name] for own in sets), figures(rows, "leo")[name] if leo_cache else "")
    _print_row("Planet against false-positive AUC", *(f"{false_positive_auc(own):.2f}" for own in sets), "")
    print("\nFalse alarms by status:", rows[rows.label.isin(FALSE_ALARMS)].status.value_counts().to_dict(), "\n")
    wanted = rows[rows.label.isin(["planet", "candidate"])]
    for title, (column, ends, names) in RECALL_GROUPS.items():
        for name, own in wanted.groupby(pd.cut(wanted[column], [-np.inf, *ends], labels=names), observed=True):
            _print_row(title, name, len(own), f"{own.called.mean():.0%}", f"{own.leo.mean():.0%}" if leo_cache else "")
    if injections:
        alone, together = simulated_against_real_aucs(data, injections)
        print(f"\nInjected against real planets: ROC AUC {alone:.2f} by the best scalar, {together:.2f} by all")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--leo", type=Path, help="also run LEO-Vetter, and keep its verdicts in this file")
    parser.add_argument(
        "--injections", type=Path, help="also compare the planets of this simulation with the real ones"
    )
    arguments = parser.parse_args()
    main(arguments.data, arguments.model, arguments.leo, arguments.injections)
