"""MLflow: runs, the registered ensemble and its aliases."""

import os
import re
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any

# Set before MLflow is imported: it would otherwise call home, and retry a dead server for four minutes.
for _name, _value in {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "4",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
}.items():
    os.environ.setdefault(_name, _value)

import mlflow  # noqa: E402
from mlflow.entities import Metric, Param  # noqa: E402
from mlflow.exceptions import MlflowException  # noqa: E402
from mlflow.models import ModelSignature  # noqa: E402
from mlflow.types.schema import AnyType, ColSpec, Schema  # noqa: E402
from sqlalchemy.exc import SQLAlchemyError  # noqa: E402

from tessvet import __version__, storage  # noqa: E402
from tessvet.errors import TessvetError, UsageError  # noqa: E402
from tessvet.models.description import Description  # noqa: E402
from tessvet.schema import REAL, SCORES  # noqa: E402
from tessvet.views.table import views_schema  # noqa: E402

EXPERIMENT = "tessvet"
CHAMPION, CHALLENGER = "champion", "challenger"
CONTENT_TAG = "tessvet.content"
_ENSEMBLE_FOLDER = "ensemble"
_MODEL_URI = re.compile(r"models:/+([^/@]+)(?:@([\w-]+)|/(\d+|latest))/?")
_NEEDED_TO_PREDICT = ("numba", "numpy", "pandas", "pyarrow", "safetensors", "torch")


@dataclass(frozen=True, slots=True)
class Version:
    name: str
    number: int

    @property
    def uri(self) -> str:
        return f"models:/{self.name}/{self.number}"


