"""What a star's other TCEs say about each of its TCEs."""

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.matching import PERIOD_TOLERANCE
from tessvet.spoc.tce_table import TceTable

# The search stops at 10 TCEs a star.
MAX_SIBLINGS = 9
MAX_HARMONIC = 8


def has_all_siblings(table: TceTable) -> BoolArray:
    """Whether the table holds as many TCEs of each row's star as the search found."""
    _, star, counts = np.unique(table.tic_ids, return_inverse=True, return_counts=True)
    return ~(counts[star] < table.columns["tce_ntoi"])


def star_context(table: TceTable, own: dict[str, FloatArray]) -> dict[str, FloatArray]:
    """Features from each row's siblings, given the rows' `own` features. NaN where a sibling's row is missing."""
    siblings = _sibling_rows(table)
    present = siblings >= 0

    def of_siblings(values: FloatArray, among: BoolArray = present) -> FloatArray:
        return np.where(among, values[siblings], np.nan)

    period_days, epoch_btjd = own["period_days"], table.columns["tce_time0bt"]
    period_ratio = of_siblings(period_days) / period_days[:, None]
    multiple = np.maximum(period_ratio, 1 / period_ratio)
    harmonic_miss = np.abs(multiple / np.clip(np.round(multiple), 1, MAX_HARMONIC) - 1)
    related = harmonic_miss < PERIOD_TOLERANCE
    unrelated = present & ~related
    same_period = related & (multiple < 1.5)
    orbits_apart = (of_siblings(epoch_btjd, same_period) - epoch_btjd[:, None]) / period_days[:, None]
    features = {
        "related_siblings": related.sum(axis=1),
        "unrelated_siblings": unrelated.sum(axis=1),
        "sibling_harmonic_miss": _least(harmonic_miss),
        "sibling_nearest_period_ratio": _least(multiple),
        "sibling_shortest_period_days": _least(of_siblings(period_days)),
        "sibling_mes_ratio": _greatest(of_siblings(own["mes"])) / own["mes"],
        "sibling_greatest_radius_earths": _greatest(of_siblings(own["radius_earths"])),
        "sibling_least_snr_over_mes": _least(of_siblings(own["snr_over_mes"])),
        "sibling_greatest_duty_cycle": _greatest(of_siblings(own["duty_cycle"])),
        "sibling_duration_miss": _least(
            np.abs(
                np.log(of_siblings(own["duration_hours"], unrelated) / own["duration_hours"][:, None])
                - np.log(period_ratio) / 3
            )
        ),
        "twin_depth_ratio": _greatest(of_siblings(own["depth_ppm"], related)) / own["depth_ppm"],
        "twin_phase": _greatest(np.abs(orbits_apart - np.round(orbits_apart))),
    }
    complete = has_all_siblings(table)
    return {name: np.where(complete, values, np.nan) for name, values in features.items()}


def _sibling_rows(table: TceTable) -> IntArray:
    """(rows, 2 * MAX_SIBLINGS): the other rows of each row's star, padded with -1."""
    order = np.lexsort((table.tce_numbers, table.tic_ids))
    steps = np.r_[-MAX_SIBLINGS:0, 1 : MAX_SIBLINGS + 1]
    places = np.argsort(order)[:, None] + steps
    rows = order[np.clip(places, 0, len(table) - 1)]
    same_star = (places >= 0) & (places < len(table)) & (table.tic_ids[rows] == table.tic_ids[:, None])
    return np.where(same_star, rows, -1)


def _least(values: FloatArray) -> FloatArray:
    least: FloatArray = np.fmin.reduce(values, axis=1)
    return least


def _greatest(values: FloatArray) -> FloatArray:
    return -_least(-values)
