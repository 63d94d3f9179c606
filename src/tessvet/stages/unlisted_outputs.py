"""Recognise tessvet's files in a folder of format 1, which has no manifest, or in a copy made without the manifest.

Nothing here can tell whether such a file was edited, so `ownership` keeps a copy of it before replacing it.
"""

import re

from tessvet import storage

_SEARCHED_BYTES = 2**20
# Each pattern is found near the start or the end of the file.
_MARKS = re.compile(
    b"|".join(
        [
            rb'\A"tce_id","tic_id",.*"tessvet_version"',
            rb"\A# %ECSV 1\.0\n# ---\n# meta: \{generator: tessvet\}",
            rb'\A"column","group","type","unit","description"\n"tce_id"',
            rb"\Aname,RA,Dec,vmag,epoch,epoch_uncertainty,[\w,]+\n(TIC .*,tessvet;|\Z)",
            rb'\A"change","tce_id","signal_id","was","now"\n',
            rb'\A<!doctype html>\n<html lang="en" data-generator="tessvet">',
            rb'\A\{\s*"(tessvet_version|tessvet_model_format)":',
            rb'\A\{\s*"inputs": "[0-9a-f]{16}",\s*"statuses":',
            rb'(?s:\A\{\s*"metrics":.*"headlines":.*"evaluation\.html")',
            rb'\A"variant","planet_ap"',
            rb"(?s:\A(\x89PNG|%PDF).*tessvet plot)",
            rb"(?s:\APAR1.*tessvet\.table)",
        ]
    )
)
# These name the other files of a model and of an evaluation.
_INDEXES = {"model.json": "members", "evaluation.json": "files"}


def looks_like_our_output(folder: str, name: str) -> bool:
    """Whether a file bears one of tessvet's marks, or is named by the model or evaluation in its folder."""
    return _is_marked(storage.join(folder, name)) or name in _indexed_names(folder)


def _is_marked(uri: str) -> bool:
    with storage.open_read(uri) as stream:
        start = stream.read(_SEARCHED_BYTES)
        stream.seek(max(stream.seek(0, 2) - _SEARCHED_BYTES, len(start)))
        return bool(_MARKS.match(start + stream.read()))


def _indexed_names(folder: str) -> list[str]:
    names = []
    for index, key in _INDEXES.items():
        if storage.is_file(uri := storage.join(folder, index)) and _is_marked(uri):
            names += [entry if key == "files" else _member_file(entry) for entry in storage.read_json(uri)[key]]
    return names


def _member_file(member: dict[str, int]) -> str:
    fold, classes = member["fold"], member.get("classes")
    return f"network{classes}-{fold}.safetensors" if classes else f"trees-{fold}.bin"
