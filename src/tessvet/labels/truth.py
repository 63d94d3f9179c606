"""Labels from injected truth, by the overlap of in-transit cadences (section 2.4 of the paper)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tessvet.core.constants import TWO_MINUTES_DAYS
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import MATCH_THRESHOLD, best_match, period_ratio
from tessvet.core.orbits import Body, Planet
from tessvet.core.vocabulary import Label
from tessvet.labels.words import LabelSource
from tessvet.schema import REAL, TEXT, column

RATIOS = (1, 2, 3, 4, 1 / 2, 1 / 3)
# Unrelated signals overlap by about their duty cycle, which is seldom this much.
NEAR_MISS_OVERLAP = 0.2

LABEL_COLUMNS = [
    column("label", TEXT, "planet, candidate, false_positive, binary, background_binary, noise or unclear"),
    column("fine_label", TEXT, "Such as binary_secondary, planet_at_2p, planet_single_transit or binary_near_miss"),
    column("match_score", REAL, "Overlap with the best-matching injected signal"),
    column("near_miss_of", TEXT, "The class of an injected signal that the TCE touches but does not match"),
    column("label_source", TEXT, "truth, known or user"),
]


@dataclass(frozen=True, slots=True)
class TruthLabel:
    """The values of `LABEL_COLUMNS` for a simulated TCE."""

    label: Label = Label.NOISE
    fine_label: str = Label.NOISE
    match_score: float = 0.0
    near_miss_of: Label | None = None
    label_source: LabelSource = LabelSource.TRUTH


def label_from_truth(tce: Ephemeris, bodies: Sequence[Body], first_btjd: float, last_btjd: float) -> TruthLabel:
    """Label a TCE by the injected signal that it overlaps most between the two times (section 2.4)."""
    time_btjd = np.arange(first_btjd, last_btjd + TWO_MINUTES_DAYS, TWO_MINUTES_DAYS)
    matches = [(best_match(tce, dip, time_btjd, ratios=RATIOS), kind, part, dip) for kind, part, dip in _dips(bodies)]
    if not matches:
        return TruthLabel()
    match, kind, part, dip = max(matches, key=lambda entry: entry[0].score)
    if part == "_occultation" and match.score > NEAR_MISS_OVERLAP:
        return TruthLabel(Label.NOISE, "planet_occultation", match.score)
    if match.score > MATCH_THRESHOLD:
        ratio = match.period_ratio
        harmonic = "" if ratio == 1 else f"_at_{ratio:g}p" if ratio > 1 else f"_at_p_over_{1 / ratio:g}"
        return TruthLabel(kind, kind + part + harmonic, match.score)
    if match.score > NEAR_MISS_OVERLAP:
        seen = np.unique(dip.transit_number(time_btjd[dip.in_transit(time_btjd)]))
        fine = "_single_transit" if len(seen) == 1 else "_near_miss"
        return TruthLabel(Label.NOISE, kind + fine, match.score, kind)
    # What is left of a binary once its eclipses are masked, such as ellipsoidal variation, has its period.
    for _, kind, _, dip in matches:
        if kind != Label.PLANET and period_ratio(tce.period_days, dip.period_days):
            return TruthLabel(Label.NOISE, f"{kind}_near_miss", match.score, kind)
    return TruthLabel(match_score=match.score)


def _dips(bodies: Sequence[Body]) -> Iterator[tuple[Label, str, Ephemeris]]:
    """Each periodic dip of the bodies: its label, the ending of its fine label, and its ephemeris."""
    for body in bodies:
        if isinstance(body, Planet):
            yield Label.PLANET, "", body.transit
            yield Label.PLANET, "_occultation", replace(body.transit, epoch_btjd=body.epoch_btjd + body.period_days / 2)
            continue
        kind = Label.BACKGROUND_BINARY if body.is_background else Label.BINARY
        # TSOP-301 does not say whose periastron it gives, so both readings are tried.
        for binary in (body, body.with_other_convention()) if body.eccentricity else (body,):
            for part, eclipse in zip(("", "_secondary"), binary.eclipses(), strict=True):
                if eclipse.duration_days > 0:
                    yield kind, part, eclipse
