"""The images, the manifests and the compiled pipelines on a real cluster. docs/deployment.md says what it needs."""

import json
import os
import re
import subprocess

import pytest
import yaml

from pipelines.pods import GPU
from tessvet import storage
from tessvet.stages.pipeline.fields import DEFAULT_STORE
from tests.cluster.kube import K8S, kubectl
from tests.fixtures_sector import simulated_sector
from tests.pipelines.backend import FORM_ACCOUNT, Attempt, Ending, Run, State, type_into_form
from tests.pipelines.stand_in_kfp import documents_of

pytestmark = [pytest.mark.cluster, pytest.mark.allow_hosts(["127.0.0.1", os.environ.get("NODE_IP", "::1")])]
DRY_RUN = ("apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "--kustomize")
FOLDERS = ["base", *sorted(f"overlays/{path.name}" for path in (K8S / "overlays").iterdir())]


@pytest.fixture
def run_in_pods(cluster):
    """Runs a pipeline that the Job uploaded. No step may fail, so that no retry hides a fault."""

    def run(documents, arguments, *, account=FORM_ACCOUNT, run_step=cluster.run_step):
        run = Run(documents, arguments, run_step, cluster.artifacts, account)
        assert [step.attempt.log[-5000:] for step in run.steps if step.attempt.ending is Ending.EXIT_STATUS] == []
        assert [line for step in run.steps for line in compiled_kernels(step.attempt.log)] == []
        assert run.state is State.SUCCEEDED and State.RUNNING_FOR_EVER not in run.shown.values()
        return run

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


def test_a_deployment_that_is_stuck_says_what_it_waits_for(deployed):
    waiting = "Waiting for the volume claim data-tessvet-postgres-0, which is not bound: no persistent volumes"
    assert deployed.stuck.returncode == 1 and waiting in deployed.stuck.stdout and waiting in deployed.stuck.stderr


def test_the_schedules_account_reads_the_clusters_own_artifact_keys_and_no_other_secret(cluster, deployed):
    def may_read(secret):
        account = f"--as=system:serviceaccount:{cluster.namespace}:tessvet"
        command = ["kubectl", "--namespace", cluster.namespace, "auth", "can-i", "get", f"secret/{secret}", account]
        return subprocess.run(command, capture_output=True).returncode == 0

    assert may_read("their-artifact-keys") and not may_read("tessvet-database")


def release(archive, sector):
    tces = simulated_sector(archive.folder, sector=sector, stars=4, seed=sector, flight=True)
    return sorted(tce["tce_id"] for tce in tces)


def tces_by_catalogue():
    files = [file.uri for file in storage.list_files(f"{DEFAULT_STORE}/catalogues")]
    catalogues = [storage.read_table(uri) for uri in files if uri.endswith("/catalogue.parquet")]
    for catalogue in catalogues:
        assert set(catalogue["model"].to_pylist()) == {"models:/tessvet/1"} and not catalogue["p_planet"].null_count
    return [sorted(catalogue["tce_id"].to_pylist()) for catalogue in catalogues]


def test_the_schedule_writes_the_newest_sector_and_shows_it_and_then_finds_nothing(deployed, run_in_pods):
    archive, (schedule,) = deployed.archive, deployed.kfp.recurring_runs

    def update():
        documents = documents_of(deployed.kfp.version_of(schedule))
        return run_in_pods(documents, schedule.runtime_config.parameters, account=schedule.service_account)

    release(archive, 1)
    second = release(archive, 2)
    run = update()
    assert (run.output, len(run.tries_of("fetch_shard")), tces_by_catalogue()) == ("complete", 2, [second])
    (last,) = run.tries_of("finish_update")
    assert last.download("catalogue").name == "catalogue.csv" and second[0] in last.download("catalogue").read_text()
    assert "## Sector 2: complete" in last.download("summary").read_text() and last.download("report").suffix == ".html"
    assert (update().output, tces_by_catalogue()) == ("nothing_new", [second])
    products = {name: count for name, count in archive.downloads.items() if name.endswith(".fits")}
    assert set(products.values()) == {1} and not any("-s0001-" in name for name in products)


def test_a_wrong_field_ends_the_run_in_its_first_pod(cluster, deployed):
    documents = deployed.kfp.opened_by_the_ui("tessvet-sector")
    run = Run(documents, type_into_form(documents, paths="s3://tessvet/my-secter"), cluster.run_step, cluster.artifacts)
    (step,) = run.steps
    assert run.state is State.FAILED and "Traceback" not in step.attempt.log
    assert "The field paths is 's3://tessvet/my-secter'" in "".join(step.attempt.log.splitlines()[-3:])


@pytest.fixture
def node_with_a_gpu():
    """Only a count in the node's status, which is enough to schedule on."""
    (node,) = kubectl("get", "nodes", "--output", "name").split()
    patch = ("patch", node, "--subresource=status", "--type=merge", "--patch")
    kubectl(*patch, json.dumps({"status": {"capacity": {GPU: "1"}, "allocatable": {GPU: "1"}}}))
    yield
    kubectl(*patch, json.dumps({"status": {"capacity": {GPU: None}, "allocatable": {GPU: None}}}))


SMALL_TRAINING = {"simulated_stars": 80, "preset": "xs", "folds": 2, "epochs": 40, "shard_count": 1, "folds_per_pod": 2}


def test_training_resumes_after_a_drain_keeps_the_champion_and_fails_without_a_promised_gpu(
    cluster, deployed, run_in_pods, node_with_a_gpu
):
    checkpoints = []

    def has_a_first_checkpoint():
        checkpoints.extend(f for f in storage.list_files(f"{DEFAULT_STORE}/training") if "/checkpoints/" in f.uri)
        return bool(checkpoints)

    def run_step(step):
        is_first_try = step.function == "train_members" and not checkpoints
        return cluster.run_step(step, has_a_first_checkpoint if is_first_try else None)

    documents = deployed.kfp.opened_by_the_ui("tessvet-training")
    run = run_in_pods(documents, SMALL_TRAINING, run_step=run_step)
    drained, resumed = run.tries_of("train_members")
    assert drained.attempt.ending is Ending.DRAINED and "resuming after epoch" in resumed.attempt.log
    assert run.output == "models:/tessvet/2" and "is the challenger" in run.steps[-1].download("summary").read_text()

    def only_up_to_the_first_try(step):
        """The steps that do not depend on `gpus` give what they gave before."""
        if step.function in ("check_training_form", "assemble_examples", "train_members") and not tries:
            tries.extend([step] * (step.function == "train_members"))
            return cluster.run_step(step)
        return run.tries_of(step.function)[-1].attempt

    tries = []
    Run(documents, SMALL_TRAINING | {"gpus": 1}, only_up_to_the_first_try, cluster.artifacts)
    assert tries[0].container["resources"]["limits"][GPU] == "1" and tries[0].attempt.ending is Ending.EXIT_STATUS
    assert re.search("^tessvet: .*GPU", tries[0].attempt.log, re.MULTILINE)


def test_a_fresh_pod_classifies_a_star_without_compiling_and_follows_its_cpu_limit(cluster, deployed):
    simulated_sector(cluster.artifacts / "one-star", stars=1)
    scripted = Attempt(written={"parameterValues": {"Output": []}})
    (step,) = Run(deployed.kfp.opened_by_the_ui("tessvet-update"), {}, lambda _: scripted).tries_of("begin_update")
    cores = "from tessvet.core.parallel import core_count; print('cores:', core_count())"
    script = f'tessvet classify {cluster.artifacts}/one-star --out /tmp/out && python -c "{cores}"'
    step.container["command"] = ["sh", "-c", script]
    _, log = cluster.run_pod(step.pod)
    assert "[cache] data loaded from" in log and compiled_kernels(log) == []
    assert re.search(r"^(\d) TCEs?, \1 scored", log, re.MULTILINE) and "cores: 1" in log


def test_without_kubeflow_a_cron_job_writes_the_next_sector(cluster, deployed):
    """It comes last, since it changes the deployment."""
    deployed.kfp.changes.clear()
    done = deployed.deploy(["components/cronjob"])
    assert done.returncode == 0 and deployed.kfp.changes == [], done.stdout + done.stderr
    before, third = tces_by_catalogue(), release(deployed.archive, 3)
    cluster.kubectl("create", "job", "now", "--from=cronjob/tessvet-update")
    cluster.kubectl("wait", "job/now", "--for=jsonpath={.status.conditions[0].status}=True", "--timeout=5m")
    assert tces_by_catalogue() == [*before, third], cluster.kubectl("logs", "job/now")
