"""A client of MLflow's tracking server and registry."""

import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from http import HTTPStatus
from pathlib import Path
from typing import Any

import mlflow
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException
from requests import RequestException
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from tessvet import __version__, storage
from tessvet.errors import OutageError, TessvetError, UsageError
from tessvet.registry.pyfunc import ENSEMBLE_FOLDER, Packable, save_pyfunc

EXPERIMENT = "tessvet"
CHAMPION, CHALLENGER = "champion", "challenger"
CONTENT_TAG, DECISION_TAG = "tessvet.content", "decision"
# MLflow's limits.
MAX_TEXT_LENGTH, MAX_PARAMETER_LENGTH = 5000, 6000
_MODEL_URI = re.compile(r"models:/+([^/@]+)(?:@([\w-]+)|/(\d+|latest))/?")
_MODEL_SUMMARY = (
    "Sorts TESS transit signals into planets, binaries and noise. The schedule uses the version with the alias "
    "`champion`. Each version's page says what it was trained on, how good it is and how to call it."
)


class RunStatus(StrEnum):
    RUNNING = "RUNNING"
    FINISHED = "FINISHED"
    FAILED = "FAILED"
    KILLED = "KILLED"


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
                uri = f"{source}/artifacts/{ENSEMBLE_FOLDER}/{file}"
                return Path(
                    mlflow.artifacts.download_artifacts(uri, dst_path=folder, tracking_uri=self.uri)
                ).read_bytes()

        return read

    def start_run(self, name: str, parameters: Mapping[str, object], *, parent: str | None = None) -> str:
        """Start an MLflow run and return its id."""
        with self._reaching():
            experiment = self.client.get_experiment_by_name(EXPERIMENT)
            experiment_id = (
                experiment.experiment_id if experiment else self.client.create_experiment(EXPERIMENT, self._artifacts)
            )
            tags = {"tessvet.version": __version__} | ({"mlflow.parentRunId": parent} if parent else {})
            run_id: str = self.client.create_run(experiment_id, tags=tags, run_name=name).info.run_id
        self.log_parameters(run_id, parameters)
        return run_id

    @contextmanager
    def run(self, name: str, parameters: Mapping[str, object]) -> Iterator[str]:
        """Start an MLflow run and yield its id. It ends as failed if the block raises."""
        run_id, status = self.start_run(name, parameters), RunStatus.FAILED
        try:
            yield run_id
            status = RunStatus.FINISHED
        finally:
            self.set_status([run_id], status)

    def has_run(self, run_id: str) -> bool:
        """Whether this server holds the run, and it has not been deleted."""
        with self._reaching():
            try:
                return bool(self.client.get_run(run_id).info.lifecycle_stage == "active")
            except MlflowException as error:
                if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                    raise
                return False

    def set_status(self, run_ids: Sequence[str], status: RunStatus) -> None:
        change = self.client.update_run if status == RunStatus.RUNNING else self.client.set_terminated
        with self._reaching():
            for run_id in run_ids:
                change(run_id, status.value)

    def log_parameters(self, run_id: str, parameters: Mapping[str, object]) -> None:
        """Add parameters to a run. One that it has already stays as it is."""
        with self._reaching():
            present = self.client.get_run(run_id).data.params
            new = {key: str(value)[:MAX_PARAMETER_LENGTH] for key, value in parameters.items() if key not in present}
            self.client.log_batch(run_id, params=[Param(key, text) for key, text in new.items()])

    def log_metrics(self, run_id: str, metrics: Mapping[str, float]) -> None:
        now_ms = int(1000 * time.time())
        with self._reaching():
            self.client.log_batch(run_id, metrics=[Metric(key, value, now_ms, 0) for key, value in metrics.items()])

    def extend_curves(self, run_id: str, curves: Mapping[str, Sequence[float]]) -> None:
        """Log those steps of each curve that the run does not have yet."""
        now_ms = int(1000 * time.time())
        with self._reaching():
            steps = {key: {point.step for point in self.client.get_metric_history(run_id, key)} for key in curves}
            points = [Metric(key, v, now_ms, step) for key, values in curves.items() for step, v in enumerate(values)]
            self.client.log_batch(run_id, metrics=[point for point in points if point.step not in steps[point.key]])

    def log_files(self, run_id: str, files: Mapping[str, bytes], under: str) -> None:
        with self._reaching(), tempfile.TemporaryDirectory() as folder:
            for name, data in files.items():
                Path(folder, name).write_bytes(data)
            self.client.log_artifacts(run_id, folder, under)

    def register(self, name: str, run_id: str, model: Packable) -> Version:
        """Store the ensemble in a run as one pyfunc model, and make that a new version."""
        description = model.description
        with self._reaching(), tempfile.TemporaryDirectory() as scratch:
            save_pyfunc(model, name, saved := Path(scratch, "model"))
            self.client.log_artifacts(run_id, str(saved), "model")
            if not self.client.search_registered_models(f"name = '{name}'"):
                self.client.create_registered_model(name, description=_MODEL_SUMMARY)
            source = f"{self.client.get_run(run_id).info.artifact_uri}/model"
            tags = {CONTENT_TAG: model.content, "preset": description.preset, "recipe": description.recipe.name}
            tags["training_data"] = description.provenance.training_data
            return Version(name, int(self.client.create_model_version(name, source, run_id, tags).version))

    def describe(self, version: Version, markdown: str) -> None:
        """Write the text of a version's page, unless it has one, which a user may have edited."""
        if not self._entry(version).description:
            with self._reaching():
                self.client.update_model_version(version.name, str(version.number), markdown[:MAX_TEXT_LENGTH])

    def run_of(self, version: Version) -> str:
        return str(self._entry(version).run_id or "")

    def parameter_of(self, version: Version, key: str) -> str | None:
        """A parameter of the run that made a version, if that run is still there."""
        if not (run_id := self.run_of(version)) or not self.has_run(run_id):
            return None
        with self._reaching():
            value: str | None = self.client.get_run(run_id).data.params.get(key)
        return value

    def is_decided(self, version: Version) -> bool:
        return DECISION_TAG in self._entry(version).tags

    def set_alias(self, version: Version, alias: str, reason: str) -> None:
        """Make a version the champion or the challenger, and record why."""
        name, number = version.name, str(version.number)
        was_challenger = self.aliased(name, CHALLENGER) == version
        with self._reaching():
            self.client.set_registered_model_alias(name, alias, number)
            if alias == CHAMPION and was_challenger:
                self.client.delete_registered_model_alias(name, CHALLENGER)
            self.client.set_model_version_tag(name, number, DECISION_TAG, f"{alias}: {reason}"[:MAX_TEXT_LENGTH])

    def _entry(self, version: Version) -> Any:
        with self._reaching():
            return self.client.get_model_version(version.name, str(version.number))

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
        except (MlflowException, RequestException, SQLAlchemyError) as error:
            cause = _without_credentials(str(error).splitlines()[0])[:300]
            cure = "check that it is up, MLFLOW_TRACKING_URI and its credentials"
            kind = OutageError if self._is_outage(error) else TessvetError
            raise kind(f"MLflow at {self.address} failed ({cause}); {cure}") from None

    def _is_outage(self, error: Exception) -> bool:
        """Whether the server did not answer, or failed itself, so that a later try may work."""
        if isinstance(error, MlflowException):  # one with no answer behind it has the status 500 too
            return self.uri.startswith("http") and error.get_http_status_code() >= HTTPStatus.INTERNAL_SERVER_ERROR
        if isinstance(error, RequestException):
            return error.response is None or error.response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR
        return isinstance(error, OperationalError) and not self.uri.startswith("sqlite")


def _without_credentials(text: str) -> str:
    return re.sub(r"://[^/\s]*@", "://", text)
