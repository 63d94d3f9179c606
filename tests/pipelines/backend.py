"""Stands in for KFP's form, driver and launcher, and for Argo, as KFP 2.17.0 and Argo 4.0.5 were seen to behave.

It walks a compiled graph, makes each step's pod, and hands that to a function: a script, or a real cluster.
"""

import graphlib
import json
import math
import re
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path

from pipelines import form_fields

FORM_ACCOUNT = "pipeline-runner"
LAUNCHER_LINES = "launcher: publishing the step's state\n"
_PLACEHOLDER = re.compile(r"\{\{\$\.inputs\.parameters\['(.+)'\]\}\}")


class Ending(StrEnum):
    SUCCEEDED = auto()
    EXIT_STATUS = auto()
    OUT_OF_MEMORY = auto()
    EVICTED_BY_KUBELET = auto()
    DRAINED = auto()
    DELETED = auto()


FAILURES = set(Ending) - {Ending.SUCCEEDED}
# A drained pod was retried 3 times in 4 by default. This is the fourth.
_RETRIED = {None: {Ending.DELETED}, "POLICY_ON_ERROR": {Ending.DELETED}, "POLICY_ALWAYS": FAILURES}


class State(StrEnum):
    SUCCEEDED = auto()
    FAILED = auto()
    SKIPPED = auto()
    RUNNING_FOR_EVER = auto()


class DriverError(Exception):
    pass


class FormRefusal(Exception):
    pass


@dataclass
class Attempt:
    """How a pod ended. One that cannot start takes for ever. `written` is the step's executor_output.json."""

    ending: Ending = Ending.SUCCEEDED
    seconds: float = 60
    written: dict = field(default_factory=dict)
    log: str = ""


@dataclass
class Step:
    """One try of a step. `layers` are the names that a user clicks through to reach it, ending with its own."""

    function: str
    layers: tuple[str, ...]
    inputs: dict
    pod: dict
    output_file: Path
    attempt: Attempt | None = None

    @property
    def container(self):
        return self.pod["spec"]["containers"][0]

    @property
    def launcher_variables(self):
        """The launcher runs in the step's container."""
        return {variable["name"] for variable in self.container["env"]}

    def download(self, artifact):
        """An artifact's file, which a browser names as its address ends."""
        return Path(self.attempt.written["artifacts"][artifact]["artifacts"][0]["uri"])


def type_into_form(documents, **typed):
    """The arguments that the UI makes of what was typed."""
    arguments = {}
    for name, text in typed.items():
        spec = form_fields(documents)[name]
        if text not in spec.get("literals", [text]):
            raise FormRefusal(f"{text} is not in the drop-down")
        try:
            arguments[name] = text if spec["parameterType"] == "STRING" else json.loads(text)
        except ValueError:
            raise FormRefusal(
                f"Invalid input. This parameter should be in {spec['parameterType'].lower()} type"
            ) from None
    return arguments


