"""The table model's inputs, from tables written as MAST writes them."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.models.table.features import table_features
from tessvet.spoc.tce_table import read_tce_table
from tessvet.views.table_features import FEATURE_NAMES, FEATURE_NEEDS, Needs

# A Jupiter that crosses the middle of a Sun every 8 days.
JUPITER = """tce_plnt_num=1 tce_ntoi=1 tce_period=8 tce_time0bt=1327 tce_duration=4 tce_ingress=0.36 tce_depth=10000
    tce_ror=0.1 tce_dor=16.83 tce_impact=0.01 tce_prad=10.9 tce_eqt=920 tce_full_conv=true tce_num_transits=3
    tce_model_snr=50 tce_model_chisq=1400 tce_model_dof=1700 tce_robstat=48 tce_dof2=200 tce_chisq2=30
    tce_chisqgofdof=170 tce_chisqgof=180 tce_steff=5772 tce_slogg=4.438 tce_sradius=1 tce_steff_prov=TIC8
    tce_slogg_prov=TIC8 tce_sradius_prov=TIC8 tcet_time0bt=1327.001 tcet_duration=4.1 tcet_ingress=0.5 tcet_depth=9500
    wst_robstat=2 wst_depth=400 tce_ws_mesmedian=0.01 tce_ws_mesmad=0.6 tce_ws_maxmes=2.4 tce_ws_minmes=-2.5
    tce_ws_maxmesd=-2 tce_max_sngle_ev=27 tce_max_mult_ev=45 tce_bin_oedp_stat=4 tce_albedo=9 tce_albedo_err=5
    tce_ptemp=2500 tce_ptemp_err=300 tce_albedo_stat=1.6 tce_ptemp_stat=5 boot_fap=1e-125 boot_mesthresh=7
    boot_mesmean=0.1 boot_messtd=1 tce_cap_stat=30 tce_hap_stat=10 tce_dicco_mra=3 tce_dicco_mdec=1e-9
    tce_dicco_msky=3 tce_ditco_mra=3 tce_ditco_mdec=4 tce_ditco_msky=5"""
OFFSETS = [f"tce_{origin}_m{axis}" for origin in ("dicco", "ditco") for axis in ("ra", "dec", "sky")]
ROW = {"ticid": 7} | dict(pair.split("=") for pair in JUPITER.split()) | {f"{name}_err": 2.6 for name in OFFSETS}
NUMERIC = [name for name in ROW if name not in ("ticid", "tce_plnt_num", "tce_full_conv") and "_prov" not in name]


def table_of(rows, run="s0001-s0001"):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(ROW | rows[0]))
    writer.writeheader()
    writer.writerows(ROW | row for row in rows)
    return read_tce_table(text.getvalue().encode(), f"tess2018206190142-{run}_dvr-tcestats.csv")


def named(rows):
    return dict(zip(FEATURE_NAMES, table_features(table_of(rows)).T, strict=True))


def needing(need):
    return [name for name in FEATURE_NAMES if FEATURE_NEEDS[name] & need]


def quiet_run(stars=300, span_days=27):
    random = np.random.default_rng(0)
    periods = np.exp(random.uniform(np.log(0.5), np.log(span_days / 2), stars))
    # Sixty-fourths of a day stay exact when the run is moved in time.
    epochs = 1325 + np.round(64 * periods * random.random(stars)) / 64
    return [
        {"ticid": 100 + star, "tce_period": period, "tce_time0bt": epoch, "tce_num_transits": span_days // period}
        for star, (period, epoch) in enumerate(zip(periods, epochs, strict=True))
    ]


def test_a_jupiter_has_the_values_worked_out_by_hand():
    expected = {
        "duration_over_expected": 1.0,
        "orbit_over_expected": 1.0,
        "transit_density_suns": 1.0,
        "star_mass_suns": 1.0,
        "depth_radius_earths": 10.91,
        "equilibrium_kelvin": 995,
        "secondary_phase": 0.25,
        "secondary_depth_ratio": 0.04,
        "odd_even_sigma": 2.0,
        "false_alarm_exponent": 125,
        "offset_error_arcsec": 0.714,
        "crowding_arcsec": 4.0,
        "ghost_halo_share": 0.25,
    }
    features = named([{}])
    assert {name: features[name][0] for name in expected} == pytest.approx(expected, rel=2e-3)


def test_every_named_feature_is_computed():
    siblings = [{"tce_plnt_num": n + 1, "tce_ntoi": 3, "tce_period": period} for n, period in enumerate((8, 8, 3.3))]
    assert [name for name, values in named(siblings + quiet_run()).items() if np.isnan(values[0])] == []


@pytest.mark.parametrize(
    ("cells", "missing"),
    [
        (
            {"tce_full_conv": "false", "tce_model_snr": -1, "tce_model_chisq": -1, "tce_model_dof": -1},
            "impact grazing orbit_over_expected snr snr_over_mes fit_reduced_chi_square",
        ),
        (
            dict.fromkeys(OFFSETS, 0) | {f"{name}_err": -1 for name in OFFSETS},
            "offset_arcsec offset_sigma offset_error_arcsec least_offset_arcsec crowding_arcsec",
        ),
        ({"boot_fap": -1, "boot_mesthresh": -1, "boot_messtd": -1}, "false_alarm_exponent bootstrap_mean"),
        ({"tce_bin_oedp_stat": 0, "tce_cap_stat": 0, "tce_hap_stat": 0}, "odd_even_sigma ghost_core_minus_halo"),
        ({"tce_albedo": 0, "tce_albedo_err": -1, "tce_albedo_stat": 0}, "albedo albedo_sigma"),
        ({"tce_ws_maxmes": 0, "tce_ws_mesmad": -1}, "secondary_mes secondary_phase phase_mes_scatter"),
        ({"tce_sradius_prov": "Solar", "tce_steff_prov": "Solar"}, "star_radius_suns star_teff_kelvin"),
    ],
)
def test_a_test_that_did_not_run_is_missing_and_not_passed(cells, missing):
    features = named([cells, {"ticid": 8}])
    assert [name for name in missing.split() if np.isnan(features[name]).tolist() != [True, False]] == []


def test_a_false_alarm_probability_of_zero_is_the_strongest():
    assert named([{"boot_fap": 0}])["false_alarm_exponent"][0] == 300


def test_error_columns_that_hold_one_value_a_table_are_not_inputs():
    fitted = "period time0bt ror dor incl impact duration ingress depth prad sma eqt insol"
    first, second = ({f"tce_{name}_err": value for name in fitted.split()} for value in (124.987, -1))
    np.testing.assert_array_equal(table_features(table_of([first])), table_features(table_of([second])))


def test_tic_numbers_sector_and_date_are_not_inputs():
    rows = quiet_run()
    moved = [row | {"ticid": 10**9 - 7 * row["ticid"], "tce_time0bt": row["tce_time0bt"] + 2048} for row in rows]
    first, second = ([row | {"tcet_time0bt": row["tce_time0bt"]} for row in run] for run in (rows, moved))
    np.testing.assert_array_equal(table_features(table_of(first)), table_features(table_of(second, "s0077-s0077")))


def test_the_order_of_the_rows_does_not_matter():
    # More TCEs share one period than are compared, so that the sample among them is tested too.
    crowd = [{"ticid": 1000 + n // 2, "tce_plnt_num": n % 2 + 1, "tce_time0bt": 1327 + n / 99} for n in range(200)]
    rows = quiet_run() + crowd
    order = np.random.default_rng(1).permutation(len(rows))
    shuffled = table_features(table_of([rows[index] for index in order]))
    np.testing.assert_array_equal(shuffled, table_features(table_of(rows))[order])


def test_a_few_stars_lack_the_run_s_features_and_keep_the_others():
    whole, part = named(quiet_run()), named(quiet_run()[:20])
    for name in FEATURE_NAMES:
        if name in needing(Needs.WHOLE_RUN):
            assert np.isnan(part[name]).all()
            assert np.isfinite(whole[name]).all()
        else:
            np.testing.assert_array_equal(part[name], whole[name][:20])


def test_a_table_cut_to_first_tces_lacks_what_the_other_rows_would_tell():
    features = named([row | {"tce_ntoi": 2} for row in quiet_run()])
    assert np.isnan([features[name] for name in needing(Needs.WHOLE_RUN | Needs.WHOLE_STAR)]).all()


def test_a_secondary_eclipse_is_told_from_a_second_planet():
    second = {"tce_plnt_num": 2, "tce_ntoi": 2}
    features = named(
        [
            {"tce_ntoi": 2},
            {"ticid": 8, "tce_ntoi": 2},
            second | {"tce_time0bt": 1331, "tce_depth": 2000},
            second | {"ticid": 8, "tce_period": 3.3},
        ]
    )
    assert features["related_siblings"].tolist() == [1, 0, 1, 0]
    assert features["unrelated_siblings"].tolist() == [0, 1, 0, 1]
    np.testing.assert_allclose(features["twin_phase"], [0.5, np.nan, 0.5, np.nan])
    np.testing.assert_allclose(features["twin_depth_ratio"], [0.2, np.nan, 5, np.nan])


def test_an_eclipse_that_leaks_onto_another_star_points_to_its_source():
    same_period = [
        {"ticid": 1, "tce_depth": 500},
        {"ticid": 2, "tce_depth": 200_000, "tce_time0bt": 1335.01},
        {"ticid": 3, "tce_time0bt": 1329},
    ]
    ratios = named(same_period + quiet_run())["shared_ephemeris_depth_ratio"]
    assert ratios[:3] == pytest.approx([400, 1 / 400, 0])


@pytest.mark.parametrize("span_days", [27, 55, 350])
def test_a_glitch_that_many_stars_share_stands_out_in_a_run_of_any_length(span_days):
    glitch = {"tce_period": 0.51 * span_days, "tce_time0bt": 1330, "tce_num_transits": 2}
    features = named([glitch | {"ticid": star} for star in range(1, 41)] + quiet_run(span_days=span_days))
    for name in ("period_excess_narrow", "time_excess_narrow_mean"):
        assert features[name][:40].min() > 10
        assert 0.5 < np.median(features[name][40:]) < 2


SMALL_RUN = table_of(quiet_run(70))


@given(st.dictionaries(st.sampled_from(NUMERIC), st.sampled_from([0, -1, 1e-300, 1e300, -1e300, np.nan]), min_size=1))
def test_a_wild_row_gives_no_infinity_and_leaves_other_rows_own_features(cells):
    columns = {name: values.copy() for name, values in SMALL_RUN.columns.items()}
    for name, value in cells.items():
        columns[name][0] = value
    features = table_features(replace(SMALL_RUN, columns=columns))
    own = ~np.isin(FEATURE_NAMES, needing(Needs.WHOLE_RUN))
    assert not np.isinf(features).any()
    np.testing.assert_array_equal(features[1:, own], table_features(SMALL_RUN)[1:, own])


@pytest.mark.real_data
def test_the_29_column_layout_lacks_just_what_training_blanks_for_it(real_data):
    path = real_data / "tables-2019" / "tess2018206190142-s0001-s0001_dvr-tcestats.csv"
    absent = np.isnan(table_features(read_tce_table(path.read_bytes(), path.name))).all(axis=0)
    assert np.array(FEATURE_NAMES)[absent].tolist() == needing(Needs.CURRENT_LAYOUT)
