"""View recipes: which inputs a table of views holds, by name. A model stores the recipe that it was trained on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from tessvet.views import format_1
from tessvet.views.table_features import FEATURE_NAMES

BASIC_VIEWS = ("global_flux", "local_flux", "global_centroid", "local_centroid")
ADDED_VIEWS = (
    *("global_scatter", "global_gaps", "global_trend", "global_double", "global_half"),
    *("local_scatter", "local_gaps", "local_odd", "local_even", "local_secondary", "local_opposite"),
    *("local_best_transit", "local_other_transits"),
)
# Osborn et al. 2020, section 2.3.
PAPER_SCALARS = (
    *("period_days", "duration_hours", "a_over_rstar", "transit_count", "snr", "depth_ppm", "ingress_hours"),
    *("radius_ratio", "impact", "log_mes_over_expected", "log_radius_over_13_earths", "log_duration_over_expected"),
    *("tess_mag", "star_radius_rsun", "proper_motion_mas_yr", "logg", "metallicity", "teff_k"),
)
# By feature group, which is how a score's reasons name them. A new scalar may go anywhere.
COMPACT_SCALAR_GROUPS = {
    "period": ("log_period", "log_duration", "log_duty_cycle"),
    "depth": ("log_depth", "log_radius_ratio"),
    "signal strength": (
        *("mes", "mes_over_folded_noise", "log_red_noise", "log_cutoff", "brightening_mes", "mes_over_rivals"),
        *("best_over_rival_event", "log_noise_beside", "log_observed_durations", "from_other_data", "siblings"),
    ),
    "transit shape": (
        *("sharpness", "log_sharpness_err", "log_density", "log_cadences_in_transit", "impact", "grazing_probability"),
        *("log_radius_ratio_spread", "asymmetry_sigma", "step_share", "shoulder_share", "log_scatter_in_transit"),
    ),
    "consistency of the transits": (
        *("log_transit_count", "ses_over_mes", "mes_without_best", "log_depth_chi_square", "depth_scatter"),
        *("median_over_mean_depth", "coverage", "share_near_gaps", "timing_variation_share"),
    ),
    "odd/even depths": ("odd_even_sigma", "odd_even_share", "odd_even_timing_sigma", "odd_even_timing_share"),
    "secondary eclipse": (
        *("secondary_mes", "secondary_over_folded_noise", "secondary_share", "secondary_from_opposite"),
        *("secondary_without_best", "opposite_mes", "opposite_share", "opposite_albedo"),
    ),
    "variation along the orbit": (
        "reflection_share",
        "ellipsoidal_share",
        "ellipsoidal_ppm",
        "log_trend_over_depth",
        "log_trend_beside_over_depth",
    ),
    "centroid shift": ("centroid_sigma", "log_offset", "log_offset_err", "offset_at_least"),
    "planet radius and host star": ("log_planet_radius", "log_star_radius", "log_teff", "log_duration_over_expected"),
}
COMPACT_SCALARS = tuple(name for names in COMPACT_SCALAR_GROUPS.values() for name in names)
# Views of format 1 were stored without these. They stay usable, with these counted as missing values.
LATER_SCALARS = tuple(name for name in COMPACT_SCALARS if name not in format_1.SCALARS["compact"])


@dataclass(frozen=True, slots=True)
class ViewRecipe:
    """How a TCE's model inputs are made, and their names.

    `paper` (Osborn et al. 2020, section 2.2) takes DV's flux and fit where there are any. `compact` always starts from
    PDC flux and fits it itself. `scalars` and `table_features` name the values in those columns, in order.
    """

    kind: Literal["paper", "compact"]
    global_bins: int
    local_bins: int
    views: tuple[str, ...]
    scalars: tuple[str, ...]
    table_features: tuple[str, ...] = FEATURE_NAMES

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], format_version: int) -> "ViewRecipe":
        """Read the recipe of a stored model or table of views. Format 1 stored no names, and gets them here."""
        kind = stored["kind"]
        if format_version == 1:
            names = [format_1.VIEWS[kind], format_1.SCALARS[kind], format_1.TABLE_FEATURES]
        else:
            names = [tuple(stored[key]) for key in ("views", "scalars", "table_features")]
        return cls(kind, stored["global_bins"], stored["local_bins"], *names)

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.global_bins}-{self.local_bins}"

    def bins(self, view: str) -> int:
        return self.global_bins if view.startswith("global") else self.local_bins

    def lacks(self, other: "ViewRecipe") -> list[str]:
        """The views and scalars of another recipe that this one does not make, and that cannot be done without."""
        made = (*self.views, *self.scalars, *LATER_SCALARS)
        return [name for name in (*other.views, *other.scalars) if name not in made]

    def supplies(self, other: "ViewRecipe") -> bool:
        """Whether views of this recipe can stand in for those of another."""
        return self.name == other.name and not self.lacks(other)


VIEW_RECIPES = {
    "paper": ViewRecipe("paper", 1001, 101, BASIC_VIEWS, PAPER_SCALARS),
    "paper-2001": ViewRecipe("paper", 2001, 201, BASIC_VIEWS, PAPER_SCALARS),
    "default": ViewRecipe("compact", 201, 61, BASIC_VIEWS + ADDED_VIEWS, COMPACT_SCALARS),
}
