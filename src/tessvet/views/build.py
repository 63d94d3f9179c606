"""One TCE's row of views, from what its table says, its light curve and DV's products."""

import math
from dataclasses import replace
from typing import Any

from tessvet.core import physics
from tessvet.core.arrays import FloatArray
from tessvet.core.constants import EARTH_RADII_PER_SOLAR, PIXEL_ARCSEC, SOLAR_RADII_PER_AU, SOLAR_TEFF_K
from tessvet.core.curves import STAR_FIELDS, LightCurve, Star
from tessvet.core.ephemeris import Ephemeris
from tessvet.spoc.dv import DvTce
from tessvet.views import compact, measure, paper
from tessvet.views.folded import MIN_NOISE, FoldedFlux, fold_centroids, fold_flux, fold_on, remove_outliers
from tessvet.views.plots import plot_columns
from tessvet.views.recipe import VIEW_RECIPES, ViewRecipe
from tessvet.views.table import Row

MAX_EMPTY_LOCAL_SHARE = 0.25
# Below this the fit follows the noise, and the given ephemeris is the better one.
MIN_FIT_SIGMA = 4
# Neighbours pull the centre of light off the target, so even a transit on the target shifts it by about this much.
CROWDING_OFFSET_PIX = 0.25


def ephemeris_of(row: Row) -> Ephemeris | None:
    """None unless the row has a period, an epoch and a duration that can be folded on."""
    period_days, epoch_btjd, duration_hours = (row.get(n) for n in ("period_days", "epoch_btjd", "duration_hours"))
    if period_days is None or epoch_btjd is None or duration_hours is None:
        return None
    ephemeris = Ephemeris(period_days, epoch_btjd, duration_hours / 24)
    return ephemeris if ephemeris.is_possible else None


def ephemeris_columns(ephemeris: Ephemeris, source: str) -> Row:
    return {
        "period_days": ephemeris.period_days,
        "epoch_btjd": ephemeris.epoch_btjd,
        "duration_hours": 24 * ephemeris.duration_days,
        "ephemeris_source": source,
    }


def view_row(
    planned: Row,
    curve: LightCurve | None,
    recipe: ViewRecipe,
    *,
    dv: DvTce | None = None,
    xml: DvTce | None = None,
    dv_star: Star | None = None,
    plots: bool = False,
) -> Row:
    """Complete a planned row. DV's and the table's values stand; our own fit supplies the rest."""
    row = {name: value for name, value in planned.items() if value is not None}
    given = ephemeris_of(row)
    star = _describe_star(row, curve, dv_star or Star())
    for source, product in (("dv", dv), ("dv_xml", xml)):
        if product:
            row |= product.values | ephemeris_columns(product.ephemeris, source) | {"fit_converged": product.converged}
    reported = ephemeris_of(row)
    if given is None or reported is None:
        return row | {"status": "no_data", "reason": "its period, epoch or duration is missing or impossible"}
    if curve:
        row |= _provenance(curve)
    dv_flux = _dv_views(dv, reported, recipe) if dv and recipe.kind == "paper" else None
    # With DV's own series and fit at hand, the paper's views need no fit of ours.
    needs_fit = plots or dv_flux is None or not (dv and dv.converged and "depth_ppm" in dv.values)
    folded = fold_flux(curve, given) if curve and needs_fit else None
    transits = measure.single_transits(folded) if folded else None
    if dv_flux is None and transits is None:
        if curve is None:
            return row | {"status": "no_light_curve", "reason": "no light curve of this star and sector was given"}
        return row | {"status": "no_data", "reason": "no good cadence of the light curve lies in a transit"}

    view_ephemeris = reported if dv_flux or not folded else folded.fit.ephemeris
    centroids = fold_centroids(curve.centroids, view_ephemeris) if curve and curve.centroids else None
    if curve and folded and transits:
        depth_scale = 1.0 if curve.depth_is_known else row.get("depth_ppm", math.nan) / 1e6 / folded.unit_depth
        _add_fit(row, folded, transits, star, depth_scale)
        if plots or recipe.kind == "compact":
            shift = measure.centroid_shift(folded, centroids) if centroids else None
            evidence = compact.Evidence(folded, transits, measure.strongest_secondary(folded), centroids, shift)
            series = compact.binned_series(evidence, recipe if recipe.kind == "compact" else VIEW_RECIPES["default"])
            _add_diagnostics(row, curve, evidence, depth_scale)
            if plots:
                row |= plot_columns(curve, evidence, series, depth_scale=depth_scale)
            if recipe.kind == "compact":
                row |= compact.compact_views(series, folded)
                row["scalars"] = compact.compact_scalars(evidence, row["global_trend"], star, depth_scale=depth_scale)
                return row | _gaps("PDC", (series["global_flux"], series["local_flux"]))

    if dv_flux:
        source, flux = dv_flux
        fitted_by_dv = dv and dv.converged and "depth_ppm" in dv.values
        depth = (
            max(row["depth_ppm"] / 1e6, MIN_NOISE)
            if fitted_by_dv
            else folded.unit_depth
            if folded
            else _deepest(flux[1])
        )
    else:
        assert folded is not None
        source, flux, depth = (
            "PDC",
            paper.bin_pair(folded.phase_days, folded.flux, view_ephemeris, recipe),
            folded.unit_depth,
        )
    row |= _gaps(source, flux) | paper.paper_views(flux, depth, centroids, view_ephemeris, recipe)
    return row | {"scalars": paper.paper_scalars(row, star)}


