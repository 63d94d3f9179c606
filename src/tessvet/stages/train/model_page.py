"""The text of a registered version's page in MLflow."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tessvet.core.vocabulary import Evidence
from tessvet.models.description import Description

_ORIGINS = {"real": "real TCEs", "injections": "signals injected into real stars", "simulated": "simulated stars"}
_PARTS = {Evidence.TABLE: "Tables", Evidence.LIGHT_CURVE: "Light curves"}


@dataclass(frozen=True, slots=True)
class Figures:
    """How good a model is: sentences for its page, and metrics for its run. `model` is the hash of its model.json."""

    model: str = ""
    headlines: Sequence[str] = ()
    metrics: dict[str, float] = field(default_factory=dict)


def model_page(description: Description, figures: Figures, uri: str) -> str:
    """Say in Markdown what a model was trained on, how good it is, and how to load and call it."""
    evidence = " or ".join(name.lower() for kind, name in _PARTS.items() if description.members_for(kind))
    headlines = [f"- {line}" for line in figures.headlines] or ["It has not been measured. Run `tessvet evaluate`."]
    lines = [
        f"Ranks TESS transit signals for vetting, from {evidence}. It does not validate planets.",
        *("", "### Trained on", "", *_training_lines(description)),
        *("", "### How good it is", "", *headlines, ""),
        "A star that it was trained on is scored only by members that held it out. The source run has all metrics, "
        "and the tag `decision` says how it did against the champion.",
        *("", "### How to use it", "", "```sh", f"tessvet classify FILES --model {uri} --out catalogue", "```"),
        *("", "```python", *_python_lines(description, uri), "```", ""),
        "The model carries a copy of tessvet's scoring code, so its `requirements.txt` is enough to load and call it.",
    ]
    return "\n".join(lines)


def _training_lines(description: Description) -> list[str]:
    provenance, lines = description.provenance, []
    for key, counts in provenance.examples.items():
        evidence, origin = key.split(", ")
        labels = ", ".join(f"{count:,} {label.replace('_', ' ')}" for label, count in counts.items())
        lines.append(f"- {_PARTS[Evidence(evidence)]} of {_ORIGINS[origin]}: {sum(counts.values()):,} ({labels})")
    if sectors := provenance.real_sectors:
        lines.append(f"- Real TCEs from {len(sectors)} of the sectors {sectors[0]} to {sectors[-1]}")
    if base := provenance.fine_tuned_from:
        lines.append(f"- Fine-tuned from `{base.replace('`', '')}`, whose examples are counted here")
    settings = f"{description.folds} folds, epochs {provenance.epochs}, seed {provenance.seed}"
    return [*lines, f"- Preset `{description.preset}`, {settings}, tessvet {provenance.tessvet_version}"]


def _python_lines(description: Description, uri: str) -> list[str]:
    lines = ["import mlflow", "import pandas", "", f'model = mlflow.pyfunc.load_model("{uri}")']
    lines.append('model.predict(model.input_example)["p_planet"]')
    if description.has_trees:
        lines += ["", "# A whole TCE table, as MAST publishes it"]
        lines.append('model.predict(pandas.read_csv("dvr-tcestats.csv", comment="#"))')
    if description.class_counts:
        lines += ["", "# Light curves, with tessvet installed", "import tessvet"]
        lines.append(f'views = tessvet.preprocess("light-curves", candidates="mine.csv", model="{uri}")')
        lines.append("model.predict(views.to_pandas())")
    return lines
