"""Whole updates against the stand-in archive, with the real stages and a small model."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tessvet import storage
from tessvet.errors import TessvetError
from tessvet.spoc.names import SearchRun
from tessvet.stages.classify.cumulative import write_cumulative
from tessvet.stages.classify.steps import classify
from tessvet.stages.fetch import fetch_run
from tessvet.stages.layout import Layout
from tessvet.stages.records import UpdateSummary
from tessvet.stages.update import retention, steps
from tests.archive import releases
from tests.fixtures import simulated_sector
from tests.servers import free_ports
from tests.stand_in_archive import DOWNLOAD, ERROR_PAGE
from tests.test_storage import reconnect

archive, store = releases.archive, releases.store
COMPARED = ["tce_id", "status", "evidence", "period_days", "dv_file", "light_curve_files"]
# The command, killed at the moment when it would make a file with a certain path visible.
KILLED_UPDATE = """
import os, re, signal, sys
from tessvet.cli import main
path_pattern = sys.argv.pop(1)
def kill(event, arguments):
    if event == "os.rename" and re.search(path_pattern, str(arguments[1])):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
main()
"""


@pytest.fixture(scope="module")
def sectors(tmp_path_factory):
    folders = {sector: tmp_path_factory.mktemp(f"sector{sector}") for sector in (9, 10)}
    for sector, folder in folders.items():
        simulated_sector(folder, sector=sector, stars=4, seed=sector, flight=True)
    return folders


@pytest.fixture
def release(archive, sectors):
    """Puts a sector on the archive, and returns its files by kind."""

    def copy(sector):
        paths = [Path(shutil.copy(path, archive.folder)) for path in sorted(sectors[sector].rglob("tess*"))]
        kinds = {"table": "tcestats.csv", "dvt": "_dvt.fits"}
        files = {kind: [path for path in paths if path.name.endswith(ending)] for kind, ending in kinds.items()}
        hosts = [path.name.split("-")[3] for path in files["dvt"]]
        return files | {"lc": [path for path in paths if "_lc" in path.name and path.name.split("-")[2] in hosts]}

    return copy


@pytest.fixture
def settings(archive, tiny_model):
    return {"archive": archive.url, "model": str(tiny_model), "attempts": 3}


@pytest.fixture(scope="module")
def expected(sectors, tiny_model, tmp_path_factory):
    """What `classify` makes of each sector's own folder."""
    scratch = str(tmp_path_factory.mktemp("unused-store"))
    return {sector: classify(str(folder), model=str(tiny_model), store=scratch) for sector, folder in sectors.items()}


def current(store, sector):
    run = SearchRun(sector, sector)
    return Layout(store).catalogue(run, storage.read_json(Layout(store).pointer(run))["catalogue"])


def assert_is_right(store, sector, expected):
    found = storage.read_table(f"{current(store, sector)}/catalogue.parquet").sort_by("tce_id")
    wanted = expected[sector].sort_by("tce_id")
    assert len(wanted) > 1 and wanted["p_planet"].null_count == 0
    assert found.select(COMPARED).to_pylist() == wanted.select(COMPARED).to_pylist()
    assert found["p_planet"].to_pylist() == pytest.approx(wanted["p_planet"].to_pylist(), abs=1e-4)


def assert_only_true_copies(store, archive):
    stored = storage.list_files(f"{store}/flight/dv") + storage.list_files(f"{store}/flight/light-curves")
    assert stored
    for file in stored:
        assert storage.read_bytes(file.uri) == (archive.folder / storage.basename(file.uri)).read_bytes()


def cumulative(store):
    return write_cumulative(Layout(store).history, f"{store}-cumulative")[0]


def outcomes(summary):
    return summary.outcome, {int(run[1:5]): result.outcome for run, result in summary.runs.items()}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*")}


def run_steps(store, begun):
    for shard in begun.fetch_shards:
        steps.fetch_shard(store, begun.update_id, int(shard))
    steps.plan_update(store, begun.update_id)
    for shard in begun.shards:
        steps.preprocess_update_shard(store, begun.update_id, int(shard))


