"""Put a run's catalogues where the KFP UI shows them, so that a browser is all that their reader needs."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from tessvet import storage
from tessvet.catalogue import folder as names
from tessvet.catalogue.history.records import read_catalogue
from tessvet.catalogue.summary import Summary
from tessvet.errors import TessvetError
from tessvet.stages.pipeline.summaries import describe_catalogue, was_checked_for_novelty

NO_REPORT = b"<!doctype html><p>This run wrote no catalogue. Its summary says why."


class Artifact(Protocol):
    """One of a step's outputs. KFP uploads the file at `path`, which follows `uri`, and shows `metadata`."""

    uri: str
    metadata: dict[str, object]

    @property
    def path(self) -> str: ...


def file_of(artifact: Artifact, ending: str) -> Path:
    """Where to write an artifact. A browser names the download after the address, so that gets the ending."""
    artifact.uri = artifact.uri.removesuffix(ending) + ending
    return Path(artifact.path)


def write_markdown(artifact: Artifact, paragraphs: Sequence[str]) -> None:
    file_of(artifact, ".md").write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")


@dataclass(frozen=True, slots=True)
class WrittenCatalogue:
    """A catalogue's folder, and its summary."""

    folder: str
    summary: Summary

    @classmethod
    def read(cls, folder: str) -> Self:
        if (summary := storage.load(storage.join(folder, names.SUMMARY), Summary)) is None:
            raise TessvetError(f"{folder} holds no catalogue")
        return cls(folder, summary)

    def file(self, name: str) -> bytes:
        return storage.read_bytes(storage.join(self.folder, name))

    def names_to_offer(self) -> list[str]:
        """The files that tessvet wrote, without the plots' data, which only `tessvet plot` reads."""
        return [name for name in names.OUTPUT_NAMES if name != names.PLOTS] + [names.STARS] * bool(self.summary.search)

    def paragraphs(self) -> list[str]:
        return describe_catalogue(self.summary, read_catalogue(storage.join(self.folder, names.PARQUET)), self.folder)


@dataclass(frozen=True, slots=True)
class CatalogueArtifacts:
    """The outputs of a step that writes catalogues."""

    summary: Artifact
    report: Artifact
    catalogue: Artifact
    files: Artifact
    counts: Artifact

    def show(self, paragraphs: Sequence[str], catalogues: Mapping[str, WrittenCatalogue]) -> None:
        """Write the summary, the first catalogue's report, the rows of all, and a zip file with a folder for each."""
        write_markdown(self.summary, paragraphs)
        first = next(iter(catalogues.values()), None)
        file_of(self.report, ".html").write_bytes(first.file(names.REPORT) if first else NO_REPORT)
        with (
            file_of(self.catalogue, ".csv").open("wb") as rows,
            zipfile.ZipFile(file_of(self.files, ".zip"), "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            for title, written in catalogues.items():
                files = {name: written.file(name) for name in written.names_to_offer()}
                rows.write(files[names.CSV] if written is first else files[names.CSV].partition(b"\n")[2])
                for name, data in files.items():
                    archive.writestr(f"{title}/{name}", data)
        self.counts.metadata.update(_counts([written.summary for written in catalogues.values()]))


def _counts(summaries: Sequence[Summary]) -> dict[str, int]:
    """The UI sorts them by name, which puts the main one first. What was not counted is left out."""
    if not summaries:
        return {}
    shown = ["likely_planets", *["new_candidates"] * all(map(was_checked_for_novelty, summaries)), "tces", "unreadable"]
    return {name: sum(getattr(summary, name) for summary in summaries) for name in shown}
