"""What a caller's arguments mean: paths beside objects in memory, the run to fetch, and the archive's variables."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike as OsPath
from typing import Any, cast

from tessvet.archive.settings import ArchiveSettings
from tessvet.core.curves import LightCurve
from tessvet.errors import InputError, UsageError
from tessvet.spoc.lightcurve import object_star, read_lightkurve_object
from tessvet.spoc.names import FileKind, SearchRun
from tessvet.spoc.photometry.sectors import curve_by_sector
from tessvet.stages.classify.find_inputs import InputFile, TableSource
from tessvet.storage import PathLike


def split_inputs(inputs: Sequence[Any]) -> tuple[list[PathLike | InputFile], list[LightCurve]]:
    """Separate paths from lightkurve objects, and read those. A list or a collection stands for its items.

    An object that cannot be used is put among the paths, as an unreadable file.
    """
    paths: list[PathLike | InputFile] = []
    curves: list[LightCurve] = []
    for number, item in enumerate(_flattened(inputs), 1):
        if isinstance(item, str | OsPath):
            paths.append(item)
        elif hasattr(item, "colnames"):
            name, tic_id = f"light curve {number}", None
            try:
                tic_id = object_star(item, name)
                curves += curve_by_sector(read_lightkurve_object(item, name))
            except InputError as error:
                paths.append(InputFile(name, FileKind.UNREADABLE, tic_id, note=error.cause))
        else:
            raise UsageError(f"an input is a path or a lightkurve LightCurve, not a {type(item).__name__}")
    if not paths and not curves:
        raise UsageError("give at least one file, folder or light curve")
    starless = [path for path in paths if isinstance(path, InputFile) and not path.tic_id]
    if not curves and len(starless) == len(paths):
        raise InputError(starless[0].name, starless[0].note)
    return paths, curves


def table_list(tables: TableSource | Sequence[TableSource] | None) -> list[TableSource]:
    """One table, several or none, as a list."""
    if (
        isinstance(tables, Iterable)
        and not isinstance(tables, str | bytes | Mapping)
        and not hasattr(tables, "columns")
    ):
        return list(tables)
    return [] if tables is None else [cast(TableSource, tables)]


def run_to_fetch(sector: int | str | None, run: str | None, *, tables_only: bool) -> SearchRun | None:
    if sector is not None and run is not None:
        raise UsageError("give either --sector or --run")
    if sector is None and run is None:
        if tables_only:
            raise UsageError("--tables-only needs --sector or --run")
        return None
    return SearchRun.parse(str(run if sector is None else sector))


def archive_settings(url: str | None) -> ArchiveSettings:
    """The settings that the archive's variables give. A `url` takes the place of TESSVET_ARCHIVE."""

    def number[Number: (int, float)](variable: str, kind: Callable[[str], Number], default: Number) -> Number:
        try:
            return kind(text) if (text := os.environ.get(variable)) else default
        except ValueError:
            raise UsageError(f"{variable} is {text!r}, which is not a valid number") from None

    usual = ArchiveSettings()
    return ArchiveSettings(
        url=url or os.environ.get("TESSVET_ARCHIVE") or None,
        bucket_endpoint=os.environ.get("TESSVET_BUCKET_ENDPOINT") or None,
        connections=number("TESSVET_CONNECTIONS", int, usual.connections),
        timeout_seconds=number("TESSVET_TIMEOUT", float, usual.timeout_seconds),
        attempts=number("TESSVET_ATTEMPTS", int, usual.attempts),
    )


def _flattened(inputs: Sequence[Any]) -> Iterator[Any]:
    for item in inputs:
        is_single = isinstance(item, str | bytes | OsPath) or hasattr(item, "columns")
        yield from item if not is_single and (isinstance(item, Iterator) or hasattr(item, "__len__")) else [item]
