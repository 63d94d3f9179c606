"""What the committed YAML must say."""

from pathlib import Path

import pytest
import yaml

from pipelines import COMPILED, all_tasks, form_fields, read_compiled
from pipelines.compile import DOCS, compile_all, with_field_tables
from tessvet import __version__

NAMES = ["sector", "training", "update"]


def test_the_committed_yaml_is_not_stale(tmp_path):
    compile_all(tmp_path)
    fresh, committed = ({path.name: path.read_text() for path in folder.iterdir()} for folder in (tmp_path, COMPILED))
    stale = [name for name in fresh.keys() | committed.keys() if fresh.get(name) != committed.get(name)]
    assert not stale and with_field_tables(DOCS.read_text()) == DOCS.read_text(), "run `make pipelines`"
    assert DOCS.read_text().count("| Field | Default |") == len(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_the_form_explains_each_field_and_fills_in_all_but_the_paths(name):
    documents = read_compiled(name)
    form = form_fields(documents)
    assert [field for field in form if form[field]["description"] == "Type None."] == []
    assert [field for field in form if "defaultValue" not in form[field]] == ["paths"] * (name == "sector")
    assert "LIST" not in [field["parameterType"] for field in form.values()]
    assert "Example: " in documents[0]["pipelineInfo"]["description"]


@pytest.mark.parametrize("name", NAMES)
def test_each_task_states_its_needs_and_is_never_cached(name):
    spec, platform = read_compiled(name)
    for task in all_tasks([spec, platform]):
        assert not task.get("cachingOptions", {}).get("enableCache"), task["taskInfo"]
        if executor := spec["components"][task["componentRef"]["name"]].get("executorLabel"):
            container = spec["deploymentSpec"]["executors"][executor]["container"]
            assert {"cpuRequest", "cpuLimit", "memoryRequest", "memoryLimit"} <= container["resources"].keys()
            assert "pip install" not in " ".join(container["command"])
            pod = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"][executor]
            assert pod["secretAsEnv"][0]["optional"] and pod["securityContext"]["runAsNonRoot"]


def test_the_manifests_name_the_images_of_this_version():
    files = (Path(__file__).parents[2] / "k8s").rglob("kustomization.yaml")
    tags = {image["newTag"] for path in files for image in yaml.safe_load(path.read_text()).get("images", [])}
    assert tags == {__version__}
