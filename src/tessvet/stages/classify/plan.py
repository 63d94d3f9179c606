"""Before any sharding: list the files, and read the tables whole, since a TCE's features need its whole run."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tessvet import storage
from tessvet.core.parallel import limit_thread_pools
from tessvet.core.tables import columns_to_table
from tessvet.errors import InputError, TessvetError
from tessvet.models.table.features import table_features
from tessvet.schema import SERIES
from tessvet.spoc.candidates import read_candidates
from tessvet.spoc.names import FileKind, SearchRun
from tessvet.spoc.tce_columns import candidate_columns, has_diagnostics, table_columns
from tessvet.spoc.tce_losses import lacks_essentials, loss_cause
from tessvet.spoc.tce_table import TceTable, read_tce_table
from tessvet.stages.classify.find_inputs import (
    FILE_ERRORS,
    InputFile,
    TableSource,
    cause_of,
    find_inputs,
    read_input,
    read_table_argument,
)
from tessvet.storage import PathLike
from tessvet.views.table import PLAN_FIELDS

PLAN_SCHEMA = pa.schema(PLAN_FIELDS)
log = logging.getLogger("tessvet")


@dataclass(frozen=True, slots=True)
class Plan:
    """The input files, and the TCEs that tables or candidates give. DV files add theirs when their star is read.

    `notices` say what was passed over in the tables. `unscorable_tables` has the cause, by name, for each TCE table
    that has lost too much for the table model.
    """

    files: list[InputFile]
    tces: pa.Table
    from_candidates: bool
    fingerprint: str
    notices: tuple[str, ...] = ()
    unscorable_tables: Mapping[str, str] = field(default_factory=dict)

    def of_kind(self, *kinds: FileKind) -> list[InputFile]:
        return [file for file in self.files if file.kind in kinds]


def make_plan(
    paths: Sequence[PathLike | InputFile],
    *,
    candidates: TableSource | None = None,
    features: bool = True,
    warn: bool = True,
) -> Plan:
    """List the files and read the tables. `features` also computes the table model's inputs.

    The plan's notices are logged as warnings, unless `warn` is false because the caller shows them.
    """
    limit_thread_pools()  # all work starts from a plan
    files = find_inputs(paths) if paths else []
    candidates_data, unscorable = b"", {}
    if isinstance(candidates, str) and not candidates:  # a pipeline's parameter that was left empty
        candidates = None
    if candidates is not None:
        candidates_data, name = read_table_argument(candidates, "candidates")
        given = read_candidates(candidates_data, name)
        tces, notices = columns_to_table(candidate_columns(given, name), PLAN_SCHEMA), given.notices
        files = [
            replace(f, kind=FileKind.OTHER, note="a TCE table; --candidates replaces it")
            if f.kind == FileKind.TCE_TABLE
            else f
            for f in files
        ]
    else:
        tables, files = _read_tables(files)
        tces = pa.concat_tables([PLAN_SCHEMA.empty_table(), *(_planned(table, features) for table in tables)])
        losses = {table.name: table.lost for table in tables if table.lost and features}
        notices = [f"{name}: {loss_cause(lost)}" for name, lost in losses.items()]
        unscorable = {name: loss_cause(lost) for name, lost in losses.items() if lacks_essentials(lost)}
    stars = pc.unique(tces["tic_id"]).drop_null().to_pylist()
    files = [_with_star(file, stars) for file in files]
    fingerprint = storage.fingerprint(
        [astuple(f) for f in files if f.kind != FileKind.OTHER], candidates_data, features
    )
    for notice in notices if warn else ():
        log.warning("%s", notice)
    return Plan(files, tces, candidates is not None, fingerprint, tuple(notices), unscorable)


def write_plan(paths: Sequence[str], work: str, *, candidates: str | None = None) -> str:
    """Store the plan under `work` for the shards, and return `work`."""
    store_plan(make_plan(paths, candidates=candidates), work)
    return work


def store_plan(plan: Plan, work: str) -> None:
    storage.write_table(storage.join(work, "plan", "tces.parquet"), plan.tces)
    facts = {"files": [astuple(file) for file in plan.files], "from_candidates": plan.from_candidates}
    facts |= {"notices": plan.notices, "unscorable_tables": plan.unscorable_tables}
    storage.mark_complete(storage.join(work, "plan", "plan.json"), plan.fingerprint, **facts)


def read_plan(work: str) -> Plan:
    limit_thread_pools()
    if not storage.exists(storage.join(work, "plan", "plan.json")):
        raise TessvetError(f"{work} holds no plan; the step that lists the files has to run first")
    facts = storage.read_json(storage.join(work, "plan", "plan.json"))
    tces = storage.read_table(storage.join(work, "plan", "tces.parquet"))
    files = [InputFile(uri, FileKind(kind), *rest) for uri, kind, *rest in facts["files"]]
    notices, unscorable = tuple(facts.get("notices", ())), facts.get("unscorable_tables", {})
    return Plan(files, tces, facts["from_candidates"], facts["inputs"], notices, unscorable)


def _with_star(file: InputFile, stars: list[int]) -> InputFile:
    """Give a file that names no star the run's only star. With several stars, mark the file unreadable."""
    if file.kind not in (FileKind.CSV_LIGHT_CURVE, FileKind.DV_RESULTS) or file.tic_id:
        return file
    if len(stars) == 1:
        return replace(file, tic_id=stars[0])
    cause = "does not say which star it is of; put the TIC number in its name, as in TIC123_s0001.csv"
    return replace(file, kind=FileKind.UNREADABLE, note=cause)


