"""The named flags. Each entry of `FLAG_RULES` holds a flag's text, threshold and test; its column follows from it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.constants import SPACECRAFT_ORBIT_DAYS, THRESHOLD_MES

if TYPE_CHECKING:
    from tessvet.catalogue.flags import FlagInputs


class FlagOutcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    NOT_MEASURED = "not_measured"


@dataclass(frozen=True, slots=True, kw_only=True)
class FlagRule:
    """One flag.

    `test` takes the TCEs and the `limits`, and gives each row 1 for fail, 0 for pass or NaN for not measured. `text`
    says when it fails, with the limits filled in. Beside the outcome, the report prints `caption` with the value of
    the column `shown` in it.
    """

    name: str
    title: str
    text: str
    limits: tuple[float, ...] = ()
    test: Callable[..., FloatArray]
    shown: str = ""
    caption: str = ""
    points_to_binary: bool = False

    @property
    def column(self) -> str:
        return f"flag_{self.name}"

    @property
    def fails_if(self) -> str:
        return self.text.format(*self.limits)

    def failed(self, tces: "FlagInputs") -> FloatArray:
        return self.test(tces, *self.limits)


def _over(values: FloatArray, limit: float) -> FloatArray:
    """1 above the limit, 0 up to it, and NaN where the value is."""
    return np.where(np.isnan(values), np.nan, values > limit)


FLAG_RULES = (
    FlagRule(
        name="odd_even",
        title="Odd and even differ",
        text="odd and even depths differ by over {:g} sigma",
        limits=(3.0,),
        test=lambda tces, sigma: _over(tces["odd_even_sigma"], sigma),
        shown="odd_even_sigma",
        caption="{} sigma",
        points_to_binary=True,
    ),
    FlagRule(
        name="secondary",
        title="Secondary eclipse",
        text="a secondary has MES over {:g}, unless a planet could give it: albedo under {:g} and under {:.0%} of the "
        "depth",
        limits=(THRESHOLD_MES, 1.0, 0.1),
        test=lambda tces, mes, albedo, share: (
            _over(tces["secondary_mes"], mes)
            * ~((tces["secondary_albedo"] < albedo) & (tces["secondary_depth_ppm"] < share * tces["depth_ppm"]))
        ),
        shown="secondary_mes",
        caption="MES {}",
        points_to_binary=True,
    ),
    FlagRule(
        name="too_large",
        title="Too large",
        text="the radius is over {:g} Earth radii",
        limits=(20.0,),
        # The radius from a failed fit looks like a measurement, and is not one.
        test=lambda tces, radius_rearth: _over(
            np.where(tces["fit_converged"] == 0, np.nan, tces["planet_radius_rearth"]), radius_rearth
        ),
        shown="planet_radius_rearth",
        caption="{} Earths",
        points_to_binary=True,
    ),
    FlagRule(
        name="same_period",
        title="Period of an earlier TCE",
        text="an earlier TCE on the star has this period, or twice or half of it: this is its secondary or its residue",
        test=lambda tces: tces.matches.same_period,
        points_to_binary=True,
    ),
    FlagRule(
        name="off_target",
        title="Off target",
        text="the centroid offset is over {:g} sigma",
        limits=(3.0,),
        test=lambda tces, sigma: _over(tces["centroid_offset_sigma"], sigma),
        shown="centroid_offset_sigma",
        caption="{} sigma",
    ),
    FlagRule(
        name="ghost",
        title="Ghost",
        text="the signal is stronger in the halo aperture than in the core",
        test=lambda tces: _over(tces["ghost_halo"] - tces["ghost_core"], 0),
    ),
    FlagRule(
        name="other_star",
        title="Also on another star",
        text="a stronger or a known TCE on another star, or several, dip at the same times",
        test=lambda tces: tces.matches.other_star,
    ),
    FlagRule(
        name="momentum_dumps",
        title="On momentum dumps",
        text="over {:.0%} of the transits have a momentum dump in them",
        limits=(0.9,),
        test=lambda tces, share: _over(tces["momentum_dump_fraction"], share),
        shown="momentum_dump_fraction",
        caption="share {}",
    ),
    FlagRule(
        name="spacecraft_orbit",
        title="Period of TESS's orbit",
        text="the period is within {:g} d of {:g} d",
        limits=(0.7, SPACECRAFT_ORBIT_DAYS),
        test=lambda tces, within_days, orbit_days: 1 - _over(np.abs(tces["period_days"] - orbit_days), within_days),
    ),
    FlagRule(
        name="few_transits",
        title="Few transits",
        text="fewer than three transits were observed",
        test=lambda tces: 1 - _over(tces["transit_count"], 2),
        shown="transit_count",
        caption="{}",
    ),
    FlagRule(
        name="fit_failed",
        title="Fit failed",
        text="the fit did not converge, so radius and depth are guesses",
        test=lambda tces: 1 - tces["fit_converged"],
    ),
    FlagRule(
        name="solar_radius",
        title="Star assumed solar",
        text="the planet's radius assumes that the star is the Sun",
        test=lambda tces: tces.equals("star_source", "solar"),
    ),
)
