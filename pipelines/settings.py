"""A deployment's settings, which reach the registration Job as the variables of its config map."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from components import CUDA_SUFFIX, IMAGE
from pipelines import COMPILED, KfpMapping, read_compiled
from tessvet.archive.settings import ArchiveSettings
from tessvet.errors import UsageError
from tessvet.stages.sharding import check_shard_count

PREFIX = "TESSVET_"
_TYPES = {"BOOLEAN": (bool,), "NUMBER_INTEGER": (int,), "NUMBER_DOUBLE": (int, float), "LIST": (list,)}
_EXAMPLES = {"BOOLEAN": "true or false", "NUMBER_INTEGER": "4", "NUMBER_DOUBLE": "0.5", "LIST": '["a", "b"]'}


@dataclass(frozen=True, slots=True, kw_only=True)
class Deployment:
    """What to register: the schedule, its account, and each pipeline's YAML with this image and these defaults."""

    cron: str
    service_account: str
    pipelines: dict[str, list[KfpMapping]]

    @classmethod
    def from_variables(cls, variables: Mapping[str, str]) -> Self:
        """Read the TESSVET_ variables. TESSVET_SHARD_COUNT becomes each pipeline's default `shard_count`, and so on."""
        given = {
            name.removeprefix(PREFIX).lower(): text.strip()
            for name, text in variables.items()
            if name.startswith(PREFIX)
        }
        cron, image, account = (given.pop(name, "") for name in ("schedule", "image", "service_account"))
        if len(cron.split()) != 6:
            raise UsageError(f"TESSVET_SCHEDULE is {cron!r}; it needs six fields, seconds first, as in '0 0 6 * * *'")
        if ":" not in image.rpartition("/")[2] or "@" in image or image.endswith(":latest"):
            raise UsageError(f"TESSVET_IMAGE is {image!r}; it needs a tag of its own, as in {IMAGE}")
        pipelines = {path.stem: read_compiled(path.stem) for path in sorted(COMPILED.glob("*.yaml"))}
        forms = [_form(documents) for documents in pipelines.values()]
        if unknown := given.keys() - {name for form in forms for name in form}:
            raise UsageError(f"{PREFIX}{min(unknown).upper()} is neither a setting nor a parameter of a pipeline")
        for form in forms:
            for name in given.keys() & form.keys():
                form[name] |= {
                    "defaultValue": _value(name, given[name], form[name]["parameterType"]),
                    "isOptional": True,
                }
        for spec, _ in pipelines.values():
            for executor in spec["deploymentSpec"]["executors"].values():
                is_cuda = executor["container"]["image"].endswith(CUDA_SUFFIX)
                executor["container"]["image"] = image + CUDA_SUFFIX * is_cuda
        deployment = cls(cron=" ".join(cron.split()), service_account=account, pipelines=pipelines)
        _check_update(deployment.defaults("update"))
        return deployment

    def defaults(self, pipeline: str) -> KfpMapping:
        """A pipeline's default arguments, with integers restored: the YAML holds every number as a float."""
        return {
            name: int(field["defaultValue"]) if field["parameterType"] == "NUMBER_INTEGER" else field["defaultValue"]
            for name, field in _form(self.pipelines[pipeline]).items()
            if "defaultValue" in field
        }


def _form(documents: list[KfpMapping]) -> dict[str, KfpMapping]:
    return dict(documents[0]["root"]["inputDefinitions"]["parameters"])


def _value(name: str, text: str, kind: str) -> Any:
    if kind == "STRING":
        if re.search("://([^/]*|[^/]*:.*)@", text):
            # KFP shows parameters to everyone who can see a run.
            raise UsageError(f"{PREFIX}{name.upper()} must not hold credentials; they belong in the secret tessvet-s3")
        return text
    try:
        value = json.loads(text.lower() if kind == "BOOLEAN" else text)
    except ValueError:
        value = None
    if type(value) not in _TYPES[kind]:
        raise UsageError(f"{PREFIX}{name.upper()} must look like {_EXAMPLES[kind]}")
    return (
        [_value(name, item, "STRING") if isinstance(item, str) else item for item in value] if kind == "LIST" else value
    )


def _check_update(defaults: KfpMapping) -> None:
    """Check the update's defaults, so that a slip stops the deployment, which is watched, and not each later run."""
    ArchiveSettings(
        url=defaults["archive"] or None,
        bucket_endpoint=defaults["bucket_endpoint"] or None,
        connections=defaults["connections"],
        timeout_seconds=defaults["timeout"],
        attempts=defaults["attempts"],
    )
    check_shard_count(defaults["shard_count"], name=f"{PREFIX}SHARD_COUNT")
    if "://" not in defaults["store"]:
        raise UsageError(
            f"TESSVET_STORE is {defaults['store']!r}; pods share no folder, so it needs s3://BUCKET/PREFIX"
        )
