import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.catalogue.verdicts import Verdict, VerdictFile, read_verdicts, verdict_file_bytes, with_verdicts
from tessvet.errors import InputError
from tessvet.labels.rows import TceRow, read_rows
from tessvet.labels.user import read_user_labels, user_label
from tessvet.stages.classify.cumulative import write_cumulative
from tessvet.stages.classify.open_catalogue import open_catalogue
from tessvet.stages.classify.verdict_files import with_current_verdicts
from tessvet.stages.classify.write_catalogue import check_out
from tests.catalogue.made_up import catalogued, tce
from tests.labels.test_opinions import OPINIONS

HEADER = "tce_id,signal_id,tic_id,period_days,epoch_btjd,duration_hours,label,note\n"
SIGNAL = "1001-1-S1,1001-P3.000-T1326.00,1001,3.0,1326.0,2.4"
VERDICT = f"{SIGNAL},binary,V-shaped\n"


def saved(who, label, minute, overrules="", signal=SIGNAL):
    """A file as the report saves it."""
    return f"{HEADER[:-1]},who,when,overrules\n{signal},{label},,{who},2027-01-01T10:{minute:02}:00.000Z,{overrules}\n"


def verdicts(rows):
    return {name: row["verdict"] for name, row in rows.items() if row["verdict"]}


def test_a_verdict_follows_its_signal_when_tces_are_renumbered(tmp_path):
    (tmp_path / "verdicts.csv").write_text(HEADER + VERDICT)
    rows, _ = catalogued(tce(period_days=7.7), tce(number=2, period_days=3.001, epoch_btjd=1329.0), out=tmp_path)
    assert verdicts(rows) == {"1001-2-S1": "binary"}
    assert rows["1001-2-S1"]["verdict_note"] == "V-shaped"
    assert (tmp_path / "verdicts.csv").read_text() == HEADER + VERDICT
    assert "1001-2-S1" not in (tmp_path / "tapir_targets.csv").read_text()


def test_the_stores_verdicts_reach_later_sectors_but_not_simulations(tmp_path):
    (tmp_path / "verdicts.csv").write_text(HEADER + VERDICT)
    rows, _ = catalogued(tce(sector=2), tce(sector=3, simulated=True), history=str(tmp_path))
    assert verdicts(rows) == {"1001-1-S2": "binary"}


def test_a_typed_file_needs_only_ids_and_labels_and_its_last_line_counts(tmp_path):
    (tmp_path / "verdicts.csv").write_text("TCE ID;Label\r\n1001-1-S1;planet\r\nTIC 1001-1-s1;False positive\r\n")
    assert verdicts(catalogued(tce(), out=tmp_path)[0]) == {"1001-1-S1": "false_positive"}


@pytest.mark.parametrize(("word", "label"), [("FP", "false_positive"), ("EB", "binary"), ("BEB", "background_binary")])
def test_a_verdict_takes_the_words_of_a_labels_file(tmp_path, word, label):
    (tmp_path / "verdicts.csv").write_text(f"tce_id,label\n1001-1-S1,{word}\n")
    assert verdicts(catalogued(tce(), out=tmp_path)[0]) == {"1001-1-S1": label}
    assert "1001-1-S1" not in (tmp_path / "tapir_targets.csv").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1001-1-S1,maybe,", "the label 'maybe' is not one of planet"),
        ("1001,planet,", "'1001' is not an id"),
        ("1001-1-S1,planet,1/2/27", "when is '1/2/27'"),
    ],
)
def test_a_line_that_cannot_be_used_stops_the_run_early(tmp_path, line, cause):
    (tmp_path / "verdicts.csv").write_text(f"tce_id,label,when\n{line}\n")
    with pytest.raises(InputError, match=f"line 2: {cause}"):
        check_out(str(tmp_path))


def test_every_file_counts_and_a_dispute_is_shown_until_someone_settles_it(tmp_path, caplog):
    caplog.set_level("INFO", "tessvet")
    (tmp_path / "verdicts.csv").write_text(saved("Ana", "planet", 1))
    (tmp_path / "verdicts (1).csv").write_text(saved("Ben", "binary", 2) + "77-1-S9,,,,,,noise,,,,\n")
    row = catalogued(tce(), out=tmp_path)[0]["1001-1-S1"]
    assert (row["verdict"], row["verdict_by"], row["verdict_disputed"]) == ("unclear", "Ana: planet; Ben: binary", True)
    assert [message for message in caplog.messages if message.startswith("Verdicts")] == [
        "Verdicts: 1 applied, from 2 files",
        "Verdicts disputed, and so unclear: 1 (1001-P3.000-T1326.00)",
        "Verdicts on signals that are not in this catalogue: 1 (77-1-S9)",
    ]
    (tmp_path / "cy-verdicts.csv").write_text(saved("Cy", "binary", 3, "planet"))
    row = catalogued(tce(), out=tmp_path)[0]["1001-1-S1"]
    assert (row["verdict"], row["verdict_by"]) == ("binary", "Ben: binary; Cy: binary; Ana: planet (overruled)")


