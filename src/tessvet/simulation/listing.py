"""Signals as people list them: taken from other data, read off a star's rotation, or picked out as single dips."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.orbits import Binary, Body
from tessvet.core.vocabulary import Label
from tessvet.labels.truth import TruthLabel
from tessvet.simulation.stars import log_uniform
from tessvet.views.measuring.binning import moment_bins

# Eclipses this alike in depth are often listed as one signal at half the period.
TWIN_DEPTH_SHARE = 0.7


@dataclass(frozen=True, slots=True)
class Listed:
    """A line of a candidates file, with the truth about it. Unless it `has_period`, only its one transit is given."""

    ephemeris: Ephemeris
    label: TruthLabel
    has_period: bool = True


def list_body(random: Generator, body: Body, curve: LightCurve) -> list[Listed]:
    """A body's signals with the small errors of a published ephemeris, and with an epoch in the data."""
    if isinstance(body, Binary):
        kind = Label.BACKGROUND_BINARY if body.is_background else Label.BINARY
        signals = [(dip, kind + part) for dip, part in _eclipses_as_listed(random, body)]
    else:
        kind, signals = Label.PLANET, [(body.transit, Label.PLANET)]
    listed = []
    for true, fine_label in signals:
        if not (seen := np.unique(true.transit_number(curve.time_btjd[true.in_transit(curve.time_btjd)]))).size:
            continue
        duration_days = true.duration_days
        ephemeris = Ephemeris(
            true.period_days + random.normal(0, 0.08) * duration_days / max(int(seen[-1] - seen[0]), 4),
            true.epoch_btjd + int(seen[0]) * true.period_days + random.normal(0, 0.08) * duration_days,
            duration_days * random.lognormal(-0.05, 0.15),
        )
        has_period = len(seen) > 1 or true.period_days < 12 or random.random() < 0.6
        listed.append(Listed(ephemeris, TruthLabel(kind, fine_label, 1.0), has_period))
    return listed


def list_rotation(random: Generator, curve: LightCurve, period_days: float) -> Listed:
    """What a box search makes of a star's own variation: its minimum, at its period or at a multiple."""
    period_days *= random.choice([0.5, 1, 2, 3, 4], p=[0.12, 0.5, 0.2, 0.1, 0.08])
    period_days *= math.ceil(0.2 / period_days)
    folded = Ephemeris(period_days, float(curve.time_btjd[0]), 0).fold(curve.time_btjd)
    counts, sums, _ = moment_bins(folded, curve.flux, period_days / 2, 24)
    epoch_btjd = curve.time_btjd[0] + ((np.argmin(sums / np.maximum(counts, 1)) + 0.5) / 24 + 0.5) % 1 * period_days
    duration_days = min(log_uniform(random, 0.04, 0.3), period_days * random.uniform(0.08, 0.3))
    return Listed(Ephemeris(period_days, float(epoch_btjd), duration_days), TruthLabel(fine_label="rotation"))


def list_dips(random: Generator, curve: LightCurve) -> Listed | None:
    """The deepest dip of a star with no signal, alone or paired with the next deepest as one long period."""
    duration_days = max(log_uniform(random, 0.05, 0.5), 2 * curve.cadence_days)
    if len(dips_btjd := _deepest_dips_btjd(curve, duration_days)) < 2:
        return None
    if random.random() < 0.4:
        ephemeris = Ephemeris(log_uniform(random, 15, 300), float(dips_btjd[0]), duration_days)
        return Listed(ephemeris, TruthLabel(fine_label="single_dip"), has_period=random.random() < 0.5)
    apart_days = abs(float(dips_btjd[0] - dips_btjd[1]))
    period_days = apart_days / random.integers(1, max(int(apart_days / 40), 1) + 1)
    return Listed(Ephemeris(period_days, float(dips_btjd[:2].min()), duration_days), TruthLabel(fine_label="two_dips"))


def from_other_data(random: Generator, listed: Listed, curve: LightCurve) -> Listed:
    """The same signal with its epoch months or years before the data."""
    if not listed.has_period:
        return listed
    earlier = listed.ephemeris.near(curve.time_btjd[0] - 2 * listed.ephemeris.period_days - random.uniform(30, 900))
    return replace(listed, ephemeris=earlier)


def _eclipses_as_listed(random: Generator, binary: Binary) -> list[tuple[Ephemeris, str]]:
    primary, secondary = binary.eclipses()
    if secondary.duration_days > 0 and binary.secondary_depth_ppm > TWIN_DEPTH_SHARE * binary.primary_depth_ppm:
        miss_days = secondary.epoch_btjd - primary.epoch_btjd - primary.period_days / 2
        if abs(miss_days) < 1.1 * primary.duration_days and random.random() < 0.85:
            half = replace(primary, period_days=primary.period_days / 2, epoch_btjd=primary.epoch_btjd + miss_days / 2)
            return [(half, "_at_p_over_2")]
    both = secondary.duration_days > 0 and random.random() < 0.15
    return [(primary, ""), (secondary, "_secondary")][: 1 + both] if primary.duration_days > 0 else []


def _deepest_dips_btjd(curve: LightCurve, duration_days: float) -> FloatArray:
    """The times of the deepest boxes against their flanks, deepest first and none beside another."""
    time_btjd, sums = curve.time_btjd, np.append(0, curve.flux.cumsum())
    middles_btjd = np.unique(np.rint(time_btjd / (duration_days / 3))) * (duration_days / 3)
    edges = np.searchsorted(time_btjd, middles_btjd + duration_days * np.array([[-1.5], [-0.5], [0.5], [1.5]]))
    counts = np.diff(edges, axis=0)
    before, inside, after = np.diff(sums[edges], axis=0) / np.maximum(counts, 1)
    depths = np.where(counts.min(0) > 0.3 * counts.max(0), (before + after) / 2 - inside, -np.inf)
    order = middles_btjd[np.argsort(-depths)[:40]]
    dips_btjd: FloatArray = np.append(order[:1], order[np.abs(order - order[0]) > 8 * duration_days][:1])
    return dips_btjd
