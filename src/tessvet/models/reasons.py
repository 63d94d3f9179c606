"""The inputs that most moved a score, in words."""

from collections.abc import Sequence

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.models.table.model import TOPICS as TABLE_TOPICS
from tessvet.views.recipe import COMPACT_SCALAR_TOPICS

MAX_REASONS = 3
# A third reason is given only if it moved the score by this share of the first.
MIN_SHARE_OF_STRONGEST = 0.3

# The flux views are copies of one dip, and their separate gradients largely cancel, so they share a topic.
_FOLDED_FLUX = "folded light curve"
_VIEW_TOPICS = {
    "global_centroid": "centroid shift",
    "local_centroid": "centroid shift",
    "global_trend": "variation along the orbit",
    "local_secondary": "secondary eclipse",
    "local_opposite": "secondary eclipse",
}
_SCALAR_TOPICS = {name: topic for topic, names in COMPACT_SCALAR_TOPICS.items() for name in names}
TOPICS = tuple(dict.fromkeys([*TABLE_TOPICS, *COMPACT_SCALAR_TOPICS, *_VIEW_TOPICS.values(), _FOLDED_FLUX]))


def network_topics(settings: NetworkSettings) -> list[str]:
    """The topic of each column of `predict`'s moves."""
    views = [_VIEW_TOPICS.get(name, _FOLDED_FLUX) for name in (*settings.global_views, *settings.local_views)]
    return views + [_SCALAR_TOPICS[name] for name in settings.scalars]


def topic_matrix(topics: Sequence[str]) -> FloatArray:
    """(len(topics), len(TOPICS)): sums moves into the shared topics."""
    return np.eye(len(TOPICS))[[TOPICS.index(topic) for topic in topics]]


def in_words(moves: FloatArray) -> list[str | None]:
    """For each row of (rows, len(TOPICS)), such as "depth unlike a planet's; centroid shift like a planet's"."""
    strongest = np.argsort(-np.abs(moves), axis=1, kind="stable")[:, :MAX_REASONS]
    sizes = np.take_along_axis(moves, strongest, 1)
    phrases = np.array([[f"{topic} unlike a planet's", f"{topic} like a planet's"] for topic in TOPICS], object)
    words = phrases[strongest, (sizes > 0).astype(int)]
    words[sizes == 0] = ""
    words[np.abs(sizes[:, -1]) < MIN_SHARE_OF_STRONGEST * np.abs(sizes[:, 0]), -1] = ""
    return ["; ".join(filter(None, row)) or None for row in words.tolist()]