def test_another_table_with_verdicts_in_its_name_is_passed_over(tmp_path, caplog):
    (tmp_path / "verdicts-by-month.csv").write_text("month,planets\n1,3\n")
    assert verdicts(catalogued(tce(), out=tmp_path)[0]) == {}
    assert "verdicts-by-month.csv is not read as verdicts" in caplog.text


def test_a_saved_verdict_outlives_a_file_that_is_copied_over_but_follows_an_edit(tmp_path, caplog):
    other = "1002-1-S1,1002-P3.000-T1326.00,1002,3.0,1326.0,2.4"
    for text, expected in [
        (saved("Ana", "planet", 1), {"1001-1-S1": "planet"}),
        (saved("Ana", "noise", 1), {"1001-1-S1": "noise"}),
        (saved("Ben", "binary", 2, signal=other), {"1001-1-S1": "noise", "1002-1-S1": "binary"}),
        (saved("Ana", "clear", 3), {"1002-1-S1": "binary"}),
    ]:
        (tmp_path / "verdicts.csv").write_text(text)
        assert verdicts(catalogued(tce(), tce(1002), out=tmp_path)[0]) == expected
    assert "no longer in a verdict file, and kept in .tessvet-verdicts.csv: 1 (1001-1-S1)" in caplog.text


def test_a_typed_id_stays_with_its_signal_when_a_candidate_is_added_above_it(tmp_path, caplog):
    catalogued(tce(), out=tmp_path)
    (tmp_path / "verdicts.csv").write_text("tce_id,label\n1001-1-S1,planet\n")
    for _ in range(3):
        assert verdicts(catalogued(tce(period_days=7.7), tce(number=2), out=tmp_path)[0]) == {"1001-2-S1": "planet"}
    (tmp_path / "verdicts.csv").write_text("tce_id,label\n")
    assert verdicts(catalogued(tce(), out=tmp_path)[0]) == {}
    assert "gone from their file since the last run: 1 (1001-1-S1 planet)" in caplog.text


def test_a_file_anywhere_in_a_store_reaches_all_its_catalogues(tmp_path):
    history, first = str(tmp_path / "history"), tmp_path / "catalogues/s0001-s0001/a"
    catalogued(tce(), out=first, history=history)
    (first / "verdicts.csv").write_text("tce_id,label\n1001-1-S1,noise\n")
    later = tmp_path / "catalogues/s0002-s0002/b"
    assert verdicts(catalogued(tce(sector=2), out=later, history=history)[0]) == {"1001-1-S2": "noise"}
    assert write_cumulative(history, str(tmp_path / "all"))[0]["verdict"].to_pylist() == ["noise"]
    (tmp_path / "classified/mine").mkdir(parents=True)
    (tmp_path / "classified/mine/verdicts-ana.csv").write_text(saved("Ana", "planet", 1, "noise"))
    for folder, expected in {later: "planet", tmp_path / "all": "noise"}.items():
        assert with_current_verdicts(open_catalogue(str(folder)), str(folder))["verdict"].to_pylist() == [expected]


def test_files_without_times_go_by_place_as_in_the_first_release(tmp_path):
    for place, label in {"history": "noise", "catalogues/s1-s1/a": "planet", "catalogues/s1-s1/b": "binary"}.items():
        (tmp_path / place).mkdir(parents=True)
        (tmp_path / place / "verdicts.csv").write_text(f"{HEADER}{SIGNAL},{label},\n")
    rows, _ = catalogued(tce(), out=tmp_path / "catalogues/s1-s1/c", history=str(tmp_path / "history"))
    assert verdicts(rows) == {"1001-1-S1": "binary"}


@pytest.fixture(scope="module")
def three_sectors(tmp_path_factory):
    out = tmp_path_factory.mktemp("three")
    catalogued(tce(), tce(sector=2, period_days=3.0004), tce(1002, sector=3), out=out)
    return open_catalogue(str(out))


@given(st.lists(st.lists(st.tuples(st.sampled_from([1001, 1002]), OPINIONS), min_size=1, max_size=4)), st.randoms())
def test_any_order_of_merging_gives_the_same_verdicts_and_training_labels(three_sectors, files, random):
    def merged(contents):
        read = [VerdictFile(str(index), read_verdicts(data, "f")) for index, data in enumerate(contents)]
        catalogue, log = with_verdicts(three_sectors, read)
        return catalogue.select(["verdict", "verdict_note", "verdict_by"]).to_pylist(), verdict_file_bytes(log)

    contents = [
        verdict_file_bytes(Verdict(f"{star}-1-S1", f"{star}-x", star, 3.0, 1326.0, 2.4, said) for star, said in lines)
        for lines in files
    ]
    expected, _ = merged(contents)
    random.shuffle(contents)
    split = random.randint(0, len(contents))
    assert merged([*contents[split:], merged(contents[:split])[1], *contents[:1]])[0] == expected
    labels = [read_user_labels(data, "f") for data in contents]
    assert [user_label(row, labels) for row in read_rows(three_sectors, TceRow)] == [r["verdict"] for r in expected]
