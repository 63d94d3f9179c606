import numpy as np
import pytest
from playwright.sync_api import expect

from tessvet import plot_candidate
from tessvet.spoc.dv import read_dv_xml
from tessvet.views.difference_images import image_columns
from tests.catalogue.made_up import series, tce
from tests.catalogue.report.pages import MARKUP, report_of, verdict_cells
from tests.spoc.made_up_xml import full_xml, sector_images

CHARTS = "chartsIn.get(byId('panels')).map(({ chart }) => chart.data)"


@pytest.fixture(scope="module")
def rich(tmp_path_factory):
    """A folder with two sectors years apart, a sibling, transit times and difference images."""
    out = tmp_path_factory.mktemp("rich")
    images = sector_images(1, roll_deg=0, quality=0.5), sector_images(61, roll_deg=90, east=-21.0, north=42.0)
    plots = series() | image_columns(read_dv_xml(full_xml(*images), "a.xml").tces[0])
    plots |= {
        "plot_time_btjd": np.concatenate([np.linspace(1325, 1352, 500), np.linspace(2963, 2988, 500)]).astype("f4"),
        "plot_local_err_ppm": np.full(61, 200.0),
        **{"plot_odd_depth_ppm": 2400.0, "plot_odd_depth_err_ppm": 30.0},
        **{"plot_even_depth_ppm": 2600.0, "plot_even_depth_err_ppm": 40.0},
        **{"plot_timing_btjd": [1326.0, 2964.0], "plot_timing_minutes": [-9.0, 9.0], "plot_timing_err_minutes": [1, 2]},
    }
    flags = {"secondary_mes": 14.0, "secondary_phase": 0.5, "diagnostics_source": "table", "odd_even_sigma": 1.0}
    reasons = "depth unlike a planet's (2,500 ppm); transit shape like a planet's (impact 0.20)"
    report_of(out, tce(score_reasons=reasons, **plots, **flags), tce(number=2, period_days=7.7))
    return out


def test_the_keyboard_steps_through_every_kind_of_row_and_markup_stays_text(page, report):
    page.goto(f"{report}#view=all")
    for key in ("j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#known")).to_contain_text(MARKUP)
    for key in "j4jjjj":
        page.keyboard.press(key)
    page.reload()
    expect(page.locator("#candidate-title")).to_have_text(f"file:{MARKUP}")
    page.go_back()
    expect(verdict_cells(page)).to_have_text(["", "binary", "", "", ""])
    expect(page.locator("img")).to_have_count(0)


def test_plots_and_the_next_transit_are_the_rows_own(page, report):
    page.goto(f"{report}#2-1-S1")
    curve, transit, orbit, *_ = page.evaluate(CHARTS)
    expected = series(2)
    expected["plot_local_ppm"][3] = np.nan
    assert curve[0] == pytest.approx(expected["plot_time_btjd"], abs=1e-3)
    assert (transit[0][30], transit[0][-1]) == pytest.approx((0, 6 - 6 / 61))
    assert np.array(transit[1], float) == pytest.approx(expected["plot_local_ppm"], abs=8, nan_ok=True)
    assert (orbit[0][0], orbit[0][-1]) == pytest.approx((-0.249, 0.749))
    assert orbit[1] == pytest.approx(np.roll(expected["plot_global_ppm"], -125), abs=8)
    page.fill("#night", "2020-07-26")
    expect(page.locator("#next-transit")).to_contain_text("BJD 2459058.6543 ± 21 min2020-07-28 03:42")


def test_a_page_leads_to_the_signals_other_sectors_and_the_stars_other_signals(page, tmp_path):
    rows = [tce(), tce(sector=2, p_planet=0.7), tce(number=2, period_days=7.7), tce(2, 2, period_days=5.0)]
    page.goto(report_of(tmp_path, *rows) + "#1001-1-S1")
    for link, tce_id in {"S2 0.70": "1001-1-S2", "7.7 d": "1001-2-S1", "3 d": "1001-1-S1"}.items():
        page.get_by_role("link", name=link, exact=True).click()
        expect(page.locator("#candidate-title")).to_have_text(f"TIC {tce_id}")


def test_flags_and_reasons_are_readable_without_hovering(page, rich):
    page.goto(f"{(rich / 'report.html').as_uri()}#1001-1-S1")
    expect(page.locator("#flags").get_by_text("At phase 0.50, from SPOC's table")).to_be_visible()
    page.get_by_role("button", name="Show all rules").click()
    expect(page.get_by_text("Fails if odd and even")).to_be_visible()
    sides = ["For a planettransit shape (impact 0.20)", "Againstdepth (2,500 ppm)"]
    expect(page.locator("#score div")).to_have_text(sides)


