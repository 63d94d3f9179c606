"""Real light curves as hosts: their own signals masked, and disguised so that one star gives many backgrounds."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.curves import Centroids, LightCurve, Star
from tessvet.core.ephemeris import Ephemeris
from tessvet.simulation.stars import draw_star, log_uniform
from tessvet.views.measuring.binning import point_noise
from tessvet.views.measuring.locate import CLEAR_SIGMA, Prediction, locate
from tessvet.views.measuring.photometry import Photometry

MASK_DURATIONS = 1.8
MIN_KEPT_SHARE = 0.6


def with_refitted(curve: LightCurve, signals: Sequence[Ephemeris]) -> list[Ephemeris]:
    """The signals and, for each that the curve shows, its fit there: an ephemeris from other data may miss by hours."""
    photometry = Photometry.of(curve)
    folds = (locate(photometry, Prediction(s, may_be_stale=True)).folded for s in signals if s.is_possible)
    return [*signals, *(folded.fit.ephemeris for folded in folds if folded and folded.fit.sigma > CLEAR_SIGMA)]


def mask_known(curve: LightCurve, signals: Sequence[Ephemeris]) -> LightCurve | None:
    """Drop the cadences in known transits and eclipses. None if too little is left to host anything."""

    def clear(time_btjd: FloatArray) -> BoolArray:
        keep = np.ones(len(time_btjd), bool)
        for signal in signals:
            keep &= ~signal.in_transit(time_btjd, durations=MASK_DURATIONS)
        return keep

    masked = curve.where(clear)
    return masked if len(masked.flux) / len(curve.flux) >= MIN_KEPT_SHARE else None


def disguise(random: Generator, curve: LightCurve) -> LightCurve:
    """Invert, shuffle or dim the host, and give it another star's parameters.

    Every choice is made before the class is drawn, so none of them tells the class.
    """
    curve = scrambled(random, curve, inverted_share=0.35)
    curve = replace(curve, star=another_star(random, curve.star))
    return dimmed(random, curve, log_uniform(random, 1, 10)) if random.random() < 0.35 else curve


def scrambled(random: Generator, curve: LightCurve, *, inverted_share: float) -> LightCurve:
    """The curve, perhaps upside down, and half the time with its stretches shuffled."""
    if random.random() < inverted_share:
        curve = replace(curve, flux=-np.minimum(curve.flux, 0.9))
    return shuffle_segments(random, curve) if random.random() < 0.5 else curve


def another_star(random: Generator, own: Star) -> Star:
    """Mostly a drawn star of the same brightness; sometimes the host's own, if that is known."""
    drawn = replace(draw_star(random), tess_mag=own.tess_mag, crowding=own.crowding)
    keeps_own = random.random() < 0.3 and not math.isnan(own.star_radius_rsun + own.logg + own.teff_k)
    return own.filled_from(drawn) if keeps_own else drawn


def shuffle_segments(random: Generator, curve: LightCurve) -> LightCurve:
    """Reorder and reverse the stretches between long gaps. That breaks periodic signals and keeps the systematics."""
    time_btjd = curve.time_btjd
    starts = np.concatenate([[0], np.flatnonzero(np.diff(time_btjd) > 0.4) + 1])
    firsts, lasts = time_btjd[starts], time_btjd[np.append(starts[1:] - 1, -1)]
    order = random.permutation(len(starts))
    gaps_days = np.append(firsts[1:] - lasts[:-1], 0) * random.uniform(1, 1.5, len(starts))
    new_firsts = np.empty(len(starts))
    new_firsts[order] = firsts[0] + np.concatenate([[0], np.cumsum((lasts - firsts)[order] + gaps_days)[:-1]])
    reverse = random.random(len(starts)) < 0.5

    def moved(times: FloatArray) -> FloatArray:
        segment = np.maximum(np.searchsorted(firsts, times, side="right") - 1, 0)
        new: FloatArray = new_firsts[segment] + np.where(
            reverse[segment], lasts[segment] - times, times - firsts[segment]
        )
        return new

    def reordered(times: FloatArray, *series: FloatArray) -> list[FloatArray]:
        new = moved(times)
        rows = np.argsort(new, kind="stable")
        return [values[rows] for values in (new, *series)]

    if centroids := curve.centroids:
        times, column_pix, row_pix = reordered(centroids.time_btjd, centroids.column_pix, centroids.row_pix)
        centroids = Centroids(times, column_pix, row_pix, centroids.source)
    time_btjd, flux = reordered(time_btjd, curve.flux)
    dumps_btjd = None if curve.dumps_btjd is None else np.sort(moved(curve.dumps_btjd))
    return replace(curve, time_btjd=time_btjd, flux=flux, centroids=centroids, dumps_btjd=dumps_btjd)


def dimmed(random: Generator, curve: LightCurve, noise_factor: float) -> LightCurve:
    """Add the noise of a fainter star. Real TCEs are mostly on stars fainter than those that people keep."""
    noise = point_noise(curve.flux)
    added = min(noise * math.sqrt(noise_factor**2 - 1), 0.03)
    if centroids := curve.centroids:
        column_pix, row_pix = random.normal(0, 0.8 * added, (2, len(centroids.time_btjd)))
        centroids = replace(
            centroids, column_pix=centroids.column_pix + column_pix, row_pix=centroids.row_pix + row_pix
        )
    star = replace(curve.star, tess_mag=curve.star.tess_mag + 3.5 * math.log10(math.hypot(noise, added) / noise))
    return replace(curve, flux=curve.flux + random.normal(0, added, len(curve.flux)), centroids=centroids, star=star)
