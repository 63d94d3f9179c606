import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.core.limits import MAX_TABLE_CELLS, MAX_TABLE_ROWS
from tessvet.errors import InputError
from tessvet.spoc.text_table import TIC_NAMES, read_text_table

NEEDS = (TIC_NAMES, ("value",))


def read(text):
    return read_text_table(text.encode(), "x.csv", NEEDS)


@given(
    rows=st.lists(st.tuples(st.integers(1, 10**11), st.floats(-1e7, 1e7)), min_size=1, max_size=6),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "\ufeff", "Stars and values of 2026\n\n", "# tic numbers\n"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    space=st.sampled_from(["", " ", "\N{NO-BREAK SPACE}"]),
    prefix=st.sampled_from(["", "TIC ", "tic", "00"]),
    empty_rows=st.booleans(),
)
def test_a_table_survives_any_way_of_saving_it(rows, marks, newline, title, case, space, prefix, empty_rows):
    separator, decimal_mark = marks
    lines = [[case("tic id"), case("value")]]
    for tic_id, value in rows:
        lines += [[f"{prefix}{tic_id}", f"{value:.5f}".replace(".", decimal_mark)], *[["", ""]] * empty_rows]
    text = title + "\n".join(separator.join(space + cell + space for cell in line) for line in lines)
    sheet = read(text.replace("\n", newline))
    assert sheet.tic_ids().tolist() == [tic_id for tic_id, _ in rows]
    np.testing.assert_allclose(sheet.numbers("value"), [value for _, value in rows], atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    ("cell", "other_cell", "value"),
    [
        ("1,326", "0,5", 1.326),
        ("1.326", "0,5", 1326),
        ("1,326", "0.5", 1326),
        ("1.326", "0.5", 1.326),
        ("2.458.326,75", "1", 2458326.75),
        ("2,458,326.75", "1", 2458326.75),
        ("2 458 326,75", "1", 2458326.75),
        ("\N{MINUS SIGN}1,5E-03", "1", -0.0015),
        ("#N/A", "1", np.nan),
    ],
)
def test_a_number_is_read_by_the_marks_that_the_table_uses(cell, other_cell, value):
    np.testing.assert_equal(read(f"tic;value;other\n1;{cell};{other_cell}\n").numbers("value"), [value])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("tic;value\n1;1,326\n", "line 2: value is '1,326', which may have a decimal comma or a thousands mark"),
        ("tic,value\n1,3,5\n", "line 2: has 3 cells, and the header 2"),
        ("Title\n\ntic,value\n1,2\n\n# note\n2,x\n", "line 7: value is 'x'"),
        ("tic,value,Value\n1,2,3\n", "two columns are called value"),
        ("tic,period\n1,2\n", "no header line with a column called value"),
        ("tic,value\n1,2\n".encode("utf-16-le").decode(), "not UTF-8"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InputError, match=f"x.csv: .*{cause}"):
        read(text).numbers("value")


def test_where_a_table_mixes_marks_a_column_follows_its_own():
    assert read("tic;value;other\n1;218,523;1.5e-9\n2;3,5;2.5\n").numbers("value").tolist() == [218.523, 3.5]


def test_two_tables_pasted_together():
    assert read("tic,value\n1,2\ntic,value\n3,4\n").numbers("value").tolist() == [2, 4]


@pytest.mark.parametrize(
    ("piece", "count", "cause"),
    [("1,2\n", MAX_TABLE_ROWS, "rows"), ("1,2\r", MAX_TABLE_ROWS, "rows"), (",", MAX_TABLE_CELLS, "cells")],
)
def test_a_table_past_a_limit_is_refused(piece, count, cause):
    with pytest.raises(InputError, match=f"has more than {count:,} {cause}"):
        read("tic,value\n" + piece * (count + 1000))


NOTES = st.sampled_from(["fine", '"odd one', '5" away', "#1", '"a, b"', '"two\nlines, too"', '"', "", '"say ""so"""'])


