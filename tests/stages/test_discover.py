from dataclasses import replace
from pathlib import Path

import pytest

from tessvet import storage
from tessvet.archive.client import ArchiveClient
from tessvet.archive.download import Fault
from tessvet.errors import TessvetError
from tessvet.spoc.names import SearchRun
from tessvet.stages.discover import Manifest, discover
from tessvet.stages.layout import Layout
from tessvet.stages.records import Outcome
from tessvet.stages.update import publish
from tests.archive import releases
from tests.archive.releases import add_dv_files, add_sector, add_table, let_days_pass, settings_for

archive, store = releases.archive, releases.store
MANIFEST = Manifest(run="s0009-s0009", table="t.csv", table_sha256="a", names=list("abcd"), not_listed=[])


def look(archive, store, **options):
    with ArchiveClient(settings_for(archive)) as client:
        return discover(client, store, **options)


def due(archive, store, **options):
    """The last sectors of the due runs, which then count as complete."""
    found = look(archive, store, **options)
    for manifest in found.due:
        publish.publish(Layout(store), manifest, "update", outcome=Outcome.COMPLETE, tries={})
    return [SearchRun.parse(manifest.run).last_sector for manifest in found.due]


def add_sectors(archive, *sectors):
    for sector in sectors:
        add_sector(archive.folder, sector, [101])


def test_an_empty_store_starts_at_the_newest_sector_and_only_since_lowers_it(archive, store):
    add_sectors(archive, 9, 99, 100, 1751)
    assert due(archive, store) == [100]
    assert due(archive, store) == []
    add_sectors(archive, 102)
    assert due(archive, store, since=500) == []
    assert due(archive, store) == [102]
    add_sectors(archive, 101)  # released out of order
    assert due(archive, store) == [101]
    assert [manifest.run for manifest in look(archive, store, since=99).due] == ["s0099-s0099", "s1751-s1751"]
    assert due(archive, store) == [99, 1751]
    assert due(archive, store, since=1) == [9]


def test_a_special_pointing_is_due_when_it_comes_and_holds_up_nothing(archive, store):
    add_sectors(archive, 9, 99)
    assert due(archive, store) == [99]
    add_sectors(archive, 1751)
    assert due(archive, store) == [1751]
    add_sectors(archive, 100)
    assert due(archive, store) == [100]


def test_asking_for_a_special_pointing_does_not_make_it_the_starting_sector(archive, store):
    add_sectors(archive, 100, 1751)
    assert due(archive, store, since=1751) == [1751]
    assert due(archive, store) == [100]


def test_a_run_is_due_again_when_its_table_changes_and_not_when_it_is_touched(archive, store):
    add_sector(archive.folder, 9)
    (first,) = look(archive, store).due
    assert due(archive, store) == [9]
    assert archive.downloads.total() == 1
    add_table(archive.folder, 9)
    assert due(archive, store) == []
    add_table(archive.folder, 9, stars=[101])
    (second,) = look(archive, store).due
    assert len(second.names) == 3
    assert Path(first.table).read_bytes() != Path(second.table).read_bytes()


def test_of_two_tables_the_one_made_last_counts_whatever_its_stamp(archive, store):
    add_sector(archive.folder, 9)
    newer = add_table(archive.folder, 9, stars=[202], created="2024-01-01", table_stamp="2018000000000")
    assert Path(look(archive, store).due[0].table).name == newer


@pytest.mark.parametrize("absent", ["_10_dv.sh", "_10_lc.sh", "s0010_dvr-tcestats"])
def test_a_run_without_its_listings_is_not_ready(archive, store, absent):
    add_sectors(archive, 9, 10)
    archive.misbehave(absent, 404, times=1)
    found = look(archive, store, since=9)
    assert [manifest.run for manifest in found.due] == ["s0009-s0009"]
    assert found.settled["s0010-s0010"].outcome == "not_ready"
    assert due(archive, store) == [9, 10]


