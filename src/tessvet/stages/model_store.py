"""Open a model by its reference: `bundled`, a folder or a `models:/` URI."""

import hashlib
import os
import re
from pathlib import Path

from tessvet import storage
from tessvet.core.parallel import core_count
from tessvet.errors import TessvetError
from tessvet.models.description import DESCRIPTION_FILE
from tessvet.models.ensemble import Model
from tessvet.stages import ownership
from tessvet.storage import PathLike

BUNDLED = "bundled"
BUNDLED_FOLDER = Path(__file__).parents[1] / "models" / "bundled"
_MEMBER_FILE = re.compile(r"network\d-\d+\.safetensors|trees-\d+\.bin")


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
    folder = model_folder(reference)

    def read(file: str) -> bytes:
        try:
            return storage.read_bytes(storage.join(folder, file))
        except FileNotFoundError, NotADirectoryError:
            raise TessvetError(
                f"{reference} has no {file}; a model is {BUNDLED}, a model's folder or a models:/ URI"
            ) from None

    return Model.open(f"{storage.basename(folder)}-{content_hash(read(DESCRIPTION_FILE))[:8]}", read, core_count())


def model_folder(reference: str) -> str:
    return str(BUNDLED_FOLDER) if reference == BUNDLED else storage.absolute(reference)


def content_hash(description: bytes) -> str:
    """Hash a model by its description, which holds each member's hash."""
    return hashlib.sha256(description).hexdigest()


def model_files(model: Model) -> dict[str, bytes]:
    """A model's files by name. The description comes last, since it is what makes a folder a model."""
    members = {member.file: model.member_bytes(member) for member in model.description.members}
    return members | {DESCRIPTION_FILE: model.read(DESCRIPTION_FILE)}


def require_model_folder(out: str) -> None:
    """Raise now whatever would stop a model being saved in a folder later."""
    ownership.require_replaceable(out, _model_file_names(out))


def save_model(model: Model, out: str) -> None:
    """Copy a model into a folder, in place of the one that is there. Other files stay."""
    ownership.replace_files(out, model_files(model), obsolete=_model_file_names(out))


def _model_file_names(folder: str) -> list[str]:
    return [name for name in storage.list_names(folder) if name == DESCRIPTION_FILE or _MEMBER_FILE.fullmatch(name)]
