"""Files in a local folder or a bucket, through one set of calls. A file is either whole or absent."""

import hashlib
import json
import os
import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
from fsspec.implementations.local import LocalFileSystem


@dataclass(frozen=True, slots=True, order=True)
class StoredFile:
    """A listed file. `version` changes when the content does."""

    uri: str
    size_bytes: int
    version: str


def locate(uri: str) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system that holds a URI, and the path within it."""
    protocol = uri.split("://")[0] if "://" in uri else "file"
    # Other pods write to the same bucket, so a cached listing would be stale.
    filesystem = fsspec.filesystem(protocol, use_listings_cache=False)
    return filesystem, filesystem._strip_protocol(uri)


def absolute(uri: str | os.PathLike[str]) -> str:
    """A form of the URI that means the same in another process or working folder."""
    filesystem, path = locate(os.fspath(uri))
    return path if isinstance(filesystem, LocalFileSystem) else str(filesystem.unstrip_protocol(path))


def join(base: str, *parts: str) -> str:
    return "/".join([base.rstrip("/"), *parts])


def basename(uri: str) -> str:
    return uri.rstrip("/").rsplit("/", 1)[-1]


def exists(uri: str) -> bool:
    filesystem, path = locate(uri)
    return bool(filesystem.exists(path))


def list_files(uri: str) -> list[StoredFile]:
    """The file at a URI, or all files below it, sorted. Hidden files and folders below it are passed over."""
    filesystem, root = locate(uri)
    prefix = "" if isinstance(filesystem, LocalFileSystem) else uri.split("://")[0] + "://"
    files = []
    for path, info in filesystem.find(root, detail=True).items():
        if "/." in path[len(root.rstrip("/")) :] or path.endswith("/"):
            continue
        if info.get("islink") and filesystem.isdir(path):
            target = os.path.realpath(path)
            if not os.path.realpath(path.rsplit("/", 1)[0]).startswith(target):  # a link to a parent never ends
                files += list_files(target)
        else:
            info = info or filesystem.info(path)
            files.append(StoredFile(prefix + path, info["size"], str(info.get("ETag") or info.get("mtime"))))
    return sorted(files)


def open_read(uri: str) -> IO[bytes]:
    filesystem, path = locate(uri)
    stream: IO[bytes] = filesystem.open(path, "rb")
    return stream


def read_bytes(uri: str, *, at_most: int | None = None) -> bytes:
    """A file's content, or its first `at_most` bytes, in one request."""
    filesystem, path = locate(uri)
    return bytes(filesystem.cat_file(path, start=None if at_most is None else 0, end=at_most))


@contextmanager
def open_write(uri: str) -> Iterator[IO[bytes]]:
    """A stream whose content appears at the URI only if the block ends without an exception."""
    filesystem, path = locate(uri)
    if isinstance(filesystem, LocalFileSystem):
        folder = path.rsplit("/", 1)[0]
        filesystem.makedirs(folder or "/", exist_ok=True)
        # In the same folder, since only a rename within one file system is atomic.
        partial = f"{folder}/.{uuid.uuid4().hex}.partial"
        try:
            with filesystem.open(partial, "wb") as stream:
                yield stream
            filesystem.mv(partial, path)
        finally:
            with suppress(FileNotFoundError):
                filesystem.rm_file(partial)
        return
    stream = filesystem.open(path, "wb", autocommit=False, block_size=8 * 1024**2)
    try:
        with stream:
            yield stream
    except BaseException:
        stream.discard()
        raise
    stream.commit()


def write_bytes(uri: str, data: bytes) -> None:
    with open_write(uri) as stream:
        stream.write(data)


def remove(uri: str) -> None:
    """Delete a file, or a folder with all it holds. Nothing there is no error."""
    filesystem, path = locate(uri)
    with suppress(FileNotFoundError):
        filesystem.rm(path, recursive=True)


def read_json(uri: str) -> Any:
    return json.loads(read_bytes(uri))


def write_json(uri: str, value: Any) -> None:
    write_bytes(uri, json.dumps(value, indent=1, allow_nan=False).encode() + b"\n")


def read_table(uri: str, *, columns: Sequence[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(read_bytes(uri))).read(columns=columns)


@contextmanager
def table_writer(uri: str, schema: pa.Schema) -> Iterator[pq.ParquetWriter]:
    """Write a Parquet file piece by piece."""
    # Dictionaries and statistics cost time and gain nothing on noisy floats.
    options = {"compression": "zstd", "use_dictionary": False, "write_statistics": False}
    with open_write(uri) as stream, pq.ParquetWriter(stream, schema, **options) as writer:
        yield writer


def write_table(uri: str, table: pa.Table) -> None:
    with table_writer(uri, table.schema) as writer:
        writer.write_table(table)


def fingerprint(*inputs: object) -> str:
    """A short hash of settings and listings, for completion records and for naming work folders."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=repr).encode()).hexdigest()[:16]


def is_complete(record_uri: str, inputs_fingerprint: str) -> bool:
    """Whether a step has finished before, on the same inputs."""
    return exists(record_uri) and read_json(record_uri).get("inputs") == inputs_fingerprint


def mark_complete(record_uri: str, inputs_fingerprint: str, **facts: Any) -> None:
    """Write a step's completion record. Call it last."""
    write_json(record_uri, {"inputs": inputs_fingerprint, **facts})


def shard_of(tic_id: int, shard_count: int) -> int:
    """The shard, from 0, that holds a star's files and TCEs."""
    return zlib.crc32(str(tic_id).encode()) % shard_count
