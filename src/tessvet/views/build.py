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
from tessvet.views.compact_scalars import compact_scalars
from tessvet.views.measuring.detrend import MIN_NOISE
from tessvet.views.measuring.folded import MIN_FIT_SIGMA, fold_centroids, fold_on, remove_outliers
from tessvet.views.measuring.measured import Measured
from tessvet.views.pairing import Paired
from tessvet.views.parameters import DvResults, as_reported, with_diagnostics, with_fit
from tessvet.views.plots import plot_columns
from tessvet.views.recipe import VIEW_RECIPES, ViewRecipe
from tessvet.views.row import EphemerisSource, Row, Series, first_known
from tessvet.views.signals import StarSignals, prediction_of

MAX_EMPTY_LOCAL_SHARE = 0.25
NO_LIGHT_CURVE_REASON = "no light curve of this star and sector was given"
NO_DV = DvResults()


def view_rows(signals: Sequence[Paired], recipe: ViewRecipe, *, plots: bool = False) -> list[Row]:
    """Complete the rows of one star's signals, in their order, with parameters and views or why there are none."""
    star = StarSignals([signal.planned for signal in signals])
    return [_view_row(signal, star, recipe, plots) for signal in signals]


def view_row(
    planned: Row, curve: LightCurve | None, recipe: ViewRecipe, *, dv: DvResults = NO_DV, plots: bool = False
) -> Row:
    """`view_rows` for a signal that is alone on its star."""
    return view_rows([Paired(planned, curve, dv)], recipe, plots=plots)[0]


def _view_row(signal: Paired, star: StarSignals, recipe: ViewRecipe, plots: bool) -> Row:
    row = as_reported(signal.planned, signal.curve, signal.dv)
    if prediction_of(signal.planned) is None or prediction_of(row) is None:
        return replace(row, status=Status.NO_DATA, reason="its period, epoch or duration is missing or impossible")
    if signal.curve:
        row = first_known(_provenance(signal.curve), row)
    with_views = _with_paper_views if recipe.kind == "paper" else _with_compact_views
    return with_views(row, signal, star, recipe, plots)


def _with_compact_views(row: Row, signal: Paired, star: StarSignals, recipe: ViewRecipe, plots: bool) -> Row:
    """The default model's views, always from the light curve's flux with our own detrending and fit."""
    curve = signal.curve
    if not (curve and (measured := star.measure(signal.planned, curve, depth_ppm=row.depth_ppm))):
        return _without_views(row, curve)
    binned = compact.binned_series(measured, recipe)
    if _is_missing(measured, signal.planned):
        return _without_transit(row, measured, binned if plots else None)
    row = with_diagnostics(with_fit(row, measured), measured)
    views = compact.compact_views(binned, measured.folded)
    scalars = compact_scalars(measured, views["global_trend"], row.star)
    row.series = {**views, **_vector(scalars, recipe), **(plot_columns(measured, binned, row) if plots else {})}
    unseen_share = compact.unseen_local_share(measured.folded, recipe)
    return _with_status(row, curve.flux_source, paper.empty_share(binned["global_flux"]), unseen_share)


def _with_paper_views(row: Row, signal: Paired, star: StarSignals, recipe: ViewRecipe, plots: bool) -> Row:
    """The paper's views (section 2.2), from DV's series and fit where there are any, and else from ours."""
    curve, dv, reported = signal.curve, signal.dv.series, row.ephemeris
    dv_flux = _dv_flux_views(dv, reported, recipe) if dv and reported else None
    has_dv_depth = bool(dv_flux and dv and dv.converged and "depth_ppm" in dv.values)
    measured = None
    if curve and (plots or not has_dv_depth):
        folded_on = reported if dv_flux else None
        measured = star.measure(signal.planned, curve, depth_ppm=row.depth_ppm, centroid_ephemeris=folded_on)
    binned = compact.binned_series(measured, VIEW_RECIPES["default"]) if measured and plots else None
    if measured and _is_missing(measured, signal.planned):
        return _without_transit(row, measured, binned)
    if measured:
        row = with_fit(row, measured)
        if binned:
            row = with_diagnostics(row, measured)
            row.series = plot_columns(measured, binned, row)

    if dv_flux and reported:
        (source, flux), ephemeris = dv_flux, reported
    elif measured:
        source, ephemeris = measured.curve.flux_source, measured.folded.fit.ephemeris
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
    return _with_status(row, source, *map(paper.empty_share, flux))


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


def _is_missing(measured: Measured, planned: Row) -> bool:
    """Whether an ephemeris from other or more data shows no transit. That says nothing of the star."""
    run, is_listed = planned.run, planned.ephemeris_source != EphemerisSource.SEARCH
    from_more_sectors = is_listed and run and len(measured.curve.sectors) <= run.last_sector - run.first_sector > 0
    return bool(measured.prediction.may_be_stale or from_more_sectors) and not measured.folded.is_significant


def _without_transit(row: Row, measured: Measured, binned: dict[str, FloatArray] | None) -> Row:
    """The row as it was given, with no views to score. With `binned` it has its plots."""
    fit, prediction = measured.folded.fit, measured.prediction
    reason = "no transit at this ephemeris"
    if prediction.may_be_stale:
        window_days = prediction.window_days(prediction.ephemeris.transit_number(measured.transits.mid_times_btjd))
        reason += f", nor a clear one within {24 * window_days.max():.1f} h"
    if measured.depth_scale > 0 and measured.curve.depth_is_known:
        reason += f"; one deeper than {1e6 * MIN_FIT_SIGMA * fit.depth_err:,.0f} ppm would have shown"
    row = replace(with_fit(row, measured), status=Status.NO_TRANSIT, reason=reason)
    row.flux_source, row.series = measured.curve.flux_source, plot_columns(measured, binned, row) if binned else {}
    return row


def _with_status(row: Row, flux_source: str, empty_global: float, empty_local: float) -> Row:
    row = replace(row, flux_source=flux_source, empty_global_fraction=empty_global, empty_local_fraction=empty_local)
    if empty_local > MAX_EMPTY_LOCAL_SHARE:
        return replace(row, status=Status.GAPS, reason=f"{empty_local:.0%} of the local view has no data")
    return replace(row, status=Status.OK, reason=None)
