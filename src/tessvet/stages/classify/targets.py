"""Choose targets for a night from a catalogue folder."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from tessvet.catalogue import exports
from tessvet.catalogue.timing import parse_date, with_timing
from tessvet.catalogue.verdicts import with_verdicts
from tessvet.stages import ownership
from tessvet.stages.classify.open_catalogue import find_row, open_catalogue
from tessvet.stages.classify.verdict_files import verdicts_for


def choose_targets(
    catalogue_folder: str, out: str | None, *, observing_date: str, names: Sequence[str] = (), only_new: bool = False
) -> pa.Table:
    """The rows worth observing, or those named, timed for a date. With `out`, also writes them as a Tapir list."""
    catalogue = with_timing(open_catalogue(catalogue_folder), parse_date(observing_date))
    if names:
        targets = catalogue.take([find_row(catalogue, name) for name in names])
    else:
        catalogue, _ = with_verdicts(catalogue, verdicts_for(catalogue_folder))
        targets = exports.best_ephemerides(exports.worth_observing(catalogue))
    if only_new:
        targets = targets.filter(pc.field("known_id").is_null())
    if out is not None:
        ownership.replace_file(out, exports.tapir_list(targets))
    return targets
