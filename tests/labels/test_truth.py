from dataclasses import astuple, replace

import numpy as np
import pytest

from tessvet.core.ephemeris import Ephemeris
from tessvet.core.orbits import Binary, Planet
from tessvet.errors import InputError
from tessvet.labels.truth import label_from_truth
from tessvet.spoc.truth import read_truth, write_truth

# As in TSOP-301, the epochs lie some 300 days before the data.
PLANET = Planet(1, 4.0, 1002.0, 0.1, 11, 0.3, 9, 3.0, 10_000, 500, 1, 1, 5772, 4.4, 0)
BINARY = Binary(1, 5.0, 1001.0, 0.5, 20, 0.3, 1e5, 1e4, 100, 1, 0.5, 5772, 4.4)
BACKGROUND = replace(BINARY, magnitude_offset=4.0, ra_deg=10.0, dec_deg=-20.0)
TWINS = replace(BINARY, eccentricity=0.0, secondary_radius_rsun=1.0)
PRIMARY, SECONDARY = BINARY.eclipses()


def label(tce, *bodies):
    return label_from_truth(tce, bodies, 1325.3, 1353.0)


@pytest.mark.parametrize(
    ("tce", "bodies", "coarse", "fine"),
    [
        (Ephemeris(4, 1326, 0.125), [BACKGROUND, PLANET], "planet", "planet"),
        (PRIMARY, [PLANET, BACKGROUND], "background_binary", "background_binary"),
        (Ephemeris(8, 1330, 0.125), [PLANET], "planet", "planet_at_2p"),
        (Ephemeris(12, 1326, 0.125), [PLANET], "planet", "planet_at_3p"),
        (Ephemeris(4, 1328, 0.125), [PLANET], "noise", "planet_occultation"),
        (Ephemeris(4, 1326.06, 0.125), [PLANET], "noise", "planet_near_miss"),
        (Ephemeris(11, 1342, 0.125), [replace(PLANET, period_days=170)], "noise", "planet_single_transit"),
        (Ephemeris(3.3, 1327, 0.125), [PLANET], "noise", "noise"),
        (Ephemeris(4, 1326, 0.125), [], "noise", "noise"),
        (SECONDARY, [BINARY], "binary", "binary_secondary"),
        (BINARY.with_other_convention().eclipses()[1], [BINARY], "binary", "binary_secondary"),
        (replace(PRIMARY, epoch_btjd=1003.5), [BINARY], "noise", "binary_near_miss"),
        (replace(SECONDARY, period_days=10), [BINARY], "binary", "binary_secondary_at_2p"),
        (replace(TWINS.eclipses()[0], period_days=2.5), [TWINS], "binary", "binary_at_p_over_2"),
    ],
)
def test_labels(tce, bodies, coarse, fine):
    found = label(tce, *bodies)
    assert (found.label, found.fine_label) == (coarse, fine)
    assert (found.near_miss_of is not None) == fine.endswith(("near_miss", "single_transit"))


@pytest.mark.parametrize(("shift_durations", "expected"), [(0.0, "planet"), (0.2, "planet"), (0.3, "noise")])
def test_the_threshold_is_an_overlap_of_three_quarters(shift_durations, expected):
    found = label(Ephemeris(4, 1326 + shift_durations * 0.125, 0.125), PLANET)
    assert (found.label, found.match_score) == (expected, pytest.approx(1 - shift_durations, abs=0.02))


def test_truth_tables_read_back():
    bodies = [(7, PLANET), (8, BINARY), (7, BACKGROUND)]
    read = [entry for name, data in write_truth(bodies, [7, 8, 9]).items() for entry in read_truth(data, name)]
    np.testing.assert_equal([(star, astuple(body)) for star, body in read], [(s, astuple(b)) for s, b in bodies])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"Data Lines: 1", b"Data Lines: 2", "is cut off: it has 1 of its 2 rows"),
        (b" 4.4\n", b"\n", "line 3: it has 13 columns, not 14"),
        (b" 0.3 ", b" 1.3 ", "line 3: no such orbit"),
    ],
)
def test_a_fault_in_a_truth_table_is_named(old, new, cause):
    name = "tsop301_eb_data.txt"
    with pytest.raises(InputError, match=cause):
        read_truth(write_truth([(8, BINARY)], [8])[name].replace(old, new), name)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("table", "row_count", "kind"),
    [("planet", 6696, "planet"), ("eb", 900, "binary"), ("backeb", 871, "background_binary")],
)
def test_the_real_tsop301_signals_label_themselves(real_data, table, row_count, kind):
    path = real_data / "tsop301-truth" / f"tsop301_{table}_data.txt"
    bodies = [body for _, body in read_truth(path.read_bytes(), path.name)]
    assert len(bodies) == row_count
    short = [body for body in bodies[:: row_count // 400] if body.period_days < 13]
    dips = [(body, body.transit if kind == "planet" else body.eclipses()[0]) for body in short]
    seen = [(body, dip.near(1335)) for body, dip in dips if dip.duration_days > 0]
    assert len(seen) > 50
    assert {label(dip, body).fine_label for body, dip in seen} == {kind}
