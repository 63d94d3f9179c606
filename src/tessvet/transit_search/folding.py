"""Fold the single-event statistics at every period, and keep the best peak of each band of periods.

A long span needs closely spaced periods, but a short block looks the same at many of them. So each block, and each
season of blocks, is folded only as often as its own length demands, and the folds are shifted and added. The time
between them costs nothing. Times and periods are in steps, which are a few bins long.
"""

import math
from dataclasses import dataclass

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.kernel import kernel
from tessvet.transit_search.blocks import BIN_DAYS
from tessvet.transit_search.events import WIDTHS_BINS, Events

# A box's width and step in bins, and the longest period in days at which a star could give so short a transit.
PULSES = ((4, 2, 8.0), (7, 3, 30.0), (12, 4, 100.0), (20, 6, 1e5), (33, 10, 1e5), (54, 16, 1e5), (90, 27, 1e5))
# The largest share of a period that a box may take: in the fold, and once it is refined.
MAX_FOLDED_DUTY, MAX_DUTY = 0.22, 0.29
SEASON_GAP_DAYS = 90.0
# From one trial period to the next, the last transit moves this many steps against the first.
DRIFT_STEPS = 1.2
BAND_RATIO = 1.25
_SQUARE_SCALE = 16
# Vector instructions add this many steps at once, and a remainder costs more than a whole run.
_RUN = 16


@dataclass(frozen=True, slots=True)
class Box:
    """A periodic box on the lattice. `width` is an index into `WIDTHS_BINS`."""

    period_bins: float
    epoch_bins: float
    width: int

    @property
    def width_bins(self) -> int:
        return WIDTHS_BINS[self.width]

    @property
    def period_days(self) -> float:
        return self.period_bins * BIN_DAYS

    @property
    def fits(self) -> bool:
        """Whether the period is long enough for the box."""
        return self.width_bins <= MAX_DUTY * self.period_bins

    def covers(self, time_bins: FloatArray, *, widths: float) -> BoolArray:
        """Whether each time lies in a window `widths` wide, centred on a transit."""
        orbits = (time_bins - self.epoch_bins) / self.period_bins
        inside: BoolArray = np.abs(orbits - np.round(orbits)) * self.period_bins <= widths * self.width_bins / 2
        return inside


def coarse_peaks(events: Events, shortest_days: float, longest_days: float) -> list[tuple[float, Box]]:
    """The highest multiple-event statistic of each width and band of periods, with its box."""
    first_bins, _, lengths = events.layout.T
    gaps_bins = first_bins[1:] - (first_bins + lengths)[:-1]
    seasons = np.concatenate([[0], np.flatnonzero(gaps_bins * BIN_DAYS > SEASON_GAP_DAYS) + 1, [len(lengths)]])
    peaks = []
    for width_bins, step, limit_days in PULSES:
        width = WIDTHS_BINS.index(width_bins)
        shortest = max(shortest_days / BIN_DAYS, width_bins / MAX_FOLDED_DUTY if width_bins > 4 else 0) / step
        longest = min(min(longest_days, limit_days) / BIN_DAYS, events.span_bins) / step
        if shortest >= longest:
            continue
        series, layout = _in_steps(events, width, step)
        for square, period, epoch in _fold(series, layout, seasons, shortest, longest).tolist():
            if square > 0:
                peaks.append((math.sqrt(square), Box(period * step, epoch * step + width_bins % 2 / 2, width)))
    return peaks


