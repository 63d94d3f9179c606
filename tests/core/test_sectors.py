import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.core.sectors import sector_at, sector_dates_btjd
from tessvet.spoc.names import SearchRun
from tessvet.spoc.photometry.sectors import split_by_sector


def flown(sector, slip_days=0.0):
    start_btjd, end_btjd = sector_dates_btjd(sector)
    time_btjd = np.arange(start_btjd + 0.8, end_btjd + 0.5, 0.02)
    return time_btjd[np.abs(time_btjd - time_btjd.mean()) > 0.5] + slip_days


def test_sectors_97_and_98_are_twice_as_long():
    assert [SearchRun(sector, sector).span_days for sector in (1, 96, 97, 98, 99)] == [28, 26, 55, 57, 28]
    assert (SearchRun(96, 99).start_btjd, SearchRun(96, 99).span_days) == (3907.5, 166)


def test_the_comet_pointing_lies_inside_sector_99():
    assert {sector_at(date) for date in sector_dates_btjd(1751)} == {99}


@pytest.mark.parametrize("sector", [135, 254, 255, 256, 9999])
def test_sectors_past_the_schedule_follow_one_another(sector):
    start_btjd, end_btjd = sector_dates_btjd(sector)
    assert (start_btjd, end_btjd - start_btjd) == pytest.approx((sector_dates_btjd(sector - 1)[1], 27.4))


@given(st.sets(st.integers(1, 150), min_size=1, max_size=6), st.sampled_from([0, 0, 1, -9, 6]))
def test_stitched_sectors_come_apart_also_when_the_schedule_has_slipped(sectors, slip_days):
    times = {sector: flown(sector, slip_days) for sector in sorted(sectors)}
    parts = split_by_sector(np.concatenate(list(times.values())))
    assert {sector: rows.stop - rows.start for sector, rows in parts.items()} == {s: len(t) for s, t in times.items()}


def test_times_with_no_gaps_are_cut_at_the_scheduled_dates():
    time_btjd = np.arange(1326, 1400, 0.1)
    starts = {sector: time_btjd[rows.start] for sector, rows in split_by_sector(time_btjd).items()}
    assert starts == pytest.approx({1: 1326, 2: 1352.5, 3: 1381.5}, abs=0.11)
