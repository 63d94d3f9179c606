import pytest
from typer.testing import CliRunner

from tessvet.catalogue.observing.best_ephemeris import as_measured
from tessvet.cli import app
from tessvet.stages.classify.cumulative import write_cumulative
from tessvet.stages.classify.open_catalogue import open_catalogue
from tests.catalogue.made_up import catalogued, tce, toi_list

PERIOD, EPOCH, NIGHT = 3.2887872, 1327.5204, "2027-03-31"
TRUE_NEXT_BJD = 2457000 + EPOCH + 964 * PERIOD
LISTED = f"1001,101.01,CP,{2457000 + EPOCH + 700 * PERIOD},0.0002,{PERIOD},4e-7,2.4,"
MINUTE = 1 / 1440


def fitted(sector=1, period_miss=-2e-4, ratio=1, orbit=0, **columns):
    """A one-sector fit, whose period alone is hours off by 2027."""
    epoch = EPOCH + (round(27.2 * (sector - 1) / PERIOD) + orbit) * PERIOD
    fit = {"period_days": ratio * PERIOD + period_miss, "epoch_btjd": epoch}
    fit |= {"period_err_days": 1.5e-4, "epoch_err_days": 4e-4}
    return tce(sector=sector, ephemeris_source="fit", **columns) | fit | {f"fit_{name}": fit[name] for name in fit}


def only_row(*rows, **options):
    [row] = catalogued(*rows, observing_date=NIGHT, **options)[0].values()
    return row


def test_one_sector_alone_is_hours_off_and_says_so():
    row = only_row(fitted())
    assert (row["ephemeris_source"], row["timing_error_minutes"]) == ("fit", pytest.approx(208, abs=1))
    assert row["next_transit_bjd_tdb"] == pytest.approx(TRUE_NEXT_BJD - 964 * 2e-4)


@pytest.mark.parametrize(("ratio", "orbit"), [(1, 0), (2, 0), (2, 1), (0.5, 0), (0.5, 0.5)])
def test_the_lists_ephemeris_wins_at_any_multiple_of_its_period(tmp_path, ratio, orbit):
    own = fitted(ratio=ratio, orbit=orbit)
    row = only_row(own, known=toi_list(tmp_path, LISTED))
    assert "known_list" in row["ephemeris_source"]
    assert row["next_transit_bjd_tdb"] == pytest.approx(TRUE_NEXT_BJD, abs=MINUTE)
    assert (row["period_days"], row["epoch_btjd"]) == pytest.approx((ratio * PERIOD, own["epoch_btjd"]), abs=1e-5)
    assert (row["run_period_days"], row["timing_error_minutes"] < 1) == (own["period_days"], True)


def test_a_stale_list_is_renewed_by_later_data(tmp_path):
    stale = f"1001,101.01,PC,{2457000 + EPOCH},0.001,{PERIOD + 1e-4},1e-4,2.4,"
    row = only_row(fitted(sector=70), known=toi_list(tmp_path, stale))
    assert row["ephemeris_source"] == "fit+known_list"
    assert row["next_transit_bjd_tdb"] == pytest.approx(TRUE_NEXT_BJD, abs=MINUTE)


@pytest.mark.parametrize(
    ("given", "source", "is_on_time"),
    [
        ({"input_period_days": PERIOD, "input_period_err_days": 1e-7}, "candidates", True),
        ({"input_period_days": PERIOD}, "fit+candidates", True),
        ({"input_period_days": 3.289}, "fit", False),
        ({"input_period_days": 3.2912345}, "fit", False),
    ],
    ids=["with errors", "without errors", "rounded", "wrong"],
)
def test_a_users_precise_ephemeris_is_kept(given, source, is_on_time):
    row = only_row(fitted(table_file="mine.csv", input_epoch_btjd=EPOCH, **given))
    assert row["ephemeris_source"].endswith(source)
    assert (abs(row["next_transit_bjd_tdb"] - TRUE_NEXT_BJD) < 2 * MINUTE) == is_on_time


def test_the_period_of_a_long_run_is_kept():
    table = {"input_period_days": 3.28879, "input_epoch_btjd": 1327.52, "transit_count": 200, "mes": 90.0}
    row = only_row(fitted(last_sector=96, evidence="both", **table))
    assert row["period_days"] == pytest.approx(3.28879, abs=2e-6)


def test_sectors_in_a_store_are_joined_and_recorded_apart(tmp_path):
    history = str(tmp_path / "history")
    for sector, period_miss in ((1, -2e-4), (61, 1e-4), (90, 2e-4), (90, 2e-4)):
        row = only_row(fitted(sector, period_miss), out=tmp_path / str(sector), history=history)
    assert len(list((tmp_path / "history").rglob("*.parquet"))) == 3
    [cumulative] = write_cumulative(history, str(tmp_path / "all"), observing_date=NIGHT)[0].to_pylist()
    for joined in (row, cumulative):
        assert joined["ephemeris_source"] == "fit+other_sectors"
        assert joined["next_transit_bjd_tdb"] == pytest.approx(TRUE_NEXT_BJD, abs=0.1 * MINUTE)
        assert joined["timing_error_minutes"] == pytest.approx(0.69, abs=0.01)
    assert as_measured(open_catalogue(str(tmp_path / "90")))["period_days"].to_pylist() == [PERIOD + 2e-4]


def test_a_list_with_transits_at_other_times_is_named_and_not_used(tmp_path):
    row = only_row(fitted(orbit=0.1), out=tmp_path / "out", known=toi_list(tmp_path, LISTED))
    assert row["ephemeris_source"] == "fit"
    assert "1001-1-S1: the list has" in CliRunner().invoke(app, ["targets", str(tmp_path / "out")]).stderr
    assert row["ephemeris_note"] == "the list has this period, and disagrees on the times"
