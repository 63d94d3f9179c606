"""What one row of a TCE table says about its signal, as physical ratios where there is one."""

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.constants import DV_SOLAR_TEFF_K, EARTH_RADII_PER_SOLAR, SOLAR_LOGG
from tessvet.core.limits import MAX_PERIOD_DAYS, MIN_PERIOD_DAYS
from tessvet.spoc.tce_table import TceTable

# Stored table models split on features made with this rounding of the constant.
ROUNDED_EARTH_RADII_PER_SOLAR = round(EARTH_RADII_PER_SOLAR, 1)
# a / R* of a one-day orbit round a star of the Sun's density.
ONE_DAY_ORBIT_RADII = 4.208
# DV adds this to every centroid error in quadrature.
CENTROID_ERROR_FLOOR_ARCSEC = 2.5
# A difference image's centroid scatters by about two pixels over the transit's SNR.
OFFSET_SCATTER_ARCSEC_SNR = 40.0

Columns = dict[str, FloatArray]


def row_features(table: TceTable) -> Columns:
    """Each TCE's own features. Division by zero gives infinities, which the caller blanks."""
    tce, basic = table.columns, _in_every_layout(table)
    return basic | _fit_quality(tce, basic) | _trapezoid(tce, basic) | _eclipse_tests(tce, basic) | _pixel_tests(tce)


def _positive(values: FloatArray) -> FloatArray:
    return np.where(values > 0, values, np.nan)


def _in_every_layout(table: TceTable) -> Columns:
    tce = table.columns
    period_days = tce["tce_period"]
    period_days = np.where((period_days >= MIN_PERIOD_DAYS) & (period_days <= MAX_PERIOD_DAYS), period_days, np.nan)
    duration_hours, depth_ppm = _positive(tce["tce_duration"]), _positive(tce["tce_depth"])
    mes, ses, secondary_mes = tce["tce_max_mult_ev"], tce["tce_max_sngle_ev"], tce["tce_ws_maxmes"]
    # A fit that failed leaves its starting shape in the table.
    fitted = np.where(tce["tce_full_conv"] == 0, np.nan, 1.0)
    density_suns = 10 ** (tce["tce_slogg"] - SOLAR_LOGG) / tce["tce_sradius"]
    orbit_radii = ONE_DAY_ORBIT_RADII * np.cbrt(density_suns * period_days**2)
    central_duration_hours = 24 * period_days / np.pi * np.arcsin(np.minimum((1 + tce["tce_ror"]) / orbit_radii, 1))
    secondary_orbits = tce["tce_ws_maxmesd"] / period_days
    secondary_phase = np.abs(secondary_orbits - np.round(secondary_orbits))
    duty_cycle = duration_hours / 24 / period_days
    # The highest of 1 / duty_cycle trial phases reaches this MES in pure noise.
    chance_mes = np.sqrt(-2 * np.log(np.minimum(duty_cycle, 1)))
    equilibrium_kelvin = tce["tce_steff"] / np.sqrt(2 * orbit_radii)
    return {
        "period_days": period_days,
        "duration_hours": duration_hours,
        "duty_cycle": duty_cycle,
        "depth_ppm": depth_ppm,
        "radius_earths": tce["tce_prad"],
        "radius_ratio": tce["tce_ror"],
        "depth_radius_earths": np.sqrt(depth_ppm / 1e6) * tce["tce_sradius"] * ROUNDED_EARTH_RADII_PER_SOLAR,
        "impact": tce["tce_impact"] * fitted,
        "ingress_share": tce["tce_ingress"] / duration_hours * fitted,
        "grazing": (tce["tce_impact"] + tce["tce_ror"]) * fitted,
        "fit_converged": tce["tce_full_conv"],
        "orbit_radii": tce["tce_dor"] * fitted,
        "orbit_over_expected": tce["tce_dor"] / orbit_radii * fitted,
        "duration_over_expected": duration_hours / central_duration_hours,
        "duration_mismatch": np.abs(np.log(duration_hours / central_duration_hours)),
        "duration_at_one_day_hours": duration_hours / np.cbrt(period_days),
        "transit_density_suns": (tce["tce_dor"] / ONE_DAY_ORBIT_RADII) ** 3 / period_days**2 * fitted,
        "equilibrium_kelvin": equilibrium_kelvin,
        # Only strongly heated giants grow much beyond Jupiter's size.
        "radius_over_inflation": tce["tce_prad"] / np.sqrt(equilibrium_kelvin / 1000),
        "mes": mes,
        "ses": ses,
        "mes_over_ses": mes / ses,
        "chi_square_over_mes": tce["tce_chisq2"] / mes**2,
        # The noise in one hour that the depth and the strongest single transit imply. It stands in for brightness.
        "noise_ppm": depth_ppm / ses * np.sqrt(duration_hours),
        "secondary_mes": secondary_mes,
        "secondary_over_mes": secondary_mes / mes,
        "secondary_above_chance": secondary_mes - chance_mes,
        "chance_mes": chance_mes,
        "secondary_phase": secondary_phase,
        "secondary_durations_from_half": (0.5 - secondary_phase) / duty_cycle,
        "secondary_durations_away": secondary_phase / duty_cycle,
        "star_teff_kelvin": np.where(tce["tce_steff_assumed"] == 1, np.nan, tce["tce_steff"]),
        "star_logg_cgs": np.where(tce["tce_slogg_assumed"] == 1, np.nan, tce["tce_slogg"]),
        "star_radius_suns": np.where(tce["tce_sradius_assumed"] == 1, np.nan, tce["tce_sradius"]),
        "star_radius_over_main_sequence": tce["tce_sradius"] / (tce["tce_steff"] / DV_SOLAR_TEFF_K) ** 1.5,
        "star_density_suns": density_suns,
        "star_mass_suns": density_suns * tce["tce_sradius"] ** 3,
        "tce_number": table.tce_numbers.astype(float),
        "tces_on_star": tce["tce_ntoi"],
    }


