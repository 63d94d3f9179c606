"""Which of a star's light curves and DV results go with each of its signals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tessvet.core.curves import LightCurve, Star, stitch
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import MATCH_THRESHOLD, match_catalogued
from tessvet.spoc.dv import DvReport, DvTce
from tessvet.spoc.names import SearchRun
from tessvet.views.parameters import DvResults
from tessvet.views.row import EphemerisSource, Row, first_known


@dataclass(slots=True)
class StarData:
    """A star's light curves, and for each search run its DV time series and DV XML."""

    curves: list[LightCurve] = field(default_factory=list)
    series: dict[SearchRun, DvReport] = field(default_factory=dict)
    results: dict[SearchRun, DvReport] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Paired:
    """One signal with its data. `pixels` is the TCE in a DV XML whose difference images are of this signal."""

    planned: Row
    curve: LightCurve | None
    dv: DvResults
    pixels: DvTce | None = None


def pair_signals(tic_id: int, planned: Sequence[Row], star: StarData, *, from_candidates: bool) -> Iterator[Paired]:
    """Pair each planned signal, and each TCE that only DV knows, with its data. A user's candidate takes no DV fit."""
    stitched = {}
    for row in [*planned, *([] if from_candidates else _unlisted_tces(tic_id, planned, star))]:
        run, ephemeris = row.run, row.ephemeris
        series, results = (None, None) if from_candidates or not run else (star.series.get(run), star.results.get(run))
        curves = [curve for curve in star.curves if _belongs(curve, run)]
        # The mission's simulations carry real stars' numbers and sectors.
        curves = [curve for curve in curves if not series or curve.simulated == series.is_simulated]
        key = (run, *map(id, curves))
        if key not in stitched:
            stitched[key] = _stitch_with_dv(curves, run, star)
        dv, xml = _same_tce(series, row, ephemeris), _same_tce(results, row, ephemeris)
        if series and results and dv and series.pipeline_run != results.pipeline_run:
            xml = None  # its errors are of another fit
        if report := series if dv else results if xml else None:
            row = replace(row, dv_file=report.name, pipeline_run=report.pipeline_run)
        dv_star = (series.star if series else Star()).filled_from(results.star if results else Star())
        pixels = xml
        if from_candidates and (found := _in_any_xml(row, star)):
            report, pixels = found
            row = first_known(row, Row.of(pixels.pixel_values), Row(dv_file=report.name))
        yield Paired(row, stitched[key], DvResults(dv, xml, dv_star), pixels)


def _unlisted_tces(tic_id: int, planned: Sequence[Row], star: StarData) -> list[Row]:
    """Rows for DV's TCEs in the runs for which no table lists the star. Where a table does, it has the last word."""
    listed = {row.run for row in planned}
    return [
        Row.of_tce(tic_id, tce.number, run, tce.ephemeris, EphemerisSource.DV)
        for run, report in (star.results | star.series).items()
        if run not in listed
        for tce in report.tces
    ]


def _belongs(curve: LightCurve, run: SearchRun | None) -> bool:
    """Whether a curve is of a run. One from before the first sector, as only a simulation is, goes with any."""
    return run is None or not curve.sectors or any(map(run.covers, curve.sectors))


def _in_any_xml(row: Row, star: StarData) -> tuple[DvReport, DvTce] | None:
    """A candidate's signal in the DV XML of the longest, and then the latest, search run that has it."""
    for run in sorted(star.results, key=lambda run: (run.span_days, run), reverse=True):
        if (tce := _same_tce(star.results[run], row, row.ephemeris)) and tce.pixel_values:
            return star.results[run], tce
    return None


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
