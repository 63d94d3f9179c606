"""The records of a store that release 0.1.0 wrote load, and are written back as they were."""

import tarfile
from pathlib import Path

import pytest

from tessvet import storage
from tessvet.errors import TessvetError
from tessvet.spoc.names import SearchRun
from tessvet.stages.records import Outcome, Pointer, PublishedRun, RunResult, StartRecord, TableRecord, UpdateSummary
from tessvet.stages.update.state import Update


@pytest.fixture
def store(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "stored" / "format-1.tar.gz") as stored:
        stored.extractall(tmp_path, filter="data")
    return tmp_path / "store"


@pytest.fixture
def update(store):
    return Update.load(str(store), storage.list_names(f"{store}/updates")[0])


@pytest.mark.parametrize(
    ("pattern", "kind"),
    [
        ("start.json", StartRecord),
        ("flight/tables/*/*.json", TableRecord),
        ("catalogues/*/current.json", Pointer),
        ("updates/**/summary.json", UpdateSummary),
    ],
)
def test_a_stored_record_keeps_its_keys_and_values(store, pattern, kind):
    uris = [str(path) for path in store.glob(pattern)]
    assert uris
    for uri in uris:
        assert storage.as_json(storage.load(uri, kind)).items() >= storage.read_json(uri).items()


def test_a_stored_update_opens_with_its_results(update):
    assert storage.as_json(update.record) == storage.read_json(update.layout.update_record(update.id))
    result = update.result(SearchRun(9, 9))
    assert isinstance(result, PublishedRun) and result.outcome is Outcome.COMPLETE
    assert (result.tces, result.files.from_api, update.open_runs()) == (7, 10, [])


def test_a_run_without_a_catalogue_has_only_an_outcome_and_a_reason(update):
    update.settle(SearchRun(11, 11), failed := RunResult(Outcome.FAILED, "why"))
    assert update.result(SearchRun(11, 11)) == failed
    update.write_summary({"s0011-s0011": failed})
    stored = storage.read_json(update.layout.latest_summary)
    assert stored["runs"] == {"s0011-s0011": {"outcome": "failed", "reason": "why"}}


def test_a_pointer_that_lacks_a_key_is_named_as_damaged(tmp_path):
    storage.write_json(uri := f"{tmp_path}/current.json", {"outcome": "complete"})
    with pytest.raises(TessvetError, match=r"current\.json: is damaged"):
        storage.load(uri, Pointer)
