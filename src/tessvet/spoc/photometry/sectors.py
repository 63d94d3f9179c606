"""Where a light curve of several sectors passes from one to the next."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import LightCurve, typical
from tessvet.core.sectors import MAX_SLIP_DAYS, STARTS_BTJD, latest_possible_btjd, sector_at, sector_dates_btjd
from tessvet.errors import InputError

# The spacecraft turns between sectors, which leaves a gap of hours within this many days of the scheduled date.
MIN_TURN_DAYS, MAX_TURN_MISS_DAYS = 0.15, 2.5


def sectors_of(time_btjd: FloatArray, stated: int | None, name: str) -> dict[int, slice]:
    """The rows of each sector among sorted times. A sector that the file states has to be one of them."""
    first_btjd, last_btjd = float(time_btjd[0]), float(time_btjd[-1])
    if not stated:
        if last_btjd < STARTS_BTJD[0] - MAX_SLIP_DAYS or first_btjd > latest_possible_btjd():
            dates = f"BTJD {first_btjd:.0f} to {last_btjd:.0f}"
            raise InputError(name, f"has times from {dates}, when TESS did not observe; check their zero")
        return split_by_sector(time_btjd)
    start_btjd, end_btjd = sector_dates_btjd(stated)
    if last_btjd < start_btjd - MAX_SLIP_DAYS or first_btjd > end_btjd + MAX_SLIP_DAYS:
        dates = f"BTJD {first_btjd:.0f} to {last_btjd:.0f}: it ran from {start_btjd:.0f} to {end_btjd:.0f}"
        raise InputError(name, f"is of sector {stated}, which cannot lie at {dates}; check the zero of its times")
    # A file of stitched sectors keeps the number of only one.
    is_one = last_btjd - first_btjd < end_btjd - start_btjd + 2 * MAX_TURN_MISS_DAYS
    return {stated: slice(None)} if is_one else split_by_sector(time_btjd)


def curve_by_sector(curve: LightCurve) -> list[LightCurve]:
    """A curve for each sector of a stitched one, so that each serves its own TCEs and yields to a better file."""
    if len(curve.sectors) < 2:
        return [curve]
    parts = []
    for sector, rows in split_by_sector(curve.time_btjd).items():
        if len(time_btjd := curve.time_btjd[rows]) > 1:
            part = replace(curve.between(time_btjd[0], time_btjd[-1]), camera=None, ccd=None)
            parts.append(replace(part, sectors=(sector,) if sector else (), cadence_days=typical(np.diff(time_btjd))))
    return parts


def split_by_sector(time_btjd: FloatArray) -> dict[int, slice]:
    """The rows of each sector among sorted times.

    The cuts go in the gaps at the scheduled dates. Where the data run through such a date, the schedule has slipped,
    and is moved to where its dates do fall in gaps.
    """
    after_gap = np.flatnonzero(np.diff(time_btjd) > MIN_TURN_DAYS) + 1
    gap_rows = np.r_[0, after_gap, len(time_btjd)]
    gaps_btjd = np.r_[-np.inf, time_btjd[after_gap - 1], time_btjd[-1]], np.r_[time_btjd[gap_rows[:-1]], np.inf]
    before_first = max(sector_at(time_btjd[0] - MAX_SLIP_DAYS) - 1, 0)
    dates_btjd = np.array(STARTS_BTJD[before_first : sector_at(time_btjd[-1] + MAX_SLIP_DAYS) + 1])

    def parts(cuts: list[int]) -> dict[int, slice]:
        edges = enumerate(pairwise([0, *cuts, len(time_btjd)]), before_first)
        return {sector: slice(start, stop) for sector, (start, stop) in edges if stop > start}

    def in_gaps(slip_days: int) -> dict[int, slice] | None:
        dates = dates_btjd[:, None] + slip_days
        misses_days = np.maximum(gaps_btjd[0] - dates, dates - gaps_btjd[1])
        is_near = misses_days <= MAX_TURN_MISS_DAYS
        # Of several gaps, the longest: the others are lost to the scattered light at the end of an orbit.
        longest = np.where(is_near, gaps_btjd[1] - gaps_btjd[0], 0).argmax(axis=1)
        return parts(gap_rows[longest].tolist()) if is_near.any(axis=1).all() else None

    if as_scheduled := in_gaps(0):
        return as_scheduled
    slipped = filter(None, map(in_gaps, sorted(range(-MAX_SLIP_DAYS, MAX_SLIP_DAYS + 1), key=abs)))
    # The gaps in the middle of sectors fit a slip of half a sector too, but then the data touch one more sector.
    return min(slipped, key=len, default=None) or parts(np.searchsorted(time_btjd, dates_btjd).tolist())