def _read_tables(files: list[InputFile]) -> tuple[list[TceTable], list[InputFile]]:
    """Read one TCE table a run. A reissued table replaces the older one; parts of one issue are joined."""
    by_run: dict[SearchRun, list[tuple[int, TceTable]]] = defaultdict(list)
    files = list(files)
    for index, file in enumerate(files):
        if file.kind == FileKind.TCE_TABLE:
            try:
                table = read_tce_table(read_input(file), file.name)
                by_run[table.run].append((index, table))
            except FILE_ERRORS as error:
                files[index] = replace(file, kind=FileKind.UNREADABLE, note=cause_of(error))
    tables = []
    for run, issues in sorted(by_run.items()):
        newest = max(table.created_date for _, table in issues)
        for index, table in issues:
            if table.created_date not in (newest, ""):
                files[index] = replace(
                    files[index], kind=FileKind.OTHER, note=f"an older table of {run} than that of {newest}"
                )
                log.warning("%s is passed over: it is %s", files[index].uri, files[index].note)
        tables.append(_joined([table for index, table in issues if files[index].kind == FileKind.TCE_TABLE]))
    return tables, files


def _joined(parts: Sequence[TceTable]) -> TceTable:
    """The rows of all parts, each TCE once."""
    parts = sorted(parts, key=lambda part: (len(part.lost), not part.created_date, -len(part)))
    tic_ids, numbers = (np.concatenate([getattr(part, name) for part in parts]) for name in ("tic_ids", "tce_numbers"))
    _, rows, copy_of = np.unique(tic_ids * 1000 + numbers, return_index=True, return_inverse=True)
    columns = {name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns}
    period_days = columns["tce_period"]
    for row in np.flatnonzero(np.abs(period_days[rows][copy_of] - period_days) > 1e-3 * np.abs(period_days)):
        cause = f"TCE {numbers[row]} of TIC {tic_ids[row]} is listed twice for {parts[0].run}, with different periods"
        raise InputError(" and ".join(part.name for part in parts), cause)
    kept = {name: values[rows] for name, values in columns.items()}
    part_of_row = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    poorest = parts[part_of_row[rows].max(initial=0)]
    named = poorest if poorest.lost else parts[0]
    return replace(named, tic_ids=tic_ids[rows], tce_numbers=numbers[rows], columns=kept)


def _planned(table: TceTable, features: bool) -> pa.Table:
    columns = table_columns(table)
    if features and len(table) and has_diagnostics(table):
        matrix = table_features(table)
        offsets = np.arange(len(table) + 1, dtype=np.int32) * matrix.shape[1]
        columns = {**columns, "table_features": pa.ListArray.from_arrays(offsets, matrix.ravel(), type=SERIES)}
    return columns_to_table(columns, PLAN_SCHEMA)
