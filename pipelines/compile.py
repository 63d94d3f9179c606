"""Write each pipeline's YAML: python -m pipelines.compile"""

from pathlib import Path

from kfp import compiler

from pipelines import COMPILED
from pipelines.sector import sector
from pipelines.training import training
from pipelines.update import update


def compile_all(folder: Path) -> None:
    for name, pipeline in {"sector": sector, "training": training, "update": update}.items():
        compiler.Compiler().compile(pipeline, str(folder / f"{name}.yaml"))


if __name__ == "__main__":
    compile_all(COMPILED)
