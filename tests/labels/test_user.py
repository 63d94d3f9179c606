import pytest

from tessvet.errors import InputError
from tessvet.labels.rows import TceRow
from tessvet.labels.user import read_user_labels, user_label

TCE = TceRow("123-2-S5", 123, 2, 5, 5, period_days=3.5, epoch_btjd=1440.25, duration_hours=2.0)


def label_of(*texts):
    return user_label(TCE, [read_user_labels(text.encode(), "labels.csv") for text in texts])


@pytest.mark.parametrize(
    "text",
    [
        "tce_id,label\n123-2-S5,false_positive\n",
        "tic_id,sector,tce_number,label\n123,5,1,planet\n123,5,2,FP\n123,6,2,planet\n",
        "tic_id,period_days,epoch_btjd,label\n123,3.5,1090.25,false positive\n123,7.1,1440.25,planet\n",
        "\ufeffMy labels\r\n\r\nTIC;Period;T0;Verdict\r\nTIC 123; 3,5 ;2458440,25;False-Positive\r\n;;;\r\n",
        "tce_id,label\n123-2-S5,planet\n123-2-s5,fp\n123-2-S5,\n",
    ],
)
def test_ways_to_name_a_tce(text):
    assert label_of(text) == "false_positive"


def test_the_same_period_at_another_phase_is_another_signal():
    assert label_of("tic_id,period_days,epoch_btjd,label\n123,3.5,1442.0,planet\n") is None


def test_a_later_file_overrules_an_earlier_one():
    assert label_of("tce_id,label\n123-2-S5,planet\n", "tce_id,label\n123-2-S5,EB\n") == "binary"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tce_id,label\n123-2-S5,planet\n123-1-S5,plannet\n", "line 3.*'plannet'"),
        ("tic_id,label\n123,planet\n", "line 2.*names no TCE"),
        ("tce_id,label\n123-2-S5,\n", "no labels"),
    ],
)
def test_a_bad_line_is_named(text, message):
    with pytest.raises(InputError, match=message):
        label_of(text)
