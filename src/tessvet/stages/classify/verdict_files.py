"""Which verdict files apply to a catalogue, and reading them."""

from tessvet import storage
from tessvet.catalogue.folder import VERDICTS
from tessvet.catalogue.verdicts import Verdict, read_verdicts
from tessvet.stages.classify.find_inputs import read_table_file


def verdicts_for(catalogue_folder: str | None, history: str | None = None) -> list[Verdict]:
    """The verdicts of the store's history, then those of the catalogue's own folder, which so overrule them."""
    uris = [storage.join(place, VERDICTS) for place in (history, catalogue_folder) if place is not None]
    return [verdict for uri in uris if storage.exists(uri) for verdict in read_verdicts(read_table_file(uri)[0], uri)]
