from dataclasses import replace

import numpy as np
import pytest

from tessvet.simulation.hosts import disguise, mask_known, shuffle_segments
from tests.curves import PLANET, planet_curve

HOST = planet_curve(offset_pix=1.0, noise=1e-4)


def test_a_known_planet_is_masked_in_flux_and_centroid():
    masked = mask_known(HOST, [PLANET])
    assert max(np.abs(masked.flux).max(), np.abs(masked.centroids.column_pix).max()) < 6e-4
    assert len(masked.flux) / len(HOST.flux) == pytest.approx(0.93, abs=0.01)
    assert mask_known(HOST, [replace(PLANET, duration_days=1)]) is None


def test_shuffling_keeps_each_cadence_with_its_centroid():
    shuffled = [shuffle_segments(np.random.default_rng(seed), HOST) for seed in range(6)]
    for curve in shuffled:
        assert np.diff(curve.time_btjd).min() == pytest.approx(HOST.cadence_days)
        np.testing.assert_array_equal(curve.centroids.time_btjd, curve.time_btjd)
        pairs = [sorted(zip(c.flux, c.centroids.row_pix, strict=True)) for c in (curve, HOST)]
        assert pairs[0] == pairs[1]
    assert len({curve.flux[0] for curve in shuffled}) > 2


def test_some_disguises_are_inverted_and_all_have_a_whole_star():
    curves = [disguise(np.random.default_rng(seed), HOST) for seed in range(40)]
    assert 5 < sum(np.mean(curve.flux) > 0 for curve in curves) < 25
    assert all({"teff_k", "star_radius_rsun", "logg", "ra_deg"} <= curve.star.known().keys() for curve in curves)
