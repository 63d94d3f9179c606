"""Which of a star's light curves and DV results go with each of its signals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tessvet.core.constants import SECTOR_DAYS
from tessvet.core.curves import LightCurve, Star, stitch
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import MATCH_THRESHOLD, match_catalogued
from tessvet.spoc.dv import DvReport, DvTce
from tessvet.spoc.lightcurve import MIN_CADENCES
from tessvet.spoc.names import SearchRun
from tessvet.views.parameters import DvResults
from tessvet.views.row import EphemerisSource, Row


@dataclass(slots=True)
class StarData:
    """A star's light curves, and for each search run its DV time series and DV XML."""

    curves: list[LightCurve] = field(default_factory=list)
    series: dict[SearchRun, DvReport] = field(default_factory=dict)
    results: dict[SearchRun, DvReport] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Paired:
    """One signal with its data."""

    planned: Row
    curve: LightCurve | None
    dv: DvResults


def pair_signals(tic_id: int, planned: Sequence[Row], star: StarData, *, from_candidates: bool) -> Iterator[Paired]:
    """Pair each planned signal, and each TCE that only DV knows, with its data. A user's candidate takes no DV fit."""
    stitched = {}
    for row in [*planned, *([] if from_candidates else _unlisted_tces(tic_id, planned, star))]:
        run, ephemeris = row.run, row.ephemeris
        series, results = (None, None) if from_candidates or not run else (star.series.get(run), star.results.get(run))
        curves = [curve for curve in star.curves if _belongs(curve, run, ephemeris, from_candidates)]
        # The mission's simulations carry real stars' numbers and sectors.
        curves = [curve for curve in curves if not series or curve.simulated == series.is_simulated]
        key = (run, *map(id, curves))
        if key not in stitched:
            stitched[key] = _stitch_with_dv(curves, run, star)
        curve = stitched[key] if from_candidates else _within_run(stitched[key], run, ephemeris)
        dv, xml = _same_tce(series, row, ephemeris), _same_tce(results, row, ephemeris)
        if series and results and dv and series.pipeline_run != results.pipeline_run:
            xml = None  # its errors are of another fit
        if report := series if dv else results if xml else None:
            row = replace(row, dv_file=report.name, pipeline_run=report.pipeline_run)
        dv_star = (series.star if series else Star()).filled_from(results.star if results else Star())
        yield Paired(row, curve, DvResults(dv, xml, dv_star))


def _unlisted_tces(tic_id: int, planned: Sequence[Row], star: StarData) -> list[Row]:
    """Rows for DV's TCEs in the runs for which no table lists the star. Where a table does, it has the last word."""
    listed = {row.run for row in planned}
    # An XML holds no flux, so it gives rows only beside a light curve.
    with_flux = {
        run: report for run, report in star.results.items() if any(_belongs(c, run, None, False) for c in star.curves)
    }
    return [
        Row.of_tce(tic_id, tce.number, run, tce.ephemeris, EphemerisSource.DV)
        for run, report in (with_flux | star.series).items()
        if run not in listed
        for tce in report.tces
    ]


def _belongs(curve: LightCurve, run: SearchRun | None, ephemeris: Ephemeris | None, from_candidates: bool) -> bool:
    if run is None or curve.sectors:
        return run is None or run.covers(curve.sectors[0])
    if from_candidates:
        return True
    # With no sector to go by, the times must: a table's epoch lies within one period of the start of its run.
    run_days = (run.last_sector - run.first_sector) * SECTOR_DAYS
    return ephemeris is not None and -5 - run_days <= ephemeris.epoch_btjd - curve.time_btjd[0] <= curve.span_days


def _within_run(curve: LightCurve | None, run: SearchRun | None, ephemeris: Ephemeris | None) -> LightCurve | None:
    """Cut a curve to the TCE's run. Stitched sectors may span years, and its period is too coarse for those."""
    if curve is None or run is None or ephemeris is None or curve.span_days < run.longest_days:
        return curve
    start_btjd, stop_btjd = ephemeris.epoch_btjd - ephemeris.period_days, ephemeris.epoch_btjd + run.longest_days
    within = curve.where(lambda time_btjd: (time_btjd > start_btjd) & (time_btjd < stop_btjd))
    return within if len(within.flux) >= MIN_CADENCES else None


def _stitch_with_dv(curves: list[LightCurve], run: SearchRun | None, star: StarData) -> LightCurve | None:
    """Join light curves. DV's copy of the PDC flux stands in for those that are missing, or of a longer cadence."""
    has_own = run and run.first_sector == run.last_sector and any(c.cadence_days < 0.002 for c in curves)
    reports = [] if has_own else [report for its_run, report in star.series.items() if run in (None, its_run)]
    parts = [*curves, *filter(None, (report.pdc_curve() for report in reports))]
    return stitch(parts) if parts else None


def _same_tce(report: DvReport | None, row: Row, ephemeris: Ephemeris | None) -> DvTce | None:
    """Find a row's TCE in a DV product, by ephemeris: a reprocessing may number a star's signals otherwise."""
    if report is None:
        return None
    for tce in sorted(report.tces, key=lambda tce: tce.number != row.tce_number):
        if tce.ephemeris == ephemeris:
            return tce
        match = ephemeris and tce.ephemeris.is_possible and match_catalogued(ephemeris, tce.ephemeris, ratios=(1,))
        if match and match.score > MATCH_THRESHOLD:
            return tce
    return None
