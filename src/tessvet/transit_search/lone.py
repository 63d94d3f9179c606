"""Dips that stand by themselves: single transits, and glitches."""

from dataclasses import dataclass

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.transit_search.events import WIDTHS_BINS, Events
from tessvet.transit_search.folding import Box
from tessvet.transit_search.judging import LOCAL_SHARE, fit_locally
from tessvet.transit_search.settings import SearchSettings

MIN_DIP_SIGMA = 5.5
MAX_DIPS_A_BLOCK, MAX_SINGLES = 6, 2
# A single event has no repetition to vouch for it, so it needs this times the threshold.
SINGLE_THRESHOLD_FACTOR = 1.5
MIN_SINGLE_WIDTH_BINS = 7


@dataclass(frozen=True, slots=True)
class Dip:
    """One event. `width` is an index into `WIDTHS_BINS`."""

    centre_bins: float
    width: int
    sigma: float
    is_like_a_transit: bool

    def box(self, period_bins: float) -> Box:
        return Box(period_bins, self.centre_bins, self.width)


def find_dips(events: Events) -> list[Dip]:
    """The strong events, strongest first."""
    dips = []
    for first_bin, first, length in events.layout:
        sigmas, roots = events.sigmas[:, first : first + length], events.roots[:, first : first + length]
        heights = sigmas.max(axis=0)
        for _ in range(MAX_DIPS_A_BLOCK):
            if heights[column := int(heights.argmax())] < MIN_DIP_SIGMA:
                break
            width = int(sigmas[:, column].argmax())
            sigma, width_bins = float(sigmas[width, column]), WIDTHS_BINS[width]
            centre_bins = float(first_bin + column + width_bins % 2 / 2)
            depth, root = fit_locally(events, width, first + column)
            like = _is_like_a_transit(sigmas, roots, width, column) and depth * root > LOCAL_SHARE * min(sigma, 12)
            dips.append(Dip(centre_bins, width, sigma, like))
            # Wider boxes see the same dip from further away.
            heights[max(column - width_bins - 48, 0) : column + width_bins + 48] = 0
    return sorted(dips, key=lambda dip: -dip.sigma)


def single_transits(dips: list[Dip], settings: SearchSettings) -> list[Dip]:
    """The dips that are strong and clean enough to report by themselves, and stand out from the star's glitches.

    A single transit may have any long period, so a search with a longest period reports none.
    """
    if settings.max_period_days is not None:
        return []
    glitch_sigma = max((dip.sigma for dip in dips if not dip.is_like_a_transit), default=0.0)
    glitches = sum(not dip.is_like_a_transit for dip in dips)
    least_sigma = max(SINGLE_THRESHOLD_FACTOR * settings.threshold, 1.5 * glitch_sigma if glitches > 2 else 0)
    return [dip for dip in dips if dip.is_like_a_transit and dip.sigma >= least_sigma][:MAX_SINGLES]


def _is_like_a_transit(sigmas: FloatArray, roots: FloatArray, width: int, column: int) -> bool:
    """Whether a dip has data all round it, is deep throughout, and stands out from the star's brightenings."""
    width_bins, sigma = WIDTHS_BINS[width], sigmas[width, column]
    if width_bins < MIN_SINGLE_WIDTH_BINS or column < width_bins or column + width_bins >= sigmas.shape[1]:
        return False
    if not roots[width, column - width_bins : column + width_bins].all():
        return False
    half = max(width - 3, 0)
    halves = [column - width_bins // 4, column + width_bins // 4]
    depths = sigmas[half, halves] / np.maximum(roots[half, halves], 1e-30)
    far = np.abs(np.arange(sigmas.shape[1]) - column) > 8 * width_bins
    return bool(depths.min() > 0.4 * depths.max() and sigma > -2 * sigmas[width, far].min(initial=0))
