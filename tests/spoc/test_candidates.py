import io
import re

import numpy as np
import pytest
from astropy import units
from astropy.table import MaskedColumn, QTable, Table

from tessvet.errors import InputError
from tessvet.spoc.candidates import HEADER_NEEDS, read_candidates
from tessvet.spoc.known_lists import read_known
from tessvet.spoc.names import SearchRun
from tessvet.spoc.tables.typed import table_as_parquet
from tessvet.spoc.text_table import has_header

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
        (f"{HEADER}\n1,3,1326,3\ntic,duration_hours,t0,period\n2,3,1326,4", "line 3: is a second header"),
    ],
)
def test_a_fault_of_the_whole_file_is_raised(text, cause):
    with pytest.raises(InputError, match=f"mine.csv: .*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("row", "status", "cause"),
    [
        ("2,three,1326,3", "unreadable", "period_days is 'three', which is not a number"),
        ("2,-3,1326,3", "unreadable", "period_days is '-3'"),
        ("2,inf,1326,3", "unreadable", "period_days is 'inf'"),
        ("2,3,58326.25,3", "unreadable", "epoch_btjd is '58326.25'"),
        ("2,3,8326.75,3", "unreadable", "epoch_btjd is '8326.75'"),
        ("2,3,1326,80", "unreadable", "duration_hours is '80'.*shorter than the period"),
        ("2.04156E+09,3,1326,3", "unreadable", "a spreadsheet has rounded it"),
        ("WASP-126,3,1326,3", "unreadable", "'WASP-126' is not a TIC number"),
        ("#N/A,3,1326,3", "unreadable", "'#N/A' is not a TIC number"),
        ("0,3,1326,3", "unreadable", "'0' is not a TIC number"),
        ("2,3,1326,3,1 and 2", "unreadable", "sector is '1 and 2'"),
        ("2,3,25,1326,3,1", "unreadable", "has 6 cells, and the header 5"),
        ('2,"3,1326,3', "unreadable", "a quote is opened and never closed"),
        ("2,3,,3", "no_data", "gives no epoch"),
        ("2,3,1326,0", "no_data", "gives no duration"),
        ("#2,3,1326,3", "no_data", "is commented out"),
        ("2,3,4.25,3", None, "the epoch 4.25 falls before the mission"),
        ("2,3,6275.19,3", None, "the epoch 6275.19 falls after the mission"),
    ],
)
def test_a_bad_row_keeps_its_reason_and_the_rest_go_on(row, status, cause):
    found = read(f"{HEADER},sector\n1,3,1326,3\n{row}\n7,4,2455000.5,2\n")
    assert list(found.faults) == [1]
    assert found.faults[1].status == status
    assert re.match(f"mine.csv: line 3: .*{cause}", found.faults[1].reason)
    assert (found.tic_ids[[0, 2]].tolist(), found.period_days[[0, 2]].tolist()) == ([1, 7], [3, 4])


@pytest.mark.parametrize("period", ["", "0", "0.0", "nan"])
def test_no_period_is_a_single_transit(period):
    found = read(f"{HEADER}\n1,{period},1326,30\n")
    assert (np.isnan(found.period_days[0]), found.duration_hours[0], found.faults) == (True, 30, {})