def test_the_page_and_the_figure_draw_the_same(page, rich):
    page.goto(f"{(rich / 'report.html').as_uri()}#1001-1-S1")
    titles = page.locator("#panels > figure figcaption b").all_inner_texts()
    drawn = dict(zip(titles, page.evaluate(CHARTS), strict=True))
    printed = {axes.get_title("left"): axes for axes in plot_candidate(rich, "1001-1-S1").axes}
    for title in ("Light curve", "Transit times", "Single transits"):
        for line, values in zip(printed[title].lines, drawn[title][1:], strict=True):
            assert line.get_xdata() == pytest.approx(drawn[title][0], abs=1e-3)
            assert line.get_ydata() == pytest.approx(values, abs=8)
    assert np.ptp(drawn["Light curve"][0]) == pytest.approx(27 + 25 + 1, abs=0.01)
    assert printed["Light curve"].xaxis.get_major_formatter()(1360) == "2970"
    assert page.evaluate("brokenAxis(plotSeries('plot_time_btjd', openRow())).trueTime(1360)") == 2970
    _, upper, middle, _ = drawn["Single transits"]
    assert min(upper) >= max(middle)
    [bar, *_] = printed["Transit"].collections[0].get_segments()
    assert bar[1, 1] - bar[0, 1] == pytest.approx(400)
    assert [line.get_ydata()[0] for line in printed["Odd and even"].lines[1::2]] == [-2400, -2600]
    for title, text in {"Odd and even": "odd 2400 ± 30, even 2600 ± 40", "Secondary": "MES 14.0 at phase 0.50"}.items():
        assert text in printed[title].get_xlabel()
        expect(page.locator("figure", has_text=title)).to_contain_text(text)
    assert printed["Light curve"].get_legend_handles_labels()[1] == ["transits", "TCE 2, 7.7 d", "momentum dumps"]
    keys = page.locator("figure").first.locator(".key")
    expect(keys).to_have_text(["transits", "TCE 2, 7.7 d", "momentum dumps"])


def test_difference_images_show_the_source_where_it_is_on_the_sky(page, rich):
    def centre(locator):
        box = locator.first.bounding_box()
        return np.array([box["x"] + box["width"] / 2, -box["y"] - box["height"] / 2])

    page.goto(f"{(rich / 'report.html').as_uri()}#1001-1-S1")
    image, offsets = page.locator("#pixels figure").first, page.locator("#pixels figure").last
    expect(image).to_contain_text("Difference, sector 61")
    for sector, east_and_north_pix in {"61": (-1, 2), "1": (12 / 21, -5 / 21)}.items():
        page.select_option("#image-sector", sector)
        expect(image.locator("rect")).to_have_count(62)
        pixel = image.locator("rect").first.bounding_box()["width"]
        step = (centre(image.locator(".source ellipse")) - centre(image.locator(".target"))) / pixel
        letters = [centre(image.locator("text", has_text=letter)) for letter in "EN"]
        arms = [centre(image.locator("svg > line").nth(index)) for index in (1, 0)]
        directions = [(letter - arm) / np.linalg.norm(letter - arm) for letter, arm in zip(letters, arms, strict=True)]
        assert np.array(directions) @ step == pytest.approx(east_and_north_pix, abs=0.15)
    expect(image).to_contain_text("does not look like a star")
    first, second = (centre(offsets.locator(".offset").nth(index)) for index in (0, 1))
    assert (second - first)[0] / (second - first)[1] == pytest.approx(33 / 47, abs=0.03)

    printed = {axes.get_title("left"): axes for axes in plot_candidate(rich, "1001-1-S1").axes}
    target, source = (np.ravel(line.get_data()) for line in printed["Difference, sector 61"].lines)
    directions = {text.get_text(): np.array(text.xyann) / 24 for text in printed["Difference, sector 61"].texts}
    assert [directions[letter] @ (source - target) for letter in "EN"] == pytest.approx([-1, 2], abs=0.01)
    assert printed["Offsets of the source"].xaxis_inverted()
    assert np.ravel(printed["Offsets of the source"].lines[-1].get_data()) == pytest.approx([12, -5])


def test_the_list_works_before_the_plots_are_read_and_an_open_page_then_gets_them(page, rich, tmp_path):
    html = (rich / "report.html").read_text()
    cut = html.index('id="plot-data"') + 100
    (empty := tmp_path / "empty.html").touch()
    page.goto(empty.as_uri())
    page.evaluate("(text) => { document.open(); document.write(text); }", html[:cut])
    page.evaluate("[...document.querySelectorAll('#tces tbody a')].find((a) => a.textContent === '1001-1-S1').click()")
    assert page.evaluate("[byId('candidate').hidden, byId('panels').children.length]") == [False, 0]
    page.evaluate("(text) => { document.write(text); document.close(); }", html[cut:])
    expect(page.locator("#panels canvas").first).to_be_visible()
