"""The transits that can be seen from a site. astropy is slow to import, so only `targets --site` comes here."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import astropy.units as u
import numpy as np
import pyarrow as pa
from astropy.coordinates import AltAz, EarthLocation, SkyCoord, get_body, get_sun, solar_system_ephemeris
from astropy.coordinates.erfa_astrom import ErfaAstromInterpolator, erfa_astrom
from astropy.time import Time
from astropy.utils import data, iers

from tessvet.catalogue.columns import numbers
from tessvet.catalogue.observing.site import Nights
from tessvet.catalogue.timing import Schedules
from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.errors import UsageError
from tessvet.schema import REAL, TEXT

# The end of nautical twilight.
DARK_SUN_ALTITUDE_DEG = -12.0
# Each transit is looked at in this many moments from ingress to egress. The number is odd, so one is the middle.
MOMENTS = 11
SUN_STEP_DAYS = 1 / 96
MAX_TRANSITS = 200_000
# No transit lasts longer. A wild duration would only stretch the grid of the Sun's places.
MAX_DURATION_DAYS = 30
_NAMES = ("tce_id", "known_id", "known_name")
_COPIED = ("depth_ppm", "tess_mag", "ra_deg", "dec_deg", "p_planet", "flags", "ephemeris_source", "ephemeris_note")
_TIMES = ("ingress_utc", "middle_utc", "egress_utc")
_MEASURED = (
    *("middle_bjd_tdb", "timing_error_minutes", "visible_share"),
    *("ingress_altitude_deg", "middle_altitude_deg", "egress_altitude_deg"),
    *("moon_illumination", "moon_separation_deg", "moon_altitude_deg"),
)
_MIDDLE = MOMENTS // 2


def visible_transits(targets: pa.Table, nights: Nights) -> pa.Table:
    """One row, in order of time, for each transit of which some part is high enough in a dark sky.

    A target with no position or no period has none.
    """
    schedules = Schedules.of(targets)
    rows, orbits = _transits_within(schedules, np.isfinite(numbers(targets, "ra_deg")), *nights.limits_jd)
    found = pa.schema([*((name, TEXT) for name in _TIMES), *((name, REAL) for name in _MEASURED)]).empty_table()
    if len(rows):
        with _offline():
            seen, table = _observed(targets.take(rows), schedules.take(rows), orbits, nights)
        rows, found = rows[seen], table or found
    copied = targets.take(rows)
    columns = {name: copied[name] for name in _NAMES} | dict(zip(found.column_names, found.columns, strict=True))
    return pa.table(columns | {name: copied[name] for name in _COPIED}).sort_by("middle_utc")


def _transits_within(
    schedules: Schedules, wanted: BoolArray, start_jd: float, stop_jd: float
) -> tuple[IntArray, FloatArray]:
    """The row and the orbit number of every transit between two times."""
    first = schedules.first_orbit_from(start_jd)
    counts = np.nan_to_num(schedules.first_orbit_from(stop_jd) - first).astype(int) * wanted
    if counts.sum() > MAX_TRANSITS:
        raise UsageError(f"these nights hold over {MAX_TRANSITS:,} transits; ask for fewer nights or targets")
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, first[rows] + np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]


def _observed(
    transits: pa.Table, schedules: Schedules, orbits: FloatArray, nights: Nights
) -> tuple[IntArray, pa.Table | None]:
    """Which of the transits can be seen, and their times, altitudes and Moon."""
    site = nights.site
    place = EarthLocation.from_geodetic(site.longitude_deg * u.deg, site.latitude_deg * u.deg, site.height_m * u.m)
    stars = SkyCoord(numbers(transits, "ra_deg") * u.deg, numbers(transits, "dec_deg") * u.deg)
    middle_bjd = schedules.epoch_bjd + orbits * schedules.period_days
    at_barycentre = Time(middle_bjd, format="jd", scale="tdb", location=place)
    middle_jd = (at_barycentre - at_barycentre.light_travel_time(stars)).utc.jd
    duration_days = np.clip(np.nan_to_num(numbers(transits, "duration_hours")) / 24, 0, MAX_DURATION_DAYS)
    moments_jd = middle_jd[:, None] + duration_days[:, None] * np.linspace(-0.5, 0.5, MOMENTS)

    grid = _utc(np.arange(moments_jd.min(), moments_jd.max() + 2 * SUN_STEP_DAYS, SUN_STEP_DAYS))
    is_dark = np.interp(moments_jd, grid.jd, _in_sky(get_sun(grid), grid, place).alt.deg) < DARK_SUN_ALTITUDE_DEG
    altitudes_deg = _in_sky(stars[:, None], _utc(moments_jd), place).alt.deg
    share = (is_dark & (altitudes_deg >= nights.min_altitude_deg)).mean(axis=1)
    seen = np.flatnonzero(share)
    if not len(seen):
        return seen, None

    contacts_jd = moments_jd[seen][:, ::_MIDDLE].T
    middle = _utc(middle_jd[seen])
    moon = _in_sky(get_body("moon", middle, place), middle, place)
    measured = (
        middle_bjd[seen],
        schedules.error_minutes(orbits)[seen],
        share[seen],
        *altitudes_deg[seen][:, ::_MIDDLE].T,
        (1 - np.cos(moon.separation(_in_sky(get_sun(middle), middle, place)).rad)) / 2,
        moon.separation(_in_sky(stars[seen], middle, place)).deg,
        moon.alt.deg,
    )
    times = [pa.array(Time(jd, format="jd", scale="utc", precision=0).iso.tolist()) for jd in contacts_jd]
    return seen, pa.table([*times, *(pa.array(v, REAL, from_pandas=True) for v in measured)], [*_TIMES, *_MEASURED])


def _utc(jd: FloatArray) -> Time:
    return Time(jd, format="jd", scale="utc")


def _in_sky(bodies: SkyCoord, times: Time, place: EarthLocation) -> SkyCoord:
    return bodies.transform_to(AltAz(obstime=times, location=place))


@contextmanager
def _offline() -> Iterator[None]:
    """Let astropy use only the tables that it ships with.

    Past their end it lacks leap seconds and the Earth's wobble. That costs seconds at most, so its warnings are noise.
    """
    with (
        data.conf.set_temp("allow_internet", False),
        iers.conf.set_temp("auto_download", False),
        iers.conf.set_temp("auto_max_age", None),
        iers.conf.set_temp("iers_degraded_accuracy", "ignore"),
        solar_system_ephemeris.set("builtin"),
        erfa_astrom.set(ErfaAstromInterpolator(1 * u.hour)),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", ".*(dubious year|polar motion|leap-second|leap second)")
        yield
