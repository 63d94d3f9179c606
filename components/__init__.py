"""Kubeflow components. Only a function's own body reaches its pod, so each imports what it calls.

The first step of a pipeline returns the checked form as JSON. A step before a loop returns the loop's items, and each
item holds all that its pod needs: kfp.local passes no other output of a step into a loop.
"""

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
