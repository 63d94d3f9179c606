"""Calls kubectl, and runs the pods that the stand-in for Kubeflow's backend makes."""

import copy
import json
import re
import subprocess
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

import yaml

from components import CUDA_SUFFIX
from tests.pipelines.backend import Attempt, Ending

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


@dataclass
class Cluster:
    """A namespace, and a folder of the node that its pods write their artifacts to."""

    namespace: str
    artifacts: Path

    def kubectl(self, *arguments, given=None):
        return kubectl("--namespace", self.namespace, *arguments, given=given)

    def run_pod(self, pod, drain_when=None):
        """Run a step's pod to its end, or evict it once `drain_when` says so. Returns how it ended, and its log."""
        pod, name = copy.deepcopy(pod), f"step-{uuid.uuid4().hex[:6]}"
        pod["metadata"]["name"], spec = name, pod["spec"]
        (container,) = spec["containers"]
        spec["terminationGracePeriodSeconds"] = 1
        spec["volumes"].append({"name": "artifacts", "persistentVolumeClaim": {"claimName": ARTIFACTS_CLAIM}})
        container["volumeMounts"].append({"name": "artifacts", "mountPath": str(self.artifacts)})
        container["env"].append({"name": "NUMBA_DEBUG_CACHE", "value": "1"})  # logs each kernel loaded or compiled
        # The tests have no CUDA image, and no device for it.
        container |= {"image": container["image"].removesuffix(CUDA_SUFFIX), "imagePullPolicy": "Never"}
        self.kubectl("create", "--filename", "-", given=[pod])
        deadline = time.monotonic() + POD_SECONDS
        while True:
            status = json.loads(self.kubectl("get", "pod", name, "--output", "json"))["status"]
            if status["phase"] in ("Succeeded", "Failed"):
                ending = Ending.SUCCEEDED if status["phase"] == "Succeeded" else Ending.EXIT_STATUS
                return ending, self.kubectl("logs", name)
            assert time.monotonic() < deadline and not re.search("ErrImage|ConfigError", str(status)), status
            if drain_when and drain_when():
                self.kubectl("delete", "pod", name)
                return Ending.DRAINED, ""
            time.sleep(0.3)

    def run_step(self, step, drain_when=None):
        ending, log = self.run_pod(step.pod, drain_when)
        written = json.loads(step.output_file.read_text()) if ending is Ending.SUCCEEDED else {}
        return Attempt(ending, written=written, log=log)
