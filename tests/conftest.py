"""Keeps every test, and every process that a test starts, on loopback."""

import logging
import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.servers", "tests.fixtures"]

for name in [name for name in os.environ if name.startswith(("AWS_", "MLFLOW_", "TESSVET_", "FSSPEC_"))]:
    if not name.startswith("TESSVET_TEST_"):
        del os.environ[name]

# pytest-socket guards this process. Child processes meet a proxy on a closed port instead.
CLOSED_PORT = "http://127.0.0.1:9"
DIRECT_HOSTS = ",".join(filter(None, ["127.0.0.1", "localhost", os.environ.get("NODE_IP")]))
for name, value in {"http_proxy": CLOSED_PORT, "https_proxy": CLOSED_PORT, "no_proxy": DIRECT_HOSTS}.items():
    os.environ[name] = os.environ[name.upper()] = value
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ENDPOINT_URL=CLOSED_PORT,
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    MLFLOW_DISABLE_TELEMETRY="true",
    MLFLOW_MODEL_CATALOG_URI="",
    ORT_DISABLE_TELEMETRY="1",
    TESSVET_ARCHIVE=CLOSED_PORT,
)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_leftover_log_handlers(monkeypatch):
    """The command logs to the standard error that it finds, which pytest closes when the test ends."""
    monkeypatch.setattr(logging.getLogger("tessvet"), "handlers", [])


@pytest.fixture(scope="session")
def real_data():
    """The folder of real TESS files."""
    return Path(os.environ["TESSVET_TEST_DATA"])
