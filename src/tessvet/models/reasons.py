"""The inputs that most moved a score, in words."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tessvet.core.arrays import FloatArray
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.views.recipe import COMPACT_SCALAR_GROUPS
from tessvet.views.table_features import GROUP_OF_FEATURE

REASONS_A_SIDE = 2
# A side's second reason is given only if it moved the score by this share of the strongest of all.
MIN_SHARE_OF_STRONGEST = 0.3

# The flux views are copies of one dip, and their separate gradients largely cancel, so they share a group.
_FOLDED_FLUX = "folded light curve"
_VIEW_GROUPS = {
    "global_centroid": "centroid shift",
    "local_centroid": "centroid shift",
    "global_trend": "variation along the orbit",
    "local_secondary": "secondary eclipse",
    "local_opposite": "secondary eclipse",
}
_SCALAR_GROUPS = {name: group for group, names in COMPACT_SCALAR_GROUPS.items() for name in names}
FEATURE_GROUPS = tuple(
    dict.fromkeys([*GROUP_OF_FEATURE.values(), *COMPACT_SCALAR_GROUPS, *_VIEW_GROUPS.values(), _FOLDED_FLUX])
)
# The catalogue's measurements that go with each group: a column and how it is written.
_PERIOD, _DEPTH = ("period_days", "{:.4g} d"), ("depth_ppm", "{:,.0f} ppm")
_RADIUS, _TRANSITS = ("planet_radius_rearth", "{:.1f} Earths"), ("transit_count", "{:.0f} transits")
_STAR = (("star_radius_rsun", "star of {:.2f} Suns"), ("teff_k", "{:.0f} K"))
_OFFSET = (("centroid_offset_arcsec", "{:.1f} arcsec"), ("centroid_offset_sigma", "{:.1f} sigma"))
_MES, _SNR = ("mes", "MES {:.1f}"), ("snr", "S/N {:.1f}")
_AGREEMENT = (_TRANSITS, ("ses", "strongest {:.1f} sigma"), _MES)
_VALUES = {
    "period": (_PERIOD,),
    "period and number of transits": (_PERIOD, _TRANSITS),
    "transit duration": (("duration_hours", "{:.2f} h"),),
    "depth": (_DEPTH,),
    "planet radius": (_RADIUS,),
    "planet radius and host star": (_RADIUS, *_STAR),
    "host star": _STAR,
    "transit shape": (("impact", "impact {:.2f}"), ("ingress_hours", "ingress {:.2f} h")),
    "signal strength": (_MES,),
    "quality of the transit fit": (_SNR, _MES),
    "agreement between transits": _AGREEMENT,
    "consistency of the transits": _AGREEMENT,
    "noise and variability": (("bootstrap_fap", "false-alarm probability {:.1g}"),),
    "odd/even depths": (("odd_even_sigma", "{:.1f} sigma apart"),),
    "secondary eclipse": (("secondary_mes", "MES {:.1f}"), ("secondary_phase", "phase {:.2f}")),
    "centroid offset": _OFFSET,
    "centroid shift": (("shift_arcsec", "{:.1f} arcsec"), ("shift_sigma", "{:.1f} sigma")),
    "light from outside the aperture": (("ghost_core", "core {:.1f}"), ("ghost_halo", "halo {:.1f}")),
    "other signals on the star": (("tce_number", "this is TCE {:.0f}"),),
    _FOLDED_FLUX: (_DEPTH, _SNR),
}
_REASON = re.compile(r"(.*) (?:un)?like a planet's")


def network_groups(settings: NetworkSettings) -> list[str]:
    """The feature group of each column of `predict`'s moves."""
    views = [_VIEW_GROUPS.get(name, _FOLDED_FLUX) for name in (*settings.global_views, *settings.local_views)]
    return views + [_SCALAR_GROUPS[name] for name in settings.scalars]


def group_matrix(of_inputs: Sequence[str], groups: Sequence[str] = FEATURE_GROUPS) -> FloatArray:
    """A matrix that sums inputs by feature group: (inputs, groups), with a 1 at the group given for each input."""
    return np.eye(len(groups))[[groups.index(group) for group in of_inputs]]


def in_words(moves: FloatArray) -> list[str | None]:
    """Put each row's strongest moves for and against into words, strongest first.

    `moves` is (rows, len(FEATURE_GROUPS)). An example is "depth unlike a planet's; centroid shift like a planet's".
    """
    order = np.argsort(moves, axis=1, kind="stable")
    against, in_favour = order[:, :REASONS_A_SIDE], order[:, ::-1][:, :REASONS_A_SIDE]
    chosen, signs = np.hstack([against, in_favour]), np.repeat([-1, 1], REASONS_A_SIDE)
    sizes = signs * np.take_along_axis(moves, chosen, 1)
    is_first = np.arange(len(signs)) % REASONS_A_SIDE == 0
    phrases = np.array([[f"{group} unlike a planet's", f"{group} like a planet's"] for group in FEATURE_GROUPS], object)
    words = phrases[chosen, (signs > 0).astype(int)]
    words[(sizes <= 0) | (~is_first & (sizes < MIN_SHARE_OF_STRONGEST * sizes.max(axis=1, keepdims=True)))] = ""
    words = np.take_along_axis(words, np.argsort(-sizes, axis=1, kind="stable"), 1)
    return ["; ".join(filter(None, row)) or None for row in words.tolist()]


def with_values(scores: pa.Table, views: pa.Table) -> pa.Table:
    """Add each row's measurements to its `score_reasons`, as in "depth unlike a planet's (25,000 ppm)"."""
    needed = {name for values in _VALUES.values() for name, _ in values}
    columns = {name: views[name].to_pylist() for name in needed.intersection(views.column_names)}
    if "centroid_source" in views.column_names:
        # The network saw the light curve's centroids, so an offset from difference images is not its reason.
        is_own = pc.not_equal(views["centroid_source"], "difference_image")
        for unit in ("arcsec", "sigma"):
            columns[f"shift_{unit}"] = pc.if_else(is_own, views[f"centroid_offset_{unit}"], None).to_pylist()

    @cache
    def values_of(reason: str) -> list[tuple[list[float | None], str]]:
        group = match[1] if (match := _REASON.fullmatch(reason)) else ""
        return [(columns[name], text) for name, text in _VALUES.get(group, ()) if name in columns]

    def valued(reason: str, row: int) -> str:
        known = [text.format(x) for values, text in values_of(reason) if (x := values[row]) is not None and x == x]
        return f"{reason} ({', '.join(known)})" if known else reason

    texts = [
        reasons and "; ".join(valued(reason, row) for reason in reasons.split("; "))
        for row, reasons in enumerate(scores["score_reasons"].to_pylist())
    ]
    index = scores.schema.get_field_index("score_reasons")
    return scores.set_column(index, scores.schema.field(index), pa.array(texts, pa.string()))
