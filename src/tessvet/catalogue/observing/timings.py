"""Ephemerides with errors, and how several of one signal are joined into a better one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tessvet.core.constants import YEAR_DAYS
from tessvet.core.matching import TIMING_SIGMAS

# Two sources disagree from here on.
DISAGREEMENT_SIGMAS = 4.0
# Every note of a disagreement has this word, by which they are found again.
DISAGREES = "disagrees"
# The number of orbits between two epochs is certain if half a period is this many errors.
COUNT_SIGMAS = 4.0
# A source is joined only if it cuts the error by this factor. One that rests on the same data gains at most the root
# of 2, so it is not counted twice.
MIN_GAIN = 1.5
# Our errors are formal ones, and other observers go by the published ephemeris, so it yields only to a far better one.
MIN_GAIN_OVER_PUBLISHED = 3.0
# An ephemeris that is good to this share of a duration folds the data well enough.
FOLDING_DURATIONS = 0.05
# Ephemerides are compared by their error this long after the latest epoch.
HORIZON_DAYS = 3 * YEAR_DAYS


@dataclass(frozen=True, slots=True)
class Timing:
    """A period and one mid-transit time, with independent errors. A lone transit has an infinite period error.

    A published one is a list's or a user's. `is_assumed` says that it gave no errors, so these are only weights.
    """

    sources: tuple[str, ...]
    period_days: float
    period_err_days: float
    epoch_btjd: float
    epoch_err_days: float
    is_published: bool = False
    is_assumed: bool = False

    @property
    def name(self) -> str:
        return "+".join(self.sources)

    def orbits_to(self, time_btjd: float) -> int:
        return round((time_btjd - self.epoch_btjd) / self.period_days)

    def transit_near(self, time_btjd: float) -> float:
        return self.epoch_btjd + self.orbits_to(time_btjd) * self.period_days

    def error_days(self, time_btjd: float) -> float:
        """One sigma of the transit nearest to a time."""
        orbits = self.orbits_to(time_btjd)
        return math.hypot(self.epoch_err_days, orbits and orbits * self.period_err_days)


@dataclass(frozen=True, slots=True)
class Joined:
    """The outcome of joining timings, with their largest disagreement and what the observer should know."""

    timing: Timing
    disagreement_sigma: float | None = None
    notes: tuple[str, ...] = ()

    def noting(self, sigma: float | None, *notes: str) -> Joined:
        sigmas = [value for value in (self.disagreement_sigma, sigma) if value is not None]
        return Joined(self.timing, max(sigmas, default=None), (*self.notes, *notes))


@dataclass(frozen=True, slots=True)
class _Link:
    """Where a second timing falls on the first's count of orbits. `obstacle` says why they cannot be joined."""

    orbits: int
    sigma: float | None
    obstacle: str | None

    def notes(self, first: str, second: str) -> tuple[str, ...]:
        if self.obstacle:
            return (f"{second} is left out: {self.obstacle}",)
        if self.sigma and self.sigma > DISAGREEMENT_SIGMAS:
            return (f"{second} {DISAGREES} with {first} by {self.sigma:.0f} sigma",)
        return ()


def join_all(timings: Sequence[Timing], duration_days: float) -> Joined:
    """Join independent timings. It works outwards from the best, so that each step makes the next count certain."""
    start = min(timings, key=lambda timing: timing.period_err_days)
    counted, outcome, line = [(0, start)], Joined(start), start
    others = [timing for timing in timings if timing is not start]
    for timing in sorted(others, key=lambda timing: abs(timing.epoch_btjd - start.epoch_btjd)):
        link = _link(line, timing, duration_days)
        outcome = outcome.noting(link.sigma, *link.notes("the other sectors", timing.name))
        if not link.obstacle:
            counted.append((link.orbits - line.orbits_to(start.epoch_btjd), timing))
            line = _widened(*_fit_line(counted), len(counted))
    return replace(outcome, timing=line)


def improved(known: Joined, other: Timing, duration_days: float, *, may_join: bool = True) -> Joined:
    """The best of a timing, another one and the two joined. If they cannot be of one signal, the first stays.

    With `may_join` false, the other one already holds the first's data.
    """
    own = known.timing
    link = _link(own, other, duration_days)
    is_assumed = own.is_assumed or other.is_assumed
    if link.obstacle or not is_assumed:
        known = known.noting(None if is_assumed else link.sigma, *link.notes(own.name, other.name))
    if link.obstacle:
        return known
    joint, chi_square = _fit_line([(0, own), (link.orbits, other)])
    horizon_btjd = max(own.epoch_btjd, other.epoch_btjd) + HORIZON_DAYS
    if is_assumed:
        return _with_assumed(known, other, joint, link, horizon_btjd)
    favours_other = other.is_published and not own.is_published
    gain = MIN_GAIN_OVER_PUBLISHED if favours_other else MIN_GAIN
    own_err_days, other_err_days = own.error_days(horizon_btjd), other.error_days(horizon_btjd)
    keeps_own = gain * own_err_days < other_err_days if favours_other else own_err_days <= gain * other_err_days
    best = own if keeps_own else other
    if not may_join:
        return replace(known, timing=best)
    best_err_days = best.error_days(horizon_btjd)
    if (MIN_GAIN if keeps_own else gain) * joint.error_days(horizon_btjd) < best_err_days:
        return replace(known, timing=_widened(joint, chi_square, 2))
    if best.error_days(own.epoch_btjd) > max(MIN_GAIN * own.epoch_err_days, FOLDING_DURATIONS * duration_days):
        # The result must still fold the row's own data. If their epoch alone sees to that, the period stays.
        moved = replace(best, sources=joint.sources, epoch_btjd=own.epoch_btjd, epoch_err_days=own.epoch_err_days)
        best = moved if moved.error_days(horizon_btjd) < 1.1 * best_err_days else _widened(joint, chi_square, 2)
    return replace(known, timing=best)


