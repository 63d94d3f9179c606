"""The settings for connecting to the archive."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from tessvet.errors import UsageError

DEFAULT_CONNECTIONS = 8
MAX_CONNECTIONS = 32
DEFAULT_TIMEOUT_SECONDS = 60.0
DEFAULT_ATTEMPTS = 5
PUBLIC_BUCKET_ENDPOINT = "https://s3.us-east-1.amazonaws.com"


@dataclass(frozen=True, slots=True, kw_only=True)
class ArchiveSettings:
    """Where the archive is, and how hard to try it.

    `url` replaces the host of every outside service. `timeout_seconds` is how long a connection may be silent.
    """

    url: str | None = None
    bucket_endpoint: str | None = None
    connections: int = DEFAULT_CONNECTIONS
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS
    attempts: int = DEFAULT_ATTEMPTS

    def __post_init__(self) -> None:
        for option, url in (("--archive", self.url), ("--bucket-endpoint", self.bucket_endpoint)):
            if url and not _is_plain_url(url):
                # The value is not quoted, since it may hold a password.
                raise UsageError(f"{option} must look like https://host or http://host:8080, with no password or query")
        if not 1 <= self.connections <= MAX_CONNECTIONS:
            raise UsageError(f"--connections is {self.connections}; it must be from 1 to {MAX_CONNECTIONS}")
        if not (self.timeout_seconds > 0 and self.attempts >= 1):
            raise UsageError("--timeout must be above 0, and --attempts at least 1")

    def resolve(self, address: str) -> str:
        """An outside service's address, moved to the mirror if there is one."""
        return f"{self.url.rstrip('/')}/{address.split('/', 3)[3]}" if self.url else address

    @property
    def public_bucket(self) -> str | None:
        """The endpoint of MAST's bucket. With a mirror, nothing else is contacted unless it is named."""
        return self.bucket_endpoint or (None if self.url else PUBLIC_BUCKET_ENDPOINT)


def _is_plain_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and not ("@" in parts.netloc or parts.query or parts.fragment)
