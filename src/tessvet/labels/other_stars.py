"""Match TCEs to objects that are listed on other stars. A pixel is 21 arcsec wide, so neighbours share their dips."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.constants import TABLE_ROUNDING_DAYS
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import PERIOD_TOLERANCE, TIMING_SIGMAS, same_times, timing_error_days
from tessvet.labels.rows import TceRow
from tessvet.spoc.known_lists import KnownList, KnownObject

PERIOD_RATIOS = (1.0, 2.0, 0.5)
MAX_DURATION_RATIO = 2.5
MAX_SEPARATION_ARCSEC = 300.0
# The TIC numbers its stars patch by patch, so stars this close in number are neighbours on the sky.
NEIGHBOURING_TIC_NUMBERS = 1000
# No period from a search is better than this, so a closer agreement is luck.
MIN_RELATIVE_PERIOD_MISS = 2e-5
# The density of listed periods is taken within this share of the TCE's.
PERIOD_NEIGHBOURHOOD = 0.1
TCES_PER_BATCH = 2000


class MatchBasis(StrEnum):
    """Why a TCE is taken for an object of another star, beyond a like ephemeris."""

    POSITION = "position"
    SAME_SIGNAL = "same_signal"
    COINCIDENCE = "coincidence"


# How many listed objects may be expected to fit as well by chance.
MAX_CHANCE = {MatchBasis.POSITION: math.inf, MatchBasis.SAME_SIGNAL: 0.1, MatchBasis.COINCIDENCE: 5e-5}


@dataclass(frozen=True, slots=True)
class OtherStarMatch:
    known: KnownObject
    tic_id: int
    period_ratio: float
    basis: MatchBasis
    separation_arcsec: float
    chance: float


@dataclass(frozen=True, slots=True)
class _Dips:
    """Ephemerides and their stars, as arrays."""

    tic_id: IntArray
    period_days: FloatArray
    epoch_btjd: FloatArray
    duration_days: FloatArray

    @classmethod
    def of(cls, tic_ids: Sequence[int], ephemerides: Sequence[Ephemeris]) -> _Dips:
        values = np.array([(each.period_days, each.epoch_btjd, each.duration_days) for each in ephemerides])
        return cls(np.array(tic_ids), *values.T)


class _Listed:
    """Every periodic dip of the lists, in order of period."""

    def __init__(self, lists: Sequence[KnownList]) -> None:
        entries = [
            (eclipse, tic_id, known)
            for source in lists
            for tic_id, objects in source.by_star.items()
            for known in objects
            for eclipse in known.eclipses
        ]
        entries.sort(key=lambda entry: entry[0].period_days)
        self.objects = [known for *_, known in entries]
        if entries:
            self.dips = _Dips.of([tic_id for _, tic_id, _ in entries], [eclipse for eclipse, *_ in entries])
            self.errors_days = np.array([(known.epoch_err_days, known.period_err_days) for known in self.objects]).T
            # An object that several lists hold is one chance.
            self._tic_ids = np.sort(list({(known.id, tic_id): tic_id for _, tic_id, known in entries}.values()))

    def between(self, shortest_days: FloatArray, longest_days: FloatArray) -> tuple[IntArray, IntArray]:
        """For each range of periods, the index of its first dip and the number of its dips."""
        first = np.searchsorted(self.dips.period_days, shortest_days)
        return first, np.searchsorted(self.dips.period_days, longest_days, "right") - first

    def rival_count(self, tic_id: IntArray, listed_tic_id: IntArray) -> IntArray:
        """How many objects could have been the match: those on neighbouring numbers if it is, and else all."""
        first = np.searchsorted(self._tic_ids, tic_id - NEIGHBOURING_TIC_NUMBERS)
        neighbours = np.searchsorted(self._tic_ids, tic_id + NEIGHBOURING_TIC_NUMBERS, "right") - first
        return np.where(np.abs(listed_tic_id - tic_id) <= NEIGHBOURING_TIC_NUMBERS, neighbours, len(self._tic_ids))

    def share_per_log_period(self, period_days: FloatArray) -> FloatArray:
        _, counts = self.between(period_days * (1 - PERIOD_NEIGHBOURHOOD), period_days * (1 + PERIOD_NEIGHBOURHOOD))
        return counts / len(self.objects) / (2 * PERIOD_NEIGHBOURHOOD)


def match_other_stars(
    tces: Mapping[int, TceRow], lists: Sequence[KnownList], detected: Sequence[tuple[str, TceRow]]
) -> dict[int, OtherStarMatch]:
    """The object of another star that each TCE is, for those that are one, under the TCE's key.

    Every TCE must have an ephemeris. `detected` are the TCEs that matched an object on their own star, with its id.
    """
    listed = _Listed(lists if tces else ())
    if not listed.objects:
        return {}
    detections = defaultdict(list)
    for known_id, tce in detected:
        detections[known_id, tce.run].append(tce.ephemeris)
    matches: dict[int, list[OtherStarMatch]] = defaultdict(list)
    keys = list(tces)
    for start in range(0, len(keys), TCES_PER_BATCH):
        batch = [tces[key] for key in keys[start : start + TCES_PER_BATCH]]
        for ratio in PERIOD_RATIOS:
            for row, index, chance in zip(*_like_ephemerides(batch, listed, ratio), strict=True):
                tce, known = batch[row], listed.objects[index]
                separation_arcsec = _separation_arcsec(tce, known)
                if separation_arcsec > MAX_SEPARATION_ARCSEC:
                    continue
                if separation_arcsec >= 0:
                    basis = MatchBasis.POSITION
                elif any(_dip_together(tce, other) for other in detections.get((known.id, tce.run), ())):
                    basis = MatchBasis.SAME_SIGNAL
                else:
                    basis = MatchBasis.COINCIDENCE
                if chance < MAX_CHANCE[basis]:
                    tic_id = int(listed.dips.tic_id[index])
                    matches[keys[start + row]].append(
                        OtherStarMatch(known, tic_id, ratio, basis, separation_arcsec, chance)
                    )
    return {key: min(found, key=lambda hit: (hit.known.kind.precedence, hit.chance)) for key, found in matches.items()}


def _like_ephemerides(
    tces: Sequence[TceRow], listed: _Listed, ratio: float
) -> tuple[list[int], list[int], list[float]]:
    """The TCEs and listed dips whose transits coincide throughout the run, and how many would do as well by chance."""
    own = _Dips.of([tce.tic_id or 0 for tce in tces], [tce.ephemeris for tce in tces if tce.ephemeris])
    tolerance = np.minimum(own.duration_days / [tce.span_days for tce in tces], PERIOD_TOLERANCE)
    first, counts = listed.between(own.period_days / ratio * (1 - tolerance), own.period_days / ratio * (1 + tolerance))
    rows = np.repeat(np.arange(len(tces)), counts)
    indices = np.arange(len(rows)) + np.repeat(first - (np.cumsum(counts) - counts), counts)

    period_days, duration_days = listed.dips.period_days[indices], listed.dips.duration_days[indices]
    since_days = own.epoch_btjd[rows] - listed.dips.epoch_btjd[indices]
    error_days = timing_error_days(since_days / period_days, *listed.errors_days[:, indices])
    step_days = min(ratio, 1) * period_days
    miss_days = np.abs(since_days - np.round(since_days / step_days) * step_days)
    shorter_days, longer_days = np.sort([own.duration_days[rows], duration_days], axis=0)
    like = (
        (miss_days <= longer_days / 2 + TIMING_SIGMAS * error_days + TABLE_ROUNDING_DAYS)
        & (longer_days <= MAX_DURATION_RATIO * shorter_days)
        & (own.tic_id[rows] != listed.dips.tic_id[indices])
    )
    rows, indices, period_days = rows[like], indices[like], period_days[like]
    period_miss = np.maximum(np.abs(own.period_days[rows] / ratio / period_days - 1), MIN_RELATIVE_PERIOD_MISS)
    phase_miss = (np.maximum(np.maximum(miss_days, error_days), TABLE_ROUNDING_DAYS) / step_days)[like]
    chance = (
        listed.rival_count(own.tic_id[rows], listed.dips.tic_id[indices])
        * (2 * period_miss * listed.share_per_log_period(period_days))
        * np.minimum(2 * phase_miss, 1)
    )
    return rows.tolist(), indices.tolist(), chance.tolist()


def _dip_together(tce: TceRow, other: Ephemeris | None) -> bool:
    return bool(tce.ephemeris and other and same_times(tce.ephemeris, other, tce.span_days))


def _separation_arcsec(tce: TceRow, known: KnownObject) -> float:
    """The angle between the two stars, by the haversine formula; NaN unless both have a position."""
    if tce.ra_deg is None or tce.dec_deg is None or math.isnan(known.star.ra_deg):
        return math.nan
    ra, dec, other_ra, other_dec = map(math.radians, (tce.ra_deg, tce.dec_deg, known.star.ra_deg, known.star.dec_deg))
    along_ra = math.cos(dec) * math.cos(other_dec) * math.sin((ra - other_ra) / 2) ** 2
    return 3600 * math.degrees(2 * math.asin(min(math.sqrt(abs(math.sin((dec - other_dec) / 2) ** 2 + along_ra)), 1)))
