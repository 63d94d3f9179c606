"""Stands in for Kubeflow's backend: kfp.local walks the graph, and each task becomes a pod as its spec describes."""

import json
import re
import subprocess
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from kfp.local.status import Status

from components import CUDA_SUFFIX

K8S = Path(__file__).parents[2] / "k8s"
ARTIFACTS_CLAIM = "artifacts"
POD_SECONDS = 900


def kubectl(*arguments, given=None):
    """`given` is a list of objects for `--filename -`."""
    text = yaml.safe_dump_all(given) if given else None
    done = subprocess.run(["kubectl", *map(str, arguments)], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def resource(kind, name, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}} | fields


def task_pod(container, wishes, form):
    """A restricted pod with a read-only root. `wishes` is the task's part of the platform spec."""
    known = {"secretAsEnv", "configMapAsEnv", "emptyDirMounts", "securityContext", "podMetadata", "tolerations"}
    assert wishes.keys() <= known
    variables = [{"name": "NUMBA_DEBUG_CACHE", "value": "1"}]  # logs each kernel that is loaded or compiled
    for kind in ("secret", "configMap"):
        for source in wishes[f"{kind}AsEnv"]:
            for entry in source["keyToEnv"]:
                reference = {"name": source[f"{kind}Name"], "key": entry[f"{kind}Key"]}
                variables.append({"name": entry["envVar"], "valueFrom": {f"{kind}KeyRef": reference}})
    asked = container["resources"]
    requests = {"cpu": asked["resourceCpuRequest"], "memory": asked["resourceMemoryRequest"]}
    limits = {"cpu": asked["resourceCpuLimit"], "memory": asked["resourceMemoryLimit"]}
    if accelerator := asked.get("accelerator"):
        parameter = re.search(r"pipelinechannel--(\w+)", accelerator["resourceCount"])[1]
        limits[accelerator["resourceType"]] = int(form[parameter])
    folders = wishes["emptyDirMounts"]
    main = {
        "name": "main",
        "image": container["image"].removesuffix(CUDA_SUFFIX),  # the tests have no CUDA image, and no device for it
        "imagePullPolicy": "Never",
        "env": variables,
        "resources": {"requests": requests, "limits": limits},
        "volumeMounts": [{"name": folder["volumeName"], "mountPath": folder["mountPath"]} for folder in folders],
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }
    user = {key: int(value) if isinstance(value, str) else value for key, value in wishes["securityContext"].items()}
    spec = {
        "containers": [main],
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 1,
        "securityContext": user | {"seccompProfile": {"type": "RuntimeDefault"}},
        "tolerations": wishes.get("tolerations", []),
        "volumes": [
            {"name": folder["volumeName"], "emptyDir": {key: folder.get(key) for key in ("medium", "sizeLimit")}}
            for folder in folders
        ],
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": dict(wishes["podMetadata"]), "spec": spec}


@dataclass
class Cluster:
    """`hosts` stands in for DNS. `finished` has the task, the spec and the log of each pod that ran to its end."""

    namespace: str
    artifacts: Path
    hosts: list = field(default_factory=list)
    finished: list = field(default_factory=list)

    def kubectl(self, *arguments, given=None):
        return kubectl("--namespace", self.namespace, *arguments, given=given)

    def run_pod(self, task, pod, command, evict_when=None):
        """Returns the log, or None if the pod was evicted. A failure raises, so that no retry hides it."""
        name = pod["metadata"]["name"] = f"{task.replace('_', '-')}-{uuid.uuid4().hex[:6]}"
        spec = pod["spec"] | {"hostAliases": self.hosts, "serviceAccountName": "tessvet"}
        spec["volumes"].append({"name": "artifacts", "persistentVolumeClaim": {"claimName": ARTIFACTS_CLAIM}})
        spec["containers"][0]["volumeMounts"].append({"name": "artifacts", "mountPath": str(self.artifacts)})
        spec["containers"][0]["command"] = command
        self.kubectl("create", "--filename", "-", given=[pod | {"spec": spec}])
        deadline = time.monotonic() + POD_SECONDS
        while True:
            found = json.loads(self.kubectl("get", "pod", name, "--output", "json"))
            if found["status"]["phase"] in ("Succeeded", "Failed"):
                break
            assert time.monotonic() < deadline and "ErrImage" not in str(found["status"]), found["status"]
            if evict_when and evict_when(task):
                self.kubectl("delete", "pod", name)
                return None
            time.sleep(0.3)
        log = self.kubectl("logs", name)
        assert found["status"]["phase"] == "Succeeded", f"{name}: {found['status']}\n{log[-5000:]}"
        self.finished.append((task, found["spec"], log))
        return log

    def task_handler(self, documents, form, evict_when=None):
        """A class for kfp.local to run each task with. Its interface is private to kfp, which is pinned."""
        spec, platform = documents
        wishes = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
        containers = {
            (entry["container"]["image"], entry["container"]["args"][-1]): (entry["container"], wishes[label])
            for label, entry in spec["deploymentSpec"]["executors"].items()
        }
        cluster = self

        class PodHandler:
            def __init__(self, image, full_command, **_):
                self.image, self.command = image, full_command

            def run(self):
                task = self.command[-1]
                pod = task_pod(*containers[self.image, task], form)
                log = cluster.run_pod(task, pod, self.command, evict_when)
                return Status.FAILURE if log is None else Status.SUCCESS

        return PodHandler
