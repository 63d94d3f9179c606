"""Damaged files give rows or an InputError, and never another exception or a warning."""

import gzip
import os
import re
from contextlib import suppress

import numpy as np
import pytest

from tessvet.core.orbits import Binary, Planet
from tessvet.errors import InputError
from tessvet.labels.truth import label_from_truth
from tessvet.spoc.truth import read_truth, write_truth
from tessvet.stages.classify.make_views import view_batches
from tessvet.stages.classify.plan import make_plan
from tessvet.views.recipe import VIEW_RECIPES
from tests.curves import (
    CANDIDATES,
    PLANET,
    TIC_ID,
    csv_bytes,
    dv_bytes,
    light_curve_bytes,
    planet_curve,
    spoc_columns,
    table_bytes,
    xml_bytes,
)

pytestmark = pytest.mark.filterwarnings("error")
ROUNDS = int(os.environ.get("TESSVET_TEST_FUZZ_ROUNDS", "40"))
CURVE = planet_curve(cadence_days=60 / 1440).without(1333, 1400)
LIGHT_CURVE = light_curve_bytes(spoc_columns(CURVE), CAMERA=1, DATA_REL=42)
TABLE = table_bytes(
    {"sectors": "s0001", "tce_sradius": 1.1, "tce_num_transits": 8, "tce_ws_maxmesd": 1, "tce_steff": 5e3}
)
SAMPLES = {
    "lc.fits": LIGHT_CURVE,
    "lc.fits.gz": gzip.compress(LIGHT_CURVE, mtime=0),
    "dv.fits": dv_bytes(CURVE, {}, {"TPERIOD": 2.0}),
    "dv.xml": xml_bytes(),
    f"TIC{TIC_ID}_s1.csv": csv_bytes({"time": CURVE.time_btjd, "flux": 1 + CURVE.flux, "quality": 0 * CURVE.flux}),
    "table.csv": TABLE,
    "candidates.csv": CANDIDATES.replace("hours", "hours,sector,depth_ppm").replace(",3\n", ",3,1,50\n").encode(),
}
VALUES = [
    b"",
    b"0",
    b"-1",
    b"nan",
    b"inf",
    b"-inf",
    b"1e308",
    b"1e-320",
    b"9" * 19,
    b"1e15",
    b"1e-9",
    b"99999",
    b"'",
    b'"',
]
VALUES += [b"\0", b"\n", b",", b"\xff", "\N{ARABIC-INDIC DIGIT ONE}".encode(), b"9" * 5000]


def damaged(data, seed):
    """With a few numbers replaced, bytes changed or its end cut off. A FITS card keeps its length."""
    random, data = np.random.default_rng(seed), bytearray(data)
    for _ in range(random.integers(1, 4)):
        numbers = list(re.finditer(rb"(?<==) +[-\d.E]+" if data.startswith(b"SIMPLE") else rb"[\d.]+", bytes(data)))
        kind, place, value = random.random(), random.integers(len(data)), VALUES[random.integers(len(VALUES))]
        if kind < 0.6 and numbers:
            start, stop = numbers[random.integers(len(numbers))].span()
            data[start:stop] = value.rjust(stop - start)[: stop - start] if data.startswith(b"SIMPLE") else value
        elif kind < 0.95:
            for place in random.integers(len(data), size=1 + len(data) // 2000):
                data[place] = random.integers(256)
        else:
            del data[place + 1 :]
    return bytes(data)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_input(tmp_path, name):
    beside = {"lc.fits": LIGHT_CURVE} if name in ("table.csv", "candidates.csv", "dv.xml") else {}
    for other, content in ({"table.csv": TABLE} | beside).items():
        (tmp_path / other).write_bytes(content)
    outcomes = set()
    for seed in range(ROUNDS):
        (tmp_path / name).write_bytes(damaged(SAMPLES[name], seed))
        try:
            plan = make_plan([tmp_path], candidates=tmp_path / name if name == "candidates.csv" else None)
        except InputError:
            outcomes.add("refused")
            continue
        for batch in view_batches(plan, VIEW_RECIPES[("paper", "default")[seed % 2]], plots=True):
            for row in batch.select(["status", "reason", "local_flux"]).to_pylist():
                assert row["reason"] if row["local_flux"] is None else np.isfinite(row["local_flux"]).all(), seed
                outcomes.add(row["status"])
    assert outcomes & {"refused", "unreadable"}
    assert outcomes & {"ok", "gaps"} or name.endswith(".gz")


def test_damaged_truth():
    planet = Planet(1, 3.217, 1001, 0.1, 11, 0.3, 9, 3, 10_000, 500, 1, 1, 5772, 4.4, 0)
    binary = Binary(1, 3.217, 1001, 0.5, 40, 0.2, 1e5, 1e4, 100, 1, 0.5, 5772, 4.4)
    labels = set()
    for name, data in write_truth([(7, planet), (7, binary)], [7]).items():
        for seed in range(2 * ROUNDS):
            with suppress(InputError):
                bodies = [body for _, body in read_truth(damaged(data, seed), name)]
                labels.add(label_from_truth(PLANET, bodies, 1325, 1330).label)
    assert "noise" in labels