@dataclass
class Run:
    """A run of a compiled pipeline. `shown` is the UI's state of each box, and `pod_count` includes the drivers."""

    documents: list
    arguments: dict
    run_pod: Callable[[Step], Attempt]
    artifacts: Path = Path("/artifacts")
    account: str = FORM_ACCOUNT
    steps: list[Step] = field(default_factory=list)
    shown: dict[tuple[str, ...], State] = field(default_factory=dict)
    drivers: list[tuple[str, ...]] = field(default_factory=lambda: [()])

    def __post_init__(self):
        self.spec, self.platform = self.documents[0], self.documents[1]["platforms"]["kubernetes"]
        self.deadline = self.platform.get("pipelineConfig", {}).get("activeDeadlineSeconds", math.inf)
        fields = form_fields(self.documents)
        assert self.arguments.keys() <= fields.keys()
        values = {name: spec.get("defaultValue") for name, spec in fields.items()} | self.arguments
        outputs = {}
        self.state, self.seconds = self._graph(self.spec["root"], values, (), 0, outputs)
        if self.state is State.SUCCEEDED and (result := self.spec["root"]["dag"].get("outputs")):
            source = result["parameters"]["Output"]["valueFromParameter"]
            self.output = outputs[source["producerSubtask"]][source["outputParameterKey"]]

    @property
    def pod_count(self):
        return len(self.drivers) + len(self.steps)

    def tries_of(self, function):
        return [step for step in self.steps if step.function == function]

    def _graph(self, component, values, layers, start, outputs):
        """Run a graph's tasks in order. Returns its state, and the time at which it ends."""
        tasks, ends = component["dag"]["tasks"], {}
        order = graphlib.TopologicalSorter({name: task.get("dependentTasks", []) for name, task in tasks.items()})
        for name in order.static_order():
            task, inside = tasks[name], (*layers, tasks[name]["taskInfo"]["name"])
            begin = max([start, *(ends[earlier] for earlier in task.get("dependentTasks", []))])
            outputs[name] = {}
            state, ends[name] = self._task(task, _resolve(task, values, outputs), inside, begin, outputs[name])
            # Only a launcher marks the boxes round its step as finished.
            is_empty = not any(step.layers[: len(inside)] == inside for step in self.steps)
            self.shown[inside] = State.RUNNING_FOR_EVER if state is State.SUCCEEDED and is_empty else state
            if state in (State.FAILED, State.RUNNING_FOR_EVER):
                return state, ends[name]
        return State.SUCCEEDED, max(ends.values())

    def _task(self, task, inputs, layers, start, outputs):
        self.drivers.append(layers)
        component = self.spec["components"][task["componentRef"]["name"]]
        if (condition := task.get("triggerPolicy", {}).get("condition")) and not _holds(condition, inputs):
            return State.SKIPPED, start
        if "dag" not in component:
            return self._retrying(task, component, inputs, layers, start, outputs)
        if not (loop := task.get("parameterIterator")):
            return self._graph(component, inputs, layers, start, {})

        def iterate(number, item):
            self.drivers.append(inside := (*layers, f"item {number}"))
            return self._graph(component, inputs | {loop["itemInput"]: item}, inside, start, {})

        items = inputs[loop["items"]["inputParameter"]]
        with ThreadPoolExecutor(2) as pool:
            results = [(State.SUCCEEDED, start), *pool.map(iterate, range(len(items)), items)]
        return max(results, key=lambda result: (result[0] is not State.SUCCEEDED, result[1]))

    def _retrying(self, task, component, inputs, layers, start, outputs):
        policy, now = task["retryPolicy"], start
        window_end = start + float(policy["backoffMaxDuration"].removesuffix("s"))
        for number in range(policy.get("maxRetryCount", 0) + 1):
            self.steps.append(step := self._step(component, inputs, layers))
            attempt = step.attempt = self.run_pod(step)
            attempt.log += LAUNCHER_LINES
            killed_at = min(self.deadline, window_end if number else math.inf)
            now += attempt.seconds
            if now > killed_at:
                return State.FAILED, killed_at
            if now == math.inf:
                return State.RUNNING_FOR_EVER, now
            if attempt.ending is Ending.SUCCEEDED:
                outputs |= attempt.written.get("parameterValues", {})
                return State.SUCCEEDED, now
            now += float(policy["backoffDuration"].removesuffix("s")) * policy["backoffFactor"] ** number
            if attempt.ending not in _RETRIED[policy.get("policy")] or now > window_end:
                break
        return State.FAILED, now

    def _step(self, component, inputs, layers):
        label = component["executorLabel"]
        container = self.spec["deploymentSpec"]["executors"][label]["container"]
        folder = self.artifacts / f"{label}-{uuid.uuid4().hex[:6]}"
        artifacts = {
            name: {"artifacts": [{"name": name, "type": spec["artifactType"], "uri": str(folder / name)}]}
            for name, spec in component.get("outputDefinitions", {}).get("artifacts", {}).items()
        }
        # Numbers travel as floats, and whole ones are printed with no point.
        values = {name: int(v) if isinstance(v, float) and v.is_integer() else v for name, v in inputs.items()}
        outputs = {"artifacts": artifacts, "outputFile": str(folder / "executor_output.json")}
        given = json.dumps({"inputs": {"parameterValues": values}, "outputs": outputs})
        command = [given if word == "{{$}}" else word for word in (*container.get("command", []), *container["args"])]
        pod = task_pod(container, self.platform["deploymentSpec"]["executors"].get(label, {}), inputs, command)
        pod["spec"]["serviceAccountName"] = self.account
        return Step(command[-1], layers, values, pod, folder / "executor_output.json")


