"""Which known object, if any, each TCE is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pyarrow as pa

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.constants import SECTOR_DAYS, TABLE_ROUNDING_DAYS
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.limits import MIN_PERIOD_DAYS
from tessvet.core.matching import MATCH_THRESHOLD, match_catalogued, period_ratio
from tessvet.labels.rows import TceRow, read_rows
from tessvet.schema import REAL, TEXT, column
from tessvet.spoc.known_lists import KnownKind, KnownList, KnownObject


class KnownState(StrEnum):
    """How a TCE compares with the listed objects on its star."""

    MATCHED = "matched"
    OTHER_PHASE = "same_period_other_phase"
    OTHER_SIGNAL = "same_star_other_signal"
    NO_MATCH = "no_match"
    NOT_CHECKED = "not_checked"


KINDS_BY_PRECEDENCE = (KnownKind.TOI, KnownKind.CTOI, KnownKind.BINARY)
TIMING_SIGMAS = 3
# The epoch may lie anywhere in the data, so transits are predicted for twice its span and up to half can be real.
MIN_EXPLAINED_SHARE = 0.4

KNOWN_COLUMNS = [
    column("known_state", TEXT, "{}, {}, {}, {} or {}".format(*KnownState)),
    column("known_id", TEXT, "The known object with this period, at the same or another phase, as in TOI-144.01"),
    column("known_kind", TEXT, "toi, ctoi (community candidate) or binary"),
    column("known_disposition", TEXT, "The follow-up group's disposition (CP, KP, PC, APC, FP, FA), else the list's"),
    column("known_period_ratio", REAL, "This period over the known one: 1, 2 or 0.5; empty if the list has no period"),
    column("known_comment", TEXT, "The list's comment on that object"),
    column("known_list", TEXT, "Name of the list that has it"),
    column("known_list_date", TEXT, "Date of that list"),
    column("known_on_star", TEXT, "Every listed object on this star, separated by semicolons"),
    column("known_explained_by", TEXT, "Listed candidates whose transits, at their own periods, are all this TCE's"),
]


@dataclass(frozen=True, slots=True)
class KnownMatch:
    """The values of `KNOWN_COLUMNS` for one TCE."""

    known_state: KnownState
    known_id: str | None = None
    known_kind: KnownKind | None = None
    known_disposition: str | None = None
    known_period_ratio: float | None = None
    known_comment: str | None = None
    known_list: str | None = None
    known_list_date: str | None = None
    known_on_star: str | None = None
    known_explained_by: str | None = None


@dataclass(frozen=True, slots=True)
class _Hit:
    """A listed object whose period fits a TCE's."""

    known: KnownObject
    source: KnownList
    same_phase: bool
    ratio: float | None
    period_miss_days: float

    def precedence(self) -> tuple[bool, int, bool, bool]:
        """A sort key, best hit first. Twice or half the period at another phase is weakest, whatever the list."""
        weak = not self.same_phase and self.ratio != 1
        return weak, KINDS_BY_PRECEDENCE.index(self.known.kind), not self.same_phase, self.ratio != 1


def match_known(tces: pa.Table, lists: Sequence[KnownList]) -> pa.Table:
    """One row of `KNOWN_COLUMNS` for each TCE, in the same order.

    Needs `tic_id`, `period_days`, `epoch_btjd` and `duration_hours`; uses `first_sector`, `last_sector`,
    `transit_count` and `simulated` if they are there.
    """
    matches = known_matches(read_rows(tces, TceRow), lists)
    columns = [[getattr(match, field.name) for match in matches] for field in KNOWN_COLUMNS]
    return pa.table(columns, schema=pa.schema(KNOWN_COLUMNS))


def known_matches(tces: Sequence[TceRow], lists: Sequence[KnownList]) -> list[KnownMatch]:
    """Compare each TCE with the listed objects on its star.

    A TOI outranks a community candidate, which outranks the list of binaries; of two lists of one kind the newer wins.
    Simulations borrow real TIC numbers, so they are never checked. Without a TOI list, nothing is called `no_match`.
    """
    newest_first = sorted(lists, key=lambda source: (source.date, source.name), reverse=True)
    has_tois = any(source.kind == KnownKind.TOI for source in lists)
    unlisted = KnownMatch(KnownState.NO_MATCH if has_tois else KnownState.NOT_CHECKED)
    matches = []
    for tce in tces:
        if (signal := tce.ephemeris) is None or tce.simulated:
            matches.append(KnownMatch(KnownState.NOT_CHECKED))
        elif on_star := [(known, s) for s in newest_first for known in s.by_star.get(tce.tic_id or 0, ())]:
            sector_count = (tce.last_sector or 0) - (tce.first_sector or 0) + 1
            span_days = max(sector_count, 1) * SECTOR_DAYS
            matches.append(_match_on_star(signal, on_star, span_days, tce.transit_count or 0))
        else:
            matches.append(unlisted)
    return matches


