"""The names of the inputs in models and views of format 1, which stored them by position alone. Never edit these."""

_PAPER_VIEWS = tuple(
    """
    global_flux local_flux global_centroid local_centroid
    """.split()  # noqa: SIM905
)
_COMPACT_VIEWS = tuple(
    """
    global_flux local_flux global_centroid local_centroid global_scatter global_gaps global_trend global_double
    global_half local_scatter local_gaps local_odd local_even local_secondary local_opposite local_best_transit
    local_other_transits
    """.split()  # noqa: SIM905
)
_PAPER_SCALARS = tuple(
    """
    period_days duration_hours a_over_rstar transit_count snr depth_ppm ingress_hours radius_ratio impact
    log_mes_over_expected log_radius_over_13_earths log_duration_over_expected tess_mag star_radius_rsun
    proper_motion_mas_yr logg metallicity teff_k
    """.split()  # noqa: SIM905
)
_COMPACT_SCALARS = tuple(
    """
    log_period log_duration log_duty_cycle log_depth mes mes_over_folded_noise log_red_noise log_cutoff
    brightening_mes sharpness log_sharpness_err log_density log_cadences_in_transit log_transit_count ses_over_mes
    mes_without_best log_depth_chi_square depth_scatter median_over_mean_depth coverage share_near_gaps
    odd_even_sigma odd_even_share secondary_mes secondary_over_folded_noise secondary_share secondary_from_opposite
    opposite_mes opposite_share opposite_albedo reflection_share ellipsoidal_share ellipsoidal_ppm
    log_trend_over_depth centroid_sigma log_offset log_offset_err offset_at_least log_planet_radius log_star_radius
    log_teff log_duration_over_expected
    """.split()  # noqa: SIM905
)
VIEWS = {"paper": _PAPER_VIEWS, "compact": _COMPACT_VIEWS}
SCALARS = {"paper": _PAPER_SCALARS, "compact": _COMPACT_SCALARS}
TABLE_FEATURES = tuple(
    """
    period_days duty_cycle chance_mes equilibrium_kelvin duration_hours orbit_radii orbit_over_expected
    duration_over_expected duration_mismatch duration_at_one_day_hours transit_density_suns depth_ppm radius_earths
    radius_ratio depth_radius_earths radius_over_inflation impact ingress_share grazing fit_converged mes ses
    mes_over_ses chi_square_over_mes noise_ppm secondary_mes secondary_over_mes secondary_above_chance
    secondary_phase secondary_durations_away secondary_durations_from_half star_teff_kelvin star_logg_cgs
    star_radius_suns star_radius_over_main_sequence star_density_suns star_mass_suns tce_number tces_on_star
    transits snr robust_statistic false_alarm_exponent mes_over_bootstrap_threshold snr_over_mes snr_minus_mes
    fit_excess_sigma robust_over_mes snr_over_robust fit_reduced_chi_square fit_coverage search_reduced_chi_square
    search_excess_chi_square mes_over_ses_per_transit transit_reduced_chi_square transit_freedom_over_mes
    mes_after_transit_veto trapezoid_ingress_share trapezoid_ingress_over_expected trapezoid_flat_bottom_snr
    trapezoid_depth_ratio trapezoid_duration_ratio trapezoid_epoch_shift trapezoid_radius_earths
    trapezoid_duration_over_expected fit_noise_ppm bootstrap_threshold bootstrap_mean bootstrap_scatter
    phase_mes_median phase_mes_scatter brightening_mes brightening_over_mes brightening_above_chance
    secondary_noise_ppm odd_even_sigma odd_even_over_snr secondary_robust secondary_depth_ratio
    secondary_over_scatter secondary_over_brightening albedo albedo_sigma dayside_over_equilibrium dayside_sigma
    offset_arcsec offset_sigma offset_error_arcsec offset_over_measured_error offset_times_mes offset_over_expected
    offset_error_times_mes centroid_shift_arcsec centroid_shift_sigma least_offset_arcsec crowding_arcsec ghost_core
    ghost_halo ghost_core_minus_halo ghost_halo_share ghost_core_over_mes ghost_halo_over_mes related_siblings
    unrelated_siblings sibling_harmonic_miss sibling_nearest_period_ratio sibling_shortest_period_days
    sibling_mes_ratio sibling_greatest_radius_earths sibling_greatest_duty_cycle sibling_duration_miss
    twin_depth_ratio twin_phase sibling_least_snr_over_mes period_excess_narrow period_excess_wide
    shared_ephemeris_share shared_ephemeris_depth_ratio time_excess_narrow_mean time_excess_narrow_greatest
    time_excess_wide_mean time_excess_wide_greatest
    """.split()  # noqa: SIM905
)
