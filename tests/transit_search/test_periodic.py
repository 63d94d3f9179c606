from dataclasses import replace

import numpy as np
import pytest

from tessvet.core.curves import LightCurve, stitch
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import overlap
from tessvet.errors import UsageError
from tessvet.transit_search.periodic import can_be_searched, search
from tessvet.transit_search.settings import DEFAULT_THRESHOLD, SearchSettings
from tests.curves import PLANET, dip, planet_curve

NOISE = 5e-4


def quiet(sector=1, minutes=2):
    return planet_curve(depth=0, noise=NOISE * (2 / minutes) ** 0.5, sector=sector, cadence_days=minutes / 1440)


def plus(curve, change):
    return replace(curve, flux=curve.flux + change)


def with_planet(curve, true, snr):
    shape = dip(curve.time_btjd, true)
    return plus(curve, -snr * NOISE * (2 / 1440 / curve.cadence_days) ** 0.5 * shape / np.linalg.norm(shape))


def periods(curve, **settings):
    return [peak.ephemeris.period_days for peak in search(curve, SearchSettings(**settings))]


@pytest.mark.parametrize("minutes", [1 / 3, 2, 10, 30])
@pytest.mark.parametrize("true", [Ephemeris(0.213, 1325.5, 0.03), PLANET, Ephemeris(16.1, 1329.0, 0.25)])
def test_a_planet_near_the_threshold_is_found_once(true, minutes):
    curve = with_planet(quiet(minutes=minutes), true, 12)
    (peak,) = search(curve)
    assert peak.ephemeris.period_days == pytest.approx(true.period_days, rel=0.003)
    assert overlap(peak.ephemeris, true, curve.time_btjd) > 0.7
    assert 8 < peak.mes < 14.5


@pytest.mark.parametrize("depth", [0.003, 0.03, 0.4])
def test_a_deep_transit_is_found_once_with_its_duration(depth):
    (peak,) = search(planet_curve(depth=depth))
    assert peak.ephemeris.period_days == pytest.approx(PLANET.period_days, abs=0.002)
    assert peak.ephemeris.duration_days == pytest.approx(PLANET.duration_days, rel=0.25)


@pytest.mark.parametrize("snr", [20, 50, 100, 300])
@pytest.mark.parametrize("true", [Ephemeris(0.3, 1326, 0.04), Ephemeris(1.5, 1326, 0.17)])
def test_a_short_period_is_not_taken_out_as_a_pulsation(true, snr):
    (peak,) = search(with_planet(quiet(), true, snr))
    assert peak.ephemeris.period_days == pytest.approx(true.period_days, rel=0.002)
    assert peak.ephemeris.duration_days == pytest.approx(true.duration_days, rel=0.3)


def test_eight_planets_are_found_and_no_more():
    true = [1.313, 2.171, 3.077, 4.391, 5.923, 7.411, 9.137, 10.73, 11.91]
    curve = stitch([quiet(1), quiet(2)])
    for number, period_days in enumerate(true):
        curve = with_planet(curve, Ephemeris(period_days, 1326 + 0.37 * number, 0.04 + 0.006 * number), 40 - 2 * number)
    found = periods(curve)
    assert len({round(period_days, 1) for period_days in found}) == len(found) == 8
    assert all(np.isclose(period_days, true, rtol=0.002).any() for period_days in found)


def test_a_binary_gets_its_whole_period_for_both_eclipses():
    curve = planet_curve(Ephemeris(2.9, 1326.0, 0.12), depth=0.02)
    assert periods(plus(curve, -0.014 * dip(curve.time_btjd, Ephemeris(2.9, 1327.45, 0.12)))) == pytest.approx(
        [2.9, 2.9], abs=0.003
    )


def test_one_transit_is_a_single_event_with_no_period():
    (peak,) = search(planet_curve(Ephemeris(100, 1330, 0.2)))
    assert peak.is_single
    assert peak.ephemeris.epoch_btjd == pytest.approx(1330, abs=0.02)
    assert peak.row(7, 1).period_days is None


@pytest.mark.parametrize("true", [Ephemeris(36.5, 1330.1, 0.2), Ephemeris(730.0, 1330.1, 0.4)])
def test_two_lone_transits_list_the_periods_that_the_data_allow(true):
    curve = stitch([planet_curve(true, depth=0.002, sector=sector) for sector in (1, 27)])
    curve = curve.where(lambda time_btjd: time_btjd < 2062)
    (peak,) = search(curve)
    listed = np.array(peak.allowed_periods_days)
    assert listed[0] == pytest.approx(730, abs=0.05)
    assert peak.ephemeris.period_days == listed[-1]
    for orbits in range(1, 100):
        others = 1330.1 + 730 / orbits * np.arange(-2, orbits + 3)
        others = others[(np.abs(others - 1330.1) > 1) & (np.abs(others - 2060.1) > 1)]
        cadences = np.count_nonzero(np.abs(curve.time_btjd[:, None] - others) < 0.4, axis=0).max()
        if not 0 < cadences < 570:  # a transit at the edge of the data may go either way
            assert np.isclose(listed, 730 / orbits, rtol=1e-3).any() == (cadences == 0), orbits


