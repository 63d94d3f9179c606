"""The search beside transitleastsquares and astropy's box search, on the same stars: recovery and CPU time.

python -m benchmarks.search DATA
"""

import json
import sys
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from astropy.timeseries import BoxLeastSquares
from scipy.ndimage import median_filter

from benchmarks.timing import row
from tessvet.core.curves import LightCurve, stitch
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.physics import robust_sigma
from tessvet.stages.classify.find_inputs import find_inputs
from tessvet.stages.classify.read_star import read_star
from tessvet.transit_search.periodic import search
from tessvet.transit_search.settings import DEFAULT_THRESHOLD, SearchSettings
from tessvet.views.measuring.binning import point_noise

# All three search the periods that transitleastsquares takes by default for one sector.
SHORTEST_DAYS, LONGEST_DAYS = 0.6, 14.0
FALSE_ALARM_RATE = 0.04
PEER_BIN_DAYS, PEER_WINDOW_DAYS = 10 / 1440, 0.5
BOX_DURATIONS_DAYS = (0.03, 0.05, 0.08, 0.12, 0.18, 0.27)
INJECTIONS_A_HOST = 2
SNR_EDGES = (6, 8, 10, 13, 20, np.inf)
TIMED_STARS = 5


@dataclass(frozen=True)
class Found:
    """A search's strongest peak. A peer may have several statistics, and is credited with its best."""

    period_days: float
    epoch_btjd: float
    statistics: dict[str, float]


def is_tuning_star(tic_id: int) -> bool:
    """Whether a star is of the half on which the search's settings were chosen."""
    return zlib.crc32(str(tic_id).encode()) % 2 == 0


def is_recovered(period_days: float, epoch_btjd: float, true: Ephemeris) -> bool:
    """At the period within 1 %, not at an alias, and at the phase within a duration or two hours."""
    miss_days = abs(true.near(epoch_btjd).epoch_btjd - epoch_btjd)
    return abs(period_days / true.period_days - 1) < 0.01 and miss_days < max(true.duration_days, 1 / 12)


def ours(curve: LightCurve, longest_days: float = LONGEST_DAYS) -> Found:
    settings = SearchSettings(min_period_days=SHORTEST_DAYS, max_period_days=longest_days)
    if peak := next(search(curve, settings, keep_weak_peak=True), None):
        return Found(peak.ephemeris.period_days, peak.ephemeris.epoch_btjd, {"significance": peak.significance})
    return Found(1.0, 0.0, {"significance": 0.0})


def flattened(curve: LightCurve, bin_days: float = PEER_BIN_DAYS) -> tuple[np.ndarray, np.ndarray]:
    """The peers need flat flux: binned, less a running median, and without high outliers."""
    if curve.cadence_days < 0.9 * bin_days:
        curve = curve.binned(bin_days)
    flux = curve.flux - median_filter(curve.flux, round(PEER_WINDOW_DAYS / curve.cadence_days) | 1, mode="nearest")
    keep = flux < 4 * robust_sigma(flux)
    return curve.time_btjd[keep], 1 + flux[keep]