def _deepest(view: FloatArray) -> float:
    return max(-float(view[view == view].min(initial=0)), 1e-6)


def _dv_views(dv: DvTce, ephemeris: Ephemeris, recipe: ViewRecipe) -> tuple[str, paper.ViewPair] | None:
    """None where the removal of earlier TCEs' transits has left over half of a view empty."""
    if (series := dv.series()) is None:
        return None
    source, time_btjd, flux = series
    phase_days = fold_on(time_btjd, ephemeris)
    views = paper.bin_pair(phase_days, remove_outliers(flux, phase_days, ephemeris), ephemeris, recipe)
    return None if max(map(paper.empty_share, views)) > paper.MAX_EMPTY_SHARE_OF_DV_VIEW else (source, views)


def _describe_star(row: Row, curve: LightCurve | None, dv_star: Star) -> Star:
    """The light curve's header first, then the table, then DV, so that a DV file changes no value that they give."""
    from_curve = curve.star if curve else Star()
    sources = {"light_curve": from_curve, "table": Star(**{n: row[n] for n in STAR_FIELDS if n in row}), "dv": dv_star}
    star = from_curve.filled_from(sources["table"]).filled_from(dv_star)
    row |= star.known()
    if source := next((name for name, known in sources.items() if not math.isnan(known.star_radius_rsun)), None):
        row["star_source"] = source
    return star


def _provenance(curve: LightCurve) -> Row:
    return {
        "sectors_observed": " ".join(map(str, curve.sectors)) or None,
        "light_curve_files": ";".join(curve.names),
        "first_time_btjd": float(curve.time_btjd[0]),
        "last_time_btjd": float(curve.time_btjd[-1]),
        **{name: getattr(curve, name) for name in ("camera", "ccd", "data_release", "simulated", "host_tic_id")},
    }


def _gaps(source: str, flux: paper.ViewPair) -> Row:
    empty_global, empty_local = map(paper.empty_share, flux)
    columns: Row = {"flux_source": source, "empty_global_fraction": empty_global, "empty_local_fraction": empty_local}
    if empty_local > MAX_EMPTY_LOCAL_SHARE:
        return columns | {"status": "gaps", "reason": f"{empty_local:.0%} of the local view has no data"}
    return columns | {"status": "ok", "reason": None}


