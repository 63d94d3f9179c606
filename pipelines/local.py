"""Run a compiled pipeline on this machine, with each task as a process, and print its output.

python -m pipelines.local sector '{"paths": "my-files", "store": "tessvet-store", "model": "bundled"}'
"""

import argparse
import json
import sys
import warnings
from pathlib import Path

import yaml
from kfp import components, local
from kfp.dsl.types.type_utils import InconsistentTypeException

from pipelines import FORMS, KfpMapping, all_tasks, form_fields, read_compiled
from tessvet.stages.pipeline.forms import FIELD_OF_OPTION


def run_pipeline(documents: list[KfpMapping], arguments: KfpMapping, artifacts: Path) -> str:
    """Run a pipeline and return its output. After a parallel loop, KFP leaves `print` and the root logger patched."""
    warnings.filterwarnings("ignore", "You may be attemping to run a task that uses custom or non-Python base image")
    warnings.filterwarnings("ignore", ".* no effect in the current local runner")
    local.init(runner=local.SubprocessRunner(use_venv=False), pipeline_root=str(artifacts.resolve()))
    return str(components.load_component_from_text(yaml.safe_dump_all(documents))(**arguments).output)


def for_this_machine(name: str) -> list[KfpMapping]:
    """Read a compiled pipeline without its retries, which here would only hold an error back for minutes."""
    spec, platform = read_compiled(name)
    for task in all_tasks([spec, platform]):
        task.pop("retryPolicy", None)
    # KFP puts this interpreter's path into a shell line, where a space would split it.
    for executor in spec["deploymentSpec"]["executors"].values():
        command = executor["container"]["command"]
        command[2] = command[2].replace(" python3 ", " 'python3' ")
    return [spec, platform]


def as_typed(documents: list[KfpMapping], arguments: KfpMapping) -> KfpMapping:
    """The arguments as the form takes them. Here a list may be a JSON list, and a field may go by its option's name."""
    kinds, typed = {name: field["parameterType"] for name, field in form_fields(documents).items()}, {}
    for given_name, value in arguments.items():
        name = FIELD_OF_OPTION.get(given_name, given_name)
        if kinds.get(name) == "STRING" and isinstance(value, list | int):
            value = json.dumps(value, ensure_ascii=False)
        typed[name] = float(value) if kinds.get(name) == "NUMBER_DOUBLE" and isinstance(value, int) else value
    return typed


def finished_tasks(artifacts: Path) -> list[Path]:
    """The folder of each task that has succeeded, oldest first. KFP writes a task's outputs there as it ends."""
    outputs = sorted(artifacts.rglob("executor_output.json"), key=lambda path: path.stat().st_mtime_ns)
    return [path.parent for path in outputs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pipeline", choices=FORMS)
    parser.add_argument("arguments", type=json.loads, help="the form's fields, as a JSON object")
    parser.add_argument("--artifacts", type=Path, default="local_outputs", help="the folder for what the UI would show")
    parser.add_argument("--output-file", type=Path, help="also write the pipeline's output to this file")
    options = parser.parse_args()
    documents = for_this_machine(options.pipeline)
    try:
        output = run_pipeline(documents, as_typed(documents, options.arguments), options.artifacts)
    except (RuntimeError, TypeError, InconsistentTypeException) as error:  # a task has said why, or a field is wrong
        sys.exit(str(error))
    if options.output_file:
        options.output_file.write_text(output)
    sys.stdout.write(f"\n{output}\n")


if __name__ == "__main__":
    main()
