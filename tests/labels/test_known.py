import pytest

from tessvet.errors import InputError
from tessvet.labels.known import match_known
from tessvet.spoc.known_lists import HEADER_NEEDS, read_known
from tessvet.spoc.text_table import has_header
from tests.catalogue.made_up import TOI_HEADER, scored, tce

CTOI_HEADER = "TIC ID,CTOI,User Disposition,TFOPWG Disposition,Transit Epoch (BJD),Period (days),Duration (hrs)"
EB_HEADER = "tess_id,signal_id,bjd0,bjd0_uncert,period,period_uncert,prim_width_pf,sec_width_pf,sec_pos_pf"
PLANET = "1001,101.01,CP,2458326.0,0.001,3.0,1e-6,2.4,"


def listed(header, *lines, name="list.csv"):
    return read_known("\n".join([header, *lines, ""]).encode(), name)


def match(row, *lists):
    return match_known(scored(row), lists).to_pylist()[0]


@pytest.mark.parametrize(
    ("text", "known_id", "date"),
    [
        (
            f"{TOI_HEADER},Date Modified\n1001,101.10,PC,2458326.0,,3.0,,2.4,,2026-02-03 12:00:00",
            "TOI-101.10",
            "2026-02-03",
        ),
        (f"\ufeffTOIs\n\n{TOI_HEADER}\n1001,101.1,PC,2458326.0,,3.0,,2.4,".replace(",", "|"), "TOI-101.10", ""),
        (f"{TOI_HEADER.replace(',', ';')}\n1001;101,1;PC;2458326,0;;3,0;;2,4;", "TOI-101.10", ""),
        (
            "# COLUMN toi: x\ntoi,tid,ctoi_alias,tfopwg_disp,pl_tranmid,pl_orbper,pl_trandurh,rowupdate\n"
            "101.10,1001,1001.01,PC,2458326.0,3.0,2.4,2024-09-09 10:08:01",
            "TOI-101.10",
            "2024-09-09",
        ),
        (
            "# File Created: 2021-02-04\nTIC,Full TOI ID,TOI Disposition,Epoch Value,Orbital Period Value,"
            "Transit Duration Value\n1001,101.10,PC,1326.0,3.0,2.4",
            "TOI-101.10",
            "2021-02-04",
        ),
        (f"{CTOI_HEADER}\n1001,1001.01,PC,,2458326.0,3.0,2.4", "CTOI-1001.01", ""),
    ],
)
def test_layouts(text, known_id, date):
    assert has_header(text.encode(), HEADER_NEEDS)
    known_list = read_known(text.encode(), "list.csv")
    [known] = known_list.by_star[1001]
    assert (known.id, known.disposition, known_list.date) == (known_id, "PC", date)
    ephemeris = known.ephemeris
    assert (ephemeris.period_days, ephemeris.epoch_btjd, ephemeris.duration_days) == pytest.approx((3, 1326, 0.1))


def test_a_candidates_file_is_not_taken_for_a_list():
    assert not has_header(b"tic_id,toi,period_days,epoch_btjd,duration_hours\n", HEADER_NEEDS)


def test_binary_widths_are_in_phase_and_the_secondary_is_matched():
    binaries = listed(EB_HEADER, "1001,1,1326.0,0.001,3.0,1e-6,0.05,0.04,0.4", "1002,1,1326.0,,,,,,")
    primary, secondary = binaries.ephemerides(1001)
    assert (primary.duration_days, secondary.duration_days, secondary.epoch_btjd) == pytest.approx((0.15, 0.12, 1327.2))
    assert binaries.ephemerides(1002) == binaries.ephemerides(7) == []
    assert match(tce(epoch_btjd=1327.2), binaries)["known_state"] == "matched"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (f"{TOI_HEADER}\n", "lists no objects"),
        (f"{TOI_HEADER}\n{PLANET}\n1002,102.01,PC,24583", "line 3: has 4 cells"),
        (f"{TOI_HEADER}\n1001,101.01,CP,soon,,3.0,,2.4,\n", "line 2: Epoch .* not a number"),
        ("<html>Service unavailable</html>", "no header line"),
    ],
)
def test_bad_lists_are_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read_known(data.encode(), "list.csv")


@pytest.mark.parametrize(
    ("row", "state", "known_id", "ratio"),
    [
        (tce(), "matched", "TOI-101.01", 1),
        (tce(sector=60, period_days=3.0), "matched", "TOI-101.01", 1),
        (tce(period_days=6.0, epoch_btjd=1329.0), "matched", "TOI-101.01", 2),
        (tce(period_days=1.5, epoch_btjd=1327.5), "matched", "TOI-101.01", 0.5),
        (tce(epoch_btjd=1327.5), "same_period_other_phase", "TOI-101.01", 1),
        (tce(period_days=7.1), "same_star_other_signal", None, None),
        (tce(1002, period_days=3.1), "no_match", None, None),
        (tce(simulated=True), "not_checked", None, None),
    ],
)
def test_states(row, state, known_id, ratio):
    found = match(row, listed(TOI_HEADER, PLANET))
    assert (found["known_state"], found["known_id"], found["known_period_ratio"]) == (state, known_id, ratio)


def test_nothing_is_no_match_without_a_toi_list():
    assert match(tce())["known_state"] == "not_checked"
    assert match(tce(), listed(EB_HEADER, "7,1,1326.0,,3.0,,,,"))["known_state"] == "not_checked"


