"""Run every numba kernel once while the image is built, so that its machine code is in the image."""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
from numba.core.dispatcher import Dispatcher

import tessvet
from tessvet.models.table.features import FEATURE_NAMES
from tessvet.stages.classify.make_views import view_batches
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.model_store import BUNDLED, open_model
from tessvet.stages.simulate import SimulationSettings, simulate_shard
from tessvet.views.recipe import VIEW_RECIPES


def run_kernels(folder: Path) -> None:
    """A kernel is compiled for each kind of array that it gets, so this takes every route by which data come."""
    sector = folder / "sector"
    simulate_shard(str(sector), SimulationSettings(stars=10))
    injections = SimulationSettings(stars=4, hosts=[str(sector)], views=list(VIEW_RECIPES), weak_peaks=True)
    simulate_shard(str(folder / "injections"), injections)
    for left_out in ("nothing", "_dvt.fits", "_lc.fits"):
        plan = make_plan([path for path in sector.glob("tess*") if not path.name.endswith(left_out)])
        for recipe in VIEW_RECIPES.values():
            list(view_batches(plan, recipe, plots=True))
    open_model(BUNDLED, "").score(pa.table({"tic_id": [1], "table_features": [[0.0] * len(FEATURE_NAMES)]}))


def kernels_not_compiled() -> list[str]:
    modules = [importlib.import_module(found.name) for found in pkgutil.walk_packages(tessvet.__path__, "tessvet.")]
    kernels = {value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)}
    return sorted(kernel.py_func.__name__ for kernel in kernels if not kernel.signatures)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_kernels(Path(scratch))
    if missed := kernels_not_compiled():
        sys.exit(f"run_kernels does not reach {', '.join(missed)}; pods would have to compile them")
