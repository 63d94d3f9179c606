import io

import numpy as np
import pytest
from astropy import units
from astropy.io import fits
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
    fits_bytes,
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


def as_lightkurve_reads_it(flux, meta=(), zero_btjd=2_457_000, **columns):
    time = Time(zero_btjd, CURVE.time_btjd, format="jd", scale="tdb")
    meta = {"TICID": TIC_ID, "SECTOR": 1, "MISSION": "TESS", **dict(meta)}
    return read_lightkurve_object(TimeSeries(time=time, data={"flux": flux, **columns}, meta=meta), "light curve 1")


BAD = (np.arange(COUNT) < 100).astype(np.int16)
PPM = units.def_unit("ppm", units.Unit(1e-6))


@pytest.mark.parametrize(
    ("flux", "source", "dropped", "others"),
    [
        (1e6 * CURVE.flux * PPM, "TASOC", 100, {"quality": 4 + BAD}),
        (1e6 * CURVE.flux * PPM, "TASOC", 100, {"pixel_quality": 32 * BAD}),
        (
            (9 - 2.5 * np.log10(1 + CURVE.flux)) * units.mag,
            "CDIPS",
            0,
            {"quality": ["G"] * COUNT, "zero_btjd": 2 * 2_457_000},
        ),
        ((1 + CURVE.flux) * units.one, "QLP", 100, {"quality": 4096 * BAD}),
        ((1 + CURVE.flux) * units.electron / units.s, "eleanor", 100, {"quality": 2**17 * BAD.astype(int)}),
        (100 * (1 + CURVE.flux) * units.percent, "user", 0, {"quality": 4096 * BAD}),
    ],
)
def test_an_object_is_read_in_its_unit_and_by_its_makers_flags(flux, source, dropped, others):
    curve = as_lightkurve_reads_it(flux, {"AUTHOR": source.upper()}, **others)
    assert (curve.flux_source, curve.depth_is_known, curve.sectors) == (source, True, (1,))
    np.testing.assert_allclose(curve.flux, CURVE.flux[dropped:], atol=1e-4)


def test_crowding_is_corrected_in_sap_flux_alone():
    pdc = LEVEL_E_PER_S * (1 + CURVE.flux)
    columns = {"sap_flux": pdc + 1.5 * LEVEL_E_PER_S, "pdcsap_flux": pdc}
    # Assigning to the flux leaves lightkurve's label as it was.
    meta = {"CROWDSAP": 0.4, "FLUX_ORIGIN": "pdcsap_flux"}
    table = {"TIME": CURVE.time_btjd, "SAP_FLUX": columns["sap_flux"]}
    curves = [
        as_lightkurve_reads_it(pdc, meta, **columns),
        as_lightkurve_reads_it(columns["sap_flux"] / 7, meta, **columns),
        read_fits_curve(fits_bytes({"TICID": TIC_ID}, (table, {"CROWDSAP": 0.4})), "x.fits"),
    ]
    assert [curve.flux_source for curve in curves] == ["PDC", "SAP", "SAP"]
    assert [depth(curve) for curve in curves] == pytest.approx([depth(CURVE)] * 3, rel=1e-3)


def test_a_tglc_file_and_its_object_give_the_aperture_flux():
    flux = {"aperture_flux": 500 * (1 + CURVE.flux), "cal_psf_flux": 1 + 0.8 * CURVE.flux}
    flags = {"TESS_flags": 32 * BAD, "TGLC_flags": BAD[::-1]}
    keywords = {"ORIGIN": "UCSB/TGLC", "TICID": str(TIC_ID), "OBJECT": "Gaia DR3 1234567890123456789", "SECTOR": 1}
    by_path = read_fits_curve(fits_bytes(keywords, ({"time": CURVE.time_btjd, **flux, **flags}, {})), "x.fits")
    columns = {name.lower(): values for name, values in (flux | flags).items()}
    for curve in (by_path, as_lightkurve_reads_it(flux["cal_psf_flux"], keywords, **columns)):
        assert (curve.tic_id, curve.flux_source) == (TIC_ID, "TGLC")
        np.testing.assert_allclose(curve.flux, CURVE.flux[100:-100], atol=1e-4)


@pytest.mark.parametrize(
    ("keywords", "maker"),
    [
        ({"ORIGIN": "TASOC/Aarhus"}, "TASOC"),
        ({"ORIGIN": "Bouma&team|CDIPS"}, "CDIPS"),
        ({"PCORIGIN": "MAST"}, "eleanor"),
    ],
)
def test_other_makers_files_are_named(keywords, maker):
    with pytest.raises(InputError, match=f"is a light curve from {maker}.* lightkurve's objects of them work"):
        read(**keywords)


def test_a_fits_columns_unit_is_used():
    columns = {"TIME": CURVE.time_btjd, "FLUX": 100 * CURVE.flux}
    bare = fits_bytes({"TICID": TIC_ID, "TESSMAG": 9}, (columns, {}))
    with fits.open(io.BytesIO(bare)) as file:
        file[1].columns["FLUX"].unit = "%"
        file.writeto(stream := io.BytesIO())
    assert depth(read_fits_curve(stream.getvalue(), "x.fits")) == pytest.approx(depth(CURVE), rel=1e-3)
    assert not read_fits_curve(bare, "x.fits").depth_is_known
