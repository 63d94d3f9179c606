"""A periodic box's transits, and the climb from a coarse peak to its top."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.kernel import kernel
from tessvet.transit_search.blocks import BIN_DAYS
from tessvet.transit_search.events import WIDTHS_BINS, Events, plain_events
from tessvet.transit_search.folding import MAX_DUTY, Box
from tessvet.transit_search.whitening import SMOOTHERS

# Real transits differ by this share of their depth, with the crowding, the sampling and the spots.
DEPTH_SCATTER = 0.2
TRANSITS_PER_OUTLIER, OUTLIER_SIGMA = 6, 3.5
# Without its strongest transit, a signal keeps at least this share of its statistic.
MIN_SHARE_WITHOUT_STRONGEST = 0.56
POLISHED_FROM_MES = 10.0
_WIDTHS = np.array(WIDTHS_BINS)


@dataclass(frozen=True, slots=True)
class Transits:
    """A box's transits that have data: their orbit numbers, significances, and one over their depths' errors."""

    orbits: IntArray
    columns: IntArray
    sigmas: FloatArray
    roots: FloatArray

    @classmethod
    def of(cls, events: Events, box: Box) -> Transits:
        found = _columns(events.layout, box.period_bins, box.epoch_bins - box.width_bins % 2 / 2)
        orbits, columns = found[:, events.roots[box.width, found[1]] > 0]
        return cls(
            orbits, columns, *(values[box.width, columns].astype(float) for values in (events.sigmas, events.roots))
        )

    def select(self, keep: BoolArray) -> Transits:
        return Transits(self.orbits[keep], self.columns[keep], self.sigmas[keep], self.roots[keep])

    @property
    def mes(self) -> float:
        return float(self.sigmas @ self.roots / np.linalg.norm(self.roots)) if len(self.roots) else 0.0

    @property
    def depth(self) -> float:
        return float(self.sigmas @ self.roots / (self.roots @ self.roots))

    @property
    def robust_mes(self) -> float:
        """The multiple-event statistic, lowered if the depths disagree or if one transit carries it.

        Of many transits, a few may have fallen on a glitch; those are left out.
        """
        if spare := len(self.roots) // TRANSITS_PER_OUTLIER:
            expected = np.median(self.sigmas / self.roots) * self.roots
            misses = np.abs(self.sigmas - expected) / np.hypot(1, DEPTH_SCATTER * expected)
            return self.select(misses <= max(OUTLIER_SIGMA, np.sort(misses)[-spare - 1]))._agreeing_mes()
        return self._agreeing_mes()

    def _agreeing_mes(self) -> float:
        if len(self.roots) < 2 or (mes := self.mes) <= 0:
            return 0.0
        expected = self.depth * self.roots
        misfit = np.sum((self.sigmas - expected) ** 2 / (1 + (DEPTH_SCATTER * expected) ** 2))
        excess = max(misfit / (len(expected) - 1 + 1.5 * math.sqrt(2 * len(expected) - 2)), 1)
        signals, weights = self.sigmas * self.roots, self.roots**2
        without_one = (signals.sum() - signals) / np.sqrt(np.maximum(weights.sum() - weights, 1e-30))
        return float(min(mes / ((1 + excess**3) / 2) ** (1 / 6), without_one.min() / MIN_SHARE_WITHOUT_STRONGEST))


def refine(events: Events, box: Box, *, capped: bool = True) -> Box:
    """Climb to the nearest peak in period, epoch and width."""
    signal = events.capped if capped else events.sigmas * events.roots
    return Box(*_climb(signal, events.roots, events.layout, _WIDTHS, box.period_bins, box.epoch_bins, box.width))


def polish(events: Events, box: Box) -> Box:
    """Refine a detection as far as the data allow, but not so as to follow a glitch or a spot."""
    mes = Transits.of(events, box).robust_mes
    # The cap blunts a strong peak.
    sharp = refine(events, box, capped=False)
    box = sharp if sharp.fits and Transits.of(events, sharp).robust_mes > 0.9 * mes else box
    # Under red noise, or its own, a transit stands out best in a box that is too narrow for it.
    trial = box
    for _ in range(3 if mes > POLISHED_FROM_MES else 0):
        widths = min(2.2, 0.5 * trial.period_bins / trial.width_bins)
        masked = [
            replace(block, deep=block.deep | trial.covers(block.centres, widths=widths)) for block in events.blocks
        ]
        stiff = (each for each in reversed(SMOOTHERS) if each.cutoff_days > 10 * trial.width_bins * BIN_DAYS)
        plain = plain_events(events, masked, next(stiff, SMOOTHERS[0]))
        earlier, trial = trial, refine(plain, trial)
        transits = Transits.of(plain, trial)
        if not trial.fits or len(Transits.of(events, trial).orbits) < 2:
            break
        if transits.robust_mes < max(0.85 * transits.mes, 0.7 * mes):
            break
        box = trial
        if trial.width <= earlier.width:
            break
    return box


@kernel
def _columns(layout: IntArray, period: float, epoch: float) -> IntArray:
    """The orbit number and the column of each transit that falls in a block, with shape (2, transits)."""
    found, count = np.empty((2, int(layout[:, 2].sum() / period) + 2 * len(layout)), np.int64), 0
    for block in range(len(layout)):
        first, column, size = layout[block, 0], layout[block, 1], layout[block, 2]
        since_start = epoch - first + 0.5
        for orbit in range(math.ceil(-since_start / period), math.ceil((size - since_start) / period)):
            found[0, count], found[1, count] = orbit, column + min(int(since_start + orbit * period), size - 1)
            count += 1
    return found[:, :count]


@kernel
def _climb(
    signal: FloatArray, roots: FloatArray, layout: IntArray, widths: IntArray, period: float, epoch: float, width: int
) -> tuple[float, float, int]:
    first, last = layout[0, 0], layout[-1, 0] + layout[-1, 2]
    epoch += round(((first + last) / 2 - epoch) / period) * period
    lever = max((last - first) / period / 2, 1.0)
    best, spacing = -math.inf, max(widths[width] / 6, 1.0)
    for _ in range(12):
        start = (period, epoch, width)
        for trial_width in range(max(start[2] - 1, 0), min(start[2] + 2, len(widths))):
            if trial_width > start[2] and widths[trial_width] > MAX_DUTY * period:
                continue
            # The middle comes first, so that it wins a tie.
            for drift in (0, -1, 1, -2, 2):
                for shift in (0, -1, 1, -2, 2):
                    trial_period, trial_epoch = start[0] + drift * spacing / lever, start[1] + shift * spacing
                    total, weight = 0.0, 1e-30
                    for column in _columns(layout, trial_period, trial_epoch - widths[trial_width] % 2 / 2)[1]:
                        total, weight = total + signal[trial_width, column], weight + roots[trial_width, column] ** 2
                    if total / math.sqrt(weight) > best:
                        best, period, epoch, width = total / math.sqrt(weight), trial_period, trial_epoch, trial_width
        if width == start[2]:
            if spacing < max(widths[width] / 30, 0.5):
                break
            spacing /= 2.5
    return period, epoch, width
