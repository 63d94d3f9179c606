"""The paper's views as a careful user would script them: with astropy, wotan and SciPy, or with lightkurve.

Neither script refines the ephemeris, fits the transit or detrends the centroids, so each does less than tessvet.
"""

from pathlib import Path

import numpy as np
import wotan
from astropy.io import fits
from scipy.stats import binned_statistic

BAD_QUALITY_BITS = 17087
BINS = {"global": 1001, "local": 101}
# As in DV's own median filter.
WINDOW_DURATIONS = 5
CADENCE_DAYS = 2 / 1440


def lean_views(path: Path, period_days: float, epoch_btjd: float, duration_days: float) -> dict[str, np.ndarray]:
    """From a SPOC light curve. `medfilt` is the quickest of wotan's robust filters."""
    with fits.open(path) as hdus:
        data = hdus[1].data
        good = _good(data)
        time, flux = data["TIME"][good], data["PDCSAP_FLUX"][good].astype(float)
        centroid = _centroid(data, good)
    flux = wotan.flatten(time, flux, method="medfilt", window_length=_window_cadences(duration_days)) - 1
    return _views((time, flux), (time, centroid), period_days, epoch_btjd, duration_days)


def lean_dv_views(dv_path: Path, light_curve_path: Path, tce_number: int) -> dict[str, np.ndarray]:
    """Flux and ephemeris from a DV time series, centroids from the light curve."""
    with fits.open(dv_path) as hdus:
        header, data = hdus[tce_number].header, hdus[tce_number].data
        good = np.isfinite(data["LC_DETREND"])
        flux = data["TIME"][good], data["LC_DETREND"][good].astype(float)
    with fits.open(light_curve_path) as hdus:
        good = _good(hdus[1].data)
        centroid = hdus[1].data["TIME"][good], _centroid(hdus[1].data, good)
    return _views(flux, centroid, header["TPERIOD"], header["TEPOCH"], header["TDUR"] / 24)


def lightkurve_views(path: Path, period_days: float, epoch_btjd: float, duration_days: float) -> dict[str, np.ndarray]:
    """Read, flatten, fold and bin. One `bin` call serves flux and centroid, which are columns of one table."""
    import lightkurve  # only this baseline pays for the import

    curve = lightkurve.read(path).remove_nans()
    curve["centroid"] = np.hypot(*(_centred(curve[f"centroid_{axis}"].value) for axis in ("col", "row")))
    curve = curve["time", "flux", "flux_err", "centroid"]
    mask = curve.create_transit_mask(period_days, epoch_btjd, 1.4 * duration_days)
    flat = curve.flatten(window_length=2 * _window_cadences(duration_days) + 1, mask=mask)
    folded = flat.remove_outliers(sigma_lower=np.inf, sigma_upper=3.5).fold(period_days, epoch_btjd)
    binned = {}
    for scope, half_width_days in _half_widths_days(period_days, duration_days).items():
        bins = folded[np.abs(folded.time.value) < half_width_days].bin(
            time_bin_size=2 * half_width_days / BINS[scope],
            time_bin_start=-half_width_days,
            aggregate_func=np.nanmedian,
        )
        # It stops at the last bin that has data.
        padding = np.full(BINS[scope], np.nan)
        binned[scope] = [np.append(np.array(bins[name].value), padding)[: BINS[scope]] for name in ("flux", "centroid")]
    return _normalised(binned)


def _good(data: fits.FITS_rec) -> np.ndarray:
    return np.isfinite(data["TIME"]) & np.isfinite(data["PDCSAP_FLUX"]) & (data["QUALITY"] & BAD_QUALITY_BITS == 0)


def _centred(values: np.ndarray) -> np.ndarray:
    values = np.array(values, dtype=float)
    return values - np.nanmedian(values)


def _centroid(data: fits.FITS_rec, good: np.ndarray) -> np.ndarray:
    kind = "PSF" if np.isfinite(data["PSF_CENTR1"]).any() else "MOM"
    return np.hypot(*(_centred(data[f"{kind}_CENTR{axis}"][good]) for axis in (1, 2)))


def _window_cadences(duration_days: float) -> int:
    return int(WINDOW_DURATIONS * duration_days / CADENCE_DAYS) | 1


def _half_widths_days(period_days: float, duration_days: float) -> dict[str, float]:
    return {"global": period_days / 2, "local": min(2.5 * duration_days, period_days / 2)}


def _views(flux, centroid, period_days: float, epoch_btjd: float, duration_days: float) -> dict[str, np.ndarray]:
    binned = {scope: [] for scope in BINS}
    for time, values in (flux, centroid):
        phase_days = (time - epoch_btjd + period_days / 2) % period_days - period_days / 2
        keep = (np.abs(values - np.nanmedian(values)) < 3.5 * np.nanstd(values)) | (np.abs(phase_days) < duration_days)
        for scope, half_width_days in _half_widths_days(period_days, duration_days).items():
            inside = keep & (np.abs(phase_days) < half_width_days)
            edges = np.linspace(-half_width_days, half_width_days, BINS[scope] + 1)
            binned[scope].append(binned_statistic(phase_days[inside], values[inside], "median", edges).statistic)
    return _normalised(binned)


def _normalised(binned: dict[str, list[np.ndarray]]) -> dict[str, np.ndarray]:
    depth = np.nanmedian(binned["global"][0]) - np.nanmedian(binned["local"][0][46:55])
    views = {}
    for scope, (flux, centroid) in binned.items():
        flux, centroid = _centred(flux) / depth, -_centred(centroid)
        views[f"{scope}_flux"] = np.nan_to_num(flux)
        views[f"{scope}_centroid"] = np.nan_to_num(centroid * np.nanstd(flux) / np.nanstd(centroid))
    return views
