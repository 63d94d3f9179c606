"""Give each signal worth observing the best ephemeris that its row, its other sectors and the lists allow."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import pyarrow as pa
import pyarrow.compute as pc

from tessvet.catalogue.columns import filled
from tessvet.catalogue.observing.sources import (
    OTHER_SECTORS,
    TimedRow,
    given_timing,
    listed_timing,
    measured_timings,
)
from tessvet.catalogue.observing.timings import DISAGREES, Joined, Timing, improved, join_all
from tessvet.catalogue.tiers import Tier
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import period_ratio
from tessvet.core.vocabulary import PLANET_LABELS
from tessvet.labels.known import KnownState
from tessvet.labels.rows import read_rows
from tessvet.views.row import EphemerisSource

# Each is kept as `run_...` where the best ephemeris replaces it.
_REPLACED = ("period_days", "period_err_days", "epoch_btjd", "epoch_err_days", "ephemeris_source")
MAX_NOTES = 3


@dataclass(frozen=True, slots=True)
class _Best:
    """The columns that the best ephemeris fills."""

    period_days: float
    period_err_days: float | None
    epoch_btjd: float
    epoch_err_days: float | None
    ephemeris_source: str
    best_epoch_btjd: float | None
    best_epoch_err_days: float | None
    ephemeris_disagreement_sigma: float | None
    ephemeris_note: str | None


def with_best_ephemerides(catalogue: pa.Table, other_runs: pa.Table) -> pa.Table:
    """Improve the ephemerides of likely planets, listed candidates and unscored rows. Call `with_timing` after it.

    `other_runs` are further rows of the same stars, whose `signal_id` may be the catalogue's.
    """
    catalogue = as_measured(catalogue)
    tces = read_rows(catalogue, TimedRow)
    wanted = {tce.signal_id for tce in tces if tce.signal_id and _may_be_observed(tce)}
    recorded = as_measured(other_runs.filter(pc.is_in(other_runs["signal_id"], pa.array(wanted, pa.string()))))
    by_signal = defaultdict(list)
    for tce in [*tces, *read_rows(recorded, TimedRow)]:
        if tce.signal_id in wanted:
            by_signal[tce.signal_id].append(tce)
    sectors = {signal_id: _Sectors(members) for signal_id, members in by_signal.items()}
    bests = [
        _best(tce, signal, sectors[tce.signal_id]) if tce.signal_id in wanted and (signal := _signal(tce)) else None
        for tce in tces
    ]

    is_best = pa.array([best is not None for best in bests], pa.bool_())
    new = filled(catalogue, {f.name: [best and getattr(best, f.name) for best in bests] for f in fields(_Best)})
    kept = {f"run_{name}": pc.if_else(is_best, catalogue[name], None) for name in _REPLACED}
    return filled(new, kept | {name: pc.if_else(is_best, new[name], catalogue[name]) for name in _REPLACED})


def as_measured(catalogue: pa.Table) -> pa.Table:
    """The catalogue with each row's own ephemeris back in place of the best one."""
    was_replaced = pc.is_valid(catalogue["run_period_days"])
    own = {name: pc.if_else(was_replaced, catalogue[f"run_{name}"], catalogue[name]) for name in _REPLACED}
    derived = [f"run_{name}" for name in _REPLACED] + [f.name for f in fields(_Best) if f.name not in _REPLACED]
    return filled(catalogue, own | {name: pa.nulls(len(catalogue), catalogue[name].type) for name in derived})


def disagreements(catalogue: pa.Table, *, among: pa.ChunkedArray) -> list[tuple[str, str]]:
    """The id and the note of each row, among some TCE ids, whose sources disagree."""
    in_doubt = pc.match_substring(catalogue["ephemeris_note"], DISAGREES)
    rows = catalogue.filter(pc.and_(in_doubt, pc.is_in(catalogue["tce_id"], among.combine_chunks())))
    return list(zip(rows["tce_id"].to_pylist(), rows["ephemeris_note"].to_pylist(), strict=True))


