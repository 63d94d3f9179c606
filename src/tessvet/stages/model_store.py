"""Open a model by its reference: `bundled`, a folder or a `models:/` URI."""

import hashlib
import os
from pathlib import Path

from tessvet import storage
from tessvet.core.parallel import core_count
from tessvet.errors import TessvetError
from tessvet.models.description import DESCRIPTION_FILE, Description
from tessvet.models.ensemble import Model
from tessvet.storage import PathLike

BUNDLED = "bundled"
BUNDLED_FOLDER = Path(__file__).parents[1] / "models" / "bundled"


def default_store() -> str:
    return os.environ.get("TESSVET_STORE") or "tessvet-store"


def pin_model(model: PathLike, store: str) -> str:
    """Resolve a model to a reference that means the same model later, and in another process."""
    reference = os.fspath(model)
    if reference.startswith("models:"):
        from tessvet.registry import Registry

        return Registry(store).resolve(reference).uri
    open_model(reference, store)
    return reference if reference == BUNDLED else storage.absolute(reference)


def open_model(model: PathLike, store: str) -> Model:
    reference = os.fspath(model)
    if reference.startswith("models:"):
        from tessvet.registry import Registry

        registry = Registry(store)
        version = registry.resolve(reference)
        return Model.open(version.uri, registry.reader(version), core_count())
    folder = str(BUNDLED_FOLDER) if reference == BUNDLED else storage.absolute(reference)

    def read(file: str) -> bytes:
        try:
            return storage.read_bytes(storage.join(folder, file))
        except (FileNotFoundError, NotADirectoryError):
            raise TessvetError(
                f"{reference} has no {file}; a model is {BUNDLED}, a model's folder or a models:/ URI"
            ) from None

    return Model.open(f"{storage.basename(folder)}-{content_hash(read(DESCRIPTION_FILE))[:8]}", read, core_count())


def content_hash(description: bytes) -> str:
    """Hash a model by its description, which holds each member's hash."""
    return hashlib.sha256(description).hexdigest()


def model_files(model: Model) -> dict[str, bytes]:
    """A model's files by name. The description comes last, since it is what makes a folder a model."""
    members = {member.file: model.member_bytes(member) for member in model.description.members}
    return members | {DESCRIPTION_FILE: model.read(DESCRIPTION_FILE)}


def require_model_folder(out: str) -> list[str]:
    """Refuse a folder that holds anything but one of our models. Returns the names of its files."""
    names = storage.list_names(out)
    ours = all(name == DESCRIPTION_FILE or name.startswith(("network", "trees-")) for name in names)
    if ours and DESCRIPTION_FILE in names:
        try:
            Description.from_bytes(storage.read_bytes(storage.join(out, DESCRIPTION_FILE)))
        except TessvetError:
            ours = False
    if not ours or not all(name.endswith((".json", ".safetensors", ".bin")) for name in names):
        raise TessvetError(f"{out} holds files that are not a tessvet model; give an empty folder")
    return names


def save_model(model: Model, out: str) -> None:
    files = model_files(model)
    stale = set(require_model_folder(out)) - files.keys()
    storage.remove(storage.join(out, DESCRIPTION_FILE))
    for name in stale:
        storage.remove(storage.join(out, name))
    for name, data in files.items():
        storage.write_bytes(storage.join(out, name), data)
