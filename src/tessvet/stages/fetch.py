"""Fetch a search run's files from the archive into the store."""

import logging
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self

from tessvet import storage
from tessvet.archive import listings
from tessvet.archive.client import ArchiveClient
from tessvet.archive.download import FetchReport, download_products
from tessvet.archive.settings import ArchiveSettings
from tessvet.errors import TessvetError
from tessvet.spoc.names import SearchRun
from tessvet.stages.discover import Manifest, current_table, list_run
from tessvet.stages.fetch_known import fetch_known_lists
from tessvet.stages.layout import Layout
from tessvet.stages.records import FetchRecord

log = logging.getLogger("tessvet")


@dataclass(frozen=True, slots=True)
class FetchedRun:
    """What the store holds of a search run after a fetch, ready to be classified.

    `paths` are its TCE table and then its products. `missing` says why each other listed product is absent.
    """

    paths: list[str]
    known: list[str]
    missing: dict[str, str]
    notes: list[str]

    @classmethod
    def from_report(
        cls, manifest: Manifest, report: FetchReport, layout: Layout, *, known: list[str], notes: list[str]
    ) -> Self:
        """Set a manifest against the report of its fetch. Fails if none of its files came."""
        missing = {name: fault.cause for name, fault in report.missing.items()}
        if len(missing) == len(manifest.names):
            name, cause = next(iter(missing.items()))
            raise TessvetError(
                f"none of the {len(missing):,} files of {manifest.run} could be fetched; {name}: {cause}"
            )
        # Files one by one, because their folders also hold those of other runs and of earlier processings.
        products = [layout.product(product) for product in manifest.products if product.name not in missing]
        return cls([manifest.table, *products], known, missing, notes)


def fetch_run(
    run: SearchRun,
    *,
    store: str,
    archive: str | ArchiveSettings | None = None,
    tables_only: bool = False,
    known_lists: bool = True,
) -> FetchedRun:
    """Fetch one run, whatever the store's starting sector. `archive` is a mirror's URL, or full settings."""
    settings = archive if isinstance(archive, ArchiveSettings) else ArchiveSettings(url=archive)
    layout = Layout(storage.absolute(store))
    with ArchiveClient(settings) as client:
        tables = listings.released_tables(client)
        if run not in tables:
            newest = listings.newest_sector(tables)
            raise TessvetError(f"the archive has no TCE table for {run}; the newest sector with one is {newest}")
        table = current_table(client, layout, run, tables[run])
        manifest = None if tables_only else list_run(client, run, table)
    known, notes = fetch_known_lists(layout.store, settings) if known_lists else ([], [])
    if manifest is None:
        return FetchedRun([table.uri], known, {}, notes)
    log.info("%s", manifest.describe())
    storage.save(layout.fetch_record(run), FetchRecord(datetime.now(UTC)))
    report = fetch_products(manifest, 0, 1, store=layout.store, settings=settings)
    if manifest.not_listed:
        notes.append(f"the scripts lack {len(manifest.not_listed):,} files, such as {manifest.not_listed[0]}")
    return FetchedRun.from_report(manifest, report, layout, known=known, notes=notes)


def fetch_products(
    manifest: Manifest, shard: int, shard_count: int, *, store: str, settings: ArchiveSettings
) -> FetchReport:
    """Fetch the products of one shard's stars, using that shard's share of the connections."""
    products = [product for product in manifest.products if storage.shard_of(product.tic_id, shard_count) == shard]
    share = len(range(shard, settings.connections, shard_count))
    with ArchiveClient(replace(settings, connections=max(share, 1))) as client:
        return download_products(client, products, Layout(store).product)
