import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.errors import UsageError
from tessvet.stages.pipeline.typed_lists import split_numbers, split_paths

A, B = "s3://sky/my sector, 2", "s3://sky/toi[1].csv"


@pytest.mark.parametrize(
    "text",
    [
        f"{A}, {B}",
        f"{A},{B}",
        f"{A}; {B};",
        f"  {A} {B} ",
        f"{A}\r\n{B}\r\n",
        f"{A}\t{B}\t{A}",
        f"{A}{B}",  # some browsers drop the line ends of pasted text
        f"- {A}\n- {B}",
        f"- {A} - {B}",
        f'"{A}" "{B}"',
        f"\u201c{A}\u201d,\xa0\u201c{B}\u201d",
        f'["{A}", "{B}"]',
        f"['{A}', '{B}',]",
        f"[{A}, {B}]",
    ],
)
def test_paths_as_people_paste_them(text):
    assert split_paths(text) == [A, B]


def test_local_paths_keep_their_spaces_and_nothing_is_no_path():
    assert split_paths("my files/a, b.csv\n/c") == ["my files/a", "b.csv", "/c"]
    assert [split_paths(text) for text in ("", " ", "[]", '[""]', '""')] == [[]] * 5


@given(st.lists(st.text(min_size=1).filter(lambda path: path == path.strip()), unique=True))
def test_a_json_list_carries_any_path(paths):
    assert split_paths(json.dumps(paths, ensure_ascii=False)) == paths


@pytest.mark.parametrize(
    "text",
    [
        "14, 15, 16",
        "14 15\n16 14",
        "14-16",
        "14 \u2013 16",
        "[14.0, 15.0, 16.0]",
        "s0014;S15;16",
        "Sectors 14 to 15 and 16",
    ],
)
def test_numbers_as_people_type_them(text):
    assert split_numbers(text) == [14, 15, 16]


@pytest.mark.parametrize("text", ["14.5", "-3", "16-14", "s0014-s0026", "all", "1-999999", "1," * 6000])
def test_what_is_no_list_of_numbers_is_refused(text):
    with pytest.raises(UsageError):
        split_numbers(text)
