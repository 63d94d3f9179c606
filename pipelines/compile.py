"""Write each pipeline's YAML, and the tables of their fields in the docs: python -m pipelines.compile"""

import json
import re
from pathlib import Path

from kfp import compiler

from pipelines import COMPILED, FORMS, form_fields, read_compiled
from pipelines.sector import sector
from pipelines.training import training
from pipelines.update import update
from tessvet.stages.pipeline.summaries import table

DOCS = Path(__file__).parents[1] / "docs" / "pipelines.md"


def compile_all(folder: Path) -> None:
    for name, pipeline in {"sector": sector, "training": training, "update": update}.items():
        compiler.Compiler().compile(pipeline, str(folder / f"{name}.yaml"))


def with_field_tables(page: str) -> str:
    """The page with a fresh table below each heading "### tessvet-NAME"."""
    for name, form in FORMS.items():
        fields, rows = form_fields(read_compiled(name)), []
        for field in form.model_fields:
            default = fields[field].get("defaultValue", "")
            shown = f"{default:g}" if isinstance(default, float) else json.dumps(default).strip('"')
            what = fields[field]["description"].removeprefix("Type ").removesuffix(".")
            rows.append([f"`{field}`", shown and f"`{shown}`", what])
        heading = f"### tessvet-{name}\n\n"
        page = re.sub(rf"{heading}(\|.*\n)*", f"{heading}{table(['Field', 'Default', 'What to type'], rows)}\n", page)
    return page


if __name__ == "__main__":
    compile_all(COMPILED)
    DOCS.write_text(with_field_tables(DOCS.read_text()))
