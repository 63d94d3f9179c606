"""Ask the archive again for what a complete catalogue had to do without: a file, or a known list."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

from tessvet import storage
from tessvet.archive import addresses
from tessvet.archive.client import ArchiveClient
from tessvet.archive.download import download_products
from tessvet.archive.products import Product
from tessvet.archive.settings import ArchiveSettings
from tessvet.stages.fetch_known import copy_name, fetch_known_lists
from tessvet.stages.layout import Layout
from tessvet.stages.records import Pointer, UpdateRecord, started_at

# The other lists change slowly, so an older copy of them will do.
_LIST_THAT_MUST_BE_FRESH = "toi"


@dataclass
class SecondChances:
    """One update's second attempts. A dry run only looks at what the store already holds."""

    settings: ArchiveSettings
    layout: Layout
    dry_run: bool

    def has_file_come(self, pointer: Pointer) -> bool:
        """Try once for each file that was given up, and say whether the store now holds any of them."""
        products = [Product.named(name) for name in pointer.tries]
        if products and not self.dry_run:
            with ArchiveClient(replace(self.settings, attempts=1)) as client:
                download_products(client, products, self.layout.product)
        return any(storage.exists(self.layout.product(product)) for product in products)

    def is_list_back(self, pointer: Pointer) -> bool:
        """Whether a known list that was down when the catalogue was made can be had today."""
        record = storage.load(self.layout.update_record(pointer.update_id), UpdateRecord)
        if record is None or not record.notes or (started := started_at(pointer.update_id)) is None:
            return False
        used = [storage.basename(uri) for uri in record.known]
        for kind in addresses.KNOWN_LISTS:
            oldest_good = copy_name(kind, started.date()) if kind == _LIST_THAT_MUST_BE_FRESH else ""
            was_down = not any(name.startswith(f"{kind}_") and name >= oldest_good for name in used)
            if was_down and copy_name(kind, datetime.now(UTC).date()) in self._lists_at_hand:
                return True
        return False

    @cached_property
    def _lists_at_hand(self) -> list[str]:
        if not self.dry_run:
            fetch_known_lists(self.layout.store, self.settings)
        return storage.list_names(self.layout.known)
