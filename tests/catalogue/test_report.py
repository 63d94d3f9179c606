"""The report in a real browser. Every test also checks that it logs no error and asks the network for nothing."""

import csv
import io
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tessvet.catalogue.report import html
from tessvet.catalogue.summary import MissingFile, Provenance
from tessvet.catalogue.verdicts import read_verdicts
from tessvet.labels.rows import TceRow, read_rows
from tessvet.labels.user import read_user_labels, user_label
from tests.catalogue.made_up import catalogued, scored, series, tce, toi_list, unreadable

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on the path")
MARKUP = "</script><!--<script><img src=x onerror=alert(1)>$script"
NOTE = '=1+1, "<b>deep</b>"'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    problems = []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url))
        yield page
    assert problems == []


def write_report(folder):
    gappy = series(2)
    gappy["plot_local_ppm"][3] = np.nan
    gappy["plot_secondary_ppm"][:] = np.nan
    catalogued(
        tce(1, period_days=3.0, p_planet=0.99, **series(1)),
        tce(2, period_days=5.123456789012, p_planet=0.9, period_err_days=1e-4, epoch_err_days=1e-3, **gappy),
        tce(3, period_days=2.2, p_planet=0.8, odd_even_sigma=6.0, **series(3)),
        tce(4, period_days=13.7, p_planet=0.1, status="table_only"),
        unreadable(MARKUP),
        out=folder / "out",
        known=toi_list(folder, f"1,101.01,CP,2458326.0,,3.0,,2.4,{MARKUP}"),
    )
    return folder / "out/report.html"


def listed(page):
    return page.locator("#tces tbody td:first-child")


def save(page):
    with page.expect_download() as download:
        page.click("#save-verdicts")
    return download.value.path().read_text()


def chosen_label(page):
    return page.locator("#labels [aria-pressed=true]")


def test_sort_filter_open_mark_and_save(page, tmp_path):
    page.goto(write_report(tmp_path).as_uri())
    expect(listed(page)).to_have_text(["2-1-S1", "3-1-S1"])
    expect(page.locator("#overview-charts canvas")).to_have_count(3)
    page.get_by_role("button", name="All (5)").click()
    page.get_by_role("button", name="Period, d").click()
    expect(listed(page)).to_have_text(["3-1-S1", "1-1-S1", "2-1-S1", "4-1-S1", f"file:{MARKUP}"])
    page.select_option("#filter-flag", "odd_even")
    expect(listed(page)).to_have_text(["3-1-S1"])
    page.select_option("#filter-flag", "")
    page.fill("#search", "TOI 101")
    expect(listed(page)).to_have_text(["1-1-S1"])
    page.fill("#search", "")
    listed(page).nth(2).click()
    expect(page.locator("#panels canvas")).to_have_count(10)
    page.fill("#night", "2020-07-26")
    expect(page.locator("#next-transit")).to_contain_text("BJD 2459058.6543 ± 21 min2020-07-28 03:42")
    page.get_by_role("button", name="candidate").click()
    page.fill("#note", NOTE)
    saved = save(page)
    assert list(csv.DictReader(io.StringIO(saved))) == [
        {
            "tce_id": "2-1-S1",
            "signal_id": "2-P5.123-T1326.00",
            "tic_id": "2",
            "period_days": "5.123456789012",
            "epoch_btjd": "1326",
            "duration_hours": "2.4",
            "label": "candidate",
            "note": f"'{NOTE}",
        }
    ]
    assert read_verdicts(saved.encode(), "verdicts.csv")[0].note == NOTE
    labels = [read_user_labels(saved.encode(), "verdicts.csv")]
    rows = read_rows(scored(*(tce(2, period_days=days) for days in (5.1235, 7.0))), TceRow)
    assert [user_label(row, labels) for row in rows] == ["candidate", None]


def test_the_keyboard_steps_through_every_kind_of_row_and_markup_stays_text(page, tmp_path):
    page.goto(write_report(tmp_path).as_uri())
    page.get_by_role("button", name="All (5)").click()
    for key in ("j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#known")).to_contain_text(MARKUP)
    for key in "j4jjjj":
        page.keyboard.press(key)
    expect(page.locator("#candidate-title")).to_have_text(f"file:{MARKUP}")
    page.go_back()
    expect(page.locator("#tces tbody td:last-child")).to_have_text(["", "binary", "", "", ""])
    expect(page.locator("img")).to_have_count(0)


def test_plots_are_drawn_from_the_rows_own_series(page, tmp_path):
    page.goto(write_report(tmp_path).as_uri() + "#2-1-S1")
    curve, transit, orbit = page.evaluate("chartsIn.get(byId('panels')).slice(0, 3).map(({ chart }) => chart.data)")
    expected = series(2)
    expected["plot_local_ppm"][3] = np.nan
    assert curve[0] == pytest.approx(expected["plot_time_btjd"], abs=1e-3)
    assert (transit[0][30], transit[0][-1]) == pytest.approx((0, 6 - 6 / 61))
    assert np.array(transit[1], float) == pytest.approx(expected["plot_local_ppm"], abs=8, nan_ok=True)
    assert (orbit[0][0], orbit[0][-1]) == pytest.approx((-0.249, 0.749))
    assert orbit[1] == pytest.approx(np.roll(expected["plot_global_ppm"], -125), abs=8)


