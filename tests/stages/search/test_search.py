import json

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from tessvet import storage
from tessvet.cli import search as command
from tessvet.core.ephemeris import Ephemeris
from tessvet.errors import TessvetError, UsageError
from tessvet.stages.classify.pipeline_steps import begin_sector, finish_sector, run_shard
from tessvet.stages.search import shards, stars
from tessvet.stages.search.steps import search
from tests.curves import PLANET, csv_bytes, dv_bytes, light_curve_bytes, planet_curve, spoc_columns

PLANET_HOST, QUIET, SHORT, BROKEN, SINGLE, PAIR = range(1, 7)


def write(folder, tic_id, curve):
    folder.mkdir(exist_ok=True)
    path = folder / f"TIC{tic_id}_s{curve.sectors[0]:04d}.csv"
    path.write_bytes(csv_bytes({"time": curve.time_btjd, "flux": 1 + curve.flux}))
    return path


def run(*arguments):
    app = typer.Typer()
    app.command()(command.search)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def curves(tmp_path_factory):
    folder = tmp_path_factory.mktemp("curves")
    (folder / "host.fits").write_bytes(light_curve_bytes(spoc_columns(planet_curve(depth=0.002)), TICID=PLANET_HOST))
    write(folder, PLANET_HOST, planet_curve(depth=0.002, sector=2))
    write(folder, QUIET, planet_curve(depth=0))
    write(folder, SHORT, planet_curve().where(lambda time_btjd: time_btjd < 1326))
    (folder / f"TIC{BROKEN}_s0001.fits").write_bytes(b"SIMPLE  = cut off")
    write(folder, SINGLE, planet_curve(Ephemeris(100, 1330, 0.2)))
    write(folder, PAIR, planet_curve(Ephemeris(16, 1330.5, 0.2)))
    return folder


def test_the_command_scores_what_it_finds_and_accounts_for_every_star(curves, tmp_path):
    toi = "TIC ID,TOI,TFOPWG Disposition,Period (days),Epoch (BJD),Duration (hours)\n1,101.01,KP,3.217,2458326.75,3\n"
    (tmp_path / "toi.csv").write_text(toi)
    result = run(curves, "--out", out := tmp_path / "out", "--known", tmp_path / "toi.csv")
    assert result.exit_code == 3
    assert "3 with a signal, 1 with none, 1 with too little data, 1 unreadable" in result.output

    rows = pd.read_parquet(out / "catalogue.parquet").set_index("tic_id")
    planet = rows.loc[PLANET_HOST]
    assert (planet.predicted_class, planet.known_id, planet.sectors_observed) == ("planet", "TOI-101.01", "1 2")
    assert planet.period_days == pytest.approx(PLANET.period_days, abs=3e-4)
    assert pd.isna(rows.period_days[SINGLE])
    assert rows.epoch_btjd[SINGLE] == pytest.approx(1330, abs=0.01)
    assert rows.p_planet[SINGLE] > 0
    assert list(map(float, rows.allowed_periods_days[PAIR].split())) == pytest.approx([16, 8], abs=0.01)
    assert rows.status[BROKEN] == "unreadable"

    account = pd.read_csv(out / "stars.csv").set_index("tic_id")
    assert list(account.outcome) == ["with_signal", "no_signal", "too_little_data", "unreadable", *["with_signal"] * 2]
    assert 3 < account.significance[QUIET] < 6.3
    note = json.loads((out / "summary.json").read_text())["search"]
    assert (note["stars"], note["with_signal"], note["no_signal"]) == (6, 3, 1)
    assert (out / "report.html").exists()


def test_a_search_that_finds_nothing_succeeds(curves, tmp_path):
    result = run(curves / "host.fits", "--out", tmp_path, "--max-period", 1.2)
    assert result.exit_code == 0
    assert pd.read_csv(tmp_path / "catalogue.csv").empty
    assert list(pd.read_csv(tmp_path / "stars.csv").outcome) == ["no_signal"]


def test_a_search_that_could_search_nothing_fails(curves, tmp_path):
    assert run(curves / f"TIC{SHORT}_s0001.csv", "--out", tmp_path).exit_code == 1
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "log.md").write_text("cloudy")
    with pytest.raises(TessvetError, match="found no light curves"):
        search(tmp_path / "notes")


def test_a_dv_time_series_is_searched_for_its_flux_and_not_its_tces(tmp_path):
    (tmp_path / "star_dvt.fits").write_bytes(dv_bytes(planet_curve(), {"TPERIOD": 9.9}))
    assert search(tmp_path)["period_days"].to_pylist() == pytest.approx([PLANET.period_days], abs=1e-3)


def begin(store, curves, **more):
    arguments = {"candidates": "", "known": [], "out": "", "model": "bundled", "shard_count": 2, "search": True}
    return begin_sector(store, [str(curves)], **arguments | more)


def test_a_killed_shard_goes_on_and_the_shards_give_what_one_process_does(curves, tmp_path, monkeypatch):
    monkeypatch.setattr(stars, "FILES_PER_BATCH", 1)
    monkeypatch.setattr(stars, "MIN_BATCHES_FOR_WORKERS", 99)
    monkeypatch.setattr(shards, "BATCHES_PER_PART", 1)
    read, read_star = [], stars.read_star

    def dying_at_the_third(files):
        read.append(files[0].tic_id)
        if len(read) == 3:
            raise KeyboardInterrupt
        return read_star(files)

    monkeypatch.setattr(stars, "read_star", dying_at_the_third)
    work, out, model, _ = begin(store := str(tmp_path / "store"), curves)
    with pytest.raises(KeyboardInterrupt):
        run_shard(store, work, 0, 2, model=model)
    with pytest.raises(TessvetError, match=r"shard 0 .* did not finish"):
        finish_sector(store, work, known=[], out=out, model=model, shard_count=2)
    for shard in (0, 1, 0):
        run_shard(store, work, shard, 2, model=model)
    assert sorted(read) == sorted([*range(1, 7), read[2]])
    for _ in range(2):
        assert finish_sector(store, work, known=[], out=out, model=model, shard_count=2).search.stars == 6

    search(curves, out=tmp_path / "whole")
    assert storage.read_bytes(f"{out}/stars.csv") == (tmp_path / "whole" / "stars.csv").read_bytes()
    ours, whole = (pd.read_parquet(f"{folder}/catalogue.parquet") for folder in (out, tmp_path / "whole"))
    pd.testing.assert_frame_equal(
        ours[["tce_id", "period_days", "p_planet"]], whole[["tce_id", "period_days", "p_planet"]]
    )


@pytest.mark.parametrize(
    "wrong", [{"candidates": "mine.csv"}, {"search": False, "max_period_days": 9.0}, {"search_threshold": 1.0}]
)
def test_the_pipeline_refuses_settings_that_it_would_not_use(curves, tmp_path, wrong):
    with pytest.raises(UsageError):
        begin(str(tmp_path), curves, **wrong)
