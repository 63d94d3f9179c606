"""Choose a signal's period among its fractions and multiples."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tessvet.transit_search.blocks import BIN_DAYS
from tessvet.transit_search.events import Events
from tessvet.transit_search.folding import Box
from tessvet.transit_search.peaks import Transits, refine

# A period is ruled out when the transits that it adds are this much too shallow.
RULED_OUT_SIGMA = 3.0


def true_period(events: Events, box: Box) -> Box:
    """Move to a fraction or a multiple of the period, as long as that fits the data better."""
    for _ in range(4):
        own = Transits.of(events, box)
        trials = [box, *(alias for alias in _aliases(box) if alias.fits)]
        # Of periods with the very same transits, the longest needs no gaps to hide others. A pair is settled later.
        alias = max(trials, key=lambda trial: (round(Transits.of(events, trial).mes, 6), trial.period_bins))
        if alias is box:
            break
        alias = refine(events, alias)
        if not alias.fits or Transits.of(events, alias).robust_mes < 0.8 * own.robust_mes:
            break
        box = alias
    return _unfolded(events, box)


def allowed_periods(events: Events, box: Box) -> list[Box]:
    """For a box with just two transits: it at each period whose other transits the data miss, longest first."""
    pair = Transits.of(events, box)
    if len(pair.orbits) != 2:
        return []
    apart_bins = float(pair.orbits[1] - pair.orbits[0]) * box.period_bins
    first = replace(box, epoch_bins=box.epoch_bins + float(pair.orbits[0]) * box.period_bins)
    # A shorter period cannot hide from a sector, and trying them all would be slow.
    shortest_days = min(2.0, apart_bins * BIN_DAYS / 30)
    allowed = []
    for orbits in range(1, math.floor(apart_bins * BIN_DAYS / shortest_days) + 1):
        trial = replace(first, period_bins=apart_bins / orbits)
        transits = Transits.of(events, trial)
        added = transits.select((transits.orbits != 0) & (transits.orbits != orbits))
        if trial.fits and pair.depth * np.linalg.norm(added.roots) - added.mes < RULED_OUT_SIGMA:
            allowed.append(trial)
    return allowed


def _aliases(box: Box) -> Iterator[Box]:
    for factor in (2, 3, 5, 7):
        yield replace(box, period_bins=box.period_bins / factor)
    for factor in (2, 3):
        for orbit in range(factor):
            yield Box(factor * box.period_bins, box.epoch_bins + orbit * box.period_bins, box.width)


def _unfolded(events: Events, box: Box) -> Box:
    """Twice the period, if odd and even transits differ beyond doubt: a binary's two eclipses."""
    transits = Transits.of(events, box)
    depths = [(transits.sigmas / transits.roots)[transits.orbits % 2 == parity] for parity in (0, 1)]
    if min(map(len, depths)) < 3:
        return box
    even, odd = (float(np.median(own)) for own in depths)
    scatter = max(math.sqrt(sum(own.var(ddof=1) for own in depths) / 2), 1 / float(np.median(transits.roots)))
    error = 1.25 * scatter * math.sqrt(sum(1 / len(own) for own in depths))
    doubled = Box(2 * box.period_bins, box.epoch_bins + (odd > even) * box.period_bins, box.width)
    differ = abs(even - odd) > max(5 * error, 0.1 * max(even, odd))
    return doubled if differ else box
