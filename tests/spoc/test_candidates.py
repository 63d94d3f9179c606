import numpy as np
import pytest

from tessvet.errors import InputError
from tessvet.spoc.candidates import read_candidates
from tessvet.spoc.names import SearchRun

HEADER = "tic_id,period_days,epoch_btjd,duration_hours"


def read(text):
    return read_candidates(text.encode(), "mine.csv")


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\n2041563029,3.25,1326.75,3",
        "tic,period,t0,duration_days\nTIC 2041563029,3.25,2458326.75,0.125",
        "TIC ID,Period (days),Epoch (BJD),Duration (hours)\n2041563029.0,3.25,2458326.75,3",
        "\ufeffMy planets\r\n\r\nTIC;P;T0 (BJD-2457000);dur_min\r\n 2041563029 ; 3,25;1.326,75;180\r\n;;;\r\n",
        "tid\tpl_orbper\tpl_tranmid\tpl_trandurh\n2041563029\t3.25\t2458326.75\t3\n",
        '# tic period t0 duration_h\n"2,041,563,029"   3.25  1326.75  3\n',
    ],
)
def test_one_candidate_however_it_is_written(text):
    found = read(text)
    columns = (found.tic_ids, found.period_days, found.epoch_btjd, found.duration_hours)
    assert np.concatenate(columns).tolist() == [2041563029, 3.25, 1326.75, 3]
    assert found.runs == [None]


def test_sectors_and_depths():
    found = read(f"{HEADER},sector,depth_ppt\n1,3,1326,3,14-26,5\n1,3,1326,3,26.0,\n1,3,1326,3,,-2\n")
    assert found.runs == [SearchRun(14, 26), SearchRun(26, 26), None]
    np.testing.assert_array_equal(found.depth_ppm, [5000, np.nan, 2000])


def test_a_depth_with_no_unit_is_not_guessed_at():
    assert np.isnan(read(f"{HEADER},depth\n1,3,1326,3,0.5\n").depth_ppm).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tic,period,t0,duration\n1,3,1326,0.1", "duration may be in days or in hours"),
        ("tic,period,t0\n1,3,1326", "no duration column"),
        ("tic,t0,duration_hours\n1,1326,3", "no header line with a column called period_days"),
        (HEADER, "no candidates"),
        (f"{HEADER}\n1,3,1326,3\n\n2,three,1326,3", "line 4: period_days is 'three'"),
        (f"{HEADER}\n1,0,1326,3", "line 2: period_days is '0'"),
        (f"{HEADER}\n1,3,,3", "line 2: epoch_btjd is ''"),
        (f"{HEADER}\n1,3,58326.25,3", "line 2: epoch_btjd is '58326.25'"),
        (f"{HEADER}\n1,3,8326.75,3", "line 2: epoch_btjd is '8326.75'"),
        (f"{HEADER}\n1,3,1326,80", "line 2: duration_hours is '80'.*shorter than the period"),
        (f"{HEADER}\n2.04156E+09,3,1326,3", "line 2: '2.04156E\\+09' .* a spreadsheet has rounded it"),
        (f"{HEADER}\nWASP-126,3,1326,3", "line 2: 'WASP-126' is not a TIC number"),
        (f"{HEADER}\n0,3,1326,3", "line 2: '0' is not a TIC number"),
        (f"{HEADER},sector\n1,3,1326,3,1 and 2", "line 2: sector is '1 and 2'"),
    ],
)
def test_a_fault_is_named_by_line_and_value(text, cause):
    with pytest.raises(InputError, match=f"mine.csv: .*{cause}"):
        read(text)
