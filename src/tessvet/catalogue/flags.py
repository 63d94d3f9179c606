"""Apply the flag rules to a catalogue."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tessvet.catalogue.columns import filled, numbers
from tessvet.catalogue.ephemeris_matches import EphemerisMatches, find_ephemeris_matches
from tessvet.catalogue.flag_rules import FLAG_RULES, FlagOutcome, ruled_out_arcsec
from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.labels.rows import is_any


@dataclass(frozen=True, slots=True)
class FlagInputs:
    """What a flag's test can read: `tces["mes"]` is a numeric column, with NaN where it is empty."""

    catalogue: pa.Table
    matches: EphemerisMatches

    def __getitem__(self, name: str) -> FloatArray:
        return numbers(self.catalogue, name)

    def equals(self, name: str, *texts: str) -> FloatArray:
        """1 where a text column has one of these values, 0 where it has another, and NaN where it is empty."""
        return np.where(self.has(name), is_any(self.catalogue, name, *texts), np.nan)

    def has(self, name: str) -> BoolArray:
        return np.asarray(self.catalogue[name].is_valid(), bool)

    def word_count(self, name: str) -> FloatArray:
        return np.array([len(text.split()) if text else np.nan for text in self.catalogue[name].to_pylist()], float)


def with_flags(catalogue: pa.Table) -> pa.Table:
    """Fill the `flag_*` columns, `flags`, `related_tces` and `centroid_ruled_out_arcsec`."""
    tces = FlagInputs(catalogue, find_ephemeris_matches(catalogue))
    outcomes = pa.array([FlagOutcome.PASS, FlagOutcome.FAIL, FlagOutcome.NOT_MEASURED], pa.string())
    columns = {}
    names: list[list[str]] = [[] for _ in range(len(catalogue))]
    for rule in FLAG_RULES:
        failed = rule.failed(tces)
        columns[rule.column] = outcomes.take(np.nan_to_num(failed, nan=2).astype(int))
        for row in np.flatnonzero(failed == 1):
            names[row].append(rule.name)
    joined = ["; ".join(row) or None for row in names]
    context = {"related_tces": tces.matches.tce_ids, "centroid_ruled_out_arcsec": ruled_out_arcsec(tces)}
    return filled(catalogue, {**columns, "flags": joined, **context})