def test_each_update_writes_only_what_is_new(archive, store, release, settings, expected):
    releases.add_sector(archive.folder, 8)
    release(9)
    assert outcomes(steps.run_update(store, **settings)) == ("complete", {9: "complete"})
    first = contents(current(store, 9))
    assert outcomes(steps.run_update(store, **settings)) == ("nothing_new", {})
    release(10)
    summary = steps.run_update(store, **settings)
    assert outcomes(summary) == ("complete", {10: "complete"})
    for sector in (9, 10):
        assert_is_right(store, sector, expected)
    assert contents(current(store, 9)) == first
    assert max(archive.downloads.values()) == 1
    assert storage.read_json(f"{store}/updates/summary.json") == storage.as_json(summary)
    written = storage.read_json(f"{current(store, 10)}/summary.json")
    assert written["status"] == "complete"
    assert [known["date"] for known in written["known_lists"]] == [summary.finished[:10]] * 3
    assert not storage.list_files(f"{store}/scratch")


def test_many_faults_at_once_end_in_the_right_catalogue(archive, store, release, settings, expected):
    files = release(9)
    old_run = files["dvt"][0].name[:-14].replace(files["dvt"][0].name[:17], "tess2099000000000") + "00000_dvt.fits"
    (archive.folder / old_run).write_bytes(files["dvt"][1].read_bytes())
    archive.extra_script_lines = [f"curl -C - -L -o ../{files['lc'][0].name} {DOWNLOAD}{old_run}"]
    storage.write_bytes(f"{store}/flight/light-curves/s0009/{files['lc'][0].name}", ERROR_PAGE)
    for path_part, faults in {
        files["lc"][0].name: (429, 502),
        files["lc"][1].name: ("stall", "cut"),
        files["dvt"][0].name: ("error_page", "cut_unannounced"),
        files["dvt"][1].name: ("drop", "redirect"),
        "download_toi": (502, 502),
    }.items():
        for fault in faults:
            archive.misbehave(path_part, fault, times=1)
    summary = steps.run_update(store, **settings, timeout_seconds=2)
    assert outcomes(summary) == ("complete", {9: "complete"})
    assert "toi list could not be fetched" in summary.notes[0]
    assert_is_right(store, 9, expected)
    assert_only_true_copies(store, archive)


def test_sectors_9_99_100_and_1751(archive, store, settings):
    tce_ids = {}
    for sector in (9, 99, 100, 1751):
        rows = simulated_sector(archive.folder / str(sector), sector=sector, stars=1, seed=9, flight=True)
        tce_ids[sector] = sorted(f"{row['tic_id']}-{row['tce_number']}-S{sector}" for row in rows)
        (table,) = (archive.folder / str(sector)).rglob("*tcestats.csv")
        table.rename(table.with_name(f"tess{releases.stamp(sector)}{table.name[17:]}"))
    assert outcomes(steps.run_update(store, **settings)) == ("complete", {100: "complete"})
    assert outcomes(steps.run_update(store, **settings, since=9)) == (
        "complete",
        dict.fromkeys((9, 99, 1751), "complete"),
    )
    for sector, wanted in tce_ids.items():
        found = pq.read_table(f"{current(store, sector)}/catalogue.parquet")
        assert (sorted(found["tce_id"].to_pylist()), found["p_planet"].null_count) == (wanted, 0)
        assert set(found["sectors_observed"].to_pylist()) == {str(sector)}


def test_a_partial_run_is_taken_up_and_a_file_given_up_can_still_come(archive, store, release, settings, expected):
    late, never = release(9)["lc"][0].name, release(10)["dvt"][0].name
    archive.misbehave(late, 502, times=3)
    archive.misbehave(never, 404)
    assert outcomes(steps.run_update(store, **settings, since=9)) == ("partial", {9: "partial", 10: "partial"})
    partial = current(store, 9)
    assert len(pq.read_table(f"{partial}/catalogue.parquet")) == len(expected[9])
    assert outcomes(steps.run_update(store, **settings)) == ("partial", {9: "complete", 10: "partial"})
    assert outcomes(steps.run_update(store, **settings)) == ("partial", {10: "partial"})
    releases.let_days_pass(store, 10, 3)
    assert outcomes(steps.run_update(store, **settings)) == ("complete", {10: "complete"})
    assert outcomes(steps.run_update(store, **settings)) == ("nothing_new", {})
    assert_is_right(store, 9, expected)
    assert storage.read_json(f"{partial}/summary.json")["status"] == "partial"
    assert storage.read_json(f"{current(store, 10)}/summary.json")["missing_files"][never]["tries"] == 4
    archive.behave()
    assert outcomes(steps.run_update(store, **settings)) == ("complete", {10: "complete"})
    assert_is_right(store, 10, expected)
    assert outcomes(steps.run_update(store, **settings)) == ("nothing_new", {})
    assert max(archive.downloads.values()) == 1


