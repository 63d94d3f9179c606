"""The decorator for compiled kernels."""

from collections.abc import Callable
from typing import Any, cast

import numba


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use and keep the result on disk. Division by zero gives inf or NaN, as in NumPy."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
