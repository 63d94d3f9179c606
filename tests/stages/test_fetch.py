import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tessvet import storage
from tessvet.archive.client import ArchiveClient
from tessvet.archive.download import MAX_UNAVAILABLE_IN_A_ROW
from tessvet.errors import TessvetError
from tessvet.spoc.names import SearchRun
from tessvet.stages.discover import NotReadyError, discover
from tessvet.stages.fetch import fetch_products, fetch_run
from tessvet.stages.fetch_known import fetch_known_lists
from tests.archive import releases
from tests.archive.releases import (
    STARS,
    add_dv_files,
    add_light_curves,
    add_sector,
    add_table,
    fits_bytes,
    settings_for,
)
from tests.stand_in_archive import DOWNLOAD, ERROR_PAGE, StandInArchive

archive, store = releases.archive, releases.store
SECTOR_9 = SearchRun(9, 9)


def fetch(archive, store, run=SECTOR_9, **changes):
    return fetch_run(run, store=store, archive=settings_for(archive, **changes), known_lists=False)


def assert_holds_exactly(fetched, archive, store, names):
    """The paths, and all that lies among the store's products, are true copies of these files."""
    stored = [path for part in ("dv", "light-curves") for path in Path(store, "flight", part).rglob("*.*")]
    assert sorted(path.name for path in stored) == sorted(names)
    assert sorted(fetched.paths[1:]) == sorted(map(str, stored))
    for path in [Path(fetched.paths[0]), *stored]:
        assert path.read_bytes() == (archive.folder / path.name).read_bytes()


def test_only_the_hosts_files_are_fetched_and_none_twice(archive, store):
    names = add_sector(archive.folder, 9)
    add_light_curves(archive.folder, 9, [555])
    add_dv_files(archive.folder, 9, stars=[555])
    add_sector(archive.folder, 99)
    first, second = fetch(archive, store), fetch(archive, store)
    assert first == second
    assert_holds_exactly(second, archive, store, names)
    assert archive.downloads == dict.fromkeys([*names, Path(first.paths[0]).name], 1)


@pytest.mark.parametrize("path_part", ["product/", "tcestats", "_dv.sh", "_lc.sh", "tce.html"])
@pytest.mark.parametrize("fault", [429, 502, "cut", "drop", "error_page", "redirect"])
def test_a_passing_fault_is_overcome(archive, store, path_part, fault):
    names = add_sector(archive.folder, 9, STARS[:1])
    archive.misbehave(path_part, fault, times=2)
    assert_holds_exactly(fetch(archive, store), archive, store, names)
    assert archive.take_fault(path_part) is None or fault == "redirect"


@pytest.mark.parametrize("fault", [404, 403, 502, "stall", "trickle", "cut", "cut_unannounced", "error_page"])
def test_a_lasting_fault_leaves_no_file_and_a_rerun_mends_it(archive, store, fault):
    names = add_sector(archive.folder, 9)
    bad = names[-2:]  # a DV time series and an XML file
    for name in bad:
        archive.misbehave(name, fault)
    fetched = fetch(archive, store, timeout_seconds=0.5, attempts=1)
    assert set(fetched.missing) == set(bad)
    assert_holds_exactly(fetched, archive, store, names[:-2])
    archive.behave()
    assert_holds_exactly(fetch(archive, store), archive, store, names)
    assert max(archive.downloads.values()) == 1


def test_a_script_that_ends_early_is_read_again(archive, store):
    names = add_sector(archive.folder, 9)
    archive.misbehave("_lc.sh", "cut_unannounced", times=1)
    assert_holds_exactly(fetch(archive, store), archive, store, names)


def test_a_redirect_to_another_host_is_followed(archive, store):
    names = add_sector(archive.folder, 9)
    with StandInArchive(archive.folder) as other:
        archive.misbehave("product/", other.url)
        assert_holds_exactly(fetch(archive, store), archive, store, names)
    assert set(other.downloads) == set(names)


