"""Choose targets from a catalogue folder, and find their transits in some nights."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from tessvet.catalogue import exports
from tessvet.catalogue.observing.selection import best_row_of_signal, default_targets
from tessvet.catalogue.observing.site import Nights
from tessvet.catalogue.timing import parse_date, with_timing
from tessvet.stages import ownership
from tessvet.stages.classify.open_catalogue import find_row, open_catalogue
from tessvet.stages.classify.verdict_files import with_current_verdicts


def choose_targets(
    catalogue_folder: str, out: str | None, *, observing_date: str, names: Sequence[str] = (), only_new: bool = False
) -> pa.Table:
    """The rows worth observing, or those named, timed for a date. With `out`, also writes them as a Tapir list."""
    catalogue = with_timing(open_catalogue(catalogue_folder), parse_date(observing_date))
    if names:
        targets = catalogue.take(list(dict.fromkeys(_row_named(catalogue, name) for name in names)))
    else:
        targets = default_targets(with_current_verdicts(catalogue, catalogue_folder))
    if only_new:
        targets = targets.filter(pc.field("known_id").is_null())
    if out is not None:
        ownership.replace_file(out, exports.tapir_list(targets))
    return targets


def list_transits(targets: pa.Table, nights: Nights, out: str | None) -> pa.Table:
    """The targets' transits that can be seen in those nights. With `out`, also writes them as CSV."""
    from tessvet.catalogue.observing.visibility import visible_transits

    transits = visible_transits(targets, nights)
    if out is not None:
        ownership.replace_file(out, exports.csv_bytes(transits))
    return transits


def _row_named(catalogue: pa.Table, name: str) -> int:
    """A TCE id means that very row. Any other name means the best row of the object."""
    row = find_row(catalogue, name)
    is_tce_id = name.strip().upper().endswith(catalogue["tce_id"][row].as_py().upper())
    return row if is_tce_id else best_row_of_signal(catalogue, row)
