import numpy as np
import pyarrow as pa

from tessvet.models import reasons


def moves_of(**by_group):
    return np.array([[by_group.get(group.replace(" ", "_"), 0.0) for group in reasons.FEATURE_GROUPS]])


def test_the_strongest_reason_on_each_side_is_given_however_weak():
    moves = moves_of(depth=-3.0, period=-2.0, host_star=-1.5, transit_shape=0.2, signal_strength=0.1)
    assert reasons.in_words(moves) == [
        "depth unlike a planet's; period unlike a planet's; transit shape like a planet's"
    ]
    assert reasons.in_words(moves_of(depth=1.0)) == ["depth like a planet's"]
    assert reasons.in_words(moves_of()) == [None]


def test_reasons_carry_the_values_that_the_row_has():
    words = reasons.in_words(np.repeat(moves_of(depth=-3.0, centroid_shift=1.0), 2, axis=0))
    views = {"depth_ppm": [25_000.0, None], "centroid_source": ["difference_image", "moment"]}
    views |= {"centroid_offset_arcsec": [9.0, 2.0], "centroid_offset_sigma": [3.0, 0.5]}
    assert reasons.with_values(pa.table({"score_reasons": words}), pa.table(views))["score_reasons"].to_pylist() == [
        "depth unlike a planet's (25,000 ppm); centroid shift like a planet's",
        "depth unlike a planet's; centroid shift like a planet's (2.0 arcsec, 0.5 sigma)",
    ]