def _add_fit(row: Row, folded: FoldedFlux, transits: measure.Transits, star: Star, depth_scale: float) -> None:
    fit = folded.fit
    significant = fit.depth > MIN_FIT_SIGMA * fit.depth_err
    ours: dict[str, Any] = {
        "fit_converged": significant,
        "depth_ppm": 1e6 * max(fit.depth, 0) * depth_scale,
        "mes": transits.mes,
        "ses": float(transits.sigmas.max()),
        "snr": transits.mes * folded.noise_per_cadence / folded.white_noise,
        "transit_count": transits.observed_count,
    }
    if significant:
        dv_stands = row["ephemeris_source"] in ("dv", "dv_xml") and row["fit_converged"]
        epoch_err_days = fit.epoch_err_days
        if dv_stands:  # our errors, carried from our central transit to DV's epoch
            orbits = round((row["epoch_btjd"] - fit.ephemeris.epoch_btjd) / fit.ephemeris.period_days)
            epoch_err_days = math.hypot(epoch_err_days, orbits * fit.period_err_days if orbits else 0)
        else:
            row |= ephemeris_columns(fit.ephemeris, "fit")
            if depth_scale > 0:
                row["depth_ppm"] = ours["depth_ppm"]
        ours |= {"period_err_days": fit.period_err_days, "epoch_err_days": epoch_err_days}
        ours |= {"duration_err_hours": 24 * fit.duration_err_days, "depth_err_ppm": 1e6 * fit.depth_err * depth_scale}
    if depth_scale > 0:
        shape = measure.geometry(replace(folded, fit=replace(fit, depth=folded.unit_depth * depth_scale)))
        orbit = measure.orbit_over_star_radius(fit.ephemeris.period_days, star)
        ours |= {
            "radius_ratio": shape.radius_ratio,
            "impact": shape.impact,
            "a_over_rstar": shape.a_over_rstar,
            "ingress_hours": 24 * shape.ingress_days,
            "planet_radius_rearth": shape.radius_ratio * star.star_radius_rsun * EARTH_RADII_PER_SOLAR,
            "insolation_earth": (star.teff_k / SOLAR_TEFF_K) ** 4 * (SOLAR_RADII_PER_AU / orbit) ** 2,
            "equilibrium_temperature_k": physics.equilibrium_temperature_k(star.teff_k, orbit),
        }
    row |= {name: value for name, value in ours.items() if name not in row}


def _add_diagnostics(row: Row, curve: LightCurve, evidence: compact.Evidence, depth_scale: float) -> None:
    folded, transits, secondary = evidence.folded, evidence.transits, evidence.secondary
    difference, error = transits.odd_less_even()
    row.setdefault("diagnostics_source", "light_curve")
    row.setdefault("odd_even_sigma", abs(difference) / error)
    if "secondary_mes" not in row and not math.isnan(secondary.mes):
        row |= {"secondary_mes": secondary.mes, "secondary_phase": secondary.phase}
        row["secondary_depth_ppm"] = 1e6 * secondary.depth * depth_scale
        row["secondary_albedo"] = compact.secondary_albedo(secondary.depth, folded)
    if "centroid_offset_arcsec" not in row and curve.centroids and (shift := evidence.shift) and depth_scale > 0:
        row["centroid_source"] = curve.centroids.source
        row["centroid_offset_arcsec"] = shift.offset_pix / depth_scale * PIXEL_ARCSEC
        row["centroid_offset_sigma"] = shift.offset_pix / math.hypot(
            shift.offset_err_pix, CROWDING_OFFSET_PIX * depth_scale
        )
    if curve.dumps_btjd is not None:
        within_days = folded.fit.ephemeris.duration_days / 2 + 0.02
        row["momentum_dump_fraction"] = measure.share_near(transits, curve.dumps_btjd, within_days)
