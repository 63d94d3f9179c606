import math
from dataclasses import astuple, replace

import numpy as np
import pytest

from tessvet.core.ephemeris import Ephemeris
from tessvet.spoc.dv import read_dv_series
from tessvet.spoc.lightcurve import read_fits_curve
from tessvet.views.build import view_row
from tessvet.views.measuring.folded import fold_flux
from tessvet.views.parameters import DvResults
from tessvet.views.recipe import PAPER_SCALARS, VIEW_RECIPES
from tessvet.views.row import Row
from tests.curves import DEPTH, PLANET, dv_bytes, dv_name, ephemeris_of, planet_curve
from tests.views import reference

PAPER = VIEW_RECIPES["paper"]
CURVE = planet_curve(offset_pix=2.0)


def paper_row(curve, ephemeris=PLANET, dv=None):
    return view_row(Row.of_ephemeris(ephemeris, "table"), curve, PAPER, dv=DvResults(dv)).columns()


def dv_tce(curve=CURVE, **changes):
    return read_dv_series(dv_bytes(curve, changes), dv_name()).tces[0]


def assert_equals_reference(curve, given, dv):
    """The flux's trend and the fit are the product's; test_fit.py holds them to the truth."""
    row, centroids = paper_row(curve, given, dv), curve.centroids
    if dv:
        _, time, flux = dv.series()
        flux = reference.without_outliers(flux, reference.in_mask(time, *astuple(dv.ephemeris)))
    else:
        time, flux = curve.time_btjd, fold_flux(curve, given).flux
    axes, ephemeris = (centroids.column_pix, centroids.row_pix), astuple(ephemeris_of(row))
    views = reference.paper_views(time, flux, centroids.time_btjd, axes, ephemeris, row["depth_ppm"] / 1e6)
    for name, view in views.items():
        np.testing.assert_allclose(row[name], view, atol=1e-6, err_msg=name)


@pytest.mark.parametrize(
    ("ephemeris", "spot_days", "by_dv"),
    [
        (Ephemeris(3.21713, 1326.7512, 0.251), 5.0, True),
        (Ephemeris(3.21713, 1326.7512, 0.251), 1.5, False),
        (Ephemeris(11.3137, 1327.1234, 0.313), 9.0, False),
        (Ephemeris(0.91377, 1325.9123, 0.243), 9.0, False),
    ],
    ids=["DV", "a spotted star", "two transits", "five durations exceed the period"],
)
def test_views_equal_the_plain_reference(ephemeris, spot_days, by_dv):
    curve = planet_curve(ephemeris, offset_pix=1.0, cadence_days=4.01 / 1440)
    flux = curve.flux + 0.004 * np.sin(2 * np.pi * curve.time_btjd / spot_days)
    flux[::400] += 0.01
    keywords = {"TPERIOD": ephemeris.period_days, "TEPOCH": ephemeris.epoch_btjd, "TDUR": 24 * ephemeris.duration_days}
    assert_equals_reference(replace(curve, flux=flux), ephemeris, dv_tce(curve, **keywords) if by_dv else None)


@pytest.mark.real_data
@pytest.mark.parametrize("by_dv", [True, False])
def test_real_views_equal_the_plain_reference(real_data, by_dv):
    (dv_path,), (path, *_) = real_data.glob("dv/*25155310*dvt.fits"), real_data.glob("lc/*s0001-*25155310*")
    tce = read_dv_series(dv_path.read_bytes(), dv_path.name).tces[0]
    assert_equals_reference(read_fits_curve(path.read_bytes(), path.name), tce.ephemeris, tce if by_dv else None)


def test_the_transit_is_at_minus_one_and_a_centroid_shift_points_down():
    row = paper_row(CURVE)
    assert (len(row["global_flux"]), len(row["local_flux"])) == (1001, 101)
    assert row["local_flux"][48:53].mean() == pytest.approx(-1, abs=0.03)
    assert np.median(row["global_flux"]) == pytest.approx(0, abs=0.01)
    assert row["local_centroid"][50] < -1
    assert np.abs(paper_row(planet_curve())["local_centroid"]).max() < 0.1
    assert not paper_row(replace(CURVE, centroids=None))["local_centroid"].any()


def test_detrended_flux_then_initial_flux_then_pdc():
    blank = np.full(len(CURVE.flux), np.nan)
    removed = np.where(PLANET.in_transit(CURVE.time_btjd, durations=3), np.nan, CURVE.flux)
    tces = [dv_tce(), dv_tce(LC_DETREND=blank), dv_tce(LC_DETREND=removed), None]
    assert [paper_row(CURVE, dv=tce)["flux_source"] for tce in tces] == ["LC_DETREND", "LC_INIT", "PDC", "PDC"]


def test_the_18_scalars_by_hand():
    scalars = dict(zip(PAPER_SCALARS, paper_row(CURVE, dv=dv_tce())["scalars"], strict=True))
    sun_crossing_hours = 24 * 3.217 / math.pi * math.asin(1 / (215.032 * (3.217 / 365.25) ** (2 / 3)))
    expected = {"period_days": 3.217, "duration_hours": 3, "a_over_rstar": 8, "transit_count": 8, "snr": 200}
    expected |= {"depth_ppm": 5000, "ingress_hours": 0.3, "radius_ratio": 0.067, "impact": 0.4}
    expected["log_mes_over_expected"] = math.log10(180 / (70 * math.sqrt(8)))
    expected["log_radius_over_13_earths"] = math.log10(7.3 / 13)
    expected["log_duration_over_expected"] = math.log10(3 / sun_crossing_hours)
    expected |= {"tess_mag": 10, "star_radius_rsun": 1, "proper_motion_mas_yr": 5, "logg": 4.438, "teff_k": 5772}
    assert scalars == pytest.approx(expected | {"metallicity": math.nan}, nan_ok=True)


@pytest.mark.parametrize("changes", [{"TSNR": None, "IMPACT": 0.1, "TDUR": 2.5, "TDEPTH": 90.0}, {"TDEPTH": 0.0}])
def test_after_a_failed_fit_or_a_depth_of_zero_our_own_fit_sets_the_scale(changes):
    row = paper_row(CURVE, dv=dv_tce(**changes))
    assert row["local_flux"][48:53].mean() == pytest.approx(-1, abs=0.03)
    assert row["depth_ppm"] == pytest.approx(1e6 * DEPTH, rel=0.03)
    assert row["impact"] != 0.1
