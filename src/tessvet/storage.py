"""Files in a local folder or a bucket, through one set of calls. A file is either whole or absent."""

import errno
import hashlib
import io
import json
import os
import re
import tempfile
import time
import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
from fsspec.implementations.local import LocalFileSystem

from tessvet.core.limits import MIB
from tessvet.errors import OutageError, TessvetError, UsageError

PathLike = str | os.PathLike[str]

BLOCK_BYTES = 5 * MIB  # the smallest part that S3 takes
# s3fs nests two loops of this length round botocore's five tries. With its own 5, a silent store holds a read for half
# an hour.
S3FS_TRIES = 2


class StoreError(TessvetError):
    """A bucket cannot be used. It is no OSError, so that nobody takes an outage for one unreadable file."""


class StoreOutageError(StoreError, OutageError):
    """A bucket's server did not answer, or failed."""


@dataclass(frozen=True, slots=True, order=True)
class StoredFile:
    """A listed file. `version` changes when the content does."""

    uri: str
    size_bytes: int
    version: str


def locate(uri: str) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system that holds a URI, and the path within it."""
    protocol, _, rest = uri.partition("://") if "://" in uri else ("file", "", "")
    # Neither message quotes the URI, which may hold a secret.
    if protocol not in ("file", "s3"):
        raise UsageError(f"{protocol}:// cannot be opened; give a local path or an s3:// URI")
    if re.match(r"[^/]*[:@]", rest):
        cure = "set AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY instead"
        raise UsageError(f"an s3:// URI starts with the bucket, and holds no host or credentials; {cure}")
    # Other pods write to the same bucket, so a cached listing would be stale.
    filesystem = fsspec.filesystem(protocol, use_listings_cache=False)
    filesystem.retries = S3FS_TRIES
    return filesystem, filesystem._strip_protocol(uri)


@contextmanager
def _reaching(uri: str) -> Iterator[tuple[fsspec.AbstractFileSystem, str]]:
    """Locate a URI, and put a bucket's faults into words. A missing file stays a FileNotFoundError."""
    filesystem, path = locate(uri)
    try:
        yield filesystem, path
    except Exception as error:
        if isinstance(filesystem, LocalFileSystem):
            raise
        # s3fs passes on the errors of botocore and aiohttp as they are, and they share no base class.
        code = (getattr(error.__cause__, "response", None) or {}).get("Error", {}).get("Code")
        if code == "NoSuchBucket":
            raise StoreError(f"{uri}: there is no bucket called {path.split('/')[0]}; create it first") from error
        if isinstance(error, FileNotFoundError):
            raise FileNotFoundError(errno.ENOENT, "No such file", uri) from error
        if isinstance(error, PermissionError) or "Credential" in type(error).__name__:
            cure = "check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and the rights of that key or of the role"
            raise StoreError(f"{uri}: access was refused ({code or error}); {cure}") from error
        cure = "check that it is up, and AWS_ENDPOINT_URL"
        # The error quotes the endpoint, with any password in it, so it is kept out of tracebacks too.
        cause = re.sub(r"(?<=://)\S*@", "", str(error)) or type(error).__name__
        raise StoreOutageError(f"{uri}: the store failed ({cause}); {cure}") from None


def absolute(uri: PathLike) -> str:
    """A form of the URI that means the same in another process or working folder."""
    filesystem, path = locate(os.fspath(uri))
    return path if isinstance(filesystem, LocalFileSystem) else str(filesystem.unstrip_protocol(path))


def join(base: str, *parts: str) -> str:
    return "/".join([base.rstrip("/"), *parts])


def basename(uri: str) -> str:
    return uri.rstrip("/").rsplit("/", 1)[-1]


def exists(uri: str) -> bool:
    with _reaching(uri) as (filesystem, path):
        return bool(filesystem.exists(path))


def is_file(uri: str) -> bool:
    with _reaching(uri) as (filesystem, path):
        return bool(filesystem.isfile(path))


def list_files(uri: str) -> list[StoredFile]:
    """The file at a URI, or all files below it, sorted. Hidden files and folders below it are passed over."""
    return sorted(_walk(uri, frozenset()))


