"""Kubeflow components. Only a function's own body reaches its pod, so each imports what it calls."""

from collections.abc import Callable
from typing import Any

from kfp import dsl

from tessvet import __version__

# Registration puts the deployment's own image in its place.
IMAGE = f"localhost/tessvet:{__version__}"
CUDA_SUFFIX = "-cuda"


def component(function: Callable[..., Any]) -> Any:
    """A component that runs in tessvet's image and installs nothing."""
    return dsl.component(function, base_image=IMAGE, install_kfp_package=False)
