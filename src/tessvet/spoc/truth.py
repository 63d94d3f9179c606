"""Ground truth in the format of the TSOP-301 simulation: whitespace-separated, with no header row."""

import re
from collections.abc import Sequence
from dataclasses import astuple, replace

from tessvet.core.ephemeris import Ephemeris
from tessvet.core.orbits import Binary, Body, Planet
from tessvet.errors import InputError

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
            body = (Planet if match[1] == "planet" else Binary)(int(cells[1]), *map(float, cells[2:]))
            if not _is_possible(body):
                raise ValueError("no such orbit is possible")
            bodies.append((int(cells[0]), body))
        except ValueError as error:
            raise InputError(name, f"line {line_number}: {error}") from None
    if (stated := re.search(r"Data Lines: (\d{1,9})", text)) and int(stated[1]) != len(bodies):
        raise InputError(name, f"is cut off: it has {len(bodies)} of its {stated[1]} rows")
    return bodies


def _is_possible(body: Body) -> bool:
    if isinstance(body, Planet):
        return replace(body.transit, duration_days=1).is_possible and 0 <= body.duration_hours < 24 * body.period_days
    radii_rsun = (body.primary_radius_rsun, body.secondary_radius_rsun)
    return (
        Ephemeris(body.period_days, body.epoch_btjd, 1).is_possible
        and all(1e-4 < radius < 1e4 for radius in radii_rsun)
        and all(abs(value) < 100 for value in (body.impact, body.logg, body.periastron_deg / 360))
        and 0 <= body.eccentricity < 1
    )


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
