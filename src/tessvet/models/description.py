"""model.json: all that a model is, apart from its weights."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from tessvet.errors import TessvetError
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.views.recipe import ViewRecipe

MODEL_FORMAT = 1
DESCRIPTION_FILE = "model.json"
TABLE, LIGHT_CURVE, BOTH = "table", "light_curve", "both"


@dataclass(frozen=True, slots=True)
class Member:
    """One fold's network, or with `classes` 0 its trees. Its log odds are calibrated as slope * odds + offset."""

    fold: int
    classes: int = 0
    slope: float = 1.0
    offset: float = 0.0
    sha256: str = ""

    @property
    def name(self) -> str:
        return f"network{self.classes}-{self.fold}" if self.classes else f"trees-{self.fold}"

    @property
    def file(self) -> str:
        return self.name + (".safetensors" if self.classes else ".bin")


@dataclass(frozen=True, slots=True)
class Description:
    """`stars` are those that each kind of evidence was trained on. Star s was held out by the fold s % folds.

    `combination` weighs the log odds of table and light curve and adds a constant. `thresholds` holds the high-recall
    and the high-precision one for each kind of evidence. `usual_inputs` were present in most training rows.
    """

    preset: str
    recipe: ViewRecipe
    network: NetworkSettings
    folds: int
    members: tuple[Member, ...]
    stars: dict[str, list[int]]
    provenance: dict[str, Any]
    average: str = "mean"
    combination: tuple[float, float, float] = (0.5, 0.5, 0.0)
    thresholds: dict[str, tuple[float, float]] = field(default_factory=dict)
    usual_inputs: tuple[str, ...] = ()

    @property
    def class_counts(self) -> list[int]:
        return sorted({member.classes for member in self.members} - {0})

    @property
    def has_trees(self) -> bool:
        return any(not member.classes for member in self.members)

    def to_bytes(self) -> bytes:
        """A line for each entry, so that the long list of stars does not bury the rest."""
        entries = {"tessvet_model_format": MODEL_FORMAT, **asdict(self)}
        entries["stars"] = entries.pop("stars")
        lines = (f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in entries.items())
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Description":
        try:
            entries = json.loads(data)
            if (version := entries.pop("tessvet_model_format")) > MODEL_FORMAT:
                raise TessvetError(
                    f"it has format {version}, and this release reads up to {MODEL_FORMAT}; upgrade tessvet"
                )
            network = {key: tuple(v) if isinstance(v, list) else v for key, v in entries["network"].items()}
            parsed = {
                "recipe": ViewRecipe(**entries["recipe"]),
                "network": NetworkSettings(**network),  # type: ignore[arg-type]
                "members": tuple(Member(**member) for member in entries["members"]),
                "combination": tuple(entries["combination"]),
                "thresholds": {evidence: tuple(pair) for evidence, pair in entries["thresholds"].items()},
                "usual_inputs": tuple(entries["usual_inputs"]),
            }
            return cls(**entries | parsed)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TessvetError(f"{DESCRIPTION_FILE} is damaged ({type(error).__name__}: {error})") from None
