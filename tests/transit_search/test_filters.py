"""Each filter against SciPy's."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft, ndimage

from tessvet.transit_search import filters


@given(seed=st.integers(0, 999), size=st.integers(1, 60), spare=st.integers(0, 200), digits=st.integers(0, 6))
def test_the_filters_equal_scipys(seed, size, spare, digits):
    values = np.random.default_rng(seed).normal(size=size + spare).round(digits)
    for ends, mode in (("symmetric", "reflect"), ("edge", "nearest")):
        expected = ndimage.median_filter(values, size, mode=mode)
        np.testing.assert_array_equal(filters.running_median(values, size, ends), expected)
    np.testing.assert_allclose(filters.running_mean(values, size), ndimage.uniform_filter1d(values, size), atol=1e-12)
    np.testing.assert_array_equal(filters.running_maximum(values, size), ndimage.maximum_filter1d(values, size))
    np.testing.assert_array_equal(filters.widened(values > 1), ndimage.binary_dilation(values > 1))
    np.testing.assert_array_equal(filters.numbered_runs(values > 0), ndimage.label(values > 0)[0])


def test_a_window_longer_than_the_series():
    assert filters.running_median(np.array([1.0, 5.0, 2.0]), 9, "edge").tolist() == [1, 2, 2]


@given(st.integers(1, 5_000_000))
def test_fast_lengths_equal_scipys(length):
    assert filters.fast_fft_length(length) == fft.next_fast_len(length, real=True)
