"""Downloads over HTTP, with time-outs, back-off and a check of what arrived."""

import io
import math
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import IO, Self

import httpx
import tenacity

from tessvet import __version__
from tessvet.archive.settings import ArchiveSettings
from tessvet.core.limits import MAX_TABLE_BYTES, MIB
from tessvet.errors import InputError

FIRST_WAIT_SECONDS = 1.0
MAX_WAIT_SECONDS = 60.0
MAX_RETRY_AFTER_SECONDS = 900.0
MIN_BYTES_PER_SECOND = 2000
_tls_context = cache(httpx.create_ssl_context)  # loading the root certificates is most of a client's set-up


class ArchiveError(InputError):
    """The archive did not deliver something. The message starts with its name."""


class NotFoundError(ArchiveError):
    """The archive says that it has no such thing."""


class UnusableError(ArchiveError):
    """What arrived is not what was asked for."""


class UnavailableError(ArchiveError):
    """The archive is down, busy or out of reach, which says nothing about the file."""


@dataclass(frozen=True, slots=True)
class Reply:
    """The result of a download. If the ETag that was sent still holds, `changed` is false and nothing was written."""

    changed: bool
    etag: str


class ArchiveClient:
    """An HTTP client that threads may share. When the archive tells one of them to wait, all do."""

    def __init__(self, settings: ArchiveSettings) -> None:
        self.settings = settings
        self.stopping = threading.Event()
        self._quiet_until = 0.0
        self.http = httpx.Client(
            verify=_tls_context(),
            follow_redirects=True,
            timeout=httpx.Timeout(settings.timeout_seconds, pool=None),
            limits=httpx.Limits(max_connections=settings.connections, max_keepalive_connections=settings.connections),
            headers={"User-Agent": f"tessvet/{__version__}"},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()

    def download(
        self,
        address: str,
        name: str,
        target: IO[bytes],
        check: Callable[[IO[bytes]], object],
        *,
        max_bytes: int = MAX_TABLE_BYTES,
        etag: str = "",
    ) -> Reply:
        """Download into a seekable stream, retrying until `check` raises no InputError. Else raise ArchiveError."""

        def attempt() -> Reply:
            reply = self._request(address, name, target, max_bytes, etag)
            if reply.changed:
                check_download(target, name, check)
            return reply

        return tenacity.Retrying(
            # An error page sent with status 200 is as likely to pass as a 502 is.
            retry=tenacity.retry_if_exception_type((UnavailableError, UnusableError)),
            stop=tenacity.stop_after_attempt(self.settings.attempts) | tenacity.stop_when_event_set(self.stopping),
            wait=tenacity.wait_exponential(FIRST_WAIT_SECONDS, MAX_WAIT_SECONDS)
            + tenacity.wait_random(0, FIRST_WAIT_SECONDS),
            sleep=tenacity.sleep_using_event(self.stopping),
            reraise=True,
        )(attempt)

    def read(self, address: str, name: str, check: Callable[[bytes], object]) -> bytes:
        """Download a page, script or table into memory."""
        target = io.BytesIO()
        self.download(address, name, target, lambda stream: check(stream.read()))
        return target.getvalue()

    def receive(self, chunks: Iterable[bytes], target: IO[bytes], name: str, max_bytes: int) -> None:
        """Replace a stream's content with the chunks, and stop a download that is too large or too slow.

        A read time-out alone would let a trickle go on for ever.
        """
        target.seek(0)
        target.truncate()
        deadline, received_bytes = time.monotonic() + self.settings.timeout_seconds, 0
        for chunk in chunks:
            received_bytes += len(chunk)
            if received_bytes > max_bytes:
                raise UnusableError(name, f"is larger than the limit of {max_bytes // MIB} MiB")
            if self.stopping.is_set() or time.monotonic() > deadline + received_bytes / MIN_BYTES_PER_SECOND:
                raise UnavailableError(name, "the download was stopped, or too slow")
            target.write(chunk)

    def _request(self, address: str, name: str, target: IO[bytes], max_bytes: int, etag: str) -> Reply:
        while (wait_seconds := self._quiet_until - time.monotonic()) > 0 and not self.stopping.is_set():
            if wait_seconds > MAX_RETRY_AFTER_SECONDS:
                raise UnavailableError(name, f"the archive asks for a pause of {wait_seconds / 60:.0f} minutes")
            self.stopping.wait(wait_seconds)
        if self.stopping.is_set():
            raise UnavailableError(name, "the download was stopped")
        url = self.settings.resolve(address)
        host = url.split("/")[2]
        try:
            with self.http.stream("GET", url, headers={"If-None-Match": etag} if etag else {}) as response:
                status = response.status_code
                if status == httpx.codes.NOT_MODIFIED and etag:
                    return Reply(False, etag)
                if status != httpx.codes.OK:
                    pause_seconds = retry_after_seconds(response.headers.get("Retry-After", ""))
                    self._quiet_until = max(self._quiet_until, time.monotonic() + pause_seconds)
                    raise _error_for(status)(name, f"{host} answered {status} {httpx.codes.get_reason_phrase(status)}")
                self.receive(response.iter_bytes(), target, name, max_bytes)
                return Reply(True, response.headers.get("ETag", ""))
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UnavailableError(name, f"no whole answer from {host} ({type(error).__name__}: {error})") from None


def check_download(stream: IO[bytes], name: str, check: Callable[[IO[bytes]], object]) -> None:
    stream.seek(0)
    try:
        check(stream)
    except InputError as error:
        raise UnusableError(name, f"what the archive sent {error.cause}") from None


def retry_after_seconds(header: str) -> float:
    """The wait that a Retry-After header asks for, in seconds or as a date; 0 if it holds neither."""
    try:
        date = parsedate_tz(header)
        seconds = mktime_tz(date) - time.time() if date else float(header)
    except ValueError, OverflowError:
        return 0.0
    return max(seconds, 0.0) if math.isfinite(seconds) else 0.0


def _error_for(status: int) -> type[ArchiveError]:
    if status in (404, 410):
        return NotFoundError
    return UnavailableError if status >= 500 or status in (408, 425, 429) else ArchiveError
