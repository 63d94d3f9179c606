import pytest

from tests.catalogue.made_up import TOI_HEADER, catalogued, tce, toi_list

LISTED = "9999999,101.01,CP,2458326.0,,7.7,,2.4,"


def test_counts_are_of_signals(tmp_path):
    rows = tce(), tce(sector=2), tce(sector=3), tce(2, period_days=4.1), tce(3) | {"period_days": None}
    _, summary = catalogued(*rows, known=toi_list(tmp_path, LISTED))
    names = ("tces", "signals", "likely_planets", "new_candidates", "new_candidate_tces", "seen_in_earlier_sectors")
    assert [summary[name] for name in names] == [5, 3, 3, 3, 5, 1]


def test_no_earlier_sector_was_looked_at_in_one_run_without_a_store(tmp_path):
    assert catalogued(tce())[1]["seen_in_earlier_sectors"] is None
    assert catalogued(tce(), history=str(tmp_path))[1]["seen_in_earlier_sectors"] == 0


def test_a_catalogue_with_no_rows(tmp_path):
    rows, summary = catalogued(out=tmp_path / "out", known=toi_list(tmp_path, LISTED), observing_date="2027-03-31")
    assert (rows, summary["likely_planets"], summary["notices"]) == ({}, 0, [])


def test_a_planet_at_another_phase_is_missed_but_its_occultation_is_not(tmp_path):
    lines = "1,101.01,CP,2458326.0,,3.0,,2.4,", "5000,102.01,CP,2458326.0,,4.0,,2.4,"
    shifted = tce(1, epoch_btjd=1326.3, p_planet=0.017)
    found = tce(5000, period_days=4.0), tce(5000, 2, period_days=4.0, epoch_btjd=1328.0, p_planet=0.1)
    recall = catalogued(shifted, *found, known=toi_list(tmp_path, *lines))[1]["known_planets"]
    assert ([tce["tce_id"] for tce in recall["missed"]], recall["found"]) == (["1-1-S1"], 1)


@pytest.mark.parametrize(
    ("name", "new", "notice"),
    [
        ("toi_2019-02-13.csv", [True, None], "2019-02-13 is older than the data of 1 TCEs"),
        ("toi_2021-03-01.csv", [True, True], None),
        ("toi.csv", [True, True], "toi.csv does not say when"),
    ],
)
def test_a_list_older_than_the_data_calls_nothing_new(tmp_path, name, new, notice):
    (tmp_path / name).write_text(f"{TOI_HEADER}\n{LISTED}\n")
    rows, summary = catalogued(tce(1), tce(2, sector=34), known=[str(tmp_path / name)])
    assert [row["new_candidate"] for row in rows.values()] == new
    assert [notice in text for text in summary["notices"]] == ([True] if notice else [])
