"""What a star or the instrument adds to a light curve: spots, pulsations, flares, glitches and scattered light."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import LightCurve
from tessvet.simulation.stars import log_uniform, red_noise

KIND_SHARES = {"spots": 0.4, "clouds": 0.05, "pulsation": 0.15, "granulation": 0.12, "flares": 0.1, "glitches": 0.18}
FLARING_ROTATOR_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Variable:
    """A curve with variability added, and that variability's main period if it has one."""

    curve: LightCurve
    period_days: float | None = None


def add_variability(random: Generator, curve: LightCurve, noise: float) -> Variable:
    """Add one kind of variability, on a scale set by the noise of a 2-minute cadence."""
    days = curve.time_btjd - curve.time_btjd[0]
    kind, period_days = random.choice(list(KIND_SHARES), p=list(KIND_SHARES.values())), None
    if kind in ("spots", "clouds"):
        period_days = log_uniform(random, 0.12, 15 if kind == "spots" else 2)
        amplitude = min(noise * log_uniform(random, 0.1, 30), 0.06)
        # Gas that turns with a young star gives sharp features, which take many harmonics.
        shares = [1, random.uniform(0, 0.7), random.uniform(0, 0.2)] if kind == "spots" else random.uniform(0, 0.7, 7)
        change = amplitude * _rotation(random, days, period_days, np.array(shares))
        if random.random() < FLARING_ROTATOR_SHARE:
            change += noise * _flares(random, days)
    elif kind == "pulsation":
        period_days, amplitude = log_uniform(random, 0.03, 1.5), min(noise * log_uniform(random, 0.1, 8), 0.03)
        change = amplitude * np.sin(2 * np.pi * (days / period_days + random.random()))
        for _ in range(random.integers(0, 5)):
            cycles = days / (period_days * random.uniform(0.7, 1.3)) + random.random()
            change += amplitude * random.uniform(0.1, 1) * np.sin(2 * np.pi * cycles)
    elif kind == "granulation":
        change = red_noise(random, days, noise * log_uniform(random, 0.1, 2), log_uniform(random, 0.02, 0.4))
    else:
        change = noise * (_flares if kind == "flares" else _glitches)(random, days)
    return Variable(replace(curve, flux=(1 + curve.flux) * (1 + np.maximum(change, -0.9)) - 1), period_days)


def add_scattered_light(random: Generator, curve: LightCurve, noise: float) -> LightCurve:
    """Add what home-made photometry of full frames keeps: slow drifts, and ramps towards the gaps."""
    days = curve.time_btjd - curve.time_btjd[0]
    change = red_noise(random, days, noise * log_uniform(random, 0.1, 3), random.uniform(1.5, 6))
    ends = np.flatnonzero(np.diff(days, append=np.inf) > 0.5)
    for edge in np.concatenate([days[ends], days[(ends + 1) % len(days)]]):
        if random.random() < 0.5:
            glow = np.exp(-np.abs(days - edge) / log_uniform(random, 0.1, 1.0))
            ripple = random.uniform(0, 0.5) * np.sin(2 * np.pi * (days + random.random()))
            change += noise * random.normal(0, 3) * glow * (1 + ripple)
    return replace(curve, flux=curve.flux + np.clip(change, -0.3, 0.3))


def _rotation(random: Generator, days: FloatArray, period_days: float, shares: FloatArray) -> FloatArray:
    change, evolution = np.zeros(len(days)), log_uniform(random, 0.02, 0.5)
    for harmonic, share in enumerate(shares, 1):
        envelope = 1 + red_noise(random, days, evolution, max(4 * period_days, 3))
        wander = red_noise(random, days, 0.1 * evolution, max(6 * period_days, 5))
        change += share * envelope * np.sin(2 * np.pi * (harmonic * days / period_days + wander + random.random()))
    return change


def _flares(random: Generator, days: FloatArray) -> FloatArray:
    change = np.zeros(len(days))
    for start_day in random.choice(days, int(log_uniform(random, 1, 40))):
        decay_days = log_uniform(random, 0.003, 0.04)
        rows = slice(*np.searchsorted(days, [start_day, start_day + 20 * decay_days]))
        decays = (days[rows] - start_day) / decay_days
        change[rows] += min(1.5 * random.pareto(0.9) + 1, 100) * (0.7 * np.exp(-decays) + 0.3 * np.exp(-decays / 5))
    return change


def _glitches(random: Generator, days: FloatArray) -> FloatArray:
    change, edges = np.zeros(len(days)), days[np.flatnonzero(np.diff(days, append=np.inf) > 0.2)]
    for _ in range(random.integers(1, 5)):
        since = days - (
            random.choice(edges) - random.exponential(0.2) if random.random() < 0.4 else random.choice(days)
        )
        recovery = np.exp(-np.minimum(np.abs(since) / log_uniform(random, 0.02, 0.3), 50))
        change -= log_uniform(random, 0.5, 10) * recovery * (since * random.choice([-1, 0, 1]) >= 0)
    return change
