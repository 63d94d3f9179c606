import csv
import io
import json
import random
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tessvet.catalogue.verdicts import Verdict, VerdictFile, read_verdicts, verdict_file_bytes, with_verdicts
from tessvet.labels.opinions import Opinion
from tessvet.labels.rows import TceRow, read_rows
from tessvet.labels.user import read_user_labels, user_label
from tessvet.stages.classify.open_catalogue import open_catalogue
from tests.catalogue.made_up import scored, tce
from tests.catalogue.report.pages import chosen_labels, listed, load, report_of, save, verdict_cells, write_report

NOTE = '=1+1, "<b>deep</b>"'


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def sign(page, name):
    page.fill("#vetter", name)
    page.keyboard.press("Enter")


def lines(text):
    return [(line["tce_id"], line["label"], line["who"]) for line in csv.DictReader(io.StringIO(text))]


def filed(out):
    return {row["tce_id"]: row["verdict"] for row in open_catalogue(str(out)).to_pylist() if row["verdict"]}


def test_a_verdict_is_saved_as_one_line_that_the_commands_read(page, report):
    page.goto(f"{report}#2-1-S1")
    page.get_by_role("button", name="candidate").dblclick()
    page.locator("#note").press_sequentially(NOTE)
    sign(page, "Ana")
    expect(page.locator("#verdict-status")).to_have_text("1 verdict, 1 change not yet saved to a file")
    saved = save(page)
    [line] = csv.DictReader(io.StringIO(saved))
    assert abs(datetime.fromisoformat(line.pop("when")) - datetime.now(UTC)) < timedelta(minutes=5)
    assert line == {
        **{"tce_id": "2-1-S1", "signal_id": "2-P5.123-T1326.00", "tic_id": "2", "period_days": "5.123456789012"},
        **{"epoch_btjd": "1326", "duration_hours": "2.4", "label": "candidate", "note": f"'{NOTE}"},
        **{"who": "Ana", "overrules": ""},
    }
    assert read_verdicts(saved.encode(), "verdicts.csv")[0].opinion.note == NOTE
    labels = [read_user_labels(saved.encode(), "verdicts.csv")]
    rows = read_rows(scored(*(tce(2, period_days=days) for days in (5.1235, 7.0))), TceRow)
    assert [user_label(row, labels) for row in rows] == ["candidate", None]
    page.reload()
    expect(page.locator("#verdict-status")).to_have_text("1 verdict")


