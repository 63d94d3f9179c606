"""One training run, as its steps share it through the store."""

from dataclasses import dataclass

import numpy as np

from tessvet import storage
from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.vocabulary import TRAINING_LABELS, Label, Status
from tessvet.errors import TessvetError
from tessvet.models.description import Member
from tessvet.models.ensemble import Model
from tessvet.stages.train.examples import Examples
from tessvet.training.fine_tune import fine_tuning_preset
from tessvet.training.presets import Preset
from tessvet.training.settings import TrainingSettings
from tessvet.training.splits import is_test_star

REQUEST_FILE, ASSEMBLED_FILE = "request.json", "examples.json"
# Holds a copy of the model that is fine-tuned, since its folder or alias may change during the run.
BASE_FOLDER = "base"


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
    """A training run's work folder, the request stored in it, and the model that it fine-tunes, if any."""

    work: str
    request: TrainingRequest
    base: Model | None = None

    @classmethod
    def load(cls, work: str) -> TrainingRun:
        if (request := storage.load(storage.join(work, REQUEST_FILE), TrainingRequest)) is None:
            raise TessvetError(f"{work} is not the work folder of a training run")
        if not request.model:
            return cls(work, request)
        folder = storage.join(work, BASE_FOLDER)
        return cls(
            work, request, Model.open(request.model, lambda file: storage.read_bytes(storage.join(folder, file)))
        )

    @property
    def preset(self) -> Preset:
        return fine_tuning_preset(self.base.description, self.request) if self.base else self.request.adjusted_preset()

    def uri(self, *parts: str) -> str:
        return storage.join(self.work, *parts)

    def member_uri(self, member: Member) -> str:
        return self.uri("model", member.file)

    def base_member(self, member: Member) -> bytes | None:
        """The stored member that this one is fine-tuned from."""
        if self.base is None:
            return None
        return self.base.member_bytes(next(m for m in self.base.description.members if m.name == member.name))

    def history_uri(self, member: Member) -> str:
        return self.uri("histories", f"{member.name}.json")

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
    def of(cls, examples: Examples, preset: Preset, candidate_weight: float) -> Roles:
        labels = examples.values("label", "")
        test = is_test_star(examples.values("star", 0)) & preset.like_the_paper
        weights = np.where(labels == Label.CANDIDATE, candidate_weight, 1.0)
        usable = np.isin(labels, TRAINING_LABELS) & ~test & (weights > 0)
        is_cut = (examples.values("status", "") == Status.GAPS) & preset.like_the_paper
        # A simulated table's diagnostics would come from another pipeline than those that the trees will meet.
        real_table = examples.values("has_table", False) & ~examples.values("simulated", False)
        for_networks = usable & examples.values("has_views", False) & ~is_cut
        return cls(test, for_networks, usable & real_table & (not preset.like_the_paper), weights)
