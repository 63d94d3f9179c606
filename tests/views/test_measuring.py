"""Stars as users bring them: with siblings, spots, flares, timing variations, mixed sectors and poor ephemerides."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tessvet.core.curves import stitch
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.orbits import Conjunction
from tessvet.simulation.signals import Eclipse
from tessvet.views.build import NO_DV, view_rows
from tessvet.views.measuring.detrend import fit_trend
from tessvet.views.measuring.fit import exposed_shape
from tessvet.views.measuring.photometry import Photometry, split_into_parts
from tessvet.views.measuring.siblings import share_an_orbit
from tessvet.views.pairing import Paired
from tessvet.views.recipe import COMPACT_SCALARS, VIEW_RECIPES
from tessvet.views.row import EphemerisSource, Row
from tests.curves import CADENCE_DAYS, DEPTH, PLANET, dip, planet_curve
from tests.views import reference

CURVE, QUIET = planet_curve(), planet_curve(depth=0)
TIME = CURVE.time_btjd


def rows_of(curve, *ephemerides, **changes):
    planned = [replace(Row.of_ephemeris(e, EphemerisSource.CANDIDATES), **changes) for e in ephemerides]
    return view_rows([Paired(row, curve, NO_DV) for row in planned], VIEW_RECIPES["default"], plots=True)


def row_of(curve, ephemeris=PLANET, **changes):
    return rows_of(curve, ephemeris, **changes)[0]


def plus(curve, change):
    return replace(curve, flux=(1 + curve.flux) * (1 + change) - 1)


def later(ephemeris, days):
    return replace(ephemeris, epoch_btjd=ephemeris.epoch_btjd + days)


def scalar(row, name):
    return row.series["scalars"][COMPACT_SCALARS.index(name)]


def test_the_spline_equals_the_plain_reference():
    time = TIME[::3]
    flux, masked = CURVE.flux[::3] + 0.004 * np.sin(time), PLANET.in_transit(time, durations=1.4)
    parts = split_into_parts(time, 3 * CADENCE_DAYS)
    trend = fit_trend(time, np.where(masked, np.nan, flux), parts, duration_days=0.26, cutoffs_durations=(6.0,))
    np.testing.assert_allclose(trend.values, reference.trend(time, flux, masked, 0.26, 6), atol=1e-8)


@settings(max_examples=60)
@given(st.floats(-1.5, 1.5), st.floats(0.01, 0.8), st.floats(0.05, 0.99))
def test_the_exposed_shape_is_the_mean_of_the_sharp_one_and_its_slopes_are_true(time, half, sharpness):
    along = np.minimum(np.abs(time + half * np.linspace(-1, 1, 20_001)), 1)
    mean, *slopes = exposed_shape(time, half, sharpness)
    assert mean == pytest.approx(np.mean(np.minimum((1 - along) / sharpness, 1) * (1 - 0.3 * along**2)), abs=1e-4)
    step = 1e-7
    moved = [(time + step, half, sharpness), (time / (1 + step), half / (1 + step), sharpness)]
    moved.append((time, half, sharpness + step))
    assert slopes == pytest.approx([(exposed_shape(*at)[0] - mean) / step for at in moved], abs=1e-3)


def test_a_sibling_is_no_secondary_and_no_odd_even_difference():
    sibling = Ephemeris(2 * 3.217 * 1.012, 1326.9, 0.14)
    curve = plus(planet_curve(depth=0.0008), -0.004 * dip(TIME, sibling))
    own, other = rows_of(curve, PLANET, sibling)
    assert row_of(curve).secondary_mes > 8
    assert (own.siblings_removed, other.siblings_removed) == (1, 1)
    assert max(own.secondary_mes, own.odd_even_sigma, other.secondary_mes) < 4
    assert (own.depth_ppm, other.depth_ppm) == pytest.approx((800, 4000), rel=0.1)


@pytest.mark.parametrize("listed", [later(PLANET, 1.6085), replace(PLANET, period_days=6.434), PLANET])
def test_a_listed_secondary_or_alias_stays_in_the_light_curve(listed):
    row, _ = rows_of(plus(CURVE, -0.002 * dip(TIME, later(PLANET, 1.6085))), PLANET, listed)
    assert (row.siblings_removed, row.secondary_depth_ppm) == (0, pytest.approx(2000, rel=0.06))


def test_planets_near_a_resonance_do_not_keep_step():
    c, d = Ephemeris(3.69068, 1367.2737, 0.052), Ephemeris(7.45072, 1362.7381, 0.035)
    assert not share_an_orbit(c, d)
    assert share_an_orbit(c, replace(d, period_days=7.3815)) and share_an_orbit(c, later(c, 1.1))


@pytest.mark.parametrize("rotation_days", [0.21, 0.5, 1.4])
def test_fast_rotation_leaves_depth_and_strength(rotation_days):
    angles = 2 * np.pi * TIME / rotation_days
    row = row_of(plus(CURVE, (0.01 + 2e-4 * (TIME - 1338)) * np.sin(angles) + 0.003 * np.sin(2 * angles + 1)))
    assert row.depth_ppm == pytest.approx(1e6 * DEPTH, rel=0.04)
    assert row.mes > 0.5 * row_of(CURVE).mes


def test_flares_in_and_out_of_transit_leave_the_depth():
    random = np.random.default_rng(5)
    since = TIME - np.append(random.uniform(TIME[0], TIME[-1], 25), [1326.73, 1333.2, 1342.82])[:, None]
    flares = random.uniform(0.003, 0.05, 28) @ np.where(since >= 0, np.exp(-np.abs(since) / 0.015), 0)
    row = row_of(plus(CURVE, flares))
    assert row.depth_ppm == pytest.approx(1e6 * DEPTH, rel=0.025)
    assert row.odd_even_sigma < 3


def test_the_end_of_a_deep_eclipse_is_no_flare():
    binary = Ephemeris(0.6, 1326.0, 0.04)
    curve = plus(planet_curve(binary, depth=0.2), -0.01 * np.cos(4 * np.pi * (TIME - 1326) / 0.6))
    assert np.isnan(Photometry.of(curve).flux).mean() < 0.002


@pytest.mark.parametrize("phase", [0.5, 0.31])
def test_an_occultation_survives_a_loose_trend(phase):
    nodes = np.arange(1325, 1353, 0.3)
    restless = np.interp(TIME, nodes, np.random.default_rng(1).normal(0, 1e-3, len(nodes)))
    row = row_of(plus(CURVE, restless - 0.003 * dip(TIME, later(PLANET, phase * PLANET.period_days))))
    assert scalar(row, "log_cutoff") < np.log10(7)
    assert row.secondary_depth_ppm == pytest.approx(3000, rel=0.12)


def test_the_given_duration_does_not_change_the_result():
    curve = plus(CURVE, 0.002 * np.sin(2 * np.pi * TIME / 0.9))
    rows = [row_of(curve, replace(PLANET, duration_days=days)) for days in (0.08, 0.12, 0.14, 0.2)]
    for row in rows[1:]:
        assert (row.mes, row.depth_ppm) == pytest.approx((rows[0].mes, rows[0].depth_ppm), rel=0.02)


def test_each_sector_counts_by_its_own_noise():
    good = planet_curve(depth=0.001)
    poor = planet_curve(depth=0.001, noise=0.01, sector=30, cadence_days=10 / 1440)
    assert row_of(stitch([good, poor])).mes == pytest.approx(row_of(good).mes, rel=0.05)


@pytest.mark.parametrize("cadence_minutes", [1 / 3, 30])
def test_the_exposure_does_not_change_the_shape(cadence_minutes):
    short = Ephemeris(0.4713, 1325.6, 0.04)
    curve = planet_curve(short, cadence_days=1 / 4320).binned(cadence_minutes / 1440)
    row = row_of(curve, short)
    assert (row.status, row.depth_ppm) == ("ok", pytest.approx(1e6 * DEPTH, rel=0.04))
    assert row.duration_hours == pytest.approx(0.96, rel=0.05)


@pytest.mark.parametrize(("ratio", "impact"), [(0.1, 0.3), (0.08, 0.8), (0.25, 1.1)])
def test_impact_and_radius_are_true_within_their_errors(ratio, impact):
    eclipse = Eclipse(Conjunction(1326.75, 8.0, impact, 1), 1, ratio, 1, (0.4, 0.2))
    angles = np.clip(2 * np.pi * PLANET.fold(TIME) / PLANET.period_days, -1, 1)
    loss = eclipse.loss(np.hypot(8 * np.sin(angles), impact * np.cos(angles)))
    row = row_of(plus(QUIET, -loss), replace(PLANET, duration_days=np.ptp(PLANET.fold(TIME)[loss > 0])))
    assert row.impact == pytest.approx(impact, abs=2.5 * row.impact_err)
    assert row.radius_ratio == pytest.approx(ratio, abs=2.5 * row.radius_ratio_err)
    grazes = impact > 1 - ratio
    assert row.grazing_probability == pytest.approx(float(grazes), abs=0.1)
    assert (row.planet_radius_max_rearth > 1.5 * row.planet_radius_rearth) == grazes


def test_timing_variations_are_reported_and_folded_on():
    curve = stitch([planet_curve(sector=sector) for sector in (1, 2, 3)])
    late_days = np.sin(2 * np.pi * PLANET.transit_number(curve.time_btjd) / 9) / 24
    row = row_of(replace(curve, time_btjd=np.sort(curve.time_btjd + late_days), centroids=None))
    assert row.timing_variation_minutes == pytest.approx(60, rel=0.15)
    assert (row.duration_hours, row.depth_ppm) == pytest.approx((3, 1e6 * DEPTH), rel=0.03)
    assert row.suggested_period_days is None
    assert row_of(curve).timing_variation_minutes is None


def test_an_eccentric_binary_at_half_its_period():
    first = Ephemeris(4.0, 1327.0, 0.125)
    row = row_of(plus(QUIET, -0.008 * (dip(TIME, first) + dip(TIME, later(first, 2.1)))), Ephemeris(2, 1327.05, 0.125))
    assert row.odd_even_timing_minutes == pytest.approx(144, rel=0.1)
    assert (row.suggested_period_days, row.timing_variation_minutes) == (pytest.approx(4, rel=1e-3), None)


@pytest.mark.parametrize("factor", [1 / 3, 1 / 2, 1, 2, 3])
def test_the_true_period_is_suggested(factor):
    row = row_of(planet_curve(depth=0.001), replace(PLANET, period_days=factor * PLANET.period_days))
    assert row.suggested_period_days == (None if factor == 1 else pytest.approx(PLANET.period_days, rel=1e-3))


STALE = Ephemeris(3.217 + 0.002, 1326.75 + 200 * 3.217, 0.125)


@pytest.mark.parametrize("period_err_days", [None, 0.001])
def test_a_stale_ephemeris_is_followed_within_its_errors(period_err_days):
    row = row_of(planet_curve(depth=0.001), STALE, period_err_days=period_err_days)
    assert (row.status, row.transit_count, row.depth_ppm) == ("ok", 8, pytest.approx(1000, rel=0.1))
    assert row.ephemeris_shift_hours == pytest.approx(24 * 0.002 * 196.5, rel=0.02)
    assert scalar(row, "from_other_data") == 0


def test_a_period_from_one_sector_is_carried_to_sectors_years_later():
    curve = stitch([planet_curve(depth=0.001, sector=sector) for sector in (1, 28, 62)])
    row = row_of(curve, replace(PLANET, period_days=3.2177))
    assert (row.period_days, row.depth_ppm) == (pytest.approx(3.217, abs=2e-5), pytest.approx(1000, rel=0.1))


@pytest.mark.parametrize(
    ("curve", "period_err_days"), [(QUIET, None), (CURVE, 1e-5)], ids=["none", "beyond the errors"]
)
def test_no_transit_is_a_status_that_shows_only_what_was_given(curve, period_err_days):
    row = row_of(curve, STALE, period_err_days=period_err_days)
    assert (row.status, row.ephemeris, row.depth_ppm, row.impact) == ("no_transit", STALE, None, None)
    assert row.reason.startswith("no transit at this ephemeris")
    assert "scalars" not in row.series and "plot_local_ppm" in row.series


def test_a_wide_look_at_noise_finds_nothing():
    assert {row_of(planet_curve(depth=0, sector=sector), STALE).status for sector in range(1, 21)} == {"no_transit"}


def test_only_an_ephemeris_that_these_data_cannot_have_given_is_from_other_data():
    rows = [row_of(CURVE), row_of(CURVE, later(PLANET, 100 * 3.217)), row_of(CURVE, period_err_days=1e-6)]
    assert [scalar(row, "from_other_data") for row in rows] == [0, 1, 1]
    assert [row.period_days == 3.217 for row in rows] == [False, False, True]


def test_a_single_transit_needs_no_period():
    lone = Ephemeris(500.0, 1333.0, 0.3)
    row = row_of(planet_curve(lone), later(lone, 0.05), period_days=None)
    assert (row.status, row.period_days, row.transit_count) == ("ok", None, 1)
    assert (row.epoch_btjd, row.depth_ppm) == (pytest.approx(1333, abs=0.003), pytest.approx(5000, rel=0.05))
    assert row.min_period_days == pytest.approx(TIME[-1] - 1333, abs=0.3)
    assert (row.secondary_phase, row.equilibrium_temperature_k) == (None, None)
    assert np.isnan(scalar(row, "log_period"))


@pytest.mark.parametrize(("last_sector", "status"), [(1, "ok"), (13, "no_transit")])
def test_a_tce_of_many_sectors_is_not_judged_by_one_that_cannot_show_it(last_sector, status):
    assert row_of(QUIET, ephemeris_source="table", first_sector=1, last_sector=last_sector).status == status
