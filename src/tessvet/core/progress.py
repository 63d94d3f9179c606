"""Progress of long steps, on standard error."""

import logging
import time
from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.progress import track as draw_bar

LOG_INTERVAL_SECONDS = 15
log = logging.getLogger("tessvet")


def track[Item](items: Iterable[Item], description: str, *, total: int) -> Iterator[Item]:
    """Yield the items, with a bar on a terminal and an occasional line in a pod's log."""
    console = Console(stderr=True)
    if console.is_terminal:
        yield from draw_bar(items, description, total=total, console=console, transient=True)
        return
    last_report = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last_report > LOG_INTERVAL_SECONDS:
            last_report = time.monotonic()
            log.info("%s: %d of %d", description, done, total)