def test_sectors_years_apart_and_of_mixed_cadence_add_up():
    true = Ephemeris(4.7123, 1327.0, 0.11)
    parts = [with_planet(quiet(sector, minutes), true, 5) for sector, minutes in ((1, 30), (28, 10), (29, 2), (68, 2))]
    assert sum(bool(periods(part)) for part in parts) <= 1
    assert periods(stitch(parts)) == pytest.approx([4.7123], rel=0.003)


@pytest.mark.parametrize("rotation_days", [0.11, 0.43, 1.7, 6.0])
def test_rotation_neither_fires_nor_hides_a_planet(rotation_days):
    turns = 2 * np.pi * quiet().time_btjd / rotation_days
    spotted = plus(quiet(), 0.01 * np.sin(turns) + 0.002 * np.sin(2 * turns + 1))
    assert periods(spotted) == []
    assert periods(with_planet(spotted, PLANET, 30)) == pytest.approx([PLANET.period_days], rel=0.002)


def test_flares_neither_fire_nor_hide_a_planet():
    curve, random = quiet(), np.random.default_rng(5)
    for start_btjd in random.choice(curve.time_btjd, 25):
        since = curve.time_btjd - start_btjd
        curve = plus(curve, (since >= 0) * 10 ** random.uniform(-2.5, -1) * np.exp(-np.abs(since) / 0.015))
    assert periods(curve) == []
    assert periods(with_planet(curve, PLANET, 14)) == pytest.approx([PLANET.period_days], rel=0.002)


def test_ramps_at_gaps_and_steps_do_not_fire():
    curve = quiet()
    days = curve.time_btjd - curve.time_btjd[0]
    ramps = sum(-0.004 * np.exp(-np.abs(days - edge) / 0.15) for edge in (0, 12.6, 13.8, 26))
    assert periods(plus(curve, ramps)) == []
    assert periods(plus(curve, 0.003 * (days > 5) - 0.003 * (days > 19))) == []


def test_red_noise_does_not_fire_but_gives_a_weak_peak_on_request():
    for sector in range(1, 9):
        curve, random = quiet(sector), np.random.default_rng(sector)
        nodes = np.arange(curve.time_btjd[0], curve.time_btjd[-1] + 0.2, 0.08)
        curve = plus(curve, np.interp(curve.time_btjd, nodes, random.normal(0, NOISE, len(nodes))))
        (peak,) = search(curve, keep_weak_peak=True)
        assert 2 < peak.significance < DEFAULT_THRESHOLD
    assert not list(search(curve))


def test_the_range_of_periods_and_the_threshold_choose_the_signals():
    curve = with_planet(with_planet(quiet(), PLANET, 40), Ephemeris(7.7, 1327.4, 0.15), 15)
    assert periods(curve) == pytest.approx([3.217, 7.7], rel=0.003)
    assert periods(curve, min_period_days=5) == pytest.approx([7.7], rel=0.003)  # and not 6.434
    assert periods(curve, max_period_days=5) == pytest.approx([3.217], rel=0.003)
    assert periods(curve, threshold=20) == pytest.approx([3.217], rel=0.003)


@pytest.mark.parametrize(
    "wrong", [{"min_period_days": 0}, {"max_period_days": 0.1}, {"max_period_days": np.inf}, {"threshold": np.nan}]
)
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(UsageError, match="must be"):
        SearchSettings(**wrong)


def test_any_sampling_and_flux_gives_possible_peaks_or_none():
    random = np.random.default_rng(0)
    for trial in range(60):
        count, cadence_days = int(10 ** random.uniform(0, 3.5)), 10 ** random.uniform(-3.5, -0.5)
        steps = cadence_days * random.choice([0, 1, 3, 400], count, p=[0.01, 0.95, 0.038, 0.002])
        flux = [np.zeros(count), 1e-3 * random.standard_cauchy(count), random.integers(-1, 2, count) / 2][trial % 3]
        curve = LightCurve(1, 1400 + steps.cumsum(), flux, cadence_days)
        peaks = list(search(curve, keep_weak_peak=True))
        assert all(peak.ephemeris.is_possible and np.isfinite(peak.mes) for peak in peaks)
        assert can_be_searched(curve) or not peaks