class _Sectors:
    """One signal's measurements in all its search runs."""

    def __init__(self, members: Sequence[TimedRow]) -> None:
        self._timings = [
            (tce, replace(measured.timing, sources=(tce.tce_id,)))
            for tce in sorted(members, key=lambda tce: (tce.tce_number or 0, tce.tce_id))
            if (signal := _signal(tce)) and (measured := _measured(tce, signal))
        ]
        self._joined: dict[tuple[int, ...], Joined | None] = {}

    def joined(self, signal: Ephemeris) -> Joined | None:
        """All runs that found the signal at this period, joined; None if there is only one."""
        alike = tuple(
            index
            for index, (_, timing) in enumerate(self._timings)
            if period_ratio(timing.period_days, signal.period_days, (1,))
        )
        if alike not in self._joined:
            runs = {self._timings[index][0].run: self._timings[index] for index in reversed(alike)}
            # A sector inside a wider run that was fitted would count twice.
            fitted = [run for run, (tce, _) in runs.items() if run and tce.ephemeris_source != EphemerisSource.TABLE]
            timings = [
                timing
                for run, (_, timing) in runs.items()
                if not any(
                    run and run != w and w.covers(run.first_sector) and w.covers(run.last_sector) for w in fitted
                )
            ]
            self._joined[alike] = join_all(timings, signal.duration_days) if len(runs) > 1 else None
        return self._joined[alike]


def _may_be_observed(tce: TimedRow) -> bool:
    return tce.tier not in (Tier.BINARY, Tier.OTHER) or tce.is_listed_candidate or tce.verdict in PLANET_LABELS


def _signal(tce: TimedRow) -> Ephemeris | None:
    signal = tce.ephemeris
    return signal if signal and signal.is_possible else None


def _measured(tce: TimedRow, signal: Ephemeris) -> Joined | None:
    timings = measured_timings(tce, signal)
    return _best_of(Joined(timings[0]), timings[1:], signal) if timings else None


def _best_of(known: Joined, others: Sequence[Timing | None], signal: Ephemeris) -> Joined:
    for other in others:
        known = improved(known, other, signal.duration_days) if other else known
    return known


def _best(tce: TimedRow, signal: Ephemeris, sectors: _Sectors) -> _Best | None:
    given, known = given_timing(tce, signal), _measured(tce, signal)
    if known is None:
        if given is None:
            return None
        known, given = Joined(given), None
    if (all_runs := sectors.joined(signal)) and all_runs.timing.sources != (tce.tce_id,):
        own_sources = known.timing.sources if tce.tce_id in all_runs.timing.sources else ()
        timing = replace(all_runs.timing, sources=(*own_sources, OTHER_SECTORS))
        known = improved(known, timing, signal.duration_days, may_join=False)
        known = known.noting(all_runs.disagreement_sigma, *all_runs.notes)
    listed = listed_timing(tce, signal)
    if given and listed and given.period_days == listed.period_days:
        # The user copied it from the list.
        given, listed = (given, None) if listed.is_assumed and not given.is_assumed else (None, listed)
    # A source without errors comes last, since the errors that it leaves are only limits.
    published = sorted(filter(None, [given, listed]), key=lambda timing: timing.is_assumed)
    known = _best_of(known, published, signal)
    if tce.known_state == KnownState.OTHER_PHASE and tce.known_period_ratio == 1:
        known = known.noting(None, f"the list has this period, and {DISAGREES} on the times")
    if known.timing.sources == (EphemerisSource.TABLE,):
        known = known.noting(None, "errors are estimated from duration and MES")
    return _columns(known, signal)


def _columns(known: Joined, signal: Ephemeris) -> _Best:
    timing = known.timing
    has_errors = not timing.is_assumed and math.isfinite(timing.period_err_days)
    notes = list(dict.fromkeys(known.notes))
    notes.sort(key=lambda note: DISAGREES not in note)
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"{len(notes) - MAX_NOTES} more"]
    return _Best(
        period_days=timing.period_days,
        period_err_days=timing.period_err_days if has_errors else None,
        epoch_btjd=timing.transit_near(signal.epoch_btjd),
        epoch_err_days=timing.error_days(signal.epoch_btjd) if has_errors else None,
        ephemeris_source=timing.name,
        best_epoch_btjd=timing.epoch_btjd if has_errors else None,
        best_epoch_err_days=timing.epoch_err_days if has_errors else None,
        ephemeris_disagreement_sigma=known.disagreement_sigma,
        ephemeris_note="; ".join(notes) or None,
    )
