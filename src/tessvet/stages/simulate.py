"""Make a labelled data set: files in the mission's formats, or views straight away."""

import logging
import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace

import numpy as np
import pyarrow as pa

from tessvet import __version__, storage
from tessvet.core.curves import LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import period_ratio
from tessvet.core.orbits import Body
from tessvet.core.parallel import parallel_map
from tessvet.core.tables import rows_to_table
from tessvet.core.vocabulary import Label
from tessvet.errors import TessvetError, UsageError
from tessvet.labels.truth import LABEL_COLUMNS, RATIOS, TruthLabel, label_from_truth
from tessvet.simulation.stars import MAX_SECTOR
from tessvet.simulation.trial import MAX_SEED, MAX_STARS, Trial, run_trial
from tessvet.simulation.varied import VariedTrial, run_varied_trial, would_be_listed
from tessvet.spoc import tce_columns
from tessvet.spoc.names import SearchRun
from tessvet.spoc.truth import write_truth
from tessvet.stages.simulation_hosts import Host, find_hosts
from tessvet.views.build import NO_DV, view_row, view_rows
from tessvet.views.measuring.folded import fold_flux
from tessvet.views.pairing import Paired
from tessvet.views.recipe import VIEW_RECIPES
from tessvet.views.row import EphemerisSource, Row
from tessvet.views.table import views_schema

STARS_PER_TASK = 40
SETTINGS_FILE = "simulation.json"
_TABLE_NAMES = tce_columns.EPHEMERIS_NAMES | tce_columns.SEARCH_NAMES | tce_columns.FIT_NAMES | tce_columns.STAR_NAMES
log = logging.getLogger("tessvet")


@dataclass(frozen=True, slots=True)
class SimulationSettings:
    """What to simulate.

    `hosts` are real light curves with the TCE tables, `known` the lists and `candidates` a file, whose signals are
    masked in them.

    With `views`, those kinds of views are written instead of FITS files. `weak_peaks` keeps the strongest peak of a
    star that has no TCE, and adds some ephemerides with no dip on them, to teach a model what users' searches bring.
    `varied` stars have any cadence and up to 40 sectors, and their signals come from lists as well as from a search.
    """

    stars: int
    seed: int = 0
    sector: int = 1
    hosts: Sequence[str] = ()
    known: Sequence[str] = ()
    views: Sequence[str] = ()
    weak_peaks: bool = False
    varied: bool = False
    candidates: str | None = None

    def __post_init__(self) -> None:
        ranges = {"stars": (1, MAX_STARS), "seed": (0, MAX_SEED), "sector": (1, MAX_SECTOR)}
        for name, (low, high) in ranges.items():
            if not low <= getattr(self, name) <= high:
                raise UsageError(f"{name} must be from {low} to {high:,}, not {getattr(self, name):,}")
        if self.varied and not self.views:
            raise UsageError("varied stars do not fit the mission's files of one sector; choose views to write")
        if unknown := set(self.views) - VIEW_RECIPES.keys():
            raise UsageError(f"there are no views called {min(unknown)!r}; choose from {', '.join(VIEW_RECIPES)}")


@dataclass(frozen=True, slots=True)
class Found:
    """A peak of the search, as a planned row, with its label."""

    row: Row
    label: TruthLabel


@dataclass(slots=True)
class _Made:
    tic_ids: list[int] = field(default_factory=list)
    bodies: list[tuple[int, Body]] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    views: dict[str, pa.Table] = field(default_factory=dict)
    tce_count: int = 0


def simulate_shard(out: str, settings: SimulationSettings, shard: int = 0, shard_count: int = 1) -> int:
    """Write one shard under `out`, unless it is there already, and return its number of TCEs."""
    hosts = (
        find_hosts(settings.hosts, settings.known, settings.candidates, by_star=settings.varied)
        if settings.hosts
        else []
    )
    described = asdict(settings) | {
        "hosts": [file.name for host in hosts for file in host.files],
        "known": len(settings.known),
        "candidates": settings.candidates and storage.basename(settings.candidates),
    }
    inputs = storage.fingerprint(described, [host.signals for host in hosts], shard_count, __version__)
    _claim(out, inputs, described | {"hosts": len(hosts), "shards": shard_count})
    folder = out if shard_count == 1 else storage.join(out, f"shard-{shard:03d}")
    record = storage.join(folder, "complete.json")
    if storage.is_complete(record, inputs):
        return int(storage.read_json(record)["tces"])
    # Star i goes into host i, counted round, so that a task reads its host once.
    backgrounds: Sequence[Host | None] = hosts or [None]
    groups = [(host, range(i, settings.stars, len(backgrounds))) for i, host in enumerate(backgrounds)]
    size = STARS_PER_TASK if settings.stars > 200 else 5
    pieces = [(host, indexes[i : i + size]) for host, indexes in groups for i in range(0, len(indexes), size)]
    tasks = [(folder, settings, host, indexes) for host, indexes in pieces[shard::shard_count]]
    made = _Made()
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(
                storage.table_writer(storage.join(folder, f"views-{name}.parquet"), _schema(name))
            )
            for name in settings.views
        }
        for part in parallel_map(_simulate_stars, tasks, f"Simulating shard {shard + 1} of {shard_count}", min_tasks=8):
            for name, table in part.views.items():
                writers[name].write_table(table)
            made.tic_ids += part.tic_ids
            made.bodies += part.bodies
            made.rows += part.rows
            made.tce_count += part.tce_count
    if missing := (wanted := sum(len(indexes) for *_, indexes in tasks)) - len(made.tic_ids):
        cause = "their hosts are unreadable, have no zero point, or are mostly in known eclipses"
        log.warning("%d of %d stars were not made: %s", missing, wanted, cause)
    _write_tables(folder, made)
    storage.mark_complete(record, inputs, tces=made.tce_count)
    return made.tce_count


