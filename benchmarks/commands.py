"""Every command on each kind of input, as users run it: CPU seconds on one core, start-up included."""

import gzip
import shutil
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from benchmarks.real_data.labels import binary_list, toi_list
from benchmarks.release import release_sector, serving
from benchmarks.sector_files import WASP_126, many_sector_star
from benchmarks.timing import TESSVET, command_cost, row

RELEASED_TCES = 200
SEARCHED_STARS = 40
SIMULATED_STARS = 200
MAX_UNREAD_SHARE = 0.02
SIGNAL_COLUMNS = ["tic_id", "sector", "period_days", "epoch_btjd", "duration_hours"]


def timed(what: str, *arguments: object, rounds: int = 1, variables: Iterable[str] = ()) -> dict:
    cost = command_cost("env", *variables, TESSVET, *arguments, cores=1, rounds=rounds)
    return row(
        what, cost.cpu_seconds, None, "s of CPU", f"{cost.wall_seconds:.3g} s by the clock, {cost.peak_mb:.0f} MB"
    )


def classified(what: str, out: Path, *arguments: object, rounds: int = 1, variables: Iterable[str] = ()) -> dict:
    """Raises if files went unread, since failing is quick."""
    result = timed(f"classify: {what}", "classify", *arguments, "--out", out, rounds=rounds, variables=variables)
    statuses = pq.read_table(out / "catalogue.parquet", columns=["status"])["status"].to_pylist()
    if (unread := statuses.count("unreadable") + statuses.count("no_light_curve")) > MAX_UNREAD_SHARE * len(statuses):
        raise RuntimeError(f"{what}: {unread} of {len(statuses)} signals have no light curve")
    return result | {"note": f"{len(statuses):,} signals; {result['note']}"}


def classify(data: Path, work: Path) -> list[dict]:
    star = [*data.glob(f"lc/*-s0001-*{WASP_126}-*"), *data.glob(f"dv/*{WASP_126}-*")]
    tables, known = sorted(data.glob("tables/*.csv")), ["--known", toi_list(data), "--known", binary_list(data)]
    sky = pd.read_csv(data / "sky/signals.csv", dtype={"sector": "Int64"})
    sky[SIGNAL_COLUMNS].to_csv(work / "sky.csv", index=False)
    tces = pd.DataFrame(release_sector(data, sector := work / "sector", RELEASED_TCES))
    tces.assign(sector=1, duration_hours=24 * tces.duration_days)[SIGNAL_COLUMNS].to_csv(work / "own.csv", index=False)
    curves, own = sorted(set(tces.path)), ["--candidates", work / "own.csv"]
    (work / "gzip").mkdir()
    for path in curves:
        (work / "gzip" / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes(), compresslevel=1))
    many_sector_star(data, work / "star", 40)
    command_cost(TESSVET, "classify", *sorted(set(tces.dv_path))[:30], "--out", "compiling")
    uncompiled = [f"NUMBA_CACHE_DIR={work / 'kernels'}"]
    return [
        classified("one star, the first time after installing", work / "first", *star, variables=uncompiled),
        classified("one star", work / "one", *star, rounds=3),
        classified("a sector's table", work / "table", tables[0], rounds=2),
        classified("34 tables, with the known lists", work / "tables", *tables, *known),
        classified("table, light curves, DV series and XML", work / "all-files", sector),
        classified("DV series alone", work / "dv", *sorted(set(tces.dv_path))),
        classified("own candidates, FITS", work / "fits", *curves, *own),
        classified("own candidates, gzipped FITS", work / "gzipped", work / "gzip", *own),
        classified("own candidates, CSV (sky)", work / "sky", data / "sky/curves", "--candidates", work / "sky.csv"),
        classified("a star with 40 sectors", work / "sectors", work / "star"),
        timed(f"preprocess: {RELEASED_TCES} TCEs", "preprocess", sector, "--out", work / "views"),
    ]


def search(data: Path, work: Path) -> list[dict]:
    curves, sky = sorted(data.glob("lc/*_lc.fits")), sorted(data.glob("sky/curves/*.csv"))
    by_star = pd.Series(sky).groupby([path.name.split("_")[0] for path in sky]).agg(list)
    longest = max(by_star, key=len)
    inputs = {
        "one star": curves[:1],
        f"{SEARCHED_STARS} stars, FITS": curves[:: len(curves) // SEARCHED_STARS][:SEARCHED_STARS],
        f"{SEARCHED_STARS} stars, CSV (sky)": [files[0] for files in by_star if len(files) == 1][:SEARCHED_STARS],
        f"a star with {len(longest)} sectors (sky)": longest,
    }
    command_cost(TESSVET, "search", *curves[:2], "--out", "compiling")
    return [timed(f"search: {what}", "search", *files, "--out", "found") for what, files in inputs.items()]


def catalogue_commands(work: Path) -> list[dict]:
    """On the files and catalogues that `classify` left."""
    catalogue, store = work / "all-files", ["--store", work / "store"]
    best = pq.read_table(catalogue / "catalogue.parquet")["tce_id"][0]
    with serving(work / "sector") as url:
        archive = ["--archive", url]
        rows = [
            timed("check-archive", "check-archive", *archive),
            timed(f"fetch: {RELEASED_TCES} TCEs", "fetch", "--sector", 1, *archive, "--store", "store"),
            timed(f"update: {RELEASED_TCES} TCEs", "update", "--since", 1, *archive, *store),
        ]
    return [
        *rows,
        timed(f"cumulative: {RELEASED_TCES} TCEs", "cumulative", *store, "--out", "cumulative"),
        timed("plot", "plot", catalogue, best, rounds=2),
        timed(f"targets: {RELEASED_TCES} TCEs", "targets", catalogue, rounds=2),
        timed("targets: 34 tables", "targets", work / "tables"),
    ]


def model_commands(data: Path, work: Path) -> list[dict]:
    stars, views, brief = ["--stars", SIMULATED_STARS], work / "injections", ["--folds", 2, "--epochs", 1]
    hosts = [part for path in sorted(data.glob("lc/*_lc.fits"))[:40] for part in ("--hosts", path)]
    command_cost(TESSVET, "simulate", "--stars", 5, "--views", "default", "--out", "compiling")
    labels = ["--labels", data / "labels.csv", "--no-log"]
    return [
        timed(f"simulate: {SIMULATED_STARS} stars, to FITS", "simulate", *stars, "--out", "simulated"),
        timed("simulate: into real stars, to views", "simulate", *stars, *hosts, "--views", "default", "--out", views),
        timed("train: those views, 2 folds of 1 epoch", "train", views, *brief, "--no-register"),
        timed("ablate: the same", "ablate", views, "--preset", "default", *brief),
        timed("evaluate: those views", "evaluate", views, "--no-log"),
        timed("evaluate: a sector's table", "evaluate", min(data.glob("tables/*.csv")), *labels),
    ]


def run(data: Path, work: Path) -> list[dict]:
    rows = [timed("--help", "--help", rounds=5), *classify(data, work), *catalogue_commands(work)]
    shutil.rmtree(work / "store")
    return [*rows, *search(data, work), *model_commands(data, work)]
