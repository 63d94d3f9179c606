"""Files as users bring them, from a folder to rows of views."""

import gzip
import io
import lzma
import os
import tracemalloc

import numpy as np
import pyarrow as pa
import pytest
from astropy.io import fits

from tessvet.core import limits
from tessvet.core.curves import stitch
from tessvet.errors import InputError, TessvetError
from tessvet.stages.classify.find_inputs import InputFile, read_input
from tessvet.stages.classify.make_views import view_batches
from tessvet.stages.classify.plan import make_plan, read_plan, store_plan
from tessvet.views.recipe import VIEW_RECIPES
from tests.curves import (
    CANDIDATES,
    DEPTH,
    SUN_KEYWORDS,
    TIC_ID,
    csv_bytes,
    dv_bytes,
    dv_name,
    fits_bytes,
    lc_name,
    light_curve_bytes,
    planet_curve,
    spoc_columns,
    table_bytes,
    table_name,
    xml_bytes,
)

CURVE = planet_curve(offset_pix=1.0)
COLUMNS = spoc_columns(CURVE)
SPOC, DV, TABLE = light_curve_bytes(COLUMNS), dv_bytes(CURVE), {table_name(): table_bytes()}
SAVED = {"time": CURVE.time_btjd, "flux": COLUMNS["PDCSAP_FLUX"]}
SAVED_CENTROIDS = {"centroid_col": COLUMNS["MOM_CENTR1"], "centroid_row": COLUMNS["MOM_CENTR2"]}
NEIGHBOUR = TIC_ID + 1


@pytest.fixture(scope="module")
def rows_of(tmp_path_factory):
    def rows(files, *, candidates=None, recipe="paper"):
        folder = tmp_path_factory.mktemp("files")
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        if candidates:
            (folder / "mine.csv").write_text(candidates)
        plan = make_plan([folder], candidates=candidates and folder / "mine.csv", features=False)
        return pa.concat_tables(view_batches(plan, VIEW_RECIPES[recipe], plots=False)).sort_by("tce_id").to_pylist()

    return rows


@pytest.fixture(scope="module")
def clean(rows_of):
    return rows_of(TABLE | {lc_name(): SPOC})[0]


def of_sector(sector, **options):
    return light_curve_bytes(spoc_columns(planet_curve(sector=sector, **options)), SECTOR=sector)


def assert_sees_the_planet(row):
    assert (row["status"], row["tic_id"]) == ("ok", TIC_ID)
    assert row["depth_ppm"] == pytest.approx(1e6 * DEPTH, rel=0.08)
    assert row["period_days"] == pytest.approx(3.217, abs=5e-4)
    assert np.mean(row["local_flux"][47:54]) == pytest.approx(-1, abs=0.08)


def lightkurve_export():
    columns = {"TIME": CURVE.time_btjd, "FLUX": 1 + CURVE.flux} | {n: COLUMNS[n] for n in ("MOM_CENTR1", "MOM_CENTR2")}
    return fits_bytes({"TELESCOP": "TESS", "OBJECT": str(TIC_ID), "SECTOR": 1}, (columns, {}))


SAME_FILES = {
    "gzipped": lambda: {lc_name() + ".gz": gzip.compress(SPOC, 1)},
    "gzipped in two members": lambda: {"a.fits.gz": gzip.compress(SPOC[:99_999], 1) + gzip.compress(SPOC[99_999:], 1)},
    "as in TSOP-301": lambda: {
        f"sector-1/exports/light-curve/{lc_name(ending='a_lc.fits.gz')}": gzip.compress(SPOC, 1)
    },
    "renamed": lambda: {"my star.FITS": SPOC},
    "with no ending": lambda: {"download": SPOC},
    "a mastDownload tree": lambda: {f"mastDownload/TESS/{lc_name()[:-8]}/{lc_name()}": SPOC, "._junk.fits": b"\0"},
    "twice": lambda: {lc_name(): SPOC, f"copy/{lc_name()}": SPOC, "again (1).fits": SPOC},
    "lightkurve's export": lambda: {"export.fits": lightkurve_export()},
    "CSV": lambda: {f"TIC_{TIC_ID}_s0001.csv": csv_bytes(SAVED | SAVED_CENTROIDS)},
    "CSV in BJD, in a folder named after the star": lambda: {
        f"TIC {TIC_ID}/lc.csv": csv_bytes(SAVED | SAVED_CENTROIDS | {"time": CURVE.time_btjd + 2_457_000})
    },
    "CSV with decimal commas, of the only star": lambda: {
        "lc.csv": csv_bytes(SAVED | SAVED_CENTROIDS).replace(b",", b";").replace(b".", b",")
    },
    "beside other cadences": lambda: {
        lc_name(): SPOC,
        "ffi.fits": of_sector(1, cadence_days=30 / 1440, depth=0.01),
        lc_name(ending="a_fast-lc.fits"): of_sector(1, cadence_days=20 / 86400, depth=0.01),
    },
    "beside other sectors and a neighbour": lambda: {
        lc_name(): SPOC,
        lc_name(2): of_sector(2, depth=0.01),
        lc_name(tic_id=NEIGHBOUR): light_curve_bytes(spoc_columns(planet_curve(depth=0.01)), TICID=NEIGHBOUR),
    },
}


