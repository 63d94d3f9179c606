"""Which verdict files apply to a catalogue, reading them, and keeping what they said."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from tessvet import storage
from tessvet.catalogue import folder
from tessvet.catalogue.history.records import read_catalogue
from tessvet.catalogue.verdicts import (
    HEADER_NEEDS,
    Verdict,
    VerdictFile,
    attached,
    read_verdicts,
    verdict_file_bytes,
    with_verdicts,
)
from tessvet.labels.opinions import standing
from tessvet.spoc.text_table import has_header
from tessvet.stages.classify.find_inputs import read_table_file
from tessvet.stages.layout import Layout

# Beside a folder's verdict files: their lines as last applied. A saved verdict so outlives a file that is copied over,
# and a typed TCE id stays with the signal that it named then.
KEPT = ".tessvet-verdicts.csv"
# Also `verdicts (1).csv` and `ana-verdicts.csv`, but not a spreadsheet's lock file.
_VERDICT_FILE = re.compile(r"(?!~\$).*verdicts.*\.(csv|tsv|txt)", re.IGNORECASE)
_IN_STORE = re.compile(r"(.*)/(?:catalogues/s\d+-s\d+|classified)/[^/]+")
MAX_NAMED = 10

log = logging.getLogger("tessvet")


@dataclass(frozen=True, slots=True)
class _Place:
    """A folder's verdict files, the lines last applied from it, and those of them that were typed and are gone."""

    uri: str
    files: Sequence[VerdictFile]
    kept: Sequence[Verdict]
    gone: Sequence[Verdict]


def verdicts_for(catalogue_folder: str | None, history: str | None = None) -> list[VerdictFile]:
    """The verdict files of the catalogue's folder, and all those of the store that `history` or that folder is in."""
    return [file for place in _read_places(catalogue_folder, history) for file in place.files]


def with_current_verdicts(catalogue: pa.Table, catalogue_folder: str) -> pa.Table:
    """A finished catalogue with the verdicts that were saved since it was written. Writes nothing."""
    return with_verdicts(catalogue, verdicts_for(catalogue_folder), keep_recorded=True)[0]


def apply_verdicts(catalogue: pa.Table, out: str | None, history: str | None) -> tuple[pa.Table, list[Verdict]]:
    """Fill in the verdicts of a catalogue that is about to be written to `out`, and say what became of them.

    Also returns their log. With `out` None nothing is written.
    """
    places = _read_places(out, history)
    catalogue, verdicts = with_verdicts(catalogue, [file for place in places for file in place.files])
    _say_what_was_applied(catalogue, verdicts, places)
    for place in places if out is not None else ():
        lines = [line for file in place.files for line in file.lines]
        typed = iter(attached([line for line in lines if not line.is_placed], catalogue))
        to_keep = list(dict.fromkeys(line if line.is_placed else next(typed) for line in lines))
        if set(to_keep) != set(place.kept):
            storage.write_bytes(storage.join(place.uri, KEPT), verdict_file_bytes(to_keep))
    return catalogue, verdicts


def _read_places(catalogue_folder: str | None, history: str | None) -> list[_Place]:
    """Read the store's history, then its catalogues from the oldest on, then the catalogue's own folder."""
    own = catalogue_folder and storage.absolute(catalogue_folder)
    history = storage.absolute(history) if history else _history_above(own)
    names: dict[str, list[str]] = {}
    if history:
        names[history] = []
        store = history.rpartition("/")[0]
        in_store = history == Layout(store).history
        for tree in (history, *([Layout(store).all_catalogues, Layout(store).classified] * in_store)):
            for file in storage.list_files(tree):
                parent, _, name = file.uri.rpartition("/")
                if name == folder.SUMMARY or _VERDICT_FILE.fullmatch(name):
                    names.setdefault(parent, []).append(name)
    if own:
        names[own] = storage.list_names(own)
    places: list[_Place] = []
    for uri, listed in names.items():
        # Lines with no time go by place: a catalogue's overrule the history's and those of its run's earlier ones.
        run = uri.rpartition("/")[0] if _IN_STORE.fullmatch(uri) else None
        earlier = [place for place in places if place.uri == history or place.uri.rpartition("/")[0] == run]
        follows = [storage.join(place.uri, folder.VERDICTS) for place in earlier]
        places.append(_read_place(uri, [name for name in listed if _VERDICT_FILE.fullmatch(name)], follows))
    return places


