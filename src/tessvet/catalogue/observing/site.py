"""An observer's place on the Earth, and the nights that are asked about."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from tessvet.catalogue.timing import midnight_jd
from tessvet.errors import UsageError

MAX_NIGHTS = 366
LOWEST_M, HIGHEST_M = -500, 15_000
# Leap seconds and the planets' places are good enough between these years.
FIRST_YEAR, LAST_YEAR = 1990, 2099
_NUMBER = r"\d+(?:\.\d*)?"
_ANGLE = re.compile(rf"([-+]?)\s*({_NUMBER})(?:[°:\s]+({_NUMBER}))?(?:['′:\s]+({_NUMBER}))?[°'′\"″\s]*([NSEW]?)")  # noqa: RUF001


@dataclass(frozen=True, slots=True)
class Site:
    """Geodetic latitude, longitude east of Greenwich from -180 to 180, and height."""

    latitude_deg: float
    longitude_deg: float
    height_m: float = 0.0

    def __str__(self) -> str:
        latitude = f"{abs(self.latitude_deg):.4f} {'S' if self.latitude_deg < 0 else 'N'}"
        return f"{latitude}, {abs(self.longitude_deg):.4f} {'W' if self.longitude_deg < 0 else 'E'}"

    @classmethod
    def parse(cls, text: str) -> Site:
        """Parse `-30.17,-70.81`, `-30.17,-70.81,2200` or `30:10:11 S, 70:48:23 W, 2200 m`."""
        parts = [part.strip() for part in text.replace("\N{MINUS SIGN}", "-").split(",")]
        if len(parts) == 1 and re.fullmatch(r"[-+]?\d+\.\d+\s+[-+]?\d+\.\d+(\s+\d+)?", parts[0]):
            parts = parts[0].split()
        if len(parts) in (2, 3):
            latitude_deg, longitude_deg = _degrees(parts[0], "NS"), _degrees(parts[1], "EW")
            height = re.fullmatch(rf"([-+]?{_NUMBER})\s*m?", parts[2] if len(parts) == 3 else "0")
            if latitude_deg is not None and longitude_deg is not None and height:
                if abs(latitude_deg) > 90 or not -180 <= longitude_deg <= 360:
                    raise UsageError(f"{text!r} is not on the Earth; the latitude comes first, then the longitude")
                if not LOWEST_M <= float(height[1]) <= HIGHEST_M:
                    raise UsageError(f"{text!r} has an impossible height; give it in metres")
                return cls(latitude_deg, (longitude_deg + 180) % 360 - 180, float(height[1]))
        raise UsageError(
            f"{text!r} is not a site; write latitude, longitude (east is positive) and perhaps height in metres, "
            "as in -30.17,-70.81,2200"
        )

    def tonight(self) -> date:
        """The date on whose evening the coming night starts, or the one that is under way until 6 in the morning."""
        return (datetime.now(UTC) + timedelta(hours=self.longitude_deg / 15 - 6)).date()

    def noon_jd(self, day: date) -> float:
        """The Julian date of a day's mean solar noon here."""
        return midnight_jd(day) + 0.5 - self.longitude_deg / 360


@dataclass(frozen=True, slots=True)
class Nights:
    """The nights that start on the evenings from `first` to `last`, and how high a star must stand."""

    site: Site
    first: date
    last: date
    min_altitude_deg: float

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise UsageError(f"the last night, {self.last}, is before the first, {self.first}")
        if (self.last - self.first).days >= MAX_NIGHTS:
            raise UsageError(f"{self.first} to {self.last} is more than {MAX_NIGHTS} nights, which is the limit")
        if self.first.year < FIRST_YEAR or self.last.year > LAST_YEAR:
            raise UsageError(f"nights must lie between {FIRST_YEAR} and {LAST_YEAR}")
        if not 0 <= self.min_altitude_deg < 90:
            raise UsageError(f"the lowest altitude must be from 0 to under 90 degrees, not {self.min_altitude_deg}")

    @property
    def limits_jd(self) -> tuple[float, float]:
        return self.site.noon_jd(self.first), self.site.noon_jd(self.last) + 1


def _degrees(text: str, hemispheres: str) -> float | None:
    """An angle in decimal or sexagesimal degrees, with a sign or a letter; None if it is not one."""
    match = _ANGLE.fullmatch(text.upper())
    if not match:
        return None
    sign, whole, minutes, seconds, letter = match.groups("0")
    if letter not in hemispheres or (sign and letter) or max(float(minutes), float(seconds)) >= 60:
        return None
    degrees = float(whole) + float(minutes) / 60 + float(seconds) / 3600
    return -degrees if sign == "-" or letter in ("S", "W") else degrees
