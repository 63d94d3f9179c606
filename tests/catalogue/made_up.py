"""Scored tables and known lists, made up for tests of the catalogue."""

import numpy as np
import pyarrow as pa

from tessvet import schema
from tessvet.catalogue.summary import ModelNote, Provenance
from tessvet.spoc.names import SearchRun, tce_id
from tessvet.stages.classify.write_catalogue import write_catalogue
from tessvet.views.plot_columns import PLOTS
from tessvet.views.recipe import BASIC_VIEWS

PROVENANCE = Provenance(model=ModelNote("test-model", "default", "Made-up rows."))
SCORED = pa.schema(
    [*schema.TCE_COLUMNS, *schema.SCORES, *PLOTS, *(pa.field(name, schema.SERIES) for name in BASIC_VIEWS)]
)
TOI_HEADER = (
    "TIC ID,TOI,TFOPWG Disposition,Epoch (BJD),Epoch (BJD) err,"
    "Period (days),Period (days) err,Duration (hours),Comments"
)


def tce(tic_id=1001, number=1, sector=1, *, period_days=3.0, epoch_btjd=1326.0, p_planet=0.9, **columns):
    """A planet that fails no flag. Its epoch is moved into the sector."""
    run = SearchRun(sector, columns.pop("last_sector", sector))
    return {
        "tce_id": tce_id(tic_id, number, run),
        "tic_id": tic_id,
        "tce_number": number,
        "first_sector": run.first_sector,
        "last_sector": run.last_sector,
        "period_days": period_days,
        "epoch_btjd": epoch_btjd + round(27.4 * (sector - 1) / period_days) * period_days,
        "duration_hours": 2.4,
        "depth_ppm": 2500.0,
        "mes": 20.0,
        "status": "ok",
        "simulated": False,
        "ra_deg": 84.29,
        "dec_deg": -80.47,
        "tess_mag": 10.0,
        "p_planet": p_planet,
        "predicted_class": None if p_planet is None else "planet" if p_planet >= 0.5 else "noise",
        "threshold": 0.5,
        "model": PROVENANCE.model.name,
        **columns,
    }


def unreadable(name):
    return {"tce_id": f"file:{name}", "status": "unreadable", "reason": f"{name} is not a FITS file"}


def series(seed=0, depth_ppm=2500.0):
    """Every plot column, at the sizes of a real sector."""
    random = np.random.default_rng(seed)

    def dip(length, half_width=0.2):
        inside = np.abs(np.linspace(-1, 1, length)) < half_width
        return (random.normal(0, 200, length) - depth_ppm * inside).astype("f4")

    local = ["plot_local_ppm", "plot_model_ppm", "plot_odd_ppm", "plot_even_ppm", "plot_secondary_ppm"]
    return {
        "flux_source": "PDC",
        "plot_time_btjd": np.linspace(1325.3, 1353.2, 1000, dtype="f4"),
        "plot_flux_ppm": dip(1000, 0.01),
        "plot_dumps_btjd": [1330.0, 1340.0],
        "plot_global_ppm": dip(500, 0.03),
        "plot_half_width_hours": 6.0,
        **{name: dip(61) for name in [*local, "plot_centroid_mpix"]},
        "plot_secondary_phase": 0.5,
        "plot_transits_btjd": [1326.0, 1329.0, 1332.0],
        "plot_transits_ppm": np.concatenate([dip(61) for _ in range(3)]),
        **{name: dip(1001 if name.startswith("global") else 101) / depth_ppm for name in BASIC_VIEWS},
    }


def scored(*rows):
    return pa.Table.from_pylist(list(rows), SCORED)


def catalogued(*rows, out=None, provenance=PROVENANCE, **options):
    """The catalogue's rows by TCE id, and the summary as it is stored."""
    catalogue, summary = write_catalogue(scored(*rows), out and str(out), provenance=provenance, **options)
    return {row["tce_id"]: row for row in catalogue.to_pylist()}, summary.as_json()


def toi_list(folder, *lines):
    """Lines are as `TOI_HEADER`. Returns what `known` takes."""
    path = folder / "tois_2026-07-02.csv"
    path.write_text("\n".join([TOI_HEADER, *lines, ""]))
    return [str(path)]
