"""The real TESS files, from folders to views."""

import re
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tessvet.stages.classify.find_inputs import find_inputs
from tessvet.stages.classify.make_views import view_batches
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.classify.read_star import read_star
from tessvet.stages.simulate import SimulationSettings, simulate_shard
from tessvet.transit_search.periodic import search
from tessvet.views.recipe import VIEW_RECIPES

pytestmark = pytest.mark.real_data


def views_of(plan, recipe="paper"):
    return pa.concat_tables(view_batches(plan, VIEW_RECIPES[recipe], plots=False)).to_pandas().set_index("tce_id")


@pytest.fixture(scope="module")
def plan(real_data):
    return make_plan([real_data / name for name in ("lc", "saved", "tables")], features=False)


@pytest.fixture(scope="module")
def views(plan, real_data):
    labels = pd.read_csv(real_data / "labels.csv").rename(columns={"sector": "first_sector"})
    return views_of(plan).reset_index().merge(labels, how="outer").set_index("tce_id")


def test_one_row_for_every_tce(views):
    assert (len(views), views.index.is_unique, views.label.notna().all()) == (39_835, True, True)
    assert views.status.replace("gaps", "ok").value_counts().to_dict() == {"no_light_curve": 39_835 - 178, "ok": 178}


def test_strong_planets_are_centred_with_their_floor_near_minus_one(views):
    local = np.stack(views.query("label == 'planet' and mes > 20 and status == 'ok'").local_flux)
    floors = local[:, 47:54].mean(axis=1)
    dips = -local[:, 30:71]
    centres = dips @ np.arange(-20, 21) / dips.sum(axis=1)
    good = (np.abs(floors + 1) < 0.15) & (np.abs(centres) < 1)
    assert len(good) > 80
    assert good.mean() >= 0.95


def test_the_dv_and_light_curve_routes_agree(real_data, views):
    stars = {int(re.search(r"\d{16}", path.name)[0]) for path in real_data.glob("dv/*_dvt.fits")}
    curves = [path for star in stars for path in real_data.glob(f"lc/*{star:016d}*")]
    by_dv = views_of(make_plan([*real_data.glob("dv/*_dvt.fits"), *curves]))
    assert (len(stars), set(by_dv.flux_source)) == (3, {"LC_DETREND"})
    for tce_id, dv in by_dv.iterrows():
        ours = views.loc[tce_id]
        assert ours.flux_source == "PDC"
        assert np.corrcoef(ours.local_flux, dv.local_flux)[0, 1] > 0.98
        assert ours.depth_ppm == pytest.approx(dv.depth_ppm, rel=0.05)
        assert ours.duration_hours == pytest.approx(dv.duration_hours, rel=0.05)
        assert ours.period_days == pytest.approx(dv.period_days, abs=3 * ours.period_err_days)


def test_every_file_is_read_or_is_said_to_be_something_else(real_data):
    """The TCE tables are read by the tests above, and by those of their layouts."""
    files = find_inputs([path for path in real_data.rglob("*") if path.is_file()])
    causes = {file.name: file.note for file in files if file.kind in ("other", "unreadable")}
    assert all(causes.values())
    read = 0
    for file in files:
        if file.kind in ("lc", "csv_lc", "dvt", "dvr_xml"):
            assert not read_star([file]).unreadable, file.name
            read += 1
    assert read == 291 + 57 + 581 + 15 + 5 + 7
    assert causes["kplr011442793-2010009091648_llc.fits"].startswith("is a Kepler file")
    assert "cut off in its data" in causes["tess2018206045859-s0001-0000000140659172-0120-s_lc.fits"]
    assert all("--known" in causes[path.name] for path in real_data.glob("known/*"))


def test_full_frame_files_see_what_the_2_minute_file_sees(real_data, tmp_path):
    """WASP-100 b, in TESS-SPOC files at three cadences and a QLP file."""
    (tmp_path / "mine.csv").write_text("tic,period,t0,duration_hours\n38846515,2.849381,1326.74488,3.8\n")
    paths = [*real_data.glob("lc/*s0001*38846515*"), *real_data.glob("other/hlsp_*")]
    spoc, *others = (views_of(make_plan([path], candidates=tmp_path / "mine.csv")).iloc[0] for path in paths)
    assert len(others) == 4
    for row in others:
        assert row.depth_ppm == pytest.approx(spoc.depth_ppm, rel=0.05)
        assert -0.1 < row.duration_hours - spoc.duration_hours < 0.35  # a 30-minute exposure widens the transit
        assert np.mean(row.local_flux[47:54]) == pytest.approx(-1, abs=0.15)


def test_the_search_seldom_fires_on_stars_with_no_known_signal(real_data):
    quiet = pd.read_csv(real_data / "index.csv").query("star == 'no_known_signal'").file
    fired = [any(search(read_star([file]).curves[0])) for file in find_inputs([real_data / name for name in quiet])]
    assert len(fired) == 181
    assert np.mean(fired) < 0.15  # 11 %; with white noise alone in the threshold, half of them


def test_injections_into_real_hosts(real_data, tmp_path):
    (hosts := tmp_path / "hosts").mkdir()
    for path in sorted(real_data.glob("lc/*-s0001-*"))[:10]:
        shutil.copy(path, hosts)
    (table,) = real_data.glob("tables/*-s0001_*")
    simulate_shard(str(tmp_path / "out"), SimulationSettings(stars=40, hosts=[str(hosts), str(table)], views=["paper"]))
    rows = pd.read_parquet(tmp_path / "out" / "views-paper.parquet")
    assert (set(rows.label), rows.host_tic_id.nunique()) == ({"planet", "binary", "background_binary", "noise"}, 10)
    assert np.median([view[47:54].mean() for view in rows.query("label == 'planet'").local_flux]) == pytest.approx(
        -1, abs=0.1
    )


def test_tglc_files_with_the_toi_list_as_candidates(real_data):
    (tois,) = real_data.glob("known/exofop_toi_2026*")
    rows = views_of(make_plan([*real_data.glob("later/hlsp_tglc*")], candidates=tois))
    listed_ppm = pd.read_csv(tois, dtype={"TOI": str}).set_index("TOI")["Depth (ppm)"]
    seen = rows[rows.light_curve_files.notna()].set_index("candidate_name")
    assert (len(rows), sorted(seen.index)) == (len(listed_ppm), ["TOI-1231.01", "TOI-2379.01"])
    for name, row in seen.iterrows():
        assert row.depth_ppm == pytest.approx(listed_ppm[name.removeprefix("TOI-")], rel=0.2)