@pytest.mark.parametrize(("period_err", "state"), [(1e-6, "same_period_other_phase"), (2e-4, "matched")])
def test_the_lists_error_grows_over_the_years(period_err, state):
    tois = listed(TOI_HEADER, f"1001,101.01,PC,2458326.0,0.001,3.0003,{period_err},2.4,")
    assert match(tce(sector=80), tois)["known_state"] == state


@pytest.mark.parametrize(("epoch", "known_id"), [(2458332.0, "TOI-101.01"), (2458333.0, None), (2459526.0, None)])
def test_period_zero_matches_only_on_one_of_the_tces_own_transits(epoch, known_id):
    assert match(tce(), listed(TOI_HEADER, f"1001,101.01,PC,{epoch},,0,,2.4,"))["known_id"] == known_id


def test_toi_outranks_community_outranks_binary():
    binaries = listed(EB_HEADER, "1001,1,1326.0,,3.0,,,,")
    community = listed(CTOI_HEADER, "1001,1001.01,PC,,2458326.0,3.0,2.4")
    assert match(tce(), binaries, community)["known_kind"] == "ctoi"
    found = match(tce(), binaries, community, listed(TOI_HEADER, PLANET))
    assert (found["known_kind"], found["known_on_star"]) == ("toi", "CTOI-1001.01; TESS-EB-1001-1; TOI-101.01")


def test_planets_near_resonance_keep_their_own_ids():
    tois = listed(TOI_HEADER, PLANET, "1001,101.02,PC,2458327.0,,6.03,,2.4,")
    assert match(tce(period_days=6.03, epoch_btjd=1327.0), tois)["known_id"] == "TOI-101.02"


@pytest.mark.parametrize(
    ("row", "explained_by"),
    [
        (tce(period_days=16.7, transit_count=2), "TOI-101.01; TOI-101.02"),
        (tce(period_days=16.7, transit_count=3), None),
        (tce(period_days=17.2, transit_count=2), None),
        (tce(period_days=16.7, transit_count=2, last_sector=96), None),
    ],
)
def test_a_false_period_made_of_one_transit_each_of_two_planets(row, explained_by):
    found = match(row, listed(TOI_HEADER, PLANET, "1001,101.02,PC,2458342.7,,40.0,,2.4,"))
    assert (found["known_state"], found["known_explained_by"]) == ("same_star_other_signal", explained_by)


def test_a_new_planet_near_twice_a_listed_period_is_another_signal():
    assert match(tce(period_days=6.05), listed(TOI_HEADER, PLANET))["known_state"] == "same_star_other_signal"


@pytest.mark.parametrize(("sector", "known_id"), [(96, None), (97, "TOI-101.01")])
def test_a_long_sector_holds_a_single_transit_45_days_on(sector, known_id):
    row = tce(sector=sector, period_days=15.0) | {"epoch_btjd": 3935.0}
    assert match(row, listed(TOI_HEADER, "1001,101.01,PC,2460980.0,,0,,2.4,"))["known_id"] == known_id


@pytest.mark.parametrize(("epoch_btjd", "state"), [(1332.02, "matched"), (1333.0, "same_star_other_signal")])
def test_a_transit_with_no_period_is_matched_by_its_time(epoch_btjd, state):
    row = tce() | {"period_days": None, "epoch_btjd": epoch_btjd}
    assert match(row, listed(TOI_HEADER, PLANET))["known_state"] == state


@pytest.mark.parametrize(
    ("cells", "position"),
    [
        ("21:14:56.88,-00:52:18.7", (318.737, -0.87186)),
        ('"21 14 56,88",+55 52 18.7', (318.737, 55.87186)),
        ("318.737,-55.5", (318.737, -55.5)),
        ("14:56.9,-55:52:18.7", None),
        ("9:14:57 PM,-55:52:18.7", None),
        ("400,12", None),
        (",", None),
    ],
)
def test_a_position_is_read_in_either_form_or_left_unknown(cells, position):
    [known] = listed(f"{TOI_HEADER},RA,Dec,TESS Mag", f"{PLANET},{cells},bright").by_star[1001]
    wanted = dict(zip(("ra_deg", "dec_deg"), position, strict=True)) if position else {}
    assert known.star.known() == pytest.approx(wanted, abs=1e-5)


def test_an_impossible_date_in_the_name_is_no_date():
    assert listed(TOI_HEADER, PLANET, name="toi_2026-19-39.csv").date == ""


def test_the_newer_list_gives_the_disposition():
    old = listed(TOI_HEADER, PLANET.replace("CP", "PC"), name="toi_2019-02-13.csv")
    new = listed(TOI_HEADER, PLANET.replace("CP", "FP"), name="toi_2026-07-02.csv")
    for lists in ([old, new], [new, old]):
        assert match(tce(), *lists)["known_disposition"] == "FP"


@pytest.mark.real_data
def test_every_real_list_is_read_and_the_layouts_agree(real_data):
    lists = [read_known(path.read_bytes(), path.name) for path in sorted((real_data / "known").iterdir())]
    assert sorted(known.kind for known in lists) == ["binary", *["toi"] * 4]
    stars = [known.by_star[25155310][0].star for known in lists]
    assert [(s.ra_deg, s.dec_deg) for s in stars] == [pytest.approx((63.375, -69.2267), abs=2e-3)] * len(lists)
    wasp_126 = tce(25155310, period_days=3.28864, epoch_btjd=1327.52, duration_hours=3.4)
    for known in lists:
        found = match(wasp_126, known)
        wanted_id = "TOI-114.01" if known.kind == "toi" else "TESS-EB-25155310-1"
        assert (found["known_state"], found["known_id"]) == ("matched", wanted_id), known.name
