"""Fill values, changes of scale and units."""

import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.core.ephemeris import Ephemeris
from tessvet.errors import InputError
from tessvet.spoc.lightcurve import read_csv_curve
from tessvet.spoc.photometry.clean import Photometry, make_light_curve
from tessvet.spoc.photometry.sectors import curve_by_sector
from tessvet.spoc.tables.units import FluxUnit
from tests.curves import DEPTH, LEVEL_E_PER_S, TIC_ID, csv_bytes, dip, planet_curve

CURVE = planet_curve(cadence_days=10 / 1440)
TIME, COUNT = CURVE.time_btjd, len(CURVE.flux)
FORMS = {
    FluxUnit.UNSTATED: 1 + CURVE.flux,
    FluxUnit.ELECTRONS_PER_SECOND: LEVEL_E_PER_S * (1 + CURVE.flux),
    FluxUnit.MAGNITUDE: 10.3 - 2.5 * np.log10(1 + CURVE.flux),
}


def made(flux, time=TIME, **stated):
    source = Photometry(
        name="x", tic_id=TIC_ID, time=time, flux=flux, column=lambda _: None, flux_source="user", **stated
    )
    return make_light_curve(source)


def depth(curve):
    return -np.polyfit(dip(curve.time_btjd), curve.flux, 1)[0]


@given(
    unit=st.sampled_from(list(FORMS)),
    fills=st.lists(st.sampled_from([0, -1, -99, -999, -9999.0, 99.99, 1e20, -32768]), min_size=1, max_size=2),
    share=st.sampled_from([0.0005, 0.01, 0.3]),
    seed=st.integers(0, 99),
)
def test_fill_values_are_dropped_and_nothing_else(unit, fills, share, seed):
    random = np.random.default_rng(seed)
    filled = random.random(COUNT) < share
    curve = made(np.where(filled, random.choice(fills, COUNT), FORMS[unit]), unit=unit)
    np.testing.assert_array_equal(curve.time_btjd, TIME[~filled])
    np.testing.assert_allclose(curve.flux, CURVE.flux[~filled], atol=2e-4)


@pytest.mark.parametrize(
    ("value", "rows"),
    [
        (1.0, slice(200, 230)),
        (0.0, slice(0, COUNT * 2 // 3)),
        (-999 / 15_000, slice(210, 211)),
        (0.8123, slice(0, None, 99)),
    ],
    ids=["a gap filled with the median", "mostly zeros", "-999 after normalising", "any value that repeats"],
)
def test_fills_that_are_not_round_or_not_rare(value, rows):
    flux = 1 + CURVE.flux
    flux[rows] = value
    np.testing.assert_array_equal(made(flux).time_btjd, np.delete(TIME, rows))


@pytest.mark.parametrize(
    "flux",
    [
        np.round(1 + CURVE.flux, 3),
        np.round(1 + CURVE.flux, 4) - 0.9 * dip(TIME),
        1 + CURVE.flux - 0.6 * Ephemeris(9, 1330, 0.9).in_transit(TIME),
        1 + CURVE.flux + 0.4 * (-TIME / 0.6 % 1),
        1 + CURVE.flux + 5 * (TIME > 1333) * np.exp(-np.abs(TIME - 1333) / 0.05),
        1 + CURVE.flux + 0.3 * (TIME > 1338.5),
        1 - DEPTH * dip(TIME),
    ],
    ids=[
        "rounded",
        "deep eclipses",
        "long total eclipses",
        "a pulsator",
        "a flare",
        "a step in the background",
        "a model",
    ],
)
def test_what_stars_do_is_left_as_it_is(flux):
    curve = made(flux)
    assert len(curve.flux) == COUNT
    assert np.ptp((1 + curve.flux) / flux) < 1e-9


@given(factor=st.sampled_from([1e-4, 0.01, 0.5, 1.5, 100, 15_000]), start=st.floats(1329, 1347))
def test_a_change_of_scale_within_a_sector(factor, start):
    curve = made((1 + CURVE.flux) * np.where(start < TIME, factor, 1))
    assert curve.depth_is_known
    np.testing.assert_allclose(curve.flux, CURVE.flux, atol=2e-4)


def test_a_short_stretch_on_another_scale_is_kept_if_steady_and_else_dropped():
    short = (TIME > 1331) & (TIME < 1332)
    np.testing.assert_allclose(made((1 + CURVE.flux) * np.where(short, 1e4, 1)).flux, CURVE.flux, atol=2e-4)
    glare = made(1 + CURVE.flux + short * 900 * (1332.1 - TIME))
    np.testing.assert_allclose(glare.flux, CURVE.flux[~short], atol=2e-4)


def test_flux_in_ppm_about_zero_pasted_to_normalised_flux_takes_its_scale():
    curve = made(np.where(TIME > 1338.5, 1e6 * CURVE.flux, 1 + CURVE.flux))
    assert not curve.depth_is_known
    assert depth(curve) == pytest.approx(DEPTH, rel=0.07)


def test_each_sector_of_a_file_has_its_own_scale_and_cadence():
    parts = [planet_curve(sector=1), planet_curve(sector=2, cadence_days=30 / 1440), planet_curve(sector=14)]
    flux = np.concatenate([level * (1 + part.flux) for level, part in zip((1, 15_000, 1.04), parts, strict=True)])
    curve = made(flux, np.concatenate([part.time_btjd for part in parts]), sector=14)
    assert curve.sectors == (1, 2, 14)
    for found, part in zip(curve_by_sector(curve), parts, strict=True):
        assert (found.sectors, found.cadence_days) == (part.sectors, pytest.approx(part.cadence_days))
        np.testing.assert_allclose(found.flux, part.flux, atol=2e-4)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("flux (%)", 100 * CURVE.flux),
        ("Relative flux [per cent]", 100 * (1 + CURVE.flux)),
        ("flux_ppt", 1e3 * CURVE.flux),
        ("flux_fraction", CURVE.flux),
        ("flux (e-/s)", FORMS[FluxUnit.ELECTRONS_PER_SECOND]),
        ("mag", FORMS[FluxUnit.MAGNITUDE]),
        ("mmag", -2500 * np.log10(1 + CURVE.flux)),
    ],
)
def test_a_unit_in_the_columns_name_is_used(name, values):
    curve = read_csv_curve(csv_bytes({"time": TIME, name: values}), "x.csv", TIC_ID)
    assert curve.depth_is_known
    np.testing.assert_allclose(curve.flux, CURVE.flux, atol=1e-4)