@pytest.mark.parametrize("form", SAME_FILES)
def test_the_same_data_in_another_form_give_the_same_views(rows_of, clean, form):
    (row,) = rows_of(TABLE | SAME_FILES[form]())
    assert_sees_the_planet(row)
    for name in ("depth_ppm", "duration_hours", "snr"):
        assert row[name] == pytest.approx(clean[name], rel=1e-3)
    for name in ("local_flux", "local_centroid"):  # a rounded time may put a cadence in the next bin
        assert np.abs(np.subtract(row[name], clean[name])).mean() < 1e-3


@pytest.mark.parametrize("cadence_seconds", [20, 200, 600, 1800])
def test_other_cadences_see_the_same_planet(rows_of, cadence_seconds):
    (row,) = rows_of(TABLE | {"x.fits": of_sector(1, cadence_days=cadence_seconds / 86400, noise=2e-4)})
    assert_sees_the_planet(row)
    assert row["duration_hours"] == pytest.approx(3, rel=0.03)


def test_without_centroids_the_flux_views_are_the_same(rows_of, clean):
    (row,) = rows_of(TABLE | {f"TIC{TIC_ID}.csv": csv_bytes(SAVED)})
    np.testing.assert_allclose(row["local_flux"], clean["local_flux"], atol=1e-3)
    assert not any(row["local_centroid"]) and any(clean["local_centroid"])


def test_a_candidate_gives_what_the_table_row_gives(rows_of, clean):
    (row,) = rows_of(TABLE | {lc_name(): SPOC}, candidates=CANDIDATES)
    assert (row["local_flux"], row["first_sector"], row["table_file"]) == (clean["local_flux"], 1, "mine.csv")


def test_run_14_to_26_is_not_sector_26(rows_of):
    files = {lc_name(sector): of_sector(sector) for sector in (13, 14, 20, 26)}
    multi, single = rows_of(files | {table_name(14, 26): table_bytes(), table_name(26): table_bytes()})
    assert (multi["tce_id"], multi["sectors_observed"]) == (f"{TIC_ID}-1-S14-26", "14 20 26")
    assert (single["tce_id"], single["sectors_observed"]) == (f"{TIC_ID}-1-S26", "26")
    assert multi["transit_count"] > 20 > single["transit_count"]
    assert_sees_the_planet(multi)
    (candidate,) = rows_of(files, candidates=CANDIDATES)
    assert candidate["sectors_observed"] == "13 14 20 26"


@pytest.mark.parametrize("sectors", [(1, 2), (1, 2, 30)])
def test_sectors_stitched_into_one_file_serve_each_sectors_tce(rows_of, sectors):
    stitched = light_curve_bytes(spoc_columns(stitch([planet_curve(sector=sector) for sector in sectors])))
    # A sector's period is only good enough for that sector.
    tables = {
        table_name(s): table_bytes({"tce_period": 3.2175, "tce_time0bt": e}) for s, e in ((1, 1326.75), (2, 1355.7))
    }
    for row in rows_of(tables | {"stitched.fits": stitched}):
        assert_sees_the_planet(row)
        assert row["last_time_btjd"] - row["first_time_btjd"] < 40


def test_a_ten_digit_tic_number(rows_of):
    star = 10_000_000_000 - 1
    files = {lc_name(tic_id=star): light_curve_bytes(COLUMNS, TICID=star), table_name(): table_bytes({"ticid": star})}
    (row,) = rows_of(files)
    assert (row["tce_id"], row["tic_id"], row["status"]) == ("9999999999-1-S1", star, "ok")


@pytest.mark.parametrize("recipe", ["paper", "default"])
@pytest.mark.parametrize(
    "other",
    [
        {lc_name(tic_id=NEIGHBOUR): light_curve_bytes(COLUMNS, TICID=NEIGHBOUR)},
        {lc_name(): light_curve_bytes(COLUMNS, TICID=NEIGHBOUR)},
        {lc_name(2): of_sector(2)},
        {"ffi.fits": of_sector(1, cadence_days=30 / 1440)},
        {lc_name(): light_curve_bytes(COLUMNS, SIMDATA=True)},
    ],
    ids=["a neighbour", "a neighbour under this star's name", "another sector", "another cadence", "a simulation"],
)
def test_a_dv_file_is_not_paired_with(rows_of, other, recipe):
    alone, paired = (rows_of({dv_name(): DV} | files, recipe=recipe)[0] for files in ({}, other))
    assert (paired["status"], paired["light_curve_files"]) == ("ok", dv_name())
    assert paired["local_flux"] == alone["local_flux"]
    assert not any(paired["local_centroid"])


