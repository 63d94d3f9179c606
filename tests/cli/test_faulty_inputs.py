"""Inputs that are at fault, from the command or the Python call to what the user is told."""

import datetime
import io
import json
import os

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from astropy.table import Table
from astropy.time import Time
from astropy.timeseries import TimeSeries

import tessvet
from tessvet.archive.settings import ArchiveSettings
from tessvet.errors import TessvetError, UsageError
from tessvet.spoc.names import SearchRun
from tests.curves import (
    CANDIDATES,
    DEPTH,
    PLANET,
    TIC_ID,
    csv_bytes,
    lc_name,
    light_curve_bytes,
    planet_curve,
    spoc_columns,
    table_name,
)
from tests.models.test_table_features import ROW
from tests.spoc.made_up_xml import full_xml

CURVE = planet_curve(cadence_days=10 / 1440)
SPOC = light_curve_bytes(spoc_columns(CURVE))
HEADER = CANDIDATES.splitlines()[0]
MINE = pd.read_csv(io.StringIO(CANDIDATES))


@pytest.fixture
def folder(tmp_path):
    """Writes files into a new folder, and gives its path."""

    def write(files):
        (tmp_path / "in").mkdir(exist_ok=True)
        for name, content in files.items():
            (tmp_path / "in" / name).write_bytes(content)
        return tmp_path / "in"

    return write


def rows_of(*inputs, **options):
    return tessvet.classify(*inputs, **options).sort_by("tce_id").to_pylist()


def light_curve_object(*sectors, **meta):
    parts = [planet_curve(sector=sector, cadence_days=10 / 1440) for sector in sectors]
    time = Time(2_457_000, np.concatenate([part.time_btjd for part in parts]), format="jd", scale="tdb")
    flux = 1 + np.concatenate([part.flux for part in parts])
    return TimeSeries(time=time, data={"flux": flux}, meta={"TICID": TIC_ID, "SECTOR": sectors[-1], **meta})


def test_magnitudes_called_flux_get_a_reason_and_no_verdict(folder):
    files = folder(
        {f"TIC{TIC_ID}.csv": csv_bytes({"time": CURVE.time_btjd, "flux": 10 - 2.5 * np.log10(1 + CURVE.flux)})}
    )
    (row,) = rows_of(files, candidates=MINE)
    assert (row["status"], row["predicted_class"], row["light_curve_files"]) == ("no_data", None, f"TIC{TIC_ID}.csv")
    assert "brightening" in row["reason"] and "magnitudes" in row["reason"]


def test_an_epoch_before_the_mission_is_named_unless_the_transit_is_there(folder):
    epochs = [PLANET.epoch_btjd - 400 * PLANET.period_days, PLANET.epoch_btjd - 1325.3]
    right, wrong = rows_of(folder({lc_name(): SPOC}), candidates=pd.concat([MINE, MINE]).assign(epoch_btjd=epochs))
    assert (right["status"], right["reason"], right["predicted_class"]) == ("ok", None, "planet")
    assert (wrong["status"], wrong["predicted_class"]) == ("no_data", None)
    assert wrong["reason"].startswith("candidates: row 2: the epoch 1.45")


def test_bad_candidates_are_rows_and_the_rest_go_on(command, folder, tmp_path):
    lines = [f"{TIC_ID},3.217,1326.75,3,=b,2", f"{TIC_ID},three,1326.75,3,c,", "WASP-1,3,1326,3,d,", "77,3,,3,e,"]
    (tmp_path / "mine.csv").write_text("\n".join([f"{HEADER},name,star_radius", *lines]))
    status, printed = command("classify", folder({lc_name(): SPOC}), "--candidates", "mine.csv")
    assert (status, "Unreadable: mine.csv: line 3: period_days is 'three'" in printed) == (3, True)
    rows = pd.read_parquet(tmp_path / "catalogue/catalogue.parquet").set_index("candidate_name")
    assert rows.status.to_dict() == {"=b": "ok", "c": "unreadable", "d": "unreadable", "e": "no_data"}
    assert (rows.tce_id["d"], rows.reason["e"]) == ("file:mine.csv:4", "mine.csv: line 5: gives no epoch")
    # The light curve's header has a radius of 1.
    assert (rows.star_radius_rsun["=b"], rows.star_source["=b"]) == (2, "candidates")
    assert rows.planet_radius_rearth["=b"] == pytest.approx(2 * 109.1 * DEPTH**0.5, rel=0.12)


