import csv
import io

import pytest
from playwright.sync_api import expect

from tessvet.catalogue.report import html
from tessvet.catalogue.summary import MissingFile, Provenance
from tests.catalogue.made_up import series, tce, toi_list, unreadable
from tests.catalogue.report.pages import MARKUP, downloaded, listed, report_of, verdict_cells


@pytest.fixture(scope="module")
def long_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    rows = [tce(star, period_days=3.0 + star / 7, p_planet=0.4 - star / 1000, **series()) for star in range(1, 151)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(html, "PLOT_BUDGET_BYTES", 30_000)
        return report_of(folder / "out", *rows, known=toi_list(folder, "140,101.01,CP,2458326.0,,23.0,,2.4,"))


@pytest.fixture(scope="module")
def toi_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tois")
    names = {261136679: ("144.01", "pi Men c"), 11: ("1144.01", "WASP-18 b"), 12: ("1228.01", "WASP-180 A b")}
    names |= {13: ("122.01", "TOI-122 b"), 14: ("105.01", "V-shaped")}
    lines = [f"{star},{toi},CP,2458326.0,,3.0,,2.4,{comment}" for star, (toi, comment) in names.items()]
    rows = [*(tce(star, p_planet=0.2) for star in names), tce(13, 2, period_days=7.7), tce(122000, period_days=4.4)]
    return report_of(folder / "out", *rows, known=toi_list(folder, *lines))


def test_it_opens_on_the_new_likely_planets_with_the_clean_ones_first(page, report):
    page.goto(report)
    expect(listed(page)).to_have_text(["2-1-S1", "3-1-S1"])
    expect(listed(page).first).to_have_attribute("href", "#2-1-S1")
    page.click("#overview summary")
    expect(page.locator("#overview-charts canvas")).to_have_count(3)


def test_filters_narrow_the_list_and_the_export_has_its_rows(page, report):
    page.goto(f"{report}#view=all")
    page.select_option("#filter-curve", "yes")
    expect(listed(page)).to_have_text(["1-1-S1", "3-1-S1", "2-1-S1"])
    page.fill("#filter-score_max", "0,9")
    expect(listed(page)).to_have_text(["3-1-S1", "2-1-S1"])
    page.locator("#filter-score_max").blur()
    for key in "j4":
        page.keyboard.press(key)
    rows = list(csv.DictReader(io.StringIO(downloaded(page, "#export"))))
    assert [(row["tce_id"], row["period_days"], row["p_planet"], row["verdict"]) for row in rows] == [
        ("3-1-S1", "2.2", "0.9", "binary"),
        ("2-1-S1", "5.123456789012", "0.8", ""),
    ]
    for name, value, expected in [("tmag_min", "12.3", "3-1-S1"), ("period_min", "3", "2-1-S1")]:
        page.fill(f"#filter-{name}", value)
        expect(listed(page)).to_have_text([expected])
        page.fill(f"#filter-{name}", "")
    page.fill("#filter-radius_max", "big")
    expect(page.locator("#selection-note")).to_contain_text("“big” is not a number")
    page.click("#clear-filters")
    expect(listed(page)).to_have_count(5)
    expect(page.locator("#filter-score_max")).to_have_value("")


def test_identifiers_match_whole_in_their_usual_spellings_over_the_whole_report(page, toi_report):
    pi_men = ["261136679-1-S1"]
    spellings = {
        **dict.fromkeys(["144.01", "TOI 144", "toi0144.01", "TOI-144 b", "TIC 0000000261136679", "Pi Men c"], pi_men),
        **dict.fromkeys(["00261136679-01", "TIC 261136679-1-S1", "261136679-P3.000-T1326.00"], pi_men),
        **{"TOI 122": ["13-2-S1", "13-1-S1"], "TOI-122b": ["13-1-S1"], "122.01": ["13-1-S1"], "13-2": ["13-2-S1"]},
        **{"wasp 18": ["11-1-S1"], "WASP-018b": ["11-1-S1"], "TIC 122": [], "26113667": [], "TOI 14": []},
    }
    page.goto(f"{toi_report}#tier=binary")
    for query, expected in spellings.items():
        page.fill("#search", query)
        assert listed(page).all_inner_texts() == expected, query
    page.fill("#search", "TOI 122")
    expect(page.locator("#tces mark")).to_have_text(["TOI-122.01 is on this star", "TOI-122.01"])
    page.fill("#search", "shape")
    expect(page.locator("#selection-note")).to_contain_text("1 row in the whole report for “shape”. The filters hide 1")


def test_identifiers_sort_by_their_numbers_and_the_heading_keeps_the_focus(page, toi_report):
    page.goto(f"{toi_report}#view=tois&sort=tce_id")
    expect(listed(page)).to_have_text(["11-1-S1", "12-1-S1", "13-1-S1", "14-1-S1", "261136679-1-S1"])
    page.get_by_role("button", name="Known").focus()
    ascending = ["14-1-S1", "13-1-S1", "261136679-1-S1", "11-1-S1", "12-1-S1"]
    for expected in (ascending, ascending[::-1]):
        page.keyboard.press("Enter")
        expect(listed(page)).to_have_text(expected)


def test_tiers_sort_by_merit_and_are_explained(page, tmp_path):
    rows = [tce(1, p_planet=0.1, predicted_class="not_planet", odd_even_sigma=9.0), tce(2, period_days=5.0)]
    rows += [tce(3, period_days=7.0, p_planet=0.2, predicted_class="binary"), tce(4, period_days=13.7)]
    page.goto(report_of(tmp_path, *rows) + "#view=all&sort=tier")
    expect(page.locator("#tces .tag")).to_have_text(["clean", "flagged", "binary", "binary"])
    page.select_option("#filter-tier", "binary")
    expect(page.locator("#selection-note")).to_contain_text("The model classes 1 of them as binaries")


def test_the_address_holds_the_list_and_the_candidate(page, long_report):
    page.goto(long_report)
    page.select_option("#filter-curve", "yes")
    page.get_by_role("button", name="Period, d").click()
    page.click("#page-on")
    listed(page).nth(1).click()
    assert page.url.endswith("#102-1-S1&sort=period_days&page=2&curve=yes")
    page.reload()
    expect(page.locator("#position")).to_have_text("102 of 150")
    page.go_back()
    expect(page.locator("#shown")).to_have_text("101–150 of 150")  # noqa: RUF001
    expect(page.locator("#filter-curve")).to_have_value("yes")
    for _ in range(3):
        page.go_back()
    expect(page.locator("#filter-curve")).to_have_value("")
    page.goto(f"{long_report}#TOI-101.01")
    expect(page.locator("#candidate-title")).to_have_text("TIC 140-1-S1")
    page.goto(f"{long_report}#999-1-S1&tier=gold")
    expect(page.locator("#link-faults p")).to_contain_text(["“999-1-S1”, which is not in this report", "tier=gold"])


def test_a_key_marks_no_row_that_is_on_another_page(page, long_report):
    page.goto(long_report)
    page.keyboard.press("j")
    page.click("#page-on")
    page.keyboard.press("1")
    expect(page.locator("#verdict-status")).to_be_empty()
    for key in "j5k":
        page.keyboard.press(key)
    expect(page.locator("tr.current a")).to_have_text("100-1-S1")
    listed(page).nth(6).focus()
    page.keyboard.press("5")
    page.select_option("#filter-verdict", "noise")
    expect(listed(page)).to_have_text(["7-1-S1", "101-1-S1"])


def test_a_large_report_keeps_the_plots_of_tois(page, long_report):
    page.goto(long_report)
    page.click("#overview summary")
    page.get_by_text("0 of 1 confirmed planets found").click()
    page.locator("#overview-notes").get_by_role("link", name="140-1-S1").click()
    expect(page.locator("#panels canvas")).to_have_count(11)
    page.click("#next")
    expect(page.locator("#panels")).to_contain_text("tessvet plot FOLDER 141-1-S1")


@pytest.mark.parametrize("width", [1280, 500])
def test_a_small_window_shows_rows_headings_and_verdicts(page, long_report, width):
    page.set_viewport_size({"width": width, "height": 600})
    page.goto(long_report)
    expect(verdict_cells(page).nth(5)).to_be_in_viewport(ratio=1)
    verdict_cells(page).nth(60).scroll_into_view_if_needed()
    expect(page.locator("th.verdict")).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.goto(f"{long_report}#1-1-S1")
    expect(page.locator("#labels")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_it_follows_the_dark_setting(page, report):
    page.goto(report)
    for scheme, colour in {"dark": "rgb(17, 22, 28)", "light": "rgb(244, 246, 248)"}.items():
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", colour)


def test_the_title_names_the_sectors(page, tmp_path):
    rows = [tce(1), tce(2, sector=2), tce(3, sector=3), tce(4, last_sector=61, sectors_observed="1 61")]
    page.goto(report_of(tmp_path, *rows))
    expect(page.locator("#title")).to_have_text("Sectors 1–3, 61")  # noqa: RUF001


def test_what_the_catalogue_lacks_is_said_at_the_top(page, tmp_path):
    fetched = Provenance(missing_files={"a_lc.fits": MissingFile("404")}, fetch_notes=[MARKUP])
    page.goto(report_of(tmp_path, tce(status="unreadable", reason="b.fits: is cut off"), provenance=fetched))
    expect(page.locator("#notices p")).to_contain_text(["No TOI list", "not be read", "not be fetched", MARKUP])
    page.get_by_role("button", name="Unreadable (1)").click()
    expect(listed(page)).to_have_text(["1001-1-S1"])


@pytest.mark.parametrize("rows", [[], [unreadable("a.fits")]])
def test_nearly_empty_reports(page, tmp_path, rows):
    page.goto(report_of(tmp_path, *rows))
    expect(page.get_by_role("button", name=f"All ({len(rows)})")).to_be_visible()
    for key in ("j", "1", "Enter"):
        page.keyboard.press(key)
    expect(listed(page)).to_have_count(len(rows))
