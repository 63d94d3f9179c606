"""The decorator for compiled kernels, and where their machine code is kept."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import InTreeCacheLocator

Function = TypeVar("Function", bound=Callable[..., Any])


class ReadOnlyCacheLocator(InTreeCacheLocator):  # type: ignore[misc]
    """Uses the code that an image compiled when it was built. Numba's own locators pass over a read-only folder.

    Images select it with NUMBA_CACHE_LOCATOR_CLASSES, and fix NUMBA_CPU_NAME so that the code suits every node.
    """

    def ensure_cache_path(self) -> None:
        if not os.access(self.get_cache_path(), os.R_OK):
            super().ensure_cache_path()


def kernel(function: Function) -> Function:
    """Compile on first use and keep the result on disk. Division by zero gives inf or NaN, as in NumPy."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
