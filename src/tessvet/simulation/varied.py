"""One simulated star as users bring them: any cadence and number of sectors, with signals from a search or a list."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from tessvet.core.constants import SECTOR_DAYS
from tessvet.core.curves import LightCurve, Star
from tessvet.core.orbits import Body
from tessvet.core.vocabulary import Label
from tessvet.labels.truth import TruthLabel, label_from_truth
from tessvet.simulation import listing
from tessvet.simulation.hosts import another_star
from tessvet.simulation.listing import Listed
from tessvet.simulation.observing import flattened, observe
from tessvet.simulation.populations import Target, draw_systems
from tessvet.simulation.signals import inject
from tessvet.simulation.stars import draw_star, synthetic_curve
from tessvet.simulation.trial import simulated_tic_id
from tessvet.simulation.variability import Variable, add_variability
from tessvet.spoc.names import SearchRun
from tessvet.transit_search.periodic import search
from tessvet.views.row import EphemerisSource, Row

KIND_SHARES = {"planet": 0.37, "binary": 0.13, "background_binary": 0.12, "none": 0.38}
# Giant planets and companion stars are the hardest to tell apart, so some stars have one or the other.
GIANT_SHARE = 0.12
GIANT_KIND_SHARES = {"planet": 0.7, "binary": 0.3}
# Of the stars with and without a signal, the share whose signals come from a blind search.
SEARCHED_SHARES = (0.2, 0.6)
MAX_SEARCHED_DAYS = 2.2 * SECTOR_DAYS
# Of the signals that are real and of those that are not, the share whose ephemeris comes from other data.
OTHER_DATA_SHARES = (0.55, 0.08)
# From what strength a real signal is listed: if it was found in these data, and if in others.
LISTED_MES = (5.8, 4.0)
UNLISTED_SIBLING_SHARE = 0.2
FLATTENED_SHARE = 0.2
EXTRA_M_DWARF_SHARE = 0.15
M_DWARF_RADIUS_RSUN = 0.62


@dataclass(frozen=True, slots=True)
class VariedTrial:
    """A star's light curve, what was put into it, and its signals as planned rows with their labels."""

    curve: LightCurve
    bodies: list[Body]
    signals: list[tuple[Row, TruthLabel]]


def run_varied_trial(seed: int, index: int, *, host: Sequence[LightCurve]) -> VariedTrial:
    """Simulate one star on a host's sectors or, if there are none, on synthetic ones.

    How the star is observed is drawn before its class, so it tells nothing of that.
    """
    random, tic_id = np.random.default_rng([seed, index]), simulated_tic_id(seed, index)
    sectors = list(host) or [synthetic_curve(random, tic_id, 1)]
    turns = iter(np.resize(random.permutation(len(sectors)), 100))
    curve = observe(random, lambda: sectors[next(turns)])
    curve = replace(curve, tic_id=tic_id, host_tic_id=host[0].tic_id if host else None, simulated=True, names=())
    curve = replace(curve, star=_star(random, curve.star))
    giants = random.random() < GIANT_SHARE
    shares = GIANT_KIND_SHARES if giants else KIND_SHARES
    kind = str(random.choice(list(shares), p=list(shares.values())))
    target = replace(Target.of(curve, any_period=True), giants=giants)
    varies = random.random() < (0.6 if kind == "none" else 0.3)
    variable = add_variability(random, curve, target.two_minute_noise) if varies else Variable(curve)
    curve, systems = variable.curve, draw_systems(random, kind, target)
    for system in systems:
        curve = inject(curve, system)
    if random.random() < FLATTENED_SHARE:
        curve = flattened(random, curve)
    bodies = [system.body for system in systems]

    if not giants and curve.span_days < MAX_SEARCHED_DAYS and random.random() < SEARCHED_SHARES[not bodies]:
        listed = _searched(curve, bodies)
    elif bodies:
        chosen = [body for n, body in enumerate(bodies) if not n or random.random() > UNLISTED_SIBLING_SHARE]
        listed = [signal for body in chosen for signal in listing.list_body(random, body, curve)]
    elif variable.period_days and random.random() < 0.85:
        listed = [listing.list_rotation(random, curve, variable.period_days)]
    else:
        listed = [signal for signal in [listing.list_dips(random, curve)] if signal]
    source = EphemerisSource.SEARCH if random.random() < 0.6 else EphemerisSource.CANDIDATES
    if random.random() < OTHER_DATA_SHARES[not bodies]:
        listed, source = [listing.from_other_data(random, s, curve) for s in listed], EphemerisSource.CANDIDATES
    run = SearchRun(curve.sectors[0], curve.sectors[-1])
    rows = [Row.of_tce(tic_id, number, run, signal.ephemeris, source) for number, signal in enumerate(listed, 1)]
    rows = [
        row if signal.has_period else replace(row, period_days=None) for row, signal in zip(rows, listed, strict=True)
    ]
    return VariedTrial(curve, bodies, [(row, signal.label) for row, signal in zip(rows, listed, strict=True)])


def would_be_listed(planned: Row, measured: Row, label: TruthLabel) -> bool:
    """Whether a measured signal is one that somebody would bring, and the fit has stayed on it.

    A real signal that is too weak for a search of these data is listed only if other data gave its ephemeris.
    """
    if not measured.series or label.label == Label.NOISE:
        return bool(measured.series)
    is_from_other_data = (planned.epoch_btjd or 0) < (measured.first_time_btjd or 0) - (planned.period_days or 1)
    has_strayed = abs(measured.ephemeris_shift_hours or 0) > (planned.duration_hours or 0)
    return not has_strayed and (measured.mes or 0) > LISTED_MES[bool(is_from_other_data)]


def _star(random: Generator, own: Star) -> Star:
    """Small planets are found mostly round M dwarfs, so those are drawn more often than the mission chose them."""
    star = another_star(random, own)
    if random.random() < EXTRA_M_DWARF_SHARE:
        while not star.star_radius_rsun < M_DWARF_RADIUS_RSUN:
            star = draw_star(random)
    return replace(star, tess_mag=own.tess_mag, crowding=math.nan)


def _searched(curve: LightCurve, bodies: Sequence[Body]) -> list[Listed]:
    listed = []
    for peak in search(curve, keep_weak_peak=True):
        label = label_from_truth(peak.ephemeris, bodies, curve.time_btjd[0], curve.time_btjd[-1])
        # Real transits at a wrong period are neither a planet's signal nor noise.
        if label.fine_label.startswith(Label.PLANET) and label.label == Label.NOISE:
            label = replace(label, label=Label.UNCLEAR)
        listed.append(Listed(peak.ephemeris, label, has_period=not peak.is_single))
    return listed