def test_names_that_are_not_utf_8(command, folder, tmp_path):
    files = folder(
        {os.fsdecode(b"\xe9toile.fits"): SPOC, os.fsdecode(b"vid\xe9.fits"): b"", os.fsdecode(b"\xff.txt"): b"x"}
    )
    (tmp_path / (mine := os.fsdecode(b"m\xe9s.csv"))).write_text(CANDIDATES)
    status, printed = command("classify", files, "--candidates", mine)
    good, bad = pd.read_csv(tmp_path / "catalogue/catalogue.csv").itertuples()
    assert (good.status, good.light_curve_files, good.table_file) == ("ok", r"\xe9toile.fits", r"m\xe9s.csv")
    assert (status, bad.reason, bad.reason in printed) == (3, r"vid\xe9.fits: is empty", True)


def test_verdicts_among_the_inputs_are_named_unless_they_are_in_the_catalogues_folder(command, folder):
    verdicts = f"tce_id,label\n{TIC_ID}-1,planet\n".encode()
    files = folder({lc_name(): SPOC, "verdicts.csv": verdicts, "mine.txt": CANDIDATES.encode()})
    elsewhere, there = (
        command("classify", files, "--candidates", files / "mine.txt", "--out", out)[1] for out in ("out", files)
    )
    assert ("(verdicts; put the file in the --out folder)" in elsewhere, "verdicts;" in there) == (True, False)


def tce_table(edit=lambda frame: frame):
    frame = pd.DataFrame([ROW | {"ticid": star, "tce_period": 5 + star / 10} for star in range(1, 26)])
    return {table_name(): edit(frame).to_csv(index=False).encode()}


def test_zeroed_columns_count_as_not_measured_and_every_command_says_so(command, folder, tmp_path, caplog):
    pixels = [name for name in ROW if name.startswith(("tce_dicco", "tce_ditco", "tce_cap", "tce_hap"))]
    without = rows_of(folder(tce_table(lambda frame: frame.drop(columns=pixels))))
    files = folder(tce_table(lambda frame: frame.assign(**dict.fromkeys(pixels, 0.0))))
    status, printed = command("classify", files)
    zeroed = pd.read_parquet(tmp_path / "catalogue/catalogue.parquet").sort_values("tce_id")
    assert zeroed.p_planet.tolist() == [row["p_planet"] for row in without]
    assert zeroed.centroid_offset_arcsec.isna().all()
    (notice,) = (n for n in json.loads((tmp_path / "catalogue/summary.json").read_text())["notices"] if "zeroed" in n)
    assert (status, f"Note: {notice}" in printed, "tce_cap_stat" in notice) == (0, True, True)
    for name, *options in (["preprocess", "--model", "bundled", "--out", "views"], ["evaluate"], ["train"]):
        caplog.clear()
        command(name, files, *options)
        assert notice in caplog.messages, name


def test_a_table_cut_before_its_search_statistics_gives_no_score_of_its_own(command, folder, tmp_path):
    def cut(frame):
        frame.loc[0, ["ticid", "tce_period", "tce_time0bt", "tce_duration"]] = [TIC_ID, 3.217, "1326.75", "3"]
        return frame.assign(lastUpdate="2021-01-01").drop(
            columns=[n for n in ROW if n.startswith(("tce_ws", "tce_max"))]
        )

    status, printed = command("classify", folder(tce_table(cut)))
    assert (status, "25 TCEs, 0 scored" in printed, "zeroed (tce_max_mult_ev" in printed) == (1, True, True)
    rows = tessvet.classify(folder({lc_name(): SPOC})).to_pylist()
    assert [(row["status"], row["evidence"]) for row in rows[:2]] == [("ok", "light_curve"), ("unreadable", None)]


@pytest.mark.parametrize(("ending", "form"), [("ecsv", "ascii.ecsv"), ("tbl", "ascii.ipac"), ("xml", "votable")])
def test_a_light_curve_in_one_of_astropys_formats(tmp_path, ending, form):
    table = Table({"time": CURVE.time_btjd, "flux": 100 * CURVE.flux}, units={"time": "d", "flux": "%"})
    table.write(tmp_path / f"TIC{TIC_ID}.{ending}", format=form)
    (row,) = tessvet.preprocess(tmp_path, candidates=MINE).to_pylist()
    assert (row["flux_source"], row["depth_ppm"]) == ("user", pytest.approx(1e6 * DEPTH, rel=0.08))


