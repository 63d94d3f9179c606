"""What the user must be told about how far "new" can be trusted."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from tessvet.catalogue.tiers import is_past_list, is_unlisted
from tessvet.spoc.known_lists import KnownKind, KnownList


def list_notices(tces: pa.Table, lists: Sequence[KnownList]) -> list[str]:
    """A sentence if the TOI list is older than the data, or of unknown age."""
    past = is_past_list(tces)
    if past.any():
        listed_on = pc.min(tces["known_checked_date"].filter(past)).as_py()
        left_open = tces.filter(past & is_unlisted(tces))["new_candidate"].null_count
        return [
            f"The TOI list of {listed_on} is older than the data of {past.sum():,} TCEs, so it may lack their TOIs. "
            f"{left_open:,} of them are likely planets that it does not have; they are not called new. "
            "Run again with a later list."
        ]
    tois = [known for known in lists if known.kind == KnownKind.TOI]
    if tois and not any(known.date for known in tois):
        return [
            f"{tois[0].name} does not say when it was made. If it is older than the data, TOIs are called new here. "
            "Put its date in its name, as in toi_2026-07-02.csv."
        ]
    return []
