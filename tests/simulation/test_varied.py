from dataclasses import replace

import numpy as np
import pytest

from tessvet.simulation import populations
from tessvet.simulation.observing import flattened, observe
from tessvet.simulation.signals import inject
from tessvet.views.measuring.photometry import split_into_parts
from tests.curves import PLANET, planet_curve

HOST = planet_curve(depth=0)


def test_stars_are_observed_at_every_cadence_and_over_years():
    curves = [observe(np.random.default_rng(seed), lambda: HOST) for seed in range(300)]
    parts = [part for curve in curves for part in split_into_parts(curve.time_btjd, curve.cadence_days)]
    assert {round(86_400 * part.cadence_days, -1) for part in parts} == {20, 120, 600, 1800}
    assert all((np.diff(curve.time_btjd) > 0).all() for curve in curves)
    assert max(len(curve.sectors) for curve in curves) > 13
    assert {curve.centroids is None for curve in curves} == {True, False}


def test_an_injection_at_a_long_cadence_is_the_mean_of_that_at_a_short_one():
    quiet = planet_curve(depth=0, noise=0)
    system = populations.draw_binary(np.random.default_rng(1), populations.Target.of(HOST))
    binned_after, binned_first = inject(quiet, system).binned(1 / 48), inject(quiet.binned(1 / 48), system)
    depth = -binned_after.flux.min()
    assert depth > 0.01
    assert np.percentile(np.abs(binned_after.flux - binned_first.flux), 99.5) < 0.005 * depth


def test_transits_come_late_by_the_drawn_sinusoid():
    (system, *_) = populations.draw_planets(np.random.default_rng(0), populations.Target.of(HOST))
    system = replace(system, reflection=0, ellipsoidal=0, timing_variation_days=(0.02, 60.0))
    days = np.linspace(-0.3, 0.3, 3001)
    late_days = np.average(days, weights=system.flux_change(system.body.epoch_btjd + days))
    assert late_days == pytest.approx(0.02 * np.sin(2 * np.pi * system.body.epoch_btjd / 60), abs=1e-3)


def test_flattening_takes_out_spots_and_some_of_the_transit():
    curve = planet_curve(depth=0.001)
    flat = flattened(np.random.default_rng(3), replace(curve, flux=curve.flux + 0.01 * np.sin(curve.time_btjd)))
    assert flat.flux.std() < 6e-4
    assert 3e-4 < -flat.flux[PLANET.in_transit(flat.time_btjd, durations=0.6)].mean() < 9e-4
