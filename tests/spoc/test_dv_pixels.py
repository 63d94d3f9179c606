import math
import re
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.core.tables import rows_to_table
from tessvet.errors import InputError
from tessvet.schema import stored_schema
from tessvet.spoc.dv import read_dv_xml
from tessvet.views.difference_images import image_columns, images_of
from tessvet.views.plot_columns import IMAGE_COLUMNS
from tests.spoc.made_up_xml import full_xml, sector_images


def tce_of(data):
    return read_dv_xml(data, "mine.xml").tces[0]


def stored_and_read(tce):
    return images_of(rows_to_table([image_columns(tce)], stored_schema("plots", IMAGE_COLUMNS)).to_pylist()[0])


def sky_offset_arcsec(image, pixel_arcsec):
    step = np.subtract(astuple(image.source)[:2], astuple(image.target)[:2]) * pixel_arcsec
    return step @ image.east, step @ image.north


def test_the_xml_gives_the_diagnostics_of_a_table():
    values = tce_of(full_xml(good_share=0.5)).values
    wanted = {"centroid_offset_arcsec": 13, "centroid_offset_sigma": 5.2, "centroid_quality": 0.5, "odd_even_sigma": 2}
    assert values.items() >= (wanted | {"ghost_core": 9, "ghost_halo": 2, "bootstrap_fap": 1e-125}).items()


def test_an_offset_that_dv_did_not_compute_is_missing():
    tce = tce_of(full_xml(east=0, north=0, error=-1))
    assert (tce.pixel_values.keys(), tce.images.mean_offset) == ({"ghost_core", "ghost_halo"}, None)


@given(st.floats(0, 360), st.floats(-40, 40), st.floats(-40, 40))
def test_the_source_lies_where_the_directions_say_at_any_roll(roll_deg, east, north):
    (image,) = stored_and_read(tce_of(full_xml(sector_images(1, east, north, roll_deg)))).sectors
    assert sky_offset_arcsec(image, 21) == pytest.approx((east, north), abs=0.01)
    brightest = np.unravel_index(np.nanargmax(image.difference), image.difference.shape)
    assert brightest == pytest.approx((image.source.row, image.source.column), abs=0.501)


def test_a_sector_without_a_fit_keeps_its_images_and_directions():
    images = stored_and_read(tce_of(full_xml(sector_images(3, fitted=False, roll_deg=0), sector_images(4))))
    failed = images.sectors[0]
    assert (failed.source, failed.offset, failed.is_good, images.best.sector) == (None, None, False, 4)
    assert (*failed.north, *failed.east) == pytest.approx((1, 0, 0, 1), abs=1e-4)
    assert (failed.difference.shape, np.isnan(failed.difference).sum()) == ((9, 7), 1)
    assert stored_and_read(None) is None


@pytest.mark.parametrize("last_row", [10**12, "nan", "x"])
def test_a_damaged_image_is_refused(last_row):
    damaged = sector_images().replace('ccdRow="1008"', f'ccdRow="{last_row}"')
    with pytest.raises(InputError, match="cut off or damaged"):
        tce_of(full_xml(damaged))


def stated(text, *tags):
    """The value of the first element along a path, read without an XML parser."""
    return float(re.search(".*?".join(f"<dv:{tag}\\b" for tag in tags) + r'[^>]*?value="([^"]*)"', text, re.DOTALL)[1])


@pytest.mark.real_data
def test_every_real_file_gives_its_own_offsets_and_images(real_data):
    paths = sorted(real_data.glob("*/*_dvr.xml"))
    assert len(paths) >= 14
    for path in paths:
        texts = path.read_text().split("<dv:planetResults")[1:]
        for tce, text in zip(read_dv_xml(path.read_bytes(), path.name).tces, texts, strict=True):
            mean = [stated(text, "msTicCentroidOffsets", f"mean{axis}Offset") for axis in ("Ra", "Dec", "Sky")]
            assert [tce.values[f"centroid_offset_{axis}arcsec"] for axis in ("ra_", "dec_", "")] == mean
            images = stored_and_read(tce)
            assert astuple(images.mean_offset)[:2] == pytest.approx(mean[:2])
            for image, part in zip(images.sectors, text.split("<dv:differenceImageResults")[1:], strict=True):
                check_real_sector(image, part.split("</dv:differenceImageResults")[0])


def check_real_sector(image, text):
    pixels = text.split("<dv:differenceImagePixelData")[1:]
    places = np.array([[int(re.search(f'ccd{axis}="(\\d+)"', p)[1]) for axis in ("Row", "Column")] for p in pixels])
    rows, columns = (places - places.min(axis=0)).T
    for values, tag in ((image.difference, "meanFluxDifference"), (image.out_of_transit, "meanFluxOutOfTransit")):
        np.testing.assert_allclose(values[rows, columns], [stated(pixel, tag) for pixel in pixels], rtol=1e-6)
    if image.source is None:
        return
    row, column, east, north = (
        stated(text, "ticCentroidOffsets", f"{a}Offset") for a in ("row", "column", "ra", "dec")
    )
    assert astuple(image.offset)[:2] == pytest.approx((east, north))
    assert astuple(image.source)[:2] == pytest.approx((image.target.row + row, image.target.column + column), abs=1e-3)
    # Pixels are not quite square on the sky, which turns a direction by up to 4 degrees.
    pixel_arcsec = math.hypot(east, north) / math.hypot(row, column)
    assert math.dist(sky_offset_arcsec(image, pixel_arcsec), (east, north)) < 0.08 * math.hypot(east, north)
