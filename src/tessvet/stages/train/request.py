"""One training run, as its steps share it through the store."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tessvet import storage
from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.vocabulary import TRAINING_LABELS
from tessvet.errors import TessvetError
from tessvet.models.description import Member
from tessvet.stages.train.examples import Examples
from tessvet.training.presets import PRESETS, Preset
from tessvet.training.splits import is_test_star


@dataclass(frozen=True, slots=True)
class TrainingRun:
    """`request` holds the arguments of `begin_training`."""

    work: str
    request: dict[str, Any]

    @classmethod
    def load(cls, work: str) -> "TrainingRun":
        if not (request := storage.read_record(storage.join(work, "request.json"))):
            raise TessvetError(f"{work} is not the work folder of a training run")
        return cls(work, request)

    @property
    def preset(self) -> Preset:
        preset, request = PRESETS[self.request["preset"]], self.request
        return replace(
            preset,
            network=replace(preset.network, global_blocks=request["global_blocks"]),
            schedule=replace(preset.schedule, epochs=request["epochs"] or preset.schedule.epochs),
            folds=request["folds"] or preset.folds,
            classes=tuple(request["classes"]) or preset.classes,
        )

    def uri(self, *parts: str) -> str:
        return storage.join(self.work, *parts)

    def member_uri(self, member: Member) -> str:
        return self.uri("model", member.file)

    def examples(self) -> Examples:
        return Examples.open(self.uri("examples.parquet"))

    def members(self) -> list[Member]:
        return [Member(fold, classes) for fold, classes in storage.read_json(self.uri("examples.json"))["members"]]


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
        weights = np.where(labels == "candidate", candidate_weight, 1.0)
        usable = np.isin(labels, TRAINING_LABELS) & ~test & (weights > 0)
        is_cut = (examples.values("status", "") == "gaps") & preset.like_the_paper
        # A simulated table's diagnostics would come from another pipeline than those that the trees will meet.
        real_table = examples.values("has_table", False) & ~examples.values("simulated", False)
        for_networks = usable & examples.values("has_views", False) & ~is_cut
        return cls(test, for_networks, usable & real_table & (not preset.like_the_paper), weights)