def test_verdicts_survive_a_rerun_and_the_newer_one_wins(page, tmp_path):
    address = write_report(tmp_path).as_uri() + "#2-1-S1"
    verdict_file = tmp_path / "out/verdicts.csv"

    def rerun():
        write_report(tmp_path)
        page.reload()

    page.goto(address)
    page.keyboard.press("1")
    rerun()
    expect(chosen_label(page)).to_contain_text("planet")
    verdict_file.write_text(save(page))
    page.keyboard.press("5")
    rerun()
    expect(chosen_label(page)).to_contain_text("noise")
    verdict_file.write_text("tce_id,label\n2-1-S1,binary\n77-1-S9,planet\n")
    rerun()
    expect(chosen_label(page)).to_contain_text("binary")
    assert [verdict.tce_id for verdict in read_verdicts(save(page).encode(), "saved")] == ["2-1-S1", "77-1-S9"]


def test_loading_a_file_that_a_spreadsheet_saved(page, tmp_path):
    page.goto(write_report(tmp_path).as_uri() + "#3-1-S1")
    path = tmp_path / "mine.csv"
    path.write_text("tce_id,label\n3-1-S1,maybe\n")
    page.set_input_files("#verdict-file", path)
    expect(page.locator("#verdict-status")).to_contain_text('mine.csv was not loaded: the label "maybe"')
    lines = ["\ufeffTCE ID;period_days;Label;note", '3-1-S1;2,2;False positive;"\'=a;""b"""', "2-1-S1;9,9;planet;"]
    path.write_text("\r\n".join(lines))
    page.set_input_files("#verdict-file", path)
    expect(page.locator("#verdict-status")).to_have_text("Loaded 2, of which 1 on signals in this report")
    expect(chosen_label(page)).to_contain_text("false positive")
    expect(page.locator("#note")).to_have_value('=a;"b"')


def test_in_a_frame_that_allows_only_scripts(page, tmp_path):
    page.set_content('<iframe sandbox="allow-scripts" width="1200" height="700"></iframe>')
    page.locator("iframe").evaluate("(frame, html) => (frame.srcdoc = html)", write_report(tmp_path).read_text())
    frame = page.frame_locator("iframe")
    listed(frame).first.click()
    expect(frame.locator("#panels canvas")).to_have_count(10)
    expect(frame.get_by_label("ExoFOP")).to_have_value("https://exofop.ipac.caltech.edu/tess/target.php?id=2")
    page.keyboard.press("2")
    frame.locator("#save-verdicts").click()
    expect(frame.locator("#verdict-copy")).to_be_visible()
    [verdict] = read_verdicts(frame.locator("#verdict-csv").input_value().encode(), "copied")
    assert (verdict.tce_id, verdict.label) == ("2-1-S1", "candidate")


def test_a_large_report_is_paged_and_keeps_the_plots_of_tois(page, tmp_path, monkeypatch):
    monkeypatch.setattr(html, "PLOT_BUDGET_BYTES", 30_000)
    rows = [tce(star, period_days=3.0 + star / 7, p_planet=0.4 - star / 1000, **series()) for star in range(1, 151)]
    catalogued(*rows, out=tmp_path / "out", known=toi_list(tmp_path, "140,101.01,CP,2458326.0,,23.0,,2.4,"))
    page.goto((tmp_path / "out/report.html").as_uri())
    page.click("#page-on")
    expect(page.locator("#shown")).to_contain_text("150 of 150")
    expect(listed(page)).to_have_count(50)
    page.get_by_text("0 of 1 confirmed planets found").click()
    page.locator("#overview-notes").get_by_role("button", name="140-1-S1").click()
    expect(page.locator("#panels canvas")).to_have_count(11)
    page.click("#next")
    expect(page.locator("#panels")).to_contain_text("tessvet plot FOLDER 141-1-S1")


def test_a_page_leads_to_the_signals_other_sectors_and_the_stars_other_signals(page, tmp_path):
    rows = [tce(), tce(sector=2, p_planet=0.7), tce(number=2, period_days=7.7), tce(2, 2, period_days=5.0)]
    catalogued(*rows, out=tmp_path)
    page.goto((tmp_path / "report.html").as_uri() + "#1001-1-S1")
    for link, tce_id in {"S2 0.70": "1001-1-S2", "7.7 d": "1001-2-S1", "3 d": "1001-1-S1"}.items():
        page.get_by_role("button", name=link, exact=True).click()
        expect(page.locator("#candidate-title")).to_have_text(f"TIC {tce_id}")


def test_what_the_catalogue_lacks_is_said_at_the_top(page, tmp_path):
    fetched = Provenance(missing_files={"a_lc.fits": MissingFile("404")}, fetch_notes=[MARKUP])
    catalogued(tce(status="unreadable", reason="b.fits: is cut off"), out=tmp_path, provenance=fetched)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#notices p")).to_contain_text(["No TOI list", "not be read", "not be fetched", MARKUP])
    expect(page.locator("#counts b").first).to_have_text("1")
    page.get_by_role("button", name="Unreadable (1)").click()
    expect(listed(page)).to_have_text(["1001-1-S1"])


@pytest.mark.parametrize("rows", [[], [unreadable("a.fits")], [tce(**series())]])
def test_nearly_empty_reports(page, tmp_path, rows):
    catalogued(*rows, out=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("button", name=f"All ({len(rows)})")).to_be_visible()
    expect(listed(page)).to_have_count(len(rows))
