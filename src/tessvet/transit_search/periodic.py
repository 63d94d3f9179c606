"""The search: find a star's strongest signal, mask it, and look again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tessvet.core.curves import LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.spoc.names import tce_id
from tessvet.transit_search import lone
from tessvet.transit_search.aliases import allowed_periods, true_period
from tessvet.transit_search.blocks import BIN_DAYS, Block, make_blocks
from tessvet.transit_search.events import Events, measure_events
from tessvet.transit_search.folding import Box, coarse_peaks
from tessvet.transit_search.judging import Judged, against_the_rest, judge, significance
from tessvet.transit_search.peaks import Transits, polish, refine
from tessvet.transit_search.settings import SearchSettings
from tessvet.views.row import EphemerisSource, Row

MAX_SIGNALS = 8
# Some passes report nothing: they mask lone dips, a remnant, or a signal outside the range of periods.
MAX_PASSES = MAX_SIGNALS + 4
# Longer periods are found by pairing lone transits, unless the settings ask for them.
FOLDED_UP_TO_DAYS = 100.0
PEAKS_REFINED, DIPS_PAIRED = 14, 6
MASK_WIDTHS = 2.2
MIN_UNMASKED_SHARE = 0.35
# The best box is shorter than the time from first to last contact.
DURATION_OVER_WIDTH = 1.15
DEFAULTS = SearchSettings()


@dataclass(frozen=True, slots=True)
class Peak:
    """A signal. A single event has a period longer than the data, so that its ephemeris can be folded on."""

    ephemeris: Ephemeris
    mes: float
    significance: float = 0.0
    is_single: bool = False
    allowed_periods_days: tuple[float, ...] = ()

    def row(self, tic_id: int, number: int) -> Row:
        """The signal as a planned row, which has no sectors until it meets its light curve."""
        row = Row.of_ephemeris(self.ephemeris, EphemerisSource.SEARCH)
        row.tce_id, row.tic_id, row.tce_number, row.mes = tce_id(tic_id, number, None), tic_id, number, self.mes
        row.period_days = None if self.is_single else row.period_days
        row.input_period_days, row.input_epoch_btjd = row.period_days, row.epoch_btjd
        row.allowed_periods_days = " ".join(f"{days:.5f}" for days in self.allowed_periods_days) or None
        return row


def can_be_searched(curve: LightCurve) -> bool:
    """Whether the curve has a stretch of data that is long enough for a search."""
    return any(block.is_searchable for block in make_blocks(curve, _start_btjd(curve)))


def search(curve: LightCurve, settings: SearchSettings = DEFAULTS, *, keep_weak_peak: bool = False) -> Iterator[Peak]:
    """A star's signals: the periodic ones, strongest first, and then single events.

    With `keep_weak_peak`, a star with no signal gives its strongest periodic peak anyway.
    """
    start_btjd = _start_btjd(curve)
    blocks, found = make_blocks(curve, start_btjd), 0
    fewest_bins = MIN_UNMASKED_SHARE * _bins_with_data(blocks)
    weak: Peak | None = None
    singles: list[Peak] | None = None
    earlier: list[Box] = []
    for _ in range(MAX_PASSES):
        if found == MAX_SIGNALS or _bins_with_data(blocks) < fewest_bins or not (events := measure_events(blocks)):
            break
        dips = lone.find_dips(events) if singles is None else []
        best = _strongest(events, dips, settings)
        if best and best.significance >= settings.threshold and not _rests_on_one(events, best.box, dips):
            box = polish(events, true_period(events, best.box))
            allowed = [alias for alias in allowed_periods(events, box) if settings.allows(alias.period_days)]
            # Short periods are the commoner, and the likelier to transit.
            box = allowed[-1] if allowed else box
            if settings.allows(box.period_days) and not any(_is_remnant(events, box, other) for other in earlier):
                found += 1
                yield _peak(box, best, events, start_btjd, allowed)
            earlier.append(box)
            blocks = _masked(blocks, [box])
            continue
        if best and best.significance < settings.threshold:
            weak = _peak(best.box, best, events, start_btjd, [])
        if not dips:
            break
        # Lone dips, real or not, pair up with noise and hide weaker signals, so look once more without them.
        beyond_bins = 2 * (curve.span_days + 1) / BIN_DAYS
        singles = [
            Peak(_ephemeris(dip.box(beyond_bins), start_btjd), dip.sigma, dip.sigma, is_single=True)
            for dip in lone.single_transits(dips, settings)
        ]
        blocks = _masked(blocks, [dip.box(beyond_bins) for dip in dips])
    if singles:
        yield from singles[: MAX_SIGNALS - found]
    elif keep_weak_peak and weak and not found:
        yield weak


def _start_btjd(curve: LightCurve) -> float:
    return float(curve.time_btjd[0]) - curve.cadence_days / 2


def _strongest(events: Events, dips: Sequence[lone.Dip], settings: SearchSettings) -> Judged | None:
    folded_days = settings.max_period_days or max(FOLDED_UP_TO_DAYS, 2 * settings.min_period_days)
    coarse = coarse_peaks(events, settings.min_period_days, folded_days)
    # The coarse grid costs a peak some height; without it back, weak ones would all tie at no significance.
    coarse.sort(key=lambda peak: -significance(peak[0] + 3, peak[1], events))
    boxes = [box for _, box in coarse[:PEAKS_REFINED]]
    for first, second in combinations([dip for dip in dips if dip.is_like_a_transit][:DIPS_PAIRED], 2):
        if (apart_bins := abs(first.centre_bins - second.centre_bins)) * BIN_DAYS > folded_days:
            boxes.append(first.box(apart_bins))
    refined = (refine(events, box) for box in boxes)
    judged = [judge(events, box) for box in refined if box.fits and settings.allows(box.period_days)]
    best = None
    for peak in sorted((peak for peak in judged if peak.mes > 0), key=_rank, reverse=True):
        # A second look seldom raises a peak by more than a tenth.
        if best and 1.1 * peak.significance <= max(best.significance, settings.threshold):
            break
        best = max(filter(None, (best, against_the_rest(events, peak))), key=_rank)
    return best


def _rank(peak: Judged) -> tuple[float, float]:
    return peak.significance, peak.mes


def _rests_on_one(events: Events, box: Box, dips: Sequence[lone.Dip]) -> bool:
    """Whether one of the box's transits is more significant by itself."""
    own = [dip.sigma for dip in dips if box.covers(np.array(dip.centre_bins), widths=3)]
    return max(own, default=0) > 1.15 * Transits.of(events, box).mes


