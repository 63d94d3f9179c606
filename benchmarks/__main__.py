"""Time each stage beside its baseline, and print a Markdown table: python -m benchmarks [NAME...] --data DIR."""

import argparse
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

NAMES = (
    *("sector", "commands", "views", "leo_speed", "scoring", "scaling"),
    *("search", "report", "fetch", "training", "large_training"),
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; all by default")
parser.add_argument("--data", type=Path, required=True, help="the folder of real files; see docs/data.md")
arguments = parser.parse_args()

print("| Work | Ours | Baseline | Unit | Baseline / ours | Note |\n|---|--:|--:|---|--:|---|", flush=True)
for name in arguments.names or NAMES:
    # A process each, so that none inherits another's warm caches or thread settings.
    with (
        tempfile.TemporaryDirectory() as work,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        for row in pool.submit(import_module(f"benchmarks.{name}").run, arguments.data.absolute(), Path(work)).result():
            ours, baseline = row["ours"], row["baseline"]
            shown, ratio = (f"{baseline:.3g}", f"{baseline / ours:.2f}") if baseline else ("", "")
            print(f"| {row['work']} | {ours:.3g} | {shown} | {row['unit']} | {ratio} | {row['note']} |", flush=True)
