import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.core.constants import TWO_MINUTES_DAYS
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import (
    MATCH_THRESHOLD,
    best_match,
    match_catalogued,
    overlap,
    period_ratio,
    timing_error_days,
)

TIME = np.arange(1325, 1349, TWO_MINUTES_DAYS)
PLANET = Ephemeris(3.0, 1326.0, 0.1)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (PLANET, 1.0),
        (Ephemeris(3.0, 1326.05, 0.1), 0.5),
        (Ephemeris(3.0, 1327.5, 0.1), 0.0),
        (Ephemeris(6.0, 1326.0, 0.1), 0.5**0.5),
        (Ephemeris(3.0, 1326.0, 0.025), 0.5),
        (Ephemeris(300.0, 1400.0, 0.1), 0.0),
    ],
)
def test_overlap(other, expected):
    assert overlap(PLANET, other, TIME) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("period", "ratio"), [(3.02, 1), (5.95, 2), (1.51, 0.5), (3.04, None), (9.0, None)])
def test_period_ratio(period, ratio):
    assert period_ratio(period, 3.0) == ratio


@pytest.mark.parametrize(("period", "epoch", "ratio"), [(6.0, 1326.0, 2), (6.0, 1329.0, 2), (1.5, 1327.5, 0.5)])
def test_harmonics_match_on_odd_or_even_transits(period, epoch, ratio):
    signal = Ephemeris(period, epoch, 0.1)
    for match in (best_match(signal, PLANET, TIME), match_catalogued(signal, PLANET)):
        assert (match.score, match.period_ratio) == (pytest.approx(1, abs=0.02), ratio)


@given(st.floats(0.5, 50), st.integers(-3000, 3000), st.floats(-2, 2).filter(lambda x: abs(abs(x) - 0.5) > 0.01))
def test_catalogued_match_means_within_half_a_duration_at_any_epoch(period, orbits, shift_durations):
    duration = period / 20
    signal = Ephemeris(period, 1500 + shift_durations * duration, duration)
    match = match_catalogued(signal, Ephemeris(period, 1500 + orbits * period, duration / 3))
    assert (match.score > MATCH_THRESHOLD) == (abs(shift_durations) < 0.5)


def test_timing_error_excuses_a_late_transit():
    late = Ephemeris(3.0, 1326.4, 0.1)
    assert match_catalogued(late, PLANET).score == 0
    assert match_catalogued(late, PLANET, timing_error_days=0.38).score > MATCH_THRESHOLD
    assert match_catalogued(Ephemeris(4.0, 1326.0, 0.1), PLANET, timing_error_days=9) is None


def test_timing_error_grows_with_orbits_in_both_directions():
    assert timing_error_days(np.array([0, 400, -400]), 0.003, 1e-5) == pytest.approx([0.003, 0.005, 0.005])
