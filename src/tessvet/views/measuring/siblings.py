"""Treat a star as a system: take its other signals out of the light curve before one is measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.arrays import BoolArray
from tessvet.core.constants import SECTOR_DAYS
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import keep_step
from tessvet.views.measuring.folded import FoldedFlux, fold_on, foldable, in_mask
from tessvet.views.measuring.locate import Prediction, locate
from tessvet.views.measuring.photometry import Photometry

# A signal that fills more of its orbit is the star's own variation, and is left to the trend.
MAX_DUTY_CYCLE = 0.2
# What the model leaves of a transit with more than this sigma would still show, so its cadences are dropped.
MAX_SUBTRACTED_SIGMA = 25
# A dozen planets are more than any star has shown. Beyond that, only the first in the list are taken out.
MAX_SIBLINGS = 12
MAX_MULTIPLE = 4


@dataclass(frozen=True, slots=True)
class Isolated:
    """A signal's photometry, and the fitted ephemerides of the other signals that were taken out of it."""

    photometry: Photometry
    siblings: tuple[Ephemeris, ...] = ()


class PlanetarySystem:
    """A light curve with all the signals that are listed for it. Each is fitted once, when another first needs it."""

    def __init__(self, photometry: Photometry, predictions: Sequence[Prediction]) -> None:
        self._photometry = photometry
        listed = [p for p in dict.fromkeys(predictions) if _duty_cycle(p.ephemeris) < MAX_DUTY_CYCLE]
        self._masks = {prediction: self._mask(prediction.ephemeris) for prediction in listed[:MAX_SIBLINGS]}
        self._fits: dict[Prediction, FoldedFlux | None] = {}

    def isolate(self, own: Prediction) -> Isolated:
        """Subtract the significant siblings of one signal. Deep ones are also cut out, except within its transits."""
        photometry, removed = self._photometry, []
        if not (others := self._siblings_of(own)):
            return Isolated(photometry)
        flux, in_siblings, in_own = photometry.flux.copy(), photometry.in_siblings.copy(), self._mask(own.ephemeris)
        for listed in others:
            if _mostly_within(self._masks[listed], in_siblings) or (other := self._fit(listed)) is None:
                continue
            ephemeris, inside = other.fit.ephemeris, in_mask(other.phase_days, other.fit.ephemeris)
            # A stale ephemeris may have led to this very signal, and two rows may list the same sibling.
            if not other.is_significant or _mostly_within(inside, in_own | in_siblings):
                continue
            loss = other.fit.depth * other.fit.shape(other.phase_days[inside], other.exposures_days[inside])
            flux[inside] += loss * (1 + other.trend[inside])
            if other.fit.sigma > MAX_SUBTRACTED_SIGMA:
                flux[inside & ~in_own] = np.nan
            in_siblings |= inside
            removed.append(ephemeris)
        return Isolated(replace(photometry, flux=flux, in_siblings=in_siblings), tuple(removed))

    def _mask(self, ephemeris: Ephemeris) -> BoolArray:
        return in_mask(fold_on(self._photometry.time_btjd, ephemeris), foldable(ephemeris))

    def _siblings_of(self, own: Prediction) -> list[Prediction]:
        """The signals of other bodies. A secondary eclipse or another alias of this signal is evidence, and stays."""
        others = [other for other in self._masks if not share_an_orbit(own.ephemeris, other.ephemeris)]
        if not others:
            return []
        in_own = self._mask(own.ephemeris)
        return [other for other in others if not _mostly_within(self._masks[other], in_own)]

    def _fit(self, prediction: Prediction) -> FoldedFlux | None:
        """A first fit, with all other signals cut out."""
        if prediction not in self._fits:
            flux = self._photometry.flux.copy()
            for other in self._siblings_of(prediction):
                flux[self._masks[other]] = np.nan
            self._fits[prediction] = locate(replace(self._photometry, flux=flux), prediction).folded
        return self._fits[prediction]


def share_an_orbit(first: Ephemeris, second: Ephemeris) -> bool:
    """Whether one's transits stay at one phase of the other's, as a secondary's or a multiple period's do."""
    short, long = sorted((first, second), key=lambda signal: signal.period_days)
    multiple = round(long.period_days / short.period_days)
    return multiple <= MAX_MULTIPLE and keep_step(long, short, multiple, 2 * SECTOR_DAYS)


def _duty_cycle(ephemeris: Ephemeris) -> float:
    return ephemeris.duration_days / ephemeris.period_days


def _mostly_within(inner: BoolArray, outer: BoolArray) -> bool:
    return bool(2 * np.count_nonzero(inner & outer) > np.count_nonzero(inner))
