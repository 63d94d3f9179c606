"""Tiny products with SPOC's names, and a stand-in archive to serve them."""

import io
from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import pytest
from astropy.io import fits

from tessvet import storage
from tessvet.archive import client
from tessvet.archive.settings import ArchiveSettings
from tessvet.spoc.names import SearchRun
from tessvet.stages.layout import Layout
from tessvet.stages.records import Pointer
from tests.stand_in_archive import StandInArchive

STARS = (101, 202, 2028631543)


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.001)
    (tmp_path / "mast").mkdir()
    with StandInArchive(tmp_path / "mast") as served:
        yield served


@pytest.fixture
def store(tmp_path):
    return str(tmp_path / "store")


def settings_for(archive, **changes):
    return ArchiveSettings(**{"url": archive.url, "attempts": 3} | changes)


@cache
def fits_bytes(tic_id, **keywords):
    primary = fits.PrimaryHDU()
    primary.header.update({"TICID": tic_id, "SIMDATA": False, "DATA_REL": 1} | keywords)
    tce = fits.BinTableHDU(np.arange(900.0).view([("TIME", "f8")]), name="TCE_1")
    tce.header.update(TPERIOD=3.0, TIMEDEL=2 / 1440)
    stream = io.BytesIO()
    fits.HDUList([primary, tce, fits.ImageHDU(np.zeros((2, 2)))]).writeto(stream)
    return stream.getvalue()


def xml_bytes(tic_id):
    root = f'<dv:dvTargetResults ticId="{tic_id}" simData="false" xmlns:dv="http://www.nasa.gov/2018/TESS/DV">'
    return f'<?xml version="1.0"?>\n{root}\n{"<dv:radius/>" * 40}\n</dv:dvTargetResults>\n'.encode()


def stamp(sector):
    """In the order of the sectors, with 1751 inside 99."""
    return f"2020{995 if sector == 1751 else sector * 10:04d}00000"


def add_table(folder, first, last=None, stars=STARS, *, created="2021-05-12", table_stamp=None):
    run = f"s{first:04d}-s{last or first:04d}"
    lines = [f"#Sectors = {run}", f"#Created Date = {created}", "ticid,tce_plnt_num,tce_period,tce_time0bt"]
    path = folder / f"tess{table_stamp or stamp(first)}-{run}_dvr-tcestats.csv"
    path.write_text("\n".join([*lines, *(f"{tic_id},1,3.0,1400.5" for tic_id in stars), ""]))
    return path.name


def add_light_curves(folder, sector, stars=STARS, **keywords):
    names = [f"tess{stamp(sector)}-s{sector:04d}-{tic_id:016d}-0120-s_lc.fits" for tic_id in stars]
    for tic_id, name in zip(stars, names, strict=True):
        (folder / name).write_bytes(fits_bytes(tic_id, **keywords))
    return names


def add_dv_files(folder, first, last=None, stars=STARS, *, pipeline_run=106, dv_stamp=None, **keywords):
    names = []
    for tic_id in stars:
        stem = f"tess{dv_stamp or stamp(first)}-s{first:04d}-s{last or first:04d}-{tic_id:016d}-{pipeline_run:05d}"
        (folder / f"{stem}_dvt.fits").write_bytes(fits_bytes(tic_id, NUMTCES=1, **keywords))
        (folder / f"{stem}_dvr.xml").write_bytes(xml_bytes(tic_id))
        names += [f"{stem}_dvt.fits", f"{stem}_dvr.xml"]
    return names


def add_sector(folder, sector, stars=STARS):
    """Returns the names of the products."""
    add_table(folder, sector, stars=stars)
    return add_light_curves(folder, sector, stars) + add_dv_files(folder, sector, stars=stars)


def let_days_pass(store, sector, days):
    """Ages a run's pointer, and returns it."""
    pointer = storage.load(uri := Layout(store).pointer(SearchRun(sector, sector)), Pointer)
    since = {name: time - timedelta(days) for name, time in pointer.missing_since.items()}
    storage.save(uri, pointer := replace(pointer, missing_since=since))
    return pointer
