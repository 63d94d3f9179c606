"""When each sector was observed."""

import time
from bisect import bisect_right
from itertools import accumulate

from tessvet.core.constants import BJD_MINUS_BTJD, SECTOR_DAYS

FIRST_START_BTJD = 1324.5
# Whole days from each sector's start to the next one's, from the mission's schedule of pointings as tesswcs 1.9.3
# lists it. Sectors 97 and 98 have four orbits. Those after 107 were still a plan.
_SCHEDULED_DAYS = """
    28 29 28 28 26 27 26 26 26 27 29 29 29 28 27 26 26 25 27 28 28 29 29 27 26 26
    26 27 27 29 29 28 27 27 26 26 26 28 29 29 28 27 26 25 26 28 29 29 28 27 26 26
    26 27 27 29 29 28 27 26 25 26 27 28 29 29 28 27 26 26 26 26 27 27 27 29 28 28
    28 27 26 26 26 25 26 27 27 28 29 28 28 27 26 26 26 26 55 57 28 27 26 25 26 27
    28 29 29 28 26 26 26 26 27 29 29 28 28 26 26 25 27 28 29 29 28 27 26 26 26 27
    28 29 29 28
"""
_LENGTHS_DAYS = [*map(float, _SCHEDULED_DAYS.split())]
SCHEDULE_END_BTJD = FIRST_START_BTJD + sum(_LENGTHS_DAYS)
STARTS_BTJD = tuple(accumulate([FIRST_START_BTJD, *_LENGTHS_DAYS, *[SECTOR_DAYS] * 120]))
_UNIX_ZERO_BTJD = 2_440_587.5 - BJD_MINUS_BTJD
# Pointings outside the sequence. The one at comet 3I/ATLAS interrupted sector 99.
_SPECIAL_BTJD = {1751: (4055.5, 4063.0)}
# How far the schedule, and a plan above all, may be from what was flown.
MAX_SLIP_DAYS = 14


def sector_dates_btjd(sector: int) -> tuple[float, float]:
    """A sector's scheduled start and end. Past the end of the schedule, sectors are taken to be of the usual length."""
    if sector in _SPECIAL_BTJD:
        return _SPECIAL_BTJD[sector]
    if sector < len(STARTS_BTJD):
        return STARTS_BTJD[sector - 1], STARTS_BTJD[sector]
    start_btjd = STARTS_BTJD[-1] + (sector - len(STARTS_BTJD)) * SECTOR_DAYS
    return start_btjd, start_btjd + SECTOR_DAYS


def latest_possible_btjd() -> float:
    """A date after which TESS cannot have observed yet: the end of the schedule, or today once that has passed."""
    return max(SCHEDULE_END_BTJD, time.time() / 86400 + _UNIX_ZERO_BTJD)


def sector_at(time_btjd: float) -> int:
    """The sector that was scheduled at a time; 0 before the first."""
    return bisect_right(STARTS_BTJD, time_btjd)
