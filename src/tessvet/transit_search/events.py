"""Single-event statistics: how deep a box of each width is at each time, over the noise of such boxes there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.kernel import kernel
from tessvet.transit_search import filters
from tessvet.transit_search.blocks import BIN_DAYS, Block
from tessvet.transit_search.whitening import SMOOTHERS, Smoother, box_response, without_lines

# From half an hour to 15 hours.
WIDTHS_BINS = (3, 4, 5, 7, 9, 12, 16, 20, 26, 33, 42, 54, 70, 90)
# Beyond this, an event's significance grows only as a logarithm in a fold, so that one glitch cannot carry a period.
SOFT_CAP_SIGMA = 4.0
MIN_BOX_COVERAGE, MIN_FLANK_COVERAGE = 0.5, 0.3
# The variance of a standard normal that is cut off at 3 sigma.
CLIPPED_VARIANCE = 0.9733
# Taking out lines is worth its risk to short periods only if the noise falls to this share.
LINES_GAIN = 0.93


@dataclass(frozen=True, slots=True)
class Events:
    """The blocks' statistics side by side, each with shape (widths, bins).

    `sigmas` is a box's depth over its error, and `roots` is one over that error: 0 where data are lacking.
    `capped` is `sigmas`, softly capped, times `roots`. `redness` is each width's noise over that of white noise.
    `layout` has a row for each block: its first bin on the lattice, its first column here, and its length.
    `blocks` are as they were measured, less any lines that were taken out.
    """

    sigmas: FloatArray
    roots: FloatArray
    capped: FloatArray
    redness: FloatArray
    layout: IntArray
    blocks: list[Block]

    @property
    def span_bins(self) -> int:
        return int(self.layout[-1, 0] + self.layout[-1, 2] - self.layout[0, 0])

    def centres(self, width: int) -> FloatArray:
        """The time of each column's box, for a width's index."""
        shifts = np.repeat(self.layout[:, 0] - self.layout[:, 1], self.layout[:, 2])
        centres: FloatArray = shifts + np.arange(len(shifts)) + WIDTHS_BINS[width] % 2 / 2
        return centres


@dataclass(frozen=True, slots=True)
class _Filter:
    """The smoother that suits a width best, with what it leaves of the flux."""

    smoother: Smoother
    sums: FloatArray
    deep_sums: FloatArray
    weights: FloatArray
    noise: float


def measure_events(blocks: Sequence[Block]) -> Events | None:
    """The statistics of all blocks that have enough data left; None if none has."""
    blocks = [block for block in blocks if block.is_searchable]
    if not blocks:
        return None
    lengths = np.array([len(block.flux) for block in blocks])
    layout = np.column_stack([[block.first_bin for block in blocks], lengths.cumsum() - lengths, lengths])
    sigmas, roots, capped = np.zeros((3, len(WIDTHS_BINS), lengths.sum()), np.float32)
    redness = np.zeros(len(WIDTHS_BINS))
    for number, (_, first, length) in enumerate(layout):
        block = blocks[number]
        filled = _running_sum(block.weight > 0)
        columns = slice(first, first + length)
        filters = _best_filters(block, filled)
        if cleaned := without_lines(block):
            others = _best_filters(cleaned, filled)
            filters = [b if b.noise < LINES_GAIN * a.noise else a for a, b in zip(filters, others, strict=True)]
            if any(chosen is other for chosen, other in zip(filters, others, strict=True)):
                blocks[number] = cleaned
        for width, width_bins in enumerate(WIDTHS_BINS):
            chosen = filters[width // 2]
            depth_share, variance_share = box_response(chosen.smoother, width_bins)
            out = sigmas[width, columns], roots[width, columns], capped[width, columns]
            # The trend ignored deep dips, so they have yet to lose the share that it takes of any other.
            sums = chosen.sums - (1 - depth_share) * chosen.deep_sums
            red = _fill_events(sums, chosen.weights, filled, width_bins, depth_share, variance_share, *out)
            redness[width] += red * length / lengths.sum()
    return Events(sigmas, roots, capped, redness, layout, blocks)


def plain_events(events: Events, blocks: Sequence[Block], smoother: Smoother) -> Events:
    """The same blocks' boxes with one smoother for all widths and white noise, so that widths can be compared."""
    weight = np.concatenate([block.weight for block in blocks])
    weighted = np.concatenate([smoother.residual(block) for block in blocks]) * weight
    signal, weights = (
        np.array([width * filters.running_mean(values, width) for width in WIDTHS_BINS], np.float32)
        for values in (-weighted, weight)
    )
    roots = np.sqrt(np.where(weights > 1e-6 * weight.max(), weights, 0))
    return replace(events, sigmas=signal / np.where(roots > 0, roots, np.inf), roots=roots, capped=signal)


