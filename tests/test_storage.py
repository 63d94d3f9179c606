import errno
import os
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet import storage
from tessvet.errors import TessvetError, UsageError
from tests.servers import create_bucket, running_s3

CALLS = (
    *(storage.read_bytes, storage.read_record, storage.list_files, storage.list_names, storage.remove),
    lambda uri: storage.write_bytes(uri, b"data"),
)


@pytest.fixture(params=["local", pytest.param("s3", marks=pytest.mark.services)])
def root(request, tmp_path):
    return request.getfixturevalue("s3_store") if request.param == "s3" else str(tmp_path / "store")


def reconnect(monkeypatch, **variables):
    import s3fs

    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.mark.parametrize("size_bytes", [0, 10, 2 * storage.BLOCK_BYTES + 1])
def test_what_is_written_is_read_and_listed(root, size_bytes):
    uri, data = f"{root}/a/b.bin", os.urandom(size_bytes)
    storage.write_bytes(uri, data)
    assert storage.read_bytes(uri) == data
    assert storage.read_bytes(uri, at_most=4) == data[:4]
    with storage.open_read(uri) as stream:
        stream.seek(size_bytes // 2)
        assert stream.read() == data[size_bytes // 2 :]
    for listed in (root, f"{root}/", uri):
        assert [(file.uri, file.size_bytes) for file in storage.list_files(listed)] == [(uri, size_bytes)]


@pytest.mark.parametrize("size_bytes", [1, 2 * storage.BLOCK_BYTES + 1])
def test_an_interrupted_write_leaves_the_old_content(root, size_bytes):
    uri = f"{root}/file"
    storage.write_bytes(uri, b"old")
    with pytest.raises(KeyboardInterrupt), storage.open_write(uri) as stream:
        stream.write(bytes(size_bytes))
        assert storage.read_bytes(uri) == b"old"
        raise KeyboardInterrupt
    assert storage.read_bytes(uri) == b"old"
    filesystem, path = storage.locate(root)
    assert len(filesystem.find(path)) == 1


def test_a_listing_is_fresh_and_its_version_follows_the_content(root):
    assert (storage.list_files(root), storage.list_names(root)) == ([], [])
    for name in ("a", ".hidden", "b/.cache/c", "b/d"):
        storage.write_bytes(f"{root}/{name}", b"one")
    before = storage.list_files(root)
    assert [file.uri for file in before] == [f"{root}/a", f"{root}/b/d"]
    assert storage.list_names(root) == ["a", "b"]
    if "://" not in root:
        os.utime(f"{root}/a", (0, 0))  # a coarse clock could give both writes one time
        before = storage.list_files(root)
    storage.write_bytes(f"{root}/a", b"two")
    assert [old.version == new.version for old, new in zip(before, storage.list_files(root), strict=True)] == [
        False,
        True,
    ]


def test_remove_takes_names_literally_and_spares_neighbours(root):
    for name in ("s1/a", "s1/deep/b", "s10/a", "x[1]", "x1"):
        storage.write_bytes(f"{root}/{name}", b"")
    for name in ("s1", "x[1]", "absent"):
        storage.remove(f"{root}/{name}")
    assert [file.uri for file in storage.list_files(root)] == [f"{root}/s10/a", f"{root}/x1"]


def test_tables_and_records(root):
    table = pa.table({"tic_id": [1, 2**40], "name": ["a", None]})
    storage.write_table(f"{root}/t.parquet", table)
    assert storage.read_table(f"{root}/t.parquet", columns=["tic_id"]) == table.select(["tic_id"])
    record = f"{root}/done.json"
    assert not storage.is_complete(record, "one")
    storage.mark_complete(record, "one")
    assert (storage.is_complete(record, "one"), storage.is_complete(record, "two")) == (True, False)
    storage.write_bytes(record, b"{cut")
    with pytest.raises(TessvetError, match=r"done\.json: is damaged"):
        storage.read_record(record)


def test_a_missing_file_is_named(root):
    assert not storage.exists(f"{root}/absent")
    for read in (storage.read_bytes, storage.open_read):
        with pytest.raises(FileNotFoundError, match="absent"):
            read(f"{root}/absent")


def test_links_are_followed_but_not_in_circles(tmp_path):
    for folder in ("a", "b"):
        storage.write_bytes(str(tmp_path / folder / "file"), b"four")
    for link, target in {"a/to_b": "b", "b/to_a": "a", "a/up": "", "a/link": "b/file", "a/dangling": "gone"}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    sizes = {os.path.relpath(file.uri, tmp_path): file.size_bytes for file in storage.list_files(str(tmp_path / "a"))}
    assert sizes == {"a/dangling": 0, "a/file": 4, "a/link": 4, "b/file": 4}


def test_a_disk_that_takes_no_more_is_named_and_leaves_nothing(tmp_path):
    script = f"""if True:
        import resource
        from tessvet import storage
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        storage.write_bytes({str(tmp_path / "big")!r}, bytes(2000))
    """
    result = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert result.stderr.splitlines()[-1] == f"OSError: [Errno {errno.EFBIG}] File too large: '{tmp_path}/big'"
    assert list(tmp_path.iterdir()) == []


def test_only_old_leftovers_of_our_own_are_swept(tmp_path):
    old, new, foreign = (tmp_path / f".{stem}.partial" for stem in ("a" * 32, "b" * 32, "notes"))
    for path in (old, new, foreign):
        path.touch()
    for path in (old, foreign):
        os.utime(path, (0, 0))
    storage.remove_abandoned_writes(str(tmp_path), older_than_seconds=3600)
    assert set(tmp_path.iterdir()) == {new, foreign}


@pytest.mark.parametrize(
    ("uri", "words"),
    [
        ("s4://b/k", "cannot be opened"),
        ("https://127.0.0.1:9/k?token=hunter2", "cannot be opened"),
        ("s3://me:hunter2@b/k", "credentials"),
        ("s3://me:hunter2/more@b/k", "credentials"),
    ],
)
def test_a_bad_uri_is_explained_without_its_secret(uri, words):
    with pytest.raises(UsageError, match=words) as raised:
        storage.exists(uri)
    assert "hunter2" not in str(raised.value)


def test_a_password_in_the_endpoint_reaches_no_traceback(monkeypatch):
    keys = {"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret"}
    reconnect(monkeypatch, AWS_ENDPOINT_URL="http://me:hunter2@127.0.0.1:9", **keys)
    with pytest.raises(storage.StoreError, match="AWS_ENDPOINT_URL") as raised:
        storage.read_bytes("s3://bucket/file")
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_a_relative_path_is_made_absolute(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert storage.absolute(Path("a@b")) == str(tmp_path / "a@b")


@given(st.integers(0, 2**40), st.integers(1, 64))
def test_a_shard_is_in_range(tic_id, shard_count):
    assert 0 <= storage.shard_of(tic_id, shard_count) < shard_count


@pytest.mark.services
@pytest.mark.parametrize("wrong", ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"])
@pytest.mark.parametrize("value", ["hunter2", ""])
def test_wrong_or_no_credentials(s3_store, monkeypatch, wrong, value):
    reconnect(monkeypatch, **{wrong: value})
    for call in (*CALLS, storage.exists):
        with pytest.raises(storage.StoreError, match=r"access was refused.*AWS_ACCESS_KEY_ID") as raised:
            call(f"{s3_store}/file")
        assert "hunter2" not in str(raised.value)


@pytest.mark.services
def test_a_listing_of_more_than_one_page_is_whole(s3_store):
    names = [f"{number:04d}" for number in range(1005)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: storage.write_bytes(f"{s3_store}/{name}", b""), names))
    assert storage.list_names(s3_store) == [storage.basename(f.uri) for f in storage.list_files(s3_store)] == names


@pytest.mark.services
def test_a_missing_bucket(s3_store):
    for call in CALLS[:-1]:  # SeaweedFS makes the bucket when its administrator writes to it
        with pytest.raises(storage.StoreError, match="no bucket called absent"):
            call("s3://absent/file")


@pytest.mark.services
def test_a_store_that_goes_away(tmp_path, monkeypatch):
    with running_s3(tmp_path) as variables:
        create_bucket(variables, "brief")
        reconnect(monkeypatch, **variables)
        storage.write_bytes("s3://brief/file", b"data")
        stream = storage.open_read("s3://brief/file")
    for call in (*CALLS, storage.exists, lambda _: stream.read()):
        with pytest.raises(storage.StoreError, match=r"s3://brief/file: the store failed.*AWS_ENDPOINT_URL"):
            call("s3://brief/file")
