"""Real stars' files and table rows, repeated under new TIC numbers.

The files are hard links, which makes reading cheaper than it is in use. That suits a comparison in which both sides
read them, or a growth with size. `benchmarks.release` makes a sector of distinct files.
"""

import csv
from collections import defaultdict
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
from astropy.io import fits

from tessvet.core.sectors import sector_dates_btjd
from tessvet.spoc.names import parse_product_name

FIRST_TIC_ID = 20_000_000
STAMP = "tess2018206190142"
WASP_126 = 25155310
TCES_A_FILE = 6


@dataclass(frozen=True)
class SectorTce:
    """One TCE of the sector, with the table's ephemeris."""

    tic_id: int
    number: int
    path: Path
    dv_path: Path | None
    period_days: float
    epoch_btjd: float
    duration_days: float

    @classmethod
    def of_row(cls, row: dict, path: Path, dv_path: Path | None) -> SectorTce:
        period_days, epoch_btjd, hours = (float(row[f"tce_{name}"]) for name in ("period", "time0bt", "duration"))
        return cls(row["ticid"], int(row["tce_plnt_num"]), path, dv_path, period_days, epoch_btjd, hours / 24)


def made_up_sector(data: Path, folder: Path, tces: int, *, dv: bool = False) -> list[SectorTce]:
    """Write sector 1's table with `tces` rows, and a light curve for each of its stars: hard links to about 130 files.

    With `dv`, only the stars that have a DV time series are used, and that is written too.
    """
    folder.mkdir(parents=True, exist_ok=True)
    stars = _real_stars(data, dv)
    rows, made, copies = [], [], {}

    def place(source: Path, target: Path) -> Path:
        if source in copies:
            target.hardlink_to(copies[source])
        else:
            copies[source] = _copy_without_star(source, target)
        return target

    for tic_id, (light_curve, dv_file, star_rows) in enumerate(cycle(stars), FIRST_TIC_ID):
        if len(made) >= tces:
            break
        path = place(light_curve, folder / f"{STAMP}-s0001-{tic_id:016d}-0120-s_lc.fits")
        dv_name = f"{STAMP}-s0001-s0001-{tic_id:016d}-00106_dvt.fits"
        dv_path = place(dv_file, folder / dv_name) if dv else None
        for row in star_rows[: tces - len(made)]:
            epoch_btjd = round(float(row["tce_time0bt"]) - _days_after_sector_1(light_curve), 5)
            rows.append(row | {"ticid": tic_id, "tce_time0bt": epoch_btjd})
            made.append(SectorTce.of_row(rows[-1], path, dv_path))
    write_table(folder, rows)
    return made


def many_sector_star(data: Path, folder: Path, sectors: int) -> int:
    """One real sector over and over, each with its DV file, and a DV file of them all. Returns the number of TCEs."""
    folder.mkdir()
    dv = fits.open(next(data.glob(f"dv/*{WASP_126}*_dvt.fits")), memmap=False)
    for number in range(2, TCES_A_FILE + 1):
        dv.insert(number, fits.BinTableHDU(dv[1].data.copy(), dv[1].header.copy(), name=f"TCE_{number}"))
    curve = fits.open(next(data.glob(f"lc/*-s0001-*{WASP_126}*")), memmap=False)
    period_days = dv[1].header["TPERIOD"]
    starts_btjd = np.array([sector_dates_btjd(sector)[0] for sector in range(1, sectors + 2)])
    offsets_days = period_days * np.round((starts_btjd - starts_btjd[0]) / period_days)
    whole = fits.HDUList(
        [dv[0].copy(), *(fits.BinTableHDU(np.tile(np.array(h.data), sectors), h.header) for h in dv[1:])]
    )
    for table in whole[1:]:
        table.data["TIME"] += np.repeat(offsets_days[:-1], len(dv[1].data))
    whole.writeto(folder / f"{STAMP}-s0001-s{sectors:04d}-{WASP_126:016d}-00200_dvt.fits")
    for sector, step_days in enumerate(np.diff(offsets_days), 1):
        curve[0].header["SECTOR"] = sector
        curve.writeto(folder / f"{STAMP}-s{sector:04d}-{WASP_126:016d}-0120-s_lc.fits")
        dv.writeto(folder / f"{STAMP}-s{sector:04d}-s{sector:04d}-{WASP_126:016d}-00106_dvt.fits")
        _shift(curve, step_days)
        _shift(dv, step_days)
    return TCES_A_FILE * (sectors + 1)


def read_rows(table: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(line for line in table.read_text().splitlines() if not line.startswith("#")))


def write_table(folder: Path, rows: list[dict]) -> None:
    """Write rows as the TCE table of sector 1."""
    with (folder / f"{STAMP}-s0001-s0001_dvr-tcestats.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), extrasaction="ignore")
        writer.writeheader()
        for row in rows:
            writer.writerow(row | {"tceid": f"{row['ticid']:011d}-{int(row['tce_plnt_num']):02d}", "sectors": "s0001"})


def _days_after_sector_1(path: Path) -> int:
    return round(parse_product_name(path.name).run.start_btjd - sector_dates_btjd(1)[0])


def _copy_without_star(source: Path, target: Path) -> Path:
    """A copy that is moved to sector 1, and is of whichever star its name says."""
    with fits.open(source, memmap=False) as hdus:
        hdus[0].header.update(TICID=None, OBJECT=None, SECTOR=1, SECTORS="01")
        _shift(hdus, -_days_after_sector_1(source))
        hdus.writeto(target)
    return target


def _shift(hdus: fits.HDUList, days: float) -> None:
    for table in (hdu for hdu in hdus if isinstance(hdu, fits.BinTableHDU)):
        table.data["TIME"] += days
        if "TEPOCH" in table.header:
            table.header["TEPOCH"] += days


def _real_stars(data: Path, dv: bool) -> list[tuple[Path, Path | None, list[dict[str, str]]]]:
    def by_star_and_sector(paths: list[Path]) -> dict[tuple[int, int], Path]:
        products = sorted(((parse_product_name(p.name), p) for p in paths), key=lambda pair: pair[0].pipeline_run or 0)
        return {(product.tic_id, product.run.first_sector): path for product, path in products}

    light_curves = by_star_and_sector(sorted(data.glob("lc/*_lc.fits")))
    dv_files = by_star_and_sector(sorted(data.glob("dv/*_dvt.fits")))
    rows = defaultdict(list)
    for table in sorted(data.glob("tables/*_dvr-tcestats.csv")):
        sector = parse_product_name(table.name).run.first_sector
        for row in read_rows(table):
            if (key := (int(row["ticid"]), sector)) in light_curves and (key in dv_files or not dv):
                rows[key].append(row)
    return [(light_curves[key], dv_files.get(key), star_rows) for key, star_rows in rows.items()]
