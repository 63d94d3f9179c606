import numpy as np
import pytest
from astropy import units
from astropy.time import Time
from astropy.timeseries import TimeSeries
from astropy.utils.masked import Masked

from tessvet.errors import InputError
from tessvet.spoc.lightcurve import read_csv_curve, read_fits_curve, read_lightkurve_object
from tests.curves import (
    DEPTH,
    LEVEL_E_PER_S,
    TIC_ID,
    csv_bytes,
    dip,
    light_curve_bytes,
    planet_curve,
    spoc_columns,
)

CURVE = planet_curve(cadence_days=10 / 1440)
COUNT = len(CURVE.flux)


def read(changes=(), **keywords):
    return read_fits_curve(light_curve_bytes(spoc_columns(CURVE) | dict(changes), **keywords), "x.fits")


def read_csv(time=CURVE.time_btjd, **columns):
    return read_csv_curve(csv_bytes({"time": time, **columns}), "x.csv", TIC_ID)


def depth(curve):
    return -np.polyfit(dip(curve.time_btjd), curve.flux, 1)[0]


def test_a_spoc_file():
    curve = read(CAMERA=2, DATA_REL=42)
    np.testing.assert_array_equal(curve.time_btjd, CURVE.time_btjd)
    assert depth(curve) == pytest.approx(DEPTH, rel=0.02)
    assert (curve.tic_id, curve.sectors, curve.camera, curve.data_release) == (TIC_ID, (1,), 2, 42)
    assert (curve.star.teff_k, curve.star.crowding, curve.simulated) == (5772, 0.98, False)
    assert curve.cadence_days == pytest.approx(10 / 1440)


def test_psf_centroids_come_before_moments_and_lose_their_median():
    assert read().centroids.source == "moment"
    centroids = read({"PSF_CENTR1": 50 + CURVE.flux, "PSF_CENTR2": 60 - CURVE.flux}).centroids
    assert centroids.source == "psf"
    np.testing.assert_allclose(centroids.row_pix, -CURVE.flux, atol=1e-4)


@pytest.mark.parametrize("value", [np.nan, 0.0])
def test_centroids_that_are_blank_or_all_zero_are_absent(value):
    assert read({"MOM_CENTR1": np.full(COUNT, value), "MOM_CENTR2": np.full(COUNT, value)}).centroids is None


@pytest.mark.parametrize("value", [np.nan, 0.0])
def test_times_that_mark_a_gap_without_a_flag_are_dropped(value):
    time = np.where(np.arange(COUNT) < 100, value, CURVE.time_btjd)
    np.testing.assert_array_equal(read({"TIME": time}).time_btjd, CURVE.time_btjd[100:])


@pytest.mark.parametrize(
    ("bit", "flagged", "dropped"),
    [(32, 100, 100), (16384, 100, 100), (64, 100, 0), (4096, 100, 0), (2**17, 100, 100), (2**17, COUNT - 5, 0)],
)
def test_quality_bits_old_and_new(bit, flagged, dropped):
    quality = np.where(np.arange(COUNT) < flagged, bit, 0).astype(np.int32)
    assert len(read({"QUALITY": quality}).flux) == COUNT - dropped


def test_any_qlp_flag_is_bad():
    quality = np.where(np.arange(COUNT) < 100, 4096, 0).astype(np.int32)
    assert len(read({"QUALITY": quality}, ORIGIN="MIT/QLP").flux) == COUNT - 100


def test_each_momentum_dump_counts_once():
    quality = 32 * np.isin(np.arange(COUNT), [500, 501, 502, 900]).astype(np.int32)
    np.testing.assert_array_equal(read({"QUALITY": quality}).dumps_btjd, CURVE.time_btjd[[500, 900]])


@pytest.mark.parametrize("median_e_per_s", [-3000, -1, 0, 2])
def test_flux_near_or_below_zero_takes_its_scale_from_the_magnitude(median_e_per_s):
    curve = read({"PDCSAP_FLUX": LEVEL_E_PER_S * CURVE.flux + median_e_per_s})
    assert depth(curve) == pytest.approx(DEPTH, rel=0.02)