def _in_steps(events: Events, width: int, step: int) -> tuple[FloatArray, IntArray]:
    """Signal and weight by turns at each step, with zeros after each block, and the blocks' layout in that series."""
    layout, parts, position = [], [], 0
    for first, column, length in events.layout.tolist():
        taken = slice(column + -first % step, column + length, step)
        signal = events.capped[width, taken]
        parts.append(np.zeros((len(signal) + _RUN, 2), np.float32))
        parts[-1][:-_RUN, 0], parts[-1][:-_RUN, 1] = signal, events.roots[width, taken] ** 2
        layout.append((-(-first // step), position, len(signal)))
        position += len(parts[-1])
    return np.concatenate(parts).ravel(), np.array(layout)


@kernel
def _fold(series: FloatArray, layout: IntArray, seasons: IntArray, shortest: float, longest: float) -> FloatArray:
    """Each band's highest squared statistic, with its period and epoch."""
    blocks, season_count, room = len(layout), len(seasons) - 1, int(longest) + 8 + 2 * _RUN
    # The folds of the blocks, then of the seasons, then of everything; each is anchored at the middle of its data.
    firsts = np.concatenate((layout[:, 0], layout[seasons[:-1], 0], layout[:1, 0]))
    ends = layout[:, 0] + layout[:, 2]
    spans = np.concatenate((ends, ends[seasons[1:] - 1], ends[-1:])) - firsts
    anchors, whole = firsts + spans // 2, blocks + season_count
    folds = np.zeros((whole + 1, 2 * room), np.float32)
    good_until, heights = np.zeros(whole + 1), np.zeros(whole + 1)
    best, highest = np.zeros((int(math.log(longest / shortest) / math.log(BAND_RATIO)) + 1, 3)), 0.0
    period, band, band_end = shortest, 0, shortest * BAND_RATIO
    while period < longest:
        if period >= band_end:
            band, band_end = min(band + 1, len(best) - 1), band_end * BAND_RATIO
        for season in range(season_count):
            node = blocks + season
            if period < good_until[node]:
                continue
            reach = min(DRIFT_STEPS * period / spans[node], 1.0) if season_count > 1 else 0.0
            good_until[node], trial = period + reach, period + reach / 2
            fold = _cleared(folds[node], trial)
            for block in range(seasons[season], seasons[season + 1]):
                if spans[block] < 4 * trial or 2 * spans[block] > spans[node]:
                    _add_series(fold, anchors[node], trial, series, layout[block])
                    continue
                if trial >= good_until[block]:
                    reach = DRIFT_STEPS / 2 * trial / spans[block]
                    good_until[block], own = trial + reach, trial + reach / 2
                    _add_series(_cleared(folds[block], own), anchors[block], own, series, layout[block])
                _add_fold(fold, trial, folds[block], anchors[node] - anchors[block])
            heights[node] = _height(fold, trial)
        node, to_beat = blocks, max(best[band, 0], 0.5 * highest)
        # The whole can be no higher than its seasons' own peaks together, which rules most periods out.
        height = float(heights[blocks:whole].sum())
        if season_count > 1 and height > to_beat:
            node, fold = whole, _cleared(folds[whole], period)
            for season in range(blocks, whole):
                _add_fold(fold, period, folds[season], anchors[whole] - anchors[season])
            height = _height(fold, period)
        if height > to_beat:
            signal, weight = folds[node, : 2 * int(period) + 2 : 2], folds[node, 1 : 2 * int(period) + 2 : 2]
            phase = np.argmax(signal * np.abs(signal) / (weight + np.float32(1e-9)))
            best[band, 0], best[band, 1], best[band, 2] = height, period, anchors[node] + phase
            highest = max(highest, height)
        period += min(DRIFT_STEPS * period / spans[whole], 1.0)
    return best


@kernel
def _cleared(fold: FloatArray, period: float) -> FloatArray:
    for index in range(2 * (int(period) + 3 + _RUN)):
        fold[index] = 0
    return fold


@kernel
def _add_series(fold: FloatArray, anchor: int, period: float, series: FloatArray, block: IntArray) -> None:
    first, column, size = block[0], block[1], block[2]
    length = int(period) + 3
    for orbit in range(math.floor((first - anchor - 3) / period), math.ceil((first + size - anchor) / period)):
        start = anchor - first + math.floor(orbit * period + 0.5)
        skipped = max(-start, 0)
        count = (min(length, size - start) - skipped + _RUN - 1) // _RUN * _RUN
        _add(fold, skipped, series, column + start + skipped, count)


@kernel
def _add_fold(fold: FloatArray, period: float, part: FloatArray, anchor_difference: int) -> None:
    shift = anchor_difference % period
    start, length = int(shift + 0.5), int(period) + 1
    _add(fold, 0, part, start, length - start)
    wrapped = max(length - start + math.floor(shift - period + 0.5), 0)
    _add(fold, length - start, part, wrapped, start)


@kernel
def _add(target: FloatArray, target_start: int, source: FloatArray, source_start: int, count: int) -> None:
    # Unsigned indices need no check for negative ones, which lets the loop use vector instructions.
    to, of = np.uint64(2 * target_start), np.uint64(2 * source_start)
    for index in range(np.uint64(2 * max(count, 0))):
        target[to + index] += source[of + index]


@kernel
def _height(fold: FloatArray, period: float) -> float:
    """A fold's highest squared statistic. It is found among integers, whose maximum vector instructions can take."""
    top = np.int32(0)
    for phase in range(int(period) + 1):
        signal = fold[2 * phase]
        square = signal * abs(signal) / (fold[2 * phase + 1] + np.float32(1e-9))
        top = max(top, np.int32(square * np.float32(_SQUARE_SCALE)))
    return float(top) / _SQUARE_SCALE