def _resolve(task, values, outputs):
    inputs = {}
    for name, source in task.get("inputs", {}).get("parameters", {}).items():
        try:
            if "runtimeValue" in source:
                inputs[name] = source["runtimeValue"]["constant"]
            elif produced := source.get("taskOutputParameter"):
                inputs[name] = outputs[produced["producerTask"]][produced["outputParameterKey"]]
            else:
                inputs[name] = values[source["componentInputParameter"]]
        except KeyError as missing:
            raise DriverError(f"the graph round {task['taskInfo']['name']} was not given {missing}") from None
    return inputs


def _holds(condition, inputs):
    expression = condition.replace("inputs.parameter_values", "inputs").replace("!(", "not (")
    return eval(expression, {"inputs": inputs})


def _in_pod_spec(text, inputs):
    """The driver takes a parameter's value only if it is a string. Any other becomes the empty string."""
    if not (placeholder := _PLACEHOLDER.fullmatch(text)):
        return text
    if placeholder[1] not in inputs:
        raise DriverError(f"the step has no input {placeholder[1]}")
    return value if isinstance(value := inputs[placeholder[1]], str) else ""


def task_pod(container, wishes, inputs, command):
    """A restricted pod with a read-only root. `wishes` is the task's part of the platform spec."""
    known = {"secretAsEnv", "configMapAsEnv", "emptyDirMounts", "securityContext", "podMetadata", "tolerations"}
    assert wishes.keys() <= known
    variables = [{"name": "KFP_POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]
    for kind in ("secret", "configMap"):
        for source in wishes.get(f"{kind}AsEnv", []):
            for entry in source["keyToEnv"]:
                reference = {"name": source[f"{kind}Name"], "key": entry[f"{kind}Key"], "optional": source["optional"]}
                variables.append({"name": entry["envVar"], "valueFrom": {f"{kind}KeyRef": reference}})
    asked = container["resources"]
    requests, limits = (
        {name.lower(): asked[key] for name in ("Cpu", "Memory") if (key := f"resource{name}{bound}") in asked}
        for bound in ("Request", "Limit")
    )
    if (accelerator := asked.get("accelerator")) and (count := _in_pod_spec(accelerator["resourceCount"], inputs)):
        limits[accelerator["resourceType"]] = count
    folders = wishes.get("emptyDirMounts", [])
    main = {
        "name": "main",
        "image": _in_pod_spec(container["image"], inputs),
        "command": command,
        "env": variables,
        "resources": {"requests": requests, "limits": limits},
        "volumeMounts": [{"name": folder["volumeName"], "mountPath": folder["mountPath"]} for folder in folders],
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }
    user = {key: int(v) if isinstance(v, str) else v for key, v in wishes.get("securityContext", {}).items()}
    spec = {
        "containers": [main],
        "restartPolicy": "Never",
        "securityContext": user | {"seccompProfile": {"type": "RuntimeDefault"}},
        "tolerations": wishes.get("tolerations", []),
        "volumes": [
            {"name": folder["volumeName"], "emptyDir": {key: folder.get(key) for key in ("medium", "sizeLimit")}}
            for folder in folders
        ],
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": dict(wishes.get("podMetadata", {})), "spec": spec}
