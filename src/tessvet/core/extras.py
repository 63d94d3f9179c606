"""The package's optional parts, and the message for one that is not installed."""

from importlib.util import find_spec
from typing import Literal

from tessvet.errors import TessvetError

Extra = Literal["registry", "train"]
# For each extra of pyproject.toml: the work that needs it, and the modules that it brings.
_EXTRAS: dict[Extra, tuple[str, tuple[str, ...]]] = {
    "registry": ("MLflow's registry", ("mlflow", "sqlalchemy", "alembic")),
    "train": ("training and evaluation", ("torch", "lightgbm", "sklearn")),
}


def require_extra(extra: Extra) -> None:
    """Raise, with the command that installs it, unless an extra is there."""
    work, modules = _EXTRAS[extra]
    if missing := [module for module in modules if find_spec(module) is None]:
        # By its source, since the bare name would be looked up on PyPI, where the package is not.
        raise TessvetError(
            f"for {work}, install the extra `{extra}` ({missing[0]} is missing): "
            f'pip install "tessvet[{extra}] @ git+URL", or pip install ".[{extra}]" in a checkout'
        )
