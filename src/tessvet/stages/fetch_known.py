"""Fetch the lists of known objects into the store."""

import logging
import re
from dataclasses import replace
from datetime import UTC, date, datetime

from tessvet import storage
from tessvet.archive import addresses
from tessvet.archive.client import ArchiveClient, ArchiveError
from tessvet.archive.settings import ArchiveSettings
from tessvet.errors import InputError
from tessvet.spoc.known_lists import read_known
from tessvet.stages.layout import Layout

# A catalogue does not need these lists, so it does not wait long for them.
KNOWN_LIST_ATTEMPTS = 2
log = logging.getLogger("tessvet")


def copy_name(kind: str, day: date) -> str:
    """The name of one day's copy of a list."""
    return f"{kind}_{day}.csv"


def fetch_known_lists(store: str, settings: ArchiveSettings) -> tuple[list[str], list[str]]:
    """Fetch today's copy of each known list, or else use the last one kept.

    Returns their URIs, and a note on each list that could not be fetched.
    """
    folder, today = Layout(store).known, datetime.now(UTC).date()
    kept, uris, notes = storage.list_names(folder), [], []
    with ArchiveClient(replace(settings, attempts=min(settings.attempts, KNOWN_LIST_ATTEMPTS))) as client:
        for kind, address in addresses.KNOWN_LISTS.items():
            copies = (name for name in reversed(kept) if re.fullmatch(rf"{kind}_\d{{4}}-\d\d-\d\d\.csv", name))
            newest = next((name for name in copies if _is_readable(storage.join(folder, name))), None)
            if newest != (name := copy_name(kind, today)):
                try:
                    storage.write_bytes(storage.join(folder, name), client.read(address, name, _check_known_list))
                    newest = name
                except ArchiveError as error:
                    fallback = f"using {newest}" if newest else "going on without it"
                    notes.append(f"the {kind} list could not be fetched ({error.cause}); {fallback}")
                    log.warning("%s", notes[-1])
            if newest:
                uris.append(storage.join(folder, newest))
    return uris, notes


def _check_known_list(data: bytes) -> None:
    read_known(data, "list.csv")


def _is_readable(uri: str) -> bool:
    try:
        _check_known_list(storage.read_bytes(uri))
    except InputError:
        return False
    return True