def test_a_dv_xml_alone_is_scored_and_lends_a_candidate_its_offset(folder):
    secondary = b'><dv:weakSecondary maxMes="2" maxMesPhaseInDays="1"/></dv:planetCandidate>'
    files = folder(
        {"report.xml": full_xml(east=12.0, north=-5.0).replace(b'Hours="2.5"/>', b'Hours="2.5"' + secondary)}
    )
    (tce,), (candidate,) = rows_of(files), rows_of(folder({lc_name(): SPOC}), candidates=MINE)
    assert (tce["status"], tce["evidence"], candidate["evidence"]) == ("table_only", "table", "light_curve")
    assert tce["centroid_offset_arcsec"] == candidate["centroid_offset_arcsec"] == pytest.approx(13)


def test_a_stitched_object_serves_each_sector_and_a_bad_one_is_a_row():
    empty = light_curve_object(3)
    empty["flux"] = np.nan
    objects = [light_curve_object(1, 2, 14), empty, light_curve_object(4, TELESCOP="Kepler")]
    first, second, *bad = rows_of(objects, candidates=pd.concat([MINE, MINE]).assign(sector=[1, 2]))
    assert [(row["sectors_observed"], row["transit_count"]) for row in (first, second)] == [("1", 8), ("2", 7)]
    assert [(row["tce_id"], row["status"]) for row in bad] == [(f"file:light curve {n}", "unreadable") for n in (2, 3)]
    with pytest.raises(TessvetError, match="is a Kepler file"):
        tessvet.classify(objects[2], candidates=MINE)


@pytest.mark.parametrize(
    "convert",
    [lambda frame: frame.set_index(frame.columns[0]), Table.from_pandas, pa.Table.from_pandas],
    ids=["pandas", "astropy", "Arrow"],
)
def test_tables_in_memory(convert):
    toi = {"TIC ID": TIC_ID, "TOI": 700.1, "TFOPWG Disposition": "CP", "Period (days)": 3.217}
    known = pd.DataFrame([toi | {"Epoch (BJD)": 2458326.75, "Duration (hours)": 3.0}])
    (row,) = rows_of(
        light_curve_object(1), candidates=convert(MINE), known=convert(known), date=datetime.date(2019, 1, 1)
    )
    assert (row["predicted_class"], row["known_id"], row["input_epoch_btjd"]) == ("planet", "TOI-700.10", 1326.75)
    assert 0 < row["next_transit_bjd_tdb"] - 2_458_484.5 < PLANET.period_days


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"candidates": [1, 2]}, "candidates= takes a path, a pandas DataFrame"),
        ({"known": {"TOI": [1]}}, "known= takes a path"),
        ({"sector": 1, "run": "s0001-s0003"}, "either --sector or --run"),
        ({"tables_only": True}, "needs --sector or --run"),
    ],
)
def test_a_wrong_argument_is_named(options, message):
    with pytest.raises(UsageError, match=message):
        tessvet.classify(light_curve_object(1), **options)


def test_the_archives_variables_reach_the_fetch(command, monkeypatch):
    asked = []

    def fetch_run(run, *, archive, **_):
        asked.append((run, archive))
        raise TessvetError("far enough")

    monkeypatch.setattr("tessvet.stages.fetch.fetch_run", fetch_run)
    variables = {"ARCHIVE": "http://127.0.0.1:9", "BUCKET_ENDPOINT": "http://127.0.0.1:9/s3", "CONNECTIONS": "2"}
    for name, value in (variables | {"TIMEOUT": "1.5", "ATTEMPTS": "3"}).items():
        monkeypatch.setenv(f"TESSVET_{name}", value)
    command("classify", "--run", "s0014-s0026")
    with pytest.raises(TessvetError, match="far enough"):
        tessvet.classify(run="s0014-s0026")
    urls = {"url": variables["ARCHIVE"], "bucket_endpoint": variables["BUCKET_ENDPOINT"]}
    assert asked == [(SearchRun(14, 26), ArchiveSettings(**urls, connections=2, timeout_seconds=1.5, attempts=3))] * 2
    monkeypatch.setenv("TESSVET_ATTEMPTS", "many")
    assert command("classify", "--sector", 1) == (
        2,
        "tessvet: TESSVET_ATTEMPTS is 'many', which is not a valid number\n",
    )


def test_plot_candidate_takes_the_table_that_classify_returns(tmp_path):
    catalogue = tessvet.classify(light_curve_object(1), candidates=MINE)
    tessvet.plot_candidate(catalogue.slice(0, 1), TIC_ID, tmp_path / "planet.png")
    assert (tmp_path / "planet.png").read_bytes().startswith(b"\x89PNG")


def test_dir_lists_the_api():
    assert [name for name in dir(tessvet) if not name.startswith("_")] == sorted(tessvet.__all__)
