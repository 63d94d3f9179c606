"""A namespace that enforces restricted pod security, and tessvet deployed in it."""

import json
import os
import subprocess
import uuid
from types import SimpleNamespace

import pytest
import yaml

from tests.cluster.kube import ARTIFACTS_CLAIM, K8S, Cluster, kubectl, resource
from tests.pipelines.backend import FORM_ACCOUNT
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
    """Writes a user's overlay on folders of k8s/, in the tests' namespace, and returns its folder."""

    def write(base, components=(), **fields):
        folder = tmp_path_factory.mktemp("overlay")
        resources, *added = (os.path.relpath(K8S / path, folder) for path in (base, *components))
        fields |= {"namespace": cluster.namespace, "resources": [resources], "components": added}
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
        settings = [f"AWS_ENDPOINT_URL={s3['AWS_ENDPOINT_URL']}", f"TESSVET_ARCHIVE={archive.url}"]
        with_kubeflow = [f"KF_PIPELINES_ENDPOINT={kfp.url}", "TESSVET_SHARD_COUNT=2"]
        sqlite = "--backend-store-uri=sqlite:////tmp/mlflow.db"
        operation = {"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": sqlite}

        def deploy(components=(), databases=0, seconds=900):
            literals = settings + with_kubeflow * (not components)
            folder = overlay(
                "base",
                components,
                configMapGenerator=[{"name": "tessvet", "behavior": "merge", "literals": literals}],
                replicas=[{"name": "tessvet-postgres", "count": databases}],
                patches=[{"target": {"kind": "Deployment"}, "patch": json.dumps([operation])}],
            )
            return subprocess.run([K8S / "deploy", folder, str(seconds)], capture_output=True, text=True)

        without_keys = deploy()
        providers = "s3:\n  default:\n    credentials:\n      secretRef:\n        secretName: their-artifact-keys\n"
        of_the_cluster = [
            resource("Secret", "tessvet-s3", stringData=S3_KEYS),
            resource("ConfigMap", "kfp-launcher", data={"providers": providers}),
            resource("ServiceAccount", FORM_ACCOUNT),
        ]
        cluster.kubectl("create", "--filename", "-", given=of_the_cluster)
        # The test node has no storage class, so the database's claim stays unbound.
        stuck = deploy(databases=1, seconds=5)
        cluster.kubectl("delete", "job", "tessvet-register")
        cluster.kubectl("rollout", "status", "deployment/tessvet-mlflow", "--timeout=10m")
        first = deploy()
        assert first.returncode == 0, first.stdout + first.stderr
        yield SimpleNamespace(
            kfp=kfp, archive=archive, deploy=deploy, without_keys=without_keys, stuck=stuck, first=first
        )
