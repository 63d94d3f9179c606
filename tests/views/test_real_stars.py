"""Well-known planets that are hard to measure, scored by the bundled model."""

import pytest

import tessvet

pytestmark = pytest.mark.real_data


@pytest.fixture
def classify(real_data, tmp_path):
    def run(tic_id, *signals):
        lines = [",".join(map(str, (tic_id, *signal))) for signal in signals]
        (candidates := tmp_path / "signals.csv").write_text("\n".join(["tic_id,period,epoch,duration_hours", *lines]))
        files = [*real_data.glob(f"lc/*{tic_id}*"), *real_data.glob(f"saved/TIC{tic_id}*")]
        rows = tessvet.classify(*files, candidates=candidates).to_pandas().sort_values("tce_number")
        assert (rows.predicted_class == "planet").all()
        return rows

    return run


def test_the_five_planets_of_toi_178(classify):
    rows = classify(
        251848941,
        *((6.5578513, 2460196.437088, 2.08), (20.708504, 2458354.55219, 2.24), (9.961635, 2458362.954199, 2.46)),
        *((3.238425, 2458356.107512, 1.99), (15.232184, 2458364.914977, 2.53)),
    )
    assert (rows.siblings_removed == 4).all() and rows.secondary_mes.max() < 4.5


def test_the_siblings_of_hd_191939_are_no_secondaries(classify):
    rows = classify(269701147, (8.8803281, 2460651.26694, 2.71), (28.580474, 2460612.35145, 4.51))
    assert rows.secondary_mes.max() < 4


def test_hip_67522_b_under_fast_rotation(classify):
    assert classify(166527623, (6.9593972, 2460044.634922, 4.855)).depth_ppm[0] == pytest.approx(4500, rel=0.1)


def test_kelt_9_b_keeps_its_occultation(classify):
    rows = classify(16740101, (1.48109029, 2458683.457596, 4.16))
    assert rows.secondary_depth_ppm[0] == pytest.approx(640, rel=0.08)


def test_kelt_1_b_does_not_depend_on_the_given_duration(classify):
    first, second = (classify(432549364, (1.2174936, 2460610.036941, hours)).iloc[0] for hours in (2.57, 2.8))
    assert first.p_planet == pytest.approx(second.p_planet, abs=0.03)
    assert first.secondary_depth_ppm == pytest.approx(second.secondary_depth_ppm, abs=10)


def test_hip_65_a_b_grazes(classify):
    row = classify(201248411, (0.980972, 2460205.646862, 0.54)).iloc[0]
    assert row.grazing_probability > 0.9 and row.impact_err > 0.1
    assert row.planet_radius_max_rearth > 2 * row.planet_radius_rearth


def test_au_mic_b_is_found_from_an_ephemeris_that_misses(classify):
    row = classify(441420236, (8.4536777, 2459041.281746, 3.57)).iloc[0]
    assert row.fit_period_days == pytest.approx(8.463, abs=0.005)
    assert row.ephemeris_shift_hours == pytest.approx(-18.6, abs=0.3)
