"""The named flags: what each means, and its threshold."""

from dataclasses import dataclass

from tessvet.core.constants import SPACECRAFT_ORBIT_DAYS, THRESHOLD_MES

SIGMA_LIMIT = 3.0
SECONDARY_MES_LIMIT = THRESHOLD_MES
PLANET_ALBEDO_LIMIT = 1.0
PLANET_SECONDARY_DEPTH_SHARE = 0.1
RADIUS_LIMIT_REARTH = 20.0
MOMENTUM_DUMP_SHARE = 0.9
SPACECRAFT_ORBIT_TOLERANCE_DAYS = 0.7

PASS, FAIL, NOT_MEASURED = "pass", "fail", "not_measured"


@dataclass(frozen=True, slots=True)
class FlagRule:
    """Beside the outcome, the report prints `caption` with the value of the column `shown` in it."""

    name: str
    title: str
    fails_if: str
    shown: str = ""
    caption: str = ""
    points_to_binary: bool = False


FLAG_RULES = (
    FlagRule(
        "odd_even",
        "Odd and even differ",
        f"odd and even depths differ by over {SIGMA_LIMIT:g} sigma",
        "odd_even_sigma",
        "{} sigma",
        points_to_binary=True,
    ),
    FlagRule(
        "secondary",
        "Secondary eclipse",
        f"a secondary has MES over {SECONDARY_MES_LIMIT:g}, unless a planet could give it: albedo under "
        f"{PLANET_ALBEDO_LIMIT:g} and under {PLANET_SECONDARY_DEPTH_SHARE:.0%} of the depth",
        "secondary_mes",
        "MES {}",
        points_to_binary=True,
    ),
    FlagRule(
        "too_large",
        "Too large",
        f"the radius is over {RADIUS_LIMIT_REARTH:g} Earth radii",
        "planet_radius_rearth",
        "{} Earths",
        points_to_binary=True,
    ),
    FlagRule(
        "same_period",
        "Period of an earlier TCE",
        "an earlier TCE on the star has this period, or twice or half of it: this is its secondary or its residue",
        points_to_binary=True,
    ),
    FlagRule(
        "off_target",
        "Off target",
        f"the centroid offset is over {SIGMA_LIMIT:g} sigma",
        "centroid_offset_sigma",
        "{} sigma",
    ),
    FlagRule("ghost", "Ghost", "the signal is stronger in the halo aperture than in the core"),
    FlagRule(
        "other_star",
        "Also on another star",
        "a stronger or a known TCE on another star, or several, dip at the same times",
    ),
    FlagRule(
        "momentum_dumps",
        "On momentum dumps",
        f"over {MOMENTUM_DUMP_SHARE:.0%} of the transits have a momentum dump in them",
        "momentum_dump_fraction",
        "share {}",
    ),
    FlagRule(
        "spacecraft_orbit",
        "Period of TESS's orbit",
        f"the period is within {SPACECRAFT_ORBIT_TOLERANCE_DAYS:g} d of {SPACECRAFT_ORBIT_DAYS:g} d",
    ),
    FlagRule("few_transits", "Few transits", "fewer than three transits were observed", "transit_count", "{}"),
    FlagRule("fit_failed", "Fit failed", "the fit did not converge, so radius and depth are guesses"),
    FlagRule("solar_radius", "Star assumed solar", "the planet's radius assumes that the star is the Sun"),
)
