"""Fetch from a stand-in archive that answers after 50 ms: against `curl --parallel`, and into S3 against a folder.

Needs `curl` and SeaweedFS's `weed` on the path.
"""

import filecmp
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.release import release_sector, serving
from tessvet.archive import addresses
from tessvet.archive.settings import DEFAULT_CONNECTIONS, ArchiveSettings
from tessvet.spoc.names import parse_product_name
from tests.servers import create_bucket, running_s3

TCE_COUNT = 200
LATENCY_SECONDS = 0.05
ROUNDS = 5
# In a process of its own, for its peak memory. The time covers the listings, the checks and the store.
FETCH = """
import json, sys, time
from tessvet.spoc.names import SearchRun
from tessvet.stages.fetch import fetch_run
start = time.perf_counter()
fetched = fetch_run(SearchRun(1, 1), store=sys.argv[1], archive=sys.argv[2], known_lists=False)
seconds = time.perf_counter() - start
peak_kib = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([seconds, peak_kib * 1024 / 1e6, len(fetched.paths) - 1]))
"""


def time_curl(url: str, names: list[str], out: Path) -> float:
    settings = ArchiveSettings(url=url)
    config = "".join(f'url="{settings.resolve(addresses.product(name))}"\noutput="{out / name}"\n' for name in names)
    command = ["curl", "--no-progress-meter", "--fail", "--location", "--create-dirs", "--config", "-"]
    command += ["--parallel", "--parallel-immediate", "--parallel-max", str(DEFAULT_CONNECTIONS)]
    start = time.perf_counter()
    subprocess.run(command, input=config.encode(), check=True)
    seconds = time.perf_counter() - start
    assert len(list(out.iterdir())) == len(names)
    return seconds


def time_fetch(url: str, names: list[str], store: str, env: dict[str, str]) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    printed = subprocess.check_output([sys.executable, "-c", FETCH, store, url], env=os.environ | env)
    seconds, peak_mb, file_count = json.loads(printed)
    assert file_count == len(names)
    return seconds, peak_mb


def against_curl(url: str, names: list[str], out: Path) -> list[dict]:
    rounds = []
    for _ in range(ROUNDS):
        curl_seconds = time_curl(url, names, out / "curl")
        rounds.append((curl_seconds, *time_fetch(url, names, str(out / "ours"), {})))
        stored = {path.name: path for path in (out / "ours").rglob("tess*")}
        assert all(filecmp.cmp(out / "curl" / name, stored[name], shallow=False) for name in names)
        shutil.rmtree(out)
    curl, ours, peaks_mb = zip(*rounds, strict=True)
    ratios = [theirs / mine for mine, theirs in zip(ours, curl, strict=True)]
    note = (
        f"against curl --parallel, {DEFAULT_CONNECTIONS} connections; median of {ROUNDS} alternating rounds, whose "
        f"ratios ran from {min(ratios):.2f} to {max(ratios):.2f}; peak memory {max(peaks_mb):.0f} MB"
    )
    seconds = {"ours": statistics.median(ours), "baseline": statistics.median(curl)}
    return [{"work": f"fetch {len(names)} files into a folder", **seconds, "unit": "s", "note": note}]


def s3_against_folder(url: str, names: list[str], out: Path) -> list[dict]:
    out.mkdir()
    with running_s3(out) as env:
        create_bucket(env, "store")
        # A new server takes seconds to make its first volumes.
        warm_up = "from tessvet import storage; storage.write_bytes('s3://store/warm-up', bytes(20_000_000))"
        subprocess.run([sys.executable, "-c", warm_up], env=os.environ | env, check=True)
        results = []
        for work in ("fetch into S3", "fetch again, checking what is in S3"):
            (ours, peak_mb), (local, _) = (time_fetch(url, names, s, env) for s in ("s3://store/a", str(out / "a")))
            note = f"against a local folder; SeaweedFS runs on the same cores; peak memory {peak_mb:.0f} MB"
            results.append({"work": work, "ours": ours, "baseline": local, "unit": "s", "note": note})
    shutil.rmtree(out)
    return results


def run(data: Path, work: Path) -> list[dict]:
    served, out = work.resolve() / "fetch-archive", work.resolve() / "fetch-out"
    release_sector(data, served, TCE_COUNT)
    names = [path.name for path in served.iterdir() if path.suffix != ".csv"]
    names.sort(key=lambda name: parse_product_name(name).tic_id)
    megabytes = sum((served / name).stat().st_size for name in names) / 1e6
    with serving(served, LATENCY_SECONDS) as url:
        results = against_curl(url, names, out) + s3_against_folder(url, names, out)
    return [result | {"note": f"{megabytes:.0f} MB; {result['note']}"} for result in results]
