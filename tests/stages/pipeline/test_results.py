"""What someone with only the KFP UI gets from a run."""

import csv
import json
import logging
import zipfile
from pathlib import Path

import pytest
from kfp import dsl

from tessvet import storage
from tessvet.stages.pipeline import sector, update
from tessvet.stages.pipeline.artifacts import CatalogueArtifacts
from tessvet.stages.pipeline.summaries import as_text
from tests.fixtures_sector import simulated_sector
from tests.stand_in_archive import StandInArchive


def artifacts_in(folder):
    folder.mkdir()
    return CatalogueArtifacts(*(dsl.Artifact(uri=str(folder / name)) for name in CatalogueArtifacts.__slots__))


def rows_of(artifacts):
    assert artifacts.catalogue.uri.endswith("/catalogue.csv")
    return list(csv.DictReader(Path(artifacts.catalogue.uri).read_text("utf-8-sig").splitlines()))


def listed_signals(rows, summary):
    return sorted(row["signal_id"] for row in rows if f"| {row['tce_id']} |" in summary)


def run_update(folder, store, archive):
    """The outcome, the artifacts, and the items of both loops."""
    values = {"store": str(store), "model": "bundled", "archive": archive.url, "first_sector": 1, "shard_count": 2}
    downloads = update.find_due_runs(update.check_form(values))
    for shard in downloads:
        update.download(shard)
    shards = update.match_files(downloads)
    for shard in shards:
        update.measure(shard)
    return update.publish(shards, artifacts := artifacts_in(folder)), artifacts, downloads + shards


@pytest.fixture(scope="module")
def mast(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mast")
    for number in range(1, 5):
        simulated_sector(folder, sector=number, stars=4, seed=3 + number, flight=True)
    return folder


def test_an_update_shows_its_new_candidates_and_offers_every_catalogue_then_says_nothing_is_new(mast, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    with StandInArchive(mast) as archive:
        outcome, shown, items = run_update(tmp_path / "first", tmp_path / "store", archive)
        idle_outcome, idle, idle_items = run_update(tmp_path / "second", tmp_path / "store", archive)
    assert (outcome, len(items)) == ("complete", 4)
    summary, rows = Path(shown.summary.uri).read_text(), rows_of(shown)
    new = {row["signal_id"] for row in rows if row["new_candidate"].lower() == "true"}
    assert new and sorted(new) == listed_signals(rows, summary)
    assert summary.index("## Sector 2: complete") < summary.index("## Sector 1: complete") and "{" not in summary
    assert {row["first_sector"] for row in rows} == {"1", "2", "3", "4"}
    assert (shown.counts.metadata["new_candidates"], shown.counts.metadata["tces"]) == (len(new), len(rows))
    reports = [path.read_bytes() for path in sorted((tmp_path / "store").rglob("report.html"))]
    assert Path(shown.report.uri).read_bytes() == reports[-1]
    assert zipfile.ZipFile(shown.files.uri).read("s0001-s0001/report.html") == reports[0]
    assert "Downloaded shard 1 of s0001-s0001, s0002-s0002" in caplog.text

    # An empty loop would show as running for ever.
    assert (idle_outcome, len(idle_items), idle.counts.metadata) == ("nothing_new", 2, {})
    assert "Every released sector from 1 on has its catalogue" in Path(idle.summary.uri).read_text()
    assert "Nothing to do: no search run is due" in caplog.text


def run_sector(folder, **values):
    """The catalogue's folder, the artifacts, and the last step's inputs."""
    form = sector.check_form({"store": str(folder / "store"), "model": "bundled", "shard_count": 1} | values)
    (shard,) = sector.list_files(form)
    sector.measure(shard)
    return sector.write_catalogue(form, [shard], shown := artifacts_in(folder / "shown")), shown, (form, [shard])


def test_a_search_needs_only_light_curves_and_accounts_for_its_stars(mast, tmp_path):
    curves = "\n".join(map(str, mast.glob("*-s0001-*_lc.fits")))
    _, shown, _ = run_sector(tmp_path, paths=curves, search=True, min_period_days=1.0, max_period_days=9.0)
    assert "Of 4 stars searched" in Path(shown.summary.uri).read_text()
    assert zipfile.ZipFile(shown.files.uri).read("catalogue/stars.csv").count(b"\n") == 5
    assert json.loads(zipfile.ZipFile(shown.files.uri).read("catalogue/summary.json"))["search"]["max_period_days"] == 9


def test_with_no_toi_list_nothing_is_said_to_be_new_or_not_new(mast, tmp_path):
    out, shown, last_inputs = run_sector(tmp_path, paths=str(mast))
    summary, rows = Path(shown.summary.uri).read_text(), rows_of(shown)
    likely = {row["signal_id"] for row in rows if row["tier"] in ("clean", "flagged")}
    assert likely and sorted(likely) == listed_signals(rows, summary)
    assert "there was no TOI list" in summary and "new candidate" not in summary and "earlier sector" not in summary
    assert shown.counts.metadata == {"likely_planets": len(likely), "tces": len(rows), "unreadable": 0}
    assert Path(shown.catalogue.uri).read_bytes() == storage.read_bytes(f"{out}/catalogue.csv")
    # A retry, after the work folder has gone.
    assert sector.write_catalogue(*last_inputs, again := artifacts_in(tmp_path / "again")) == out
    assert Path(again.summary.uri).read_text() == summary


def test_a_servers_words_stay_text():
    words = "<img src=x>\n# a | [b](http://c) _d_ e_f"
    assert as_text(words) == r"\<img src=x\> \# a \| \[b\](http\://c) \_d\_ e_f"
