"""One star with one planet, in the forms in which people keep it. The files are written by astropy, not by tessvet."""

import io

import numpy as np
from astropy.io import fits

from tessvet.core.curves import Centroids, LightCurve, Star
from tessvet.core.ephemeris import Ephemeris

TIC_ID = 123456789
PLANET = Ephemeris(period_days=3.217, epoch_btjd=1326.75, duration_days=0.125)
DEPTH = 0.005
CADENCE_DAYS = 2 / 1440
LEVEL_E_PER_S = 15_000.0
SUN = Star(tess_mag=10.0, teff_k=5772.0, star_radius_rsun=1.0, logg=4.438, pm_ra_mas_yr=3.0, pm_dec_mas_yr=4.0)
SUN_KEYWORDS = {"TESSMAG": 10.0, "TEFF": 5772.0, "RADIUS": 1.0, "LOGG": 4.438, "PMRA": 3.0, "PMDEC": 4.0}
CANDIDATES = f"tic_id,period_days,epoch_btjd,duration_hours\n{TIC_ID},3.217,1326.75,3\n"


def sector_times(sector=1, cadence_days=CADENCE_DAYS):
    days = np.arange(0, 26, cadence_days)
    return 1325.3 + 27.4 * (sector - 1) + days[np.abs(days - 13.2) > 0.6]


def dip(time_btjd, ephemeris=PLANET):
    """1 at mid-transit, with sloping walls and a round floor."""
    along = np.minimum(np.abs(ephemeris.fold(time_btjd)) / (ephemeris.duration_days / 2), 1)
    return np.minimum((1 - along) / 0.2, 1) * (1 - 0.3 * along**2)


def planet_curve(ephemeris=PLANET, *, depth=DEPTH, noise=5e-4, sector=1, cadence_days=CADENCE_DAYS, offset_pix=0.0):
    random, time_btjd = np.random.default_rng(sector), sector_times(sector, cadence_days)
    exposure = np.linspace(-0.45, 0.45, 10) * cadence_days if cadence_days > 5 / 1440 else np.zeros(1)
    loss = depth * dip(time_btjd[:, None] + exposure, ephemeris).mean(1)
    flux, column_pix, row_pix = random.normal(0, noise, (3, len(time_btjd)))
    centroids = Centroids(time_btjd, column_pix - offset_pix * loss, row_pix, "moment")
    return LightCurve(TIC_ID, time_btjd, flux - loss, cadence_days, (sector,), centroids, star=SUN)


def spoc_columns(curve):
    return {
        "TIME": curve.time_btjd.copy(),
        "PDCSAP_FLUX": LEVEL_E_PER_S * (1 + curve.flux),
        "QUALITY": np.zeros(len(curve.flux), np.int32),
        "PSF_CENTR1": np.full(len(curve.flux), np.nan),
        "PSF_CENTR2": np.full(len(curve.flux), np.nan),
        "MOM_CENTR1": 700 + curve.centroids.column_pix,
        "MOM_CENTR2": 900 + curve.centroids.row_pix,
    }


def fits_bytes(keywords, *extensions):
    """Each extension is its columns and its keywords. A keyword that is None is left blank."""
    hdus = [fits.PrimaryHDU(header=fits.Header(list(keywords.items())))]
    for columns, own_keywords in extensions:
        rows = np.rec.fromarrays(
            list(columns.values()), [(name, values.dtype, values.shape[1:]) for name, values in columns.items()]
        )
        hdus.append(fits.BinTableHDU(rows, fits.Header(list(own_keywords.items()))))
    stream = io.BytesIO()
    fits.HDUList(hdus).writeto(stream)
    return stream.getvalue()


def light_curve_bytes(columns, **keywords):
    primary = {"TELESCOP": "TESS", "TICID": TIC_ID, "SECTOR": 1, **SUN_KEYWORDS, **keywords}
    return fits_bytes(primary, (columns, {"CROWDSAP": 0.98}))