@pytest.mark.parametrize("junk", [b"", ERROR_PAGE, fits_bytes(101)[:5760], fits_bytes(999)], ids=len)
def test_junk_at_the_destination_is_replaced(archive, store, junk):
    names = add_sector(archive.folder, 9, STARS[:1])
    for path in fetch(archive, store).paths:
        Path(path).write_bytes(junk)
    assert_holds_exactly(fetch(archive, store), archive, store, names)


def test_junk_that_cannot_be_replaced_is_removed(archive, store):
    names = add_sector(archive.folder, 9)
    junk = Path(fetch(archive, store).paths[1])
    junk.write_bytes(ERROR_PAGE)
    archive.misbehave(junk.name, 404)
    assert_holds_exactly(fetch(archive, store), archive, store, set(names) - {junk.name})


def test_of_two_dv_runs_the_higher_number_wins_though_its_stamp_is_earlier(archive, store):
    names = add_sector(archive.folder, 9, [101])[:1]
    names += add_dv_files(archive.folder, 9, stars=[101], pipeline_run=405, dv_stamp="2018000000000")
    assert_holds_exactly(fetch(archive, store), archive, store, names)


def test_reprocessing_brings_the_light_curve_that_was_replaced_under_its_name(archive, store):
    add_sector(archive.folder, 9, [101])
    fetch(archive, store)
    names = add_dv_files(archive.folder, 9, stars=[101], pipeline_run=366, DATA_REL=42)
    names += add_light_curves(archive.folder, 9, [101], DATA_REL=42)
    archive.misbehave(names[-1], 502, times=3)
    assert list(fetch(archive, store).missing) == names[-1:]
    paths = [Path(path) for path in fetch(archive, store).paths[1:]]
    assert {path.name: path.read_bytes() for path in paths} == {n: (archive.folder / n).read_bytes() for n in names}


def test_a_listing_can_choose_neither_the_path_nor_the_host(archive, store, tmp_path):
    names = add_sector(archive.folder, 9, [101])
    newer = names[1].replace("00106", "00999")
    archive.unlisted = [names[0]]
    with StandInArchive(archive.folder) as other:
        archive.extra_script_lines = [
            f"curl -C - -L -o ../../../{newer} {DOWNLOAD}{names[1]}",
            f"curl -C - -L -o {tmp_path}/{newer} {DOWNLOAD}{names[1]}",
            f"curl -C - -L -o {names[0]} {other.url}/{names[0]}",
        ]
        assert_holds_exactly(fetch(archive, store), archive, store, names)
    assert other.requests == []
    assert not list(tmp_path.rglob(newer))


def test_a_multi_sector_run_takes_light_curves_from_each_sector_and_shares_them(archive, store):
    add_sector(archive.folder, 9)
    add_table(archive.folder, 9, 11, [101, 202])
    wanted = add_dv_files(archive.folder, 9, 11, [101, 202]) + add_light_curves(archive.folder, 9, [101, 202])
    wanted += add_light_curves(archive.folder, 10, [101]) + add_light_curves(archive.folder, 11, [202])
    add_light_curves(archive.folder, 12)
    fetch(archive, store)
    assert sorted(Path(path).name for path in fetch(archive, store, SearchRun(9, 11)).paths[1:]) == sorted(wanted)
    assert max(archive.downloads.values()) == 1


def test_a_table_alone_needs_no_scripts(archive, store):
    name = add_table(archive.folder, 9)
    fetched = fetch_run(SECTOR_9, store=store, archive=archive.url, tables_only=True)
    assert [Path(path).name for path in fetched.paths] == [name]
    assert len(fetched.known) == 3
    with pytest.raises(NotReadyError, match=r"tesscurl_sector_9_dv\.sh is not yet"):
        fetch(archive, store)
    with pytest.raises(TessvetError, match="no TCE table for s0010-s0010; the newest sector with one is 9"):
        fetch(archive, store, SearchRun(10, 10))