def test_a_replaced_table_gets_a_new_catalogue_and_the_old_one_stays(archive, store, release, settings, expected):
    files = release(9)
    (table,), dropped = files["table"], int(files["dvt"][0].name.split("-")[3])
    steps.run_update(store, **settings)
    old_folder = current(store, 9)
    old = contents(old_folder)
    table.write_text("".join(line for line in table.read_text().splitlines(True) if str(dropped) not in line))
    assert outcomes(steps.run_update(store, **settings)) == ("complete", {9: "complete"})
    stars = set(pq.read_table(f"{current(store, 9)}/catalogue.parquet")["tic_id"].to_pylist())
    assert stars == set(expected[9]["tic_id"].to_pylist()) - {dropped}
    assert contents(old_folder) == old
    assert set(cumulative(store)["tic_id"].to_pylist()) == stars


def test_one_bad_sector_does_not_stop_the_next(archive, store, release, settings, expected):
    release(9), release(10)
    archive.misbehave("-s0009-0", 404)
    summary = steps.run_update(store, **settings, since=9)
    assert outcomes(summary) == ("failed", {9: "failed", 10: "complete"})
    assert "could be fetched" in summary.runs["s0009-s0009"].reason
    assert storage.list_names(f"{store}/catalogues") == ["s0010-s0010"]
    assert_is_right(store, 10, expected)


def test_a_run_whose_light_curves_all_lack_their_flux_fails(archive, store, settings):
    table = archive.folder / releases.add_table(archive.folder, 9, stars=range(1, 25))
    table.write_text(table.read_text().replace("time0bt", "time0bt,tce_duration").replace("1400.5", "1400.5,2"))
    releases.add_light_curves(archive.folder, 9, range(1, 25))
    releases.add_dv_files(archive.folder, 9, stars=[99])
    result = steps.run_update(store, **settings).runs["s0009-s0009"]
    assert (result.outcome, result.reason.startswith("blank for nearly every TCE")) == ("failed", True)
    assert not storage.list_files(f"{store}/catalogues")


def test_steps_can_be_sharded_and_repeated(archive, store, release, settings, expected):
    release(9), release(10)
    begun = steps.begin_update(store, **settings, since=9, shard_count=3, connections=2)
    assert (begun.due_count, begun.fetch_shards, begun.shards) == (2, ["0", "1"], ["0", "1", "2"])
    for _ in range(2):
        run_steps(store, begun)
    for _ in range(2):
        assert outcomes(steps.finish_update(store, begun.update_id)) == ("complete", {9: "complete", 10: "complete"})
    for sector in (9, 10):
        assert_is_right(store, sector, expected)


@pytest.mark.parametrize("step", ["fetch", "preprocess"])
def test_a_shard_that_never_ran_gives_no_catalogue(store, release, settings, step):
    release(9)
    begun = steps.begin_update(store, **settings, shard_count=2)
    run_steps(store, begun._replace(**{"fetch_shards" if step == "fetch" else "shards": ["0"]}))
    assert outcomes(steps.finish_update(store, begun.update_id)) == ("failed", {9: "failed"})
    assert not storage.list_files(f"{store}/catalogues")


def test_overlapping_updates_publish_one_whole_catalogue(archive, store, release, settings, expected):
    light_curve = release(9)["lc"][0].name
    first, second = (steps.begin_update(store, **settings, shard_count=count) for count in (1, 2))
    archive.misbehave(light_curve, 404, times=1)
    run_steps(store, second)
    run_steps(store, first)
    assert steps.finish_update(store, first.update_id).outcome == "complete"
    assert steps.finish_update(store, second.update_id).outcome == "nothing_new"
    assert storage.list_names(f"{store}/catalogues/s0009-s0009") == [first.update_id, "current.json"]
    assert_is_right(store, 9, expected)


def test_a_missing_model_fails_the_update_before_any_download(archive, store, release, settings):
    release(9)
    with pytest.raises(TessvetError, match="absent"):
        steps.run_update(store, **settings | {"model": f"{store}/absent"})
    summary = storage.load(Layout(store).latest_summary, UpdateSummary)
    assert (summary.outcome, "absent" in summary.error) == ("failed", True)
    assert not any("product/" in path for path in archive.requests)


def test_old_raw_files_go_only_when_asked_and_only_once_catalogued(archive, store, release, settings):
    release(9), release(10)
    releases.add_sector(archive.folder, 8)
    archive.misbehave("-s0008-s0008-0", 404)

    def stored_sectors():
        files = storage.list_files(f"{store}/flight/dv") + storage.list_files(f"{store}/flight/light-curves")
        return sorted({int(storage.basename(file.uri).split("-")[1][1:]) for file in files})

    steps.run_update(store, **settings, since=8)
    assert stored_sectors() == [8, 9, 10]
    assert list(steps.run_update(store, **settings, keep_raw_sectors=1).runs) == ["s0008-s0008"]
    assert stored_sectors() == [8, 10]
    assert storage.exists(f"{current(store, 9)}/catalogue.csv")


