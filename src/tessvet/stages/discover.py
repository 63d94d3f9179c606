"""Find the search runs that the archive has released and that still need a catalogue."""

import hashlib
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from tessvet import storage
from tessvet.archive import addresses, listings
from tessvet.archive.client import ArchiveClient, ArchiveError, NotFoundError
from tessvet.archive.products import Product, estimate_gigabytes
from tessvet.errors import InputError, TessvetError
from tessvet.spoc.names import SearchRun
from tessvet.spoc.tce_table import TceTable, read_tce_table
from tessvet.stages.layout import Layout
from tessvet.stages.records import Outcome, Pointer, RunResult, StartRecord, TableRecord
from tessvet.stages.second_chances import SecondChances

# Scripts can lag behind their table, so they are read again for this long after a catalogue.
LATE_LISTING = timedelta(days=14)


class NotReadyError(TessvetError):
    """A run is announced, but some of its listings are not out yet."""


@dataclass(frozen=True, slots=True)
class StoredTable:
    """One version of a TCE table in the store."""

    uri: str
    record: TableRecord


@dataclass(frozen=True, slots=True, kw_only=True)
class Manifest:
    """What to fetch for a run: its table in the store, and the names of its products at the archive.

    `replaces` is the update whose catalogue was the current one when the run was found due.
    """

    run: str
    table: str
    table_sha256: str
    names: list[str]
    not_listed: list[str]
    replaces: str = ""

    @property
    def products(self) -> list[Product]:
        return [Product.named(name) for name in self.names]

    @property
    def fingerprint(self) -> str:
        return storage.fingerprint(self.table_sha256, self.names)

    def describe(self) -> str:
        return f"{self.run}: {len(self.names):,} files, about {estimate_gigabytes(self.products):.1f} GB"


@dataclass(slots=True)
class Discovery:
    """The runs that are due, and under `settled` the result of each that is not ready or cannot be read."""

    starting_sector: int
    due: list[Manifest] = field(default_factory=list)
    settled: dict[str, RunResult] = field(default_factory=dict)


def discover(
    client: ArchiveClient,
    store: str,
    *,
    since: int = 0,
    multi_sector: bool = False,
    rescore: bool = False,
    dry_run: bool = False,
) -> Discovery:
    """Find the runs whose catalogue is absent, partial or stale, from `since` or else the store's starting sector.

    With `rescore`, those with a complete catalogue are due too. A dry run stores nothing but TCE tables.
    """
    layout = Layout(store)
    recorded = storage.load(layout.start, StartRecord)
    tables = listings.released_tables(client)
    start = recorded.starting_sector if recorded else listings.newest_sector(tables)
    start = min(start, since or start)
    if not dry_run and StartRecord(start) != recorded:
        storage.save(layout.start, StartRecord(start))
    discovery, second_chances = Discovery(start), SecondChances(client.settings, layout, dry_run)
    for run in listings.runs_from(tables, since or start, multi_sector=multi_sector):
        try:
            table, pointer = current_table(client, layout, run, tables[run]), storage.load(layout.pointer(run), Pointer)
            manifest: Manifest | None
            if pointer is None or rescore or not pointer.is_complete_for(table.record):
                manifest = list_run(client, run, table)
            else:
                manifest = _if_improvable(client, run, table, pointer, second_chances)
            if manifest:
                discovery.due.append(replace(manifest, replaces=pointer.update_id if pointer else ""))
        except NotReadyError as error:
            discovery.settled[str(run)] = RunResult(Outcome.NOT_READY, str(error))
        except InputError as error:
            discovery.settled[str(run)] = RunResult(Outcome.FAILED, str(error))
    return discovery


def _if_improvable(
    client: ArchiveClient, run: SearchRun, table: StoredTable, pointer: Pointer, second_chances: SecondChances
) -> Manifest | None:
    """The manifest of a complete run, if the archive now has something that its catalogue lacks."""
    with suppress(NotReadyError, ArchiveError):  # the run has its catalogue, and the next update looks again
        if second_chances.has_file_come(pointer) or second_chances.is_list_back(pointer):
            return list_run(client, run, table)
        if datetime.now(UTC) - datetime.fromisoformat(pointer.time) < LATE_LISTING:
            manifest = list_run(client, run, table)
            has_changed = manifest.fingerprint != pointer.manifest_fingerprint
            if has_changed and len(manifest.not_listed) <= pointer.not_listed_count:
                return manifest
    return None


def current_table(client: ArchiveClient, layout: Layout, run: SearchRun, names: Sequence[str]) -> StoredTable:
    """Fetch a run's TCE table into the store. If the archive lists several, return the one created last."""
    tables = []
    for name in names:
        try:
            tables.append(_refresh_table(client, layout, run, name))
        except NotFoundError:
            continue
    if not tables:
        raise NotReadyError(f"{names[0]} is linked, but not there yet")
    return max(tables, key=lambda table: (table.record.created_date, storage.basename(table.uri)))


def _refresh_table(client: ArchiveClient, layout: Layout, run: SearchRun, name: str) -> StoredTable:
    """Download a table if it has changed. It can be replaced under its name, so each version gets its own folder."""

    def uri_of(sha256: str) -> str:
        return storage.join(layout.tables(run), sha256[:16], name)

    record_uri = layout.table_record(run, name)
    record = storage.load(record_uri, TableRecord)
    if record and _sha256_at(uri_of(record.sha256)) != record.sha256:
        record = None  # the copy is lost or damaged
    received = io.BytesIO()
    reply = client.download(
        addresses.tce_table(name),
        name,
        received,
        lambda stream: _read_table(stream.read(), name, run),
        etag=record.etag if record else "",
    )
    if reply.changed or record is None:
        data = received.getvalue()
        sha256 = hashlib.sha256(data).hexdigest()
        if record is None or sha256 != record.sha256:
            storage.write_bytes(uri_of(sha256), data)
        record = TableRecord(sha256=sha256, etag=reply.etag, created_date=_read_table(data, name, run).created_date)
        storage.save(record_uri, record)
    return StoredTable(uri_of(record.sha256), record)


def _sha256_at(uri: str) -> str | None:
    try:
        return hashlib.sha256(storage.read_bytes(uri)).hexdigest()
    except FileNotFoundError:
        return None


def _read_table(data: bytes, name: str, run: SearchRun) -> TceTable:
    table = read_tce_table(data, name)
    if table.run != run:
        raise InputError(name, f"is the table of {table.run}")
    if not len(table):
        raise InputError(name, "has no rows")
    return table


def list_run(client: ArchiveClient, run: SearchRun, table: StoredTable) -> Manifest:
    """List the archive's products for the stars in a stored table."""
    hosts = set(_read_table(storage.read_bytes(table.uri), storage.basename(table.uri), run).tic_ids.tolist())
    try:
        selection = listings.list_products(client, run, hosts)
    except NotFoundError as error:
        raise NotReadyError(f"the table of {run} is out, but {error.name} is not yet") from None
    if not selection.products:
        raise NotReadyError(f"the table of {run} is out, but its scripts list none of its stars yet")
    names = [product.name for product in selection.products]
    return Manifest(
        run=str(run), table=table.uri, table_sha256=table.record.sha256, names=names, not_listed=selection.not_listed
    )