def test_simulated_files_are_kept_out_of_the_flight_data(archive, store):
    names = add_sector(archive.folder, 9)
    (simulated,) = add_light_curves(archive.folder, 9, [101], SIMDATA=True)
    fetched = fetch(archive, store)
    assert "simulated" in fetched.missing[simulated]
    assert_holds_exactly(fetched, archive, store, set(names) - {simulated})


def test_the_bucket_comes_first_and_the_api_has_the_rest(archive, store):
    names = add_sector(archive.folder, 9)
    archive.in_bucket = ("_lc.fits", "_dvr.xml")
    archive.misbehave(f"0101/{names[0]}", "cut")
    archive.misbehave(f"0202/{names[1]}", "error_page")
    assert_holds_exactly(fetch(archive, store, bucket_endpoint=archive.url), archive, store, names)
    from_api = {path.rsplit("/", 1)[1] for path in archive.requests if path.startswith("/api/")}
    assert from_api == {*names[:2], *(name for name in names if name.endswith("_dvt.fits"))}


def test_a_failing_bucket_is_left_alone(archive, store):
    names = add_sector(archive.folder, 9)
    archive.misbehave("/stpubdata/", 503)
    assert_holds_exactly(fetch(archive, store, bucket_endpoint=archive.url, connections=1), archive, store, names)
    assert sum(path.startswith("/stpubdata/") for path in archive.requests) == 5


def test_an_archive_that_is_down_is_not_asked_for_every_file(archive, store):
    add_sector(archive.folder, 9, range(1, 13))
    archive.misbehave("product/", 502)
    with pytest.raises(TessvetError, match=r"none of the 36 files .* 502 Bad Gateway"):
        fetch(archive, store, attempts=1, connections=1)
    assert sum("product/" in path for path in archive.requests) == MAX_UNAVAILABLE_IN_A_ROW


def test_shards_divide_the_stars_and_the_connections(archive, store):
    names = add_sector(archive.folder, 9, range(1, 17))
    settings = settings_for(archive, connections=5)
    with ArchiveClient(settings) as client:
        (manifest,) = discover(client, store).due
    archive.latency_seconds = 0.03
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda k: fetch_products(manifest, k, 3, store=store, settings=settings), range(3)))
    assert sum(report.from_api for report in reports) == len(names)
    assert 2 <= archive.most_at_once <= 5


def test_known_lists_are_dated_and_one_that_is_down_is_noted(archive, store):
    old = Path(store, "known", "toi_2020-01-02.csv")
    storage.write_bytes(str(old), archive.known["toi"].encode())
    storage.write_bytes(str(old.with_name("toi_2020-01-03.csv")), ERROR_PAGE)
    archive.misbehave("download_toi", "error_page")
    archive.misbehave("download_ctoi", 502)
    uris, notes = fetch_known_lists(store, settings_for(archive))
    assert uris == [str(old), str(old.with_name(f"tess-ebs_{time.strftime('%F', time.gmtime())}.csv"))]
    assert re.fullmatch(r"the toi list could not be fetched .*; using toi_2020-01-02\.csv", notes[0])
    assert re.fullmatch(r"the ctoi list .*502.*; going on without it", notes[1])


@pytest.mark.services
def test_from_an_unsigned_bucket_into_an_s3_store(archive, s3_store):
    names = add_sector(archive.folder, 9)
    key = f"s3://stpubdata/tess/public/tid/s0009/0000/0020/2863/1543/{names[2]}"
    storage.write_bytes(key, (archive.folder / names[2]).read_bytes())
    fetched = fetch(archive, s3_store, bucket_endpoint=os.environ["AWS_ENDPOINT_URL"])
    assert set(names) - set(archive.downloads) == {names[2]}
    storage.write_bytes(fetched.paths[1], ERROR_PAGE)
    storage.write_bytes(fetched.paths[2], b"")
    assert fetch(archive, s3_store) == fetched
    assert sorted(archive.downloads.values())[-3:] == [1, 2, 2]
    for uri in fetched.paths:
        assert storage.read_bytes(uri) == (archive.folder / storage.basename(uri)).read_bytes()
