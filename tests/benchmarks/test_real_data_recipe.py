import sys

import pandas as pd
import pytest

import tessvet
from benchmarks.real_data import labels
from benchmarks.real_data.__main__ import main
from benchmarks.real_data.build import LISTS
from tests import curves
from tests.archive.releases import add_dv_files, archive  # noqa: F401

PLANET_HOST, BINARY, QUIET, ROTATOR, LEFT_OUT, FAINT = 11, 22, 33, 44, 55, 66
TOIS = f"""TIC ID,TOI,TFOPWG Disposition,Epoch (BJD),Period (days),Duration (hours),Stellar Radius (R_Sun)
{PLANET_HOST},101.01,KP,2458326.75,3.217,3,0.9
{PLANET_HOST},101.10,PC,2458330,9.0,3,0.9
{FAINT},102.01,PC,2458330,5.0,3,0.3
"""
BINARIES = f"tess_id,signal_id,bjd0,period\n{BINARY},1,1402.5,1.5\n{PLANET_HOST},1,1402.5,2.0\n"
TCES = [
    (PLANET_HOST, 1, 3.2, "planet"),
    (PLANET_HOST, 2, 3.217, "unclear"),
    (PLANET_HOST, 3, 9.05, "candidate"),
    (PLANET_HOST, 4, 2.0, "unclear"),
    (BINARY, 1, 0.75, "binary"),
    (BINARY, 2, 1.52, "unclear"),
    (ROTATOR, 1, 3.217, "unmatched"),
    (LEFT_OUT, 1, 3.217, None),
]
FILES = f"""folder,product,tic_id,first_sector,last_sector
tables,tce_table,,1,1
lc,lc,{PLANET_HOST},1,1
lc,lc,{QUIET},1,1
dv,dvt,{PLANET_HOST},1,1
saved,lc,{PLANET_HOST},1,1
sky/curves,lc,{PLANET_HOST},1,1
sky/curves,lc,{QUIET},1,1
sky/curves,lc,{ROTATOR},1,1
sky/curves,lc,{FAINT},1,1
"""
SKY = f"""tic_id,sector,origin,source,counted
{PLANET_HOST},,TOI-101.01,tglc,1
{PLANET_HOST},,TOI-101.10,tglc,0
{QUIET},1,box search,young,1
{ROTATOR},1,TCE,young,1
{FAINT},,TOI-102.01,tglc,1
"""


@pytest.fixture
def fetch(archive, tmp_path, monkeypatch):  # noqa: F811
    """Runs the command against an archive that has more than the lists ask for, and no light curve of one star."""
    archive.known |= {"toi": TOIS, "tess-ebs": BINARIES}
    rows = ({"ticid": tic_id, "tce_plnt_num": number, "tce_period": period} for tic_id, number, period, _ in TCES)
    (archive.folder / curves.table_name()).write_bytes(curves.table_bytes(*rows))
    columns = curves.spoc_columns(curves.planet_curve(cadence_days=10 / 1440))
    columns["PDCSAP_FLUX_ERR"] = 5e-4 * columns["PDCSAP_FLUX"]
    for tic_id in (PLANET_HOST, QUIET, ROTATOR, LEFT_OUT):
        (archive.folder / curves.lc_name(1, tic_id)).write_bytes(curves.light_curve_bytes(columns, TICID=tic_id))
    for pipeline_run in (106, 405):
        add_dv_files(archive.folder, 1, stars=[PLANET_HOST], pipeline_run=pipeline_run)
    (lists := tmp_path / "lists").mkdir()
    stars = f"{PLANET_HOST}\n{BINARY}\n{ROTATOR}\n"
    for name, text in {"files.csv": FILES, "sky.csv": SKY, "table_stars.txt": stars}.items():
        (lists / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["real_data", "data", "--archive", archive.url, "--lists", "lists"])
    return main


def test_one_command_fetches_the_listed_files_and_labels_them(fetch, tmp_path, capsys):
    assert fetch() == 0
    data = tmp_path / "data"
    assert capsys.readouterr().out == f"Not in the archive: lc of TIC {FAINT} in s0001-s0001, for sky/curves/\n"
    expected = [[tic_id, 1, number, label] for tic_id, number, _, label in TCES if label]
    assert pd.read_csv(data / "labels.csv").to_numpy().tolist() == expected
    assert len(labels.read_tces(data.glob("tables/*"))) == len(expected)
    index = pd.read_csv(data / "index.csv")[["tic_id", "star", "n_tce"]]
    assert index.to_numpy().tolist() == [[PLANET_HOST, "planet", 4], [QUIET, "no_known_signal", 0]]
    assert [path.name[-14:] for path in (data / "dv").iterdir()] == ["00405_dvt.fits"]

    signals = pd.read_csv(data / "sky/signals.csv")
    assert list(signals.label) == ["planet", "not_seen", "noise_peak", "unmatched"]
    assert list(signals.period_days) == pytest.approx([3.217, 9, 3.217, 3.217], rel=1e-3)
    assert (signals.epoch_btjd[0], signals.star_radius_rsun[0]) == (1326.75, 0.9)
    assert [path.name for path in (data / "saved").iterdir()] == [f"TIC{PLANET_HOST}_s0001.csv"]
    signals.iloc[:1, :5].to_csv("planet.csv", index=False)
    (row,) = tessvet.preprocess(data / "saved", candidates="planet.csv").to_pylist()
    assert row["status"] == "ok"


def test_a_second_run_fetches_only_what_failed_and_keeps_the_labels(fetch, archive, tmp_path, capsys):  # noqa: F811
    archive.misbehave(curves.lc_name(1, QUIET), 404)
    assert fetch() == 1
    assert curves.lc_name(1, QUIET) in capsys.readouterr().err
    first_labels = (tmp_path / "data/labels.csv").read_text()
    archive.behave()
    archive.downloads.clear()
    archive.known["toi"] = TOIS.replace("KP", "FP")
    assert fetch() == 0
    assert set(archive.downloads) == {curves.lc_name(1, QUIET)}
    assert (tmp_path / "data/labels.csv").read_text() == first_labels


def test_without_the_toi_list_no_labels_are_written(fetch, archive, tmp_path, capsys):  # noqa: F811
    archive.misbehave("download_toi", "error_page")
    assert fetch() == 1
    assert "exofop_toi" in capsys.readouterr().err
    assert not (tmp_path / "data/labels.csv").exists()


@pytest.mark.real_data
def test_the_rules_give_the_labels_of_the_published_figures(real_data):
    known = labels.read_tois(real_data), labels.read_binaries(real_data)
    tces = labels.label_tces(labels.read_tces(real_data.glob("tables/*.csv")), *known)
    published = pd.read_csv(real_data / "labels.csv").sort_values(["sector", "tic_id", "tce_number"], ignore_index=True)
    pd.testing.assert_frame_equal(tces[published.columns], published)
    index = pd.read_csv(real_data / "index.csv")
    pd.testing.assert_frame_equal(labels.index_light_curves(real_data, tces, *known), index)
    assert set(tces.tic_id) == set(map(int, (LISTS / "table_stars.txt").read_text().split()))
