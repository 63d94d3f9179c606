"""Which known object, if any, each TCE is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pyarrow as pa

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.constants import SECTOR_DAYS, TABLE_ROUNDING_DAYS
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.limits import MIN_PERIOD_DAYS
from tessvet.core.matching import MATCH_THRESHOLD, TIMING_SIGMAS, keep_step, match_catalogued, period_ratio
from tessvet.labels.other_stars import MatchBasis, match_other_stars
from tessvet.labels.rows import TceRow, read_rows
from tessvet.schema import INTEGER, REAL, TEXT, column
from tessvet.spoc.known_lists import KnownKind, KnownList, KnownObject


class KnownState(StrEnum):
    """How a TCE compares with the listed objects."""

    MATCHED = "matched"
    OTHER_STAR = "matched_on_other_star"
    OTHER_PHASE = "same_period_other_phase"
    OTHER_SIGNAL = "same_star_other_signal"
    NO_MATCH = "no_match"
    NOT_CHECKED = "not_checked"


Listing = tuple[KnownObject, KnownList]

# The epoch may lie anywhere in the data, so transits are predicted for twice its span and up to half can be real.
MIN_EXPLAINED_SHARE = 0.4

KNOWN_COLUMNS = [
    column("known_state", TEXT, "{}, {}, {}, {}, {} or {}".format(*KnownState)),
    column("known_id", TEXT, "The known object with this period, at the same or another phase, as in TOI-144.01"),
    column("known_kind", TEXT, "toi, ctoi (community candidate) or binary"),
    column("known_disposition", TEXT, "The follow-up group's disposition (CP, KP, PC, APC, FP, FA), else the list's"),
    column("known_period_ratio", REAL, "This period over the known one: 1, 2 or 0.5; empty if the list has no period"),
    column("known_comment", TEXT, "The list's comment on that object"),
    column("known_list", TEXT, "Name of the list that has it"),
    column("known_list_date", TEXT, "Date of that list"),
    column("known_on_star", TEXT, "Every listed object on this star, separated by semicolons"),
    column("known_explained_by", TEXT, "Listed candidates whose transits, at their own periods, are all this TCE's"),
    column("known_name", TEXT, "The list's planet name for that object"),
    column("known_tic_id", INTEGER, "The star on which that object is listed"),
    column("known_match_basis", TEXT, "What ties this TCE to another star: {}, {} or {}".format(*MatchBasis)),
    column("known_separation_arcsec", REAL, "Distance to that other star, if both positions are known", "arcsec"),
    column("known_period_days", REAL, "That object's listed period", "d"),
    column("known_period_err_days", REAL, "Its error, if the list gives one", "d"),
    column("known_epoch_btjd", REAL, "That object's listed epoch", "d"),
    column("known_epoch_err_days", REAL, "Its error, if the list gives one", "d"),
    column("known_star_radius_rsun", REAL, "The radius that the lists give this TCE's star", "solRad"),
    column("known_checked_date", TEXT, "Date of the newest TOI list that this TCE was checked against"),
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
    known_name: str | None = None
    known_tic_id: int | None = None
    known_match_basis: MatchBasis | None = None
    known_separation_arcsec: float | None = None
    known_period_days: float | None = None
    known_period_err_days: float | None = None
    known_epoch_btjd: float | None = None
    known_epoch_err_days: float | None = None
    known_star_radius_rsun: float | None = None
    known_checked_date: str | None = None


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
        return weak, self.known.kind.precedence, not self.same_phase, self.ratio != 1


def match_known(tces: pa.Table, lists: Sequence[KnownList]) -> pa.Table:
    """One row of `KNOWN_COLUMNS` for each TCE, in the same order.

    Needs `tic_id`, `period_days`, `epoch_btjd` and `duration_hours`; uses `first_sector`, `last_sector`,
    `transit_count`, `simulated`, `ra_deg` and `dec_deg` if they are there.
    """
    matches = known_matches(read_rows(tces, TceRow), lists)
    columns = [[getattr(match, field.name) for match in matches] for field in KNOWN_COLUMNS]
    return pa.table(columns, schema=pa.schema(KNOWN_COLUMNS))


def known_matches(tces: Sequence[TceRow], lists: Sequence[KnownList]) -> list[KnownMatch]:
    """Compare each TCE with the listed objects on its star, and if none explains it, with those on other stars.

    A TOI outranks a community candidate, which outranks the list of binaries; of two lists of one kind the newer wins.
    Simulations borrow real TIC numbers, so they are never checked. Without a TOI list, nothing is called `no_match`.
    """
    lists = newest_first(lists)
    toi_dates = [source.date for source in lists if source.kind == KnownKind.TOI]
    checked_date = max(toi_dates, default="") or None
    unlisted = KnownMatch(KnownState.NO_MATCH if toi_dates else KnownState.NOT_CHECKED, known_checked_date=checked_date)
    matches, unexplained, detected = [], {}, []
    for row, tce in enumerate(tces):
        if (signal := tce.ephemeris or tce.single_transit) is None or tce.simulated:
            matches.append(KnownMatch(KnownState.NOT_CHECKED))
            continue
        match = unlisted
        if on_star := listed_on(tce.tic_id or 0, lists):
            match = replace(
                _match_on_star(tce, signal, on_star),
                known_on_star="; ".join(sorted({known.id for known, _ in on_star})),
                known_star_radius_rsun=next((r for k, _ in on_star if (r := k.star.star_radius_rsun) > 0), None),
                known_checked_date=checked_date,
            )
        if tce.ephemeris and match.known_state == KnownState.MATCHED:
            detected.append((match.known_id or "", tce))
        elif tce.ephemeris and not (match.known_id or match.known_explained_by):
            unexplained[row] = tce
        matches.append(match)
    for row, hit in match_other_stars(unexplained, lists, detected).items():
        matches[row] = replace(
            _described(matches[row], hit.known, hit.tic_id, listed_on(hit.tic_id, lists)),
            known_state=KnownState.OTHER_STAR,
            known_period_ratio=hit.period_ratio,
            known_match_basis=hit.basis,
            known_separation_arcsec=_finite(hit.separation_arcsec),
        )
    return matches


def newest_first(lists: Sequence[KnownList]) -> list[KnownList]:
    return sorted(lists, key=lambda source: (source.date, source.name), reverse=True)


def listed_on(tic_id: int, lists: Sequence[KnownList]) -> list[Listing]:
    """Every object that the lists have on a star, with its list, in the order of the lists."""
    return [(known, source) for source in lists for known in source.by_star.get(tic_id, ())]


def _match_on_star(tce: TceRow, signal: Ephemeris, on_star: list[Listing]) -> KnownMatch:
    compare = _compare if tce.ephemeris else _compare_single
    hits = [hit for known, source in on_star if (hit := compare(signal, known, source, tce.span_days))]
    if not hits:
        candidates = [known for known, _ in on_star if known.kind != KnownKind.BINARY and tce.ephemeris]
        explained_by = _explained_by(signal, candidates, tce.span_days, tce.transit_count or 0) if candidates else None
        return KnownMatch(KnownState.OTHER_SIGNAL, known_explained_by=explained_by)
    best = min(hits, key=_Hit.precedence)
    rivals = [hit for hit in hits if hit.source is best.source and hit.precedence() == best.precedence()]
    best = min(rivals, key=lambda hit: hit.period_miss_days)
    # Of the lists that agree, one that states errors gives the ephemeris.
    agreeing = [hit for hit in hits if hit.known.id == best.known.id and hit.precedence() == best.precedence()]
    best = min(agreeing, key=lambda hit: (not hit.known.has_errors, hit.known.has_errors * hit.known.period_err_days))
    match = KnownMatch(KnownState.MATCHED if best.same_phase else KnownState.OTHER_PHASE, known_period_ratio=best.ratio)
    return _described(match, best.known, tce.tic_id or 0, on_star)


def _described(match: KnownMatch, known: KnownObject, tic_id: int, on_star: list[Listing]) -> KnownMatch:
    """The match with its object. An older list may hold the ephemeris that fits; the newest has the disposition."""
    listings = [listing for listing in on_star if listing[0].id == known.id]
    latest, source = listings[0]
    return replace(
        match,
        known_id=latest.id,
        known_kind=latest.kind,
        known_disposition=latest.disposition or None,
        known_comment=latest.comment or None,
        known_list=source.name,
        known_list_date=source.date or None,
        known_name=next((listed.name for listed, _ in listings if listed.name), None),
        known_tic_id=tic_id,
        known_period_days=_finite(known.ephemeris.period_days),
        known_period_err_days=known.period_err_days if known.has_errors else None,
        known_epoch_btjd=_finite(known.ephemeris.epoch_btjd),
        known_epoch_err_days=known.epoch_err_days or None,
    )


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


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
    if ratio is None or (ratio != 1 and not keep_step(signal, listed, ratio, SECTOR_DAYS)):
        return None
    slack_days = TIMING_SIGMAS * known.timing_error_days(signal.epoch_btjd) + TABLE_ROUNDING_DAYS
    matches = [match_catalogued(signal, eclipse, timing_error_days=slack_days) for eclipse in known.eclipses]
    # With no epoch in the list, the period is all there is to go by.
    same_phase = not matches or any(match and match.score > MATCH_THRESHOLD for match in matches)
    return _Hit(known, source, same_phase, float(ratio), abs(signal.period_days - ratio * listed.period_days))


def _compare_single(transit: Ephemeris, known: KnownObject, source: KnownList, span_days: float) -> _Hit | None:
    """A lone transit is a listed object if it falls on one of the object's."""
    slack_days = TIMING_SIGMAS * np.nan_to_num(known.timing_error_days(transit.epoch_btjd))
    duration_days = transit.duration_days + 2 * min(slack_days, span_days / 10)
    time_btjd = np.array(transit.epoch_btjd)
    if any(_on_transit(listed, time_btjd, duration_days) for listed in known.eclipses or [known.ephemeris]):
        return _Hit(known, source, True, None, float(slack_days))
    return None