def dv_bytes(curve, *tces, **keywords):
    """Each TCE is a dict of the keywords and the series that differ from those of the planet."""
    fitted = {"TPERIOD": PLANET.period_days, "TEPOCH": PLANET.epoch_btjd, "TDUR": 3.0, "TDEPTH": 1e6 * DEPTH}
    fitted |= {"TSNR": 200.0, "MAXMES": 180.0, "MAXSES": 70.0, "NTRANS": 8, "CONVRGE": True, "INDUR": 0.3}
    fitted |= {"IMPACT": 0.4, "DRRATIO": 8.0, "RADRATIO": 0.067, "PRADIUS": 7.3}
    extensions = []
    for number, changes in enumerate(tces or [{}], 1):
        series = {"TIME": curve.time_btjd, "LC_INIT": curve.flux, "LC_DETREND": curve.flux}
        own = {key: value for key, value in changes.items() if key not in series}
        series = {key: changes.get(key, values) for key, values in series.items()}
        extensions.append((series, {"EXTNAME": f"TCE_{number}", **fitted, **own}))
    statistics = {key: spoc_columns(curve)[key] for key in ("TIME", "PDCSAP_FLUX", "QUALITY")}
    bits = "".join(str(int(sector in curve.sectors)) for sector in range(curve.sectors[-1] + 1))
    primary = {"TELESCOP": "TESS", "TICID": TIC_ID, "NUMTCES": len(extensions), "SECTORS": bits, **SUN_KEYWORDS}
    return fits_bytes(primary | keywords, *extensions, (statistics, {"EXTNAME": "Statistics"}))


def csv_bytes(columns):
    rows = (",".join(f"{value:.13g}" for value in row) for row in zip(*columns.values(), strict=True))
    return "\n".join([",".join(columns), *rows, ""]).encode()


def table_bytes(*rows):
    """A TCE table. Each row is a dict of the cells that differ from those of the planet."""
    planet = {"ticid": TIC_ID, "tce_plnt_num": 1, "tce_period": 3.217, "tce_time0bt": 1326.75, "tce_duration": 3}
    planet |= {"tce_depth": 5000, "tce_max_mult_ev": 180, "tce_full_conv": "true"}
    rows = [planet | row for row in rows or [{}]]
    return "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows), ""]).encode()


def lc_name(sector=1, tic_id=TIC_ID, ending="s_lc.fits"):
    return f"tess2018206045859-s{sector:04d}-{tic_id:016d}-0120-{ending}"


def dv_name(first=1, last=1, pipeline_run=106, ending="dvt.fits"):
    return f"tess2018206190142-s{first:04d}-s{last:04d}-{TIC_ID:016d}-{pipeline_run:05d}_{ending}"


def table_name(first=1, last=None):
    return f"tess2018206190142-s{first:04d}-s{last or first:04d}_dvr-tcestats.csv"


def xml_bytes(converged="true", period_days=3.21701):
    parameters = {"orbitalPeriodDays": period_days, "transitEpochBtjd": 1326.7501}
    parameters |= {"transitDurationHours": 3.01, "transitDepthPpm": 5001}
    listed = "".join(f'<dv:modelParameter name="{n}" value="{v}" uncertainty="0.001"/>' for n, v in parameters.items())
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<dv:dvTargetResults xmlns:dv="http://www.nasa.gov/2018/TESS/DV" ticId="{TIC_ID}" sectorsObserved="01">
<dv:effectiveTemp value="5000" provenance="TIC8"/><dv:radius value="1.0" provenance="Solar"/>
<dv:planetResults planetNumber="1">
<dv:allTransitsFit fullConvergence="{converged}"><dv:modelParameters>{listed}</dv:modelParameters></dv:allTransitsFit>
<dv:planetCandidate orbitalPeriodInDays="3.218" epochTjd="1326.74" trialTransitPulseDurationInHours="2.5"/>
</dv:planetResults></dv:dvTargetResults>""".encode()


def ephemeris_of(row):
    return Ephemeris(row["period_days"], row["epoch_btjd"], row["duration_hours"] / 24)
