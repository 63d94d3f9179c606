import os
import time

import pytest

from tessvet import storage
from tessvet.errors import InputError, OutageError
from tessvet.stages.pipeline.running import S3_PREFIX, step
from tests.servers import using


@pytest.fixture
def slept(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


def test_a_step_rides_out_two_minutes_of_outage(slept):
    @step
    def work():
        if sum(slept) <= 120:
            raise OutageError("the store failed")
        return "done"

    assert work() == "done"


@pytest.mark.parametrize(("error", "seconds"), [(OutageError("a: is bad"), 150), (InputError("a", "is bad"), 0)])
def test_a_longer_outage_ends_it_and_wrong_input_ends_it_at_once(error, seconds, slept, capsys):
    @step
    def work():
        raise error

    with pytest.raises(SystemExit, match="1"):
        work()
    assert sum(slept) == seconds and capsys.readouterr().err.strip() == "tessvet: a: is bad"


@pytest.mark.parametrize("keys", [{}, {"AWS_ACCESS_KEY_ID": "ours", "AWS_SECRET_ACCESS_KEY": "our secret"}])
def test_our_keys_replace_the_clusters_and_without_keys_the_pods_role_is_left_alone(keys, monkeypatch):
    cluster = {"AWS_ACCESS_KEY_ID": "theirs", "AWS_SESSION_TOKEN": "theirs"} if keys else {"AWS_ROLE_ARN": "a role"}
    ours = {S3_PREFIX + name: value for name, value in (keys | {"AWS_ENDPOINT_URL": ""}).items()}
    monkeypatch.setattr(os, "environ", cluster | ours)
    seen = step(lambda: {name: value for name, value in os.environ.items() if name.startswith("AWS_")})()
    assert seen == (keys or cluster)


@pytest.mark.services
def test_a_step_gets_through_when_the_real_store_comes_back(s3_server, monkeypatch):
    import s3fs

    def restore(_seconds):
        os.environ["AWS_ENDPOINT_URL"] = s3_server["AWS_ENDPOINT_URL"]
        s3fs.S3FileSystem.clear_instance_cache()

    closed_port = os.environ["AWS_ENDPOINT_URL"]
    with using(s3_server | {"AWS_ENDPOINT_URL": closed_port, "AWS_MAX_ATTEMPTS": "1"}):
        monkeypatch.setattr(time, "sleep", restore)
        step(storage.write_bytes)("s3://tessvet/after-the-outage", b"here")
        assert storage.read_bytes("s3://tessvet/after-the-outage") == b"here"
