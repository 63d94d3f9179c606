"""The kinds of views. A model stores the one that it was trained on."""

from dataclasses import dataclass
from typing import Literal

BASIC_VIEWS = ("global_flux", "local_flux", "global_centroid", "local_centroid")
ADDED_VIEWS = (
    *("global_scatter", "global_gaps", "global_trend", "global_double", "global_half"),
    *("local_scatter", "local_gaps", "local_odd", "local_even", "local_secondary", "local_opposite"),
    *("local_best_transit", "local_other_transits"),
)
PAPER_SCALARS = (
    *("period_days", "duration_hours", "a_over_rstar", "transit_count", "snr", "depth_ppm", "ingress_hours"),
    *("radius_ratio", "impact", "log_mes_over_expected", "log_radius_over_13_earths", "log_duration_over_expected"),
    *("tess_mag", "star_radius_rsun", "proper_motion_mas_yr", "logg", "metallicity", "teff_k"),
)
# Each with the words in which a score's reasons name it. Stored views hold these in order, so only append.
COMPACT_SCALAR_TOPICS = {
    "period": ("log_period", "log_duration", "log_duty_cycle"),
    "depth": ("log_depth",),
    "signal strength": ("mes", "mes_over_folded_noise", "log_red_noise", "log_cutoff", "brightening_mes"),
    "transit shape": ("sharpness", "log_sharpness_err", "log_density", "log_cadences_in_transit"),
    "consistency of the transits": (
        *("log_transit_count", "ses_over_mes", "mes_without_best", "log_depth_chi_square", "depth_scatter"),
        *("median_over_mean_depth", "coverage", "share_near_gaps"),
    ),
    "odd/even depths": ("odd_even_sigma", "odd_even_share"),
    "secondary eclipse": (
        *("secondary_mes", "secondary_over_folded_noise", "secondary_share", "secondary_from_opposite"),
        *("opposite_mes", "opposite_share", "opposite_albedo"),
    ),
    "variation along the orbit": ("reflection_share", "ellipsoidal_share", "ellipsoidal_ppm", "log_trend_over_depth"),
    "centroid shift": ("centroid_sigma", "log_offset", "log_offset_err", "offset_at_least"),
    "planet radius and host star": ("log_planet_radius", "log_star_radius", "log_teff", "log_duration_over_expected"),
}
COMPACT_SCALARS = tuple(name for names in COMPACT_SCALAR_TOPICS.values() for name in names)


@dataclass(frozen=True, slots=True)
class ViewRecipe:
    """`paper` takes DV's flux and fit where there are any. `compact` always starts from PDC flux and fits it itself."""

    kind: Literal["paper", "compact"]
    global_bins: int
    local_bins: int

    @property
    def views(self) -> tuple[str, ...]:
        return BASIC_VIEWS if self.kind == "paper" else BASIC_VIEWS + ADDED_VIEWS

    @property
    def scalars(self) -> tuple[str, ...]:
        return PAPER_SCALARS if self.kind == "paper" else COMPACT_SCALARS

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.global_bins}-{self.local_bins}"

    def bins(self, view: str) -> int:
        return self.global_bins if view.startswith("global") else self.local_bins


VIEW_RECIPES = {
    "paper": ViewRecipe("paper", 1001, 101),
    "paper-2001": ViewRecipe("paper", 2001, 201),
    "default": ViewRecipe("compact", 201, 61),
}
