from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.io import fits
from typer.testing import CliRunner

from tessvet.cli import app
from tessvet.errors import TessvetError, UsageError
from tessvet.labels.truth import label_from_truth
from tessvet.spoc.truth import read_truth
from tessvet.stages.classify.make_views import view_batches
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.simulate import SimulationSettings, simulate_shard
from tessvet.views.recipe import VIEW_RECIPES
from tests.curves import (
    CANDIDATES,
    TIC_ID,
    ephemeris_of,
    lc_name,
    light_curve_bytes,
    planet_curve,
    spoc_columns,
    table_bytes,
    table_name,
)

SETTINGS = SimulationSettings(stars=12, seed=3, sector=5)


def stored_rows(folder, name="default"):
    tables = [pq.read_table(path) for path in folder.rglob(f"views-{name}.parquet")]
    return pa.concat_tables(tables).sort_by("tce_id").to_pylist()


def simulated_rows(folder, settings, shard_count=1):
    for shard in range(shard_count):
        simulate_shard(str(folder), replace(settings, views=["default"]), shard, shard_count)
    return stored_rows(folder)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    result = CliRunner().invoke(app, ["simulate", "--stars=12", "--seed=3", "--sector=5", f"--out={folder}"])
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="module")
def direct(tmp_path_factory):
    return simulated_rows(tmp_path_factory.mktemp("direct"), SETTINGS)


def test_the_files_are_valid_fits_and_say_that_they_are_simulated(files):
    assert len(list(files.glob("*_lc.fits"))) == 12
    for path in files.glob("*.fits"):
        with fits.open(path) as hdus:
            hdus.verify("exception")
            assert (hdus[0].header["SIMDATA"], hdus[0].header["SECTOR"]) == (True, 5)


@pytest.mark.parametrize("left_out", ["_dvt.fits", "_lc.fits", "tcestats.csv"])
def test_the_ordinary_readers_give_the_views_and_labels_of_the_direct_route(files, direct, left_out):
    plan = make_plan([path for path in files.glob("tess*") if not path.name.endswith(left_out)])
    rows = pa.concat_tables(view_batches(plan, VIEW_RECIPES["default"], plots=False)).sort_by("tce_id").to_pylist()
    assert [row["tce_id"] for row in rows] == [row["tce_id"] for row in direct]
    truth = defaultdict(list)
    for path in files.glob("tsop301_*"):
        for tic_id, body in read_truth(path.read_bytes(), path.name):
            truth[tic_id].append(body)
    pairs = [(row, made) for row, made in zip(rows, direct, strict=True) if made["label"] != "noise"]
    assert len(pairs) > 5
    for row, made in pairs:
        label = label_from_truth(ephemeris_of(row), truth[row["tic_id"]], row["first_time_btjd"], row["last_time_btjd"])
        assert (label.fine_label, row["simulated"]) == (made["fine_label"], True)
        coarse = [np.convolve(r["local_flux"], np.ones(5)) for r in (row, made)]  # a refit moves noise between bins
        assert np.corrcoef(*coarse)[0, 1] > 0.85


def test_the_seed_alone_sets_the_data(tmp_path, direct):
    assert repr(simulated_rows(tmp_path / "a", SETTINGS, shard_count=4)) == repr(direct)
    other = simulated_rows(tmp_path / "b", replace(SETTINGS, seed=4, stars=4))
    for column in ("tic_id", "period_days"):
        assert {row[column] for row in other}.isdisjoint(row[column] for row in direct)


def test_a_rerun_changes_nothing_and_another_simulation_is_refused(files, direct):
    before = {path: path.stat().st_mtime_ns for path in files.iterdir()}
    assert simulate_shard(str(files), SETTINGS) == len(direct)
    with pytest.raises(TessvetError, match="already holds other files or another simulation"):
        simulate_shard(str(files), replace(SETTINGS, seed=4))
    assert before == {path: path.stat().st_mtime_ns for path in files.iterdir()}


