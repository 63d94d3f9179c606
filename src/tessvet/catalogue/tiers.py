"""Each TCE's tier and ranks."""

from enum import StrEnum

import numpy as np
import pyarrow as pa

from tessvet.catalogue.columns import filled, numbers
from tessvet.catalogue.flag_rules import FLAG_RULES, FlagOutcome
from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.sectors import sector_dates_btjd
from tessvet.core.vocabulary import Label
from tessvet.labels.known import KnownState
from tessvet.labels.rows import is_any

# Stand-ins for a missing value when ranking for follow-up: those of an ordinary hot Jupiter.
TYPICAL_RADIUS_REARTH, TYPICAL_INSOLATION_EARTH = 10.0, 300.0
BTJD_ZERO_DATE = np.datetime64("2014-12-08")


class Tier(StrEnum):
    """The group that a TCE is sorted into. Clean and flagged TCEs are the likely planets."""

    CLEAN = "clean"
    FLAGGED = "flagged"
    BINARY = "binary"
    OTHER = "other"
    UNSCORED = "unscored"


def with_tiers(catalogue: pa.Table) -> pa.Table:
    """Fill `rank`, `tier`, `new_candidate` and `follow_up_rank`, in a catalogue that is in order of score."""
    scored = ~np.isnan(numbers(catalogue, "p_planet"))
    planet = scored & is_any(catalogue, "predicted_class", Label.PLANET)
    flagged, looks_binary = np.zeros((2, len(catalogue)), bool)
    for rule in FLAG_RULES:
        failed = is_any(catalogue, rule.column, FlagOutcome.FAIL)
        flagged |= failed & rule.lowers_tier
        looks_binary |= failed & rule.points_to_binary
    binary = is_any(catalogue, "predicted_class", Label.BINARY, Label.BACKGROUND_BINARY)
    binary |= looks_binary & ~is_any(catalogue, "predicted_class", Label.NOISE)
    tiers = np.select(
        [~scored, planet & flagged, planet, binary], [Tier.UNSCORED, Tier.FLAGGED, Tier.CLEAN, Tier.BINARY], Tier.OTHER
    )
    unlisted = planet & is_unlisted(catalogue)
    unchecked = (planet & is_any(catalogue, "known_state", KnownState.NOT_CHECKED)) | (
        unlisted & is_past_list(catalogue)
    )
    # A star of unknown magnitude may be too faint for anyone.
    order = np.lexsort((_follow_up_cost(catalogue), np.isnan(numbers(catalogue, "tess_mag")), flagged, ~planet))
    columns = {
        "rank": pa.array(np.cumsum(scored), mask=~scored),
        "tier": tiers.tolist(),
        "new_candidate": pa.array(unlisted, mask=unchecked),
        "follow_up_rank": pa.array(np.argsort(order) + 1, mask=~planet),
    }
    return filled(catalogue, columns)


def is_unlisted(catalogue: pa.Table) -> BoolArray:
    """Whether each row was checked against the lists, and nothing in them explains it."""
    unexplained: BoolArray = np.asarray(catalogue["known_explained_by"].is_null(), bool)
    return unexplained & is_any(catalogue, "known_state", KnownState.NO_MATCH, KnownState.OTHER_SIGNAL)


def is_past_list(catalogue: pa.Table) -> BoolArray:
    """Whether each row's data end after the date of its TOI list, which therefore cannot hold what they showed."""
    ends_btjd = {sector: sector_dates_btjd(sector)[1] for sector in set(catalogue["last_sector"].to_pylist()) if sector}
    end_btjd = np.array([ends_btjd.get(sector, np.nan) for sector in catalogue["last_sector"].to_pylist()], float)
    end_btjd = np.where(np.isnan(end_btjd), numbers(catalogue, "epoch_btjd"), end_btjd)
    listed_on = np.array(catalogue["known_checked_date"].to_pylist(), "datetime64[D]")
    is_past: BoolArray = (listed_on - BTJD_ZERO_DATE) / np.timedelta64(1, "D") < end_btjd
    return is_past


def _follow_up_cost(catalogue: pa.Table) -> FloatArray:
    """How hard each TCE is to follow up: log10 of photon noise, times radius, times equilibrium temperature."""

    def positive(name: str, typical: float) -> FloatArray:
        values = numbers(catalogue, name)
        return np.where(values > 0, values, typical)

    cost: FloatArray = (
        0.2 * np.nan_to_num(numbers(catalogue, "tess_mag"))
        + np.log10(positive("planet_radius_rearth", TYPICAL_RADIUS_REARTH))
        + 0.25 * np.log10(positive("insolation_earth", TYPICAL_INSOLATION_EARTH))
    )
    return cost
