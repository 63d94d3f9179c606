"""A light curve made ready for measuring: cut into parts of one cadence and noise, with its flares taken out."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.constants import MINUTES_PER_DAY, TWO_MINUTES_DAYS
from tessvet.core.curves import LightCurve
from tessvet.core.kernel import kernel
from tessvet.views.measuring.binning import median_in_place, outlier_sigmas

GAP_DAYS = 0.25
# Cadence, camera and aperture change only between sectors, and a part is about one of those.
MAX_PART_DAYS = 29.0
MAX_GAP_IN_A_PART_DAYS = 10.0
MIN_CADENCES_IN_A_PART = 20
FLARE_RISE_SIGMA = 4.5
FLARE_DECAY_DAYS = 30 / MINUTES_PER_DAY
LONG_FLARE_DECAY_DAYS = 150 / MINUTES_PER_DAY


@dataclass(frozen=True, slots=True)
class Part:
    """Neighbouring rows of a series that share a cadence and a level of noise."""

    rows: slice
    cadence_days: float


@dataclass(frozen=True, slots=True)
class Photometry:
    """Flux with NaN in flares, and each cadence's distance from its neighbours in sigma.

    `aligned_btjd` are the times that are folded: the real ones, less any timing variations. Cadences that are
    `in_siblings` hold what is left of the star's other signals, and have no say in the trend.
    """

    time_btjd: FloatArray
    aligned_btjd: FloatArray
    flux: FloatArray
    outlier_sigmas: FloatArray
    in_siblings: BoolArray
    parts: tuple[Part, ...]

    @classmethod
    def of(cls, curve: LightCurve) -> Self:
        """Prepare a curve. Cadences of 20 seconds are averaged to 2 minutes, which no transit can tell from them."""
        parts = split_into_parts(curve.time_btjd, curve.cadence_days)
        pieces = [replace(curve, centroids=None, **_columns(curve, part)) for part in parts]  # type: ignore[arg-type]
        pieces = [p.binned(TWO_MINUTES_DAYS) if p.cadence_days < TWO_MINUTES_DAYS / 2 else p for p in pieces]
        ends = np.cumsum([len(piece.flux) for piece in pieces]).tolist()
        time_btjd = np.concatenate([piece.time_btjd for piece in pieces])
        return cls(
            time_btjd,
            time_btjd,
            np.concatenate([_without_flares(p.time_btjd, p.flux, p.cadence_days) for p in pieces]),
            np.concatenate([outlier_sigmas(piece.flux) for piece in pieces]),
            np.zeros(len(time_btjd), bool),
            tuple(Part(slice(end - len(p.flux), end), p.cadence_days) for p, end in zip(pieces, ends, strict=True)),
        )


def split_into_parts(time_btjd: FloatArray, usual_cadence_days: float) -> tuple[Part, ...]:
    """Cut at gaps, where the cadence changes or a sector's length is reached."""
    bounds = [0, *(np.flatnonzero(np.diff(time_btjd) > GAP_DAYS / 2) + 1).tolist(), len(time_btjd)]
    parts: list[Part] = []
    for start, stop in pairwise(bounds):
        is_short = stop - start < MIN_CADENCES_IN_A_PART
        cadence_days = usual_cadence_days if is_short else _cadence_days(time_btjd[start:stop]) or usual_cadence_days
        if parts:
            last = parts[-1]
            if last.rows.stop - last.rows.start < MIN_CADENCES_IN_A_PART:
                parts[-1] = Part(slice(last.rows.start, stop), cadence_days)
                continue
            continues = (
                abs(math.log(cadence_days / last.cadence_days)) < 0.2
                and time_btjd[stop - 1] - time_btjd[last.rows.start] < MAX_PART_DAYS
                and time_btjd[start] - time_btjd[start - 1] < MAX_GAP_IN_A_PART_DAYS
            )
            if is_short or continues:
                parts[-1] = replace(last, rows=slice(last.rows.start, stop))
                continue
        parts.append(Part(slice(start, stop), cadence_days))
    return tuple(parts)


def spread_over(parts: tuple[Part, ...], values: FloatArray | list[float]) -> FloatArray:
    """Give each row its part's value."""
    return np.repeat(values, [part.rows.stop - part.rows.start for part in parts])


def _cadence_days(time_btjd: FloatArray) -> float:
    return median_in_place(np.diff(time_btjd[:200]))


def _columns(curve: LightCurve, part: Part) -> dict[str, FloatArray | float]:
    return {"time_btjd": curve.time_btjd[part.rows], "flux": curve.flux[part.rows], "cadence_days": part.cadence_days}


@kernel
def _median_of(values: FloatArray, start: int, stop: int) -> float:
    return median_in_place(values[max(start, 0) : stop].copy())


@kernel
def _without_flares(time_btjd: FloatArray, flux: FloatArray, cadence_days: float) -> FloatArray:
    """A copy with NaN in flares. A flare rises at once and falls again; the end of a transit rises and stays up.

    No ephemeris is needed for that, so a flare within a transit is found as any other.
    """
    cleaned, count = flux.copy(), len(flux)
    top, base = (2, 4) if cadence_days < FLARE_DECAY_DAYS / 6 else (1, 2)
    soon, late = max(int(FLARE_DECAY_DAYS / cadence_days), 2), max(int(LONG_FLARE_DECAY_DAYS / cadence_days), 5)
    if count < 4 * late:
        return cleaned
    rises = np.zeros(count)
    for index in range(base + 1, count - top):
        if time_btjd[index + top] - time_btjd[index - base - 1] < 3 * (top + base + 1) * cadence_days:
            before = 0.0
            for earlier in range(index - base - top + 1, index - top + 1):
                before += flux[earlier]
            rises[index] = (flux[index] + flux[index + top - 1]) / 2 - before / base
    noise = 1.4826 * median_in_place(np.abs(rises[:: count // 2000 + 1]))
    for index in range(base + 1, count - soon - base):
        if not (rises[index] > FLARE_RISE_SIGMA * noise > 0) or cleaned[index] != cleaned[index]:
            continue
        peak = _median_of(flux, index, index + 2 * top - 1)
        before = _median_of(flux, index - top - base, index - top + 1)
        after = _median_of(flux, index + soon, index + soon + base + 1)
        drop = max(0.5 * (peak - before), 3.5 * noise)
        long_after = _median_of(flux, index + late, index + late + 2 * base)
        stands_out = peak - max(_median_of(flux, index - late, index), long_after) > drop
        if peak <= before or not (stands_out or (top > 1 and peak - after > drop)):
            continue
        floor = (max(before, long_after) if stands_out else max(before, after)) + 0.5 * noise
        end = index + 1
        while end < min(index + 2 * late, count - 1) and _median_of(flux, end, end + 2 * top - 1) > floor:
            end += 1
        # The tail goes on below the noise, and within a transit below the floor.
        decays = math.log((peak - before) / (0.1 * noise)) / math.log(max((peak - before) / (floor - before), 2.0))
        for row in range(index - top + 1, min(index + int((end - index) * min(max(decays, 1.0), 4.0)), count)):
            cleaned[row] = math.nan
    return cleaned
