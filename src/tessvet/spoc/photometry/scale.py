"""Put flux on one scale, relative to the star's own light, whatever its unit and however often that changes."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.constants import TWO_MINUTES_DAYS
from tessvet.core.curves import point_noise, typical
from tessvet.core.physics import flux_e_per_s, robust_sigma
from tessvet.spoc.tables.units import FluxUnit

_MAGNITUDES = {FluxUnit.MAGNITUDE: 1.0, FluxUnit.MILLIMAGNITUDE: 1e-3}
# No TESS light curve is quieter than this in two minutes; the brightest stars have about 60 ppm.
NOISE_FLOOR = 40e-6
# The two-minute noise that flux with no known unit is scaled to.
NOMINAL_NOISE = 1e-3
# Detrending takes smaller steps in its stride, and they change a depth by less than this.
MIN_SCALE_STEP = 0.1
BLOCK_DAYS, BLOCK_SAMPLES = 0.25, 9
# A shorter stretch at another level may be an eclipse or a flare, if its level is within these shares of the star's.
MAX_EVENT_DAYS, MIN_EVENT_LEVEL, MAX_EVENT_LEVEL = 3.0, 0.02, 3.0


@dataclass(frozen=True, slots=True)
class _Stretch:
    """The rows between two leaps. A steady one has a level well above its own changes."""

    rows: IntArray
    days: float
    level: float
    noise: float
    is_steady: bool

    @classmethod
    def of(cls, time_btjd: FloatArray, flux: FloatArray, rows: IntArray) -> _Stretch:
        values, days = flux[rows], float(time_btjd[rows[-1]] - time_btjd[rows[0]])
        level, noise = typical(values), point_noise(values) if len(rows) > 1 else 0.0
        return cls(rows, days, level, noise, level > 5 * robust_sigma(values))


def linear_flux(flux: FloatArray, unit: FluxUnit) -> FloatArray:
    """Flux in proportion to the light received, from magnitudes or a relative unit. Other flux is left as it is."""
    if unit in _MAGNITUDES:
        dimming = (_MAGNITUDES[unit] * (flux - typical(flux))).clip(-50, 50)
        light: FloatArray = 10 ** (-0.4 * dimming)
        return light
    if isinstance(unit.value, float):  # about 0, or about 1 as lightkurve normalises it
        return unit.value * flux + (unit.value * typical(flux) < 0.5)
    return flux


def stretches_of_one_scale(time_btjd: FloatArray, flux: FloatArray, cadence_days: float) -> list[IntArray]:
    """The rows on each scale, where the level leaps: as where normalised flux was pasted to flux in e-/s.

    A short stretch that is far off the scale and has no steady level of its own is in none of them.
    """
    block = max(BLOCK_SAMPLES, round(BLOCK_DAYS / cadence_days))
    starts = np.arange(0, len(flux) - block + 1, block)
    samples = np.sort(_sizes(flux[starts[:, None] + np.arange(BLOCK_SAMPLES) * (block // BLOCK_SAMPLES)]))
    levels, spreads = samples[:, BLOCK_SAMPLES // 2], samples[:, -3] - samples[:, 2]
    # The block between two others may hold the leap. Flux about 0 has a wide spread, so one side has to be steady.
    steps = np.abs(levels[2:] - levels[:-2])
    is_step = (steps > MIN_SCALE_STEP) & (steps > 10 * np.minimum(spreads[2:], spreads[:-2]))
    leaps = {
        _leap(flux, starts[at], starts[at + 2] + block, levels[at], levels[at + 2]) for at in np.flatnonzero(is_step)
    }
    edges = [0, *sorted(leaps - {0}), len(flux)]
    if len(edges) == 2:
        return [np.arange(len(flux))]
    return _grouped([_Stretch.of(time_btjd, flux, np.arange(start, stop)) for start, stop in pairwise(edges)], flux)


def relative_flux(flux: FloatArray, unit: FluxUnit, tess_mag: float, cadence_days: float) -> tuple[FloatArray, bool]:
    """Linear flux relative to the star's level, about 0, and whether that level was known."""
    median, noise = typical(flux), point_noise(flux)
    # A variable star's flux less its mean, in ppm say, has a median well above the noise that is no zero point.
    spread = robust_sigma(flux[:: len(flux) // 200 + 1]) if median < 0.5 or flux.min() < 0 else 0.0
    if median > max(noise, (3 if median < 0.5 else 1) * spread):
        return flux / median - 1, True
    # Dividing by a median near or below zero would blow the transit up or turn it over.
    if unit == FluxUnit.ELECTRONS_PER_SECOND and not math.isnan(tess_mag):
        return (flux - median) / flux_e_per_s(tess_mag), True
    two_minute_noise = (noise or float(np.ptp(flux))) * math.sqrt(cadence_days / TWO_MINUTES_DAYS)
    if unit == FluxUnit.UNSTATED and two_minute_noise < 100 * NOISE_FLOOR and abs(median) < 0.05:
        return flux - median, True  # fractions, since in per cent or any smaller unit no star is so quiet
    return (flux - median) * (NOMINAL_NOISE / two_minute_noise), False


def _sizes(flux: FloatArray) -> FloatArray:
    """The logarithm of each value's size, in which a change of scale is a step."""
    sizes: FloatArray = np.log(np.abs(flux) + 1e-300)
    return sizes


def _leap(flux: FloatArray, start: int, stop: int, before: float, after: float) -> int:
    """The first row at the new level; 0 if the change is gradual, as a star's own is."""
    sizes = _sizes(flux[start:stop])
    nearer_after = np.where(np.abs(sizes - after) < np.abs(sizes - before), 1, -1)
    row = int(np.cumsum(nearer_after).argmin()) + 1
    if not 3 <= row <= len(sizes) - 3:
        return 0
    leap = np.median(sizes[row : row + 3]) - np.median(sizes[row - 3 : row])
    return int(start) + row if leap / (after - before) > 0.6 else 0


def _grouped(stretches: list[_Stretch], flux: FloatArray) -> list[IntArray]:
    """Join the neighbours that are on one scale."""
    longest_days = max(stretch.days for stretch in stretches)
    lasting = [
        stretch
        for stretch in stretches
        if stretch.days >= min((1 if stretch.is_steady else 2) * MAX_EVENT_DAYS, longest_days)
    ]
    groups: list[list[IntArray]] = []
    last: _Stretch | None = None
    for stretch in stretches:
        like = min(lasting, key=lambda other: max(other.rows[0] - stretch.rows[-1], stretch.rows[0] - other.rows[-1]))
        if like is not stretch and like.is_steady:
            shares = flux[stretch.rows] / like.level
            if np.mean((shares < MIN_EVENT_LEVEL) | (shares > MAX_EVENT_LEVEL)) > 1 / 3:
                if np.ptp(np.percentile(flux[stretch.rows], [10, 90])) > MIN_SCALE_STEP * stretch.level:
                    continue
                like = stretch
        if last is None or _differ_in_scale(like, last):
            groups.append([])
        groups[-1].append(stretch.rows)
        last = like
    return [np.concatenate(group) for group in groups]


def _differ_in_scale(first: _Stretch, second: _Stretch) -> bool:
    """Whether the levels differ as a factor makes them. An offset, as from the background, leaves the noise alone."""
    low, high = sorted((first, second), key=lambda stretch: abs(stretch.level))
    if not (low.is_steady or high.is_steady):
        return False
    if min(low.level, high.level) <= 0 or low.level < MIN_EVENT_LEVEL * high.level:
        return True
    if not (low.noise and high.noise):
        return False
    step = math.log(high.level / low.level)
    return step > MIN_SCALE_STEP and math.log(high.noise / low.noise) > step / 2
