import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.archive import addresses
from tessvet.archive.listings import parse_tce_page, script_names, select_products
from tessvet.archive.products import Product, estimate_gigabytes
from tessvet.errors import InputError
from tessvet.spoc.names import SearchRun
from tessvet.spoc.tce_table import read_tce_table
from tests.archive.releases import fits_bytes, xml_bytes

LIGHT_CURVE = "tess2019000000000-s0009-0000000000000101-0120-s_lc.fits"
DV_STEM = "tess2019000000000-s0009-s0009-0000000000000101"


def test_links_are_found_however_they_are_written():
    page = b"""
        <a href="/missions/tess/catalogs/tce/tess2025000000000-s0100-s0100_dvr-tcestats.csv">
        <A HREF='tess2019000000000-s0009-s0009_dvr-tcestats.csv'>
        <a href=https://elsewhere.example/tess2019000000000-s0009-s0099_dvr-tcestats.csv>
        <a href="tess2019000000000-s0009-s0001_dvr-tcestats.csv"> <a href="TCE_csv_description.txt">
        Soon: tess2025000000000-s0101-s0101_dvr-tcestats.csv
    """
    assert list(parse_tce_page(page)) == [SearchRun(9, 9), SearchRun(9, 99), SearchRun(100, 100)]


def test_the_files_of_two_dv_runs_are_never_mixed():
    names = [f"{DV_STEM}-00106_dvt.fits", f"{DV_STEM}-00106_dvr.xml", f"{DV_STEM}-00366_dvt.fits"]
    names += [LIGHT_CURVE.replace("s_lc", "a_fast-lc"), LIGHT_CURVE.replace("s0009", "s0010")]
    selection = select_products(names, SearchRun(9, 9), {101})
    assert [product.name for product in selection.products] == [f"{DV_STEM}-00366_dvt.fits"]
    assert selection.not_listed == ["TIC 101 dvr_xml", "TIC 101 lc"]


@given(
    st.lists(st.sampled_from(["curl -C - -L ", "-o ", " ", "\n", "\r\n", "../", "/", LIGHT_CURVE, "href=", '"', "\0"]))
)
def test_no_listing_yields_a_name_that_spoc_would_not_write(pieces):
    names = script_names(("#!/bin/sh\n" + "".join(pieces) + "\n").encode())
    assert {product.name for product in select_products(names, SearchRun(9, 9), {101}).products} <= {LIGHT_CURVE}
    with pytest.raises(InputError):
        parse_tce_page("".join(pieces).encode())


@pytest.mark.parametrize(
    ("name", "data"),
    [(f"{DV_STEM}-00106_dvt.fits", fits_bytes(101, NUMTCES=1)), (f"{DV_STEM}-00106_dvr.xml", xml_bytes(101))],
    ids=["fits", "xml"],
)
def test_no_cut_of_a_dv_file_passes(name, data):
    product = Product.named(name)
    product.check(io.BytesIO(data))
    passed = []
    for length in range(0, len(data) - 1, 10):
        with suppress(InputError):
            product.check(io.BytesIO(data[:length]))
            passed.append(length)
    assert passed == []


def test_a_normal_sector_is_about_seven_gigabytes():
    names = [
        name.replace("0000101", f"{tic:07d}")
        for tic in range(1000)
        for name in (LIGHT_CURVE, f"{DV_STEM}-00106_dvt.fits")
    ]
    assert estimate_gigabytes(map(Product.named, names)) == pytest.approx(7, abs=0.5)


@pytest.mark.real_data
def test_our_addresses_are_those_in_masts_scripts(real_data):
    for path in (real_data / "listings").iterdir():
        lines = path.read_text().splitlines()[1:]
        assert list(map(addresses.product, script_names(path.read_bytes()))) == [line.split()[-1] for line in lines]
    built = [addresses.dv_script(SearchRun(*sectors)) for sectors in ((1, 1), (95, 95), (1, 9), (1, 96))]
    built = {address.rsplit("/", 1)[1] for address in [*built, addresses.light_curve_script(1)]}
    assert built == {path.name for path in (real_data / "listings").iterdir()}


@pytest.mark.real_data
def test_sector_1_has_a_light_curve_for_every_host_and_only_its_later_dv_run_is_taken(real_data):
    (table,) = (real_data / "tables").glob("*-s0001-s0001_*")
    hosts = set(read_tce_table(table.read_bytes(), table.name).tic_ids.tolist())
    names = [name for path in real_data.glob("listings/*sector_1_*") for name in script_names(path.read_bytes())]
    products = select_products(names, SearchRun(1, 1), hosts).products
    assert {product.tic_id for product in products if product.parts.kind == "lc"} == hosts
    assert {product.parts.pipeline_run for product in products} == {None, 366}


@pytest.mark.real_data
def test_every_real_product_passes(real_data):
    paths = [*real_data.glob("lc/*.fits"), *real_data.glob("dv/*")]
    releases = [Product.named(path.name).check(io.BytesIO(path.read_bytes())) for path in paths]
    assert len(releases) > 300
    assert 42 in releases
