from tessvet.spoc.fits import Header
from tessvet.spoc.products import DOCUMENTED_BITS, Quality, product_of


def product_from(origin):
    return product_of(Header(f"ORIGIN  = '{origin}'".ljust(80).encode()))


def test_spoc_files_are_masked_as_mast_advises():
    assert product_from("NASA/Ames").bad_bits["QUALITY"] == 17087
    assert DOCUMENTED_BITS == 0xFFFF


def test_any_bit_drops_a_qlp_cadence():
    bad = product_from("MIT/QLP").bad_bits["QUALITY"]
    assert all(bad & int(bit) for bit in [*Quality, 2**29, 2**30])
