"""Writing a catalogue folder, and the time until a browser can use its report.

The rows and known lists are real. Scores and plot series are random numbers, which pack to the same size as real ones.
"""

import shutil
import statistics
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from playwright.sync_api import sync_playwright

from benchmarks.real_data.labels import binary_list, toi_list
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.classify.write_catalogue import read_known_lists, write_catalogue
from tests.catalogue.made_up import PROVENANCE, SCORED, series

TCE_COUNTS = (1_500, 15_000)
ROUNDS = 3
# Runs an action, and gives the milliseconds until the frame that shows its result has been drawn.
TIMED = """async () => {{
    const start = {start};
    {action};
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}}"""
ACTIONS = {
    "first candidate": "document.querySelector('#tces tbody tr').click()",
    "next candidate": "byId('next').click()",
    "verdict": "document.querySelector('#labels button').click()",
    "sort": "go({ tce: '', view: 'all', sort: 'tce_id' })",
    "search": "go({ search: 'binary' })",
    "identifier": "go({ search: 'TOI 144' })",
}


def scored_rows(tces: pa.Table) -> pa.Table:
    p_planet = np.random.default_rng(0).beta(0.1, 0.8, len(tces))
    plots = pa.Table.from_pylist([series()], SCORED).select(list(series())).take(np.zeros(len(tces), int))
    columns = {
        **dict(zip(tces.column_names, tces.columns, strict=True)),
        **dict(zip(plots.column_names, plots.columns, strict=True)),
        "p_planet": p_planet,
        "predicted_class": np.where(p_planet >= 0.5, "planet", "noise"),
    }
    return pa.table(columns)


def browser_seconds(report: Path) -> dict[str, float]:
    rounds = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(ROUNDS):
            with browser.new_context(offline=True) as context:
                page = context.new_page()
                page.goto(report.as_uri(), wait_until="commit")
                page.wait_for_function("() => document.querySelector('#tces tbody tr')")
                milliseconds = {"open": page.evaluate(TIMED.format(start=0, action=""))}
                page.wait_for_load_state()
                milliseconds["loaded"] = page.evaluate(TIMED.format(start=0, action=""))
                for name, action in ACTIONS.items():
                    milliseconds[name] = page.evaluate(TIMED.format(start="performance.now()", action=action))
                assert page.locator("#panels canvas").count()
                rounds.append(milliseconds)
    return {name: statistics.median(times[name] for times in rounds) / 1000 for name in rounds[0]}


def run(data: Path, work: Path) -> list[dict]:
    tces = make_plan([data / "tables"], features=False).tces
    known = read_known_lists([str(toi_list(data)), str(binary_list(data))])
    results = []
    for count in TCE_COUNTS:
        scored, out, write_seconds = scored_rows(tces.slice(0, count)), work.resolve() / "report-out", []
        for _ in range(ROUNDS):
            shutil.rmtree(out, ignore_errors=True)
            start = time.perf_counter()
            write_catalogue(scored, str(out), provenance=PROVENANCE, known=known)
            write_seconds.append(time.perf_counter() - start)
        seconds = browser_seconds(out / "report.html")
        figures = [
            ("write", statistics.median(write_seconds), "s", "the whole folder, with matching and flags"),
            ("size", (out / "report.html").stat().st_size / 1e6, "MB", "every TCE has plots, as far as they fit"),
            ("usable after", seconds.pop("open"), "s", "headless Chromium, to the first frame with the table"),
            ("plots read after", seconds.pop("loaded"), "s", "a page that is opened sooner waits for this"),
            ("slowest action", max(seconds.values()), "s", ", ".join(f"{k} {v:.2f} s" for k, v in seconds.items())),
        ]
        results += [
            {"work": f"report of {count:,} TCEs, {name}", "ours": value, "baseline": None, "unit": unit, "note": note}
            for name, value, unit, note in figures
        ]
        shutil.rmtree(out)
    return results
