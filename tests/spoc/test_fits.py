import io
import math

import numpy as np
import pytest
from astropy.io import fits
from hypothesis import given, settings
from hypothesis import strategies as st

from tessvet.errors import InputError
from tessvet.spoc.fits import check_fits, read_fits
from tests.curves import fits_bytes

TYPES = ["u1", "i2", "u2", "i4", "u4", "i8", "f4", "f8", "S7", "bool", "c8"]


def assert_same_as_astropy(data):
    primary, tables = read_fits(data, "x.fits")
    with fits.open(io.BytesIO(data)) as hdus:
        theirs = [hdu for hdu in hdus if isinstance(hdu, fits.BinTableHDU)]
        for ours, hdu in zip([primary, *(table.header for table in tables)], [hdus[0], *theirs], strict=True):
            for keyword, value in hdu.header.items():
                assert type(value) not in (int, float) or ours.number(keyword) == value
        for table, hdu in zip(tables, theirs, strict=True):
            numeric = {n: hdu.data[n] for n in hdu.data.names if hdu.data[n].dtype.kind in "iuf"}
            assert table.columns.keys() == {name for name, values in numeric.items() if values.ndim == 1}
            for name, values in table.columns.items():
                np.testing.assert_array_equal(values, numeric[name])


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from(TYPES), st.sampled_from([(), (3,)])), min_size=1, max_size=8), st.integers(1, 40)
)
def test_any_mix_of_columns_reads_as_in_astropy(layout, row_count):
    random = np.random.default_rng(row_count)
    columns = {f"C{i}": random.uniform(0, 200, (row_count, *shape)).astype(t) for i, (t, shape) in enumerate(layout)}
    assert_same_as_astropy(fits_bytes({"BIG": 1.5e20, "SMALL": -3}, (columns, {}), (columns, {"N": 2})))


@pytest.mark.real_data
def test_real_files_read_as_in_astropy(real_data):
    paths = [*real_data.glob("other/*.fits"), *real_data.glob("dv/*.fits"), *sorted(real_data.glob("lc/*.fits"))[::60]]
    assert len(paths) > 10
    for path in paths:
        assert_same_as_astropy(path.read_bytes())


def test_keywords():
    keywords = {"OBJECT": "TIC 1/2", "BLANK1": None, "NOTE": "TEFF    = 1", "TEFF": 5000}
    header, _ = read_fits(fits_bytes(keywords).replace(b"5000    ", b"5000 / K"), "x.fits")
    assert (header.text("OBJECT"), header.integer("TEFF"), header.text("ABSENT")) == ("TIC 1/2", 5000, "")
    assert math.isnan(header.number("BLANK1"))
    assert header.integer("OBJECT") is None


@pytest.mark.parametrize(
    ("length", "cause"),
    [
        (0, "is empty"),
        (1000, "cut off in a header"),
        (2880, "cut off after its first header"),
        (4000, "cut off in a header"),
        (5760, "cut off in its data"),
        (14_399, "cut off in its data"),
    ],
)
def test_a_cut_is_named_wherever_it_falls(length, cause):
    whole = fits_bytes({}, ({"TIME": np.arange(1000.0)}, {}))
    check_fits(io.BytesIO(whole), "x.fits")
    with pytest.raises(InputError, match=f"x.fits: .*{cause}"):
        check_fits(io.BytesIO(whole[:length]), "x.fits")


def test_a_header_with_no_end_is_given_up_on():
    with pytest.raises(InputError, match="has no end"):
        read_fits(b"SIMPLE  =".ljust(2880 * 300), "x.fits")
