"""The Kubeflow pipelines, and the code that compiles, registers and runs them."""

from pathlib import Path
from typing import Any

import yaml

COMPILED = Path(__file__).parent / "compiled"


def read_compiled(name: str) -> list[dict[str, Any]]:
    """A pipeline's two documents: its graph, and what its tasks ask of Kubernetes."""
    return list(yaml.load_all((COMPILED / f"{name}.yaml").read_text(), yaml.CSafeLoader))