def test_an_old_dv_file_takes_the_centroids_of_a_reprocessed_light_curve(rows_of):
    """Reprocessing moved the times by 2 seconds and changed the flags."""
    changes = {"TIME": CURVE.time_btjd + 2 / 86400, "QUALITY": 128 * (np.arange(len(CURVE.flux), dtype=np.int32) < 77)}
    (old,), (new,) = (rows_of({dv_name(): DV, lc_name(): lc}) for lc in (SPOC, light_curve_bytes(COLUMNS | changes)))
    assert (new["flux_source"], new["local_flux"]) == ("LC_DETREND", old["local_flux"])
    assert np.corrcoef(new["local_centroid"], old["local_centroid"])[0, 1] > 0.999


def test_the_higher_pipeline_run_wins_and_tces_pair_by_ephemeris(rows_of):
    reordered = dv_bytes(CURVE, {"TPERIOD": 7.7, "TSNR": 8.0}, {"TSNR": 123.0})
    (row,) = rows_of(
        TABLE | {dv_name(pipeline_run=405): reordered, dv_name(): DV, dv_name(ending="dvr.xml"): xml_bytes()}
    )
    assert (row["pipeline_run"], row["tce_number"], row["snr"], row["ephemeris_source"]) == (405, 1, 123, "dv")


def test_a_star_with_many_dv_files_gives_what_each_gives_alone(rows_of):
    files = {dv_name(s, s): dv_bytes(planet_curve(sector=s, cadence_days=10 / 1440)) for s in range(1, 6)}
    for recipe in ("paper", "default"):
        assert repr(rows_of(files, recipe=recipe)[:1]) == repr(rows_of({dv_name(): files[dv_name()]}, recipe=recipe))


def test_the_xml_gives_the_ephemeris_in_full(rows_of):
    (row,) = rows_of(TABLE | {lc_name(): SPOC, dv_name(ending="dvr.xml"): xml_bytes()})
    assert (row["period_days"], row["period_err_days"], row["ephemeris_source"]) == (3.21701, 0.001, "dv_xml")


def test_a_dv_tce_with_no_period_is_a_row_and_the_other_goes_on(rows_of):
    rows = rows_of({dv_name(): dv_bytes(CURVE, {}, {"TPERIOD": None})})
    assert [row["status"] for row in rows] == ["ok", "no_data"]


def test_a_reissued_table_replaces_the_older_and_the_same_table_twice_counts_once(rows_of):
    def issue(date, period_days):
        return f"#Created Date = {date}\n".encode() + table_bytes({"tce_period": period_days})

    files = {f"old/{table_name()}": issue("2019-01-01", 9), table_name(): issue("2021-01-01", 3)}
    (row,) = rows_of(files | {f"copy/{table_name()}": files[table_name()]})
    assert (row["period_days"], row["status"]) == (3, "no_light_curve")
    with pytest.raises(InputError, match="listed twice for s0001-s0001, with different periods"):
        rows_of(files | {f"copy/{table_name()}": issue("2021-01-01", 4)})


def image_bytes():
    stream = io.BytesIO()
    fits.HDUList([fits.PrimaryHDU(), fits.ImageHDU(np.zeros((200, 200)))]).writeto(stream)
    return stream.getvalue()


PIXELS = ({"TIME": np.arange(30.0), "FLUX": np.ones((30, 5, 5), np.float32)}, {})
BAD_FILES = {
    "kplr1_llc.fits": (fits_bytes({"TELESCOP": "Kepler", **SUN_KEYWORDS}, (COLUMNS, {})), "is a Kepler file"),
    "x_tp.fits": (fits_bytes({"CREATOR": "1 TargetPixelExporterPipelineModule"}, PIXELS), "is a target pixel file"),
    "cut-out.fits": (fits_bytes({"CREATOR": "astrocut"}, PIXELS), "is a target pixel file"),
    "pixels.fits": (fits_bytes({"TICID": TIC_ID}, PIXELS), "is a target pixel file"),
    "ffic.fits": (image_bytes(), "is a FITS image"),
    "paper.pdf": (b"%PDF-1.5 ...", "is a PDF"),
    lc_name(tic_id=1): (SPOC[:2000], "is cut off in a header"),
    lc_name(tic_id=2): (SPOC[:200_000], "is cut off in its data"),
    lc_name(tic_id=3): (b"", "is empty"),
    lc_name(tic_id=4): (b"<!DOCTYPE html><html>504 Gateway Time-out</html>", "is a saved web page"),
    lc_name(tic_id=5): (b'<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>', "is a saved web page"),
    lc_name(): (light_curve_bytes(COLUMNS, TICID=NEIGHBOUR), f"is named for TIC {TIC_ID} but holds TIC {NEIGHBOUR}"),
    "cut.fits.gz": (gzip.compress(SPOC, 1)[:200_000], "is a gzip file that was cut off"),
    "x.fits.xz": (lzma.compress(b"SIMPLE"), "is xz-compressed"),
    "book.csv": (b"PK\x03\x04", "is a zip archive or a spreadsheet"),
    "wide.csv": ("time,flux\n1,2".encode("utf-16"), "is neither FITS nor UTF-8"),
    "velocities.csv": (b"time,rv\n1,2", "is not a light curve (no time and flux"),
    "nameless.csv": (b"time,flux\n1,2", "does not say which star"),
    table_name(2): (table_bytes()[:-20], "line 2: has 4 cells"),
}


