import csv
import io
from pathlib import Path

import astropy.units as u
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import QTable
from astropy.time import Time
from hypothesis import example, given
from hypothesis import strategies as st

from tessvet.catalogue.columns import CATALOGUE, as_catalogue, dictionary_markdown
from tessvet.catalogue.exports import csv_bytes, tapir_list
from tessvet.catalogue.verdicts import read_verdicts
from tests.catalogue.made_up import catalogued, scored, tce, toi_list, unreadable

PRECISE = {"period_days": 3.000123456789012, "epoch_btjd": 1326.123456789012, "bootstrap_fap": 1e-125}
ERRORS = {"period_err_days": 1e-4, "epoch_err_days": 2e-3}


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_column_dictionary_is_not_stale():
    assert (Path(__file__).parents[2] / "docs/columns.md").read_text() == dictionary_markdown() + "\n"


@pytest.mark.filterwarnings("error")
def test_every_format_has_the_same_columns_values_and_units(tmp_path):
    catalogued(tce(metallicity=0.1, snr=float("nan"), **PRECISE), unreadable("# é\n.fits"), out=tmp_path)
    ecsv = QTable.read(tmp_path / "catalogue.ecsv")
    planet, broken = read_csv(tmp_path / "catalogue.csv")
    parquet = pq.read_table(tmp_path / "catalogue.parquet")
    described = [row["column"] for row in read_csv(tmp_path / "columns.csv")]
    assert ecsv.colnames == list(planet) == parquet.column_names == described
    for name, value in PRECISE.items():
        assert float(planet[name]) == parquet[name][0].as_py() == u.Quantity(ecsv[name][0]).value == value
    assert planet["snr"] == broken["p_planet"] == ""
    assert float(ecsv["duration_hours"][0].to_value(u.min)) == pytest.approx(144)
    assert float(ecsv["depth_ppm"][0].to_value(u.percent)) == pytest.approx(0.25)
    assert ecsv["tce_id"][1] == "file:# é .fits"
    for field in CATALOGUE:
        unit = ecsv[field.name].unit
        assert (unit is not None) == bool(field.metadata[b"unit"]) and not isinstance(unit, u.UnrecognizedUnit)


def test_formulas_stay_text_and_negative_numbers_stay_numbers(tmp_path):
    known = toi_list(tmp_path, '1001,101.01,CP,2458326.0,,3.0,,2.4,"=HYPERLINK(""x""),\n+1"')
    rows, _ = catalogued(tce(light_curve_files="@SUM(1).csv", reason="\t-2+3"), out=tmp_path / "out", known=known)
    [row] = read_csv(tmp_path / "out/catalogue.csv")
    assert row["known_comment"] == '\'=HYPERLINK("x"), +1'
    assert (row["light_curve_files"], row["reason"], row["dec_deg"]) == ("'@SUM(1).csv", "' -2+3", "-80.47")
    assert rows["1001-1-S1"]["light_curve_files"] == "@SUM(1).csv"


@given(st.text("'=+-@\", ;a1<é", min_size=1).map(str.strip).filter(bool))
def test_a_guarded_note_reads_back_unchanged(note):
    data = csv_bytes(pa.table({"tce_id": ["1-1-S1"], "label": ["planet"], "note": [note]}))
    assert list(csv.reader(io.StringIO(data.decode())))[1][2][0] not in "=+-@"
    assert read_verdicts(data, "verdicts.csv")[0].opinion.note == note


def test_timing_at_a_chosen_date():
    rows, _ = catalogued(
        tce(**ERRORS), tce(2, period_days=4.0, ephemeris_source="candidates"), observing_date="2020-07-26"
    )
    row = rows["1001-1-S1"]
    assert Time("2020-07-26").jd == 2459056.5
    assert row["next_transit_bjd_tdb"] == 2458326.0 + 244 * 3
    assert row["timing_error_minutes"] == pytest.approx(1440 * (2e-3**2 + 244e-4**2) ** 0.5)
    assert row["timing_error_1yr_minutes"] == pytest.approx(1440 * (2e-3**2 + 122e-4**2) ** 0.5)
    assert rows["2-1-S1"]["timing_error_minutes"] is None


def test_tapir_list_has_each_signal_once_and_no_known_false_positive(tmp_path):
    catalogued(
        tce(**PRECISE, **ERRORS, p_planet=0.99),
        tce(sector=2, epoch_btjd=1326.12, period_err_days=0.01, epoch_err_days=0.02),
        tce(2, period_days=4.0),
        tce(2, 2, period_days=12.0),
        tce(3, period_days=5.0, p_planet=0.1),
        tce(4, period_days=7.0, ra_deg=None),
        out=tmp_path / "out",
        known=toi_list(tmp_path, "2,102.01,FP,2458326.0,,4.0,,2.4,"),
    )
    [target] = read_csv(tmp_path / "out/tapir_targets.csv")
    assert (target["name"], target["RA"], target["Dec"]) == ("TIC 1001-1-S1", "05:37:09.60", "-80:28:12.0")
    numbers = [float(target[name]) for name in ("epoch", "period", "period_uncertainty", "duration", "depth")]
    assert numbers == [2457000 + PRECISE["epoch_btjd"], PRECISE["period_days"], 1e-4, 2.4, 2.5]


@given(st.floats(0, 360, exclude_max=True), st.floats(-90, 90))
@example(359.9999999, -0.3)
@example(14.99999999, 29.99999999)
def test_sexagesimal_positions_agree_with_astropy(ra_deg, dec_deg):
    line = tapir_list(as_catalogue(scored(tce(ra_deg=ra_deg, dec_deg=dec_deg)))).decode().splitlines()[1]
    ra, dec = line.split(",")[1:3]
    assert ":60" not in ra + dec
    assert SkyCoord(ra, dec, unit=("hourangle", "deg")).separation(SkyCoord(ra_deg, dec_deg, unit="deg")).arcsec < 0.1


def test_links_follow_the_dv_files_name():
    stem = "tess2018206190142-s0001-s0009-0000000000001001"
    rows, _ = catalogued(tce(number=2, dv_file=f"{stem}-00205_dvt.fits"), tce(dv_file="javascript:alert(1)"))
    assert rows["1001-2-S1"]["dv_summary_url"].endswith(f"product/{stem}-02-00205_dvs.pdf")
    assert rows["1001-2-S1"]["dv_report_url"].endswith(f"product/{stem}-00205_dvr.pdf")
    assert (rows["1001-1-S1"]["dv_report_url"], rows["1001-1-S1"]["exofop_url"][-8:]) == (None, "?id=1001")
