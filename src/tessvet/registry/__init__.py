"""MLflow: runs, the registered ensemble and its aliases."""

import os

from tessvet.core.extras import require_extra

require_extra("registry")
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

from tessvet.registry.client import CHALLENGER, CHAMPION, Registry, RunStatus, Version  # noqa: E402

__all__ = ["CHALLENGER", "CHAMPION", "Registry", "RunStatus", "Version"]
