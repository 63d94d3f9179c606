import re
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import tessvet
from benchmarks import real_stars, sky
from tessvet.evaluation.metrics import calibration_error

pytestmark = pytest.mark.real_data
DOCS = Path(__file__).parents[3] / "docs"
OTHERS = ["false_positive", "binary", "unmatched"]


def cells(page, first):
    """The other cells of the table row that starts with this one."""
    return re.search(rf"^\| {first} \|(.*)", (DOCS / page).read_text(), re.MULTILINE)[1].split("|")


def test_classify_on_the_tables_gives_the_cards_figures(real_data):
    labels = pd.read_csv(real_data / "labels.csv").rename(columns={"sector": "first_sector"})
    tces = tessvet.classify(real_data / "tables").to_pandas().merge(labels, validate="one_to_one")
    assert len(tces) == len(labels)

    def of(measure, positives, negatives):
        rows = tces[tces.label.isin(positives + negatives)]
        return measure(rows.label.isin(positives).to_numpy(), rows.p_planet.to_numpy())

    unconfirmed = tces[tces.label != "planet"]
    ranks = unconfirmed.groupby("first_sector").p_planet.rank(ascending=False, pct=True)
    found = {
        "Planet AP": of(average_precision_score, ["planet"], OTHERS),
        "False-positive AUC": of(roc_auc_score, ["planet"], ["false_positive"]),
        "Candidate AP": of(average_precision_score, ["candidate"], OTHERS),
        "Top tenth": (ranks[unconfirmed.label == "candidate"] <= 0.1).mean(),
        "Calibration error": of(calibration_error, ["planet", "candidate"], OTHERS),
    }
    stated = {name: float(cells("model-card.md", name)[2].split()[0]) for name in found}
    assert found == pytest.approx(stated, abs=0.001)


def test_light_curves_alone_give_the_stated_counts(real_data):
    signals = pd.concat([real_stars.labelled_tces(real_data), real_stars.search_peaks(real_data)])
    counts = real_stars.counts(real_stars.scored(real_data, signals, "bundled"))
    for group, row in {
        "planet": "{} confirmed planets",
        "candidate": "{} candidates",
        "false_positive": "{} false positives",
        "weak planets and candidates": "Of both, the {} with MES under 20",
        "search peak": "The strongest peaks of {} stars with no known signal",
        "binary": "{} binary TCEs",
    }.items():
        called, total = counts[group]
        assert called == int(cells("model-card.md", row.format(total))[0])


def test_ordinary_stars_give_the_stated_counts(real_data):
    rows = sky.scored(real_data, "bundled", with_stars=True)
    for column, own in enumerate([rows[rows.held_out], rows]):
        found = {name: f"{called} of {total}" for name, (called, total) in sky.figures(own).items()}
        found["Planet against false-positive AUC"] = f"{sky.false_positive_auc(own):.2f}"
        assert found == {name: cells("model-card.md", name)[column].strip() for name in found}
