import numpy as np
import pytest
from typer.testing import CliRunner

from tessvet import TessvetError, plot_candidate
from tessvet.cli import app
from tessvet.stages.classify.plot import with_plots
from tessvet.stages.classify.write_catalogue import write_catalogue
from tests.catalogue.made_up import PROVENANCE, catalogued, scored, series, tce, toi_list


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    better = [tce(2000 + index, period_days=4 + index / 9, epoch_btjd=1327.3, ra_deg=None) for index in range(300)]
    planet = tce(p_planet=0.6, period_err_days=1e-4, epoch_err_days=1e-3, model=r"$\frac$", **series(7))
    known = toi_list(store, "1001,101.01,CP,2458326.0,,3.0,,2.4,")
    catalogued(planet, *better, out=store / "out", known=known, history=str(store / "history"))
    return store


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.mark.parametrize(
    "name", ["1001-1-S1", "1001-1-s0001", "00000001001-01", "1001-P3.000-T1326.00", "toi 0101.01", "TIC 1001", 1001]
)
def test_the_figure_shows_that_candidates_data(store, name):
    panels = {axes.get_title("left"): axes for axes in plot_candidate(store / "out", name).axes}
    hours, ppm = panels["Transit"].lines[0].get_data()
    assert np.array_equal(ppm, series(7)["plot_local_ppm"])
    assert (hours[30], hours[-1]) == pytest.approx((0, 6 - 6 / 61))
    assert (len(panels), len(panels["Single transits"].lines)) == (11, 3)


def test_the_table_that_classify_returns_can_be_drawn_also_when_filtered(store):
    rows = scored(tce(5, p_planet=0.6, **series(5)), tce(6, period_days=4.0, **series(6)), tce(7, period_days=5.0))
    catalogue = with_plots(write_catalogue(rows, None, provenance=PROVENANCE)[0], rows)
    [transit] = (axes for axes in plot_candidate(catalogue[2:], 5).axes if axes.get_title("left") == "Transit")
    assert np.array_equal(transit.lines[0].get_ydata(), series(5)["plot_local_ppm"])
    with pytest.raises(TessvetError, match="has no light curve"):
        plot_candidate(catalogue, 7)
    with pytest.raises(TessvetError, match="the Arrow table that `classify` returned"):
        plot_candidate(catalogue.to_pandas(), 5)


@pytest.mark.parametrize(("name", "magic"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF")])
def test_plot_replaces_only_its_own_files(store, tmp_path, name, magic):
    for _ in range(2):
        assert run("plot", store / "out", "1001-1-S1", "--out", tmp_path / name).exit_code == 0
    assert (tmp_path / name).read_bytes().startswith(magic)
    (tmp_path / name).write_bytes(magic)
    with pytest.raises(TessvetError, match="not as tessvet wrote it"):
        plot_candidate(store / "out", 1001, tmp_path / name)


@pytest.mark.parametrize(
    ("folder", "name", "out", "cause"),
    [
        ("out", "9", None, "no TCE, signal, known object or star called '9'"),
        ("out", "2000", None, "has no light curve"),
        ("out", "1001", "a.jpg", "must end in"),
        ("history", "1001", None, "has no catalogue"),
    ],
)
def test_what_cannot_be_plotted_says_why(store, folder, name, out, cause):
    with pytest.raises(TessvetError, match=cause):
        plot_candidate(store / folder, name, out and store / out)


def test_targets_gives_the_timing_error_and_counts_what_has_no_position(store, tmp_path):
    result = run("targets", store / "out", "--date", "2020-07-26", "--out", tmp_path / "tapir.csv")
    [line] = [line for line in result.stdout.splitlines() if line.startswith("1001-1-S1")]
    assert line.split()[-2:] == ["2459058.0000", "35.2"]
    assert "300 targets are left out" in result.stderr
    assert "timing 35 min on 2020-07-26" in (tmp_path / "tapir.csv").read_text()
    assert "1001-1-S1" not in run("targets", store / "out", "--new").stdout


def test_cumulative_command(store, tmp_path):
    assert run("cumulative", "--store", store, "--out", tmp_path).stdout.startswith("301 signals")
    assert (tmp_path / "report.html").exists()