def tls(curve: LightCurve, longest_days: float = LONGEST_DAYS, bin_days: float = PEER_BIN_DAYS) -> Found:
    from transitleastsquares import transitleastsquares

    result = transitleastsquares(*flattened(curve, bin_days), verbose=False).power(
        period_min=SHORTEST_DAYS, period_max=longest_days, use_threads=1, show_progress_bar=False, verbose=False
    )
    if not np.isfinite(result.period):
        return Found(1.0, 0.0, {"SDE": 0.0, "S/N": 0.0})
    middle_btjd = result.transit_times[len(result.transit_times) // 2]
    return Found(result.period, middle_btjd, {"SDE": result.SDE, "S/N": np.nan_to_num(result.snr)})


def bls(curve: LightCurve, longest_days: float = LONGEST_DAYS) -> Found:
    from transitleastsquares import period_grid

    time_btjd, flux = flattened(curve)
    periods_days = period_grid(1, 1, curve.span_days, SHORTEST_DAYS, longest_days, oversampling_factor=3)
    boxes = BoxLeastSquares(time_btjd, flux, robust_sigma(flux)).power(periods_days, BOX_DURATIONS_DAYS)
    snr = np.nan_to_num(boxes.depth_snr, posinf=0)
    excess, best = snr - median_filter(snr, 91), snr.argmax()
    found = Ephemeris(boxes.period[best], boxes.transit_time[best], 0).near(time_btjd[len(time_btjd) // 2])
    return Found(found.period_days, found.epoch_btjd, {"S/N": snr[best], "SDE": excess[best] / excess.std()})


SEARCHES: dict[str, Callable[..., Found]] = {"tessvet": ours, "transitleastsquares": tls, "astropy": bls}


def read_curve(paths: list[Path]) -> LightCurve:
    return stitch(read_star(find_inputs(paths)).curves)


def quiet_curves(data: Path) -> list[LightCurve]:
    return [
        read_curve([data / name]) for name in pd.read_csv(data / "index.csv").query("star == 'no_known_signal'").file
    ]


def injected(curve: LightCurve, random: np.random.Generator) -> tuple[LightCurve, Ephemeris, float]:
    """A limb-darkened transit with a period of 0.7 to 12 days, at an S/N of 6 to 20 over the white noise."""
    period_days, snr = np.exp(random.uniform(np.log([0.7, 6]), np.log([12, 20])))
    duration_days = 13 / 24 * (period_days / 365.25) ** (1 / 3) * random.uniform(0.45, 1.3)
    true = Ephemeris(period_days, random.choice(curve.time_btjd), duration_days)
    along = np.minimum(np.abs(true.fold(curve.time_btjd)) / (duration_days / 2), 1)
    shape = np.minimum((1 - along) / 0.15, 1) * (0.6 + 0.4 * np.sqrt(1 - along**2))
    return replace(curve, flux=curve.flux - snr * point_noise(curve.flux) * shape / np.linalg.norm(shape)), true, snr


def trials(data: Path, quiet: list[LightCurve]) -> list[tuple[str, LightCurve, list[Ephemeris], float]]:
    """Each trial's kind, light curve, true signals and S/N. A real star counts once, for any of its planets."""
    found, random = [("quiet", curve, [], 0.0) for curve in quiet], np.random.default_rng(0)
    for curve in [curve for curve in quiet if not is_tuning_star(curve.tic_id)] * INJECTIONS_A_HOST:
        with_planet, true, snr = injected(curve, random)
        found.append(("injected", with_planet, [true], snr))
    planets = pd.read_csv(data / "sky" / "signals.csv").query("label in ('planet', 'candidate') and transits >= 2")
    for tic_id, own in planets[planets.period_days.between(SHORTEST_DAYS, LONGEST_DAYS)].groupby("tic_id"):
        paths = list(data.glob(f"sky/curves/TIC{tic_id}_*"))
        if len(paths) == 1 and not is_tuning_star(tic_id):
            true = [Ephemeris(s.period_days, s.epoch_btjd, s.duration_hours / 24) for s in own.itertuples()]
            found.append(("real", read_curve(paths), true, own.box_snr.max()))
    return found


def recovery(data: Path, quiet: list[LightCurve]) -> pd.DataFrame:
    """Planets recovered, at the threshold at which each statistic fires on the same share of quiet stars."""
    rows = []
    for kind, curve, true, snr in trials(data, quiet):
        for name, method in SEARCHES.items():
            found = method(curve)
            right = any(is_recovered(found.period_days, found.epoch_btjd, signal) for signal in true)
            rows += [(kind, snr, f"{name} {key}", value, right) for key, value in found.statistics.items()]
    table = pd.DataFrame(rows, columns=["kind", "snr", "statistic", "value", "right"])
    thresholds = table[table.kind == "quiet"].groupby("statistic").value.quantile(1 - FALSE_ALARM_RATE)
    table = table[table.kind != "quiet"].assign(snr=pd.cut(table.snr, SNR_EDGES, right=False))
    table["recovered"] = table.right & (table.value > table.statistic.map(thresholds))
    print(thresholds.round(2).to_string())
    counts = table.pivot_table("recovered", ["kind", "snr"], "statistic", "sum", observed=True)
    return counts.assign(planets=table.groupby(["kind", "snr"], observed=True).size() // len(thresholds))


def cpu_ms(method: Callable[..., Found], curves: list[LightCurve], *arguments: float) -> float:
    start = time.process_time()
    for curve in curves:
        method(curve, *arguments)
    return 1000 * (time.process_time() - start) / len(curves)


def in_a_row(curves: list[LightCurve]) -> LightCurve:
    """One sector of each star, at the first one's noise, laid end to end."""
    noise = point_noise(curves[0].flux)
    time_btjd = [curve.time_btjd - curve.time_btjd[0] + 1325 + 28.5 * number for number, curve in enumerate(curves)]
    flux = [curve.flux * noise / point_noise(curve.flux) for curve in curves]
    return LightCurve(1, np.concatenate(time_btjd), np.concatenate(flux))


def run(data: Path, work: Path | None = None) -> list[dict]:
    """The time to a star's strongest peak, from its 2-minute flux."""
    quiet = quiet_curves(data)
    one, year = quiet[:TIMED_STARS], [in_a_row(quiet[:13])]
    for method in SEARCHES.values():
        method(quiet[-1])
    ours_ms, year_ms = cpu_ms(ours, one), cpu_ms(ours, year, 100)
    binned = "10-minute bins; periods of 0.6 to"
    return [
        row(
            "Search of a sector, against transitleastsquares",
            ours_ms,
            cpu_ms(tls, one, LONGEST_DAYS, 0),
            "ms",
            "2-minute flux",
        ),
        row("The same, with the flux binned for it", ours_ms, cpu_ms(tls, one), "ms", f"{binned} 14 days"),
        row("The same, against astropy's box search", ours_ms, cpu_ms(bls, one), "ms", f"{binned} 14 days"),
        row("13 sectors, against transitleastsquares", year_ms, cpu_ms(tls, year, 100), "ms", f"{binned} 100 days"),
        row("13 sectors, against astropy's box search", year_ms, cpu_ms(bls, year, 100), "ms", f"{binned} 100 days"),
    ]


def main(data: Path) -> None:
    quiet = quiet_curves(data)
    fired = pd.Series([any(search(curve)) for curve in quiet], [is_tuning_star(curve.tic_id) for curve in quiet])
    print(f"Quiet stars with a signal at the default threshold, {DEFAULT_THRESHOLD}:")
    print(fired.groupby(level=0).agg(["sum", "size"]).rename({True: "tuning", False: "held out"}).to_string())
    print(recovery(data, quiet).to_string(), flush=True)
    print(json.dumps(run(data), indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