def _with_assumed(known: Joined, other: Timing, joint: Timing, link: _Link, horizon_btjd: float) -> Joined:
    """A source without errors counts only as far as a measurement bears it out, and never makes an error smaller."""
    measured, assumed = (other, known.timing) if known.timing.is_assumed else (known.timing, other)
    if measured.is_assumed:
        return replace(known, timing=min(measured, assumed, key=lambda timing: timing.error_days(horizon_btjd)))
    if (link.sigma or 0) > TIMING_SIGMAS:
        note = f"{assumed.name} gives no errors, and is left out: {measured.name} {DISAGREES} with it"
        return replace(known, timing=measured).noting(None, note)
    if MIN_GAIN * joint.error_days(horizon_btjd) > measured.error_days(horizon_btjd):
        return replace(known, timing=measured)
    period_err_days = math.hypot(measured.period_err_days, joint.period_days - measured.period_days)
    epoch_btjd = joint.transit_near(measured.epoch_btjd)
    bounded = Timing(joint.sources, joint.period_days, period_err_days, epoch_btjd, measured.epoch_err_days)
    return replace(known, timing=bounded).noting(None, f"{assumed.name} gives no errors, so these are upper limits")


def _link(first: Timing, second: Timing, duration_days: float) -> _Link:
    period_days, period_err_days = _weighted([(each.period_days, each.period_err_days) for each in (first, second)])
    if math.isinf(period_err_days):
        return _Link(0, None, "neither measures the period")
    gap_days = second.epoch_btjd - first.epoch_btjd
    orbits = round(gap_days / period_days)
    miss_days = abs(gap_days - orbits * period_days)
    error_days = math.hypot(first.epoch_err_days, second.epoch_err_days, orbits * period_err_days)
    if COUNT_SIGMAS * error_days > period_days / 2:
        return _Link(orbits, None, "the number of orbits up to it is not certain")
    period_sigma = (first.period_days - second.period_days) / math.hypot(first.period_err_days, second.period_err_days)
    sigma = max(miss_days / error_days, abs(period_sigma))
    if miss_days > duration_days / 2 + TIMING_SIGMAS * error_days:
        return _Link(orbits, sigma, f"it {DISAGREES} by {24 * miss_days:.1f} h")
    return _Link(orbits, sigma, None)


def _fit_line(counted: Sequence[tuple[int, Timing]]) -> tuple[Timing, float]:
    """The least-squares ephemeris through timings at known orbit numbers, and its chi-square.

    Its epoch is the transit nearest to the centre of weight, where the two errors are independent.
    """
    centre, mean_err_days = _weighted([(orbit, timing.epoch_err_days) for orbit, timing in counted])
    mean_btjd, _ = _weighted([(timing.epoch_btjd, timing.epoch_err_days) for _, timing in counted])
    slopes = [
        ((timing.epoch_btjd - mean_btjd) / (orbit - centre), timing.epoch_err_days / abs(orbit - centre))
        for orbit, timing in counted
        if orbit != centre
    ]
    period_days, period_err_days = _weighted([*slopes, *((t.period_days, t.period_err_days) for _, t in counted)])
    chi_square = sum(
        ((timing.epoch_btjd - mean_btjd - (orbit - centre) * period_days) / timing.epoch_err_days) ** 2
        + ((timing.period_days - period_days) / timing.period_err_days) ** 2
        for orbit, timing in counted
    )
    step = round(centre) - centre
    sources = tuple(dict.fromkeys(source for _, timing in counted for source in timing.sources))
    epoch_err_days = math.hypot(mean_err_days, step * period_err_days)
    return Timing(sources, period_days, period_err_days, mean_btjd + step * period_days, epoch_err_days), chi_square


def _widened(line: Timing, chi_square: float, count: int) -> Timing:
    """The errors grown to fit the scatter of `count` timings, as when transit times vary."""
    scale = math.sqrt(max(chi_square / (2 * count - 2), 1))
    return replace(line, period_err_days=scale * line.period_err_days, epoch_err_days=scale * line.epoch_err_days)


def _weighted(measurements: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The inverse-variance mean of values with errors, and its error."""
    origin = measurements[0][0]
    weight = sum(error**-2 for _, error in measurements)
    if not weight:
        return origin, math.inf
    return origin + sum((value - origin) * error**-2 for value, error in measurements) / weight, weight**-0.5