def _match_on_star(
    signal: Ephemeris, on_star: list[tuple[KnownObject, KnownList]], span_days: float, transit_count: int
) -> KnownMatch:
    ids_on_star = "; ".join(sorted({known.id for known, _ in on_star}))
    hits = [hit for known, source in on_star if (hit := _compare(signal, known, source, span_days))]
    if not hits:
        candidates = [known for known, _ in on_star if known.kind != KnownKind.BINARY]
        explained_by = _explained_by(signal, candidates, span_days, transit_count) if candidates else None
        return KnownMatch(KnownState.OTHER_SIGNAL, known_on_star=ids_on_star, known_explained_by=explained_by)
    best = min(hits, key=_Hit.precedence)
    rivals = [hit for hit in hits if hit.source is best.source and hit.precedence() == best.precedence()]
    best = min(rivals, key=lambda hit: hit.period_miss_days)
    # An older list may hold the ephemeris that fits, but the newest has the disposition that counts.
    latest, source = next(pair for pair in on_star if pair[0].id == best.known.id)
    return KnownMatch(
        known_state=KnownState.MATCHED if best.same_phase else KnownState.OTHER_PHASE,
        known_id=latest.id,
        known_kind=latest.kind,
        known_disposition=latest.disposition or None,
        known_period_ratio=best.ratio,
        known_comment=latest.comment or None,
        known_list=source.name,
        known_list_date=source.date or None,
        known_on_star=ids_on_star,
    )


def _explained_by(signal: Ephemeris, listed: list[KnownObject], span_days: float, transit_count: int) -> str | None:
    """The ids of the listed objects whose transits make up the signal, if they do.

    A search often pairs one transit each of two planets, or every third of one, into a period that none has.
    """
    orbits = int(span_days / max(signal.period_days, MIN_PERIOD_DAYS))
    times_btjd = signal.epoch_btjd + signal.period_days * np.arange(-orbits, orbits + 1)
    shared = [(known.id, _on_transit(known.ephemeris, times_btjd, signal.duration_days)) for known in listed]
    explained_count = np.any([on_transit for _, on_transit in shared], axis=0).sum()
    if explained_count < max(2, transit_count, MIN_EXPLAINED_SHARE * len(times_btjd)):
        return None
    return "; ".join(sorted({name for name, on_transit in shared if on_transit.any()}))


def _on_transit(listed: Ephemeris, times_btjd: FloatArray, duration_days: float) -> BoolArray:
    miss_days = times_btjd - listed.epoch_btjd if math.isnan(listed.period_days) else listed.fold(times_btjd)
    near: BoolArray = np.abs(miss_days) <= max(duration_days, listed.duration_days) / 2 + TABLE_ROUNDING_DAYS
    return near


def _compare(signal: Ephemeris, known: KnownObject, source: KnownList, span_days: float) -> _Hit | None:
    listed = known.ephemeris
    if math.isnan(listed.period_days):
        # A single transit: it is this signal if it is one of the signal's own transits.
        in_data = abs(listed.epoch_btjd - signal.epoch_btjd) <= span_days
        on_transit = in_data and _on_transit(signal, np.array(listed.epoch_btjd), listed.duration_days)
        return _Hit(known, source, True, None, 0.0) if on_transit else None
    ratio = period_ratio(signal.period_days, listed.period_days)
    if ratio is None:
        return None
    slack_days = TIMING_SIGMAS * known.timing_error_days(signal.epoch_btjd) + TABLE_ROUNDING_DAYS
    matches = [match_catalogued(signal, eclipse, timing_error_days=slack_days) for eclipse in known.eclipses]
    # With no epoch in the list, the period is all there is to go by.
    same_phase = not matches or any(match and match.score > MATCH_THRESHOLD for match in matches)
    return _Hit(known, source, same_phase, float(ratio), abs(signal.period_days - ratio * listed.period_days))
