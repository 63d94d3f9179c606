import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tessvet.core.orbits import Binary
from tessvet.core.sectors import sector_at
from tessvet.simulation import populations
from tessvet.simulation.signals import covered_share, inject
from tessvet.simulation.stars import draw_star, synthetic_curve
from tests.curves import SUN, planet_curve, sector_times

BINARY = Binary(1, 10.0, 1330.0, 0.2, 0.0, 0.0, 0, 0, 0, 1.0, 0.5, 5772, 4.438)


def target(star=SUN):
    return populations.Target(star, time_btjd=sector_times(), observed_days=25, noise_per_day=2e-5)


@settings(max_examples=25)
@given(st.floats(0.05, 2), st.floats(0, 1), st.floats(0, 0.6), st.floats(0, 0.35))
def test_the_light_hidden_equals_a_sum_over_pixels(ratio, along, linear, quadratic):
    x, y = np.meshgrid(*[np.linspace(-1, 1, 601)] * 2)
    to_limb = 1 - np.sqrt(np.maximum(1 - x**2 - y**2, 0))
    light, distance = (1 - linear * to_limb - quadratic * to_limb**2) * (x**2 + y**2 < 1), along * (1 + ratio)
    expected = light[np.hypot(x - distance, y) < ratio].sum() / light.sum()
    hidden = covered_share(np.array([distance]), ratio, (linear, quadratic))[0]
    assert hidden == pytest.approx(expected, rel=0.02, abs=5e-5)


@given(st.floats(0, 0.7), st.floats(0, 360))
def test_the_secondary_comes_when_keplers_second_law_says(eccentricity, periastron_deg):
    anomalies = math.radians(90 - periastron_deg) + 2 * np.pi * (np.arange(4000) + 0.5) / 4000
    times = (1 + eccentricity * np.cos(anomalies)) ** -2
    _, secondary = replace(BINARY, eccentricity=eccentricity, periastron_deg=periastron_deg).eclipses()
    assert secondary.epoch_btjd == pytest.approx(1330 + 10 * times[:2000].sum() / times.sum(), abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_the_truth_row_describes_the_light_that_is_injected(seed):
    random = np.random.default_rng(seed)
    star = draw_star(random)
    planets, binary = populations.draw_planets(random, target(star)), populations.draw_binary(random, target(star))
    dips = [(system, system.body.transit, system.body.depth_ppm) for system in planets]
    dips.append((binary, binary.body.eclipses()[0], binary.body.primary_depth_ppm))
    for system, ephemeris, depth_ppm in dips:
        durations = np.linspace(-0.7, 0.7, 141)
        bare = replace(system, reflection=0, ellipsoidal=0, dilution=1)
        change = bare.flux_change(
            ephemeris.epoch_btjd + 3 * ephemeris.period_days + durations * ephemeris.duration_days
        )
        assert -1e6 * change[70] == pytest.approx(depth_ppm, rel=1e-3)
        assert np.ptp(durations[change < 0]) == pytest.approx(1, abs=0.06)


def test_a_background_binary_pushes_the_centroid_away_from_itself():
    quiet = planet_curve(depth=0, noise=0)
    system = populations.draw_background_binary(np.random.default_rng(0), target(replace(SUN, ra_deg=10, dec_deg=0)))
    curve = inject(quiet, system)
    deepest = np.argmin(curve.flux)
    shift_pix = np.array([curve.centroids.column_pix[deepest], curve.centroids.row_pix[deepest]])
    source_pix = np.array([system.body.ra_deg - 10, system.body.dec_deg]) * 3600 / 21
    assert curve.flux[deepest] < -1e-4
    np.testing.assert_allclose(shift_pix, curve.flux[deepest] * source_pix, rtol=1e-6)


@pytest.mark.parametrize("sector", [1, 14, 70, 99, 120, 240])
def test_a_synthetic_sector_lies_at_the_missions_dates(sector):
    time_btjd = synthetic_curve(np.random.default_rng(0), 1, sector).time_btjd
    assert sector_at(time_btjd[0]) == sector_at(np.median(time_btjd)) == sector
