"""Ground truth in the format of the TSOP-301 simulation: whitespace-separated, with no header row."""

import re
from collections.abc import Sequence
from dataclasses import astuple

from tessvet.errors import InputError
from tessvet.orbits import Binary, Body, Planet

_COLUMN_COUNTS = {"planet": 16, "eb": 14, "backeb": 17, "star": 2}
TRUTH_NAME = re.compile(r"(?:tsop301|ete6)_(planet|eb|backeb|star)_data\.txt(\.gz)?")


def read_truth(data: bytes, name: str) -> list[tuple[int, Body]]:
    """Each injected body with its star's TIC number. The star file lists no bodies."""
    match = TRUTH_NAME.fullmatch(name)
    if not match or match[1] == "star":
        return []
    bodies: list[tuple[int, Body]] = []
    text = data.decode("utf-8-sig", errors="replace")
    for line_number, line in enumerate(text.splitlines(), 1):
        cells = line.split()
        if not cells or cells[0].startswith("#"):
            continue
        try:
            if len(cells) != _COLUMN_COUNTS[match[1]]:
                raise ValueError(f"it has {len(cells)} columns, not {_COLUMN_COUNTS[match[1]]}")
            kind = Planet if match[1] == "planet" else Binary
            bodies.append((int(cells[0]), kind(int(cells[1]), *map(float, cells[2:]))))
        except ValueError as error:
            raise InputError(name, f"line {line_number}: {error}") from None
    if (stated := re.search(r"Data Lines: (\d+)", text)) and int(stated[1]) != len(bodies):
        raise InputError(name, f"is cut off: it has {len(bodies)} of its {stated[1]} rows")
    return bodies


def write_truth(bodies: Sequence[tuple[int, Body]], tic_ids: Sequence[int]) -> dict[str, bytes]:
    """The four tables, by file name."""
    lines: dict[str, list[str]] = {"planet": [], "eb": [], "backeb": [], "star": [f"{tic} 0" for tic in tic_ids]}
    for tic_id, body in bodies:
        kind = "planet" if isinstance(body, Planet) else "backeb" if body.is_background else "eb"
        lines[kind].append(" ".join([str(tic_id), *(f"{v:.12g}" for v in astuple(body))][: _COLUMN_COUNTS[kind]]))
    files = {}
    for kind, rows in lines.items():
        counts = f"# Header Lines: 2 Data Lines: {len(rows)} Total Lines: {len(rows) + 2}"
        files[f"tsop301_{kind}_data.txt"] = "\n".join(["# Simulated by tessvet", counts, *rows, ""]).encode()
    return files
