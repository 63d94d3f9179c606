"""Lets a container with a read-only root use the machine code that was compiled when its image was built."""

from contextlib import suppress
from pathlib import Path

from numba.core.caching import UserProvidedCacheLocator

BUILT = Path("/opt/tessvet/kernels")


class Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Numba uses only a cache that it can write to, so NUMBA_CACHE_DIR gets links to the image's files."""

    def ensure_cache_path(self) -> None:
        super().ensure_cache_path()
        cache = Path(self.get_cache_path())
        for built in (BUILT / cache.name).glob("*"):
            with suppress(FileExistsError):
                (cache / built.name).symlink_to(built)
