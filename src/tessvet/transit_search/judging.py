"""How far to believe a peak: its statistic, less what glitches, waves and the number of trials explain."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.constants import YEAR_DAYS
from tessvet.transit_search.blocks import BIN_DAYS
from tessvet.transit_search.events import CLIPPED_VARIANCE, WIDTHS_BINS, Events
from tessvet.transit_search.folding import Box
from tessvet.transit_search.peaks import Transits

# The trials of a 5-day period with a 2.4-hour transit in one sector, for which significance equals the statistic.
REFERENCE_TRIALS = 27 * 5 / 0.1**2
# The Earth's transit across the middle of the Sun. Few stars give one over this many times as long, period for period.
SOLAR_TRANSIT_DAYS, LONG_TRANSIT_RATIO = 13 / 24, 1.3
# Detrending leaves a brightening beside a transit, but never above this share of it. A wave or a step has a full one.
MAX_ECHO_SHARE = 0.7
ECHO_WIDTHS = (0.75, 1.0, 1.3, 1.7, 2.2, 3.0)
# Gaussian noise seldom passes this sigma in this share of the bins, times a box's width.
TAIL_SHARE, GAUSSIAN_TAIL_SIGMA = 4e-4, 3.2
# Up to this many transits are each fitted by themselves, and must then show this share of the statistic.
FEW_TRANSITS, LOCAL_SHARE = 10, 0.55


@dataclass(frozen=True, slots=True)
class Judged:
    """A box with its robust statistic, and what is left of that after paying for the trials."""

    box: Box
    mes: float
    significance: float


def significance(mes: float, box: Box, events: Events) -> float:
    """Long periods, short transits and long spans give noise more chances, so they need a higher statistic."""
    # Long boxes have fewer trials still, but their noise is the least Gaussian.
    trials = events.span_bins * max(box.period_bins, 1 / BIN_DAYS) / min(box.width_bins, 16) ** 2
    solar_days = SOLAR_TRANSIT_DAYS * (box.period_days / YEAR_DAYS) ** (1 / 3)
    too_long = max(math.log(box.width_bins * BIN_DAYS / solar_days / LONG_TRANSIT_RATIO), 0)
    price = 2 * math.log(trials / REFERENCE_TRIALS) + min((too_long / 0.2) ** 2, 30)
    return math.sqrt(max(max(mes, 0) ** 2 - price, 0))


def judge(events: Events, box: Box) -> Judged:
    mes = Transits.of(events, box).robust_mes
    return Judged(box, mes, significance(mes, box, events))


def against_the_rest(events: Events, judged: Judged) -> Judged:
    """Judge a peak again, against what the light curve does beside and between its transits."""
    box, transits = judged.box, Transits.of(events, judged.box)
    mes = min(judged.mes, _among_glitches(events, box, transits).robust_mes)
    mes *= _echo_factor(events, box, transits) / _noise_between(events, box)
    supported = mes
    if len(transits.orbits) <= FEW_TRANSITS:
        depths, roots = np.transpose([fit_locally(events, box.width, column) for column in transits.columns])
        supported = min(mes, replace(transits, sigmas=depths * roots, roots=roots).robust_mes / LOCAL_SHARE)
    return Judged(box, mes, significance(supported, box, events))


def fit_locally(events: Events, width: int, column: int) -> tuple[float, float]:
    """One event's depth and one over its error, from a cubic and a trapezoid fitted to the flux around it.

    The error grows with the misfit, so a ramp, a step or a smooth hollow comes out weak.
    """
    width_bins = WIDTHS_BINS[width]
    number = np.searchsorted(events.layout[:, 1], column, "right") - 1
    block, middle, reach = events.blocks[number], column - events.layout[number, 1], max(5 * width_bins // 2, 18)
    columns = np.arange(max(middle - reach, 0), min(middle + reach, len(block.flux)))
    offsets = columns + 0.5 - middle - width_bins % 2 / 2
    dip = np.clip((0.6 * width_bins - np.abs(offsets)) / (0.2 * width_bins), 0, 1)
    roots = np.sqrt(block.weight[columns])
    design = np.column_stack([-dip, np.vander(offsets / reach, 4)]) * roots[:, None]
    covariance = np.linalg.inv(design.T @ design + 1e-9 * roots.max() ** 2 * np.eye(5))
    flux = (block.flux[columns] - block.flux[middle]) * roots
    fitted = covariance @ (design.T @ flux)
    stretch = max(width_bins // 3, 2)
    misfit = np.convolve(flux - design @ fitted, np.ones(stretch), "valid") ** 2
    redness = math.sqrt(max(misfit.mean() / stretch / np.mean(roots > 0), 1))
    return float(fitted[0]), 1 / (math.sqrt(covariance[0, 0]) * redness)


def _among_glitches(events: Events, box: Box, transits: Transits) -> Transits:
    """The transits with wider errors, where brightenings show that this star's noise reaches far."""
    far = _between(events, box, widths=7.0)
    glitch_sigma = -float(np.quantile(far, TAIL_SHARE * box.width_bins)) if len(far) else 0.0
    stretch = np.maximum((np.maximum(glitch_sigma, _nearby(events, box, transits)) - 2) / (GAUSSIAN_TAIL_SIGMA - 2), 1)
    # The core of the noise, up to 2 sigma, is Gaussian on any star.
    sigmas = np.maximum(transits.sigmas, 2)
    shrunk = (2 + (sigmas - 2) / stretch) / sigmas
    return replace(transits, sigmas=transits.sigmas * shrunk, roots=transits.roots * shrunk)


def _nearby(events: Events, box: Box, transits: Transits) -> FloatArray:
    """The strongest brightening near each transit, beyond what its own echo explains."""
    width_bins = box.width_bins
    ring = np.arange(width_bins, max(6 * width_bins, 100), max(width_bins // 4, 1))
    ring = np.concatenate([-ring, ring])
    echo_shares = np.minimum(MAX_ECHO_SHARE, (1.6 * width_bins / ring) ** 2)
    around = events.sigmas[box.width].take(transits.columns[:, None] + ring, mode="clip")
    nearby: FloatArray = (-around - echo_shares * np.abs(transits.sigmas)[:, None]).max(axis=1)
    return nearby


def _echo_factor(events: Events, box: Box, transits: Transits) -> float:
    """1 for a transit, and about a half for a wave."""
    shifts_bins = [sign * widths * box.width_bins for widths in ECHO_WIDTHS for sign in (-1, 1)]
    echo = -min(Transits.of(events, replace(box, epoch_bins=box.epoch_bins + shift)).mes for shift in shifts_bins)
    return max(1 - 1.5 * max(echo / max(transits.mes, 1) - MAX_ECHO_SHARE, 0), 0)


def _noise_between(events: Events, box: Box) -> float:
    """The noise between the transits over that assumed, in which transits too shallow to be clipped had a share."""
    squares = _between(events, box, widths=2.0) ** 2
    if np.count_nonzero(squares < 9) < 30 * box.width_bins:
        return 1.0
    scatter = math.sqrt(squares[squares < 9].mean() / CLIPPED_VARIANCE)
    return float(min(max(scatter, 1 / events.redness[box.width], 0.8), 1))


def _between(events: Events, box: Box, *, widths: float) -> FloatArray:
    between = (events.roots[box.width] > 0) & ~box.covers(events.centres(box.width), widths=widths)
    sigmas: FloatArray = events.sigmas[box.width, between]
    return sigmas
