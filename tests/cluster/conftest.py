"""A namespace that enforces restricted pod security, and tessvet deployed in it."""

import json
import os
import subprocess
import uuid
from types import SimpleNamespace

import pytest
import yaml

from tests.cluster.kube import ARTIFACTS_CLAIM, K8S, Cluster, kubectl, resource
from tests.pipelines.stand_in_kfp import StandInKfp
from tests.servers import S3_KEYS, create_bucket, running_s3, using
from tests.stand_in_archive import StandInArchive


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    name, artifacts = f"tessvet-test-{uuid.uuid4().hex[:6]}", tmp_path_factory.mktemp("artifacts")
    artifacts.chmod(0o777)
    kubectl("create", "namespace", name)
    kubectl("label", "namespace", name, *(f"pod-security.kubernetes.io/{m}=restricted" for m in ("enforce", "warn")))
    shape = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
    volume = shape | {"capacity": {"storage": "1Gi"}, "hostPath": {"path": str(artifacts)}}
    claim = shape | {"resources": {"requests": {"storage": "1Gi"}}, "volumeName": name}
    cluster = Cluster(name, artifacts)
    storage = [
        resource("PersistentVolume", name, spec=volume),
        resource("PersistentVolumeClaim", ARTIFACTS_CLAIM, spec=claim),
    ]
    cluster.kubectl("create", "--filename", "-", given=storage)
    yield cluster
    kubectl("delete", f"namespace/{name}", f"persistentvolume/{name}", "--wait=false")


@pytest.fixture(scope="session")
def overlay(cluster, tmp_path_factory):
    """Writes a user's overlay on a folder of k8s/, in the tests' namespace, and returns its folder."""

    def write(base, **fields):
        folder = tmp_path_factory.mktemp("overlay")
        fields |= {"namespace": cluster.namespace, "resources": [os.path.relpath(K8S / base, folder)]}
        (folder / "kustomization.yaml").write_text(yaml.safe_dump(fields))
        return folder

    return write


@pytest.fixture(scope="session")
def deployed(cluster, overlay, tmp_path_factory):
    """The base, by k8s/deploy. S3, KFP's API and the archive are servers on the node, and MLflow's pod uses SQLite."""
    host = os.environ["NODE_IP"]
    with (
        running_s3(tmp_path_factory.mktemp("s3"), host) as s3,
        using(s3),
        StandInKfp(host) as kfp,
        StandInArchive(tmp_path_factory.mktemp("mast"), host) as archive,
    ):
        create_bucket(s3, "tessvet")
        settings = [f"AWS_ENDPOINT_URL={s3['AWS_ENDPOINT_URL']}", f"KF_PIPELINES_ENDPOINT={kfp.url}"]
        settings += [f"TESSVET_ARCHIVE={archive.url}", "TESSVET_SHARD_COUNT=2"]

        def folder_to_deploy():
            return overlay(
                "base",
                configMapGenerator=[{"name": "tessvet", "behavior": "merge", "literals": settings}],
                replicas=[{"name": "tessvet-postgres", "count": 0}],
                patches=[
                    _added("Deployment", "containers/0/args/-", "--backend-store-uri=sqlite:////tmp/mlflow.db"),
                    _added("Job", "hostAliases", cluster.hosts),
                ],
            )

        def deploy():
            return subprocess.run([K8S / "deploy", folder_to_deploy()], capture_output=True, text=True)

        without_keys = deploy()
        # With no DNS, the Job has to be told MLflow's address, so MLflow comes first.
        secrets = [
            resource("Secret", "tessvet-s3", stringData=S3_KEYS),
            resource("Secret", "tessvet-database", stringData={"password": "chosen by the operator"}),
        ]
        objects = [
            item for item in yaml.safe_load_all(kubectl("kustomize", folder_to_deploy())) if item["kind"] != "Job"
        ]
        cluster.kubectl("apply", "--filename", "-", given=secrets + objects)
        cluster.kubectl("rollout", "status", "deployment/tessvet-mlflow", "--timeout=10m")
        (pod,) = json.loads(cluster.kubectl("get", "pods", "--output", "json"))["items"]
        cluster.hosts.append({"ip": pod["status"]["podIP"], "hostnames": ["tessvet-mlflow"]})
        first = deploy()
        assert first.returncode == 0, first.stdout + first.stderr
        yield SimpleNamespace(kfp=kfp, archive=archive, deploy=deploy, without_keys=without_keys, first=first)


def _added(kind, path, value):
    operation = {"op": "add", "path": f"/spec/template/spec/{path}", "value": value}
    return {"target": {"kind": kind}, "patch": json.dumps([operation])}
