"""Two vetters' verdicts, from Chromium and Firefox into a store, through `update`, and back onto the page."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tessvet.stages.classify.cumulative import write_cumulative
from tessvet.stages.classify.open_catalogue import open_catalogue
from tessvet.stages.update.steps import run_update
from tests.archive import releases
from tests.catalogue.report.firefox import firefox, wait_for
from tests.catalogue.report.pages import chosen_labels, save
from tests.fixtures import simulated_sector

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
archive = releases.archive


@pytest.mark.skipif(FIREFOX is None, reason="needs firefox on the path")
def test_verdicts_go_round_through_both_browsers_and_an_update(page, archive, tiny_model, tmp_path):
    def update():
        run_update(str(store), archive=archive.url, model=str(tiny_model), rescore=store.exists())
        return max((store / "catalogues/s0009-s0009").glob("*/report.html"))

    def verdicts(catalogue):
        return {row["tic_id"]: row["verdict_by"] for row in catalogue.to_pylist() if row["verdict"]}

    store = tmp_path / "store"
    rows = simulated_sector(tmp_path / "sector", sector=9, stars=2, seed=9, flight=True)
    for path in (tmp_path / "sector").rglob("tess*"):
        shutil.copy(path, archive.folder)
    first, second = (row for row in rows if row["tce_number"] == 1)
    report = update()

    for row in (first, second):
        page.goto(f"{report.as_uri()}#{row['tce_id']}")
        page.fill("#vetter", "Ana")
        page.click("#labels [value=planet]")
    (tmp_path / "ana.csv").write_text(save(page))
    shutil.copy(tmp_path / "ana.csv", store / "history/verdicts.csv")

    with firefox(FIREFOX, tmp_path) as browser:
        browser.call("Navigate", url=f"{report.as_uri()}#{first['tce_id']}")
        browser.type("#vetter", "Ben\n")
        browser.click("#labels [value=binary]")
        browser.type("#note", 'é, "V"')
        browser.type("#verdict-file", str(tmp_path / "ana.csv"))
        wait_for(lambda: "1 disputed" in browser.text("#message"))
        browser.call("Navigate", url=f"{report.as_uri()}#{second['tce_id']}")
        wait_for(lambda: second["tce_id"] in browser.text("#candidate-title"))
        browser.click("#labels [value=clear]")
        browser.call("Refresh")
        assert browser.text("#verdict-status") == "1 verdict, 1 disputed, 2 changes not yet saved to a file"
        assert Path(shutil.copy(browser.save(), report.parent)).name.startswith("verdicts-Ben-")

        rescored = update()
        assert rescored != report
        expected = {first["tic_id"]: "Ana: planet; Ben: binary"}
        assert verdicts(open_catalogue(str(rescored.parent))) == expected
        assert verdicts(write_cumulative(str(store / "history"), str(tmp_path / "all"))[0]) == expected
        browser.call("Navigate", url=f"{rescored.as_uri()}#{first['tce_id']}")
        assert browser.text("#verdict-status") == "1 verdict, 1 disputed"
        assert 'Ben: binary, é, "V"' in browser.text("#verdict-log")

    page.goto(f"{rescored.as_uri()}#{second['tce_id']}")
    expect(page.locator("#verdict-log li")).to_contain_text(["Ben: cleared", "Ana: planet"])
    expect(chosen_labels(page)).to_have_count(0)
