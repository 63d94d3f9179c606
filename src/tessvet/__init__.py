"""Sorts TESS transit signals into planets, binaries and noise."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
__all__ = ["TessvetError", "classify", "plot_candidate", "preprocess", "search"]

if TYPE_CHECKING:
    from tessvet.errors import TessvetError
    from tessvet.stages.classify.plot import plot_candidate
    from tessvet.stages.classify.shards import preprocess
    from tessvet.stages.classify.steps import classify
    from tessvet.stages.search.steps import search

_HOMES = {
    "TessvetError": "errors",
    "classify": "stages.classify.steps",
    "plot_candidate": "stages.classify.plot",
    "preprocess": "stages.classify.shards",
    "search": "stages.search.steps",
}


def __dir__() -> list[str]:
    return sorted({*__all__, *(name for name in globals() if name.startswith("__"))})


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` is quick and training imports on a machine that has only torch.
    if name not in _HOMES:
        raise AttributeError(f"module 'tessvet' has no attribute {name!r}")
    return getattr(import_module(f"tessvet.{_HOMES[name]}"), name)