@pytest.mark.parametrize("wrong", [{"stars": 0}, {"seed": -1}, {"sector": 241}, {"views": ["tiny"]}, {"varied": True}])
def test_settings_out_of_range(wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        replace(SETTINGS, **wrong)


def test_the_search_gives_every_class_and_its_own_mistakes(simulated_views):
    rows = stored_rows(simulated_views)
    assert (
        min(Counter(row["label"] for row in rows)[c] for c in ("planet", "binary", "background_binary", "noise")) >= 10
    )
    assert {"binary_secondary", "binary_at_p_over_2", "noise"} <= {row["fine_label"] for row in rows}
    assert min(row["mes"] for row in rows) >= 5.5
    offsets = {
        kind: [r["centroid_offset_arcsec"] for r in rows if r["label"] == kind]
        for kind in ("binary", "background_binary")
    }
    assert np.median(offsets["background_binary"]) > 5 * np.median(offsets["binary"])


@pytest.mark.parametrize(
    "masked_by", ["table", "table, renamed file", "another sector's table", "known list", "candidates"]
)
def test_injections_name_their_host_and_never_show_its_own_planet(tmp_path, masked_by):
    (hosts := tmp_path / "hosts").mkdir()
    name = "my star.fits" if "renamed" in masked_by else lc_name()
    (hosts / name).write_bytes(light_curve_bytes(spoc_columns(planet_curve(depth=0.02))))
    known, candidates = [], None
    if masked_by.startswith("table"):
        (hosts / table_name()).write_bytes(table_bytes())
    elif masked_by == "another sector's table":  # whose period misses these transits by a whole duration
        (hosts / table_name(13)).write_bytes(table_bytes({"tce_period": 3.2183, "tce_time0bt": 1326.75 + 103 * 3.217}))
    elif masked_by == "candidates":
        Path(candidates := str(tmp_path / "own.csv")).write_text(CANDIDATES)
    else:
        known.append(str(tmp_path / "tois.csv"))
        header = "TIC ID,TOI,TFOPWG Disposition,Period (days),Epoch (BJD),Duration (hours)"
        (tmp_path / "tois.csv").write_text(f"{header}\n{TIC_ID},101.01,CP,3.217,2458326.75,3\n")
    settings = SimulationSettings(stars=8, hosts=[str(hosts)], known=known, weak_peaks=True, candidates=candidates)
    rows = simulated_rows(tmp_path / "out", settings)
    assert len({row["tic_id"] for row in rows} - {TIC_ID}) >= 7
    assert {(row["host_tic_id"], row["simulated"]) for row in rows} == {(TIC_ID, True)}
    assert len({row["label"] for row in rows}) > 1
    assert not [row for row in rows if row["fine_label"] == "noise" and (row["depth_ppm"] or 0) > 10_000]


def test_hosts_that_are_no_use_are_reported(tmp_path, caplog):
    (tmp_path / table_name()).write_bytes(table_bytes({"tce_duration": 40}))
    settings = SimulationSettings(stars=2, hosts=[str(tmp_path)])
    with pytest.raises(TessvetError, match="no light curve was found"):
        simulate_shard(str(tmp_path / ".a"), settings)
    (tmp_path / lc_name()).write_bytes(light_curve_bytes(spoc_columns(planet_curve())))
    assert simulate_shard(str(tmp_path / ".b"), settings) == 0
    assert "2 of 2 stars were not made" in caplog.text


def test_varied_stars_are_stored_with_views_and_labels(tmp_path):
    rows = simulated_rows(tmp_path, SimulationSettings(stars=25, views=["default"], varied=True))
    assert {"planet", "noise"} <= {row["label"] for row in rows}
    assert all(row["scalars"] and row["simulated"] for row in rows)
    assert max(row["last_time_btjd"] - row["first_time_btjd"] for row in rows) > 365