def _claim(out: str, inputs: str, described: dict[str, object]) -> None:
    """Refuse a folder that holds anything else: two simulations, or one and flight data, would be read as one."""
    uri = storage.join(out, SETTINGS_FILE)
    occupied = bool(storage.list_files(out))
    if storage.is_complete(uri, inputs):
        return
    if occupied:
        raise TessvetError(f"{out} already holds other files or another simulation; give an empty folder")
    storage.mark_complete(uri, inputs, **described)


def _schema(name: str) -> pa.Schema:
    return views_schema(VIEW_RECIPES[name], plots=False, extra=LABEL_COLUMNS)


def _simulate_stars(folder: str, settings: SimulationSettings, host: Host | None, indexes: Sequence[int]) -> _Made:
    made, curves, masked = _Made(), host.masked_curves() if host else [], host.signals if host else []
    if host and not curves:
        return made
    views: dict[str, list[dict[str, object]]] = {name: [] for name in settings.views}
    for index in indexes:
        trial: Trial | VariedTrial
        if settings.varied:
            trial = run_varied_trial(settings.seed, index, host=curves)
            found = [Found(row, label) for row, label in trial.signals]
        else:
            curve = curves[index % len(curves)] if curves else None
            trial = run_trial(
                settings.seed, index, host=curve, sector=settings.sector, keep_weak_peak=settings.weak_peaks
            )
            found = found_rows(trial, masked)
        made.tic_ids.append(trial.curve.tic_id)
        made.bodies += [(trial.curve.tic_id, body) for body in trial.bodies]
        kept = []
        for name, rows in views.items():
            measured = view_rows([Paired(f.row, trial.curve, NO_DV) for f in found], VIEW_RECIPES[name])
            kept = [
                row.columns() | asdict(f.label)
                for f, row in zip(found, measured, strict=True)
                if not (_is_hosts_own(f, masked) or (settings.varied and not would_be_listed(f.row, row, f.label)))
            ]
            rows += kept
        made.tce_count += len(kept if views else found)
        if not views:
            made.rows += write_star(folder, trial.curve, [peak.row for peak in found])
    made.views = {name: rows_to_table(rows, _schema(name)) for name, rows in views.items()}
    return made


def _is_hosts_own(found: Found, masked: Sequence[Ephemeris]) -> bool:
    """What shows through the mask of a host's own planet is neither noise nor an injection."""
    period_days = found.row.period_days or math.nan
    return found.label.label == Label.NOISE and any(period_ratio(period_days, s.period_days, RATIOS) for s in masked)


def found_rows(trial: Trial, masked: Sequence[Ephemeris] = ()) -> list[Found]:
    """A row for each peak of the search, with its label. `masked` are the host's own signals."""
    curve = trial.curve
    found: list[Found] = []
    run = SearchRun(curve.sectors[0], curve.sectors[0])
    for peak in trial.peaks:
        label = label_from_truth(peak.ephemeris, trial.bodies, curve.time_btjd[0], curve.time_btjd[-1])
        row = Row.of_tce(curve.tic_id, len(found) + 1, run, peak.ephemeris, EphemerisSource.TABLE)
        if not _is_hosts_own(candidate := Found(replace(row, mes=peak.mes), label), masked):
            found.append(candidate)
    return found


def write_star(folder: str, curve: LightCurve, found: Sequence[Row]) -> list[Row]:
    """Write the light curve and, if there are TCEs, the DV time series. Returns the TCEs' fitted rows."""
    from tessvet.spoc.writers import dv_file, light_curve_file  # astropy is slow to import

    rows, tces, earlier = [], [], np.zeros(len(curve.flux), bool)
    for row in found:
        fitted = view_row(row, curve, VIEW_RECIPES["paper"])
        ephemeris = fitted.ephemeris
        assert ephemeris is not None
        folded = fold_flux(curve, ephemeris)
        detrended = folded.flux if folded else np.full(len(curve.flux), np.nan)
        rows.append(replace(fitted, series={}))
        tces.append((rows[-1].columns(), np.where(earlier, np.nan, curve.flux), np.where(earlier, np.nan, detrended)))
        earlier |= ephemeris.in_transit(curve.time_btjd, durations=2)
    for name, data in [light_curve_file(curve), *([dv_file(curve, tces)] if tces else [])]:
        storage.write_bytes(storage.join(folder, name), data)
    return rows


def write_tce_tables(folder: str, rows: Sequence[Row]) -> None:
    from tessvet.spoc.writers import tce_table_file

    for run in {row.run for row in rows if row.run}:
        name, data = tce_table_file(run, [row.columns() for row in rows if row.run == run], _TABLE_NAMES)
        storage.write_bytes(storage.join(folder, name), data)


def _write_tables(folder: str, made: _Made) -> None:
    if made.rows:
        write_tce_tables(folder, made.rows)
    for name, data in write_truth(made.bodies, made.tic_ids).items():
        storage.write_bytes(storage.join(folder, name), data)