def test_a_table_alone_keeps_no_raw_files_and_what_a_user_fetches_stays(archive, store, release, settings, monkeypatch):
    release(9), release(10)
    releases.add_table(archive.folder, 9, 10)
    steps.run_update(store, **settings, since=9)
    fetch_run(SearchRun(9, 10), store=store, archive=archive.url, tables_only=True)
    folder = Layout(store).light_curves(9)
    storage.write_bytes(f"{folder}/notes.txt", b"mine")
    steps.run_update(store, **settings, keep_raw_sectors=1)
    assert storage.list_names(folder) == ["notes.txt"]

    fetched = fetch_run(SearchRun(9, 9), store=store, archive=archive.url).paths
    steps.run_update(store, **settings, keep_raw_sectors=1)
    assert len(fetched) == 9 and all(map(storage.exists, fetched))
    monkeypatch.setattr(retention, "KEPT_AFTER_A_FETCH", retention.timedelta(0))
    steps.run_update(store, **settings, keep_raw_sectors=1)
    assert storage.list_names(folder) == ["notes.txt"]


def test_a_catalogue_made_without_the_toi_list_is_redone_when_it_is_back(archive, store, release, settings):
    def known_states():
        return set(pq.read_table(f"{current(store, 9)}/catalogue.parquet")["known_state"].to_pylist())

    release(9)
    archive.misbehave("download_toi", 502)
    steps.run_update(store, **settings)
    assert known_states() == {"not_checked"}
    assert outcomes(steps.run_update(store, **settings)) == ("nothing_new", {})
    archive.behave()
    assert outcomes(steps.run_update(store, **settings)) == ("complete", {9: "complete"})
    assert known_states() == {"no_match"}
    assert outcomes(steps.run_update(store, **settings)) == ("nothing_new", {})


@pytest.mark.parametrize("how", ["option", "deleting the pointer"])
def test_rescoring_takes_the_new_model_and_keeps_the_verdicts(store, release, settings, expected, how):
    release(9)
    steps.run_update(store, **settings)
    tce_id = expected[9]["tce_id"][0].as_py()
    storage.write_bytes(f"{current(store, 9)}/verdicts.csv", f"tce_id,label\n{tce_id},binary\n".encode())
    if how != "option":
        storage.remove(Layout(store).pointer(SearchRun(9, 9)))
    summary = steps.run_update(store, **settings | {"model": "bundled"}, rescore=how == "option")
    assert outcomes(summary) == ("complete", {9: "complete"})
    for catalogue in (pq.read_table(f"{current(store, 9)}/catalogue.parquet"), cumulative(store)):
        assert {name.split("-")[0] for name in catalogue["model"].to_pylist()} == {"bundled"}
        assert catalogue.to_pandas().set_index("tce_id").verdict[tce_id] == "binary"


def test_rescoring_never_puts_a_catalogue_with_fewer_files_first(archive, store, release, settings):
    light_curve = release(9)["lc"][0].name
    steps.run_update(store, **settings, keep_raw_sectors=0)
    whole = current(store, 9)
    archive.misbehave(light_curve, 404)
    assert outcomes(steps.run_update(store, **settings, rescore=True)) == ("failed", {9: "failed"})
    assert current(store, 9) == whole


@pytest.mark.parametrize("of_format_1", [False, True])
def test_poorer_evidence_displaces_nothing_in_the_history(archive, store, release, settings, tmp_path, of_format_1):
    release(9)
    steps.run_update(store, **settings)
    shown = ["tce_id", "signal_id", "evidence", "p_planet", "table_file"]
    before = cumulative(store)
    tce = before.to_pylist()[0]
    (tmp_path / "one.csv").write_text(
        "tic_id,period_days,epoch_btjd,duration_hours\n"
        f"{tce['tic_id']},{tce['period_days']},{tce['epoch_btjd']},{tce['duration_hours']}\n"
        f"{tce['tic_id']},{tce['period_days'] * 1.37},{tce['epoch_btjd'] + 0.3},2\n"
    )
    options = {"sector": 9, "store": store, "archive": archive.url, "model": settings["model"], "out": tmp_path / "out"}
    classify(**options, candidates=tmp_path / "one.csv")
    assert classify(**options, tables_only=True)["flux_source"].null_count >= len(before)
    for path in Path(store).glob("history/flight/*/*.parquet") if of_format_1 else ():
        record = pq.read_table(path)
        metadata = {key: value for key, value in record.schema.metadata.items() if key != b"tessvet.extent"}
        pq.write_table(record.replace_schema_metadata(metadata), path)
    after = cumulative(store).select(shown).to_pylist()
    assert [row for row in after if row["table_file"] != "one.csv"] == before.select(shown).to_pylist()
    assert len(after) == len(before) + 1


