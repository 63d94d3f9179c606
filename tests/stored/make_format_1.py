"""Make format-1.tar.gz: what a user of release 0.1.0 has on disk, from simulated stars.

It runs against that release, not this one. In a checkout of b6268d5:

    PYTHONPATH=src:. python PATH/TO/make_format_1.py PATH/TO/format-1.tar.gz
"""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd

# MLflow's database and the updates' summaries hold absolute paths, so they are made under a name that a test can find.
ROOT = Path("/tmp/tessvet-format-1")
TOI_HEADER = "TIC ID,TOI,TFOPWG Disposition,Epoch (BJD),Period (days),Duration (hours)\n"


def tessvet(*arguments):
    subprocess.run([sys.executable, "-c", "from tessvet.cli import main; main()", *arguments], cwd=ROOT, check=True)


def sector_with_diagnostics(folder, **settings):
    """The table model scores only a table that has diagnostics, which a simulated one lacks."""
    from tests.fixtures_sector import simulated_sector

    rows = simulated_sector(folder, flight=True, **settings)
    (path,) = folder.glob("*tcestats.csv")
    table, random = pd.read_csv(path, comment="#"), np.random.default_rng(0)
    table = table.assign(tce_chisq2=random.uniform(1, 9, len(table)), tce_ws_maxmesd=table.tce_period / 2)
    table.to_csv(path, index=False)
    return rows


def toi_list(rows):
    planets = [row for row in rows if row["label"] == "planet"]
    return TOI_HEADER + "".join(
        f"{row['tic_id']},{100 + number}.01,CP,{row['epoch_btjd'] + 2457000},{row['period_days']},3\n"
        for number, row in enumerate(planets)
    )


def make():
    from tessvet.stages.model import open_model

    from tessvet.storage import read_table, write_table
    from tests.stand_in_archive import StandInArchive

    scratch, store = ROOT / "scratch", ROOT / "store"
    (scratch / "mast").mkdir(parents=True)
    (scratch / "toi.csv").write_text(toi_list(sector_with_diagnostics(scratch / "training", stars=70, seed=1)))
    common = ("--store", "store")
    tessvet("train", "scratch/training", "--known", "scratch/toi.csv", "--folds=2", "--out=model", *common)
    shutil.rmtree(store / "training")

    with StandInArchive(scratch / "mast") as archive:
        update = ("update", "--archive", archive.url, "--model", "models:/tessvet@champion", "--keep-raw-sectors=0")
        rows = sector_with_diagnostics(scratch / "mast/9", sector=9, stars=5, seed=10)
        archive.known["toi"] = toi_list(rows)
        tessvet(*update, *common)
        (folder,) = store.glob("catalogues/s0009-s0009/*/")
        (folder / "verdicts.csv").write_text(f"tce_id,label,note\n{rows[0]['tce_id']},candidate,seen twice\n")
        (store / "history/verdicts.csv").write_text(f"tce_id,label,note\n{rows[-1]['tce_id']},noise,scattered light\n")
        sector_with_diagnostics(scratch / "mast/10", sector=10, stars=5, seed=9)
        tessvet(*update, *common)

    shutil.copytree(scratch / "mast/9", scratch / "sector")
    (ROOT / "catalogue").mkdir()
    shutil.copy(folder / "verdicts.csv", ROOT / "catalogue")
    tessvet("classify", "scratch/sector", "--model=model", "--out=catalogue")
    tessvet("preprocess", "scratch/sector", "--model=model", "--out=views")
    tessvet("preprocess", "scratch/sector", "--out=paper-views")
    tessvet("simulate", "--stars=40", "--seed=3", "--views=default", "--out=simulated")
    tessvet("cumulative", "--out=cumulative", *common)
    views = read_table(str(ROOT / "views/views-000.parquet"))
    write_table(str(ROOT / "scores-of-views.parquet"), open_model(ROOT / "model", "").score(views))
    shutil.rmtree(scratch)


def without_owner(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    make()
    with tarfile.open(target, "w:gz") as packed:
        packed.add(ROOT, ".", filter=without_owner)
    shutil.rmtree(ROOT)
