from dataclasses import replace

import numpy as np
import pytest

from tessvet.core.ephemeris import Ephemeris
from tessvet.views.build import view_row, view_rows
from tessvet.views.pairing import Paired
from tessvet.views.parameters import DvResults
from tessvet.views.recipe import VIEW_RECIPES
from tessvet.views.row import Row
from tests.curves import DEPTH, PLANET, dip, planet_curve

CURVE = planet_curve()


def plots_of(curve, **planned):
    row = replace(Row.of_ephemeris(PLANET, "table"), **planned)
    return view_row(row, curve, VIEW_RECIPES["default"], plots=True).columns()


def with_dip(phase, depth, orbits=1):
    epoch_btjd = PLANET.epoch_btjd + phase * PLANET.period_days
    extra = Ephemeris(orbits * PLANET.period_days, epoch_btjd, PLANET.duration_days)
    return replace(CURVE, flux=CURVE.flux - depth * dip(CURVE.time_btjd, extra))


def floor(series):
    return series[28:33].mean()


def test_the_secondarys_plot_shows_the_event_of_its_flag_and_a_stronger_dip_gets_its_own():
    flagged = {"secondary_mes": 14.0, "diagnostics_source": "table"}
    plots = plots_of(with_dip(0.62, 1e-3), secondary_phase=0.38, **flagged)
    assert (plots["plot_secondary_phase"], plots["plot_other_dip_phase"]) == pytest.approx((0.38, 0.62), abs=0.01)
    assert (floor(plots["plot_secondary_ppm"]), floor(plots["plot_other_dip_ppm"])) == pytest.approx((0, -1e3), abs=200)
    plots = plots_of(with_dip(0.62, 1e-3), secondary_phase=0.62, **flagged)
    assert floor(plots["plot_secondary_ppm"]) == pytest.approx(-1e3, abs=200)
    assert "plot_other_dip_ppm" not in plots


@pytest.mark.parametrize(("orbit", "deeper", "other"), [(0, "odd", "even"), (1, "even", "odd")])
def test_the_transit_at_the_given_epoch_is_odd(orbit, deeper, other):
    plots = plots_of(with_dip(orbit, 1e-3, orbits=2), input_epoch_btjd=PLANET.epoch_btjd)
    depths_ppm = plots[f"plot_{deeper}_depth_ppm"], plots[f"plot_{other}_depth_ppm"]
    assert depths_ppm == pytest.approx((1e6 * DEPTH + 1e3, 1e6 * DEPTH), rel=0.04)
    assert floor(plots[f"plot_{other}_ppm"]) - floor(plots[f"plot_{deeper}_ppm"]) == pytest.approx(1e3, abs=200)


def test_error_bars_are_the_scatter_of_the_bins():
    plots = plots_of(CURVE)
    for name, unit in (("secondary", "ppm"), ("centroid", "mpix")):
        assert np.std(plots[f"plot_{name}_{unit}"] / plots[f"plot_{name}_err_{unit}"]) == pytest.approx(1, abs=0.25)


def test_transit_times_are_plotted_only_where_they_vary():
    def late_days(time_btjd):
        return 0.02 * np.sin(2 * np.pi * (time_btjd - PLANET.epoch_btjd) / 16)

    moved = DEPTH * (dip(CURVE.time_btjd) - dip(CURVE.time_btjd - late_days(CURVE.time_btjd)))
    plots = plots_of(replace(CURVE, flux=CURVE.flux + moved))
    misses_minutes = plots["plot_timing_minutes"] - 1440 * late_days(plots["plot_timing_btjd"])
    line = np.polyfit(plots["plot_timing_btjd"], misses_minutes, 1)
    assert misses_minutes == pytest.approx(np.polyval(line, plots["plot_timing_btjd"]), abs=3)
    assert "plot_timing_minutes" not in plots_of(CURVE)


def test_a_siblings_transit_that_spoc_took_for_a_secondary_is_left_in_its_plot():
    planet, sibling = Ephemeris(11.0, 1330.0, 0.125), Ephemeris(17.3, 1333.3, 0.125)
    curve = planet_curve(planet)
    curve = replace(curve, flux=curve.flux - DEPTH * dip(curve.time_btjd, sibling))
    flagged = replace(Row.of_ephemeris(planet, "table"), secondary_phase=0.3, secondary_mes=14.0)
    signals = [Paired(row, curve, DvResults()) for row in (flagged, Row.of_ephemeris(sibling, "table"))]
    row = view_rows(signals, VIEW_RECIPES["default"], plots=True)[0]
    assert row.siblings_removed == 1
    # One of the two orbits has it.
    assert floor(row.series["plot_secondary_ppm"]) == pytest.approx(-1e6 * DEPTH / 2, rel=0.3)
