"""The Kubeflow pipelines, and the code that compiles, registers and runs them."""

from pathlib import Path
from typing import Any

import yaml

COMPILED = Path(__file__).parent / "compiled"
# A mapping in KFP's YAML, or the arguments of a pipeline.
KfpMapping = dict[str, Any]


def read_compiled(name: str) -> list[KfpMapping]:
    """Read a pipeline's two YAML documents: its graph, and what its tasks ask of Kubernetes."""
    return list(yaml.load_all((COMPILED / f"{name}.yaml").read_text(), yaml.CSafeLoader))
