"""One simulated star: a background, perhaps a signal, and whatever the search finds in it."""

from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.curves import LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.orbits import Body
from tessvet.simulation.hosts import disguise
from tessvet.simulation.observing import FULL_FRAME_CADENCES_DAYS
from tessvet.simulation.populations import Target, draw_systems
from tessvet.simulation.signals import inject
from tessvet.simulation.stars import synthetic_curve
from tessvet.simulation.variability import add_variability
from tessvet.transit_search.periodic import Peak, search

# Far above any real TIC number, so that a simulated star is never taken for a real one.
FIRST_TIC_ID = 900_000_000_000
MAX_STARS = 10_000_000
MAX_SEED = 9_999
KIND_SHARES = {"planet": 0.36, "binary": 0.15, "background_binary": 0.17, "none": 0.32}
FULL_FRAME_SHARE = 0.06
MISPLACED_SHARE = 0.06


@dataclass(frozen=True, slots=True)
class Trial:
    curve: LightCurve
    bodies: list[Body]
    peaks: list[Peak]


def simulated_tic_id(seed: int, index: int) -> int:
    return FIRST_TIC_ID + seed * MAX_STARS + index


def run_trial(seed: int, index: int, *, host: LightCurve | None, sector: int, keep_weak_peak: bool) -> Trial:
    """Simulate and search one star. Only the seed, index and host count, so any sharding gives the same set."""
    random = np.random.default_rng([seed, index])
    tic_id = simulated_tic_id(seed, index)
    if host:
        curve = replace(
            disguise(random, host), tic_id=tic_id, host_tic_id=host.tic_id, sectors=host.sectors or (sector,)
        )
    else:
        curve = synthetic_curve(random, tic_id, sector)
    kind, target = str(random.choice(list(KIND_SHARES), p=list(KIND_SHARES.values()))), Target.of(curve)
    # Variable stars are a small share of planet hosts, and most of the stars on which a search fires for no reason.
    if random.random() < (0.6 if kind == "none" else 0.25):
        curve = add_variability(random, curve, target.two_minute_noise).curve
    systems = draw_systems(random, kind, target)
    for system in systems:
        curve = inject(curve, system)
    if host and random.random() < FULL_FRAME_SHARE:
        curve = curve.binned(max(random.choice(FULL_FRAME_CADENCES_DAYS), curve.cadence_days))
    curve = replace(curve, simulated=True, names=())
    peaks = list(search(curve, keep_weak_peak=keep_weak_peak))
    if keep_weak_peak and peaks and random.random() < MISPLACED_SHARE:
        peaks.append(_misplaced(random, peaks[0].ephemeris))
    return Trial(curve, [system.body for system in systems], peaks)


def _misplaced(random: np.random.Generator, found: Ephemeris) -> Peak:
    """An ephemeris with no dip on it, as a stale epoch, a typing slip or another search's residual gives."""
    period_days = found.period_days * (1 if random.random() < 0.6 else random.uniform(0.7, 1.4))
    epoch_btjd = found.epoch_btjd + random.uniform(0.1, 0.9) * period_days
    return Peak(Ephemeris(period_days, epoch_btjd, found.duration_days), 0.0)
