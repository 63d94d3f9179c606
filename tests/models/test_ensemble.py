import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tessvet.core.tables import conform
from tessvet.errors import TessvetError
from tessvet.models import reasons
from tessvet.models.blank_inputs import blank_inputs
from tessvet.stages.model_store import BUNDLED_FOLDER, open_model, save_model


@pytest.fixture(scope="module")
def views(simulated_views):
    table = pq.read_table(simulated_views / "views-default.parquet")
    return table.filter(table["scalars"].is_valid())


def replaced(table, name, values):
    return table.set_column(table.column_names.index(name), name, pa.array(values, table[name].type))


def test_a_training_star_is_scored_only_by_the_member_that_held_it_out(tiny_model, views):
    model = open_model(tiny_model, "")
    spoke = ~np.isnan(model.outputs(views).logits[3][..., 0])
    np.testing.assert_array_equal(spoke, np.arange(2)[:, None] == views["tic_id"].to_numpy() % 2)
    strangers = replaced(views, "tic_id", range(1, len(views) + 1))
    assert not np.isnan(model.outputs(strangers).logits[3]).any()
    assert model.score(strangers)["p_planet_spread"].null_count == 0


def test_an_injection_goes_by_its_host(tiny_model, views):
    host = views["tic_id"][0].as_py()
    injections = replaced(replaced(views, "host_tic_id", [host] * len(views)), "tic_id", range(len(views)))
    assert np.isnan(open_model(tiny_model, "").outputs(injections).logits[3][1 - host % 2]).all()


def test_a_score_depends_on_neither_labels_nor_other_rows(tiny_model, views):
    model = open_model(tiny_model, "")
    bare = views.select(["tic_id", "scalars", *model.description.network.views])
    np.testing.assert_allclose(model.score(bare[5:8])["p_planet"], model.score(views)["p_planet"][5:8], atol=1e-5)


def test_classes_follow_the_threshold_and_their_scores_sum_to_one(tiny_model, views):
    scores = open_model(tiny_model, "").score(views).to_pandas()
    assert ((scores.predicted_class == "planet") == (scores.p_planet >= scores.threshold)).all()
    np.testing.assert_allclose(scores.p_planet + scores.p_binary + scores.p_noise, 1)
    assert scores.score_reasons.str.contains("like a planet's").all()


def test_a_row_with_no_evidence_has_no_score(tiny_model, views):
    empty = conform(views.select(["tic_id"])[:1], views.schema)
    assert set(open_model(tiny_model, "").score(empty).to_pylist()[0].values()) == {None}


def test_reasons_name_the_strongest_moves():
    moves = np.zeros((2, len(reasons.FEATURE_GROUPS)))
    moves[0, :3] = 1.0, -2.0, 0.1
    assert reasons.in_words(moves) == [
        f"{reasons.FEATURE_GROUPS[1]} unlike a planet's; {reasons.FEATURE_GROUPS[0]} like a planet's",
        None,
    ]


def test_an_input_that_is_blank_in_a_whole_run_is_named(tiny_model, views):
    description = open_model(tiny_model, "").description
    assert blank_inputs(views, description) == []
    assert blank_inputs(replaced(views, "local_centroid", [[0] * 61] * len(views)), description) == ["local_centroid"]
    without = replaced(views, "scalars", [None] * len(views))
    assert blank_inputs(replaced(without, "status", ["unreadable"] * len(views)), description) == ["the light curve"]
    assert blank_inputs(replaced(without, "status", ["no_light_curve"] * len(views)), description) == []


@pytest.mark.parametrize(
    ("file", "spoil", "message"),
    [
        ("model.json", lambda data: data[:200], "model.json is damaged"),
        ("model.json", lambda data: json.dumps(json.loads(data) | {"tessvet_model_format": 3}).encode(), "upgrade"),
        ("network3-0.safetensors", lambda data: data[:-1] + b"?", "network3-0.safetensors is damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tiny_model, views, tmp_path, file, spoil, message):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / file).write_bytes(spoil((folder / file).read_bytes()))
    with pytest.raises(TessvetError, match=message):
        open_model(folder, "").score(views)


def test_saving_replaces_a_model_but_never_other_files(tiny_model, tmp_path):
    save_model(open_model("bundled", ""), str(tmp_path))
    save_model(open_model(tiny_model, ""), str(tmp_path))
    assert {path.name for path in tmp_path.glob("[!.]*")} == {path.name for path in Path(tiny_model).iterdir()}
    (tmp_path / "model.json").write_text('{"mine": 1}')
    with pytest.raises(TessvetError, match="not as tessvet wrote it"):
        save_model(open_model(tiny_model, ""), str(tmp_path))
    assert (tmp_path / "model.json").read_text() == '{"mine": 1}'


def test_the_bundled_model_is_small_and_knows_simulated_planets(views):
    assert sum(path.stat().st_size for path in BUNDLED_FOLDER.iterdir()) < 5e6
    called = np.array(open_model("bundled", "").score(views)["predicted_class"]) == "planet"
    is_planet = np.array(views["label"]) == "planet"
    assert called[is_planet].mean() > 0.85
    assert called[~is_planet].mean() < 0.15
