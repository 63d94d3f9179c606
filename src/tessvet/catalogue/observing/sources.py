"""The ephemerides that a catalogue's row holds, each with the errors that it states or implies."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal

from tessvet.catalogue.observing.timings import Timing
from tessvet.core.constants import MINUTES_PER_DAY, THRESHOLD_MES
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.vocabulary import Evidence
from tessvet.labels.known import KnownState
from tessvet.labels.rows import TceRow
from tessvet.spoc.known_lists import KnownKind
from tessvet.spoc.names import parse_product_name
from tessvet.views.row import EphemerisSource

KNOWN_LIST, OTHER_SECTORS = "known_list", "other_sectors"
# Spots and detrending move a transit by this much, whatever its formal error.
MIN_EPOCH_ERR_DAYS = 0.25 / MINUTES_PER_DAY
MIN_RELATIVE_PERIOD_ERR = 1e-8
# Weights for a source that gives no errors: those of a typical TOI.
ASSUMED_RELATIVE_PERIOD_ERR, ASSUMED_EPOCH_ERR_DURATIONS = 2e-6, 0.03
# A mean transit time is known to about this many durations over the MES. The search's own grid is coarser.
FIT_DURATIONS, SEARCH_DURATIONS = 0.5, 1.5
TABLE_DIGITS = 6


@dataclass(frozen=True, slots=True)
class TimedRow(TceRow):
    """The columns that bear on a row's ephemeris."""

    signal_id: str | None = None
    tier: str | None = None
    verdict: str | None = None
    evidence: Evidence | None = None
    table_file: str | None = None
    mes: float | None = None
    fit_converged: bool | None = None
    ephemeris_source: str | None = None
    period_err_days: float | None = None
    epoch_err_days: float | None = None
    input_period_days: float | None = None
    input_period_err_days: float | None = None
    input_epoch_btjd: float | None = None
    input_epoch_err_days: float | None = None
    fit_period_days: float | None = None
    fit_period_err_days: float | None = None
    fit_epoch_btjd: float | None = None
    fit_epoch_err_days: float | None = None
    known_state: KnownState | None = None
    known_kind: KnownKind | None = None
    known_period_ratio: float | None = None
    known_period_days: float | None = None
    known_period_err_days: float | None = None
    known_epoch_btjd: float | None = None
    known_epoch_err_days: float | None = None

    @property
    def is_from_table(self) -> bool:
        """Whether the `input_` columns are a TCE table's, and not a user's."""
        is_scored_on_table = self.evidence in (Evidence.TABLE, Evidence.BOTH)
        return is_scored_on_table or parse_product_name(self.table_file or "") is not None

    @property
    def is_listed_candidate(self) -> bool:
        matched = self.known_state in (KnownState.MATCHED, KnownState.OTHER_STAR)
        return matched and self.known_kind != KnownKind.BINARY


def measured_timings(tce: TimedRow, signal: Ephemeris) -> list[Timing]:
    """What the row's own data say: the adopted ephemeris unless a user gave it, and those that were not adopted."""
    timings, source = [], tce.ephemeris_source or EphemerisSource.TABLE
    has_fit = tce.fit_epoch_btjd is not None and bool(tce.fit_epoch_err_days)
    if source != EphemerisSource.CANDIDATES and not (source == EphemerisSource.FIT and has_fit):
        if tce.period_err_days and tce.epoch_err_days:
            timings.append(_stated(source, signal, tce.period_err_days, tce.epoch_err_days))
        else:
            timings.append(_implied(source, signal, tce))
    if has_fit:
        fitted = Ephemeris(tce.fit_period_days or signal.period_days, tce.fit_epoch_btjd or 0, signal.duration_days)
        period_err_days = (tce.fit_period_days and tce.fit_period_err_days) or math.inf
        timings.append(_stated(EphemerisSource.FIT, fitted, period_err_days, tce.fit_epoch_err_days or 0))
    if source == EphemerisSource.FIT and tce.input_period_days and tce.input_epoch_btjd and tce.is_from_table:
        # The table's period may rest on many more sectors than the light curves that were given.
        tabled = Ephemeris(tce.input_period_days, tce.input_epoch_btjd, signal.duration_days)
        timings.append(_implied(EphemerisSource.TABLE, tabled, tce))
    return timings


