import pytest

from tests.catalogue.made_up import catalogued, tce, toi_list

SECONDARY = {"secondary_mes": 9.0, "secondary_depth_ppm": 100.0}


def offset(arcsec, err_arcsec, **columns):
    return {"centroid_offset_arcsec": arcsec, "centroid_offset_sigma": arcsec / err_arcsec, **columns}


@pytest.mark.parametrize(
    ("flag", "passes", "fails"),
    [
        ("odd_even", {"odd_even_sigma": 2.9}, {"odd_even_sigma": 3.1}),
        ("secondary", {"secondary_mes": 7.0}, {"secondary_mes": 7.2}),
        ("secondary", {**SECONDARY, "secondary_albedo": 0.3}, {**SECONDARY, "secondary_albedo": 4.0}),
        ("secondary", {"secondary_mes": 2.0}, {**SECONDARY, "secondary_albedo": 0.3, "secondary_depth_ppm": 900.0}),
        ("too_large", {"planet_radius_rearth": 19.0}, {"planet_radius_rearth": 21.0}),
        ("odd_even", {"odd_even_timing_sigma": 4.9}, {"odd_even_sigma": 1.0, "odd_even_timing_sigma": 5.1}),
        ("off_target", offset(7.0, 2.5), offset(8.0, 2.5)),
        ("grazing", {"grazing_probability": 0.4, "impact": 1.2, "radius_ratio": 0.1}, {"grazing_probability": 0.6}),
        ("grazing", {"impact": 0.8, "radius_ratio": 0.1}, {"impact": 0.95, "radius_ratio": 0.1}),
        ("other_period", {"fit_period_days": 3.0}, {"suggested_period_days": 8.2}),
        ("ambiguous_period", {"allowed_periods_days": "3.0"}, {"allowed_periods_days": "8.2 4.1"}),
        ("ghost", {"ghost_core": 9.0, "ghost_halo": 3.0}, {"ghost_core": 3.0, "ghost_halo": 9.0}),
        ("momentum_dumps", {"momentum_dump_fraction": 0.5}, {"momentum_dump_fraction": 1.0}),
        ("few_transits", {"transit_count": 3}, {"transit_count": 2}),
        ("fit_failed", {"fit_converged": True}, {"fit_converged": False}),
        ("solar_radius", {"star_source": "table"}, {"star_source": "solar"}),
    ],
)
def test_each_flag_passes_fails_or_is_not_measured(flag, passes, fails):
    rows, _ = catalogued(tce(1, **passes), tce(2, period_days=4.1, **fails), tce(3, period_days=5.3))
    outcomes = [(row[f"flag_{flag}"], row["flags"], row["tier"]) for row in rows.values()]
    assert outcomes == [("pass", None, "clean"), ("fail", flag, "flagged"), ("not_measured", None, "clean")]


@pytest.mark.parametrize(
    ("columns", "outcome", "ruled_out_arcsec"),
    [
        (offset(10.0, 5.25), "not_measured", 25.75),
        (offset(21.0, 5.25), "fail", 36.75),
        (offset(0.0, 2.5, centroid_offset_err_arcsec=2.5), "pass", 7.5),
        (offset(2.0, 2.5, centroid_quality=0.0), "not_measured", None),
        (offset(12.5, 2.5, centroid_quality=0.0), "fail", None),
    ],
)
def test_an_offset_that_could_not_have_failed_does_not_pass(columns, outcome, ruled_out_arcsec):
    [row] = catalogued(tce(**columns))[0].values()
    assert (row["flag_off_target"], row["centroid_ruled_out_arcsec"]) == (outcome, pytest.approx(ruled_out_arcsec))


@pytest.mark.parametrize(("largest", "outcome"), [(19.0, "pass"), (40.0, "not_measured")])
def test_a_grazing_body_may_be_larger_than_it_looks(largest, outcome):
    grazing = tce(planet_radius_rearth=12.0, grazing_probability=0.9, planet_radius_max_rearth=largest)
    [row] = catalogued(grazing)[0].values()
    assert row["flag_too_large"] == outcome


def test_timing_variations_are_named_and_leave_a_planet_clean():
    [row] = catalogued(tce(timing_variation_minutes=30.0, period_err_days=1e-7, epoch_err_days=1e-3))[0].values()
    assert (row["flags"], row["tier"]) == ("timing_variations", "clean")
    assert row["timing_error_1yr_minutes"] == pytest.approx(30, abs=0.1)


