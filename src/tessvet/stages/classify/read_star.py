"""Read one star's files, once, and make the rows of all its TCEs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tessvet.core.constants import SECTOR_DAYS
from tessvet.core.curves import LightCurve, Star, stitch
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.matching import MATCH_THRESHOLD, match_catalogued
from tessvet.errors import InputError
from tessvet.spoc.dv import DvReport, DvTce, read_dv_series, read_dv_xml
from tessvet.spoc.lightcurve import MIN_CADENCES, read_csv_curve, read_fits_curve
from tessvet.spoc.names import SearchRun, parse_product_name, run_in_name, tce_id
from tessvet.stages.classify.find_inputs import FILE_ERRORS, InputFile, cause_of, read_input
from tessvet.views.build import ephemeris_columns, ephemeris_of, view_row
from tessvet.views.recipe import ViewRecipe
from tessvet.views.table import Row

# A star with more files than this would fill the memory with them. With fewer, copying columns only costs time.
FEW_FILES = 4


@dataclass(slots=True)
class StarFiles:
    curves: list[LightCurve] = field(default_factory=list)
    series: dict[SearchRun, DvReport] = field(default_factory=dict)
    results: dict[SearchRun, DvReport] = field(default_factory=dict)
    unreadable: list[InputFile] = field(default_factory=list)


def read_star(files: Sequence[InputFile]) -> StarFiles:
    """Of two DV products of one search, the one with the higher run number is kept."""
    star = StarFiles()
    for file in files:
        try:
            if file.kind == "unreadable":
                star.unreadable.append(file)
                continue
            product = _read(file)
            if product.tic_id != file.tic_id:
                raise InputError(file.name, f"is named for TIC {file.tic_id} but holds TIC {product.tic_id}")
        except FILE_ERRORS as error:
            star.unreadable.append(replace(file, kind="unreadable", note=cause_of(error)))
            continue
        if isinstance(product, LightCurve):
            star.curves.append(product)
            continue
        reports = star.series if file.kind == "dvt" else star.results
        if product.run not in reports or _age(product) > _age(reports[product.run]):
            reports[product.run] = product.without_file() if len(files) > FEW_FILES else product
    return star


def star_rows(
    tic_id: int, planned: Sequence[Row], star: StarFiles, recipe: ViewRecipe, *, from_candidates: bool, plots: bool
) -> list[Row]:
    """A row for every TCE, and one for every unreadable file that no TCE's row names."""
    rows, stitched, unnamed = [], {}, list(star.unreadable)
    for row in [*planned, *([] if from_candidates else _unlisted_tces(tic_id, planned, star))]:
        run = SearchRun(row["first_sector"], row["last_sector"]) if row.get("first_sector") else None
        ephemeris = ephemeris_of(row)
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
        dv_star = (series.star if series else Star()).filled_from(results.star if results else Star())
        row = view_row(row, curve, recipe, dv=dv, xml=xml, dv_star=dv_star, plots=plots)
        if report := series if dv else results if xml else None:
            row |= {"dv_file": report.name, "pipeline_run": report.pipeline_run}
        if run is None and curve and curve.sectors:
            row |= {"first_sector": curve.sectors[0], "last_sector": curve.sectors[-1]}
        lost = [file for file in star.unreadable if _may_cover(file, run)]
        if lost and row["status"] == "no_light_curve":
            row |= {"status": "unreadable", "reason": "; ".join(f"{file.name}: {file.note}" for file in lost)}
            unnamed = [file for file in unnamed if file not in lost]
        rows.append(row)
    return rows + [unreadable_row(file) for file in unnamed]


def unreadable_row(file: InputFile) -> Row:
    return {
        "tce_id": f"file:{file.name}",
        "tic_id": file.tic_id,
        "status": "unreadable",
        "reason": f"{file.name}: {file.note}",
    }


def _read(file: InputFile) -> LightCurve | DvReport:
    data = read_input(file)
    if file.kind == "csv_lc":
        assert file.tic_id is not None
        return read_csv_curve(data, file.name, file.tic_id)
    if file.kind == "lc":
        return read_fits_curve(data, file.name)
    return (read_dv_series if file.kind == "dvt" else read_dv_xml)(data, file.name)


def _age(report: DvReport) -> tuple[int, int]:
    """A renamed file has no run number, but its data release still tells old from new."""
    return (report.primary and report.primary.integer("DATA_REL")) or 0, report.pipeline_run or 0


def _unlisted_tces(tic_id: int, planned: Sequence[Row], star: StarFiles) -> list[Row]:
    """DV's TCEs in the runs for which no table lists the star. Where a table does, it has the last word."""
    listed = {SearchRun(row["first_sector"], row["last_sector"]) for row in planned}
    # An XML holds no flux, so it gives rows only beside a light curve.
    with_flux = {
        run: report for run, report in star.results.items() if any(_belongs(c, run, None, False) for c in star.curves)
    }
    return [
        {"tce_id": tce_id(tic_id, tce.number, run), "tic_id": tic_id, "tce_number": tce.number}
        | {"first_sector": run.first_sector, "last_sector": run.last_sector}
        | ephemeris_columns(tce.ephemeris, "dv")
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
    """A file of stitched sectors may span years, and a TCE's period is too coarse to fold those on."""
    if curve is None or run is None or ephemeris is None or curve.span_days < run.longest_days:
        return curve
    start_btjd, stop_btjd = ephemeris.epoch_btjd - ephemeris.period_days, ephemeris.epoch_btjd + run.longest_days
    within = curve.where(lambda time_btjd: (time_btjd > start_btjd) & (time_btjd < stop_btjd))
    return within if len(within.flux) >= MIN_CADENCES else None


def _stitch_with_dv(curves: list[LightCurve], run: SearchRun | None, star: StarFiles) -> LightCurve | None:
    """DV's copy of the PDC flux stands in for light curves that are missing, or of a longer cadence."""
    has_own = run and run.first_sector == run.last_sector and any(c.cadence_days < 0.002 for c in curves)
    reports = [] if has_own else [report for its_run, report in star.series.items() if run in (None, its_run)]
    parts = [*curves, *filter(None, (report.pdc_curve() for report in reports))]
    return stitch(parts) if parts else None


def _same_tce(report: DvReport | None, row: Row, ephemeris: Ephemeris | None) -> DvTce | None:
    """By ephemeris, not by number: a reprocessing may find a star's signals in another order."""
    if report is None:
        return None
    for tce in sorted(report.tces, key=lambda tce: tce.number != row["tce_number"]):
        if tce.ephemeris == ephemeris:
            return tce
        match = ephemeris and tce.ephemeris.is_possible and match_catalogued(ephemeris, tce.ephemeris, ratios=(1,))
        if match and match.score > MATCH_THRESHOLD:
            return tce
    return None


def _may_cover(file: InputFile, run: SearchRun | None) -> bool:
    product = parse_product_name(file.name)
    its_run = product.run if product else run_in_name(file.name)
    return run is None or its_run is None or run.covers(its_run.first_sector)
