from dataclasses import replace

import numpy as np
import pytest

from tessvet.core.constants import THRESHOLD_MES
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import overlap
from tessvet.simulation.stars import red_noise
from tessvet.transit_search.periodic import search
from tests.curves import PLANET, dip, planet_curve


@pytest.mark.parametrize("true", [Ephemeris(0.613, 1325.5, 0.04), PLANET, Ephemeris(16.1, 1329.0, 0.25)])
def test_a_planet_near_the_threshold_is_found_once(true):
    depth = 18 * 5e-4 / np.linalg.norm(dip(planet_curve().time_btjd, true))
    curve = planet_curve(true, depth=depth)
    (peak,) = search(curve)
    assert overlap(peak.ephemeris, true, curve.time_btjd) > 0.8
    assert THRESHOLD_MES < peak.mes < 18


def test_a_second_planet_is_found_once_the_first_is_masked():
    second, curve = Ephemeris(5.31, 1327.4, 0.15), planet_curve()
    peaks = list(search(replace(curve, flux=curve.flux - 0.001 * dip(curve.time_btjd, second))))
    assert [peak.ephemeris.period_days for peak in peaks] == pytest.approx([3.217, 5.31], abs=0.003)


def test_a_tce_needs_data_in_two_transits():
    curve = planet_curve(Ephemeris(100, 1330, 0.2))
    (peak,) = search(curve)
    in_transit = peak.ephemeris.in_transit(curve.time_btjd)
    assert len(set(peak.ephemeris.transit_number(curve.time_btjd[in_transit]))) >= 2
    assert peak.mes < 12  # the one real transit is at 100 sigma


def test_red_noise_does_not_fire_but_gives_a_weak_peak_on_request():
    for sector in range(1, 9):
        curve = planet_curve(depth=0, sector=sector)
        curve = replace(curve, flux=curve.flux + red_noise(np.random.default_rng(sector), curve.time_btjd, 5e-4, 0.08))
        (peak,) = search(curve, keep_weak_peak=True)
        assert 3 < peak.mes < THRESHOLD_MES
    assert not list(search(curve))
