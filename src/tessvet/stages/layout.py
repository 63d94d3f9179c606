"""Where fetched files, catalogues and the records of updates lie in a store."""

from dataclasses import dataclass

from tessvet.archive.products import Product
from tessvet.spoc.names import SearchRun
from tessvet.storage import join


@dataclass(frozen=True, slots=True)
class Layout:
    store: str

    @property
    def start(self) -> str:
        """The record of the store's starting sector."""
        return join(self.store, "start.json")

    @property
    def flight(self) -> str:
        """All that came from MAST. Nothing simulated is let in here."""
        return join(self.store, "flight")

    @property
    def all_tables(self) -> str:
        return join(self.flight, "tables")

    def tables(self, run: SearchRun) -> str:
        return join(self.all_tables, str(run))

    def table_record(self, run: SearchRun, name: str) -> str:
        """Says which content the archive last had under a table's name."""
        return join(self.tables(run), f"{name}.json")

    def dv_files(self, run: SearchRun) -> str:
        return join(self.flight, "dv", str(run))

    def light_curves(self, sector: int) -> str:
        """Shared by the single- and multi-sector runs that cover the sector."""
        return join(self.flight, "light-curves", f"s{sector:04d}")

    def product(self, product: Product) -> str:
        run = product.parts.run
        folder = self.light_curves(run.first_sector) if product.parts.kind == "lc" else self.dv_files(run)
        return join(folder, product.name)

    @property
    def known(self) -> str:
        return join(self.store, "known")

    @property
    def history(self) -> str:
        return join(self.store, "history")

    @property
    def all_catalogues(self) -> str:
        return join(self.store, "catalogues")

    def catalogue(self, run: SearchRun, tick: str) -> str:
        return join(self.all_catalogues, str(run), tick)

    def pointer(self, run: SearchRun) -> str:
        """The record that names a run's current catalogue."""
        return join(self.all_catalogues, str(run), "current.json")

    def tick(self, tick: str, *parts: str) -> str:
        """What one update was asked to do, and what came of it."""
        return join(self.store, "updates", tick, *parts)

    @property
    def latest_summary(self) -> str:
        return join(self.store, "updates", "summary.json")

    @property
    def all_work(self) -> str:
        return join(self.store, "scratch")

    def work(self, tick: str, run: SearchRun, *parts: str) -> str:
        """No two updates share a work folder, so they cannot mix their files."""
        return join(self.all_work, tick, str(run), *parts)
