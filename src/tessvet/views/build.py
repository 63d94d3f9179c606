"""Make one TCE's row of views: resolve its parameters, measure it, and build the views of a recipe."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.vocabulary import Status
from tessvet.spoc.dv import DvTce
from tessvet.views import compact, paper
from tessvet.views.measuring.folded import MIN_NOISE, fold_centroids, fold_on, remove_outliers
from tessvet.views.measuring.measured import Measured
from tessvet.views.pairing import Paired
from tessvet.views.parameters import DvResults, as_reported, with_diagnostics, with_fit
from tessvet.views.plots import plot_columns
from tessvet.views.recipe import VIEW_RECIPES, ViewRecipe
from tessvet.views.row import Row, Series, first_known

MAX_EMPTY_LOCAL_SHARE = 0.25
NO_LIGHT_CURVE_REASON = "no light curve of this star and sector was given"
NO_DV = DvResults()


def view_rows(signals: Sequence[Paired], recipe: ViewRecipe, *, plots: bool = False) -> list[Row]:
    """Complete the rows of one star's signals, in their order."""
    return [view_row(signal.planned, signal.curve, recipe, dv=signal.dv, plots=plots) for signal in signals]


def view_row(
    planned: Row, curve: LightCurve | None, recipe: ViewRecipe, *, dv: DvResults = NO_DV, plots: bool = False
) -> Row:
    """Complete a planned row with parameters and views, or with the reason why there are none."""
    row, given = as_reported(planned, curve, dv), planned.ephemeris
    if given is None or row.ephemeris is None:
        return replace(row, status=Status.NO_DATA, reason="its period, epoch or duration is missing or impossible")
    if curve:
        row = first_known(_provenance(curve), row)
    if recipe.kind == "paper":
        return _with_paper_views(row, curve, given, dv.series, recipe, plots)
    return _with_compact_views(row, curve, given, recipe, plots)


def _with_compact_views(row: Row, curve: LightCurve | None, given: Ephemeris, recipe: ViewRecipe, plots: bool) -> Row:
    """The default model's views, always from PDC flux with our own detrending and fit."""
    measured = curve and Measured.of(curve, given, depth_ppm=row.depth_ppm, centroid_ephemeris=None)
    if not measured:
        return _without_views(row, curve)
    row = with_diagnostics(with_fit(row, measured), measured)
    binned = compact.binned_series(measured, recipe)
    views = compact.compact_views(binned, measured.folded)
    scalars = compact.compact_scalars(measured, views["global_trend"], row.star)
    row.series = {**views, **_vector(scalars, recipe), **(plot_columns(measured, binned) if plots else {})}
    return _with_status(row, "PDC", (binned["global_flux"], binned["local_flux"]))


def _with_paper_views(
    row: Row, curve: LightCurve | None, given: Ephemeris, dv: DvTce | None, recipe: ViewRecipe, plots: bool
) -> Row:
    """The paper's views (section 2.2), from DV's series and fit where there are any, and else from ours."""
    reported = row.ephemeris or given
    dv_flux = _dv_flux_views(dv, reported, recipe) if dv else None
    has_dv_depth = bool(dv_flux and dv and dv.converged and "depth_ppm" in dv.values)
    measured = None
    if curve and (plots or not has_dv_depth):
        measured = Measured.of(curve, given, depth_ppm=row.depth_ppm, centroid_ephemeris=reported if dv_flux else None)
    if measured:
        row = with_fit(row, measured)
        if plots:
            row = with_diagnostics(row, measured)
            row.series = plot_columns(measured, compact.binned_series(measured, VIEW_RECIPES["default"]))

    if dv_flux:
        (source, flux), ephemeris = dv_flux, reported
    elif measured:
        source, ephemeris = "PDC", measured.folded.fit.ephemeris
        flux = paper.bin_pair(measured.folded.phase_days, measured.folded.flux, ephemeris, recipe)
    else:
        return _without_views(row, curve)
    if has_dv_depth:
        depth = max((row.depth_ppm or 0) / 1e6, MIN_NOISE)
    else:
        depth = measured.folded.unit_depth if measured else _deepest(flux[1])
    if measured:
        centroids = measured.centroids
    else:
        centroids = fold_centroids(curve.centroids, ephemeris) if curve and curve.centroids else None
    row.series |= paper.paper_views(flux, depth, centroids, ephemeris, recipe)
    row.series |= _vector(paper.paper_scalars(row), recipe)
    return _with_status(row, source, flux)


def _vector(scalars: dict[str, float], recipe: ViewRecipe) -> Series:
    return {"scalars": np.array([scalars[name] for name in recipe.scalars])}


def _deepest(view: FloatArray) -> float:
    return max(-float(view[view == view].min(initial=0)), 1e-6)


def _dv_flux_views(dv: DvTce, ephemeris: Ephemeris, recipe: ViewRecipe) -> tuple[str, paper.ViewPair] | None:
    """The name and the views of DV's series; None where removing earlier TCEs has left over half of a view empty."""
    if (series := dv.series()) is None:
        return None
    source, time_btjd, flux = series
    phase_days = fold_on(time_btjd, ephemeris)
    views = paper.bin_pair(phase_days, remove_outliers(flux, phase_days, ephemeris), ephemeris, recipe)
    return None if max(map(paper.empty_share, views)) > paper.MAX_EMPTY_SHARE_OF_DV_VIEW else (source, views)


def _provenance(curve: LightCurve) -> Row:
    return Row(
        sectors_observed=" ".join(map(str, curve.sectors)) or None,
        light_curve_files=";".join(curve.names),
        first_time_btjd=float(curve.time_btjd[0]),
        last_time_btjd=float(curve.time_btjd[-1]),
        camera=curve.camera,
        ccd=curve.ccd,
        data_release=curve.data_release,
        simulated=curve.simulated,
        host_tic_id=curve.host_tic_id,
    )


def _without_views(row: Row, curve: LightCurve | None) -> Row:
    if curve is None:
        return replace(row, status=Status.NO_LIGHT_CURVE, reason=NO_LIGHT_CURVE_REASON)
    return replace(row, status=Status.NO_DATA, reason="no good cadence of the light curve lies in a transit")


def _with_status(row: Row, flux_source: str, flux: paper.ViewPair) -> Row:
    empty_global, empty_local = map(paper.empty_share, flux)
    row = replace(row, flux_source=flux_source, empty_global_fraction=empty_global, empty_local_fraction=empty_local)
    if empty_local > MAX_EMPTY_LOCAL_SHARE:
        return replace(row, status=Status.GAPS, reason=f"{empty_local:.0%} of the local view has no data")
    return replace(row, status=Status.OK, reason=None)
