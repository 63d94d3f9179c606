import re

import numpy as np
import pandas as pd
import pytest

from tessvet.errors import InputError
from tessvet.spoc.names import SearchRun, parse_product_name
from tessvet.spoc.tce_columns import table_columns
from tessvet.spoc.tce_table import read_tce_table
from tests.curves import TIC_ID, table_bytes, table_name


def columns_of(data, name=None):
    return table_columns(read_tce_table(data, name or table_name()))


def test_the_old_layout_gives_the_same_columns():
    old = "ticid,planetNumber,orbitalPeriodDays,orbitalPeriodDays_err,transitEpochBtjd,transitDurationHours,mes\n"
    ours, current = columns_of(f"{old}{TIC_ID},1,3.217,0.001,1326.75,3,180\n".encode()), columns_of(table_bytes())
    for name in ("tce_id", "period_days", "epoch_btjd", "duration_hours", "mes", "fit_converged"):
        assert list(ours[name]) == list(current[name])
    assert ours["tce_id"] == [f"{TIC_ID}-1-S1"]


def test_a_trip_through_a_german_spreadsheet():
    clean = table_bytes({"boot_fap": "1.5e-125"}, {"ticid": 2041563029, "tce_full_conv": "false", "boot_fap": 0.25})
    saved = re.sub(r"\n", "\r\n;;;;;;;;\r\n", clean.decode().upper().replace(",", " ;").replace(".", ","))
    ours = columns_of(f"\ufeffSektor 1;;;\r\n{saved}".encode())
    for name, values in columns_of(clean).items():
        np.testing.assert_array_equal(ours[name], values)
    assert list(ours["bootstrap_fap"]) == [1.5e-125, 0.25]


def test_placeholders_are_not_measurements():
    row = {"tce_full_conv": "false", "tce_depth": 0, "tce_model_snr": -1, "tce_impact": 0.1, "tce_bin_oedp_stat": 0}
    row |= {"tce_ditco_msky": 0, "tce_ditco_msky_err": -1, "tce_sradius": 1, "tce_sradius_prov": "Solar"}
    ours = columns_of(table_bytes(row))
    for name in ("depth_ppm", "snr", "impact", "odd_even_sigma", "centroid_offset_arcsec", "star_radius_rsun"):
        assert np.isnan(ours[name][0]), name
    assert (ours["fit_converged"][0], ours["star_source"][0], ours["mes"][0]) == (False, "solar", 180)


@pytest.mark.parametrize(
    ("name", "preamble", "cell", "run"),
    [
        (table_name(14, 26), "#Sectors = s0026-s0026\n", "s0026", SearchRun(14, 26)),
        ("renamed.csv", "#Sectors = S0014-S0026\n", "s0026", SearchRun(14, 26)),
        ("renamed.csv", "#Sectors = s0018-s0018\n", "s0019", SearchRun(19, 19)),
        ("renamed.csv", "", "s0014-s0026", SearchRun(14, 26)),
        ("tces s0014-s0026.csv", "", "s0026", SearchRun(14, 26)),
    ],
)
def test_the_search_run(name, preamble, cell, run):
    assert read_tce_table(preamble.encode() + table_bytes({"sectors": cell}), name).run == run


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (table_bytes(), "does not say which sectors"),
        (table_bytes({"sectors": "s0001"}, {"sectors": "s0002"}), "mixes several search runs"),
        (table_bytes({}, {})[:-20], "line 3: has 4 cells, and the header 8"),
        (table_bytes({}, {"tce_period": "#VALUE!"}), "line 3: tce_period is '#VALUE!'"),
        (table_bytes({"tce_plnt_num": 1.5}), "line 2: the TCE number is '1.5'"),
        (table_bytes({"tce_full_conv": "maybe"}), "line 2: tce_full_conv is 'maybe'"),
    ],
)
def test_a_fault_is_named(data, cause):
    with pytest.raises(InputError, match=f"x.csv: .*{cause}"):
        read_tce_table(data, "x.csv")


@pytest.mark.real_data
def test_every_real_layout_reads_as_in_pandas_under_any_name(real_data):
    widths = set()
    for path in [*real_data.glob("tables-*/*.csv"), *real_data.glob("tables/*-s0019_*.csv")]:
        table, theirs = read_tce_table(path.read_bytes(), "renamed.csv"), pd.read_csv(path, comment="#")
        periods = theirs["tce_period" if "tce_period" in theirs else "orbitalPeriodDays"]
        np.testing.assert_allclose(table.columns["tce_period"], periods, rtol=1e-12)
        assert table.tic_ids.tolist() == theirs["ticid"].tolist()
        assert table.run == parse_product_name(path.name).run
        widths.add(theirs.shape[1])
    assert widths == {29, 123, 129}
