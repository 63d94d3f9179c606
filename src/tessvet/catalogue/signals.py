"""Links the TCEs of different search runs into signals, each with an id that lasts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa

from tessvet.catalogue.columns import filled, records
from tessvet.catalogue.sightings import Sighting, mismatch, sightings_of


@dataclass(slots=True)
class _Signal:
    id: str
    members: list[Sighting]
    is_new: bool = False

    @property
    def first(self) -> Sighting:
        return min(self.members, key=_search_order)

    def nearest(self, sighting: Sighting) -> Sighting:
        """The member whose ephemeris has to be carried the least far."""
        epoch_btjd = sighting.ephemeris.epoch_btjd
        return min(self.members, key=lambda member: abs(member.ephemeris.epoch_btjd - epoch_btjd))


def with_signals(catalogue: pa.Table, *, other_runs: pa.Table, superseded: pa.Table) -> pa.Table:
    """Fill the history columns.

    `other_runs` are the recorded rows of search runs that the catalogue does not cover, and `superseded` are rows
    that it replaces. Both pass their ids on, but only the first count as history. Ids in the catalogue are kept too.
    """
    current, history = sightings_of(catalogue), sightings_of(other_runs)
    by_star = defaultdict(list)
    for sighting in [*current, *history, *sightings_of(superseded)]:
        by_star[sighting.star].append(sighting)
    signal_ids = {
        id(member): signal.id
        for star in {sighting.star for sighting in current}
        for signal in _link(by_star[star])
        for member in signal.members
    }
    scores: dict[str | None, dict[tuple[int, int], float | None]] = defaultdict(dict)
    for sighting in sorted([*current, *history], key=_search_order):
        scores[signal_ids.get(id(sighting))].setdefault(sighting.run, sighting.p_planet)
    summaries = {
        signal_id: (signal_id, len(runs), next(iter(runs))[1] or None, "; ".join(map(_describe, runs, runs.values())))
        for signal_id, runs in scores.items()
    }
    rows = {sighting.row: summaries[signal_ids[id(sighting)]] for sighting in current}
    names = ("signal_id", "signal_run_count", "signal_first_sector", "signal_history")
    columns = {
        name: [rows[row][index] if row in rows else None for row in range(len(catalogue))]
        for index, name in enumerate(names)
    }
    return filled(catalogue, columns)


def one_row_per_signal(catalogue: pa.Table) -> pa.Table:
    """Each signal's TCE from the search run with the most data: the widest, and of those the latest."""
    best: dict[str, tuple[int, ...]] = {}
    for row, tce in enumerate(
        records(catalogue, ["signal_id", "p_planet", "first_sector", "last_sector", "tce_number"])
    ):
        first, last = tce["first_sector"] or 0, tce["last_sector"] or 0
        key = tce["p_planet"] is not None, last - first, last, -(tce["tce_number"] or 0), row
        best[tce["signal_id"]] = max(key, best.get(tce["signal_id"], key))
    return catalogue.take([key[-1] for key in best.values()])


def _run_label(run: tuple[int, int]) -> str:
    """`S14`, or `S14-26`."""
    first, last = run
    return "no sector" if not first else f"S{first}" if first == last else f"S{first}-{last}"


def _describe(run: tuple[int, int], p_planet: float | None) -> str:
    return f"{_run_label(run)} {'unscored' if p_planet is None else format(p_planet, '.2f')}"


def _search_order(sighting: Sighting) -> tuple[int, int, int, float]:
    return sighting.run[1], -sighting.run[0], sighting.tce_number, sighting.ephemeris.period_days


def _link(sightings: Sequence[Sighting]) -> list[_Signal]:
    """One star's signals."""
    ordered = sorted(sightings, key=_search_order)
    recorded = defaultdict(list)
    for sighting in ordered:
        if sighting.signal_id:
            recorded[sighting.signal_id].append(sighting)
    signals = _merged([_Signal(signal_id, members) for signal_id, members in recorded.items()])
    for sighting in ordered:
        if not sighting.signal_id:
            # A TCE that comes back exactly as it was recorded keeps its id, whatever has been learned since.
            same = (s for s in signals for m in s.members if m.signal_id and m.ephemeris == sighting.ephemeris)
            if signal := next(same, None) or _likeliest(sighting, signals):
                signal.members.append(sighting)
            else:
                signals.append(_Signal(_new_id(sighting), [sighting], is_new=True))
    return _merged(signals)


def _merged(signals: list[_Signal]) -> list[_Signal]:
    """Join signals that are one: named by updates that overlapped, or bridged by a later TCE. The oldest id stays.

    It goes on until nothing joins, so that a rerun finds nothing more to join and changes no id.
    """
    kept: list[_Signal] = []
    for signal in sorted(signals, key=lambda signal: (signal.is_new, _search_order(signal.first), signal.id)):
        runs = {member.run for member in signal.members}
        apart = [other for other in kept if runs.isdisjoint(member.run for member in other.members)]
        if twin := _likeliest(signal.first, apart):
            twin.members += signal.members
        else:
            kept.append(signal)
    return kept if len(kept) == len(signals) else _merged(kept)


def _likeliest(sighting: Sighting, signals: Iterable[_Signal]) -> _Signal | None:
    fits = [(key, signal) for signal in signals if (key := mismatch(sighting, signal.nearest(sighting)))]
    return min(fits, key=lambda fit: fit[0])[1] if fits else None


def _new_id(sighting: Sighting) -> str:
    """Made from the signal, not counted, so that runs which cannot see each other never give one id to two signals."""
    tic_id, simulated = sighting.star
    ephemeris = sighting.ephemeris
    return f"{'sim-' * simulated}{tic_id}-P{ephemeris.period_days:.3f}-T{ephemeris.epoch_btjd:.2f}"