def test_a_colleagues_file_reverts_no_change_and_a_difference_shows_both(page, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/verdicts.csv").write_text("tce_id,label\n1-1-S1,planet\n2-1-S1,planet\n3-1-S1,planet\n")
    page.goto(write_report(tmp_path) + "#view=all&sort=tce_id")
    theirs = save(page) + '"3-1-S1",,,,,,noise,"odd, even",Ben,2020-01-01 10:00,planet\n4-1-S1,,,,,,noise,,Ben,,\n'
    sign(page, "Ana")
    press(page, *"j4j0j2")
    load(page, theirs)
    expect(page.locator("#message")).to_contain_text("Loaded 5 lines on 4 signals: 2 new, 1 disputed")
    expect(verdict_cells(page)).to_have_text(["binary", "", "candidate / noise", "noise", ""])
    (tmp_path / "out/verdicts (1).csv").write_text(save(page))
    write_report(tmp_path)
    assert filed(tmp_path / "out") == {"1-1-S1": "binary", "3-1-S1": "unclear", "4-1-S1": "noise"}
    page.get_by_role("link", name="1 disputed").click()
    listed(page).click()
    expect(page.locator("#verdict-log li")).to_contain_text(["Ana: candidate", "Ben: noise, odd, even", "planet"])
    press(page, "5")
    expect(chosen_labels(page)).to_have_text(["5 noise"])


def test_a_load_can_be_undone(page, report):
    page.goto(report)
    press(page, "j", "1")
    load(page, "tce_id,label\n2-1-S1,noise\n")
    page.get_by_role("button", name="Undo").click()
    expect(verdict_cells(page)).to_have_text(["planet", ""])


def test_tabs_and_reports_that_share_a_signal_add_to_each_other(page, report, tmp_path):
    tab, later = page.context.new_page(), page.context.new_page()
    page.goto(f"{report}#2-1-S1")
    tab.goto(f"{report}#2-1-S1")
    later.goto(report_of(tmp_path, tce(2, sector=2, period_days=5.1236), tce(99)) + "#2-1-S2")
    press(page, "1")
    expect(chosen_labels(tab)).to_contain_text("planet")
    tab.fill("#note", "deep")
    expect(page.locator("#note")).to_have_value("deep")
    expect(later.locator("#note")).to_have_value("deep")
    press(later, "4")
    later.goto(later.url.replace("#2-1-S2", "#99-1-S1"))
    press(later, "5")
    expect(page.locator("#verdict-log li")).to_contain_text(["binary, deep", "planet, deep", "planet"])
    assert [line[:2] for line in lines(save(page))] == [*[("2-1-S1", "planet")] * 2, ("2-1-S2", "binary")]


def test_a_loaded_verdict_follows_its_signal_and_those_on_other_stars_are_kept(page, report, tmp_path):
    page.goto(f"{report}#2-1-S1")
    press(page, *"1j4")
    saved = save(page)
    page.evaluate("localStorage.clear()")
    rows = [tce(2, 2, sector, period_days=5.1237) for sector in (2, 3)]
    page.goto(report_of(tmp_path, *rows, tce(2, 1, 2, period_days=7.7)) + "#2-2-S2")
    load(page, saved)
    expect(page.locator("#message")).to_contain_text("2 new, 1 outside this report and kept")
    page.reload()
    expect(chosen_labels(page)).to_contain_text("planet")
    expect(page.locator("#verdict-log")).to_contain_text("One verdict covers the 2 TCEs of this signal, also 2-2-S3")
    assert lines(save(page)) == [("2-1-S1", "planet", ""), ("3-1-S1", "binary", "")]


def test_a_single_transit_takes_a_verdict(page, tmp_path):
    page.goto(report_of(tmp_path, tce() | {"period_days": None}) + "#1001-1-S1")
    press(page, "2")
    (tmp_path / "verdicts.csv").write_text(saved := save(page))
    moved = tce(number=2) | {"period_days": None, "epoch_btjd": 1326.02}
    report_of(tmp_path, moved, tce() | {"period_days": None, "epoch_btjd": 1340.0})
    assert filed(tmp_path) == {"1001-2-S1": "candidate"}
    assert user_label(read_rows(scored(moved), TceRow)[0], [read_user_labels(saved.encode(), "f")]) == "candidate"


def test_the_first_releases_storage_is_read(page, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/verdicts.csv").write_text("tce_id,label\n2-1-S1,planet\n")
    page.goto(write_report(tmp_path))
    verdict = {"tce_id": "2-1-S1", "signal_id": "2-P5.123-T1326.00", "tic_id": 2, "period_days": 5.123456789012}
    verdict |= {"epoch_btjd": 1326, "duration_hours": 2.4, "label": "noise", "note": ""}
    stored = json.dumps({"verdict": verdict, "replaces": ["planet|", "|"]})
    page.evaluate("(text) => localStorage.setItem('tessvet.verdict.2-P5.123-T1326.00', text)", stored)
    page.reload()
    expect(verdict_cells(page)).to_have_text(["noise", ""])
    (tmp_path / "out/verdicts-mine.csv").write_text(save(page))
    expect(page.locator("#verdict-status")).to_have_text("1 verdict")
    write_report(tmp_path)
    assert filed(tmp_path / "out") == {"2-1-S1": "noise"}


def test_with_no_storage_verdicts_can_still_be_saved(page, report):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page.goto(report)
    press(page, "j", "1", "4")
    expect(page.locator("#verdict-status")).to_contain_text("1 change lost if you leave without saving")
    assert lines(save(page)) == [("2-1-S1", "binary", "")]


def test_a_file_loads_as_a_spreadsheet_saved_it_or_not_at_all(page, report):
    page.goto(f"{report}#3-1-S1")
    for content, cause in {
        "tce_id,label\n3-1-S1,planet\n3-1-S1,maybe\n": 'row 3: the label "maybe"',
        'tce_id,label,note\n3-1-S1,planet,"open\n2-1-S1,noise,\n': "row 2: a quote is not closed",
        "tce_id,label,when\n3-1-S1,planet,1/2/27\n": 'row 2: when is "1/2/27"',
        "tce_id,label,note\n3-1-S1,planet,é\n".encode("cp1252"): "it is not UTF-8 text",
    }.items():
        load(page, content)
        expect(page.locator("#message")).to_contain_text(f"theirs.csv was not loaded: {cause}")
    expect(chosen_labels(page)).to_have_count(0)
    rows = [
        "\ufeffMine",
        "note;TCE ID;period_days;Label;epoch_btjd",
        '"\'=a;""b""";3-1-S1;2,2;False positive;1.326,00',
        "#1;2-1-S1;;EB",
    ]
    load(page, "\r\n".join(rows))
    expect(page.locator("#message")).to_contain_text("Loaded 2 lines")
    expect(chosen_labels(page)).to_contain_text("false positive")
    expect(page.locator("#note")).to_have_value('=a;"b"')


def test_digits_after_a_slash_are_a_search(page, report):
    page.goto(f"{report}#2-1-S1")
    press(page, "/", "4")
    expect(listed(page)).to_have_text(["4-1-S1"])
    expect(page.locator("#verdict-status")).to_be_empty()


def test_a_frame_takes_no_verdicts_and_points_to_the_full_page(page, tmp_path):
    write_report(tmp_path)
    page.set_content('<iframe sandbox="allow-scripts" width="500" height="700"></iframe>')
    page.locator("iframe").evaluate(
        "(frame, html) => (frame.srcdoc = html)", (tmp_path / "out/report.html").read_text()
    )
    frame = page.frame_locator("iframe")
    expect(frame.locator("#frame-notice")).to_contain_text("View All")
    listed(frame).first.click()
    expect(frame.locator("#panels canvas")).to_have_count(10)
    expect(frame.get_by_label("ExoFOP")).to_have_value("https://exofop.ipac.caltech.edu/tess/target.php?id=2")
    press(page, "2", "Escape")
    expect(verdict_cells(frame)).to_have_text(["", ""])
    expect(frame.locator("#save-verdicts")).to_be_hidden()


@pytest.mark.parametrize("seed", range(2))
def test_the_page_and_the_commands_agree_on_random_files_in_any_order(page, tmp_path, seed):
    draw = random.Random(seed)
    rows = [
        tce(star, number, draw.choice([2, 30, 97]), period_days=3.0 * number, mes=draw.uniform(7, 60))
        for star in range(1, 31)
        for number in (1, 2)
    ]
    page.goto(report_of(tmp_path, *rows))

    def line():
        star, period_days = draw.randint(1, 30), draw.choice([1.5, 3.0, 6.0]) * draw.gauss(1, 0.002)
        when = draw.choice([None, *(datetime(2027, 1, day, tzinfo=UTC) for day in (1, 2, 3))])
        words = ["planet", "binary", "noise"]
        label, overrules = draw.choice([*words, None]), frozenset(draw.sample([*words, "clear"], draw.randint(0, 2)))
        opinion = Opinion(label, draw.choice(["", "a", "b"]), draw.choice(["", "Ana", "Ben"]), when, overrules)
        return Verdict(f"{star}-9-S1", "", star, period_days, 1326 + draw.gauss(0, 0.3), 2.4, opinion)

    files = [verdict_file_bytes(line() for _ in range(120)) for _ in range(3)]
    read = [VerdictFile(str(index), read_verdicts(data, "f")) for index, data in enumerate(files)]
    catalogue, _ = with_verdicts(open_catalogue(str(tmp_path)), read)
    expected = [[row["verdict"] or "", row["verdict_note"] or ""] for row in catalogue.to_pylist()]
    assert len({label for label, _ in expected}) == 5
    for data in draw.sample(files, len(files)):
        load(page, data)
        page.locator("#message").get_by_role("button", name="Close").click()
    assert page.evaluate("allRows.map(verdictOf).map(({ label, note }) => [label, note])") == expected
