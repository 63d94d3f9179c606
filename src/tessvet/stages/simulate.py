"""Make a labelled data set: files in the mission's formats, or views straight away."""

import logging
from collections import defaultdict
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
from tessvet.simulation.hosts import mask_known
from tessvet.simulation.stars import MAX_SECTOR
from tessvet.simulation.trial import MAX_SEED, MAX_STARS, Trial, run_trial
from tessvet.spoc import tce_columns
from tessvet.spoc.known_lists import read_known
from tessvet.spoc.names import FileKind, SearchRun
from tessvet.spoc.truth import write_truth
from tessvet.stages.classify.find_inputs import InputFile, read_table_file
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.classify.read_star import read_star
from tessvet.views.build import view_row
from tessvet.views.measuring.folded import fold_flux
from tessvet.views.recipe import VIEW_RECIPES
from tessvet.views.row import EphemerisSource, Row
from tessvet.views.table import views_schema

STARS_PER_TASK = 25
SETTINGS_FILE = "simulation.json"
_TABLE_NAMES = tce_columns.EPHEMERIS_NAMES | tce_columns.SEARCH_NAMES | tce_columns.FIT_NAMES | tce_columns.STAR_NAMES
log = logging.getLogger("tessvet")


@dataclass(frozen=True, slots=True)
class SimulationSettings:
    """What to simulate.

    `hosts` are real light curves with the TCE tables, and `known` the lists, whose signals are masked in them.

    With `views`, those kinds of views are written instead of FITS files. `weak_peaks` keeps the strongest peak of a
    star that has no TCE, and adds some ephemerides with no dip on them, to teach a model what users' searches bring.
    """

    stars: int
    seed: int = 0
    sector: int = 1
    hosts: Sequence[str] = ()
    known: Sequence[str] = ()
    views: Sequence[str] = ()
    weak_peaks: bool = False

    def __post_init__(self) -> None:
        ranges = {"stars": (1, MAX_STARS), "seed": (0, MAX_SEED), "sector": (1, MAX_SECTOR)}
        for name, (low, high) in ranges.items():
            if not low <= getattr(self, name) <= high:
                raise UsageError(f"{name} must be from {low} to {high:,}, not {getattr(self, name):,}")
        if unknown := set(self.views) - VIEW_RECIPES.keys():
            raise UsageError(f"there are no views called {min(unknown)!r}; choose from {', '.join(VIEW_RECIPES)}")


@dataclass(frozen=True, slots=True)
class Host:
    file: InputFile
    signals: list[Ephemeris]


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
    hosts = find_hosts(settings.hosts, settings.known) if settings.hosts else []
    described = asdict(settings) | {"hosts": [host.file.name for host in hosts], "known": len(settings.known)}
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


def find_hosts(paths: Sequence[str], known: Sequence[str]) -> list[Host]:
    """Find each light curve under `paths`, with its star's signals from the tables there and from the known lists."""
    plan = make_plan(paths, features=False)
    files = plan.of_kind(FileKind.LIGHT_CURVE, FileKind.CSV_LIGHT_CURVE)
    if not files:
        raise TessvetError(f"no light curve was found in {', '.join(paths)}")
    lists = [read_known(*read_table_file(uri)) for uri in known]
    tces = defaultdict(list)
    for row in map(Row.of, plan.tces.select(["tic_id", "first_sector", *tce_columns.EPHEMERIS_NAMES]).to_pylist()):
        tces[row.tic_id].append(row)
    hosts = []
    for file in sorted(files, key=lambda file: file.name):
        objects = [entry for source in lists for entry in source.by_star.get(file.tic_id or 0, ())]
        signals = [eclipse for entry in objects for eclipse in entry.eclipses if eclipse.period_days > 0]
        own_sector = [row for row in tces[file.tic_id] if f"s{row.first_sector:04d}" in file.name]
        hosts.append(Host(file, signals + [signal for row in own_sector if (signal := row.ephemeris)]))
    return hosts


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
    made, curve = _Made(), None
    if host:
        curves = read_star([host.file]).curves
        curve = mask_known(curves[0], host.signals) if curves and curves[0].depth_is_known else None
        if curve is None:
            return made
    views: dict[str, list[dict[str, object]]] = {name: [] for name in settings.views}
    for index in indexes:
        trial = run_trial(settings.seed, index, host=curve, sector=settings.sector, keep_weak_peak=settings.weak_peaks)
        made.tic_ids.append(trial.curve.tic_id)
        made.bodies += [(trial.curve.tic_id, body) for body in trial.bodies]
        found = found_rows(trial, host.signals if host else [])
        made.tce_count += len(found)
        for name, rows in views.items():
            rows += [view_row(f.row, trial.curve, VIEW_RECIPES[name]).columns() | asdict(f.label) for f in found]
        if not views:
            made.rows += write_star(folder, trial.curve, [peak.row for peak in found])
    made.views = {name: rows_to_table(rows, _schema(name)) for name, rows in views.items()}
    return made


def found_rows(trial: Trial, masked: Sequence[Ephemeris] = ()) -> list[Found]:
    """A row for each peak of the search, with its label. `masked` are the host's own signals."""
    curve = trial.curve
    found: list[Found] = []
    run = SearchRun(curve.sectors[0], curve.sectors[0])
    for peak in trial.peaks:
        label = label_from_truth(peak.ephemeris, trial.bodies, curve.time_btjd[0], curve.time_btjd[-1])
        # What shows through the mask of a host's own planet is neither noise nor an injection.
        if label.label == Label.NOISE and any(
            period_ratio(peak.ephemeris.period_days, s.period_days, RATIOS) for s in masked
        ):
            continue
        row = Row.of_tce(curve.tic_id, len(found) + 1, run, peak.ephemeris, EphemerisSource.TABLE)
        found.append(Found(replace(row, mes=peak.mes), label))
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