def test_each_bad_file_is_named_with_its_cause_and_the_others_go_on(rows_of, clean):
    files = {name: content for name, (content, _) in BAD_FILES.items()}
    table = table_bytes({}, {"ticid": 2}, {"ticid": 77})
    rows = rows_of(files | {table_name(): table, "good.fits": SPOC, "notes.txt": b"Tuesday", "plot.py": b"pass"})
    by_id = {row["tce_id"]: row for row in rows}
    assert by_id[clean["tce_id"]]["local_flux"] == clean["local_flux"]
    assert (by_id["2-1-S1"]["status"], by_id["77-1-S1"]["status"]) == ("unreadable", "no_light_curve")
    reasons = dict(row["reason"].split(": ", 1) for row in rows if row["status"] == "unreadable")
    assert reasons.keys() == BAD_FILES.keys()
    for name, (_, cause) in BAD_FILES.items():
        assert reasons[name].startswith(cause)


def test_a_path_with_nothing_there(tmp_path):
    with pytest.raises(TessvetError, match="holds no files"):
        make_plan([tmp_path])
    with pytest.raises(TessvetError, match="absent: no such file or folder"):
        make_plan([tmp_path / "absent"])
    with pytest.raises(TessvetError, match="holds no plan"):
        read_plan(str(tmp_path))


@pytest.mark.parametrize(
    ("name", "limit_bytes"),
    [
        (lc_name(), limits.MAX_LIGHT_CURVE_BYTES),
        (dv_name(), limits.MAX_FITS_BYTES),
        (dv_name(ending="dvr.xml"), limits.MAX_XML_BYTES),
        (table_name(), limits.MAX_TABLE_BYTES),
    ],
)
def test_a_file_past_its_limit_is_refused_unread(tmp_path, name, limit_bytes):
    (tmp_path / name).touch()
    os.truncate(tmp_path / name, limit_bytes + 1)
    tracemalloc.start()
    plan = make_plan([tmp_path])
    (row,) = pa.concat_tables(view_batches(plan, VIEW_RECIPES["paper"], plots=False)).to_pylist()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert row["reason"] == f"{name}: is over the limit of {limit_bytes // limits.MIB} MiB"
    assert peak_bytes < 20 * limits.MIB


def test_a_gzip_bomb_is_decompressed_no_further_than_the_limit(tmp_path):
    (tmp_path / "x.xml.gz").write_bytes(gzip.compress(bytes(limits.MIB)) * 10_000)
    tracemalloc.start()
    with pytest.raises(InputError, match="over the limit of 64 MiB when decompressed"):
        read_input(InputFile(str(tmp_path / "x.xml.gz"), "dvr_xml"))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 1.5 * limits.MAX_XML_BYTES


def test_shards_of_a_stored_plan_add_up_to_the_whole(tmp_path):
    short = spoc_columns(planet_curve(cadence_days=30 / 1440))
    for star in range(1, 9):
        (tmp_path / lc_name(tic_id=star)).write_bytes(light_curve_bytes(short, TICID=star))
    (tmp_path / table_name()).write_bytes(table_bytes(*({"ticid": star} for star in range(1, 12))))
    (tmp_path / "empty.fits").touch()
    store_plan(make_plan([tmp_path]), str(tmp_path / ".work"))
    plan = read_plan(str(tmp_path / ".work"))

    def rows(count):
        shards = (
            view_batches(plan, VIEW_RECIPES["paper"], plots=False, shard=s, shard_count=count) for s in range(count)
        )
        return repr(pa.concat_tables(batch for shard in shards for batch in shard).sort_by("tce_id").to_pylist())

    assert rows(1) == rows(7)
    assert [rows(7).count(f"'status': '{status}'") for status in ("ok", "no_light_curve", "unreadable")] == [8, 3, 1]
