import pytest

from tessvet.errors import UsageError
from tessvet.spoc.names import ProductName, SearchRun, parse_product_name, run_in_name, tce_id, tic_in_name


def test_a_multi_sector_product_with_a_ten_digit_star():
    name = "tess2019199201929-s0014-s0026-0000002041563029-00353_dvt.fits.gz"
    assert parse_product_name(name) == ProductName("dvt", "2019199201929", SearchRun(14, 26), 2041563029, 353)
    assert tce_id(2041563029, 2, SearchRun(14, 26)) == "2041563029-2-S14-26"
    assert tce_id(2041563029, 2, SearchRun(26, 26)) == "2041563029-2-S26"


@pytest.mark.parametrize(
    ("name", "tic_id", "run"),
    [
        ("TIC_123_s0001.csv", 123, SearchRun(1, 1)),
        ("tic 2041563029 Sector 14.fits", 2041563029, SearchRun(14, 14)),
        ("25155310_s14-s26.csv", 25155310, SearchRun(14, 26)),
        ("hlsp_qlp_tess_ffi_s0002-0000000038846515_tess_v01_llc.fits", 38846515, SearchRun(2, 2)),
        ("wasp126 transits 2.csv", None, None),
    ],
)
def test_names_that_users_choose(name, tic_id, run):
    assert (parse_product_name(name), tic_in_name(name), run_in_name(name)) == (None, tic_id, run)


def test_runs_as_typed():
    assert {SearchRun.parse(text) for text in ("s0014-s0026", "14-26", " S14 - 26 ")} == {SearchRun(14, 26)}
    for text in ("26-14", "0", "fourteen"):
        with pytest.raises(UsageError, match=text):
            SearchRun.parse(text)
