"""The images, the manifests and the compiled pipelines on a real cluster. docs/deployment.md says what it needs."""

import builtins
import json
import os
import re

import pytest
import yaml
from kfp.local import subprocess_task_handler

from pipelines import read_compiled
from pipelines.local import run_pipeline
from pipelines.pods import DEFAULT_STORE, GPU
from tessvet import storage
from tests.cluster.kube import K8S, kubectl, task_pod
from tests.fixtures_sector import simulated_sector

pytestmark = [pytest.mark.cluster, pytest.mark.allow_hosts(["127.0.0.1", os.environ.get("NODE_IP", "::1")])]
DRY_RUN = ("apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "--kustomize")
FOLDERS = sorted(str(path.parent.relative_to(K8S)) for path in K8S.rglob("kustomization.yaml"))


@pytest.fixture
def run_in_pods(cluster, monkeypatch):
    """Runs a version that the Job uploaded. Returns its output, and the task, spec and log of each pod."""

    def run(version, form, evict_when=None):
        documents = [version.pipeline_spec["pipeline_spec"], version.pipeline_spec["platform_spec"]]
        handler = cluster.task_handler(documents, form, evict_when)
        monkeypatch.setattr(subprocess_task_handler, "SubprocessTaskHandler", handler)
        monkeypatch.setattr(builtins, "print", print)  # so that it is put back
        cluster.finished.clear()
        output = run_pipeline(documents, form, cluster.artifacts)
        assert [line for _, _, log in cluster.finished for line in compiled_kernels(log)] == []
        return output, list(cluster.finished)

    return run


def compiled_kernels(log):
    return re.findall(r"\[cache\] data saved to .*", log)


@pytest.mark.parametrize("folder", FOLDERS)
def test_each_overlay_passes_a_server_side_dry_run_with_a_users_own_images(folder, overlay):
    names = [
        {"name": f"localhost/{name}", "newName": f"registry.example/{name}"} for name in ("tessvet", "tessvet-mlflow")
    ]
    own = overlay(folder, images=names)
    assert "job.batch/tessvet-register" in kubectl(*DRY_RUN, own)
    manifests = kubectl("kustomize", own)
    assert "localhost/" not in manifests and "TESSVET_IMAGE: registry.example/tessvet:" in manifests
    assert "Secret" not in [item["kind"] for item in yaml.safe_load_all(manifests)]


def test_the_dry_run_refuses_a_pod_that_is_not_restricted(overlay):
    lax = json.dumps([{"op": "remove", "path": "/spec/template/spec/securityContext"}])
    with pytest.raises(AssertionError, match="would violate PodSecurity"):
        kubectl(*DRY_RUN, overlay("base", patches=[{"target": {"kind": "Deployment"}, "patch": lax}]))


def test_deployment_registers_the_bundled_model_and_the_schedule_and_is_safe_to_repeat(deployed):
    assert deployed.without_keys.returncode == 1 and "Create the secret tessvet-s3" in deployed.without_keys.stderr
    assert "Champion: models:/tessvet/1" in deployed.first.stdout
    assert (len(deployed.kfp.pipelines), len(deployed.kfp.recurring_runs)) == (3, 1)
    deployed.kfp.changes.clear()
    again = deployed.deploy()
    assert again.returncode == 0 and "Champion: models:/tessvet/1" in again.stdout, again.stdout + again.stderr
    assert deployed.kfp.changes == []


def test_the_schedule_writes_the_newest_sector_then_nothing_then_only_the_new_one(deployed, run_in_pods):
    archive, (schedule,) = deployed.archive, deployed.kfp.recurring_runs

    def release(sector):
        tces = simulated_sector(archive.folder, sector=sector, stars=4, seed=sector, flight=True)
        return sorted(tce["tce_id"] for tce in tces)

    def update():
        """The outcome, the tasks that ran, and the TCEs of each new catalogue."""
        before = set(storage.list_files(f"{DEFAULT_STORE}/catalogues"))
        outcome, pods = run_in_pods(deployed.kfp.version_of(schedule), schedule.runtime_config.parameters)
        after = set(storage.list_files(f"{DEFAULT_STORE}/catalogues"))
        assert before <= after
        new = [storage.read_table(file.uri) for file in after - before if file.uri.endswith("/catalogue.parquet")]
        for catalogue in new:
            assert set(catalogue["model"].to_pylist()) == {"models:/tessvet/1"} and not catalogue["p_planet"].null_count
        return outcome, [task for task, _, _ in pods], [sorted(catalogue["tce_id"].to_pylist()) for catalogue in new]

    work = ["begin_update", *["fetch_shard"] * 2, "plan_update", *["preprocess_update_shard"] * 2, "finish_update"]
    release(1)
    second = release(2)
    assert update() == ("complete", work, [second])
    assert update() == ("nothing_new", ["begin_update", "finish_update"], [])
    third = release(3)
    assert update() == ("complete", work, [third])
    products = {name: count for name, count in archive.downloads.items() if name.endswith(".fits")}
    assert set(products.values()) == {1} and not any("-s0001-" in name for name in products)


@pytest.fixture
def node_with_a_gpu():
    """Only a count in the node's status, which is enough to schedule on."""
    (node,) = kubectl("get", "nodes", "--output", "name").split()
    patch = ("patch", node, "--subresource=status", "--type=merge", "--patch")
    kubectl(*patch, json.dumps({"status": {"capacity": {GPU: "1"}, "allocatable": {GPU: "1"}}}))
    yield
    kubectl(*patch, json.dumps({"status": {"capacity": {GPU: None}, "allocatable": {GPU: None}}}))


def test_training_asks_for_a_gpu_resumes_after_an_eviction_and_keeps_the_champion(
    cluster, deployed, run_in_pods, node_with_a_gpu
):
    evictions = []

    def at_the_first_checkpoint(task):
        if task != "train_members" or evictions:
            return False
        evictions.extend(f for f in storage.list_files(f"{DEFAULT_STORE}/training") if "/checkpoints/" in f.uri)
        return bool(evictions)

    version = next(found for found in deployed.kfp.versions if found.display_name.startswith("tessvet-training-"))
    form = {"simulated_stars": 80, "preset": "xs", "folds": 2, "epochs": 40, "shard_count": 1}
    uri, pods = run_in_pods(version, form | {"gpus": 1, "folds_per_pod": 2}, at_the_first_checkpoint)
    assert uri == "models:/tessvet/2"
    ((spec, log),) = [(spec, log) for task, spec, log in pods if task == "train_members"]
    assert spec["containers"][0]["resources"]["limits"][GPU] == "1"
    assert evictions and "resuming after epoch" in log
    (outputs,) = cluster.artifacts.rglob("register-model/executor_output.json")
    assert json.loads(outputs.read_text())["parameterValues"]["alias"] == "challenger"


def test_a_fresh_pod_classifies_a_star_without_compiling_and_follows_its_cpu_limit(cluster, deployed):
    simulated_sector("s3://tessvet/one-star", stars=1)
    spec, platform = read_compiled("update")
    wishes = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]["exec-begin-update"]
    pod = task_pod(spec["deploymentSpec"]["executors"]["exec-begin-update"]["container"], wishes, {})
    cores = "from tessvet.core.parallel import core_count; print('cores:', core_count())"
    script = f'tessvet classify s3://tessvet/one-star --out /tmp/out && python -c "{cores}"'
    log = cluster.run_pod("classify", pod, ["sh", "-c", script])
    assert "[cache] data loaded from" in log and compiled_kernels(log) == []
    assert re.search(r"^(\d) TCEs?, \1 scored", log, re.MULTILINE) and "cores: 1" in log
