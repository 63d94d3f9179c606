"""Cut a light curve into blocks of about a sector, clean them, and put them on one lattice of 10-minute bins.

Times are in bins from the lattice's start. Nothing is stored for the time between blocks.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.constants import MINUTES_PER_DAY
from tessvet.core.curves import LightCurve
from tessvet.transit_search import filters
from tessvet.views.measuring.binning import outlier_sigmas

BIN_DAYS = 10 / MINUTES_PER_DAY
MAX_BLOCK_DAYS = 30.0
MAX_GAP_IN_BLOCK_DAYS = 8.0
MIN_BLOCK_POINTS, MIN_BLOCK_BINS = 40, 144
SPIKE_SIGMA = 4.0
FLARE_SIGMA, DEEP_SIGMA, TAIL_SIGMA = 3.7, 6.0, 1.0
FLARE_WINDOWS_DAYS, DIP_WINDOWS_DAYS = (0.3, 0.06), (0.3, 1.5)
LOCAL_NOISE_POINTS = 101
# Keeps a made-up curve with no noise from dividing by zero.
MIN_NOISE = 1e-6


@dataclass(frozen=True, slots=True)
class Block:
    """Binned flux, and one over its white variance. An empty bin has weight 0.

    `deep` marks dips that are plain to see, which would drag a trend down.
    """

    first_bin: int
    flux: FloatArray
    weight: FloatArray
    deep: BoolArray
    cadence_bins: int

    @property
    def centres(self) -> FloatArray:
        return self.first_bin + 0.5 + np.arange(len(self.flux))

    @property
    def is_searchable(self) -> bool:
        return bool(np.count_nonzero(self.weight) >= MIN_BLOCK_BINS)

    def without(self, masked: BoolArray) -> Block:
        return replace(self, weight=np.where(masked, 0.0, self.weight))


def make_blocks(curve: LightCurve, start_btjd: float) -> list[Block]:
    """The curve's blocks in time order, less spikes and flares. A stretch too short to search is left out."""
    time_bins = (curve.time_btjd - start_btjd) / BIN_DAYS
    stretches = _stretches(curve.time_btjd, 0, len(time_bins))
    blocks = (_block(time_bins[start:stop], curve.flux[start:stop]) for start, stop in stretches)
    return [block for block in blocks if block]


def clipped_rms(values: FloatArray) -> float:
    """The standard deviation about zero, without the tails. It scatters far less than a median does."""
    rough = 1.4826 * np.median(sizes := np.abs(values))
    return float(np.sqrt(np.mean(sizes[sizes <= 3 * rough] ** 2)) / 0.9866)


def _stretches(time_btjd: FloatArray, start: int, stop: int) -> list[tuple[int, int]]:
    """Index ranges that each have one cadence, no long gap, and about a sector's length at most."""
    steps_days = np.diff(time_btjd[start:stop])
    if len(steps_days) < 2 * MIN_BLOCK_POINTS and not (steps_days > MAX_GAP_IN_BLOCK_DAYS).any():
        return [(start, stop)]
    cuts: IntArray = np.flatnonzero(steps_days > MAX_GAP_IN_BLOCK_DAYS) + 1
    if not len(cuts):
        cuts = _cadence_changes(steps_days)
    if not len(cuts) and (span_days := steps_days.sum()) > MAX_BLOCK_DAYS:
        # The widest gap about a sector in is most likely where the sector ends.
        wanted_days = span_days / np.ceil(span_days / MAX_BLOCK_DAYS * 1.05)
        miss_days = np.abs(np.cumsum(steps_days) - wanted_days)
        cuts = np.array([np.argmax(np.where(miss_days < 9, steps_days - 0.02 * miss_days, -1)) + 1])
    if not len(cuts):
        return [(start, stop)]
    ends = [start, *(start + cuts).tolist(), stop]
    return [stretch for first, last in pairwise(ends) for stretch in _stretches(time_btjd, first, last)]


def _cadence_changes(steps_days: FloatArray) -> IntArray:
    """The first points of the runs, between gaps, whose cadence is not that of the run before."""
    ends = [0, *(np.flatnonzero(steps_days > 0.2) + 1).tolist(), len(steps_days) + 1]
    runs = [(first, last) for first, last in pairwise(ends) if last - first >= MIN_BLOCK_POINTS]
    cadences = [np.median(steps_days[first : min(first + 200, last - 1)]) for first, last in runs]
    changed = [max(pair) > 1.4 * min(pair) for pair in pairwise(cadences)]
    return np.array([first for (first, _), change in zip(runs[1:], changed, strict=True) if change], np.int64)


