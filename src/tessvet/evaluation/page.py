"""An evaluation as files: a CSV for each table, a PNG for each figure, and one page that holds them all."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import jinja2
import pyarrow as pa
import pyarrow.csv

from tessvet.evaluation.metrics import Estimate
from tessvet.evaluation.scored import Section, TableRow

PAGE_FILE = "evaluation.html"
_PAGE = jinja2.Environment(autoescape=True).from_string("""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Evaluation of {{ model }}</title>
<style>
body { font: 14px system-ui, sans-serif; margin: 2em; color: #222; background: white }
table { border-collapse: collapse } img { max-width: 100% }
th, td { padding: 2px 10px; border-bottom: 1px solid #ddd; text-align: left }
</style>
<h1>Evaluation of {{ model }}</h1>
<p>A star that the model was trained on is scored only by members that held it out.
Brackets hold 95 % intervals, from a bootstrap over stars.</p>
{% for section in sections %}<h2>{{ section.title }}</h2><p>{{ section.note }}</p>
{% if section.rows %}<table><tr>{% for name in section.rows[0] %}<th>{{ name }}{% endfor %}
{% for row in section.rows %}<tr>{% for value in row.values() %}<td>{{ shown(value) }}{% endfor %}
{% endfor %}</table>{% endif %}
{% if section.figure %}<img alt="{{ section.title }}" src="data:image/png;base64,{{ images[section.name] }}">{% endif %}
{% endfor %}</html>
""")


def evaluation_files(sections: Sequence[Section], model: str) -> dict[str, bytes]:
    files, images = {}, {}
    for section in sections:
        if section.rows:
            files[f"{section.name}.csv"] = csv_bytes(section.rows)
        if section.figure:
            section.figure.savefig(png := io.BytesIO(), format="png", dpi=90)
            files[f"{section.name}.png"] = png.getvalue()
            images[section.name] = base64.b64encode(png.getvalue()).decode()
    return files | {PAGE_FILE: _PAGE.render(sections=sections, model=model, images=images, shown=_shown).encode()}


def csv_bytes(rows: Sequence[TableRow]) -> bytes:
    """Write rows as a CSV file. An estimate takes three columns."""
    columns: dict[str, list[Any]] = {}
    for name in rows[0]:
        values = [row[name] for row in rows]
        if any(isinstance(value, Estimate) for value in values):
            parts = zip(*(v if isinstance(v, Estimate) else (v, None, None) for v in values), strict=True)
            columns |= dict(zip((name, f"{name} low", f"{name} high"), map(list, parts), strict=True))
        else:
            columns[name] = values
    table = pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})
    pyarrow.csv.write_csv(table, data := io.BytesIO())
    return data.getvalue()


def _shown(value: object) -> str:
    return ("" if value != value else f"{value:.5g}") if isinstance(value, float) else str(value)
