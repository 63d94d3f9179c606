"""What the committed YAML must say."""

from pathlib import Path

import pytest
import yaml

from pipelines import COMPILED, read_compiled
from pipelines.compile import compile_all
from tessvet import __version__

NAMES = ["sector", "training", "update"]


def test_the_committed_yaml_is_not_stale(tmp_path):
    compile_all(tmp_path)
    fresh, committed = ({path.name: path.read_text() for path in folder.iterdir()} for folder in (tmp_path, COMPILED))
    stale = [name for name in fresh.keys() | committed.keys() if fresh.get(name) != committed.get(name)]
    assert not stale, "run `make pipelines`"


@pytest.mark.parametrize("name", NAMES)
def test_the_form_explains_each_field_and_fills_in_all_but_the_paths(name):
    form = read_compiled(name)[0]["root"]["inputDefinitions"]["parameters"]
    assert [field for field in form if not form[field].get("description")] == []
    assert [field for field in form if "defaultValue" not in form[field]] == ["paths"] * (name == "sector")


@pytest.mark.parametrize("name", NAMES)
def test_each_task_states_its_needs_and_is_never_cached(name):
    spec, platform = read_compiled(name)
    for graph in [spec["root"], *spec["components"].values()]:
        for task_name, task in graph.get("dag", {}).get("tasks", {}).items():
            assert not task.get("cachingOptions", {}).get("enableCache"), task_name
            if executor := spec["components"][task["componentRef"]["name"]].get("executorLabel"):
                container = spec["deploymentSpec"]["executors"][executor]["container"]
                assert {"cpuRequest", "cpuLimit", "memoryRequest", "memoryLimit"} <= container["resources"].keys()
                assert "pip install" not in " ".join(container["command"])
                assert task["retryPolicy"].get("maxRetryCount", 0) >= 2 or task_name == "fail"
                pod = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"][executor]
                assert pod["secretAsEnv"] and pod["securityContext"]["runAsNonRoot"]


def test_the_manifests_name_the_images_of_this_version():
    files = (Path(__file__).parents[2] / "k8s").rglob("kustomization.yaml")
    tags = {image["newTag"] for path in files for image in yaml.safe_load(path.read_text()).get("images", [])}
    assert tags == {__version__}
