"""What a run's summary says, in Markdown for the KFP UI."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from tessvet.catalogue.summary import Summary
from tessvet.labels.rows import read_rows
from tessvet.spoc.known_lists import KnownKind
from tessvet.spoc.names import SearchRun

ROWS_LISTED = 50
HOW_TO_OPEN = (
    "Click **report**, beside this summary in the graph, for every signal's plots. "
    '"View All", under Artifact Info, opens it as a full page, where verdicts can be saved. '
    "**catalogue** is catalogue.csv, and **files** is a zip file with the target list and the rest."
)


@dataclass(frozen=True, slots=True)
class _Listed:
    tce_id: str
    signal_id: str | None
    p_planet: float | None
    period_days: float | None
    planet_radius_rearth: float | None
    tess_mag: float | None
    flags: str | None


def as_text(words: str) -> str:
    """Keep a file's name or a server's answer from being read as Markdown or HTML."""
    return re.sub(r"[\\`*\[\]<>|&#~]|:(?=//)|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(words.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def run_in_words(run: str) -> str:
    """`s0014-s0014` is "Sector 14"."""
    parsed = SearchRun.parse(run)
    first, last = parsed.first_sector, parsed.last_sector
    return f"Sector {first}" if first == last else f"Sectors {first} to {last}"


def was_checked_for_novelty(summary: Summary) -> bool:
    """Whether every likely planet was looked up in a TOI list, so that the count of new candidates means something."""
    return any(known.kind is KnownKind.TOI for known in summary.known_lists) and not summary.likely_planets_not_checked


def describe_catalogue(summary: Summary, catalogue: pa.Table, folder: str) -> list[str]:
    """The paragraphs about one catalogue: its counts, its new candidates, and what is amiss."""
    paragraphs = [
        f"{counted(summary.likely_planets, 'likely planet')} among {counted(summary.tces, 'TCE')}, "
        f"of which {summary.scored:,} were scored by {as_text(summary.model.name)}."
    ]
    if search := summary.search:
        paragraphs.append(
            f"Of {counted(search.stars, 'star')} searched, {search.with_signal:,} had a signal, {search.no_signal:,} "
            f"none, {search.too_little_data:,} too little data and {search.unreadable:,} no readable file."
        )
    if summary.new_candidates:
        paragraphs.append(f"**{counted(summary.new_candidates, 'new candidate')}**, which no known list has:")
        paragraphs += _listing(catalogue.filter(pc.field("new_candidate")))
    elif was_checked_for_novelty(summary):
        paragraphs.append("There is no new candidate.")
    if unchecked := summary.likely_planets_not_checked:
        has_list = any(known.kind is KnownKind.TOI for known in summary.known_lists)
        cause = "the TOI list is older than the data" if has_list else "there was no TOI list"
        paragraphs.append(f"**{counted(unchecked, 'likely planet')}** may be known or new, since {cause}:")
        paragraphs += _listing(catalogue.filter(pc.field("new_candidate").is_null() & pc.field("p_planet").is_valid()))
    if (recall := summary.known_planets).count:
        paragraphs.append(f"Known planets classed as planets: {recall.found:,} of {recall.count:,}.")
    faults = [f"{name}: {missing.cause}" for name, missing in (summary.missing_files or {}).items()]
    faults += [file.reason or file.tce_id for file in summary.unreadable_files]
    if faults:
        paragraphs.append(f"Missing or unreadable: {counted(len(faults), 'file')}, such as {as_text(faults[0])}")
    return [*paragraphs, *map(as_text, summary.notices), f"The catalogue's folder is {as_text(folder)}"]


def _listing(rows: pa.Table) -> list[str]:
    """A table of signals, each by its first and so its best row."""
    best: dict[str, _Listed] = {}
    for row in read_rows(rows, _Listed):
        best.setdefault(row.signal_id or row.tce_id, row)

    def number(value: float | None, decimals: int) -> str:
        return "" if value is None else f"{value:.{decimals}f}"

    cells = [
        [
            as_text(row.tce_id),
            number(row.p_planet, 3),
            number(row.period_days, 4),
            number(row.planet_radius_rearth, 1),
            number(row.tess_mag, 1),
            as_text((row.flags or "").replace(";", ", ")),
        ]
        for row in list(best.values())[:ROWS_LISTED]
    ]
    header = ["TCE", "p_planet", "Period, days", "Radius, Earths", "TESS mag", "Flags"]
    return [table(header, cells), *[f"The report has the other {len(best) - len(cells):,}."] * (len(best) > len(cells))]