@pytest.mark.parametrize("fault", [502, "error_page", "cut_unannounced"])
def test_a_table_that_cannot_be_had_fails_its_run_alone(archive, store, fault):
    add_sectors(archive, 9, 10)
    archive.misbehave("s0009_dvr-tcestats", fault)
    found = look(archive, store, since=9)
    assert [manifest.run for manifest in found.due] == ["s0010-s0010"]
    assert found.settled["s0009-s0009"].outcome == "failed"
    assert not storage.list_files(Layout(store).tables(SearchRun(9, 9)))


def test_a_page_with_no_links_is_an_error(archive, store):
    with pytest.raises(TessvetError, match="no link to a TCE table"):
        look(archive, store)
    assert not storage.exists(Layout(store).start)


def test_multi_sector_runs_are_opt_in(archive, store):
    add_sectors(archive, 9, 10)
    add_table(archive.folder, 9, 10, [101])
    add_dv_files(archive.folder, 9, 10, [101])
    assert due(archive, store) == [10]
    (manifest,) = look(archive, store, multi_sector=True).due
    assert manifest.describe().startswith("s0009-s0010: 4 files, about")


def test_a_file_that_is_listed_late_makes_the_run_due_again(archive, store):
    add_sector(archive.folder, 9)
    archive.unlisted = ["0202-0120-s_lc"]
    assert look(archive, store).due[0].not_listed == ["TIC 202 lc"]
    assert (due(archive, store), due(archive, store)) == ([9], [])
    archive.unlisted = []
    assert (due(archive, store), due(archive, store)) == ([9], [])
    add_dv_files(archive.folder, 9, pipeline_run=366)
    assert (due(archive, store), due(archive, store)) == ([9], [])


def test_a_complete_run_stays_so_when_its_scripts_shrink_or_fail(archive, store):
    add_sector(archive.folder, 9)
    assert due(archive, store) == [9]
    archive.unlisted = ["0202-0120-s_lc"]
    assert due(archive, store) == []
    archive.misbehave(".sh", 502)
    assert look(archive, store).settled == {}


@pytest.mark.parametrize(
    ("missing", "temporary", "partial_count"), [("a", False, 3), ("a", True, 10), ("abc", False, 20), ("", False, 0)]
)
def test_a_missing_file_is_waited_for_a_while_and_an_outage_until_it_ends(store, missing, temporary, partial_count):
    layout, previous, outcomes = Layout(store), None, []
    for _ in range(20):
        outcome, tries = publish.judge(MANIFEST, {name: Fault("gone", temporary) for name in missing}, previous)
        publish.publish(layout, MANIFEST, "update", outcome=outcome, tries=tries)
        previous = let_days_pass(store, 9, 1)
        outcomes.append(outcome)
    assert outcomes == ["partial"] * partial_count + ["complete"] * (20 - partial_count)


@pytest.mark.parametrize(
    ("first", "second", "table_of_second", "current"),
    [
        (("1", "complete"), ("2", "partial"), "a", "1"),
        (("1", "complete"), ("2", "complete"), "a", "1"),
        (("2", "partial"), ("1", "complete"), "a", "1"),
        (("1", "partial"), ("2", "partial"), "a", "2"),
        (("1", "complete"), ("2", "partial"), "newer", "2"),
        (("2", "complete"), ("1", "complete"), "older", "2"),
    ],
)
def test_an_overlapping_update_never_puts_a_worse_catalogue_first(store, first, second, table_of_second, current):
    layout = Layout(store)
    publish.publish(layout, MANIFEST, first[0], outcome=Outcome(first[1]), tries={})
    publish.publish(
        layout, replace(MANIFEST, table_sha256=table_of_second), second[0], outcome=Outcome(second[1]), tries={}
    )
    assert storage.read_json(layout.pointer(SearchRun(9, 9)))["catalogue"] == current
