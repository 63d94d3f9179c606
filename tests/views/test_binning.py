import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.views.measuring.binning import median_bins, median_in_place, moment_bins
from tessvet.views.measuring.folded import fold_on, remove_outliers
from tests.curves import PLANET, planet_curve
from tests.views import reference


@given(st.lists(st.floats(-1e6, 1e6) | st.sampled_from([0.0, 1.0]), min_size=1, max_size=60))
def test_median_with_ties(values):
    assert median_in_place(np.array(values)) == np.median(values)


def test_bins_by_hand():
    phase_days = np.array([-1.0, -0.9, -0.6, 0.0, 0.1, 0.2, 0.5, 1.0, -1.01])
    values = np.array([1, 9, 2, 4, np.nan, 6, 7, 100, 100])
    np.testing.assert_array_equal(median_bins(phase_days, values, 1.0, 4), [2, np.nan, 5, 7])


@given(st.integers(0, 400), st.integers(1, 30), st.floats(0.05, 2), st.booleans())
def test_bins_equal_the_reference(size, bin_count, half_width_days, in_order):
    phase_days, values = np.random.default_rng(size).normal(size=(2, size))
    values[::7] = np.nan
    arguments = (np.sort(phase_days) if in_order else phase_days, values, half_width_days, bin_count)
    np.testing.assert_array_equal(median_bins(*arguments), reference.binned(*arguments))
    expected = [reference.binned(*arguments, statistic) for statistic in (len, np.sum, lambda group: group @ group)]
    np.testing.assert_allclose(moment_bins(*arguments), np.nan_to_num(expected), atol=1e-12)


@pytest.mark.parametrize("cadence_minutes", [2, 30, 150])
def test_spikes_go_and_a_deep_short_transit_stays(cadence_minutes):
    curve = planet_curve(depth=0.03, noise=2e-4, cadence_days=cadence_minutes / 1440)
    flux, in_transit = curve.flux.copy(), PLANET.in_transit(curve.time_btjd)
    spikes = np.flatnonzero(~PLANET.in_transit(curve.time_btjd, durations=8))[[0, 50, 100, -1]]
    flux[spikes] += [0.01, -0.01, 0.01, -0.01]
    removed = np.isnan(remove_outliers(flux, fold_on(curve.time_btjd, PLANET), PLANET))
    assert removed[spikes].all()
    assert removed[in_transit].mean() < 0.01
    assert removed.mean() < 0.03