def _history_above(catalogue_folder: str | None) -> str | None:
    """The history of the store that a catalogue's folder is in, if it is in one."""
    in_store = _IN_STORE.fullmatch(catalogue_folder or "")
    return Layout(in_store[1]).history if in_store and storage.list_names(Layout(in_store[1]).history) else None


def _read_place(uri: str, names: Sequence[str], follows: Sequence[str]) -> _Place:
    kept_uri = storage.join(uri, KEPT)
    kept = read_verdicts(storage.read_bytes(kept_uri), kept_uri) if storage.exists(kept_uri) else []
    files = []
    for name in names:
        file_uri = storage.join(uri, name)
        data, _ = read_table_file(file_uri)
        if name != folder.VERDICTS and b"\0" not in data and not has_header(data, HEADER_NEEDS):
            log.warning("%s is not read as verdicts: it has no columns called label and tce_id or signal_id", file_uri)
            continue
        lines = _pinned(read_verdicts(data, file_uri), kept, uri)
        files.append(VerdictFile(file_uri, lines, follows if name == folder.VERDICTS else ()))
    # A line that was edited in its file has the same time and vetter as before, and is not missing.
    present = {(line.tce_id, line.opinion.who, line.opinion.when) for file in files for line in file.lines}
    missing = [line for line in kept if (line.tce_id, line.opinion.who, line.opinion.when) not in present]
    if saved := [line for line in missing if line.opinion.when]:
        files.append(VerdictFile(kept_uri, saved))
    return _Place(uri, files, kept, [line for line in missing if not line.opinion.when])


def _pinned(lines: Sequence[Verdict], kept: Sequence[Verdict], place: str) -> list[Verdict]:
    """Give each line that has only an id the signal that its writer meant, since TCEs can be renumbered.

    That is the one it was first applied to, or else the one in the catalogue beside the file.
    """
    pins = {(line.tce_id, line.opinion.label): line for line in kept if line.is_placed}
    pinned = [
        replace(pin, opinion=line.opinion)
        if not (line.is_placed or line.signal_id) and (pin := pins.get((line.tce_id, line.opinion.label)))
        else line
        for line in lines
    ]
    beside = storage.join(place, folder.PARQUET)
    if all(line.is_placed for line in pinned) or not storage.exists(beside):
        return pinned
    return attached(pinned, read_catalogue(beside))


def _say_what_was_applied(catalogue: pa.Table, verdicts: Sequence[Verdict], places: Sequence[_Place]) -> None:
    files = [file for place in places for file in place.files]
    judged = catalogue.select(["signal_id", "verdict", "verdict_note", "verdict_disputed"]).to_pylist() if files else []
    applied = {tce["signal_id"] for tce in judged if tce["verdict"] or tce["verdict_note"]}
    here = {tce["signal_id"] for tce in judged}
    elsewhere: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        if verdict.signal not in here:
            elsewhere.setdefault(verdict.signal, []).append(verdict)
    unmatched = [lines[0].tce_id or signal for signal, lines in elsewhere.items() if standing(v.opinion for v in lines)]
    if files:
        read = sum(not file.uri.endswith(KEPT) for file in files)
        log.info("Verdicts: %s applied, from %s file%s", f"{len(applied):,}", f"{read:,}", "s" * (read != 1))
    outlived = (line for file in files if file.uri.endswith(KEPT) for line in file.lines)
    for what, names in {
        "disputed, and so unclear": (tce["signal_id"] for tce in judged if tce["verdict_disputed"]),
        "on signals that are not in this catalogue": unmatched,
        f"no longer in a verdict file, and kept in {KEPT}": (
            line.tce_id for line in outlived if line.signal in applied
        ),
        "gone from their file since the last run": (f"{v.tce_id} {v.opinion.word}" for p in places for v in p.gone),
    }.items():
        _say(what, names)


def _say(what: str, names: Iterable[str]) -> None:
    if distinct := list(dict.fromkeys(names)):
        more = ", ..." * (len(distinct) > MAX_NAMED)
        log.warning("Verdicts %s: %s (%s%s)", what, f"{len(distinct):,}", ", ".join(distinct[:MAX_NAMED]), more)
