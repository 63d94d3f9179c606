"""What was injected, what the search recovered, and how that compares with the sky."""

from collections.abc import Iterator, Sequence

import numpy as np

from tessvet.core.orbits import Binary, Body, Planet
from tessvet.evaluation import figures
from tessvet.evaluation.scored import Scored, Section

_QUANTITIES = {"period_days": "Period (d)", "depth_ppm": "Depth (ppm)", "duration_hours": "Duration (h)", "mes": "MES"}


def population_sections(rows: Scored, injected: Sequence[Body]) -> Iterator[Section]:
    simulated, real = rows.where(rows["simulated"]), rows.where(~rows["simulated"])
    if len(simulated) and injected:
        yield _recovered(simulated, injected)
    if len(simulated) and len(real):
        groups = {
            "simulated TCEs": simulated,
            "real TCEs": real,
            "simulated planets": simulated.where(simulated.is_planet),
            "real planets and candidates": real.where(real.is_planet),
        }
        panels = {title: {k: group[name] for k, group in groups.items()} for name, title in _QUANTITIES.items()}
        figure = figures.histogram_figure(panels, as_shares=True)
        yield Section("populations", "Simulated and real TCEs", figure=figure)


def _recovered(rows: Scored, injected: Sequence[Body]) -> Section:
    planets = [body for body in injected if isinstance(body, Planet)]
    binaries = [body for body in injected if isinstance(body, Binary)]
    panels = {
        title: {
            "injected": np.array([getattr(body, column) for body in bodies]),
            "recovered": rows[column][rows["fine_label"] == label],
        }
        for title, column, label, bodies in (
            ("Planets: period (d)", "period_days", "planet", planets),
            ("Planets: depth (ppm)", "depth_ppm", "planet", planets),
            ("Binaries: period (d)", "period_days", "binary", [b for b in binaries if not b.is_background]),
            ("Background: period (d)", "period_days", "background_binary", [b for b in binaries if b.is_background]),
        )
    }
    note = "Recovered means a TCE on the primary dip at the true period, with its fitted values."
    return Section("injected", "Injected and recovered", note, figure=figures.histogram_figure(panels, as_shares=False))