class Registry:
    """A client of the server in MLFLOW_TRACKING_URI, else SQLite in the store. It uses no global state."""

    def __init__(self, store: str, *, create: bool = False) -> None:
        self.uri, self._artifacts = os.environ.get("MLFLOW_TRACKING_URI", ""), None
        if not self.uri:
            location = storage.absolute(store)
            if "://" in location:
                raise UsageError("a store in a bucket cannot hold MLflow's database; set MLFLOW_TRACKING_URI")
            folder = Path(location, "mlflow")
            if not create and not (folder / "mlflow.db").exists():
                raise TessvetError(f"{location} holds no models; train one, or set --store or MLFLOW_TRACKING_URI")
            folder.mkdir(parents=True, exist_ok=True)
            self.uri, self._artifacts = f"sqlite:///{folder}/mlflow.db", (folder / "artifacts").as_uri()
        with self._reaching():
            self.client = mlflow.MlflowClient(self.uri, self.uri)

    @property
    def address(self) -> str:
        """The server's URI without its credentials, for messages."""
        return _without_credentials(self.uri)

    def resolve(self, model_uri: str) -> Version:
        if not (match := _MODEL_URI.fullmatch(model_uri)):
            raise UsageError(f"{model_uri} is not like models:/tessvet@champion or models:/tessvet/3")
        name, alias, number = match.groups()
        versions = self._versions(name)
        if not versions:
            raise TessvetError(f"MLflow at {self.address} has no model called {name}")
        found = (
            self.aliased(name, alias) if alias else Version(name, max(versions) if number == "latest" else int(number))
        )
        if found is None or found.number not in versions:
            raise TessvetError(
                f"the model {name} at {self.address} has no {'alias' if alias else 'version'} {alias or number}"
            )
        return found

    def aliased(self, name: str, alias: str) -> Version | None:
        if not self._versions(name):
            return None
        with self._reaching():
            number = self.client.get_registered_model(name).aliases.get(alias)
        return Version(name, int(number)) if number else None

    def with_content(self, name: str, content: str) -> Version | None:
        """Find the first version whose files have this content hash."""
        found = [number for number, entry in self._versions(name).items() if entry.tags.get(CONTENT_TAG) == content]
        return Version(name, min(found)) if found else None

    def reader(self, version: Version) -> Callable[[str], bytes]:
        """A function that downloads a file of the version's ensemble, by name."""
        with self._reaching():
            source = self.client.get_model_version_download_uri(version.name, str(version.number))

        def read(file: str) -> bytes:
            with self._reaching(), tempfile.TemporaryDirectory() as folder:
                uri = f"{source}/artifacts/{_ENSEMBLE_FOLDER}/{file}"
                return Path(
                    mlflow.artifacts.download_artifacts(uri, dst_path=folder, tracking_uri=self.uri)
                ).read_bytes()

        return read

    @contextmanager
    def run(self, name: str, parameters: Mapping[str, object], *, parent: str | None = None) -> Iterator[str]:
        """Start an MLflow run and yield its id. It ends as failed if the block raises."""
        with self._reaching():
            experiment = self.client.get_experiment_by_name(EXPERIMENT)
            experiment_id = (
                experiment.experiment_id if experiment else self.client.create_experiment(EXPERIMENT, self._artifacts)
            )
            tags = {"tessvet.version": __version__} | ({"mlflow.parentRunId": parent} if parent else {})
            run_id = self.client.create_run(experiment_id, tags=tags, run_name=name).info.run_id
            self.client.log_batch(run_id, params=[Param(key, str(value)[:6000]) for key, value in parameters.items()])
            status = "FAILED"
            try:
                yield run_id
                status = "FINISHED"
            finally:
                self.client.set_terminated(run_id, status)

    def log_metrics(self, run_id: str, metrics: Mapping[str, Sequence[float]]) -> None:
        """Log metrics, each with a value for each step."""
        now_ms = int(1000 * time.time())
        entries = [Metric(key, v, now_ms, step) for key, values in metrics.items() for step, v in enumerate(values)]
        with self._reaching():
            self.client.log_batch(run_id, metrics=entries)

    def log_files(self, run_id: str, files: Mapping[str, bytes], under: str) -> None:
        with self._reaching(), tempfile.TemporaryDirectory() as folder:
            for name, data in files.items():
                Path(folder, name).write_bytes(data)
            self.client.log_artifacts(run_id, folder, under)

    def register(
        self, name: str, run_id: str, description: Description, files: Mapping[str, bytes], content: str
    ) -> Version:
        """Store the ensemble in a run as one pyfunc model, and make that a new version."""
        with self._reaching(), tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*An input example was not provided")  # there is a signature
            ensemble, saved = Path(scratch, _ENSEMBLE_FOLDER), Path(scratch, "model")
            ensemble.mkdir()
            for file, data in files.items():
                (ensemble / file).write_bytes(data)
            mlflow.pyfunc.save_model(
                str(saved),
                python_model=str(Path(__file__).parent / "models" / "mlflow_model.py"),
                artifacts={_ENSEMBLE_FOLDER: str(ensemble)},
                model_config={"name": f"{name}-{content[:8]}"},
                signature=_signature(description),
                # tessvet itself is not listed: it is not on PyPI, where its name could fetch a stranger's package.
                pip_requirements=[f"{p}=={installed_version(p).partition('+')[0]}" for p in _NEEDED_TO_PREDICT],
                metadata={
                    "tessvet": __version__,
                    "recipe": description.recipe.name,
                    **storage.as_json(description.provenance),
                },
            )
            self.client.log_artifacts(run_id, str(saved), "model")
            if not self.client.search_registered_models(f"name = '{name}'"):
                self.client.create_registered_model(name, description="Sorts TESS transit signals")
            source = f"{self.client.get_run(run_id).info.artifact_uri}/model"
            tags = {CONTENT_TAG: content, "preset": description.preset, "recipe": description.recipe.name}
            tags["training_data"] = description.provenance.training_data
            return Version(name, int(self.client.create_model_version(name, source, run_id, tags).version))

    def set_alias(self, version: Version, alias: str, reason: str) -> None:
        with self._reaching():
            self.client.set_registered_model_alias(version.name, alias, str(version.number))
            self.client.set_model_version_tag(version.name, str(version.number), "decision", f"{alias}: {reason}")

    def _versions(self, name: str) -> dict[int, Any]:
        if not re.fullmatch(r"[\w.-]+", name):
            raise UsageError(f"a model's name has only letters, digits, dots and dashes, unlike {name!r}")
        versions: dict[int, Any] = {}
        token = None
        with self._reaching():
            while True:
                page = self.client.search_model_versions(f"name = '{name}'", max_results=1000, page_token=token)
                versions |= {int(entry.version): entry for entry in page}
                if not (token := page.token):
                    return versions

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (MlflowException, SQLAlchemyError) as error:
            cause = _without_credentials(str(error).splitlines()[0])[:300]
            cure = "check that it is up, MLFLOW_TRACKING_URI and its credentials"
            raise TessvetError(f"MLflow at {self.address} failed ({cause}); {cure}") from None


def _without_credentials(text: str) -> str:
    return re.sub(r"://[^/\s]*@", "://", text)


def _signature(description: Description) -> ModelSignature:
    """The pyfunc's signature. It lists every column of the views, or MLflow would warn of those that are passed over.

    They are of any type, since MLflow would check a typed array one value at a time, and refuse a null.
    """
    names = views_schema(description.recipe, plots=False).names
    inputs = [ColSpec(AnyType(), name, required=name == "tic_id") for name in names]
    outputs = [ColSpec("double" if field.type == REAL else "string", field.name, required=False) for field in SCORES]
    outputs[0] = ColSpec("double", SCORES[0].name)
    return ModelSignature(Schema(list(inputs)), Schema(list(outputs)))
