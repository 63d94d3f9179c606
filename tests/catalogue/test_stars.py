import pytest

from tests.catalogue.made_up import TOI_HEADER, catalogued, tce

BARE = {"ra_deg": None, "dec_deg": None, "tess_mag": None, "radius_ratio": 0.05}


@pytest.fixture
def known(tmp_path):
    header = f"{TOI_HEADER},RA,Dec,TESS Mag,Stellar Eff Temp (K),Stellar Radius (R_Sun),Stellar log(g) (cm/s^2)"
    (tmp_path / "toi_2026-07-02.csv").write_text(
        f"{header}\n1001,101.01,CP,2458326.0,,3.0,,2.4,,06:00:00,-10:30:00,12.5,3800,0.5,4.739\n"
    )
    return [str(tmp_path / "toi_2026-07-02.csv")]


def test_a_table_alone_takes_its_star_from_the_list(known, tmp_path):
    solar = {"star_source": "solar", "planet_radius_rearth": 5.45, "insolation_earth": 600.0}
    [row] = catalogued(tce(**BARE, **solar), known=known, out=tmp_path / "out")[0].values()
    assert (row["ra_deg"], row["dec_deg"], row["tess_mag"], row["star_source"]) == (90, -10.5, 12.5, "known_list")
    # Half a solar mass puts a 3-day orbit at 0.0323 au.
    assert (row["planet_radius_rearth"], row["insolation_earth"]) == pytest.approx((2.727, 45.0), rel=0.01)
    assert row["star_filled_from"].startswith("position: toi_2026-07-02.csv; tess_mag: toi_2026-07-02.csv")
    assert (row["flags"], row["flag_star_radius"]) == (None, "not_measured")
    assert "06:00:00.00,-10:30:00.0,12.5" in (tmp_path / "out/tapir_targets.csv").read_text()


def test_the_stars_other_rows_come_before_the_list_and_a_simulation_is_another_star(known, tmp_path):
    history = str(tmp_path / "history")
    catalogued(tce(), out=tmp_path / "first", history=history)
    rows, _ = catalogued(tce(sector=2, **BARE), tce(sector=3, simulated=True, **BARE), known=known, history=history)
    assert (rows["1001-1-S2"]["ra_deg"], rows["1001-1-S2"]["teff_k"], rows["1001-1-S3"]["ra_deg"]) == (
        84.29,
        3800,
        None,
    )
    assert rows["1001-1-S2"]["star_filled_from"].startswith("position: 1001-1-S1; tess_mag: 1001-1-S1; teff_k: toi_")


@pytest.mark.parametrize(("radius_rsun", "outcome"), [(0.6, "pass"), (0.7, "fail"), (0.35, "fail")])
def test_a_radius_that_disagrees_is_flagged_and_kept(known, radius_rsun, outcome):
    [row] = catalogued(tce(star_radius_rsun=radius_rsun, star_source="table"), known=known)[0].values()
    assert (row["flag_star_radius"], row["star_radius_rsun"]) == (outcome, radius_rsun)


def test_a_star_of_unknown_magnitude_is_followed_up_last():
    rows, _ = catalogued(tce(1, tess_mag=None), tce(2, period_days=4.1, tess_mag=15.0))
    assert [row["follow_up_rank"] for row in rows.values()] == [2, 1]