def _block(time_bins: FloatArray, flux: FloatArray) -> Block | None:
    if len(flux) < MIN_BLOCK_POINTS:
        return None
    cadence_bins = float(np.median(np.diff(time_bins[:2000])))
    counts = np.ones(len(flux))
    if cadence_bins < 0.75:
        # Only at a short cadence is a lone low point sure not to be a transit.
        keep = np.abs(outlier_sigmas(flux)) < SPIKE_SIGMA
        bins = np.floor(time_bins[keep])
        starts = np.flatnonzero(np.diff(bins, prepend=-np.inf))
        counts = np.diff(starts, append=len(bins)).astype(float)
        time_bins, flux = bins[starts] + 0.5, np.add.reduceat(flux[keep], starts) / counts
        counts /= np.median(counts)
    if len(flux) < MIN_BLOCK_POINTS:
        return None
    spread = max(round(cadence_bins), 1)
    weight = counts / _white_noise(flux, counts) ** 2
    weight[_flares(flux, weight, spread)] = 0
    deep = _deep_dips(time_bins, flux, weight, spread)
    # A long exposure is shared among the bins that it covers.
    bins = (np.round(time_bins - spread / 2).astype(np.int64)[:, None] + np.arange(spread)).ravel()
    weights = np.bincount(bins - bins[0], np.repeat(weight / spread, spread)).astype(float)
    sums = np.bincount(bins - bins[0], np.repeat(weight * flux / spread, spread))
    in_dip = np.bincount(bins - bins[0], np.repeat(deep, spread)) > 0
    return Block(int(bins[0]), sums / np.where(weights > 0, weights, 1), weights, in_dip, spread)


def _white_noise(flux: FloatArray, counts: FloatArray) -> FloatArray:
    """The noise of a full point, raised where the neighbourhood is noisier, as under scattered light."""
    # Second differences are blind to slopes, so rotation does not count.
    bends = np.diff(flux, 2) / np.sqrt(1 / counts[:-2] + 4 / counts[1:-1] + 1 / counts[2:])
    typical = max(clipped_rms(bends), MIN_NOISE)
    sizes = np.abs(np.pad(bends, 1, mode="edge"))
    rough = np.maximum(1.4826 * filters.running_median(sizes, LOCAL_NOISE_POINTS), typical)
    local = np.sqrt(filters.running_mean(np.minimum(sizes, 2.5 * rough) ** 2, LOCAL_NOISE_POINTS).clip(0))
    noise: FloatArray = np.maximum(local / 1.12, typical)
    return noise


def _flares(flux: FloatArray, weight: FloatArray, cadence_bins: int) -> BoolArray:
    """The points of sharp brightenings, with their decay."""
    flaring = np.zeros(len(flux), bool)
    for window_days in FLARE_WINDOWS_DAYS:
        flaring |= _excursions(_above_median(flux, weight, window_days / cadence_bins), FLARE_SIGMA)
    return flaring


def _deep_dips(time_bins: FloatArray, flux: FloatArray, weight: FloatArray, cadence_bins: int) -> BoolArray:
    """The points of dips that stand out by themselves, and have data on both sides."""
    deep = np.zeros(len(flux), bool)
    for window_days in DIP_WINDOWS_DAYS:
        sigmas = -_above_median(flux, weight, window_days / cadence_bins)
        deep |= _excursions(filters.running_mean(sigmas, 3), DEEP_SIGMA)
    deep = filters.widened(deep)
    beside_gap = np.ones(len(flux), bool)
    beside_gap[3:-3] = time_bins[6:] - time_bins[:-6] > 6 * cadence_bins + 12
    runs = filters.numbered_runs(deep)
    enclosed: BoolArray = deep & ~np.isin(runs, runs[beside_gap])
    return enclosed


def _above_median(flux: FloatArray, weight: FloatArray, window_days: float) -> FloatArray:
    """Sigmas above a running median, which takes no notice of a transit's walls. The window is for 10-minute points."""
    size = max(round(window_days / BIN_DAYS) | 1, 5)
    sigmas: FloatArray = (flux - filters.running_median(flux, size, "edge")) * np.sqrt(weight)
    # A spotted or pulsating star stands above the median at each of its peaks.
    return sigmas / max(float(np.quantile(sigmas, 0.9)) / 1.28, 1.0)


def _excursions(sigmas: FloatArray, peak_sigma: float) -> BoolArray:
    """The runs of points above `TAIL_SIGMA` that somewhere pass `peak_sigma`."""
    runs = filters.numbered_runs(sigmas > TAIL_SIGMA)
    return np.isin(runs, runs[sigmas > peak_sigma])