def _running_sum(values: FloatArray | BoolArray) -> FloatArray:
    return np.concatenate([[0.0], np.cumsum(values)])


def _best_filters(block: Block, filled: FloatArray) -> list[_Filter]:
    """For each pair of widths, the smoother that gives a box's depth the smallest error."""
    residuals = [smoother.residual(block) * block.weight for smoother in SMOOTHERS]
    all_sums = [(_running_sum(residual), _running_sum(residual * block.deep)) for residual in residuals]
    weights, best = _running_sum(block.weight), []
    for width_bins in WIDTHS_BINS[1::2]:
        filters = []
        for smoother, (sums, deep_sums) in zip(SMOOTHERS, all_sums, strict=True):
            if 1.5 * width_bins * BIN_DAYS < smoother.cutoff_days:
                depth_share, variance_share = box_response(smoother, width_bins)
                redness = _redness(sums, weights, filled, width_bins, variance_share)
                noise = redness * math.sqrt(variance_share / weights[-1]) / depth_share
                filters.append(_Filter(smoother, sums, deep_sums, weights, noise))
        best.append(min(filters, key=lambda candidate: candidate.noise))
    return best


@kernel
def _redness(sums: FloatArray, weights: FloatArray, filled: FloatArray, width: int, variance_share: float) -> float:
    """The scatter of boxes over that which white noise would give, without the tails. Never under 1."""
    step = max(width // 2, 4)
    squares, count = np.empty(len(sums) // step + 1), 0
    for start in range(0, len(sums) - width, step):
        if filled[start + width] - filled[start] >= 0.75 * width:
            weight = weights[start + width] - weights[start]
            squares[count] = (sums[start + width] - sums[start]) ** 2 / (weight * variance_share)
            count += 1
    # From below, so that deep transits and their echoes never enter.
    variance = 1.0
    for _ in range(40):
        total, used = 0.0, 0
        for square in squares[:count]:
            inside = square < 9 * variance
            total, used = total + square * inside, used + inside
        wider = total / max(used, 1) / CLIPPED_VARIANCE if used > 0.6 * count else 4 * variance
        if not count or wider < 1.01 * variance:
            return math.sqrt(max(variance, wider)) if count else 1.0
        variance = wider
    return math.sqrt(variance)


@kernel
def _fill_events(
    sums: FloatArray,
    weights: FloatArray,
    filled: FloatArray,
    width: int,
    depth_share: float,
    variance_share: float,
    sigmas: FloatArray,
    roots: FloatArray,
    capped: FloatArray,
) -> float:
    """Fill one block's statistics for one width, and return their redness."""
    size, flank = len(sigmas), max(width, 12)
    redness = _redness(sums, weights, filled, width, variance_share)
    squares, counts = np.zeros(size + 1), np.zeros(size + 1)
    for index in range(size):
        squares[index + 1], counts[index + 1] = squares[index], counts[index]
        start = index - width // 2
        stop = start + width
        if start < 0 or stop > size or filled[stop] - filled[start] < MIN_BOX_COVERAGE * width:
            continue
        left, right = max(start - flank, 0), min(stop + flank, size)
        # The ramps at the edges of gaps look like dips from their one side.
        if min(filled[start] - filled[left], filled[right] - filled[stop]) < MIN_FLANK_COVERAGE * flank:
            continue
        weight = weights[stop] - weights[start]
        inverse_error = 1 / (math.sqrt(weight * variance_share) * redness)
        sigma = (sums[start] - sums[stop]) * inverse_error
        squares[index + 1] += min(sigma * sigma, 12.0)
        counts[index + 1] += 1
        if sigma > 2.5:
            # A step is low on one side only. What a transit leaves beside itself is even.
            left, right = max(start - width, 0), min(stop + width, size)
            uneven = abs(sums[start] - sums[left] - sums[right] + sums[stop]) * inverse_error / math.sqrt(2)
            sigma = max(sigma - 1.5 * max(uneven - 2.0 - 0.15 * sigma, 0.0), 2.5)
        sigmas[index], roots[index] = sigma, depth_share * weight * inverse_error
    reach = max(6 * width, 108)
    for index in range(size):
        left, right = max(index - reach, 0), min(index + reach, size)
        count = max(counts[right] - counts[left], 1.0)
        # Where the neighbourhood scatters more than chance and one transit explain, it sets the noise.
        share = width / count
        local = (squares[right] - squares[left]) / count / (1 + math.sqrt(2 * share) + 12 * share)
        if local > 1:
            sigmas[index], roots[index] = sigmas[index] / math.sqrt(local), roots[index] / math.sqrt(local)
        sigma = sigmas[index]
        if abs(sigma) > SOFT_CAP_SIGMA:
            sigma = math.copysign(SOFT_CAP_SIGMA + math.log1p(abs(sigma) - SOFT_CAP_SIGMA), sigma)
        capped[index] = sigma * roots[index]
    return redness
