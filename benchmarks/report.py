"""Matching to known objects, writing a catalogue folder, and the time until a browser can use its report.

The rows and known lists are real. Scores and plot series are random numbers, which pack to the same size as real ones.
"""

import shutil
import statistics
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from playwright.sync_api import sync_playwright

from tessvet.core.constants import SECTOR_DAYS, TWO_MINUTES_DAYS
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import best_match, period_ratio
from tessvet.labels.known import match_known
from tessvet.spoc.known_lists import KnownList
from tessvet.stages.classify.plan import make_plan
from tessvet.stages.classify.write_catalogue import read_known_lists, write_catalogue
from tests.catalogue.made_up import PROVENANCE, SCORED, series

TCE_COUNTS = (1_500, 15_000)
ROUNDS = 3
KNOWN_LISTS = ("exofop_toi_2026-*.csv", "hlsp_tess-ebs*.csv")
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
    "sort": "showList(); chooseView('All'); document.querySelectorAll('#tces th button')[4].click()",
    "search": "byId('search').value = 'toi'; byId('search').oninput()",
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
                page.goto(report.as_uri())
                milliseconds = {"open": page.evaluate(TIMED.format(start=0, action=""))}
                assert page.locator("#tces tbody tr").count()
                for name, action in ACTIONS.items():
                    milliseconds[name] = page.evaluate(TIMED.format(start="performance.now()", action=action))
                assert page.locator("#panels canvas").count()
                rounds.append(milliseconds)
    return {name: statistics.median(times[name] for times in rounds) / 1000 for name in rounds[0]}


def match_on_grid(tces: pa.Table, lists: list[KnownList]) -> pd.Series:
    """The published method: join on the star, then overlap the transits on a 2-minute grid. Scores, by row."""
    listed = [(tic_id, eclipse) for known in lists for tic_id in known.by_star for eclipse in known.ephemerides(tic_id)]
    signals = tces.select(["tic_id", "period_days", "epoch_btjd", "duration_hours"]).to_pandas()
    pairs = signals.reset_index(names="row").merge(pd.DataFrame(listed, columns=["tic_id", "known"]))
    grid_days, scores = np.arange(0, SECTOR_DAYS, TWO_MINUTES_DAYS), []
    for pair in pairs.itertuples():
        if period_ratio(pair.period_days, pair.known.period_days):
            signal = Ephemeris(pair.period_days, pair.epoch_btjd, pair.duration_hours / 24)
            scores.append((pair.row, best_match(signal, pair.known, pair.epoch_btjd + grid_days).score))
    return pd.DataFrame(scores, columns=["row", "score"]).groupby("row")["score"].max()


def matching(tces: pa.Table, lists: list[KnownList]) -> dict:
    start = time.perf_counter()
    matches = match_known(tces, lists)
    middle = time.perf_counter()
    scores = match_on_grid(tces, lists)
    seconds = {"ours": middle - start, "baseline": time.perf_counter() - middle}
    # A few binaries are listed without an epoch, and the grid cannot place those.
    paired = set(np.flatnonzero(matches["known_period_ratio"].is_valid()))
    assert paired.issuperset(scores.index) and len(scores) >= 0.999 * len(paired)
    note = f"against overlaps on a 2-minute grid, which pair {len(scores):,} of our {len(paired):,} TCEs"
    return {
        "work": f"match {len(tces):,} TCEs to {sum(map(len, lists)):,} objects",
        **seconds,
        "unit": "s",
        "note": note,
    }


def run(data: Path, work: Path) -> list[dict]:
    tces = make_plan([data / "tables"], features=False).tces
    known = read_known_lists([str(next(data.glob(f"known/{pattern}"))) for pattern in KNOWN_LISTS])
    results = [matching(rows, known) for rows in (tces.slice(0, TCE_COUNTS[0]), tces)]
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
            ("slowest action", max(seconds.values()), "s", ", ".join(f"{k} {v:.2f} s" for k, v in seconds.items())),
        ]
        results += [
            {"work": f"report of {count:,} TCEs, {name}", "ours": value, "baseline": None, "unit": unit, "note": note}
            for name, value, unit, note in figures
        ]
        shutil.rmtree(out)
    return results
