import csv
import socket
from datetime import date

import pytest
from typer.testing import CliRunner

from tessvet.catalogue.columns import as_catalogue
from tessvet.catalogue.observing.site import Nights, Site
from tessvet.catalogue.observing.visibility import visible_transits
from tessvet.cli import app
from tessvet.errors import UsageError
from tessvet.stages.classify.targets import choose_targets
from tests.catalogue.made_up import catalogued, scored, tce, toi_list

GREENWICH = Site(51.4769, 0.0)
# On the ecliptic and opposite the Sun on 21 December, so it crosses the meridian at midnight, and its light reaches
# the Earth eight minutes before the Sun.
WINTER_STAR = {"ra_deg": 90.0, "dec_deg": 23.44}
MIDNIGHT_BTJD = 4396.5  # 2026-12-22


def seen(site=GREENWICH, first="2026-12-21", last=None, epoch_btjd=MIDNIGHT_BTJD, min_altitude_deg=30, **columns):
    target = tce(**{"period_days": 3.0, **WINTER_STAR, **columns}) | {"epoch_btjd": epoch_btjd}
    nights = Nights(site, date.fromisoformat(first), date.fromisoformat(last or first), min_altitude_deg)
    return visible_transits(as_catalogue(scored(target)), nights).to_pylist()


def test_times_are_utc_at_the_earth():
    [transit] = seen()
    # 69.2 s from TDB to UTC, and 0.984 au, or 491 s, give or take the Sun's 4 s from the barycentre.
    assert "2026-12-21 23:50:35" < transit["middle_utc"] < "2026-12-21 23:50:45"
    assert (transit["ingress_utc"][:16], transit["egress_utc"][:16]) == ("2026-12-21 22:38", "2026-12-22 01:02")
    assert (transit["middle_altitude_deg"], transit["visible_share"]) == (pytest.approx(90 - 51.48 + 23.44, abs=0.2), 1)


def test_the_moon():
    # The Moon is full on 24 December at 01:28, some 93 degrees along the ecliptic, and new on the 9th.
    [full] = seen(first="2026-12-23", epoch_btjd=MIDNIGHT_BTJD + 2)
    [new] = seen(first="2026-12-08", epoch_btjd=MIDNIGHT_BTJD - 13)
    assert (full["moon_illumination"] > 0.99, full["moon_separation_deg"] < 6, full["moon_altitude_deg"] > 55) == (
        True,
    ) * 3
    assert (new["moon_illumination"] < 0.01, new["moon_altitude_deg"] < -55) == (True, True)


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"last": "2026-12-27"}, 3),
        ({"first": "2026-12-22"}, 0),
        ({"min_altitude_deg": 65}, 0),
        ({"dec_deg": 89.0, "epoch_btjd": MIDNIGHT_BTJD - 0.45}, 0),
        ({"site": Site(20, 150), "epoch_btjd": MIDNIGHT_BTJD - 150 / 360}, 1),
        ({"site": Site(20, -150), "epoch_btjd": MIDNIGHT_BTJD + 150 / 360}, 1),
        ({"ra_deg": None, "dec_deg": None}, 0),
    ],
    ids=["a week", "next night", "too low", "daylight", "far east", "far west", "no position"],
)
def test_only_what_is_up_in_the_dark_in_those_nights(options, count):
    assert len(seen(**options)) == count


def test_a_transit_that_runs_into_dawn_is_partly_seen():
    [transit] = seen(dec_deg=89.0, epoch_btjd=MIDNIGHT_BTJD + 6.8 / 24)
    assert 0.3 < transit["visible_share"] < 0.7


@pytest.mark.filterwarnings("error")
def test_nothing_is_downloaded_for_a_night_decades_ahead(monkeypatch):
    lookups = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: lookups.append(address))
    assert (len(seen(first="2060-12-21", last="2060-12-23", period_days=1.0)), lookups) == (3, [])


@pytest.mark.parametrize(
    "text",
    [
        "-30.5,-70.75",
        " -30.5, 289.25, 2200",
        "30.5S,70.75w,2200 m",
        "\N{MINUS SIGN}30:30:00,-70:45",
        "30° 30' 00\" S, 70 45 0 W",
        "-30.5 -70.75 2200",
    ],
)
def test_a_site_as_people_write_it(text):
    site = Site.parse(text)
    assert (site.latitude_deg, site.longitude_deg) == (-30.5, -70.75)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("La Silla", "is not a site"),
        ("-30,5, -70,75", "is not a site"),
        ("70.75W,30.5S", "is not a site"),
        ("-30.5S,70", "is not a site"),
        ("nan,0", "is not a site"),
        ("-110.9,31.7", "latitude comes first"),
        ("30,70,90000", "in metres"),
    ],
)
def test_a_site_that_cannot_be_read(text, cause):
    with pytest.raises(UsageError, match=cause):
        Site.parse(text)


@pytest.fixture
def folder(tmp_path):
    """A known planet that a companion shows more strongly, a new one, and one with no position."""
    epoch = {"epoch_btjd": MIDNIGHT_BTJD - 3069, "period_err_days": 1e-6, "epoch_err_days": 1e-3}
    rows = (
        tce(1001, **WINTER_STAR, **epoch, p_planet=0.7),
        tce(1002, **WINTER_STAR, **epoch, p_planet=0.9),
        tce(5000, period_days=4.1, **WINTER_STAR),
        tce(6000, period_days=5.3, ra_deg=None, dec_deg=None),
    )
    known = toi_list(tmp_path, f"1001,101.01,CP,{2457000 + MIDNIGHT_BTJD},0.001,3.0,1e-6,2.4,")
    catalogued(*rows, out=tmp_path / "out", known=known)
    return str(tmp_path / "out")


def test_an_object_is_one_target_on_its_own_star(folder):
    def chosen(*names, **options):
        return choose_targets(folder, None, observing_date="2026-12-21", names=names, **options)["tic_id"].to_pylist()

    assert sorted(chosen()) == [1001, 5000, 6000]
    assert (chosen("TOI-101.01"), chosen("1002-1-S1"), chosen(only_new=True)) == ([1001], [1002], [5000, 6000])


def test_the_command_lists_and_writes_the_transits(folder, tmp_path):
    options = [
        "--site",
        "51.48,-0.0",
        "--date",
        "2026-12-20",
        "--until",
        "2026-12-21",
        "--transits",
        tmp_path / "t.csv",
    ]
    result = CliRunner().invoke(app, ["targets", folder, *map(str, options)], catch_exceptions=False)
    with (tmp_path / "t.csv").open() as file:
        [row] = [row for row in csv.DictReader(file) if row["known_id"] == "TOI-101.01"]
    assert row["middle_utc"].startswith("2026-12-21 23:50")
    assert "TOI-101.01    2026-12-21 22:38  23:50  01:02" in result.stdout
    assert "1 targets are left out: a position" in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--until 2027-01-01", "need --site"),
        ("--site 1,2 --date 2027-01-02 --until 2027-01-01", "before the first"),
        ("--site 1,2 --date 2027-01-01 --until 2029-01-01", "366 nights"),
        ("--site 1,2 --date 0027-01-01", "between 1990"),
        ("--site 1,2 --min-altitude nan", "lowest altitude"),
    ],
)
def test_nights_that_make_no_sense(options, cause):
    with pytest.raises(UsageError, match=cause):
        CliRunner().invoke(app, ["targets", "unread", *options.split()], catch_exceptions=False)
