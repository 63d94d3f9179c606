"""Nothing of a user's is destroyed, and nothing of ours is taken for an input."""

import json
import shutil

import pytest

import tessvet
from tessvet import storage
from tessvet.errors import TessvetError
from tessvet.stages import ownership
from tessvet.stages.classify.pipeline_steps import begin_sector, finish_sector
from tessvet.stages.classify.shards import preprocess_shard
from tessvet.stages.model_store import open_model, save_model
from tests.fixtures import simulated_sector


@pytest.fixture(scope="module")
def sector(tmp_path_factory):
    simulated_sector(folder := tmp_path_factory.mktemp("sector"), stars=2, flight=True)
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def add_column(path):
    path.write_text("".join(f'{line},"mine"\n' for line in path.read_text().splitlines()))


@pytest.mark.parametrize("name", ["catalogue.csv", "catalogue.ecsv", "tapir_targets.csv", "report.html"])
def test_an_edited_file_stops_the_run_and_nothing_changes(sector, tmp_path, name):
    tessvet.classify(sector, out=tmp_path)
    add_column(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(TessvetError, match=f"{name} is not as tessvet wrote it"):
        tessvet.classify(sector, out=tmp_path)
    assert contents(tmp_path) == before


def test_without_a_manifest_an_edit_cannot_be_seen_so_a_copy_is_kept(sector, tmp_path):
    tessvet.classify(sector, out=tmp_path)
    (tmp_path / ownership.MANIFEST).unlink()
    add_column(tmp_path / "catalogue.csv")
    edited = (tmp_path / "catalogue.csv").read_bytes()
    tessvet.classify(sector, out=tmp_path)
    assert edited in contents(tmp_path / ownership.SET_ASIDE_FOLDER).values()


def test_a_users_weights_are_neither_deleted_nor_replaced(tiny_model, tmp_path):
    save_model(open_model("bundled", ""), str(tmp_path))
    (tmp_path / "network_best.safetensors").write_text("mine")
    save_model(open_model(tiny_model, ""), str(tmp_path))
    assert (tmp_path / "network_best.safetensors").read_text() == "mine"
    assert not list(tmp_path.glob("trees-*"))
    (tmp_path / "network3-4.safetensors").write_text("mine")
    with pytest.raises(TessvetError, match=r"network3-4\.safetensors is not as tessvet wrote it"):
        save_model(open_model("bundled", ""), str(tmp_path))


def test_edited_views_are_kept(sector, tmp_path):
    views = tessvet.preprocess(sector, out=tmp_path, shard_count=2)
    storage.write_table(str(tmp_path / "views-001.parquet"), views.append_column("mine", views["tce_id"]))
    with pytest.raises(TessvetError, match=r"views-001\.parquet is not as tessvet wrote it"):
        tessvet.preprocess(sector, out=tmp_path)


@pytest.mark.parametrize("fatal_write", range(5))
def test_a_write_that_was_killed_can_be_repeated(tmp_path, monkeypatch, fatal_write):
    ownership.replace_files(str(tmp_path), {"a": b"1", "b": b"1", "c": b"1"})
    write, writes = storage.write_bytes, iter(range(9))

    def dying(uri, data):
        if next(writes) == fatal_write:
            raise KeyboardInterrupt
        write(uri, data)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(storage, "write_bytes", dying)
        ownership.replace_files(str(tmp_path), {"a": b"2", "b": b"2", "c": b"2"})
    ownership.replace_files(str(tmp_path), {"a": b"3", "c": b"3"}, obsolete=["b"])
    assert contents(tmp_path) == {"a": b"3", "c": b"3"}


@pytest.mark.parametrize("out", [".", "catalogue"])
@pytest.mark.parametrize("manifest", ["kept", "lost"])
def test_classifying_the_working_folder_twice_gives_the_same(sector, tmp_path, monkeypatch, out, manifest):
    monkeypatch.chdir(shutil.copytree(sector, tmp_path / "work"))
    first = tessvet.classify(".", out=out)
    if manifest == "lost":
        storage.remove(f"{out}/{ownership.MANIFEST}")
    assert tessvet.classify(".", out=out) == first
    summary = json.loads(storage.read_bytes(f"{out}/summary.json"))
    assert (summary["unreadable"], summary["unused_files"]) == (0, {})


def test_the_sector_pipelines_last_step_can_be_retried(sector, tmp_path):
    store = str(tmp_path)
    begun = begin_sector(store, [str(sector)], candidates="", known=[], out="", model="bundled", shard_count=1)
    preprocess_shard(begun.work, 0, 1, model=begun.model, store=store)
    first, again = (
        finish_sector(store, begun.work, known=[], out=begun.out, model=begun.model, shard_count=1) for _ in range(2)
    )
    assert first.scored and again == first
    assert storage.list_names(begun.work) == ["finished.json"]


@pytest.mark.services
def test_in_a_bucket(sector, s3_store):
    for _ in range(2):
        tessvet.classify(sector, out=s3_store)
        tessvet.preprocess(sector, out=s3_store)
    storage.write_bytes(f"{s3_store}/catalogue.csv", storage.read_bytes(f"{s3_store}/catalogue.csv") + b"mine\n")
    with pytest.raises(TessvetError, match="not as tessvet wrote it"):
        tessvet.classify(sector, out=s3_store)