LISTS = {
    "ExoFOP": (
        "TIC ID,TOI,TESS Mag,Planet Name,RA,Dec,Epoch (BJD),Epoch (BJD) err,Period (days),Period (days) err,"
        "Duration (hours),Depth (mmag),Depth (ppm),Stellar Eff Temp (K),Stellar log(g) (cm/s^2),"
        "Stellar Radius (R_Sun),Sectors\n"
        '55,700.1,9.5,Far b,02:30:00,-00:30:00,2458326.75,0.002,3.25,1e-05,3,8.4,7700,4100,4.6,0.6,"1,27"',
        "TOI-700.10",
    ),
    "community": (
        "TIC ID,CTOI,Promoted to TOI,Candidate Name,TESS Mag,RA,Dec,Transit Epoch (BJD),Transit Epoch (BJD) Error,"
        "Period (days),Period (days) Error,Depth mmag,Depth ppm,Duration (hrs),Stellar Eff Temp (K),"
        "Stellar log(g) (cm/s^2),Stellar Radius (R_Sun)\n"
        "55,55.01,,,9.5,37.5,-0.5,2458326.75,0.002,3.25,1e-05,8.4,7700,3,4100,4.6,0.6",
        "CTOI-55.01",
    ),
    "Exoplanet Archive, TOIs": (
        "# COLUMN toi: TESS Object of Interest\ntoi,tid,ra,dec,pl_tranmid,pl_tranmiderr1,pl_tranmiderr2,pl_orbper,"
        "pl_orbpererr1,pl_trandurh,pl_trandep,st_tmag,st_teff,st_logg,st_rad\n"
        "700.01,55,37.5,-0.5,2458326.75,0.001,-0.002,3.25,1e-05,3,7700,9.5,4100,4.6,0.6",
        "TOI-700.01",
    ),
    "Exoplanet Archive, planets": (
        "pl_name,tic_id,ra,dec,pl_tranmid,pl_tranmiderr1,pl_orbper,pl_orbpererr1,pl_trandur,pl_trandep,sy_tmag,st_teff,"
        "st_logg,st_rad\nFar b,TIC 55,37.5,-0.5,2458326.75,0.002,3.25,1e-05,3,0.77,9.5,4100,4.6,0.6",
        "Far b",
    ),
    "TEV": (
        "# TESS Object of Interest\nTIC,Full TOI ID,TIC Right Ascension,TIC Declination,TMag Value,Epoch Value,"
        "Epoch Error,Orbital Period Value,Orbital Period Error,Transit Duration Value,Transit Depth Value,Sectors,"
        "Surface Gravity Value,Star Radius Value,Effective Temperature Value\n"
        "55,700.01,37.5,-0.5,9.5,1326.75,0.002,3.25,1e-05,3,7700,1 2,4.6,0.6,4100",
        "TOI-700.01",
    ),
    "one's own": (
        "name;tic;ra;dec;Tmag;T0 (BJD-2450000);t0_err;P;period_err;duration (min);depth (%);Teff;logg;R_star\n"
        "#1;55;37,5;-0,5;9,5;8326,75;0,002;3,25;0,00001;180;0,77;4.100;4,6;0,6",
        "#1",
    ),
}


@pytest.mark.parametrize("source", LISTS)
def test_a_list_gives_its_names_errors_and_stars(source):
    text, name = LISTS[source]
    found = read(text)
    signal = (found.period_days, found.period_err_days, found.epoch_btjd, found.epoch_err_days, found.duration_hours)
    assert np.concatenate([*signal, found.depth_ppm]) == pytest.approx([3.25, 1e-5, 1326.75, 0.002, 3, 7700])
    star = {field: values[0] for field, values in found.stars.items() if values[0] == values[0]}
    assert star == {
        "ra_deg": 37.5,
        "dec_deg": -0.5,
        "tess_mag": 9.5,
        "teff_k": 4100,
        "logg": 4.6,
        "star_radius_rsun": 0.6,
    }
    assert (found.tic_ids[0], found.names, found.runs, found.faults, found.notices) == (55, [name], [None], {}, [])


def test_a_position_that_a_spreadsheet_took_for_a_time_of_day_is_unknown():
    stars = read(f"{HEADER},RA,Dec\n1,3,1326,3,0.8854,-55:52:18\n").stars
    assert np.isnan([stars["ra_deg"], stars["dec_deg"]]).all()


def test_an_epoch_one_long_orbit_before_the_mission_is_not_doubted():
    assert not read(f"{HEADER}\n1,700,900,9\n").faults


def test_the_errors_of_a_tce_table_are_not_taken():
    found = read("ticid,tce_period,tce_period_err,tce_time0bt,tce_duration\n1,3,0.0001,1326,3\n")
    assert np.isnan(found.period_err_days).all()


def test_a_mass_gives_the_surface_gravity():
    assert read(f"{HEADER},star_radius,star_mass\n1,3,1326,3,10,1\n").stars["logg"] == pytest.approx([2.438])


