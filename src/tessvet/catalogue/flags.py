"""Each TCE's flags, tier and ranks."""

import numpy as np
import pyarrow as pa

from tessvet.catalogue import flag_rules as rules
from tessvet.catalogue.columns import filled, numbers
from tessvet.catalogue.ephemeris_matches import find_ephemeris_matches
from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.constants import SPACECRAFT_ORBIT_DAYS
from tessvet.labels.known import NO_MATCH, NOT_CHECKED, OTHER_SIGNAL

# Stand-ins for a missing value when ranking for follow-up: those of an ordinary hot Jupiter.
TYPICAL_TESS_MAG, TYPICAL_RADIUS_REARTH, TYPICAL_INSOLATION_EARTH = 11.0, 10.0, 300.0


def with_flags(catalogue: pa.Table) -> pa.Table:
    """Fill the `flag_*` columns, `flags` and `related_tces`."""
    matches = find_ephemeris_matches(catalogue)
    failed = {**_own_flags(catalogue), "same_period": matches.same_period, "other_star": matches.other_star}
    outcomes = pa.array([rules.PASS, rules.FAIL, rules.NOT_MEASURED])
    columns = {f"flag_{name}": outcomes.take(np.nan_to_num(f, nan=2).astype(int)) for name, f in failed.items()}
    names: list[list[str]] = [[] for _ in range(len(catalogue))]
    for rule in rules.FLAG_RULES:
        for row in np.flatnonzero(failed[rule.name] == 1):
            names[row].append(rule.name)
    joined = ["; ".join(row) or None for row in names]
    return filled(catalogue, {**columns, "flags": joined, "related_tces": matches.tce_ids})


def with_tiers(catalogue: pa.Table) -> pa.Table:
    """Fill `rank`, `tier`, `new_candidate` and `follow_up_rank`, in a catalogue that is in order of score."""

    def is_any(name: str, *values: str) -> BoolArray:
        return np.array([value in values for value in catalogue[name].to_pylist()], bool)

    scored = ~np.isnan(numbers(catalogue, "p_planet"))
    planet = scored & is_any("predicted_class", "planet")
    flagged = catalogue["flags"].is_valid().to_numpy()
    binary = is_any("predicted_class", "binary", "background_binary")
    for rule in rules.FLAG_RULES:
        if rule.points_to_binary:
            binary |= is_any(f"flag_{rule.name}", rules.FAIL) & ~is_any("predicted_class", "noise")
    tiers = np.select([~scored, planet & flagged, planet, binary], ["unscored", "flagged", "clean", "binary"], "other")
    new = planet & is_any("known_state", NO_MATCH, OTHER_SIGNAL) & catalogue["known_explained_by"].is_null().to_numpy()
    order = np.lexsort((_follow_up_cost(catalogue), flagged, ~planet))
    columns = {
        "rank": pa.array(np.cumsum(scored), mask=~scored),
        "tier": tiers.tolist(),
        "new_candidate": pa.array(new, mask=planet & is_any("known_state", NOT_CHECKED)),
        "follow_up_rank": pa.array(np.argsort(order) + 1, mask=~planet),
    }
    return filled(catalogue, columns)


def _own_flags(catalogue: pa.Table) -> dict[str, FloatArray]:
    """1 for fail, 0 for pass and NaN for not measured."""

    def value(name: str) -> FloatArray:
        return numbers(catalogue, name)

    def over(values: FloatArray, limit: float) -> FloatArray:
        return np.where(np.isnan(values), np.nan, values > limit)

    planetary = (value("secondary_albedo") < rules.PLANET_ALBEDO_LIMIT) & (
        value("secondary_depth_ppm") < rules.PLANET_SECONDARY_DEPTH_SHARE * value("depth_ppm")
    )
    from_orbit_days = np.abs(value("period_days") - SPACECRAFT_ORBIT_DAYS)
    star_sources = catalogue["star_source"].to_pylist()
    # The radius from a failed fit looks like a measurement, and is not one.
    radius_rearth = np.where(value("fit_converged") == 0, np.nan, value("planet_radius_rearth"))
    return {
        "odd_even": over(value("odd_even_sigma"), rules.SIGMA_LIMIT),
        "secondary": over(value("secondary_mes"), rules.SECONDARY_MES_LIMIT) * ~planetary,
        "too_large": over(radius_rearth, rules.RADIUS_LIMIT_REARTH),
        "off_target": over(value("centroid_offset_sigma"), rules.SIGMA_LIMIT),
        "ghost": over(value("ghost_halo") - value("ghost_core"), 0),
        "momentum_dumps": over(value("momentum_dump_fraction"), rules.MOMENTUM_DUMP_SHARE),
        "spacecraft_orbit": 1 - over(from_orbit_days, rules.SPACECRAFT_ORBIT_TOLERANCE_DAYS),
        "few_transits": 1 - over(value("transit_count"), 2),
        "fit_failed": 1 - value("fit_converged"),
        "solar_radius": np.array([source == "solar" if source else np.nan for source in star_sources], float),
    }


def _follow_up_cost(catalogue: pa.Table) -> FloatArray:
    """Lower is better: log10 of photon noise, times radius, times equilibrium temperature."""

    def positive(name: str, typical: float) -> FloatArray:
        values = numbers(catalogue, name)
        return np.where(values > 0, values, typical)

    cost: FloatArray = (
        0.2 * positive("tess_mag", TYPICAL_TESS_MAG)
        + np.log10(positive("planet_radius_rearth", TYPICAL_RADIUS_REARTH))
        + 0.25 * np.log10(positive("insolation_earth", TYPICAL_INSOLATION_EARTH))
    )
    return cost
