"""Errors whose message is meant for the user. Anything else that escapes is a bug."""


class TessvetError(Exception):
    """The job cannot be done. The message names the cause and, where there is one, the cure."""


class UsageError(TessvetError):
    """The options given contradict each other or are out of range."""


class OutageError(TessvetError):
    """A service did not answer, or failed. The same call may work later."""


class InputError(TessvetError):
    """One input cannot be used. The message starts with its name."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.name, self.cause = name, cause

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}"


def message_of(error: Exception) -> str:
    """An error in one line for the user: `/data/a.fits: No space left on device`, not `[Errno 28] ...`."""
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error)
