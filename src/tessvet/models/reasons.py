"""The inputs that most moved a score, in words."""

from collections.abc import Sequence

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.views.recipe import COMPACT_SCALAR_GROUPS
from tessvet.views.table_features import GROUP_OF_FEATURE

MAX_REASONS = 3
# A third reason is given only if it moved the score by this share of the first.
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


def network_groups(settings: NetworkSettings) -> list[str]:
    """The feature group of each column of `predict`'s moves."""
    views = [_VIEW_GROUPS.get(name, _FOLDED_FLUX) for name in (*settings.global_views, *settings.local_views)]
    return views + [_SCALAR_GROUPS[name] for name in settings.scalars]


def group_matrix(of_inputs: Sequence[str], groups: Sequence[str] = FEATURE_GROUPS) -> FloatArray:
    """A matrix that sums inputs by feature group: (inputs, groups), with a 1 at the group given for each input."""
    return np.eye(len(groups))[[groups.index(group) for group in of_inputs]]


def in_words(moves: FloatArray) -> list[str | None]:
    """Put each row's strongest moves into words, as in "depth unlike a planet's; centroid shift like a planet's".

    `moves` is (rows, len(FEATURE_GROUPS)).
    """
    strongest = np.argsort(-np.abs(moves), axis=1, kind="stable")[:, :MAX_REASONS]
    sizes = np.take_along_axis(moves, strongest, 1)
    phrases = np.array([[f"{group} unlike a planet's", f"{group} like a planet's"] for group in FEATURE_GROUPS], object)
    words = phrases[strongest, (sizes > 0).astype(int)]
    words[sizes == 0] = ""
    words[np.abs(sizes[:, -1]) < MIN_SHARE_OF_STRONGEST * np.abs(sizes[:, 0]), -1] = ""
    return ["; ".join(filter(None, row)) or None for row in words.tolist()]