def _fit_quality(tce: Columns, basic: Columns) -> Columns:
    mes, snr, transits = basic["mes"], tce["tce_model_snr"], tce["tce_num_transits"]
    return {
        "transits": transits,
        "snr": snr,
        "robust_statistic": tce["tce_robstat"],
        "snr_minus_mes": snr - mes,
        "snr_over_mes": snr / mes,
        "robust_over_mes": tce["tce_robstat"] / mes,
        "snr_over_robust": snr / tce["tce_robstat"],
        "mes_over_ses_per_transit": basic["mes_over_ses"] / np.sqrt(transits),
        "fit_noise_ppm": basic["depth_ppm"] / snr * np.sqrt(basic["duration_hours"] * transits),
        "fit_reduced_chi_square": tce["tce_model_chisq"] / tce["tce_model_dof"],
        "fit_excess_sigma": (tce["tce_model_chisq"] - tce["tce_model_dof"]) / np.sqrt(2 * tce["tce_model_dof"]),
        "fit_coverage": tce["tce_model_dof"] / (transits * basic["duration_hours"]),
        "transit_reduced_chi_square": tce["tce_chisq2"] / tce["tce_dof2"],
        "transit_freedom_over_mes": tce["tce_dof2"] / mes**2,
        "mes_after_transit_veto": mes / np.sqrt(tce["tce_chisq2"] / tce["tce_dof2"]),
        "search_reduced_chi_square": tce["tce_chisqgof"] / tce["tce_chisqgofdof"],
        "search_excess_chi_square": (tce["tce_chisqgof"] - tce["tce_chisqgofdof"]) / mes**2,
        "false_alarm_exponent": -np.log10(np.maximum(tce["boot_fap"], 1e-300)),
        "bootstrap_threshold": tce["boot_mesthresh"],
        "bootstrap_mean": tce["boot_mesmean"],
        "bootstrap_scatter": tce["boot_messtd"],
        "mes_over_bootstrap_threshold": mes / tce["boot_mesthresh"],
        "phase_mes_median": tce["tce_ws_mesmedian"],
        "phase_mes_scatter": tce["tce_ws_mesmad"],
        "brightening_mes": -tce["tce_ws_minmes"],
        "brightening_over_mes": -tce["tce_ws_minmes"] / mes,
        "brightening_above_chance": -tce["tce_ws_minmes"] - basic["chance_mes"],
        "secondary_noise_ppm": tce["wst_depth"] / tce["wst_robstat"] * np.sqrt(basic["duration_hours"] * transits),
    }


