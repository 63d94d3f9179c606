"""Fit a star's rotation and pulsations as sinusoids, which carry across a masked transit where a spline cannot."""

import math
from itertools import pairwise

import numpy as np

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.kernel import kernel
from tessvet.views.measuring.binning import median_in_place

MAX_FREQUENCIES = 12
BINS_PER_DURATION = 6
MIN_BINS, MAX_BINS = 120, 4000
# Slower changes are left to polynomials here, and then to the spline.
SLOWEST_PERIOD_DAYS = 3.5
STRETCH_GAP_DAYS = 0.7
# A peak of the periodogram counts from this many times the median power round it, as noise does once in 1,000.
MIN_PEAK_OVER_MEDIAN = 10
NEIGHBOUR_PEAKS = 25
# A wave that the others nearly reproduce on the data would be free to swing inside the masks.
MIN_NEW_SHARE = 0.35


def fit_oscillations(
    time_btjd: FloatArray, values: FloatArray, cadence_days: float, duration_days: float
) -> tuple[FloatArray, int]:
    """The sum of the significant sinusoids at every time, and their number of free terms. NaN values are passed over.

    The strongest peak of the periodogram is taken out in turn. Each wave's amplitude and phase may drift linearly.
    """
    days, known = time_btjd - time_btjd[0], values == values
    bin_days = max(cadence_days, duration_days / BINS_PER_DURATION, days[-1] / MAX_BINS)
    bins = np.rint(days[known] / bin_days).astype(np.int64)
    counts = np.bincount(bins)
    filled = np.flatnonzero(counts)
    if len(filled) < MIN_BINS or days[-1] < SLOWEST_PERIOD_DAYS:
        return np.zeros(len(days)), 0
    bin_times, means = (np.bincount(bins, series[known])[filled] / counts[filled] for series in (days, values))
    slow = _polynomials(bin_times)
    if len(slow) > len(filled) // 4:
        return np.zeros(len(days)), 0
    basis = np.empty((len(slow) + 4 * MAX_FREQUENCIES, len(filled)))
    basis[: len(slow)], used = slow, len(slow)
    residuals = means - (slow @ means) @ slow
    columns: list[FloatArray] = []
    waves: list[tuple[float, int]] = []
    for _ in range(MAX_FREQUENCIES):
        if (frequency := _strongest_frequency(filled, residuals, bin_days)) is None:
            break
        before = used
        # Averaging in bins has weakened the wave by more than the exposures did.
        damping = np.sinc(frequency * bin_days) / np.sinc(frequency * cadence_days)
        for term, column in enumerate(_wave_terms(bin_times, frequency, days[-1])):
            new = column - (basis[:used] @ column) @ basis[:used]
            if (norm := math.sqrt(new @ new)) > MIN_NEW_SHARE * math.sqrt(column @ column):
                basis[used], used = new / norm, used + 1
                residuals -= (new @ residuals) / norm**2 * new
                columns.append(damping * column)
                waves.append((frequency, term))
        if used == before:
            break
    if not waves:
        return np.zeros(len(days)), 0
    amplitudes = _robust_amplitudes(np.concatenate([columns, slow]), means, residuals)
    frequencies, terms = (np.array(column) for column in zip(*waves, strict=True))
    nodes = np.linspace(0, days[-1], min(int(24 * frequencies.max() * days[-1]) + 2, 8 * MAX_BINS))
    return np.interp(days, nodes, _sum_of_waves(nodes, frequencies, terms, amplitudes)), len(waves)


def _polynomials(days: FloatArray) -> FloatArray:
    """Orthonormal polynomials on each stretch between long gaps: (terms, times)."""
    bounds = [0, *(np.flatnonzero(np.diff(days) > STRETCH_GAP_DAYS) + 1).tolist(), len(days)]
    blocks = []
    for start, stop in pairwise(bounds):
        length_days = days[stop - 1] - days[start]
        degree = min(int(2 * length_days / SLOWEST_PERIOD_DAYS), (stop - start) // 8, 20)
        along = 2 * (days[start:stop] - days[start]) / max(length_days, 1e-9) - 1
        blocks.append(np.zeros((degree + 1, len(days))))
        blocks[-1][:, start:stop] = np.linalg.qr(np.polynomial.chebyshev.chebvander(along, degree))[0].T
    return np.concatenate(blocks)


def _strongest_frequency(bins: IntArray, residuals: FloatArray, bin_days: float) -> float | None:
    """In cycles a day: that of the highest of the periodogram's peaks that stand out from their neighbourhood."""
    size = 1 << (3 * int(bins[-1])).bit_length()
    series = np.zeros(size, np.float32)
    series[bins] = residuals
    power = np.abs(np.fft.rfft(series)).astype(float) ** 2
    lowest = max(int(size * bin_days / SLOWEST_PERIOD_DAYS), 1)
    peak = _significant_peak(power, lowest, int(0.35 * size), size // int(bins[-1]))
    return peak / (size * bin_days) if peak else None


@kernel
def _significant_peak(power: FloatArray, lowest: int, highest: int, steps_per_peak: int) -> float:
    """The place of the highest significant peak among the few highest, between the steps; 0 if there is none."""
    left, reach = power[: highest + 1].copy(), NEIGHBOUR_PEAKS * steps_per_peak
    for _ in range(4 if lowest < highest else 0):
        peak = lowest + int(np.argmax(left[lowest:highest]))
        around = power[max(peak - reach, lowest) : peak + reach : steps_per_peak].copy()
        below, top, above = power[peak - 1], power[peak], power[peak + 1]
        if left[peak] > MIN_PEAK_OVER_MEDIAN * median_in_place(around) and top > max(below, above):
            return float(peak + 0.5 * (below - above) / (below - 2 * top + above))
        for step in range(max(peak - reach // 2, 0), min(peak + reach // 2, len(left))):
            left[step] = 0
    return 0.0


def _wave_terms(days: FloatArray, frequency: float, span_days: float) -> tuple[FloatArray, ...]:
    angles, drift = 2 * np.pi * frequency * days, days / span_days - 0.5
    cosine, sine = np.cos(angles), np.sin(angles)
    return cosine, sine, drift * cosine, drift * sine


def _robust_amplitudes(design: FloatArray, means: FloatArray, residuals: FloatArray) -> FloatArray:
    """Least squares in which eclipses and transits that nobody listed count for little."""
    limit = 4 * 1.4826 * median_in_place(np.abs(residuals))
    weighted = design / (1 + (residuals / limit) ** 4) if limit > 0 else design
    normal = weighted @ design.T
    amplitudes: FloatArray = np.linalg.solve(normal + 1e-9 * np.eye(len(normal)), weighted @ means)
    return amplitudes


@kernel
def _sum_of_waves(nodes: FloatArray, frequencies: FloatArray, terms: IntArray, amplitudes: FloatArray) -> FloatArray:
    """The waves on evenly spaced times from 0. `terms` count as in `_wave_terms`."""
    total = np.zeros(len(nodes))
    for wave in range(len(frequencies)):
        turn = np.exp(2j * np.pi * frequencies[wave] * nodes[1])
        phasor = amplitudes[wave] * (-1j if terms[wave] % 2 else 1 + 0j)
        for index in range(len(nodes)):
            total[index] += phasor.real * (nodes[index] / nodes[-1] - 0.5 if terms[wave] > 1 else 1.0)
            phasor *= turn
    return total
