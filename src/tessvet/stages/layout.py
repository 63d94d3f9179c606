"""The paths within a store: fetched files, catalogues and the records of updates."""

from dataclasses import dataclass

from tessvet.archive.products import Product
from tessvet.spoc.names import FileKind, SearchRun
from tessvet.storage import join


@dataclass(frozen=True, slots=True)
class Layout:
    """Builds the URI of each thing in one store."""

    store: str

    @property
    def start(self) -> str:
        """The record of the store's starting sector."""
        return join(self.store, "start.json")

    @property
    def flight(self) -> str:
        """The folder of the files fetched from MAST. Simulated files are refused."""
        return join(self.store, "flight")

    @property
    def all_tables(self) -> str:
        return join(self.flight, "tables")

    def tables(self, run: SearchRun) -> str:
        return join(self.all_tables, str(run))

    def table_record(self, run: SearchRun, name: str) -> str:
        """The record of the version that the archive last served under a table's name."""
        return join(self.tables(run), f"{name}.json")

    def fetch_record(self, run: SearchRun) -> str:
        return join(self.tables(run), "fetched.json")

    def dv_files(self, run: SearchRun) -> str:
        return join(self.flight, "dv", str(run))

    def light_curves(self, sector: int) -> str:
        """The folder of a sector's light curves, which all runs that cover the sector share."""
        return join(self.flight, "light-curves", f"s{sector:04d}")

    def product(self, product: Product) -> str:
        run = product.parts.run
        folder = (
            self.light_curves(run.first_sector) if product.parts.kind == FileKind.LIGHT_CURVE else self.dv_files(run)
        )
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

    @property
    def classified(self) -> str:
        """The folder of the sector pipeline's catalogues."""
        return join(self.store, "classified")

    def catalogue(self, run: SearchRun, update_id: str) -> str:
        return join(self.all_catalogues, str(run), update_id)

    def pointer(self, run: SearchRun) -> str:
        """The record that names a run's current catalogue."""
        return join(self.all_catalogues, str(run), "current.json")

    def update_record(self, update_id: str) -> str:
        """The record of an update's settings and due runs."""
        return join(self.store, "updates", update_id, "tick.json")

    def run_result(self, update_id: str, run: SearchRun) -> str:
        return join(self.store, "updates", update_id, f"{run}.json")

    def update_summary(self, update_id: str) -> str:
        return join(self.store, "updates", update_id, "summary.json")

    @property
    def latest_summary(self) -> str:
        return join(self.store, "updates", "summary.json")

    @property
    def all_work(self) -> str:
        return join(self.store, "scratch")

    def work(self, update_id: str, run: SearchRun, *parts: str) -> str:
        """The work folder for one run of one update. Overlapping updates therefore cannot mix their files."""
        return join(self.all_work, update_id, str(run), *parts)