def test_a_bad_optional_value_costs_only_itself_and_is_named():
    found = read(f"{HEADER},teff,rstar\n1,3,1326,3,hot,1\n2,3,1326,3,5000,696000\n")
    np.testing.assert_array_equal(
        [found.stars["teff_k"], found.stars["star_radius_rsun"]], [[np.nan, 5000], [1, np.nan]]
    )
    assert not found.faults
    assert [notice.split(", which")[0] for notice in found.notices] == [
        "mine.csv: line 2: teff is 'hot'",
        "mine.csv: line 3: rstar is '696000'",
    ]


def with_units(**changes):
    columns = {"tic_id": [55, 56], "period": [78, 48] * units.hour, "epoch": [2458326.75, 2458327] * units.day}
    columns |= {"duration": [0.125, 0.25] * units.day, "depth": [0.77, 1] * units.percent, "name": ["a b", "c"]}
    return Table(columns | {"teff": MaskedColumn([4100.0, 0], mask=[False, True], unit="K")} | changes)


def saved(table, table_format):
    stream = io.BytesIO() if table_format == "votable" else io.StringIO()
    table.write(stream, format=table_format)
    return stream.getvalue() if table_format == "votable" else stream.getvalue().encode()


def as_data(table, form):
    return table_as_parquet(QTable(table), "candidates=") if form == "object" else saved(table, form)


@pytest.mark.parametrize("form", ["ascii.ecsv", "ascii.ipac", "votable", "object"])
def test_astropys_formats_with_the_units_that_they_state(form):
    data = as_data(with_units(), form)
    found = read_candidates(data, "mine")
    columns = (found.period_days, found.epoch_btjd, found.duration_hours, found.depth_ppm, found.stars["teff_k"])
    np.testing.assert_allclose(columns, [[3.25, 2], [1326.75, 1327], [3, 6], [7700, 1e4], [4100, np.nan]])
    assert (found.names, found.faults) == (["a b", "c"], {})
    assert form == "object" or has_header(data, HEADER_NEEDS)
    with pytest.raises(InputError, match="its column period is in yr; give it in days"):
        read_candidates(as_data(with_units(period=[1, 2] * units.yr), form), "mine")


@pytest.mark.parametrize("form", ["ascii.ecsv", "ascii.ipac", "votable"])
def test_one_of_astropys_formats_that_is_damaged(form):
    data = saved(with_units(), form)
    with pytest.raises(InputError, match=r"mine: is a damaged (ECSV|IPAC|VOTABLE) table"):
        read_candidates(data[:-60] if form == "votable" else data.replace(b"0.125", b"0.1x5"), "mine")


def test_a_votable_may_not_send_us_elsewhere_for_its_rows():
    data = re.sub(
        rb"(?s)<TABLEDATA>.*</TABLEDATA>", b'<BINARY><STREAM href="rows.bin"/></BINARY>', saved(with_units(), "votable")
    )
    with pytest.raises(InputError, match="refers to data outside itself"):
        read_candidates(data, "mine")


@pytest.mark.real_data
def test_the_real_toi_lists_read_whole_and_as_the_known_lists_do(real_data):
    paths = [path for path in real_data.glob("known/*") if "toi" in path.name.lower()]
    assert len(paths) == 4
    for path in paths:
        found, known = read_candidates(path.read_bytes(), path.name), read_known(path.read_bytes(), path.name)
        by_id = {entry.id: entry for entries in known.by_star.values() for entry in entries}
        assert sorted(found.names) == sorted(entry.id for entries in known.by_star.values() for entry in entries)
        sound = [row for row in range(len(found.names)) if row not in found.faults]
        assert len(sound) > 0.99 * len(found.names)
        np.testing.assert_allclose(found.epoch_btjd[sound], [by_id[found.names[r]].ephemeris.epoch_btjd for r in sound])
        for values in (found.depth_ppm, *map(found.stars.get, ("ra_deg", "dec_deg", "teff_k", "star_radius_rsun"))):
            assert np.isfinite(values).mean() > 0.85
