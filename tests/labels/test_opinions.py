from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from tessvet.core.vocabulary import Label
from tessvet.labels.opinions import Opinion, agreed_label, dated, standing


def said(who, label, second, *overrules, note=""):
    when = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=second)
    return Opinion(label and Label(label), note, who, when, frozenset(overrules))


OPINIONS = st.builds(
    lambda who, label, second, overrules, note: said(who, label, second, *overrules, note=note),
    st.sampled_from(["", "Ana", "ana", "Ben"]),
    st.sampled_from([None, "planet", "binary", "noise"]),
    st.integers(0, 4),
    st.sets(st.sampled_from(["clear", "planet", "binary", "noise"])),
    st.sampled_from(["", "deep", "V"]),
)


def verdict(*opinions):
    return agreed_label(standing(opinions))


def test_a_vetters_later_word_replaces_their_own_and_no_one_elses():
    assert verdict(said("Ana", "planet", 1), said("ana", "binary", 2)) == "binary"
    assert verdict(said("Ana", "planet", 1), said("Ben", "binary", 2)) == "unclear"
    assert verdict(said("", "planet", 1), said("", "binary", 2)) == "unclear"
    assert verdict(said("Ana", "planet", 1), said("Ben", None, 2)) == "planet"


def test_a_label_that_was_seen_can_be_overruled_or_cleared_and_given_again():
    log = [said("Ana", "planet", 1), said("Ben", "binary", 2, "planet")]
    assert verdict(*log) == "binary"
    assert verdict(*log, said("Ana", None, 3, "binary")) is None
    assert verdict(*log, said("Ana", "planet", 3, "binary")) == "planet"


def test_agreeing_keeps_the_colleagues_note():
    log = [said("Ana", "planet", 1, note="deep"), said("Ben", "planet", 2, "planet", note="V")]
    assert [opinion.note for opinion in standing(log)] == ["deep", "V"]


def test_the_last_typed_line_counts_unless_two_people_typed():
    planet, binary = Opinion(Label.PLANET), Opinion(Label.BINARY)
    assert verdict(*dated([planet, binary, planet])) == "planet"
    assert verdict(*dated([said("Ana", "planet", 1), binary])) == "binary"
    assert verdict(*dated([planet]), *dated([binary])) == "unclear"
    assert verdict(*dated([Opinion(Label.PLANET, who="Ana"), Opinion(Label.BINARY, who="Ben")])) == "unclear"
    changed = said("Ana", "binary", 1, "planet")
    assert verdict(changed, *dated([planet], [changed])) == "binary"


@given(st.lists(OPINIONS, max_size=8), st.randoms())
def test_what_stands_is_what_nothing_supersedes_in_any_order(log, random):
    expected = {o for o in log if (o.label or o.note) and not any(other.supersedes(o) for other in log)}
    assert set(standing(log)) == expected
    assert standing(random.sample(log * 2, 2 * len(log))) == standing(log)
