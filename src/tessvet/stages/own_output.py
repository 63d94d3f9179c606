"""Keep what tessvet wrote out of its inputs, so that `classify .` and `train .` can be run twice."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from tessvet.catalogue import folder as catalogue_folder
from tessvet.stages.ownership import written_names
from tessvet.stages.unlisted_outputs import looks_like_our_output
from tessvet.storage import StoredFile

# The first group is a folder that holds only results. A store's downloads and simulations are not among them.
_RESULT_FOLDERS = re.compile(
    r"(.*/training/[0-9a-f]{16}/"
    r"|.*/(?:scratch|updates|classified|catalogues/s\d+-s\d+)/\d{8}T\d{6}\.\d{6}Z-[0-9a-f]{4}/"
    r"|.*/history/(?:flight|simulated)/s\d+-s\d+/"
    r"|.*/mlflow/(?=mlflow\.db|artifacts/[0-9a-f]{32}/))"
)
_NEVER_RESULTS = re.compile(r"(\.(fits|xml|gz)|views-[\w-]+\.parquet)$")


def without_own_output(files: Sequence[StoredFile], named: Collection[str]) -> list[StoredFile]:
    """Drop catalogues, models, evaluations, plots and a store's work folders from a listing of inputs.

    `named` are the absolute paths that the user gave. What one of them points into is kept, and so are stored views.
    """
    written = cache(lambda folder: frozenset(written_names(folder)))

    def is_output(uri: str) -> bool:
        if results := _RESULT_FOLDERS.match(uri):
            return not any(f"{path}/".startswith(results[1]) for path in named)
        folder, _, name = uri.rpartition("/")
        if _NEVER_RESULTS.search(name):
            return False
        return name in written(folder) or (
            name in catalogue_folder.OUTPUT_NAMES and looks_like_our_output(folder, name)
        )

    explicit = set(named)
    return [file for file in files if file.uri in explicit or not is_output(file.uri)]
