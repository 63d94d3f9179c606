"""Pack an ensemble as an MLflow model that loads from its own requirements."""

import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version as installed_version
from pathlib import Path

import mlflow
import pyarrow as pa
from mlflow.models import ModelSignature
from mlflow.types.schema import ColSpec, Schema

from tessvet import __version__, storage
from tessvet.models.description import Description
from tessvet.models.frames import input_types
from tessvet.schema import REAL, SCORES

# The name of the artifact, and of its folder, that holds the model's own files.
ENSEMBLE_FOLDER = "ensemble"
_PACKAGE = Path(__file__).parents[1]
# tessvet travels with the model instead: it is not on PyPI, where its name could fetch a stranger's package.
_NEEDED_TO_PREDICT = (
    *("mlflow-skinny", "joblib", "numba", "numpy", "onnxruntime"),
    *("pandas", "pyarrow", "safetensors", "threadpoolctl"),
)


@dataclass(frozen=True, slots=True)
class Packable:
    """A model's description and files, the hash of its content, and a few rows of views that it can score."""

    description: Description
    files: Mapping[str, bytes]
    content: str
    example: pa.Table


def save_pyfunc(model: Packable, name: str, folder: Path) -> None:
    """Write the pyfunc model to a new folder."""
    description = model.description
    with tempfile.TemporaryDirectory() as scratch:
        ensemble, package = Path(scratch, ENSEMBLE_FOLDER), Path(scratch, "tessvet.zip")
        ensemble.mkdir()
        for file, data in model.files.items():
            (ensemble / file).write_bytes(data)
        _zip_package(package)
        mlflow.pyfunc.save_model(
            str(folder),
            python_model=str(_PACKAGE / "models" / "mlflow_model.py"),
            artifacts={ENSEMBLE_FOLDER: str(ensemble), "package": str(package)},
            model_config={"name": f"{name}-{model.content[:8]}"},
            signature=_signature(),
            input_example=_example_frame(model),
            pip_requirements=[f"{p}=={installed_version(p).partition('+')[0]}" for p in _NEEDED_TO_PREDICT],
            metadata={
                "tessvet": __version__,
                "recipe": description.recipe.name,
                **storage.as_json(description.provenance),
            },
        )


def _zip_package(path: Path) -> None:
    """Write what scoring needs of this package, as one file that Python imports from."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(file for ending in ("py", "onnx") for file in _PACKAGE.rglob(f"*.{ending}")):
            archive.write(file, file.relative_to(_PACKAGE.parent))


def _example_frame(model: Packable) -> object:
    """The example as a data frame of plain lists, with None for NaN, which JSON lacks."""
    import pandas as pd

    names = [name for name in input_types(model.description) if name != "host_tic_id"]
    rows = model.example.select(names).to_pylist()
    for row in rows:
        row |= {name: [v if v == v else None for v in cell] for name, cell in row.items() if isinstance(cell, list)}
    return pd.DataFrame(rows)


def _signature() -> ModelSignature:
    """Outputs alone. Views and TCE tables share no column, and MLflow drops each one that a signature leaves out."""
    outputs = [ColSpec("double" if field.type == REAL else "string", field.name, required=False) for field in SCORES]
    outputs[0] = ColSpec("double", SCORES[0].name)
    return ModelSignature(outputs=Schema(list(outputs)))
