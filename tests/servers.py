"""Real S3 and MLflow servers for the tests marked `services` and `cluster`."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import boto3
import httpx
import pytest

S3_KEYS = {"AWS_ACCESS_KEY_ID": "test-key", "AWS_SECRET_ACCESS_KEY": "test-secret", "AWS_DEFAULT_REGION": "us-east-1"}


def free_ports(count, host="127.0.0.1"):
    sockets = [socket.create_server((host, 0)) for _ in range(count)]
    ports = [held.getsockname()[1] for held in sockets]
    for held in sockets:
        held.close()
    return ports


@contextmanager
def serving(command, ready_url, folder, env=None):
    with (folder / "server.log").open("wb") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | (env or {}), stdout=log, stderr=log, start_new_session=True
        )
    try:
        deadline = time.monotonic() + 120
        while True:
            try:
                httpx.get(ready_url).raise_for_status()
                break
            except httpx.HTTPError:
                assert process.poll() is None and time.monotonic() < deadline, (folder / "server.log").read_text()
                time.sleep(0.2)
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def running_s3(folder, host="127.0.0.1"):
    """SeaweedFS, with a public bucket `stpubdata` as MAST has. Yields the variables that a client needs."""
    credentials = [{"accessKey": S3_KEYS["AWS_ACCESS_KEY_ID"], "secretKey": S3_KEYS["AWS_SECRET_ACCESS_KEY"]}]
    identities = [
        {"name": "test", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]},
        {"name": "anonymous", "actions": ["Read:stpubdata", "List:stpubdata"]},
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names), host), strict=True))
    command = ["weed", "server", f"-dir={folder}", f"-ip={host}", f"-ip.bind={host}", "-master.telemetry=false"]
    command += ["-master.peers=none", "-master.volumeSizeLimitMB=256", "-volume.max=200", "-volume.preStopSeconds=0"]
    command += ["-volume.minFreeSpace=100MiB", "-s3", "-s3.port.iceberg=0", "-s3.config=s3.json"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    endpoint = f"http://{host}:{ports['s3.port']}"
    with serving(command, f"{endpoint}/status", folder):
        yield S3_KEYS | {"AWS_ENDPOINT_URL": endpoint}


def create_bucket(s3_env, name):
    boto3.client(
        "s3",
        endpoint_url=s3_env["AWS_ENDPOINT_URL"],
        aws_access_key_id=s3_env["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=s3_env["AWS_SECRET_ACCESS_KEY"],
        region_name=s3_env["AWS_DEFAULT_REGION"],
    ).create_bucket(Bucket=name)


@contextmanager
def running_mlflow(folder, s3_env, host="127.0.0.1"):
    """An MLflow server whose artifacts are in S3. Yields its URL."""
    bucket = f"mlflow-{uuid.uuid4().hex[:8]}"
    create_bucket(s3_env, bucket)
    (port,) = free_ports(1, host)
    command = [sys.executable, "-m", "mlflow", "server", "--host", host, "--port", str(port), "--workers", "1"]
    command += ["--backend-store-uri", "sqlite:///db.sqlite", "--artifacts-destination", f"s3://{bucket}"]
    env = s3_env | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with serving(command, f"http://{host}:{port}/health", folder, env):
        yield f"http://{host}:{port}"


@contextmanager
def using(variables):
    """Point this process and its children at servers."""
    import s3fs

    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        s3fs.S3FileSystem.clear_instance_cache()
        yield


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with running_s3(tmp_path_factory.mktemp("s3")) as env:
        create_bucket(env, "tessvet")
        create_bucket(env, "stpubdata")
        yield env


@pytest.fixture
def s3_store(s3_server):
    """An empty prefix on the S3 server, with the environment set to reach it."""
    with using(s3_server):
        yield f"s3://tessvet/{uuid.uuid4().hex[:8]}"


@pytest.fixture
def mlflow_server(s3_server, tmp_path_factory, monkeypatch):
    with running_mlflow(tmp_path_factory.mktemp("mlflow"), s3_server) as url:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", url)
        yield url
