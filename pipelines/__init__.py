"""The Kubeflow pipelines, and the code that compiles, registers and runs them.

Each graph has one layer, with only loops below it, and no loop is ever empty. The UI shows an empty loop, or a nested
pipeline whose steps are skipped, as running for ever.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from tessvet.stages.pipeline.fields import Form
from tessvet.stages.pipeline.forms import SectorForm, TrainingForm, UpdateForm

COMPILED = Path(__file__).parent / "compiled"
FORMS: dict[str, type[Form]] = {"sector": SectorForm, "training": TrainingForm, "update": UpdateForm}
# A mapping in KFP's YAML, or the arguments of a pipeline.
KfpMapping = dict[str, Any]


def read_compiled(name: str) -> list[KfpMapping]:
    """Read a pipeline's two YAML documents: its graph, and what its tasks ask of Kubernetes."""
    return list(yaml.load_all((COMPILED / f"{name}.yaml").read_text(), yaml.CSafeLoader))


def form_fields(documents: list[KfpMapping]) -> dict[str, KfpMapping]:
    """A compiled pipeline's parameters, by name."""
    return dict(documents[0]["root"]["inputDefinitions"]["parameters"])


def all_tasks(documents: list[KfpMapping]) -> Iterator[KfpMapping]:
    """A compiled pipeline's steps, loops and conditions, at every depth."""
    for graph in [documents[0]["root"], *documents[0]["components"].values()]:
        yield from graph.get("dag", {}).get("tasks", {}).values()
