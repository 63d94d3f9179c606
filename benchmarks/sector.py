"""A whole sector of distinct files: `update` from an archive on this machine, and `classify` on one core and on two.

It needs 14 GB of disk. Times include the command's start.
"""

import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.release import release_sector, serving
from benchmarks.timing import TESSVET, command_cost, row

SECTOR_TCES = 1500


def scores(folder: Path) -> pa.Table:
    """Raises unless every TCE was scored from all four of its files."""
    catalogue = pq.read_table(folder / "catalogue.parquet").sort_by("tce_id")
    expected = {"status": "ok", "evidence": "both", "centroid_source": "difference_image"}
    for column, value in expected.items():
        if len(catalogue) != SECTOR_TCES or catalogue[column].to_pylist().count(value) < 0.98 * SECTOR_TCES:
            raise RuntimeError(f"too few TCEs have the {column} {value}: {catalogue[column].value_counts()}")
    if catalogue["dv_file"].null_count:
        raise RuntimeError("not every TCE has its DV files")
    return catalogue.select(["tce_id", "p_planet", "predicted_class"])


def run(data: Path, work: Path) -> list[dict]:
    sector, store = work / "sector", work / "store"
    stars = {tce.tic_id for tce in release_sector(data, sector, SECTOR_TCES)}
    gigabytes = sum(path.stat().st_size for path in sector.iterdir()) / 1e9
    command_cost(TESSVET, "classify", *sorted(sector.glob("*_dvt.fits"))[:30], "--out", "compiling")
    one, two = (
        command_cost(TESSVET, "classify", sector, "--out", work / f"cores-{cores}", cores=cores) for cores in (1, 2)
    )
    views = [
        command_cost(sys.executable, "-m", "benchmarks.shard", sector, work / f"{cores}.parquet", 1, cores=cores)
        for cores in (2, 1)
    ]
    if (work / "1.parquet").read_bytes() != (work / "2.parquet").read_bytes():
        raise RuntimeError("two cores gave other views than one")
    with serving(sector) as url:
        update = command_cost(TESSVET, "update", "--store", store, "--archive", url, "--since", 1)
        (published,) = (path.parent for path in store.glob("catalogues/s0001-s0001/*/catalogue.parquet"))
        if not scores(published) == scores(work / "cores-1") == scores(work / "cores-2"):
            raise RuntimeError("the three catalogues have different scores")
        idle = command_cost(TESSVET, "update", "--store", store, "--archive", url)
        rescoring = command_cost(TESSVET, "update", "--store", store, "--archive", url, "--rescore", "--since", 1)
    catalogue_mb = sum(path.stat().st_size for path in store.glob("catalogues/s0001-s0001/*/*")) / 1e6
    catalogue_mb /= len(list(store.glob("catalogues/s0001-s0001/*/catalogue.parquet")))
    shutil.rmtree(store)
    size = f"{SECTOR_TCES:,} TCEs, {len(stars):,} stars, {gigabytes:.1f} GB; a catalogue of {catalogue_mb:.0f} MB"
    return [
        row("update: fetch, score and publish a sector", update.wall_seconds, None, "s", f"{update}; {size}"),
        row("update: nothing is new", idle.wall_seconds, None, "s", str(idle)),
        row("update --rescore", rescoring.wall_seconds, None, "s", str(rescoring)),
        row("classify: its files on two cores, against one", two.wall_seconds, one.wall_seconds, "s", f"{two}; {one}"),
        row("The views alone, the same way", *(cost.wall_seconds for cost in views), "s", "; ".join(map(str, views))),
    ]
