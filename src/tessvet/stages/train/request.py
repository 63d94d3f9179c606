"""One training run, as its steps share it through the store."""

from dataclasses import dataclass

import numpy as np

from tessvet import storage
from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.vocabulary import TRAINING_LABELS, Label, Status
from tessvet.errors import TessvetError
from tessvet.models.description import Member
from tessvet.stages.train.examples import Examples
from tessvet.training.presets import Preset
from tessvet.training.settings import TrainingSettings
from tessvet.training.splits import is_test_star

REQUEST_FILE, ASSEMBLED_FILE = "request.json", "examples.json"


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainingRequest(TrainingSettings):
    """A run's settings, with its store and inputs. All paths are absolute."""

    store: str
    inputs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Assembled:
    """The record of a run's joined examples: how many there are, and the members that they suffice to train."""

    members: list[Member]
    examples: int


@dataclass(frozen=True, slots=True)
class TrainingRun:
    """A training run's work folder, and the request stored in it."""

    work: str
    request: TrainingRequest

    @classmethod
    def load(cls, work: str) -> "TrainingRun":
        if (request := storage.load(storage.join(work, REQUEST_FILE), TrainingRequest)) is None:
            raise TessvetError(f"{work} is not the work folder of a training run")
        return cls(work, request)

    @property
    def preset(self) -> Preset:
        return self.request.adjusted_preset()

    def uri(self, *parts: str) -> str:
        return storage.join(self.work, *parts)

    def member_uri(self, member: Member) -> str:
        return self.uri("model", member.file)

    def examples(self) -> Examples:
        return Examples.open(self.uri("examples.parquet"))

    def members(self) -> list[Member]:
        if (assembled := storage.load(self.uri(ASSEMBLED_FILE), Assembled)) is None:
            raise TessvetError(f"the examples in {self.work} have not been assembled; run that step again")
        return assembled.members


@dataclass(frozen=True, slots=True)
class Roles:
    """What each example is used for."""

    test: BoolArray
    for_networks: BoolArray
    for_trees: BoolArray
    weights: FloatArray

    @classmethod
    def of(cls, examples: Examples, preset: Preset, candidate_weight: float) -> "Roles":
        labels = examples.values("label", "")
        test = is_test_star(examples.values("star", 0)) & preset.like_the_paper
        weights = np.where(labels == Label.CANDIDATE, candidate_weight, 1.0)
        usable = np.isin(labels, TRAINING_LABELS) & ~test & (weights > 0)
        is_cut = (examples.values("status", "") == Status.GAPS) & preset.like_the_paper
        # A simulated table's diagnostics would come from another pipeline than those that the trees will meet.
        real_table = examples.values("has_table", False) & ~examples.values("simulated", False)
        for_networks = usable & examples.values("has_views", False) & ~is_cut
        return cls(test, for_networks, usable & real_table & (not preset.like_the_paper), weights)
