"""Small simulated data and a model trained on it, made once for all tests."""

import pytest

from tessvet.stages.simulate import SimulationSettings, simulate_shard
from tessvet.stages.train.steps import build_model, train_all
from tessvet.training.settings import TrainingSettings
from tests.fixtures_sector import simulated_sector

__all__ = ["simulated_sector", "simulated_views", "tiny_model"]


@pytest.fixture(scope="session")
def simulated_views(tmp_path_factory):
    """A folder of labelled views, of the default kind and the paper's."""
    folder = tmp_path_factory.mktemp("views")
    simulate_shard(str(folder), SimulationSettings(stars=160, seed=77, views=("default", "paper")))
    return folder


@pytest.fixture(scope="session")
def tiny_model(simulated_views, tmp_path_factory):
    """The folder of a two-fold default network. It has no trees."""
    store = tmp_path_factory.mktemp("tiny-store")
    return build_model(train_all(str(store), [str(simulated_views)], TrainingSettings(folds=2, epochs=4)))
