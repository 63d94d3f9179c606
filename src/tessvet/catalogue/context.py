"""Everything that a catalogue's rows learn from each other and from the lists, after they are scored."""

from collections.abc import Sequence

import pyarrow as pa

from tessvet.catalogue.columns import filled
from tessvet.catalogue.flags import with_flags
from tessvet.catalogue.stars import with_stars_of_lists, with_stars_of_other_rows
from tessvet.catalogue.tiers import with_tiers
from tessvet.labels.known import match_known
from tessvet.spoc.known_lists import KnownList


def with_context(catalogue: pa.Table, lists: Sequence[KnownList] | None, other_runs: pa.Table) -> pa.Table:
    """Fill in the stars, known objects, flags and tiers of a catalogue that is in order of score.

    With `lists` None, the matches that the rows hold stand. `other_runs` are recorded rows of the same stars.
    """
    catalogue = with_stars_of_other_rows(catalogue, other_runs)
    if lists is not None:
        catalogue = with_stars_of_lists(catalogue, lists)
        matches = match_known(catalogue, lists)
        catalogue = filled(catalogue, dict(zip(matches.column_names, matches.columns, strict=True)))
    return with_tiers(with_flags(catalogue))
