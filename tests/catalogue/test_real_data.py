"""Real tables, lists and light curves, checked with astropy and NumPy alone."""

import csv
from collections import Counter, defaultdict

import astropy.units as u
import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from astropy.io import fits
from astropy.table import QTable

import tessvet
from tessvet.catalogue.columns import filled, numbers
from tessvet.catalogue.history.signal_ids import with_signals
from tessvet.catalogue.observing.best_ephemeris import as_measured
from tessvet.labels.known import match_known
from tessvet.stages.classify.cumulative import write_cumulative
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.classify.write_catalogue import read_known_lists, write_catalogue
from tessvet.stages.layout import Layout
from tessvet.stages.update.steps import run_update
from tests.catalogue.made_up import PROVENANCE
from tests.curves import TIC_ID, xml_bytes
from tests.stand_in_archive import StandInArchive

pytestmark = pytest.mark.real_data
NIGHT = "2027-03-31"
LISTS = {"toi": "exofop_toi_2026-07-02.csv", "tess-ebs": "hlsp_tess-ebs_tess_lcf-ffi_s0001-s0026_tess_v1.0_cat.csv"}


@pytest.fixture(scope="module")
def catalogue(real_data):
    """Of the tables of 34 sectors, unscored."""
    tces = make_plan([real_data / "tables"], features=False).tces
    known = [str(real_data / "known" / name) for name in LISTS.values()]
    return write_catalogue(tces, None, provenance=PROVENANCE, known=known, observing_date=NIGHT)[0]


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


def test_stars_in_no_list_match_only_objects_on_other_stars(labelled):
    assert {tce["known_state"] for tce in labelled["unmatched"]} == {"no_match", "matched_on_other_star"}


def test_companions_of_known_hosts_are_not_new(catalogue):
    companions = {98796342: "TOI-455.01", 198008002: "TOI-858.01", 196778101: "TOI-1458.01", 388076435: "TOI-6034.01"}
    rows = catalogue.filter(pc.field("tic_id").isin(list(companions))).to_pylist()
    assert {(row["tic_id"], row["known_id"]) for row in rows} == set(companions.items())


def test_shifted_epochs_hardly_ever_match_another_star(real_data, catalogue):
    unlisted = np.asarray(pc.is_null(catalogue["known_on_star"]))
    shift = np.random.default_rng(1).uniform(0.15, 0.35, len(catalogue)) * numbers(catalogue, "period_days")
    shifted = filled(catalogue, {"epoch_btjd": numbers(catalogue, "epoch_btjd") + unlisted * shift})
    matches = match_known(shifted, read_known_lists([str(real_data / "known" / name) for name in LISTS.values()]))
    assert np.asarray(matches["known_id"].is_valid())[unlisted].mean() < 0.003


def minutes_from_the_list(real_data, rows):
    """How far each row's next transit lies from the one that ExoFOP's list predicts."""
    with (real_data / "known" / LISTS["toi"]).open() as file:
        tois = {f"TOI-{toi['TOI']}": toi for toi in csv.DictReader(file)}
    misses = []
    for known_id, time_bjd in rows:
        if period := float(tois[known_id]["Period (days)"] or 0):
            since_days = time_bjd - float(tois[known_id]["Epoch (BJD)"])
            misses.append(1440 * abs((since_days + period / 2) % period - period / 2))
    return np.array(misses)


def test_confirmed_planets_transit_when_the_list_says(real_data, catalogue):
    confirmed = catalogue.filter(
        pc.field("known_disposition").isin(["CP", "KP"]) & (pc.field("known_state") == "matched")
    )
    rows = {row["known_id"]: row["next_transit_bjd_tdb"] for row in confirmed.to_pylist() if row["known_kind"] == "toi"}
    misses = minutes_from_the_list(real_data, rows.items())
    assert len(misses) > 500 and np.mean(misses < 15) >= 0.95


def test_three_sectors_in_a_store_give_a_transit_years_on_without_a_list(real_data, tmp_path):
    """WASP-100 b. The later sectors' tables are not at hand, so they repeat its row of sector 1 at their own epoch."""
    (table,) = real_data.glob("tables/*-s0001-s0001_*")
    lines = [line for line in table.read_text().splitlines() if line.startswith(("tceid", "00038846515-01"))]
    (row,) = csv.DictReader(lines)
    (tmp_path / "mast").mkdir()
    for sector, epoch_btjd in ((1, 1326.74), (61, 2965.13), (90, 3748.72)):
        (curve,) = real_data.glob(f"*/tess*-s{sector:04d}-0000000038846515-*_lc.fits")
        (tmp_path / "mast" / curve.name).symlink_to(curve)
        cells = row | {"sectors": f"s{sector:04d}", "tce_time0bt": str(epoch_btjd), "tce_ntoi": "1"}
        name = f"{curve.name[:17]}-s{sector:04d}-s{sector:04d}_dvr-tcestats.csv"
        (tmp_path / "mast" / name).write_text(f"{lines[0]}\n{','.join(cells.values())}\n")
        # A run is released once it has a DV file, even if that is of another star.
        (tmp_path / "mast" / name.replace("_dvr-tcestats.csv", f"-{TIC_ID:016d}-00001_dvr.xml")).write_bytes(
            xml_bytes()
        )
    with StandInArchive(tmp_path / "mast") as archive:
        archive.known.clear()
        for sector in (1, 61, 90):
            tessvet.classify(sector=sector, out=tmp_path / f"{sector}", store=tmp_path / "store", archive=archive.url)
    signals, _ = write_cumulative(Layout(str(tmp_path / "store")).history, str(tmp_path / "all"), observing_date=NIGHT)
    (planet,) = signals.to_pylist()
    assert (planet["known_id"], planet["ephemeris_source"].endswith("other_sectors")) == (None, True)
    assert minutes_from_the_list(real_data, [("TOI-106.01", planet["next_transit_bjd_tdb"])])[0] < 3


def test_a_toi_keeps_one_signal_id_over_the_sectors(labelled):
    tces = [tce for tce in labelled["planet"] + labelled["candidate"] if tce["known_state"] == "matched"]
    repeated = [toi for toi, count in Counter(tce["known_id"] for tce in tces).items() if count > 1]
    pairs = {(tce["known_id"], tce["signal_id"]) for tce in tces}
    id_counts = Counter(toi for toi, _ in pairs)
    assert sum(id_counts[toi] == 1 for toi in repeated) >= 0.98 * len(repeated) > 300
    assert len({signal_id for _, signal_id in pairs}) == len(pairs)


def test_a_rerun_changes_no_signal_id(catalogue):
    catalogue = as_measured(catalogue)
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
    assert len(planets) >= 8 and {"dv", "fit"} <= set(planets["run_ephemeris_source"])
    shifts = np.linspace(-1, 1, 201)
    for tce in planets:
        cadences = fits.getdata(real_data / "lc" / tce["light_curve_files"])
        cadences = cadences[(cadences["QUALITY"] == 0) & np.isfinite(cadences["PDCSAP_FLUX"])]
        period, since_epoch = tce["period_days"], (cadences["TIME"] + 2457000) * u.day - tce["epoch_bjd_tdb"]
        durations = np.asarray((((since_epoch + period / 2) % period - period / 2) / tce["duration_hours"]).to(u.one))
        levels = [cadences["PDCSAP_FLUX"][abs(durations - shift) < 0.5].mean(dtype=float) for shift in shifts]
        assert abs(shifts[np.argmin(levels)]) < 0.1, tce["tce_id"]
