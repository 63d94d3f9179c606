import numpy as np
import pytest

from tessvet.labels.known import match_known
from tessvet.labels.sources import LabelSources, label_tces
from tessvet.spoc.known_lists import read_known
from tests.catalogue.made_up import TOI_HEADER, scored, tce

HOST, FAR_NUMBER = 98_796_344, 1_717_079_071
NOWHERE = {"ra_deg": None, "dec_deg": None}


@pytest.fixture(scope="module")
def tois():
    """A planet at RA 0, among as many other TOIs as the real list has."""
    random, count = np.random.default_rng(0), 8000
    others = zip(random.integers(10**6, 5 * 10**8, count), np.exp(random.normal(1.5, 0.9, count)), strict=True)
    lines = [
        f"{tic_id},{1000 + index}.01,PC,{2458326 + random.uniform(0, 20)},0.001,{period},1e-6,2.4,,200,10"
        for index, (tic_id, period) in enumerate(others)
    ]
    lines.append(f"{HOST},455.01,CP,2458326.0,0.001,3.0,1e-6,2.4,,0.001,-16.5")
    return [read_known("\n".join([f"{TOI_HEADER},RA,Dec", *lines, ""]).encode(), "toi_2026-07-02.csv")]


def first_match(tois, *rows):
    return match_known(scored(*rows), tois).to_pylist()[0]


def near_miss(tic_id, **columns):
    return tce(tic_id, **{"period_days": 3.0003, "epoch_btjd": 1326.004, **NOWHERE, **columns})


@pytest.mark.parametrize(
    ("rows", "basis"),
    [
        ([near_miss(FAR_NUMBER, ra_deg=359.999, dec_deg=-16.5)], "position"),
        ([near_miss(FAR_NUMBER), tce(HOST)], "same_signal"),
        ([near_miss(HOST - 2)], "coincidence"),
        ([near_miss(HOST - 2, period_days=6.0006)], "coincidence"),
        ([near_miss(FAR_NUMBER)], None),
        ([near_miss(FAR_NUMBER), tce(HOST, sector=2)], None),
        ([near_miss(HOST - 2, ra_deg=10.0, dec_deg=-16.5), tce(HOST)], None),
        ([near_miss(HOST - 2, epoch_btjd=1326.4)], None),
        ([near_miss(HOST - 2, period_days=3.02)], None),
        ([near_miss(HOST - 2, duration_hours=9.0)], None),
        ([near_miss(HOST - 2, simulated=True)], None),
    ],
)
def test_what_ties_a_tce_to_an_object_on_another_star(tois, rows, basis):
    found = first_match(tois, *rows)
    wanted = ("TOI-455.01", HOST, basis) if basis else (None, None, None)
    assert (found["known_id"], found["known_tic_id"], found["known_match_basis"]) == wanted
    assert (found["known_state"] == "matched_on_other_star") == bool(basis)


def test_the_separation_crosses_zero_hours(tois):
    found = first_match(tois, near_miss(7, ra_deg=359.999, dec_deg=-16.5))
    assert found["known_separation_arcsec"] == pytest.approx(7.2 * np.cos(np.radians(16.5)))


def test_random_ephemerides_hardly_ever_match(tois):
    random = np.random.default_rng(1)
    stars, periods = random.integers(10**6, 5 * 10**8, 3000).tolist(), np.exp(random.normal(1.5, 0.9, 3000)).tolist()
    rows = [
        tce(star, period_days=period, epoch_btjd=1325 + random.uniform(0, period), **NOWHERE)
        for star, period in zip(stars, periods, strict=True)
    ]
    assert len(match_known(scored(*rows), tois)["known_id"].drop_null()) <= 3


def test_training_leaves_such_a_row_out(tois):
    views = scored(near_miss(HOST - 2), near_miss(HOST - 3, period_days=7.7))
    assert label_tces(views, LabelSources(lists=tois))["label"].to_pylist() == ["unclear", "noise"]