def _walk(uri: str, linked_folders: frozenset[str]) -> Iterator[StoredFile]:
    with _reaching(uri) as (filesystem, root):
        found = filesystem.find(root, detail=True)
        is_local = isinstance(filesystem, LocalFileSystem)
        for path, info in found.items():
            if "/." in path[len(root.rstrip("/")) :] or path.endswith("/"):
                continue
            if not is_local:
                info = info or filesystem.info(path)
                if info["type"] == "file":  # some servers keep a folder after its last file has gone
                    yield StoredFile(f"s3://{path}", info["size"], info["ETag"])
            elif Path(path).is_dir():
                target = os.path.realpath(path)
                # A link to a parent, or two folders that link to each other, would never end.
                if target not in linked_folders and not Path(path).parent.resolve().is_relative_to(target):
                    yield from _walk(target, linked_folders | {target, os.path.realpath(root)})
            elif Path(path).exists():
                status = Path(path).stat()
                yield StoredFile(path, status.st_size, str(status.st_mtime_ns))
            else:  # a dangling link is listed, so that its reader can name it
                yield StoredFile(path, 0, "")


def list_names(uri: str) -> list[str]:
    """The names of the files and folders directly in a folder, sorted; none if there is no such folder."""
    with suppress(FileNotFoundError), _reaching(uri) as (filesystem, path):
        names = {basename(entry) for entry in filesystem.ls(path, detail=False) if entry.rstrip("/") != path}
        return sorted(name for name in names if not name.startswith("."))
    return []


def open_read(uri: str) -> IO[bytes]:
    with _reaching(uri) as (filesystem, path):
        stream: IO[bytes] = filesystem.open(path, "rb", block_size=BLOCK_BYTES)
    if not isinstance(filesystem, LocalFileSystem):
        # The requests are made later, as the stream is read.
        stream.cache.fetcher = lambda start, end: _read_range(uri, start, end)  # type: ignore[attr-defined]
    return stream


def read_bytes(uri: str, *, at_most: int | None = None) -> bytes:
    """A file's content, or its first `at_most` bytes, in one request."""
    return _read_range(uri, None if at_most is None else 0, at_most)


def _read_range(uri: str, start: int | None, end: int | None) -> bytes:
    with _reaching(uri) as (filesystem, path):
        try:
            # With more than one connection allowed, s3fs first spends a request on the size.
            return bytes(filesystem.cat_file(path, start=start, end=end, max_concurrency=1))
        except OSError:
            # S3 refuses every range of an empty file.
            if start == 0 and filesystem.isfile(path) and filesystem.size(path) == 0:
                return b""
            raise


@contextmanager
def open_write(uri: str) -> Iterator[IO[bytes]]:
    """A stream, which can be read back, whose content appears at the URI only if the block raises nothing."""
    filesystem, path = locate(uri)
    if isinstance(filesystem, LocalFileSystem):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        # In the same folder, since only a rename within one file system is atomic.
        partial = Path(path).with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with naming_disk_faults(uri), partial.open("w+b") as stream:
                yield stream
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    else:
        with tempfile.NamedTemporaryFile() as spool:
            with naming_disk_faults(tempfile.gettempdir()), Path(spool.name).open("w+b") as stream:
                yield stream
            with _reaching(uri):
                filesystem.put_file(spool.name, path, chunksize=BLOCK_BYTES, max_concurrency=1)


@contextmanager
def naming_disk_faults(place: str) -> Iterator[None]:
    """Put a file's name into an OSError that has none, as that of a full disk."""
    try:
        yield
    except OSError as error:
        if error.errno and not error.filename:
            error.filename = place
        raise


def write_bytes(uri: str, data: bytes) -> None:
    with open_write(uri) as stream:
        stream.write(data)


