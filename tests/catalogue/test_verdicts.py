import pytest

from tessvet.errors import InputError
from tessvet.stages.classify.write_catalogue import check_out
from tests.catalogue.made_up import catalogued, tce

HEADER = "tce_id,signal_id,tic_id,period_days,epoch_btjd,duration_hours,label,note\n"
VERDICT = "1001-1-S1,1001-P3.000-T1326.00,1001,3.0,1326.0,2.4,binary,V-shaped\n"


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
    [("1001-1-S1,maybe", "the label 'maybe' is not one of planet"), ("1001,planet", "'1001' is not an id")],
)
def test_a_line_that_cannot_be_used_stops_the_run_early(tmp_path, line, cause):
    (tmp_path / "verdicts.csv").write_text(f"tce_id,label\n{line}\n")
    with pytest.raises(InputError, match=f"line 2: {cause}"):
        check_out(str(tmp_path))
