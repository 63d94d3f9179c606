"""Links the TCEs of different search runs into signals, each with an id that lasts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa

from tessvet.catalogue.columns import filled
from tessvet.core.vocabulary import POOREST_EVIDENCE_FIRST, Evidence
from tessvet.labels.detections import Detection, detections_of, mismatch
from tessvet.labels.rows import TceRow, read_rows


@dataclass(slots=True)
class _Signal:
    id: str
    members: list[Detection]
    is_new: bool = False

    @property
    def first(self) -> Detection:
        return min(self.members, key=_search_order)

    def nearest(self, detection: Detection) -> Detection:
        """The member whose epoch is nearest to the detection's."""
        epoch_btjd = detection.ephemeris.epoch_btjd
        return min(self.members, key=lambda member: abs(member.ephemeris.epoch_btjd - epoch_btjd))


@dataclass(frozen=True, slots=True)
class _SignalRow:
    signal_id: str
    evidence: Evidence | None
    first_sector: int | None
    last_sector: int | None
    tce_number: int | None


def with_signals(catalogue: pa.Table, *, other_runs: pa.Table, superseded: pa.Table) -> pa.Table:
    """Fill the history columns.

    `other_runs` are the recorded rows of search runs that the catalogue does not cover, and `superseded` are rows
    that it replaces. Both pass their ids on, but only the first count as history. Ids in the catalogue are kept too.
    """
    current, history = detections_of(catalogue), detections_of(other_runs)
    by_star = defaultdict(list)
    for detection in [*current, *history, *detections_of(superseded)]:
        by_star[detection.star].append(detection)
    signal_ids = {
        id(member): signal.id
        for star in {detection.star for detection in current}
        for signal in _link(by_star[star])
        for member in signal.members
    }
    scores: dict[str | None, dict[tuple[int, int], float | None]] = defaultdict(dict)
    for detection in sorted([*current, *history], key=_search_order):
        scores[signal_ids.get(id(detection))].setdefault(detection.run, detection.p_planet)
    summaries = {
        signal_id: (
            signal_id,
            len(runs),
            next(iter(runs))[1] or None,
            "; ".join(map(_describe, runs, runs.values(), strict=True)),
        )
        for signal_id, runs in scores.items()
    }
    rows = {detection.row: summaries[signal_ids[id(detection)]] for detection in current}
    for row, tce in enumerate(read_rows(catalogue, TceRow)):
        if tce.tic_id and tce.period_days is None and tce.epoch_btjd is not None:
            run, p_planet = (tce.first_sector or 0, tce.last_sector or 0), catalogue["p_planet"][row].as_py()
            rows[row] = (_single_id(catalogue, row, tce), 1, tce.last_sector, _describe(run, p_planet))
    names = ("signal_id", "signal_run_count", "signal_first_sector", "signal_history")
    columns = {
        name: [rows[row][index] if row in rows else None for row in range(len(catalogue))]
        for index, name in enumerate(names)
    }
    return filled(catalogue, columns)


def one_row_per_signal(catalogue: pa.Table) -> pa.Table:
    """Each signal's TCE with the richest evidence; of equals, that of the widest search run, then the latest."""
    best: dict[str, tuple[int, ...]] = {}
    for row, tce in enumerate(read_rows(catalogue, _SignalRow)):
        first, last = tce.first_sector or 0, tce.last_sector or 0
        key = POOREST_EVIDENCE_FIRST.index(tce.evidence), last - first, last, -(tce.tce_number or 0), row
        best[tce.signal_id] = max(key, best.get(tce.signal_id, key))
    return catalogue.take([key[-1] for key in best.values()])


def _run_label(run: tuple[int, int]) -> str:
    """A search run as `S14` or `S14-26`."""
    first, last = run
    return "no sector" if not first else f"S{first}" if first == last else f"S{first}-{last}"


def _describe(run: tuple[int, int], p_planet: float | None) -> str:
    return f"{_run_label(run)} {'unscored' if p_planet is None else format(p_planet, '.2f')}"


def _search_order(detection: Detection) -> tuple[int, int, int, float]:
    return detection.run[1], -detection.run[0], detection.tce_number, detection.ephemeris.period_days


def _link(detections: Sequence[Detection]) -> list[_Signal]:
    """Group one star's detections into signals."""
    ordered = sorted(detections, key=_search_order)
    recorded = defaultdict(list)
    for detection in ordered:
        if detection.signal_id:
            recorded[detection.signal_id].append(detection)
    signals = _merged([_Signal(signal_id, members) for signal_id, members in recorded.items()])
    for detection in ordered:
        if not detection.signal_id:
            # A TCE that comes back exactly as it was recorded keeps its id, whatever has been learned since.
            same = (s for s in signals for m in s.members if m.signal_id and m.ephemeris == detection.ephemeris)
            if signal := next(same, None) or _likeliest(detection, signals):
                signal.members.append(detection)
            else:
                signals.append(_Signal(_new_id(detection), [detection], is_new=True))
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


def _likeliest(detection: Detection, signals: Iterable[_Signal]) -> _Signal | None:
    fits = [(key, signal) for signal in signals if (key := mismatch(detection, signal.nearest(detection)))]
    return min(fits, key=lambda fit: fit[0])[1] if fits else None


def _new_id(detection: Detection) -> str:
    """An id from the star, period and epoch. With a counter, concurrent runs could give one id to two signals."""
    tic_id, simulated = detection.star
    ephemeris = detection.ephemeris
    return f"{'sim-' * simulated}{tic_id}-P{ephemeris.period_days:.3f}-T{ephemeris.epoch_btjd:.2f}"


def _single_id(catalogue: pa.Table, row: int, tce: TceRow) -> str:
    """The id of a single transit with no period. It takes the given epoch, which no change in the fit moves."""
    epoch_btjd = catalogue["input_epoch_btjd"][row].as_py() or tce.epoch_btjd
    return f"{'sim-' * bool(tce.simulated)}{tce.tic_id}-single-T{epoch_btjd:.2f}"