def test_a_listed_false_positive_is_not_clean(tmp_path):
    [row] = catalogued(tce(), known=toi_list(tmp_path, "1001,101.01,FP,2458326.0,,3.0,,2.4,"))[0].values()
    assert (row["flags"], row["tier"]) == ("listed_false", "flagged")


@pytest.mark.parametrize(("period_days", "outcome"), [(7.4510, "pass"), (7.3830, "fail")])
def test_planets_near_two_to_one_do_not_share_a_period(period_days, outcome):
    short = {"duration_hours": 1.2}
    rows, _ = catalogued(tce(period_days=3.6906, **short), tce(number=2, period_days=period_days, **short))
    assert rows["1001-2-S1"]["flag_same_period"] == outcome


def test_the_radius_of_a_failed_fit_is_not_a_measurement():
    rows, _ = catalogued(tce(planet_radius_rearth=50.0, fit_converged=False, period_days=13.9))
    assert rows["1001-1-S1"]["flags"] == "spacecraft_orbit; fit_failed"


def test_the_later_tce_of_a_pair_is_the_secondary():
    rows, _ = catalogued(tce(), tce(number=2, epoch_btjd=1327.5), tce(number=3, period_days=7.3), tce(7, 2))
    assert [(row["flag_same_period"], row["related_tces"]) for row in rows.values() if row["tic_id"] == 1001] == [
        ("pass", "7-2-S1"),
        ("fail", "1001-1-S1"),
        ("pass", None),
    ]
    assert rows["7-2-S1"]["flag_same_period"] == "not_measured"


def test_the_weaker_of_two_stars_that_dip_together_is_flagged():
    crowd = [tce(2000 + index, period_days=4 + index / 20) for index in range(100)]
    rows, _ = catalogued(tce(1, mes=300.0), tce(2, mes=9.0), tce(3, epoch_btjd=1327.0), tce(4, sector=2), *crowd)
    flags = [rows[name]["flag_other_star"] for name in ("1-1-S1", "2-1-S1", "3-1-S1", "4-1-S2")]
    assert flags == ["pass", "fail", "pass", "not_measured"]
    assert rows["2-1-S1"]["related_tces"] == "1-1-S1"


def test_what_is_known_under_another_period_or_star_is_not_clean_and_new(tmp_path):
    known = toi_list(tmp_path, "1,101.01,CP,2458326.0,,3.0,,2.4,")
    rows, summary = catalogued(tce(1, mes=10.0), tce(1, 2, period_days=9.0), tce(2, mes=11.0), known=known)
    assert (rows["1-2-S1"]["known_explained_by"], rows["1-2-S1"]["new_candidate"]) == ("TOI-101.01", False)
    assert (rows["2-1-S1"]["flags"], rows["2-1-S1"]["related_tces"]) == ("other_star", "1-1-S1")
    assert summary["new_candidates"] == 0


def test_tiers_and_ranks(tmp_path):
    rows, _ = catalogued(
        tce(1, period_days=2.1, p_planet=0.99, odd_even_sigma=5.0, tess_mag=5.0),
        tce(2, period_days=2.3, p_planet=0.9, planet_radius_rearth=12.0),
        tce(3, period_days=3.0, p_planet=0.8, planet_radius_rearth=1.5),
        tce(4, period_days=2.7, p_planet=0.2, predicted_class="not_planet", secondary_mes=30.0),
        tce(5, period_days=2.9, p_planet=0.1),
        tce(6, period_days=3.7, p_planet=None, status="no_data"),
        known=toi_list(tmp_path, "3,101.01,CP,2458326.0,,3.0,,2.4,"),
    )
    assert [(row["rank"], row["tier"], row["follow_up_rank"], row["new_candidate"]) for row in rows.values()] == [
        (1, "flagged", 3, True),
        (2, "clean", 2, True),
        (3, "clean", 1, False),
        (4, "binary", None, False),
        (5, "other", None, False),
        (None, "unscored", None, False),
    ]


def test_without_a_list_nothing_is_called_new():
    rows, summary = catalogued(tce())
    assert rows["1001-1-S1"]["new_candidate"] is None
    assert (summary["new_candidates"], summary["likely_planets_not_checked"]) == (0, 1)
