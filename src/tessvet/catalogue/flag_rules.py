"""The named flags. Each entry of `FLAG_RULES` holds a flag's text, threshold and test; its column follows from it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.constants import SPACECRAFT_ORBIT_DAYS, THRESHOLD_MES
from tessvet.labels.known import KnownState
from tessvet.spoc.known_lists import REJECTED_DISPOSITIONS

if TYPE_CHECKING:
    from tessvet.catalogue.flags import FlagInputs

OFFSET_SIGMAS = 3.0
GRAZING_FROM = 0.5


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
    # False for a flag that tells an observer something, and casts no doubt.
    lowers_tier: bool = True

    @property
    def column(self) -> str:
        return f"flag_{self.name}"

    @property
    def fails_if(self) -> str:
        return self.text.format(*self.limits)

    def failed(self, tces: FlagInputs) -> FloatArray:
        return self.test(tces, *self.limits)


def _over(values: FloatArray, limit: float) -> FloatArray:
    """1 above the limit, 0 up to it, and NaN where the value is."""
    return np.where(np.isnan(values), np.nan, values > limit)


def _either(first: FloatArray, second: FloatArray) -> FloatArray:
    """Fails if one of two tests does, and passes if one passes and the other is not measured."""
    outcome: FloatArray = np.fmax(first, second)
    return outcome


def _unless_blind(outcome: FloatArray, blind: BoolArray) -> FloatArray:
    """The outcome, except that a test which could not have failed does not pass."""
    return np.where(blind & (outcome == 0), np.nan, outcome)


def _where_tested(tces: FlagInputs, finding: str, tested: BoolArray) -> FloatArray:
    """Fails where a column holds a finding, and passes where it is empty after a test."""
    return np.where(tces.has(finding), 1, np.where(tested, 0, np.nan))


def _offset_err_arcsec(tces: FlagInputs) -> FloatArray:
    stated, sigma = tces["centroid_offset_err_arcsec"], tces["centroid_offset_sigma"]
    return np.where(np.isnan(stated), tces["centroid_offset_arcsec"] / np.where(sigma > 0, sigma, np.nan), stated)


def ruled_out_arcsec(tces: FlagInputs) -> FloatArray:
    """The distance from the target beyond which the source cannot lie. Images that show no star rule out nothing."""
    radius_arcsec = tces["centroid_offset_arcsec"] + OFFSET_SIGMAS * _offset_err_arcsec(tces)
    return np.where(tces["centroid_quality"] == 0, np.nan, radius_arcsec)


def _off_target(tces: FlagInputs, sigma: float, reach_arcsec: float) -> FloatArray:
    blind = ~(sigma * _offset_err_arcsec(tces) <= reach_arcsec) | (tces["centroid_quality"] == 0)
    return _unless_blind(_over(tces["centroid_offset_sigma"], sigma), blind)


def _grazing(tces: FlagInputs, probability: float) -> FloatArray:
    by_shape = np.where(tces["fit_converged"] == 0, np.nan, _over(tces["impact"] + tces["radius_ratio"], 1))
    return np.where(tces.has("grazing_probability"), _over(tces["grazing_probability"], probability), by_shape)


def _too_large(tces: FlagInputs, radius_rearth: float) -> FloatArray:
    # The radius from a failed fit looks like a measurement, and is not one. That of a grazing body is a lower limit.
    outcome = _over(np.where(tces["fit_converged"] == 0, np.nan, tces["planet_radius_rearth"]), radius_rearth)
    may_be_larger = ~(tces["planet_radius_max_rearth"] <= radius_rearth) & (tces["grazing_probability"] > GRAZING_FROM)
    return _unless_blind(outcome, may_be_larger)


def _star_radius(tces: FlagInputs, factor: float) -> FloatArray:
    own_rsun = np.where(tces.equals("star_source", "known_list") == 1, np.nan, tces["star_radius_rsun"])
    ratio = np.where(own_rsun > 0, own_rsun, np.nan) / tces["known_star_radius_rsun"]
    return _over(np.fmax(ratio, 1 / ratio), factor)


def _listed_false(tces: FlagInputs) -> FloatArray:
    unchecked = tces.equals("known_state", KnownState.NOT_CHECKED) != 0
    return np.where(unchecked, np.nan, tces.equals("known_disposition", *REJECTED_DISPOSITIONS) == 1)


FLAG_RULES = (
    FlagRule(
        name="odd_even",
        title="Odd and even differ",
        text="odd and even transits differ by over {:g} sigma in depth, or {:g} sigma in time",
        limits=(3.0, 5.0),
        test=lambda tces, depth_sigma, time_sigma: _either(
            _over(tces["odd_even_sigma"], depth_sigma), _over(tces["odd_even_timing_sigma"], time_sigma)
        ),
        shown="odd_even_sigma",
        caption="depths {} sigma",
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
        text="the radius is over {:g} Earth radii. A grazing body that may be that large cannot pass",
        limits=(20.0,),
        test=_too_large,
        shown="planet_radius_rearth",
        caption="{} Earths",
        points_to_binary=True,
    ),
    FlagRule(
        name="same_period",
        title="Period of an earlier TCE",
        text="an earlier TCE on the star keeps step with it, at this period or twice or half of it: this is its "
        "secondary or its residue",
        test=lambda tces: tces.matches.same_period,
        points_to_binary=True,
    ),
    FlagRule(
        name="off_target",
        title="Off target",
        text="the source is over {:g} sigma from the target. To pass, a source {:g} arcsec away must have failed",
        limits=(OFFSET_SIGMAS, 15.0),
        test=_off_target,
        shown="centroid_ruled_out_arcsec",
        caption="source within {} arcsec",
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
        text="a listed object, a stronger TCE or several TCEs on other stars dip at the same times",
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
    FlagRule(
        name="star_radius",
        title="Star's radius in doubt",
        text="the star's radius and the one in the lists differ by a factor of over {:g}",
        limits=(1.3,),
        test=_star_radius,
        shown="known_star_radius_rsun",
        caption="listed as {} Suns",
    ),
    FlagRule(
        name="listed_false",
        title="Known not to be a planet",
        text="its known object is a binary, a false positive or a false alarm",
        test=_listed_false,
    ),
    FlagRule(
        name="grazing",
        title="Grazing",
        text="the body grazes the star with a probability over {:g}, or else by DV's fit, so its radius is uncertain",
        limits=(GRAZING_FROM,),
        test=_grazing,
        shown="impact",
        caption="impact {}",
    ),
    FlagRule(
        name="other_period",
        title="Another period fits better",
        text="the light curve prefers a multiple or a fraction of the period",
        test=lambda tces: _where_tested(tces, "suggested_period_days", tces.has("fit_period_days")),
        shown="suggested_period_days",
        caption="{} d",
    ),
    FlagRule(
        name="ambiguous_period",
        title="Several periods fit",
        text="it rests on two lone transits, and the data allow more than one period",
        test=lambda tces: _over(tces.word_count("allowed_periods_days"), 1),
    ),
    FlagRule(
        name="timing_variations",
        title="Transit times vary",
        text="the transits depart from a constant period. This does not lower the tier",
        test=lambda tces: _where_tested(tces, "timing_variation_minutes", tces.has("timing_variation_sigma")),
        shown="timing_variation_minutes",
        caption="by {} min",
        lowers_tier=False,
    ),
)
