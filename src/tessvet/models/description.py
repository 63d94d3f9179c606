"""model.json: all that a model is, apart from its weights."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import NoReturn

from tessvet.core.vocabulary import Evidence
from tessvet.errors import TessvetError, UsageError
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.views.recipe import ViewRecipe

MODEL_FORMAT = 2
DESCRIPTION_FILE = "model.json"


class Average(StrEnum):
    """How the scores of an ensemble's members are joined."""

    MEAN = "mean"
    MEDIAN = "median"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise UsageError("the average must be mean or median")


class NearMisses(StrEnum):
    """The label of a TCE that only touches an injected signal: noise, that signal's label, or none."""

    NOISE = "noise"
    COUNT = "count"
    LEAVE_OUT = "leave_out"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise UsageError(f"near misses must be one of {', '.join(cls)}")


@dataclass(frozen=True, slots=True)
class Provenance:
    """What a model was trained on. `examples` counts each label, for each kind of evidence and origin.

    A fine-tuned model names the one that it started from, and counts that one's examples and sectors too.
    """

    training_data: str
    examples: dict[str, dict[str, int]]
    real_sectors: list[int]
    inputs: list[str]
    known: list[str]
    labels: list[str]
    inputs_fingerprint: str
    epochs: int
    seed: int
    candidate_weight: float
    near_misses: NearMisses
    tessvet_version: str
    candidates: str | None = None
    fine_tuned_from: str | None = None

    def real_examples(self, evidence: Evidence) -> int:
        """The number of examples of one kind that are of real stars, with or without an injected signal."""
        return sum(sum(self.examples.get(f"{evidence}, {origin}", {}).values()) for origin in ("real", "injections"))


@dataclass(frozen=True, slots=True)
class Member:
    """One fold's trees or network. Its log odds are calibrated as slope * odds + offset.

    `evidence` is what it scores: the table for trees, the light curve for a network. Only a network has `classes`.
    """

    fold: int
    evidence: Evidence
    classes: int | None = None
    slope: float = 1.0
    offset: float = 0.0
    sha256: str = ""

    @classmethod
    def trees(cls, fold: int) -> Member:
        return cls(fold, Evidence.TABLE)

    @classmethod
    def network(cls, fold: int, classes: int) -> Member:
        return cls(fold, Evidence.LIGHT_CURVE, classes)

    @property
    def is_network(self) -> bool:
        return self.evidence == Evidence.LIGHT_CURVE

    @property
    def class_count(self) -> int:
        """The number of classes that a network tells apart."""
        if self.classes is None:
            raise ValueError(f"{self.name} is not a network")
        return self.classes

    @property
    def kind(self) -> str:
        return f"network{self.classes}" if self.is_network else "trees"

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.fold}"

    @property
    def file(self) -> str:
        return self.name + (".safetensors" if self.is_network else ".bin")


@dataclass(frozen=True, slots=True)
class Description:
    """A model's inputs, members, calibration and thresholds.

    `stars` are those that each kind of evidence was trained on. Star s was held out by the fold s % folds.

    `combination` weighs the log odds of table and light curve and adds a constant. `thresholds` holds the high-recall
    and the high-precision one for each kind of evidence. `usual_inputs` were present in most training rows.
    """

    preset: str
    recipe: ViewRecipe
    network: NetworkSettings
    folds: int
    members: tuple[Member, ...]
    stars: dict[Evidence, list[int]]
    provenance: Provenance
    average: Average = Average.MEAN
    combination: tuple[float, float, float] = (0.5, 0.5, 0.0)
    thresholds: dict[Evidence, tuple[float, float]] = field(default_factory=dict)
    usual_inputs: tuple[str, ...] = ()

    @property
    def class_counts(self) -> list[int]:
        return sorted({member.class_count for member in self.members if member.is_network})

    @property
    def has_trees(self) -> bool:
        return any(not member.is_network for member in self.members)

    def members_for(self, evidence: Evidence) -> list[Member]:
        """The members that score one kind of evidence."""
        return [member for member in self.members if evidence in (member.evidence, Evidence.BOTH)]

    def to_bytes(self) -> bytes:
        """Write model.json, with a line for each entry so that the long list of stars does not bury the rest."""
        entries = {"tessvet_model_format": MODEL_FORMAT, **asdict(self)}
        entries["stars"] = entries.pop("stars")
        lines = (f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in entries.items())
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Description:
        """Read a model.json of this format or an earlier one."""
        try:
            entries = json.loads(data)
            if (version := entries.pop("tessvet_model_format")) > MODEL_FORMAT:
                raise TessvetError(
                    f"it has format {version}, and this release reads up to {MODEL_FORMAT}; upgrade tessvet"
                )
            network = {key: tuple(v) if isinstance(v, list) else v for key, v in entries["network"].items()}
            provenance = entries["provenance"] | {"near_misses": NearMisses(entries["provenance"]["near_misses"])}
            if version == 1:  # it named no evidence, and marked trees by 0 classes
                for member in entries["members"]:
                    member |= (
                        {"evidence": "light_curve"} if member["classes"] else {"evidence": "table", "classes": None}
                    )
            parsed = {
                "provenance": Provenance(**provenance),
                "average": Average(entries["average"]),
                "stars": {Evidence(evidence): stars for evidence, stars in entries["stars"].items()},
                "recipe": ViewRecipe.from_json(entries["recipe"], version),
                "network": NetworkSettings(**network),  # type: ignore[arg-type]
                "members": tuple(Member(**m | {"evidence": Evidence(m["evidence"])}) for m in entries["members"]),
                "combination": tuple(entries["combination"]),
                "thresholds": {Evidence(evidence): tuple(pair) for evidence, pair in entries["thresholds"].items()},
                "usual_inputs": tuple(entries["usual_inputs"]),
            }
            return cls(**entries | parsed)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TessvetError(f"{DESCRIPTION_FILE} is damaged ({type(error).__name__}: {error})") from None
