"""Real tables, lists and light curves, checked with astropy and NumPy alone."""

import csv
from collections import Counter, defaultdict

import astropy.units as u
import numpy as np
import pyarrow.parquet as pq
import pytest
from astropy.io import fits
from astropy.table import QTable

import tessvet
from tessvet.catalogue.columns import filled
from tessvet.catalogue.history.signal_ids import with_signals
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.classify.write_catalogue import write_catalogue
from tessvet.stages.update.steps import run_update
from tests.catalogue.made_up import PROVENANCE
from tests.stand_in_archive import StandInArchive

pytestmark = pytest.mark.real_data
LISTS = {"toi": "exofop_toi_2026-07-02.csv", "tess-ebs": "hlsp_tess-ebs_tess_lcf-ffi_s0001-s0026_tess_v1.0_cat.csv"}


@pytest.fixture(scope="module")
def catalogue(real_data):
    """Of the tables of 34 sectors, unscored."""
    tces = make_plan([real_data / "tables"], features=False).tces
    known = [str(real_data / "known" / name) for name in LISTS.values()]
    return write_catalogue(tces, None, provenance=PROVENANCE, known=known)[0]


@pytest.fixture(scope="module")
def labelled(real_data, catalogue):
    with (real_data / "labels.csv").open() as file:
        labels = {f"{row['tic_id']}-{row['tce_number']}-S{row['sector']}": row["label"] for row in csv.DictReader(file)}
    rows = defaultdict(list)
    for tce in catalogue.select(["tce_id", "signal_id", "known_id", "known_state"]).to_pylist():
        rows[labels[tce["tce_id"]]].append(tce)
    return rows


@pytest.fixture(scope="module")
def sector_1(real_data, tmp_path_factory):
    """A folder with a `store` that was updated, and the `out` of classifying the sector, from real files."""
    folder = tmp_path_factory.mktemp("sector-1")
    (folder / "mast").mkdir()
    for part in ("tables", "lc", "dv"):
        for path in real_data.glob(f"{part}/tess*-s0001-*"):
            (folder / "mast" / path.name).symlink_to(path)
    with StandInArchive(folder / "mast") as archive:
        archive.known |= {kind: (real_data / "known" / name).read_text() for kind, name in LISTS.items()}
        assert run_update(str(folder / "store"), archive=archive.url).outcome == "complete"
        tessvet.classify(sector=1, out=folder / "out", store=folder / "store", archive=archive.url)
    return folder


@pytest.mark.parametrize(("label", "in_phase"), [("planet", 0.99), ("candidate", 0.98), ("false_positive", 0.9)])
def test_labelled_tces_get_their_toi(labelled, label, in_phase):
    tois = [tce for tce in labelled[label] if (tce["known_id"] or "").startswith("TOI-")]
    assert len(tois) >= 0.97 * len(labelled[label]) > 500
    # The labels go by period alone, so only this share shows that epochs are read and carried rightly.
    assert sum(tce["known_state"] == "matched" for tce in tois) >= in_phase * len(tois)


def test_stars_in_no_list_match_nothing(labelled):
    assert {tce["known_state"] for tce in labelled["unmatched"]} == {"no_match"}


def test_a_toi_keeps_one_signal_id_over_the_sectors(labelled):
    tces = [tce for tce in labelled["planet"] + labelled["candidate"] if tce["known_state"] == "matched"]
    repeated = [toi for toi, count in Counter(tce["known_id"] for tce in tces).items() if count > 1]
    pairs = {(tce["known_id"], tce["signal_id"]) for tce in tces}
    id_counts = Counter(toi for toi, _ in pairs)
    assert sum(id_counts[toi] == 1 for toi in repeated) >= 0.98 * len(repeated) > 300
    assert len({signal_id for _, signal_id in pairs}) == len(pairs)


def test_a_rerun_changes_no_signal_id(catalogue):
    unnamed = filled(catalogue, {"signal_id": [None] * len(catalogue)})
    again = with_signals(unnamed, other_runs=catalogue.slice(0, 0), superseded=catalogue)
    assert again["signal_id"].equals(catalogue["signal_id"])


def test_an_update_and_a_classified_sector_agree(sector_1):
    (updated,) = sector_1.glob("store/catalogues/s0001-s0001/*/catalogue.parquet")
    classified = pq.read_table(sector_1 / "out/catalogue.parquet")
    assert pq.read_table(updated).equals(classified)
    assert len(classified) > 1000 and classified["p_planet"].null_count == 0


def test_folding_on_the_exported_ephemeris_centres_the_dip(real_data, sector_1):
    exported = QTable.read(sector_1 / "out/catalogue.ecsv")
    confirmed = np.isin(exported["known_disposition"].filled(""), ["CP", "KP"])
    planets = exported[confirmed & ~exported["light_curve_files"].mask & (exported["mes"] > 15)]
    assert len(planets) >= 8 and set(planets["ephemeris_source"]) == {"dv", "fit"}
    shifts = np.linspace(-1, 1, 201)
    for tce in planets:
        cadences = fits.getdata(real_data / "lc" / tce["light_curve_files"])
        cadences = cadences[(cadences["QUALITY"] == 0) & np.isfinite(cadences["PDCSAP_FLUX"])]
        period, since_epoch = tce["period_days"], (cadences["TIME"] + 2457000) * u.day - tce["epoch_bjd_tdb"]
        durations = np.asarray((((since_epoch + period / 2) % period - period / 2) / tce["duration_hours"]).to(u.one))
        levels = [cadences["PDCSAP_FLUX"][abs(durations - shift) < 0.5].mean(dtype=float) for shift in shifts]
        assert abs(shifts[np.argmin(levels)]) < 0.1, tce["tce_id"]
