"""LEO-Vetter's flux tests (Kunimoto et al. 2025, AJ 170, 280) at their default thresholds. It needs `leo-vetter`."""

import math
import warnings

import numpy as np

from tessvet.core import physics
from tessvet.core.arrays import FloatArray
from tessvet.core.constants import SOLAR_LOGG, SOLAR_TEFF_K
from tessvet.core.curves import LightCurve, Star
from tessvet.core.ephemeris import Ephemeris
from tessvet.views.measuring.measured import Measured
from tessvet.views.measuring.photometry import split_into_parts

# It was made for full-frame light curves, and takes a pass over the transits for every cadence.
BINNED_CADENCE_DAYS = 10 / 1440
SUN = Star(teff_k=SOLAR_TEFF_K, star_radius_rsun=1.0, logg=SOLAR_LOGG)


def flux_tests(
    time_btjd: FloatArray, raw: FloatArray, flux: FloatArray, flux_err: FloatArray, ephemeris: Ephemeris, star: Star
) -> bool:
    """Whether a signal passes all false-alarm and false-positive tests. Both fluxes are 1 out of transit.

    The Sun stands in for unknown stellar values.
    """
    from leo_vetter.main import TCELightCurve
    from leo_vetter.stellar import quadratic_ldc
    from leo_vetter.thresholds import check_thresholds

    star = star.filled_from(SUN)
    radius, mass = star.star_radius_rsun, physics.mass_msun(star.logg, star.star_radius_rsun)
    linear, quadratic = quadratic_ldc(star.teff_k, star.logg)
    values = {"rad": radius, "mass": mass, "Teff": star.teff_k, "rho": mass / radius**3, "u1": linear, "u2": quadratic}
    values |= {"e_rad": 0.05 * radius, "e_mass": 0.1 * mass, "e_Teff": 120.0}
    signal = (ephemeris.period_days, ephemeris.epoch_btjd, ephemeris.duration_days)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        curve = TCELightCurve(0, time_btjd, raw, flux, flux_err, *signal)
        curve.compute_flux_metrics(values, verbose=False)
        return not (check_thresholds(curve.metrics, "FA") or check_thresholds(curve.metrics, "FP"))


def passes(measured: Measured, star: Star) -> bool:
    """`flux_tests` on our detrended flux and refined ephemeris, since LEO-Vetter leaves both to its user."""
    folded, known = measured.folded, ~np.isnan(measured.folded.flux)
    time_btjd, columns = folded.time_btjd[known], []
    for part in split_into_parts(time_btjd, folded.cadence_days):
        raw, flux = (
            LightCurve(0, time_btjd[part.rows], values[known][part.rows], part.cadence_days)
            for values in (measured.photometry.flux, folded.flux)
        )
        if part.cadence_days < BINNED_CADENCE_DAYS / 2:
            raw, flux = raw.binned(BINNED_CADENCE_DAYS), flux.binned(BINNED_CADENCE_DAYS)
        noise = physics.robust_sigma(np.diff(flux.flux)) / math.sqrt(2)
        columns.append([flux.time_btjd, 1 + raw.flux, 1 + flux.flux, np.full(len(flux.flux), noise)])
    ephemeris = folded.fit.ephemeris if folded.is_significant else measured.prediction.ephemeris
    return flux_tests(*np.concatenate(columns, axis=1), ephemeris.near(time_btjd[0]), star)