def remove(uri: str) -> None:
    """Delete a file, or a folder with all it holds. Nothing there is no error."""
    with suppress(FileNotFoundError), _reaching(uri) as (filesystem, path):
        if isinstance(filesystem, LocalFileSystem):
            filesystem.rm(path, recursive=True)
        else:  # its `rm` would read * and [ in a name as a pattern
            for file in filesystem.find(path):
                filesystem.rm_file(file)


def remove_abandoned_writes(uri: str, *, older_than_seconds: float) -> None:
    """Delete the hidden files that killed writers left below a local folder. A bucket has none."""
    filesystem, path = locate(uri)
    if isinstance(filesystem, LocalFileSystem):
        for partial in Path(path).rglob(f".{'[0-9a-f]' * 32}.partial"):
            with suppress(FileNotFoundError):
                if time.time() - partial.stat().st_mtime > older_than_seconds:
                    partial.unlink()


def read_json(uri: str) -> Any:
    return json.loads(read_bytes(uri))


def read_record(uri: str) -> dict[str, Any]:
    """A JSON record that a step may have left; empty if there is none."""
    try:
        return dict(read_json(uri))
    except FileNotFoundError:
        return {}
    except ValueError, TypeError:
        raise TessvetError(f"{uri}: is damaged; delete it and run again") from None


def load[Record](uri: str, kind: type[Record]) -> Record | None:
    """Read a JSON record into its dataclass; None if there is none. Keys that the dataclass lacks are passed over."""
    try:
        return _adapter(kind).validate_json(read_bytes(uri))  # type: ignore[no-any-return]
    except FileNotFoundError:
        return None
    except ValueError:
        raise TessvetError(f"{uri}: is damaged; delete it and run again") from None


def save(uri: str, record: object) -> None:
    """Write a dataclass as the JSON record that `load` reads."""
    write_json(uri, as_json(record))


def as_json(record: object) -> Any:
    """A dataclass as plain values, under its stored keys."""
    return _adapter(type(record)).dump_python(record, mode="json", by_alias=True)


def _adapter(kind: type) -> Any:
    from pydantic import TypeAdapter  # a tenth of a second, which a plain `classify` need not spend

    return TypeAdapter(kind)


def write_json(uri: str, value: Any) -> None:
    write_bytes(uri, json_bytes(value))


def json_bytes(value: Any) -> bytes:
    return json.dumps(value, indent=1, allow_nan=False).encode() + b"\n"


def read_table(uri: str, *, columns: Sequence[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(read_bytes(uri))).read(columns=columns)


@contextmanager
def table_writer(uri: str, schema: pa.Schema) -> Iterator[pq.ParquetWriter]:
    """Write a Parquet file piece by piece."""
    with open_write(uri) as stream, parquet_writer(stream, schema) as writer:
        yield writer


def parquet_writer(sink: IO[bytes], schema: pa.Schema) -> pq.ParquetWriter:
    # Dictionaries and statistics cost time and gain nothing on noisy floats.
    return pq.ParquetWriter(sink, schema, compression="zstd", use_dictionary=False, write_statistics=False)


def parquet_bytes(table: pa.Table, *, group_rows: int | None = None) -> bytes:
    with parquet_writer(sink := io.BytesIO(), table.schema) as writer:
        writer.write_table(table, row_group_size=group_rows)
    return sink.getvalue()


def write_table(uri: str, table: pa.Table) -> None:
    with table_writer(uri, table.schema) as writer:
        writer.write_table(table)


def fingerprint(*inputs: object) -> str:
    """A short hash of settings and listings, for completion records and for naming work folders."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=repr).encode()).hexdigest()[:16]


def is_complete(record_uri: str, inputs_fingerprint: str) -> bool:
    """Whether a step has finished before, on the same inputs."""
    return read_record(record_uri).get("inputs") == inputs_fingerprint


def mark_complete(record_uri: str, inputs_fingerprint: str, **facts: Any) -> None:
    """Write a step's completion record. Call it last."""
    write_json(record_uri, {"inputs": inputs_fingerprint, **facts})


def shard_of(tic_id: int, shard_count: int) -> int:
    """The shard, from 0, that holds a star's files and TCEs."""
    return zlib.crc32(str(tic_id).encode()) % shard_count
