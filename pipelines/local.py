"""Run a compiled pipeline on this machine, with each task as a process.

python -m pipelines.local sector '{"paths": ["my-files"], "store": "tessvet-store", "model": "bundled"}'
"""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

from kfp import components, local

from pipelines import COMPILED

ARTIFACTS = Path("local_outputs")


def run_pipeline(name: str, arguments: dict[str, Any], artifacts: Path) -> str:
    """Returns the pipeline's output. KFP leaves `print` patched after a parallel loop, so print with sys.stdout."""
    warnings.filterwarnings("ignore", "You may be attemping to run a task that uses custom or non-Python base image")
    local.init(runner=local.SubprocessRunner(use_venv=False), pipeline_root=str(artifacts.resolve()))
    return str(components.load_component_from_file(str(COMPILED / f"{name}.yaml"))(**arguments).output)


if __name__ == "__main__":
    sys.stdout.write(run_pipeline(sys.argv[1], json.loads(sys.argv[2]), ARTIFACTS) + "\n")
