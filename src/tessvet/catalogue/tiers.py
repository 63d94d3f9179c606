"""Each TCE's tier and ranks."""

from enum import StrEnum

import numpy as np
import pyarrow as pa

from tessvet.catalogue.columns import filled, numbers
from tessvet.catalogue.flag_rules import FLAG_RULES, FlagOutcome
from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.vocabulary import Label
from tessvet.labels.known import KnownState

# Stand-ins for a missing value when ranking for follow-up: those of an ordinary hot Jupiter.
TYPICAL_TESS_MAG, TYPICAL_RADIUS_REARTH, TYPICAL_INSOLATION_EARTH = 11.0, 10.0, 300.0


class Tier(StrEnum):
    """The group that a TCE is sorted into. Clean and flagged TCEs are the likely planets."""

    CLEAN = "clean"
    FLAGGED = "flagged"
    BINARY = "binary"
    OTHER = "other"
    UNSCORED = "unscored"


def with_tiers(catalogue: pa.Table) -> pa.Table:
    """Fill `rank`, `tier`, `new_candidate` and `follow_up_rank`, in a catalogue that is in order of score."""

    def is_any(name: str, *values: str) -> BoolArray:
        return np.array([value in values for value in catalogue[name].to_pylist()], bool)

    scored = ~np.isnan(numbers(catalogue, "p_planet"))
    planet = scored & is_any("predicted_class", Label.PLANET)
    flagged = catalogue["flags"].is_valid().to_numpy()
    binary = is_any("predicted_class", Label.BINARY, Label.BACKGROUND_BINARY)
    for rule in FLAG_RULES:
        if rule.points_to_binary:
            binary |= is_any(rule.column, FlagOutcome.FAIL) & ~is_any("predicted_class", Label.NOISE)
    tiers = np.select(
        [~scored, planet & flagged, planet, binary], [Tier.UNSCORED, Tier.FLAGGED, Tier.CLEAN, Tier.BINARY], Tier.OTHER
    )
    unlisted = is_any("known_state", KnownState.NO_MATCH, KnownState.OTHER_SIGNAL)
    new = planet & unlisted & catalogue["known_explained_by"].is_null().to_numpy()
    order = np.lexsort((_follow_up_cost(catalogue), flagged, ~planet))
    columns = {
        "rank": pa.array(np.cumsum(scored), mask=~scored),
        "tier": tiers.tolist(),
        "new_candidate": pa.array(new, mask=planet & is_any("known_state", KnownState.NOT_CHECKED)),
        "follow_up_rank": pa.array(np.argsort(order) + 1, mask=~planet),
    }
    return filled(catalogue, columns)


def _follow_up_cost(catalogue: pa.Table) -> FloatArray:
    """How hard each TCE is to follow up: log10 of photon noise, times radius, times equilibrium temperature."""

    def positive(name: str, typical: float) -> FloatArray:
        values = numbers(catalogue, name)
        return np.where(values > 0, values, typical)

    cost: FloatArray = (
        0.2 * positive("tess_mag", TYPICAL_TESS_MAG)
        + np.log10(positive("planet_radius_rearth", TYPICAL_RADIUS_REARTH))
        + 0.25 * np.log10(positive("insolation_earth", TYPICAL_INSOLATION_EARTH))
    )
    return cost