def test_killed_in_each_stage_in_turn_and_then_finished(archive, store, release, settings, expected, monkeypatch):
    release(9)
    options = ["--store", store, "--archive", archive.url, "--model", settings["model"], "--connections", "1"]
    for path_pattern in ("tcestats.csv.json", "_lc.fits", "plan.json", "views/", "catalogue.parquet", "current.json"):
        command = [sys.executable, "-c", KILLED_UPDATE, path_pattern, "update", *options]
        killed = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
        assert killed.returncode == -signal.SIGKILL, killed.stdout + killed.stderr
        assert not storage.exists(Layout(store).pointer(SearchRun(9, 9)))
    monkeypatch.setattr(retention, "ABANDONED_AFTER", retention.timedelta(0))
    assert outcomes(steps.run_update(store, **settings)) == ("complete", {9: "complete"})
    assert_is_right(store, 9, expected)
    assert_only_true_copies(store, archive)
    assert sum(count - 1 for name, count in archive.downloads.items() if name.endswith(".fits")) == 1  # the killed one
    assert not list(Path(store).rglob("*.partial"))
    assert all((folder / "summary.json").exists() for folder in Path(store).glob("catalogues/*/*/"))


def test_a_full_disk_fails_the_run_in_one_line_and_a_rerun_finishes(archive, store, release, settings, expected):
    release(9)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        summary = steps.run_update(store, **settings)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert outcomes(summary) == ("failed", {9: "failed"})
    assert re.fullmatch(rf"{store}/flight/\S+: File too large", summary.runs["s0009-s0009"].reason)
    assert not storage.list_files(f"{store}/catalogues")
    assert outcomes(steps.run_update(store, **settings)) == ("complete", {9: "complete"})
    assert_is_right(store, 9, expected)


def test_classifying_a_sector_fetches_it_and_says_what_is_missing(archive, store, release, settings, expected):
    late = release(9)["dvt"][0].name
    archive.misbehave(late, 404, times=1)
    options = {"sector": 9, "out": f"{store}/out", "store": store, "archive": archive.url, "model": settings["model"]}
    for status, missing in (("partial", [late]), ("complete", [])):
        catalogue = classify(**options)
        summary = storage.read_json(f"{store}/out/summary.json")
        assert (summary["status"], list(summary["missing_files"])) == (status, missing)
    assert catalogue.select(COMPARED) == expected[9].select(COMPARED)
    assert set(catalogue["known_state"].to_pylist()) == {"no_match"}
    assert max(archive.downloads.values()) == 1


@pytest.mark.services
def test_an_update_into_a_bucket(archive, s3_store, release, settings, expected):
    release(9), release(10)
    assert steps.run_update(s3_store, **settings, since=9, keep_raw_sectors=1).outcome == "complete"
    assert steps.run_update(s3_store, **settings).outcome == "nothing_new"
    for sector in (9, 10):
        assert_is_right(s3_store, sector, expected)
    assert_only_true_copies(s3_store, archive)
    assert not storage.list_files(f"{s3_store}/flight/light-curves/s0009") + storage.list_files(f"{s3_store}/scratch")


@pytest.mark.services
def test_a_store_that_goes_away_during_a_fetch(archive, s3_store, release, settings, expected, monkeypatch):
    late, take_fault = release(9)["lc"][1].name, archive.take_fault
    with monkeypatch.context() as outage:

        def begin_outage(path):
            if late in path:
                reconnect(outage, AWS_ENDPOINT_URL=f"http://127.0.0.1:{free_ports(1)[0]}")
            return take_fault(path)

        outage.setattr(archive, "take_fault", begin_outage)
        with pytest.raises(storage.StoreError, match="the store failed"):
            steps.run_update(s3_store, **settings, connections=1)
    reconnect(monkeypatch)
    assert not storage.list_files(f"{s3_store}/catalogues")
    assert steps.run_update(s3_store, **settings).outcome == "complete"
    assert_is_right(s3_store, 9, expected)
    assert max(archive.downloads.values()) == 1
