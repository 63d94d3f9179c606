"""The names of the table features, each with its feature group. `models.table.features` computes them."""

from enum import Flag, auto


class Needs(Flag):
    """What a feature needs beyond one row of the 29-column layout."""

    CURRENT_LAYOUT = auto()
    WHOLE_STAR = auto()
    WHOLE_RUN = auto()


_ANY_TABLE, _CURRENT, _STAR, _RUN = Needs(0), Needs.CURRENT_LAYOUT, Needs.WHOLE_STAR, Needs.WHOLE_RUN
# Feature group, needs and names. A new feature may go anywhere. An old one must stay in its feature group, since
# stored models take the share of each group that is missing as an input.
_GROUPS = (
    ("period and number of transits", _ANY_TABLE, "period_days duty_cycle chance_mes equilibrium_kelvin"),
    (
        "transit duration",
        _ANY_TABLE,
        """duration_hours orbit_radii orbit_over_expected duration_over_expected duration_mismatch
        duration_at_one_day_hours transit_density_suns""",
    ),
    ("planet radius", _ANY_TABLE, "depth_ppm radius_earths radius_ratio depth_radius_earths radius_over_inflation"),
    ("transit shape", _ANY_TABLE, "impact ingress_share grazing"),
    ("quality of the transit fit", _ANY_TABLE, "fit_converged"),
    ("signal strength", _ANY_TABLE, "mes ses"),
    ("agreement between transits", _ANY_TABLE, "mes_over_ses chi_square_over_mes"),
    ("noise and variability", _ANY_TABLE, "noise_ppm"),
    (
        "secondary eclipse",
        _ANY_TABLE,
        """secondary_mes secondary_over_mes secondary_above_chance secondary_phase secondary_durations_away
        secondary_durations_from_half""",
    ),
    (
        "host star",
        _ANY_TABLE,
        """star_teff_kelvin star_logg_cgs star_radius_suns star_radius_over_main_sequence star_density_suns
        star_mass_suns""",
    ),
    ("other signals on the star", _ANY_TABLE, "tce_number tces_on_star"),
    ("period and number of transits", _CURRENT, "transits"),
    ("signal strength", _CURRENT, "snr robust_statistic false_alarm_exponent mes_over_bootstrap_threshold"),
    (
        "quality of the transit fit",
        _CURRENT,
        """snr_over_mes snr_minus_mes fit_excess_sigma robust_over_mes snr_over_robust fit_reduced_chi_square
        fit_coverage search_reduced_chi_square search_excess_chi_square""",
    ),
    (
        "agreement between transits",
        _CURRENT,
        "mes_over_ses_per_transit transit_reduced_chi_square transit_freedom_over_mes mes_after_transit_veto",
    ),
    (
        "transit shape",
        _CURRENT,
        """trapezoid_ingress_share trapezoid_ingress_over_expected trapezoid_flat_bottom_snr trapezoid_depth_ratio
        trapezoid_duration_ratio trapezoid_epoch_shift""",
    ),
    ("planet radius", _CURRENT, "trapezoid_radius_earths"),
    ("transit duration", _CURRENT, "trapezoid_duration_over_expected"),
    (
        "noise and variability",
        _CURRENT,
        """fit_noise_ppm bootstrap_threshold bootstrap_mean bootstrap_scatter phase_mes_median phase_mes_scatter
        brightening_mes brightening_over_mes brightening_above_chance secondary_noise_ppm""",
    ),
    ("odd/even depths", _CURRENT, "odd_even_sigma odd_even_over_snr"),
    (
        "secondary eclipse",
        _CURRENT,
        """secondary_robust secondary_depth_ratio secondary_over_scatter secondary_over_brightening albedo
        albedo_sigma dayside_over_equilibrium dayside_sigma""",
    ),
    (
        "centroid offset",
        _CURRENT,
        """offset_arcsec offset_sigma offset_error_arcsec offset_over_measured_error offset_times_mes
        offset_over_expected offset_error_times_mes centroid_shift_arcsec centroid_shift_sigma
        least_offset_arcsec crowding_arcsec""",
    ),
    (
        "light from outside the aperture",
        _CURRENT,
        "ghost_core ghost_halo ghost_core_minus_halo ghost_halo_share ghost_core_over_mes ghost_halo_over_mes",
    ),
    (
        "other signals on the star",
        _STAR,
        """related_siblings unrelated_siblings sibling_harmonic_miss sibling_nearest_period_ratio
        sibling_shortest_period_days sibling_mes_ratio sibling_greatest_radius_earths
        sibling_greatest_duty_cycle sibling_duration_miss twin_depth_ratio twin_phase""",
    ),
    ("other signals on the star", _STAR | _CURRENT, "sibling_least_snr_over_mes"),
    (
        "same period on other stars",
        _RUN,
        "period_excess_narrow period_excess_wide shared_ephemeris_share shared_ephemeris_depth_ratio",
    ),
    (
        "same transit times on other stars",
        _RUN,
        "time_excess_narrow_mean time_excess_narrow_greatest time_excess_wide_mean time_excess_wide_greatest",
    ),
)
GROUP_OF_FEATURE = {name: group for group, _, names in _GROUPS for name in names.split()}
FEATURE_NEEDS = {name: needs for _, needs, names in _GROUPS for name in names.split()}
FEATURE_NAMES: tuple[str, ...] = tuple(GROUP_OF_FEATURE)