@pytest.mark.parametrize(
    "flux",
    [LEVEL_E_PER_S * CURVE.flux - 3000, 1e6 * (CURVE.flux + 0.01 * np.sin(CURVE.time_btjd) + 0.002)],
    ids=["negative", "variable, in ppm"],
)
def test_flux_with_no_zero_point_and_no_magnitude_keeps_its_dip_but_has_no_depth(flux):
    curve = read_csv(flux=flux)
    assert not curve.depth_is_known
    assert np.corrcoef(curve.flux, flux)[0, 1] > 0.999
    assert np.abs(curve.flux).max() < 0.1


@pytest.mark.parametrize(
    "columns",
    [
        {"flux": 1 + CURVE.flux},
        {"flux": CURVE.flux},
        {"flux": 100 * (1 + CURVE.flux)},
        {"flux": 1e-13 * (1 + CURVE.flux)},
        {"flux_ppm": 1e6 * CURVE.flux},
        {"flux_ppm": 1e6 * (1 + CURVE.flux)},
    ],
)
def test_flux_normalised_in_any_way_has_the_same_depth(columns):
    curve = read_csv(**columns)
    assert curve.depth_is_known
    assert depth(curve) == pytest.approx(depth(CURVE), rel=1e-3)


def test_rows_out_of_order_and_twice_over():
    rows = np.random.default_rng(0).permutation(np.tile(np.arange(COUNT), 2))
    curve = read_csv(CURVE.time_btjd[rows], flux=1 + CURVE.flux[rows])
    np.testing.assert_allclose(curve.flux, CURVE.flux, atol=1e-4)


@pytest.mark.parametrize(
    ("time", "columns", "cause"),
    [
        (CURVE.time_btjd + 7000, {}, "from 8325.3 .* neither BTJD nor full BJD"),
        (CURVE.time_btjd + 56_999.5, {}, "neither BTJD nor full BJD"),
        (CURVE.time_btjd - 1325, {}, "neither BTJD nor full BJD"),
        ((CURVE.time_btjd + 2_457_000).astype(np.float32), {}, "at least 4 decimals"),
        (CURVE.time_btjd, {"flux": np.ones(COUNT)}, "same flux"),
        (CURVE.time_btjd, {"quality": np.full(COUNT, 8)}, "only 0 cadences"),
        (CURVE.time_btjd, {"tic": np.where(np.arange(COUNT) < 9, TIC_ID, 77)}, "line 11: is of TIC 77"),
    ],
)
def test_what_cannot_be_used_is_named(time, columns, cause):
    with pytest.raises(InputError, match=f"x.csv: .*{cause}"):
        read_csv(time, **{"flux": 1 + CURVE.flux, **columns})


def test_unknown_stellar_values_are_not_taken_for_measurements():
    assert read(TEFF=-1, RADIUS=None, LOGG=-1).star.known().keys().isdisjoint({"teff_k", "star_radius_rsun", "logg"})


@pytest.mark.parametrize("zero_btjd", [2_457_000, 0], ids=["as read", "built from bare BTJD"])
def test_a_light_curve_object_with_masked_flux(zero_btjd):
    """lightkurve's LightCurve is a TimeSeries."""
    flux = Masked(LEVEL_E_PER_S * (1 + CURVE.flux) * units.electron / units.s, mask=np.arange(COUNT) < 10)
    time = Time(zero_btjd, CURVE.time_btjd, format="jd", scale="tdb")
    meta = {"TARGETID": TIC_ID, "SECTOR": 1, "TEFF": 4000, "MISSION": "TESS"}
    curve = read_lightkurve_object(TimeSeries(time=time, data={"flux": flux}, meta=meta), "light curve 1")
    np.testing.assert_allclose(curve.time_btjd, CURVE.time_btjd[10:], atol=1e-8, rtol=0)
    assert (curve.tic_id, curve.sectors, curve.star.teff_k) == (TIC_ID, (1,), 4000)
    assert depth(curve) == pytest.approx(DEPTH, rel=0.02)


def test_a_light_curve_object_has_to_name_its_star():
    source = TimeSeries(time=Time(CURVE.time_btjd, format="jd"), data={"flux": CURVE.flux})
    with pytest.raises(InputError, match="set its targetid"):
        read_lightkurve_object(source, "light curve 1")