@given(notes=st.lists(NOTES, min_size=1, max_size=6), place=st.integers(0, 2))
def test_no_row_vanishes_whatever_its_note(notes, place):
    rows = [["tic", "value"], *([str(row), f"{row}.5"] for row in range(1, len(notes) + 1))]
    for cells, note in zip(rows, ["note", *notes], strict=True):
        cells.insert(place, note)
    try:
        table = read("".join(",".join(cells) + "\n" for cells in rows))
        values = table.numbers("value").tolist()
        assert table.tic_ids().tolist() == list(range(1, len(notes) + 1))
    except InputError as error:
        assert "line" in str(error) and {'"odd one', '"'} & set(notes)
    else:
        assert values == [row + 0.5 for row in range(1, len(notes) + 1)]


def test_a_stray_quote_is_a_letter_and_a_note_may_run_over_lines():
    table = read('tic,value,note\n1,2,"odd\n3,4,5" away\n5,6,"see also\nsectors 1, 2, 3 and 4"\n7,8,"end\n9,10\n')
    assert table.tic_ids().tolist() == [1, 3, 5, 7, 9]
    assert table.texts("note") == ['"odd', '5" away', "see also\nsectors 1, 2, 3 and 4", '"end', ""]


@given(note=st.text('12 ,"a#\n', max_size=30), place=st.integers(0, 3))
def test_any_note_that_a_program_quotes_comes_back(note, place):
    rows = [["tic", "verdict", "value"], ["5", "planet", "2"], ["6", "noise", "3"]]
    for cells, text in zip(rows, ["note", note, "x"], strict=True):
        cells.insert(place, text)
    csv.writer(text := io.StringIO()).writerows(rows)
    table = read(text.getvalue())
    assert (table.tic_ids().tolist(), table.texts("note")) == ([5, 6], [note.strip(), "x"])


def test_a_remark_is_passed_over_and_a_row_that_starts_with_a_hash_is_not():
    table = read("name,tic,value\n#1,5,2\n# these, I think, are good\n#2 of 3,6,3\n#\n")
    assert (table.texts("name"), table.tic_ids().tolist()) == (["#1", "#2 of 3"], [5, 6])


def test_bytes_that_are_not_utf_8_are_refused_by_line():
    with pytest.raises(InputError, match=r"x\.csv: line 3: is not UTF-8"):
        read_text_table("tic,value,note\n1,2,\n3,4,été\n".encode("latin-1"), "x.csv", NEEDS)


@pytest.mark.parametrize("other", ["04.01.2027", "TIC 8.1", "1.326,75", "v1.2"])
def test_a_thousands_point_among_decimal_commas(other):
    assert read(f"tic;value;period;other\n1;19.944;3,25;{other}\n").numbers("value").tolist() == [19944]


def test_a_thousands_point_is_not_guessed_where_a_table_has_both_marks():
    with pytest.raises(InputError, match=r"'19\.944', which may have a decimal point or a thousands mark"):
        read("tic;value;period;toi\n1;19.944;3,25;101.01\n").numbers("value")


@given(
    values=st.lists(
        st.floats(allow_infinity=False).map(repr) | st.sampled_from(["", "NaN", " 2", "--", "+1e3"]), min_size=1
    ),
    separator=st.sampled_from(",;\t"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_arrow_reads_numbers_as_the_general_reader_does(values, separator, newline):
    data = newline.join(
        separator.join(cells) for cells in [("\ufefftic", "value"), *(("1", v) for v in values)]
    ).encode()
    fast = read_text_table(data, "x.csv", NEEDS, only_numbers=["value"])
    np.testing.assert_array_equal(fast.numbers("value"), read_text_table(data, "x.csv", NEEDS).numbers("value"))
    assert "--" in values or " 2" in values or "+1e3" in values or list(fast.columns) == ["value"]