def given_timing(tce: TimedRow, signal: Ephemeris) -> Timing | None:
    """The ephemeris in the user's candidates file, if the row comes from one."""
    has_input = tce.table_file and tce.input_period_days and not tce.is_from_table
    if not (has_input or tce.ephemeris_source == EphemerisSource.CANDIDATES):
        return None
    period_days, epoch_btjd = tce.input_period_days or signal.period_days, tce.input_epoch_btjd or signal.epoch_btjd
    given = Ephemeris(period_days, epoch_btjd, signal.duration_days)
    return _as_published(EphemerisSource.CANDIDATES, given, tce.input_period_err_days, tce.input_epoch_err_days)


def listed_timing(tce: TimedRow, signal: Ephemeris) -> Timing | None:
    """The matched candidate's ephemeris, at the row's multiple of its period."""
    if not (tce.is_listed_candidate and tce.known_period_ratio and tce.known_period_days and tce.known_epoch_btjd):
        return None
    listed = Ephemeris(tce.known_period_days, tce.known_epoch_btjd, signal.duration_days)
    timing = _as_published(KNOWN_LIST, listed, tce.known_period_err_days, tce.known_epoch_err_days)
    ratio = tce.known_period_ratio
    # At twice the period, only every other listed transit is one of the row's.
    epoch_btjd = timing.epoch_btjd + (ratio > 1) * (timing.orbits_to(signal.epoch_btjd) % 2) * timing.period_days
    period_days, period_err_days = ratio * timing.period_days, ratio * timing.period_err_days
    return replace(timing, period_days=period_days, period_err_days=period_err_days, epoch_btjd=epoch_btjd)


def _stated(source: str, ephemeris: Ephemeris, period_err_days: float, epoch_err_days: float) -> Timing:
    period_err_days = max(period_err_days, MIN_RELATIVE_PERIOD_ERR * ephemeris.period_days)
    epoch_err_days = max(epoch_err_days, MIN_EPOCH_ERR_DAYS)
    return Timing((source,), ephemeris.period_days, period_err_days, ephemeris.epoch_btjd, epoch_err_days)


def _as_published(
    source: str, ephemeris: Ephemeris, period_err_days: float | None, epoch_err_days: float | None
) -> Timing:
    """An ephemeris from a list or a user. Without errors, the digits that were written set a limit."""
    period_days, epoch_btjd = ephemeris.period_days, ephemeris.epoch_btjd
    # Taking BTJD from a full BJD leaves stray digits from the tenth decimal on.
    assumed_epoch_err_days = math.hypot(
        ASSUMED_EPOCH_ERR_DURATIONS * ephemeris.duration_days, _rounding_error(round(epoch_btjd, 8))
    )
    if period_err_days:
        stated = _stated(source, ephemeris, period_err_days, epoch_err_days or assumed_epoch_err_days)
        return replace(stated, is_published=True)
    period_err_days = math.hypot(ASSUMED_RELATIVE_PERIOD_ERR * period_days, _rounding_error(period_days))
    return Timing(
        (source,), period_days, period_err_days, epoch_btjd, assumed_epoch_err_days, is_published=True, is_assumed=True
    )


def _implied(source: str, signal: Ephemeris, tce: TimedRow) -> Timing:
    """A TCE with the errors that its duration, MES and number of transits imply. Its epoch is its first transit."""
    durations = SEARCH_DURATIONS if tce.fit_converged is False else FIT_DURATIONS
    mean_err_days = durations * signal.duration_days / max(tce.mes or 0, THRESHOLD_MES)
    count = max(tce.transit_count or 0, 2)
    period_err_days, epoch_err_days = mean_err_days * math.sqrt(12 / (count**2 - 1)), 2 * mean_err_days
    if source == EphemerisSource.TABLE:
        period_err_days = math.hypot(period_err_days, _table_rounding_error(signal.period_days))
        epoch_err_days = math.hypot(epoch_err_days, _table_rounding_error(signal.epoch_btjd))
    return _stated(source, signal, period_err_days, epoch_err_days)


def _rounding_error(value: float) -> float:
    """One sigma of a number that was rounded to its last digit. It is taken to have had two decimals at least."""
    return 10.0 ** min(int(Decimal(repr(value)).as_tuple().exponent), -2) / math.sqrt(12)


def _table_rounding_error(value: float) -> float:
    return 10.0 ** (math.floor(math.log10(max(abs(value), 1e-3))) + 1 - TABLE_DIGITS) / math.sqrt(12)
