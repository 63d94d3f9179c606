"""Write into users' folders without destroying anything of theirs.

Each folder that tessvet writes to has a hidden manifest of the files that it wrote, with their hashes. A file is
replaced or deleted only if it is there with its present hash. One that looks like tessvet's but is in no manifest is
copied aside first.
"""

import hashlib
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from tessvet import storage
from tessvet.errors import TessvetError
from tessvet.stages.unlisted_outputs import looks_like_our_output

MANIFEST = ".tessvet-written.json"
SET_ASIDE_FOLDER = ".tessvet-replaced"

log = logging.getLogger("tessvet")


def written_names(folder: str) -> list[str]:
    """The names of the files that tessvet wrote in a folder, whether or not they were edited since."""
    return list(_read_manifest(folder))


def require_file_replaceable(uri: str) -> None:
    folder, name = _split(uri)
    require_replaceable(folder, [name])


def require_replaceable(folder: str, names: Iterable[str]) -> None:
    """Raise now whatever would stop these files being written later. Changes nothing."""
    _require_writable(folder)
    _unlisted(folder, names, _read_manifest(folder))


def replace_files(folder: str, files: Mapping[str, bytes], *, obsolete: Iterable[str] = ()) -> None:
    """Write files in order, and delete the `obsolete` ones. If one is the user's, nothing is changed.

    The last file says that the set is whole, so it is deleted first.
    """
    dropped = [name for name in obsolete if name not in files]
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    with _replacing(folder, hashes, dropped):
        for name in [*(list(files)[-1:] if len(files) > 1 else []), *dropped]:
            storage.remove(storage.join(folder, name))
        for name, data in files.items():
            storage.write_bytes(storage.join(folder, name), data)


def replace_file(uri: str, data: bytes) -> None:
    folder, name = _split(uri)
    replace_files(folder, {name: data})


@contextmanager
def replacing_stream(uri: str) -> Iterator[IO[bytes]]:
    """`replace_file` for a file that is too large to hold in memory."""
    require_file_replaceable(uri)
    folder, name = _split(uri)
    with ExitStack() as listed, storage.open_write(uri) as stream:
        yield stream
        stream.seek(0)
        listed.enter_context(_replacing(folder, {name: _sha256(stream)}, []))


def _split(uri: str) -> tuple[str, str]:
    """The folder and the name of a file."""
    folder, _, name = storage.absolute(uri).rpartition("/")
    return folder or "/", name


@contextmanager
def _replacing(folder: str, hashes: Mapping[str, str], dropped: list[str]) -> Iterator[None]:
    """Keep the manifest true while the block writes. Until it ends, a file may have its old content or its new."""
    manifest = _read_manifest(folder)
    for name in _unlisted(folder, [*hashes, *dropped], manifest):
        data = storage.read_bytes(storage.join(folder, name))
        sha256 = hashlib.sha256(data).hexdigest()
        storage.write_bytes(copy := storage.join(folder, SET_ASIDE_FOLDER, f"{sha256[:8]}-{name}"), data)
        log.warning("%s may have been edited, so a copy is kept as %s", name, copy)
        manifest[name] = [sha256]
    either = {name: [*manifest.get(name, []), sha256] for name, sha256 in hashes.items()}
    storage.write_json(storage.join(folder, MANIFEST), manifest | either)
    yield
    kept = {name: known for name, known in _read_manifest(folder).items() if name not in dropped}
    storage.write_json(storage.join(folder, MANIFEST), kept | {name: [sha256] for name, sha256 in hashes.items()})


def _unlisted(folder: str, names: Iterable[str], manifest: Mapping[str, list[str]]) -> list[str]:
    """Those of the files that look like tessvet's but are not in the manifest. Raises if one is the user's."""
    unlisted = []
    for name in names:
        uri = storage.join(folder, name)
        if not storage.exists(uri):
            continue
        if not storage.is_file(uri):
            raise TessvetError(f"{uri} is a folder, so it will not be replaced; move it, or write elsewhere")
        if name in manifest:
            with storage.open_read(uri) as stream:
                if _sha256(stream) in manifest[name]:
                    continue
        elif looks_like_our_output(folder, name):
            unlisted.append(name)
            continue
        raise TessvetError(f"{uri} is not as tessvet wrote it, so it will not be replaced; move it, or write elsewhere")
    return unlisted


def _require_writable(folder: str) -> None:
    location = storage.absolute(folder)
    if "://" in location:
        storage.list_names(folder)  # unlike `exists`, this tells a missing bucket from an empty prefix
        return
    nearest = next(path for path in (Path(location), *Path(location).parents) if path.exists())
    if not nearest.is_dir():
        raise TessvetError(f"{nearest} is a file; the output must be a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise TessvetError(f"{nearest} cannot be written to; choose another output folder")


def _read_manifest(folder: str) -> dict[str, list[str]]:
    return storage.read_record(storage.join(folder, MANIFEST))


def _sha256(stream: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while block := stream.read(storage.BLOCK_BYTES):
        digest.update(block)
    return digest.hexdigest()
