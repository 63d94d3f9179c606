import io
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.archive import addresses
from tessvet.archive.client import (
    ArchiveClient,
    ArchiveError,
    NotFoundError,
    UnavailableError,
    UnusableError,
    retry_after_seconds,
)
from tessvet.archive.settings import ArchiveSettings
from tessvet.errors import UsageError
from tests.archive import releases
from tests.archive.releases import settings_for

archive = releases.archive


def read_page(client):
    return client.read(addresses.TCE_PAGE, "page", len)


@pytest.mark.parametrize(
    ("status", "error", "request_count"),
    [(404, NotFoundError, 1), (403, ArchiveError, 1), (429, UnavailableError, 3), (500, UnavailableError, 3)],
)
def test_only_what_may_pass_is_tried_again(archive, status, error, request_count):
    archive.misbehave("", status)
    with ArchiveClient(settings_for(archive)) as client, pytest.raises(error, match=f"page: .* answered {status}"):
        read_page(client)
    assert len(archive.requests) == request_count


def test_retry_after_holds_back_every_thread(archive):
    archive.retry_after = "600"
    archive.misbehave("", 429, times=1)
    with ArchiveClient(settings_for(archive, attempts=1)) as client, ThreadPoolExecutor(1) as pool:
        with pytest.raises(UnavailableError):
            read_page(client)
        other = pool.submit(read_page, client)
        with pytest.raises(TimeoutError):
            other.result(0.2)
        client.stopping.set()
    assert len(archive.requests) == 1


def test_a_pause_of_hours_is_left_to_the_next_update(archive):
    archive.retry_after = "7200"
    archive.misbehave("", 503, times=1)
    with ArchiveClient(settings_for(archive)) as client, pytest.raises(UnavailableError, match="120 minutes"):
        read_page(client)
    assert len(archive.requests) == 1


def test_retry_after_may_be_a_date():
    assert retry_after_seconds(formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3600, abs=60)
    assert [retry_after_seconds(text) for text in ("7", "", "soon", "-1", "nan", "inf")] == [7, 0, 0, 0, 0, 0]


@given(st.text() | st.from_regex(r"\d{1,3} Jan \d{1,12} \d{1,3}:\d\d GMT", fullmatch=True))
def test_any_retry_after_is_read(header):
    assert retry_after_seconds(header) >= 0


def test_a_reply_past_the_limit_is_dropped(archive):
    received = io.BytesIO()
    with ArchiveClient(settings_for(archive)) as client, pytest.raises(UnusableError, match="larger than the limit"):
        client.download(addresses.TCE_PAGE, "page", received, repr, max_bytes=10)
    assert len(received.getvalue()) <= 10


def test_a_mirror_replaces_the_host_and_turns_the_bucket_off():
    mirror = ArchiveSettings(url="http://mirror.example:8080/mast/")
    toi_path = "tess/download_toi.php?sort=toi&output=csv"
    assert mirror.resolve(addresses.KNOWN_LISTS["toi"]) == f"http://mirror.example:8080/mast/{toi_path}"
    assert mirror.public_bucket is None
    assert ArchiveSettings().resolve(addresses.TCE_PAGE) == addresses.TCE_PAGE
    assert ArchiveSettings().public_bucket == "https://s3.us-east-1.amazonaws.com"


@pytest.mark.parametrize(
    "url", ["mirror.example", "ftp://a", "http://", "http://a:b", "http://me:hunter2@a", "http://a?k=hunter2"]
)
def test_a_bad_mirror_is_refused_without_its_secret(url):
    with pytest.raises(UsageError, match="--archive must look like") as raised:
        ArchiveSettings(url=url)
    assert "hunter2" not in str(raised.value)