def _is_remnant(events: Events, box: Box, earlier: Box) -> bool:
    """Whether a box is only what the mask left of an earlier signal: most of its transits lie beside that one's."""
    transits = Transits.of(events, box)
    reach_bins = min((MASK_WIDTHS + 1) * earlier.width_bins + 2 * box.width_bins, 0.6 * earlier.period_bins)
    beside = earlier.covers(box.epoch_bins + transits.orbits * box.period_bins, widths=reach_bins / earlier.width_bins)
    return bool(np.average(beside, weights=transits.roots**2) > 0.8)


def _masked(blocks: Sequence[Block], boxes: Sequence[Box]) -> list[Block]:
    for box in boxes:
        blocks = [
            block.without(box.covers(block.centres, widths=MASK_WIDTHS + block.cadence_bins / box.width_bins))
            for block in blocks
        ]
    return list(blocks)


def _bins_with_data(blocks: Sequence[Block]) -> int:
    return sum(int(np.count_nonzero(block.weight)) for block in blocks)


def _peak(box: Box, judged: Judged, events: Events, start_btjd: float, allowed: Sequence[Box]) -> Peak:
    transits = Transits.of(events, box)
    middle = float(transits.orbits[(len(transits.orbits) - 1) // 2])
    seen = Box(box.period_bins, box.epoch_bins + middle * box.period_bins, box.width)
    periods_days = tuple(alias.period_days for alias in allowed)
    mes = max(judged.mes, transits.robust_mes)
    return Peak(_ephemeris(seen, start_btjd), mes, judged.significance, allowed_periods_days=periods_days)


def _ephemeris(box: Box, start_btjd: float) -> Ephemeris:
    duration_days = DURATION_OVER_WIDTH * box.width_bins * BIN_DAYS
    return Ephemeris(box.period_days, start_btjd + box.epoch_bins * BIN_DAYS, duration_days)
