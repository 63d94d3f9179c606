import csv
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.catalogue.columns import CATALOGUE, as_catalogue
from tessvet.catalogue.history.signal_ids import with_signals
from tessvet.core.ephemeris import Ephemeris
from tessvet.errors import TessvetError
from tessvet.labels.detections import Detection, mismatch
from tessvet.stages.classify.cumulative import write_cumulative
from tests.catalogue.made_up import catalogued, scored, tce, toi_list

SECONDARY = {"epoch_btjd": 1327.5, "depth_ppm": 300.0, "p_planet": 0.1}


def ids(rows):
    return {name: row["signal_id"] for name, row in rows.items()}


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.parquet")}


def test_sectors_and_harmonics_share_an_id_but_other_signals_do_not():
    rows, summary = catalogued(
        tce(),
        tce(number=2, **SECONDARY),
        tce(sector=2, **SECONDARY),
        tce(number=2, sector=2, period_days=3.0004, p_planet=0.7),
        tce(sector=3, period_days=6.0, p_planet=None),
        tce(number=2, sector=3, period_days=7.7),
    )
    found = ids(rows)
    assert found["1001-1-S1"] == found["1001-2-S2"] == found["1001-1-S3"] == "1001-P3.000-T1326.00"
    assert found["1001-2-S1"] == found["1001-1-S2"]
    assert len(set(found.values())) == 3
    assert rows["1001-2-S2"]["signal_history"] == "S1 0.90; S2 0.70; S3 unscored"
    assert summary["seen_in_earlier_sectors"] == 2


def test_a_coarse_period_is_carried_over_two_years():
    first = tce(mes=10.0) | {"period_days": 3.002}
    later = tce(sector=28, mes=10.0) | {"period_days": 2.999}
    assert len(set(ids(catalogued(first, later)[0]).values())) == 1


@given(st.permutations([tce(number=n, sector=s, period_days=2.0 + 0.7 * n) for n in (1, 2) for s in (1, 2, 14)]))
def test_the_order_of_the_input_does_not_matter(shuffled):
    rows, _ = catalogued(*shuffled)
    assert list(rows) == [f"1001-{number}-S{sector}" for sector in (1, 2, 14) for number in (1, 2)]
    assert set(ids(rows).values()) == {"1001-P2.700-T1326.00", "1001-P3.400-T1326.00"}


def test_ids_last_through_the_store_whatever_the_order_of_sectors(tmp_path):
    history = str(tmp_path / "history")
    first, _ = catalogued(tce(sector=5), out=tmp_path / "a", history=history)
    earlier, _ = catalogued(tce(sector=4), out=tmp_path / "b", history=history)
    assert earlier["1001-1-S4"]["signal_id"] == first["1001-1-S5"]["signal_id"]
    assert earlier["1001-1-S4"]["signal_history"] == "S4 0.90; S5 0.90"


@pytest.mark.parametrize("in_store", [True, False])
def test_reprocessing_keeps_ids_and_reports_changes(tmp_path, in_store):
    options = {"out": tmp_path / "out", "history": str(tmp_path / "history") if in_store else None}
    before, summary = catalogued(tce(), tce(number=2, period_days=7.7), tce(5, period_days=4.4), **options)
    assert summary["changes"] is None
    after, summary = catalogued(
        tce(number=2, period_days=3.0008, epoch_btjd=1329.01, p_planet=0.6),
        tce(period_days=7.7, p_planet=0.1),
        tce(6, period_days=5.5),
        known=toi_list(tmp_path, "1001,101.01,PC,2458326.0,,3.0,,2.4,"),
        **options,
    )
    assert after["1001-2-S1"]["signal_id"] == before["1001-1-S1"]["signal_id"]
    assert summary["changes"] == {"added": 1, "class": 1, "gone": 1, "known": 1, "score": 1}
    with (tmp_path / "out/changes.csv").open() as file:
        changes = {row["change"]: (row["tce_id"], row["was"], row["now"]) for row in csv.DictReader(file)}
    assert changes["class"] == ("1001-1-S1", "planet 0.90", "noise 0.10")
    assert changes["gone"] == ("5-1-S1", "planet 0.90", "")


def test_a_repeated_run_adds_no_record_and_says_the_same(tmp_path):
    options = {"out": tmp_path / "out", "history": str(tmp_path / "history")}
    catalogued(tce(), **options)
    rows, summary = catalogued(tce(p_planet=0.2), **options)
    recorded = files(tmp_path / "history")
    rows_again, summary_again = catalogued(tce(p_planet=0.2), **options)
    assert (rows_again, summary_again["changes"]) == (rows, {"class": 1}) == (rows, summary["changes"])
    assert files(tmp_path / "history") == recorded
    catalogued(tce(), **options)
    assert recorded.items() < files(tmp_path / "history").items()
    assert write_cumulative(options["history"], str(tmp_path / "all"))[0]["p_planet"].to_pylist() == [0.9]


