import math

import numpy as np
import pytest

from tessvet.errors import InputError
from tessvet.spoc.dv import read_dv_series, read_dv_xml
from tessvet.spoc.names import SearchRun
from tests.curves import PLANET, TIC_ID, dv_bytes, dv_name, planet_curve, xml_bytes

CURVE = planet_curve(cadence_days=30 / 1440, sector=3)
BLANK = np.full(len(CURVE.flux), np.nan)


def test_each_tce_has_its_own_fit_and_series():
    failed = {"TSNR": None, "IMPACT": 0.1, "TDEPTH": 0.0, "TPERIOD": 9.0, "LC_DETREND": BLANK}
    data = dv_bytes(CURVE, {}, failed, {"LC_DETREND": BLANK, "LC_INIT": BLANK})
    report = read_dv_series(data, dv_name(1, 13, 226))
    assert (report.tic_id, report.run, report.pipeline_run) == (TIC_ID, SearchRun(1, 13), 226)
    first, second, third = report.tces
    assert (first.ephemeris, first.converged, first.values["impact"]) == (PLANET, True, 0.4)
    assert (second.ephemeris.period_days, second.converged) == (9, False)
    assert second.values.keys() == {"mes", "ses", "transit_count"}
    assert (first.series()[0], second.series()[0], third.series()) == ("LC_DETREND", "LC_INIT", None)


def test_times_of_zero_in_unobserved_sectors_are_dropped():
    time = np.where(np.arange(len(BLANK)) < 50, 0, CURVE.time_btjd)
    _, time_btjd, flux = read_dv_series(dv_bytes(CURVE, {"TIME": time}), dv_name()).tces[0].series()
    np.testing.assert_array_equal((time_btjd, flux), (CURVE.time_btjd[50:], CURVE.flux[50:]))


def test_a_renamed_file_gives_its_sectors_and_its_pdc_flux():
    report = read_dv_series(dv_bytes(CURVE), "mine.fits")
    assert (report.run, report.pdc_curve().sectors) == (SearchRun(3, 3), (3,))
    np.testing.assert_allclose(report.pdc_curve().flux, CURVE.flux, atol=1e-4)


def test_a_file_cut_between_two_tces_is_named():
    data = dv_bytes(CURVE, {}, {})
    with pytest.raises(InputError, match="holds 1 of its 2 TCEs"):
        read_dv_series(data[: data.index(b"XTENSION", 2881)], dv_name())


def test_the_xml_gives_errors_and_no_assumed_sun():
    report = read_dv_xml(xml_bytes(), "mine.xml")
    assert (report.tic_id, report.run, report.star.teff_k) == (TIC_ID, SearchRun(1, 1), 5000)
    assert math.isnan(report.star.star_radius_rsun)
    assert (report.tces[0].ephemeris.period_days, report.tces[0].values["period_err_days"]) == (3.21701, 0.001)


def test_after_a_failed_fit_the_xml_gives_the_search_ephemeris():
    (tce,) = read_dv_xml(xml_bytes(converged="false"), "mine.xml").tces
    assert (tce.ephemeris.period_days, tce.converged, tce.values) == (3.218, False, {"star_source": "solar"})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (xml_bytes()[:-30], "cut off or damaged"),
        (b'<!DOCTYPE a [<!ENTITY b "bb">]><a ticId="1">&b;</a>', "DTDForbidden"),
        (b"<a>" + b"<b/>" * 2_000_000 + b"</a>", "over the limit of 2,000,000 XML tags"),
    ],
    ids=["cut", "entities", "too many tags"],
)
def test_xml_that_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read_dv_xml(data, "mine.xml")
