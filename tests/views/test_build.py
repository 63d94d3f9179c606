import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tessvet.core.curves import LightCurve, Star
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.tables import rows_to_table
from tessvet.views.build import view_row
from tessvet.views.measuring.folded import fold_flux
from tessvet.views.recipe import COMPACT_SCALARS, VIEW_RECIPES
from tessvet.views.row import COLUMN_NAMES, Row
from tessvet.views.table import PLAN_FIELDS, views_schema
from tests.curves import DEPTH, PLANET, dip, planet_curve
from tests.views import reference

DEFAULT = VIEW_RECIPES["default"]
CURVE = planet_curve()
each_recipe = pytest.mark.parametrize("recipe", [DEFAULT, VIEW_RECIPES["paper"]], ids=lambda recipe: recipe.kind)


def row_of(curve, ephemeris=PLANET, recipe=DEFAULT, **planned):
    row = replace(Row.of_ephemeris(ephemeris, "table"), **planned)
    return view_row(row, curve, recipe, plots=True).columns()


def with_dip(curve, ephemeris, depth):
    return replace(curve, flux=curve.flux - depth * dip(curve.time_btjd, ephemeris))


def floor(view):
    return view[len(view) // 2 - 1 : len(view) // 2 + 2].mean()


def test_a_plain_planet():
    row = row_of(CURVE)
    assert (row["status"], row["ephemeris_source"], row["transit_count"]) == ("ok", "fit", 8)
    assert row["planet_radius_rearth"] == pytest.approx(109.1 * math.sqrt(DEPTH / 1.1), rel=0.03)
    assert row["equilibrium_temperature_k"] == pytest.approx(1232, rel=0.01)
    assert max(row["odd_even_sigma"], row["secondary_mes"], row["centroid_offset_sigma"]) < 3.5
    assert all(len(row[name]) == DEFAULT.bins(name) for name in DEFAULT.views)
    assert np.isfinite(row["scalars"]).all()
    assert floor(row["plot_local_ppm"]) == pytest.approx(floor(row["plot_model_ppm"]), rel=0.03)
    assert len(row["plot_time_btjd"]) <= 1000
    assert (np.diff(row["plot_time_btjd"]) > 0).all()


def test_the_default_views_equal_the_plain_reference():
    given = Ephemeris(3.21713, 1326.7512, 0.251)
    curve = planet_curve(given, cadence_days=4.01 / 1440)
    row, time = row_of(curve, given), curve.time_btjd
    flux = fold_flux(curve, given).flux / (row["depth_ppm"] / 1e6)
    period, epoch, half_width = row["period_days"], row["epoch_btjd"], 2.5 * row["duration_hours"] / 24
    odd = np.round((time - epoch) / period) % 2 == 1

    def local(epoch, values=flux):
        return reference.binned(reference.fold(time, period, epoch), values, half_width, 61)

    def whole(period, statistic):
        return reference.binned(reference.fold(time, period, epoch), flux, period / 2, 201, statistic)

    expected = {"local_flux": local(epoch), "local_opposite": local(epoch + period / 2)}
    expected |= {"global_flux": whole(period, np.median), "global_half": whole(period / 2, np.mean)}
    expected["global_double"] = whole(2 * period, np.mean)
    sets = [local(epoch, np.where(chosen, flux, np.nan)) for chosen in (odd, ~odd)]
    expected["local_odd"], expected["local_even"] = sorted(sets, key=lambda view: abs(view - row["local_odd"]).max())
    for name, view in expected.items():
        np.testing.assert_allclose(row[name], view, atol=1e-6, err_msg=name)


@pytest.mark.parametrize("first", [0, 1])
def test_a_binary_found_at_half_its_period_has_its_deeper_eclipses_as_odd(first):
    every_other = Ephemeris(2 * PLANET.period_days, PLANET.epoch_btjd + first * PLANET.period_days, 0.125)
    row = row_of(with_dip(CURVE, every_other, DEPTH / 2))
    assert row["odd_even_sigma"] > 20
    assert floor(row["local_odd"]) / floor(row["local_even"]) == pytest.approx(1.5, rel=0.08)


def test_an_eccentric_secondary_is_found_at_its_phase():
    row = row_of(with_dip(CURVE, replace(PLANET, epoch_btjd=PLANET.epoch_btjd + 0.37 * PLANET.period_days), 0.001))
    assert row["secondary_phase"] == pytest.approx(0.37, abs=0.01)
    assert row["secondary_mes"] > 15
    assert floor(row["local_secondary"]) == pytest.approx(-0.2, abs=0.05)
    assert floor(row["local_opposite"]) == pytest.approx(0, abs=0.03)


def test_a_source_two_pixels_away():
    row = row_of(planet_curve(offset_pix=2.0))
    assert row["centroid_offset_arcsec"] == pytest.approx(42, rel=0.03)
    assert floor(row["local_centroid"]) == pytest.approx(-2, rel=0.05)


def test_the_share_of_transits_with_a_momentum_dump():
    dumps_btjd = PLANET.epoch_btjd + PLANET.period_days * np.array([0, 1, 2.5])
    assert row_of(replace(CURVE, dumps_btjd=dumps_btjd))["momentum_dump_fraction"] == pytest.approx(2 / 8, abs=0.01)


@each_recipe
def test_no_stellar_radius_or_temperature(recipe):
    row, complete = row_of(replace(CURVE, star=Star()), recipe=recipe), row_of(CURVE, recipe=recipe)
    assert math.isnan(row["planet_radius_rearth"])
    assert (row["status"], row["radius_ratio"]) == ("ok", complete["radius_ratio"])
    np.testing.assert_array_equal(row["local_flux"], complete["local_flux"])
    known = ~np.isnan(row["scalars"])
    np.testing.assert_array_equal(row["scalars"][known], complete["scalars"][known])
    assert np.count_nonzero(~known) == (4 if recipe is DEFAULT else 8)


@each_recipe
def test_five_durations_longer_than_the_period_do_not_wrap_round(recipe):
    ephemeris = Ephemeris(0.4137, 1325.5, 0.12)
    row = row_of(planet_curve(ephemeris), ephemeris, recipe)
    assert row["plot_half_width_hours"] == pytest.approx(12 * 0.4137, rel=1e-3)
    assert floor(row["local_flux"]) == pytest.approx(-1, abs=0.05)
    assert np.abs(row["local_flux"][[0, -1]]).max() < 0.05


@each_recipe
def test_two_transits_with_one_in_a_gap(recipe):
    ephemeris = Ephemeris(10.0, 1338.5, 0.2)
    row = row_of(planet_curve(ephemeris).without(1345, 1360), ephemeris, recipe)
    assert (row["status"], row["transit_count"], row["period_days"]) == ("ok", 1, 10)
    assert "period_err_days" not in row and not row.get("odd_even_sigma", math.nan) >= 0
    assert row["epoch_btjd"] == pytest.approx(1328.5, abs=0.002)
    assert floor(row["local_flux"]) == pytest.approx(-1, abs=0.1)


@each_recipe
def test_gaps_are_a_status_with_a_reason(recipe):
    half_seen = CURVE.where(lambda time: (PLANET.fold(time) < 0) | (PLANET.fold(time) > 0.5))
    row = row_of(half_seen, recipe=recipe)
    assert (row["status"], row["empty_local_fraction"]) == ("gaps", pytest.approx(0.5, abs=0.02))
    assert np.isfinite(row["local_flux"]).all()
    unseen = row_of(CURVE.where(lambda time: ~PLANET.in_transit(time, durations=3)), recipe=recipe)
    assert (unseen["status"], "local_flux" in unseen) == ("no_data", False)
    assert row_of(CURVE, replace(PLANET, period_days=0), recipe)["status"] == "no_data"


@each_recipe
def test_an_ephemeris_with_no_dip_is_kept_and_its_noise_is_not_blown_up(recipe):
    row = row_of(planet_curve(depth=0), recipe=recipe)
    assert (row["fit_converged"], row["ephemeris_source"], row["period_days"]) == (False, "table", 3.217)
    assert abs(row["mes"]) < 4
    assert row.keys().isdisjoint(["depth_ppm", "impact", "planet_radius_rearth", "fit_epoch_btjd", "epoch_err_days"])
    assert np.abs(row["local_flux"]).max() < 10


def test_flux_with_no_zero_point_takes_the_given_depth_or_has_none():
    curve = replace(CURVE, flux=3 * CURVE.flux, depth_is_known=False)
    depth_index = COMPACT_SCALARS.index("log_depth")
    assert row_of(curve, depth_ppm=5000.0)["scalars"][depth_index] == pytest.approx(math.log10(DEPTH))
    row = row_of(curve)
    assert math.isnan(row["depth_ppm"]) and math.isnan(row["scalars"][depth_index])
    assert floor(row["local_flux"]) == pytest.approx(-1, abs=0.03)


@pytest.mark.filterwarnings("error")
@settings(max_examples=250)
@given(
    seed=st.integers(0, 999),
    cadences=st.sampled_from([20, 25, 100, 2000]),
    cadence_days=st.sampled_from([2 / 1440, 30 / 1440, 1.0]),
    shape=st.sampled_from(["noise", "step", "spike", "total eclipse", "wild"]),
    log_period=st.floats(-2, 5),
    log_duty_cycle=st.floats(-6, 0.5),
    recipe=st.sampled_from([DEFAULT, VIEW_RECIPES["paper"]]),
)
def test_any_curve_and_ephemeris_give_finite_views_or_a_reason(
    seed, cadences, cadence_days, shape, log_period, log_duty_cycle, recipe
):
    random = np.random.default_rng(seed)
    time_btjd = 1325 + cadence_days * np.sort(random.choice(2 * cadences, cadences, replace=False))
    ephemeris = Ephemeris(10**log_period, random.choice(time_btjd), 10 ** (log_period + log_duty_cycle))
    flux = {
        "noise": random.normal(0, 1e-3, cadences),
        "step": 0.1 * (time_btjd > ephemeris.epoch_btjd),
        "spike": -0.5 * (time_btjd == ephemeris.epoch_btjd),
        "total eclipse": -1.2 * ephemeris.in_transit(time_btjd) + random.normal(0, 1e-3, cadences),
        "wild": random.standard_cauchy(cadences),
    }[shape]
    centroids = replace(CURVE.centroids, time_btjd=time_btjd, column_pix=flux, row_pix=random.permutation(flux))
    row = row_of(LightCurve(1, time_btjd, flux, cadence_days, centroids=centroids, star=CURVE.star), ephemeris, recipe)
    (stored,) = rows_to_table([row], views_schema(recipe, plots=True)).to_pylist()
    if stored["status"] == "no_data":
        assert stored["reason"]
    else:
        assert all(np.isfinite(stored[name]).all() for name in recipe.views)
        assert not np.isinf(stored["scalars"]).any()
        assert stored["period_days"] > 0 and stored["duration_hours"] > 0


def test_a_row_has_the_columns_of_the_stored_table():
    assert sorted(COLUMN_NAMES) == sorted(field.name for field in PLAN_FIELDS)
