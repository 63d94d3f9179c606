from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tessvet.core.ephemeris import Ephemeris
from tessvet.views.measuring import measure
from tessvet.views.measuring.folded import fold_flux
from tests.curves import DEPTH, PLANET, planet_curve


@settings(max_examples=30)
@given(st.floats(1, 9), st.floats(0.06, 0.2), st.floats(-0.2, 0.2), st.floats(-0.2, 0.2), st.floats(0.7, 1.4))
def test_a_rough_ephemeris_is_refined_to_the_truth(period_days, duration_days, shift, drift, stretch):
    true = Ephemeris(period_days, 1326.0, duration_days)
    rough_period_days = period_days * (1 + drift * duration_days / 26)
    rough = Ephemeris(rough_period_days, 1326.0 + shift * duration_days, stretch * duration_days)
    fit = fold_flux(planet_curve(true), rough).fit
    assert abs(true.fold(fit.ephemeris.epoch_btjd)) < 4 * fit.epoch_err_days < 0.004
    assert fit.ephemeris.period_days == pytest.approx(period_days, abs=4 * fit.period_err_days)
    assert fit.ephemeris.duration_days == pytest.approx(duration_days, rel=0.05)
    assert fit.depth == pytest.approx(DEPTH, rel=0.05)


def test_errors_describe_the_scatter_of_repeated_fits():
    fits = [fold_flux(planet_curve(depth=0.002, sector=sector), PLANET).fit for sector in range(1, 81)]
    misses = [
        [(fit.depth - 0.002) / fit.depth_err, PLANET.fold(fit.ephemeris.epoch_btjd) / fit.epoch_err_days]
        for fit in fits
    ]
    assert np.abs(np.mean(misses, axis=0)).max() < 0.4
    np.testing.assert_allclose(np.std(misses, axis=0), 1, atol=0.3)


@pytest.mark.parametrize("rotation_days", [1.3, 5.0])
def test_detrending_keeps_the_depth_under_spots_four_times_as_large(rotation_days):
    curve = planet_curve()
    spots = 1 + 0.02 * np.sin(2 * np.pi * curve.time_btjd / rotation_days)
    folded = fold_flux(replace(curve, flux=(1 + curve.flux) * spots - 1), PLANET)
    assert folded.fit.depth == pytest.approx(DEPTH, rel=0.05)
    assert np.nanstd(folded.flux[np.abs(folded.phase_days) > 0.1]) < 6e-4


def test_red_noise_lowers_the_mes():
    white = planet_curve()
    nodes_btjd = np.arange(1325, 1353, 0.08)
    red = np.interp(white.time_btjd, nodes_btjd, np.random.default_rng(0).normal(0, 5e-4, len(nodes_btjd)))
    mes = [measure.single_transits(fold_flux(c, PLANET)).mes for c in (white, replace(white, flux=white.flux + red))]
    assert 150 < mes[0] < np.linalg.norm(planet_curve(noise=0).flux) / 5e-4
    assert mes[1] < mes[0] / 4
