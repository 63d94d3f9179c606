"""A deployment's settings, which reach the registration Job as the variables of its config map."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from components import CUDA_SUFFIX, IMAGE
from pipelines import FORMS, KfpMapping, all_tasks, form_fields, read_compiled
from pipelines.update import DEADLINE_HOURS
from tessvet.errors import UsageError
from tessvet.stages.pipeline.fields import DEFAULT_STORE, FormError
from tessvet.stages.pipeline.forms import FIELD_OF_OPTION

PREFIX = "TESSVET_"
MAX_DEADLINE_HOURS = 24 * 365
_DEADLINE = f"{PREFIX}UPDATE_DEADLINE_HOURS"
# As defaults, these would fine-tune the scoring model in every training, and score every sector again each day.
_NOT_SETTINGS = {"training": {"model"}, "update": {"rescore"}}
_TYPES = {"BOOLEAN": (bool,), "NUMBER_INTEGER": (int,), "NUMBER_DOUBLE": (int, float)}
_EXAMPLES = {"BOOLEAN": "true or false", "NUMBER_INTEGER": "4", "NUMBER_DOUBLE": "0.5"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Deployment:
    """What to register: the schedule, its account, and each pipeline's YAML with this image and these defaults."""

    cron: str
    service_account: str
    pipelines: dict[str, list[KfpMapping]]

    @classmethod
    def from_variables(cls, variables: Mapping[str, str], *, has_kubeflow: bool = True) -> Self:
        """Read the TESSVET_ variables. TESSVET_SHARD_COUNT becomes each pipeline's default `shard_count`, and so on."""
        given = {name: text.strip() for name, text in variables.items() if name.startswith(PREFIX)}
        cron, image, account = (given.pop(PREFIX + name, "") for name in ("SCHEDULE", "IMAGE", "SERVICE_ACCOUNT"))
        if not has_kubeflow and (cron or _DEADLINE in given):
            raise UsageError(f"TESSVET_SCHEDULE and {_DEADLINE} are for Kubeflow; patch the CronJob instead")
        if has_kubeflow and len(cron.split()) != 6:
            raise UsageError(f"TESSVET_SCHEDULE is {cron!r}; it needs six fields, seconds first, as in '0 0 6 * * *'")
        if ":" not in image.rpartition("/")[2] or "@" in image or image.endswith(":latest"):
            raise UsageError(f"TESSVET_IMAGE is {image!r}; it needs a tag of its own, as in {IMAGE}")
        pipelines = {name: read_compiled(name) for name in FORMS}
        _set_deadline(pipelines["update"], given.pop(_DEADLINE, str(DEADLINE_HOURS)))
        unused = set(given)
        for name, documents in pipelines.items():
            _set_image(documents, image)
            unused -= _set_defaults(name, documents, given)
        if unused:
            raise UsageError(f"{min(unused)} is neither a setting nor a field that may have another default")
        deployment = cls(cron=" ".join(cron.split()), service_account=account, pipelines=pipelines)
        if not (store := deployment.defaults("update")["store"]).startswith("s3://"):
            raise UsageError(f"TESSVET_STORE is {store!r}; pods share no folder, so it needs s3://BUCKET/PREFIX")
        return deployment

    def defaults(self, pipeline: str) -> KfpMapping:
        return _defaults(self.pipelines[pipeline])


def _defaults(documents: list[KfpMapping]) -> KfpMapping:
    """A pipeline's default arguments, with integers restored: the YAML holds every number as a float."""
    return {
        name: int(field["defaultValue"]) if field["parameterType"] == "NUMBER_INTEGER" else field["defaultValue"]
        for name, field in form_fields(documents).items()
        if "defaultValue" in field
    }


def _set_defaults(pipeline: str, documents: list[KfpMapping], given: Mapping[str, str]) -> set[str]:
    """Put the settings into a pipeline's form, and return those that it took.

    They are checked now, so that a slip stops the deployment, which is watched, and not each later run.
    """
    fields = form_fields(documents)
    variable_of: dict[str, str] = {}
    for variable, text in given.items():
        name = variable.removeprefix(PREFIX).lower()
        name = FIELD_OF_OPTION.get(name, name)
        if name in fields.keys() - _NOT_SETTINGS.get(pipeline, set()):
            if name in variable_of:
                raise UsageError(f"{variable_of[name]} and {variable} set the same field; keep one")
            variable_of[name] = variable
            fields[name] |= {"defaultValue": _value(variable, text, fields[name]["parameterType"]), "isOptional": True}
    try:
        FORMS[pipeline].filled_in(dict.fromkeys(fields, DEFAULT_STORE) | _defaults(documents))
    except FormError as error:
        # Any other field is for whoever starts a run to fill in.
        if problems := [f"{variable_of[name]} {text}" for name, text in error.problems.items() if name in variable_of]:
            raise UsageError("\n".join(problems)) from None
    return set(variable_of.values())


def _value(variable: str, text: str, kind: str) -> str | float:
    if kind == "STRING":
        return text
    try:
        value: float = json.loads(text.lower() if kind == "BOOLEAN" else text)
        if type(value) in _TYPES[kind]:
            return value
    except ValueError:
        pass
    raise UsageError(f"{variable} must look like {_EXAMPLES[kind]}")


def _set_deadline(documents: list[KfpMapping], text: str) -> None:
    hours = float(_value(_DEADLINE, text, "NUMBER_DOUBLE"))
    if not 0.01 <= hours <= MAX_DEADLINE_HOURS:
        raise UsageError(f"{_DEADLINE} is {text}; it must be from 0.01 to {MAX_DEADLINE_HOURS:,}")
    documents[1]["platforms"]["kubernetes"]["pipelineConfig"]["activeDeadlineSeconds"] = round(3600 * hours)


def _set_image(documents: list[KfpMapping], image: str) -> None:
    """Replace the compiled image, both where a pod names it and where a step gets it as an input."""
    replacements = {IMAGE: image, IMAGE + CUDA_SUFFIX: image + CUDA_SUFFIX}
    places = [(executor["container"], "image") for executor in documents[0]["deploymentSpec"]["executors"].values()]
    for task in all_tasks(documents):
        inputs = task.get("inputs", {}).get("parameters", {}).values()
        places += [(given["runtimeValue"], "constant") for given in inputs if "runtimeValue" in given]
    for holder, key in places:
        holder[key] = replacements.get(holder[key], holder[key])
