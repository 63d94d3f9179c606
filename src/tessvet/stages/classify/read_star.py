"""Read one star's files, once, and make the rows of all its TCEs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tessvet.core.curves import LightCurve
from tessvet.core.vocabulary import Status
from tessvet.errors import InputError
from tessvet.models.table.features import table_features
from tessvet.spoc.dv import DvReport, read_dv_series, read_dv_xml
from tessvet.spoc.lightcurve import read_csv_curve, read_fits_curve
from tessvet.spoc.names import FileKind, SearchRun, parse_product_name, run_in_name
from tessvet.spoc.photometry.sectors import curve_by_sector
from tessvet.spoc.tce_columns import has_diagnostics
from tessvet.stages.classify.find_inputs import FILE_ERRORS, InputFile, cause_of, read_input
from tessvet.views.build import view_rows
from tessvet.views.difference_images import image_columns
from tessvet.views.input_faults import input_fault
from tessvet.views.pairing import Paired, StarData, pair_signals
from tessvet.views.recipe import ViewRecipe
from tessvet.views.row import Row
from tessvet.views.table_features import FEATURE_NAMES

# A star with more files than this would fill the memory with them. With fewer, copying columns only costs time.
FEW_FILES = 4


@dataclass(slots=True)
class StarFiles(StarData):
    """A star's data, and those of its files that could not be read."""

    unreadable: list[InputFile] = field(default_factory=list)


def read_star(files: Sequence[InputFile]) -> StarFiles:
    """Read a star's files. Of two DV products of one search, the one with the higher run number is kept."""
    star = StarFiles()
    for file in files:
        try:
            if file.kind == FileKind.UNREADABLE:
                star.unreadable.append(file)
                continue
            product = _read(file)
            if product.tic_id != file.tic_id:
                raise InputError(file.name, f"is named for TIC {file.tic_id} but holds TIC {product.tic_id}")
        except FILE_ERRORS as error:
            star.unreadable.append(replace(file, kind=FileKind.UNREADABLE, note=cause_of(error)))
            continue
        if isinstance(product, LightCurve):
            star.curves += curve_by_sector(product)
            continue
        reports = star.series if file.kind == FileKind.DV_SERIES else star.results
        if product.run not in reports or _age(product) > _age(reports[product.run]):
            reports[product.run] = product.without_file() if len(files) > FEW_FILES else product
    return star


def star_rows(
    tic_id: int, planned: Sequence[Row], star: StarFiles, recipe: ViewRecipe, *, from_candidates: bool, plots: bool
) -> list[Row]:
    """Make a row for every TCE of a star, and one for every unreadable file that no TCE's row names."""
    rows, unnamed = [row for row in planned if row.status], list(star.unreadable)
    sound = [row for row in planned if not row.status]
    signals = list(pair_signals(tic_id, sound, star, from_candidates=from_candidates))
    for paired, row in zip(signals, _rows_or_faults(signals, recipe, plots), strict=True):
        if row.table_features is None:
            row.table_features = _xml_features(paired, star, recipe)
        if plots:
            row.series |= image_columns(paired.pixels)
        lost = [file for file in star.unreadable if _may_cover(file, row.run)]
        if row.run is None and paired.curve and (sectors := paired.curve.sectors):
            row.first_sector, row.last_sector = sectors[0], sectors[-1]
        if lost and row.status == Status.NO_LIGHT_CURVE:
            row = _as_unreadable(row, lost)
            unnamed = [file for file in unnamed if file not in lost]
        rows.append(row)
    return rows + [unreadable_row(file) for file in unnamed]


def _rows_or_faults(signals: Sequence[Paired], recipe: ViewRecipe, plots: bool) -> list[Row]:
    """The signals' rows. One whose input is at fault is not measured, and gets the fault as its reason."""
    faults = [input_fault(signal.planned, signal.curve) if signal.curve else None for signal in signals]
    usable = [replace(signal, curve=None) if fault else signal for signal, fault in zip(signals, faults, strict=True)]
    rows = view_rows(usable, recipe, plots=plots)
    for signal, fault, row in zip(signals, faults, rows, strict=True):
        if signal.curve and fault and row.status == Status.NO_LIGHT_CURVE:
            row.status, row.reason, row.light_curve_files = Status.NO_DATA, fault, ";".join(signal.curve.names)
    return rows


def _xml_features(paired: Paired, star: StarData, recipe: ViewRecipe) -> list[float] | None:
    """The table model's inputs from the DV XML, which has all that a TCE table has on one star."""
    run, tce = paired.planned.run, paired.dv.xml
    if run is None or tce is None or not recipe.table_features:
        return None
    report = star.results[run]
    if report.table is None or not has_diagnostics(report.table):
        return None
    features = table_features(report.table)[[other.number for other in report.tces].index(tce.number)]
    return [float(features[FEATURE_NAMES.index(name)]) for name in recipe.table_features]


def unreadable_row(file: InputFile) -> Row:
    return _as_unreadable(Row(tce_id=f"file:{file.name}", tic_id=file.tic_id), [file])


def _as_unreadable(row: Row, files: Sequence[InputFile]) -> Row:
    reason = "; ".join(f"{file.name}: {file.note}" for file in files)
    return replace(row, status=Status.UNREADABLE, reason=reason, unreadable_files=[file.name for file in files])


def _read(file: InputFile) -> LightCurve | DvReport:
    data = read_input(file)
    if file.kind == FileKind.CSV_LIGHT_CURVE:
        assert file.tic_id is not None
        return read_csv_curve(data, file.name, file.tic_id)
    if file.kind == FileKind.LIGHT_CURVE:
        return read_fits_curve(data, file.name)
    return (read_dv_series if file.kind == FileKind.DV_SERIES else read_dv_xml)(data, file.name)


def _age(report: DvReport) -> tuple[int, int]:
    """A key that puts newer DV products last. A renamed file has no run number, but it has a data release."""
    return (report.primary and report.primary.integer("DATA_REL")) or 0, report.pipeline_run or 0


def _may_cover(file: InputFile, run: SearchRun | None) -> bool:
    product = parse_product_name(file.name)
    its_run = product.run if product else run_in_name(file.name)
    return run is None or its_run is None or run.covers(its_run.first_sector)