@pytest.mark.parametrize("factor", [10, 100, 1e3, 1e6])
def test_flux_about_zero_that_may_be_in_per_cent_has_no_depth(factor):
    assert not made(factor * CURVE.flux).depth_is_known


def test_a_zero_of_time_in_the_columns_name_is_used():
    curve = read_csv_curve(csv_bytes({"BJD - 2450000": TIME + 7000, "flux": 1 + CURVE.flux}), "x.csv", TIC_ID)
    np.testing.assert_allclose(curve.time_btjd, TIME, atol=1e-8, rtol=0)


def test_times_at_which_the_stated_sector_cannot_lie():
    with pytest.raises(InputError, match="is of sector 1, which cannot lie at BTJD 3492 to 3518"):
        made(1 + CURVE.flux, TIME + 2167, sector=1)
    assert made(1 + CURVE.flux, TIME + 2167, sector=1, simulated=True).sectors == (1,)


@pytest.mark.parametrize("shift_days", [-200, 6500])
def test_times_at_which_no_sector_lies(shift_days):
    with pytest.raises(InputError, match="when TESS did not observe"):
        made(1 + CURVE.flux, TIME + shift_days)


@given(
    pieces=st.lists(
        st.tuples(
            st.integers(1, 400),
            st.sampled_from([0, 0.2, 5, 40]),
            st.sampled_from([0, 1, -1, 1e-9, 15_000, -999, 1e29]),
            st.sampled_from([0, 1e-3, 1, 1e6]),
        ),
        min_size=1,
        max_size=5,
    ),
    unit=st.sampled_from(FluxUnit),
)
def test_any_patchwork_of_flux_gives_a_finite_curve_or_a_message(pieces, unit):
    random = np.random.default_rng(0)
    time = 1326 + np.cumsum(np.concatenate([np.r_[gap + 0.02, np.full(count - 1, 0.02)] for count, gap, *_ in pieces]))
    flux = np.concatenate([random.normal(level, noise, count) for count, _, level, noise in pieces])
    with contextlib.suppress(InputError):
        curve = made(flux, time, unit=unit)
        assert np.isfinite(curve.flux).all() and (np.diff(curve.time_btjd) > 0).all()


def test_a_long_sector_is_one_sector():
    time = np.linspace(3934, 3988, COUNT)
    assert made(1 + CURVE.flux, time, sector=97).sectors == made(1 + CURVE.flux, time).sectors == (97,)