def _trapezoid(tce: Columns, basic: Columns) -> Columns:
    ingress_share = tce["tcet_ingress"] / tce["tcet_duration"]
    radius_ratio = np.sqrt(tce["tcet_depth"] / 1e6)
    duration_ratio = tce["tcet_duration"] / basic["duration_hours"]
    return {
        "trapezoid_ingress_share": ingress_share,
        # Near 1 for a central transit, and far above it for a grazing or diluted eclipse.
        "trapezoid_ingress_over_expected": ingress_share / radius_ratio,
        "trapezoid_flat_bottom_snr": (0.5 - ingress_share) * tce["tce_model_snr"],
        "trapezoid_radius_earths": radius_ratio * tce["tce_sradius"] * ROUNDED_EARTH_RADII_PER_SOLAR,
        "trapezoid_depth_ratio": tce["tcet_depth"] / basic["depth_ppm"],
        "trapezoid_duration_ratio": duration_ratio,
        "trapezoid_duration_over_expected": duration_ratio * basic["duration_over_expected"],
        "trapezoid_epoch_shift": np.abs(tce["tcet_time0bt"] - tce["tce_time0bt"]) * 24 / basic["duration_hours"],
    }


def _eclipse_tests(tce: Columns, basic: Columns) -> Columns:
    odd_even_sigma = np.sqrt(tce["tce_bin_oedp_stat"])
    return {
        "odd_even_sigma": odd_even_sigma,
        "odd_even_over_snr": odd_even_sigma / tce["tce_model_snr"],
        "secondary_robust": tce["wst_robstat"],
        "secondary_depth_ratio": tce["wst_depth"] / basic["depth_ppm"],
        "secondary_over_scatter": (tce["tce_ws_maxmes"] - tce["tce_ws_mesmedian"]) / tce["tce_ws_mesmad"],
        "secondary_over_brightening": tce["tce_ws_maxmes"] / -tce["tce_ws_minmes"],
        "albedo": tce["tce_albedo"],
        "albedo_sigma": tce["tce_albedo_stat"],
        "dayside_over_equilibrium": tce["tce_ptemp"] / tce["tce_eqt"],
        "dayside_sigma": tce["tce_ptemp_stat"],
    }


def _pixel_tests(tce: Columns) -> Columns:
    from_catalogue, from_centroid = tce["tce_ditco_msky"], tce["tce_dicco_msky"]
    variance = (tce["tce_ditco_mra_err"] ** 2 + tce["tce_ditco_mdec_err"] ** 2) / 2 - CENTROID_ERROR_FLOOR_ARCSEC**2
    measured_error_arcsec = np.sqrt(np.maximum(variance, 1e-4))
    core, halo = tce["tce_cap_stat"], tce["tce_hap_stat"]
    return {
        "offset_arcsec": from_catalogue,
        "offset_sigma": from_catalogue / tce["tce_ditco_msky_err"],
        "offset_error_arcsec": measured_error_arcsec,
        "offset_over_measured_error": from_catalogue / np.hypot(measured_error_arcsec, 0.3),
        "offset_times_mes": from_catalogue * tce["tce_max_mult_ev"],
        "offset_over_expected": from_catalogue / np.hypot(1, OFFSET_SCATTER_ARCSEC_SNR / tce["tce_model_snr"]),
        "offset_error_times_mes": measured_error_arcsec * tce["tce_max_mult_ev"],
        "centroid_shift_arcsec": from_centroid,
        "centroid_shift_sigma": from_centroid / tce["tce_dicco_msky_err"],
        "least_offset_arcsec": np.fmin(from_catalogue, from_centroid),
        # Neighbours pull the out-of-transit centroid away from the catalogue's position.
        "crowding_arcsec": np.hypot(
            tce["tce_ditco_mra"] - tce["tce_dicco_mra"], tce["tce_ditco_mdec"] - tce["tce_dicco_mdec"]
        ),
        "ghost_core": core,
        "ghost_halo": halo,
        "ghost_core_minus_halo": core - halo,
        "ghost_halo_share": halo / (np.abs(core) + np.abs(halo)),
        "ghost_core_over_mes": core / tce["tce_max_mult_ev"],
        "ghost_halo_over_mes": halo / tce["tce_max_mult_ev"],
    }