def test_runs_that_could_not_see_each_other_end_with_one_id(tmp_path):
    one, _ = catalogued(tce(), out=tmp_path / "a", history=str(tmp_path / "history"))
    other, _ = catalogued(tce(sector=2), out=tmp_path / "b", history=str(tmp_path / "unseen"))
    assert one["1001-1-S1"]["signal_id"] != other["1001-1-S2"]["signal_id"]
    shutil.copytree(tmp_path / "unseen", tmp_path / "history", dirs_exist_ok=True)
    later, _ = catalogued(tce(sector=3), history=str(tmp_path / "history"))
    assert later["1001-1-S3"]["signal_id"] == one["1001-1-S1"]["signal_id"]
    assert later["1001-1-S3"]["signal_run_count"] == 3
    assert len(write_cumulative(str(tmp_path / "history"), str(tmp_path / "all"))[0]) == 1


def test_simulations_stay_apart(tmp_path):
    history = str(tmp_path / "history")
    catalogued(tce(simulated=True), out=tmp_path / "a", history=history)
    with pytest.raises(TessvetError, match="no record of flight data"):
        write_cumulative(history, str(tmp_path / "all"))
    rows, summary = catalogued(tce(), out=tmp_path / "b", history=history)
    assert (rows["1001-1-S1"]["signal_id"], summary["changes"]) == ("1001-P3.000-T1326.00", None)
    simulated, _ = write_cumulative(history, str(tmp_path / "all"), simulated=True)
    assert simulated.select(["signal_id", "exofop_url"]).to_pylist() == [
        {"signal_id": "sim-1001-P3.000-T1326.00", "exofop_url": None}
    ]


def test_the_cumulative_catalogue_takes_the_widest_run_and_a_newer_list(tmp_path):
    history = str(tmp_path / "history")
    for rows in ([tce(), tce(7, period_days=5.0, p_planet=0.1)], [tce(last_sector=3)], [tce(sector=9)]):
        catalogued(*rows, out=tmp_path / "out", history=history)
    known = toi_list(tmp_path, "1001,101.01,CP,2458326.0,,3.0,,2.4,")
    catalogue, _ = write_cumulative(history, str(tmp_path / "all"), known=known)
    assert catalogue.select(["tce_id", "rank", "signal_run_count", "known_id"]).to_pylist() == [
        {"tce_id": "1001-1-S1-3", "rank": 1, "signal_run_count": 3, "known_id": "TOI-101.01"},
        {"tce_id": "7-1-S1", "rank": 2, "signal_run_count": 1, "known_id": None},
    ]


@given(st.lists(st.tuples(st.sampled_from([1.5, 3.0, 6.0]), st.floats(-0.01, 0.01), st.floats(0, 0.3)), max_size=6))
def test_a_rerun_changes_no_id(detections):
    rows = [
        tce(sector=sector, period_days=period_days, epoch_btjd=1326 + late_days, mes=100.0)
        | {"period_days": period_days + error_days}
        for sector, (period_days, error_days, late_days) in enumerate(detections, 1)
    ]
    unnamed, nothing = as_catalogue(scored(*rows)), CATALOGUE.empty_table()
    first = with_signals(unnamed, other_runs=nothing, superseded=nothing)
    assert with_signals(unnamed, other_runs=nothing, superseded=first).equals(first)


def test_a_wider_run_from_its_table_alone_does_not_displace_a_light_curve(tmp_path):
    history = str(tmp_path / "history")
    catalogued(tce(evidence="both"), out=tmp_path / "a", history=history)
    catalogued(tce(last_sector=3, evidence="table", p_planet=0.2), out=tmp_path / "b", history=history)
    assert write_cumulative(history, str(tmp_path / "all"))[0]["tce_id"].to_pylist() == ["1001-1-S1"]


def test_single_transits_have_ids_and_are_in_the_history(tmp_path):
    singles = [tce(number=n) | {"period_days": None, "epoch_btjd": 1330.0 + n} for n in (1, 2)]
    catalogued(*singles, out=tmp_path / "a", history=str(tmp_path / "history"))
    signals = write_cumulative(str(tmp_path / "history"), str(tmp_path / "all"))[0]["signal_id"].to_pylist()
    assert signals == ["1001-single-T1331.00", "1001-single-T1332.00"]


@pytest.mark.parametrize(("sector", "is_one_signal"), [(50, True), (97, False)])
def test_periods_that_part_within_a_55_day_sector_are_two_signals(sector, is_one_signal):
    first, second = (
        Detection(0, "", (1, False), (sector, sector), 1, Ephemeris(period_days, 4000.0, 0.1))
        for period_days in (3.0, 3.015)
    )
    assert (mismatch(first, second) is not None) == is_one_signal
