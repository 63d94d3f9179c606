"""The ways in which a star may have been observed and its light curve prepared: sectors, cadences and flattening."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from tessvet.core.constants import MINUTES_PER_DAY, SECTOR_DAYS, TWO_MINUTES_DAYS
from tessvet.core.curves import LightCurve, stitch
from tessvet.core.physics import robust_sigma
from tessvet.core.sectors import FIRST_START_BTJD
from tessvet.simulation.hosts import dimmed, scrambled
from tessvet.simulation.stars import SETTLING_DAYS, log_uniform
from tessvet.simulation.variability import add_scattered_light
from tessvet.views.measuring.binning import point_noise
from tessvet.views.measuring.photometry import split_into_parts

# The fewest and the most sectors, and the share of the stars that have so many.
SECTOR_COUNT_SHARES = {(1, 1): 0.64, (2, 4): 0.24, (5, 13): 0.1, (14, 40): 0.02}
FULL_FRAME_CADENCES_DAYS = (10 / MINUTES_PER_DAY, 30 / MINUTES_PER_DAY)
FAST_CADENCES_IN_TWO_MINUTES = 6
WITHOUT_CENTROIDS_SHARE = 0.35


def observe(random: Generator, draw_sector: Callable[[], LightCurve]) -> LightCurve:
    """Join 1 to 40 sectors from `draw_sector`, each scrambled and with its own noise, some of them years apart."""
    low, high = list(SECTOR_COUNT_SHARES)[random.choice(len(SECTOR_COUNT_SHARES), p=list(SECTOR_COUNT_SHARES.values()))]
    count = int(random.integers(low, high + 1))
    full_frame_share = float(random.random() < {1: 0.3, 2: 0.55}.get(low, 1)) * (1 if count == 1 else 0.93)
    keeps_centroids = random.random() > WITHOUT_CENTROIDS_SHARE and count < 14
    is_home_made, dimming = random.random() < 0.4, log_uniform(random, 1, 8) if random.random() < 0.3 else 1.0
    sectors, number = [], 1
    for _ in range(count):
        curve = draw_sector()
        curve = curve if keeps_centroids else replace(curve, centroids=None)
        if random.random() < full_frame_share:
            cadence_days = FULL_FRAME_CADENCES_DAYS[number <= 26 if count > 1 else random.random() < 0.55]
            curve = curve.binned(cadence_days) if curve.cadence_days < cadence_days / 2 else curve
            if is_home_made:
                noise = point_noise(curve.flux)
                curve = add_scattered_light(random, curve, noise)
        curve = scrambled(random, curve, inverted_share=0.2)
        if (factor := dimming * (log_uniform(random, 1, 2) if count > 1 else 1)) > 1:
            curve = dimmed(random, curve, factor)
        if count == 1 and curve.cadence_days < 1.1 * TWO_MINUTES_DAYS and random.random() < 0.02:
            curve = _at_fast_cadence(random, curve)
        sectors.append(_moved_to(curve, number))
        number += math.ceil(curve.span_days / SECTOR_DAYS - 0.02)
        number += 0 if random.random() < 1 - 0.45 / math.sqrt(max(count / 3, 1)) else int(random.integers(4, 27))
    return _joined(sectors)


def flattened(random: Generator, curve: LightCurve) -> LightCurve:
    """Take out a Savitzky-Golay trend with no mask and clip the outliers, as many do before they look for transits."""
    flux, window_days = curve.flux.copy(), log_uniform(random, 0.3, 2)
    for part in split_into_parts(curve.time_btjd, curve.cadence_days):
        own = flux[part.rows]
        half = min(int(window_days / part.cadence_days / 2), (len(own) - 1) // 2)
        steps = np.arange(-half, half + 1)
        kernel = 3 * half**2 + 3 * half - 1 - 5.0 * steps**2
        residuals = np.zeros_like(own)
        for _ in range(2):
            limit = 3 * robust_sigma(residuals) or math.inf
            clipped = own - np.where(np.abs(residuals) > limit, residuals, 0)
            residuals = own - np.convolve(np.pad(clipped, half, mode="reflect"), kernel / kernel.sum(), "valid")
        flux[part.rows] = residuals
    keep = flux < random.uniform(3, 6) * robust_sigma(flux)
    return replace(curve, time_btjd=curve.time_btjd[keep], flux=flux[keep])


def _at_fast_cadence(random: Generator, curve: LightCurve) -> LightCurve:
    """Split each cadence into six whose mean it is."""
    count = FAST_CADENCES_IN_TWO_MINUTES
    extra = random.normal(0, point_noise(curve.flux) * math.sqrt(count), (len(curve.flux), count))
    offsets_days = (np.arange(count) - (count - 1) / 2) * curve.cadence_days / count
    return replace(
        curve,
        time_btjd=np.sort((curve.time_btjd[:, None] + offsets_days).ravel()),
        flux=(curve.flux[:, None] + extra - extra.mean(1, keepdims=True)).ravel(),
        cadence_days=curve.cadence_days / count,
    )


def _moved_to(curve: LightCurve, sector: int) -> LightCurve:
    days = FIRST_START_BTJD + SETTLING_DAYS + (sector - 1) * SECTOR_DAYS - curve.time_btjd[0]
    centroids = curve.centroids and replace(curve.centroids, time_btjd=curve.centroids.time_btjd + days)
    return replace(curve, time_btjd=curve.time_btjd + days, centroids=centroids, dumps_btjd=None, sectors=(sector,))


def _joined(sectors: list[LightCurve]) -> LightCurve:
    """Stitch the sectors, each cut to end before the next begins."""
    ends_btjd = [curve.time_btjd[0] - 0.6 for curve in sectors[1:]]
    return stitch(
        [*(curve.without(end, math.inf) for curve, end in zip(sectors, ends_btjd, strict=False)), sectors[-1]]
    )
