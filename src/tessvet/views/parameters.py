"""Which source of a signal's and a star's parameters wins. The first in each line that has a value counts.

Ephemeris, depth    DV's XML or time series if its fit converged; our fit if it is significant; the table or
                    candidates file. A given period with a smaller error than the fit's stays, if the two agree
Star                The candidates file; the light curve's header; the table; DV
Everything else     DV's XML; DV's time series; the table; our own measurement

A secondary eclipse or a centroid offset is taken whole from one source, so that its values describe one event.
"""

import math
from dataclasses import dataclass, field, replace

from tessvet.core.curves import LightCurve, Star
from tessvet.spoc.dv import DvTce
from tessvet.views import measured_columns
from tessvet.views.measuring.measured import Measured
from tessvet.views.row import EphemerisSource, Row, first_known

CONTRADICTION_SIGMA = 5


@dataclass(frozen=True, slots=True)
class DvResults:
    """What Data Validation says of one TCE, in its time series and its XML, and of the star."""

    series: DvTce | None = None
    xml: DvTce | None = None
    star: Star = field(default_factory=Star)


def as_reported(planned: Row, curve: LightCurve | None, dv: DvResults) -> Row:
    """The parameters that the inputs give, before anything is measured."""
    products = ((dv.xml, EphemerisSource.DV_XML), (dv.series, EphemerisSource.DV))
    from_dv = [_dv_row(product, source) for product, source in products if product]
    stars = {"light_curve": curve.star if curve else Star(), "table": planned.star, "dv": dv.star}
    if planned.ephemeris_source == EphemerisSource.CANDIDATES:
        stars = {"candidates": planned.star} | {name: stars[name] for name in ("light_curve", "dv")}
    from_stars = [Row.of(star.known()) for star in stars.values()]
    radius_source = next((name for name, star in stars.items() if not math.isnan(star.star_radius_rsun)), None)
    return first_known(Row(star_source=radius_source), *from_stars, *from_dv, planned)


def with_fit(reported: Row, measured: Measured) -> Row:
    """The reported parameters, completed and where they are poorer replaced by our fit's.

    A fit that is not significant gives its strength and nothing else, so that a row never mixes it with what was given.
    """
    strength, fit = measured_columns.strength_columns(measured), measured.folded.fit
    if not strength.fit_converged:
        return first_known(reported, strength)
    ours = first_known(strength, measured_columns.fit_columns(measured, reported.star))
    if reported.ephemeris_source in (EphemerisSource.DV, EphemerisSource.DV_XML) and reported.fit_converged:
        assert reported.epoch_btjd is not None
        # Our error is that of our central transit, and has to be carried to DV's epoch.
        orbits = round((reported.epoch_btjd - fit.ephemeris.epoch_btjd) / fit.ephemeris.period_days)
        epoch_err_days = math.hypot(fit.epoch_err_days, orbits * fit.period_err_days if orbits else 0)
        return first_known(
            reported, replace(ours, period_err_days=ours.fit_period_err_days, epoch_err_days=epoch_err_days)
        )
    refined = Row.of_ephemeris(fit.ephemeris, EphemerisSource.FIT)
    refined.depth_ppm = ours.depth_ppm if measured.depth_scale > 0 else None
    refined.period_err_days, refined.epoch_err_days = ours.fit_period_err_days, ours.fit_epoch_err_days
    if _is_more_precise(reported, ours):
        refined.period_days = refined.period_err_days = None
    return first_known(refined, reported, ours)


def with_diagnostics(row: Row, measured: Measured) -> Row:
    """The row with our own vetting tests, where the table has none."""
    secondary = measured_columns.secondary_columns(measured) if row.secondary_mes is None else Row()
    offset = measured_columns.offset_columns(measured) if row.centroid_offset_arcsec is None else Row()
    return first_known(secondary, offset, row, measured_columns.transit_test_columns(measured))


def _is_more_precise(reported: Row, ours: Row) -> bool:
    """Whether the reported period stays: the fit has none, or one with a larger error that does not contradict it."""
    if ours.fit_period_days is None or ours.fit_period_err_days is None:
        return True
    if reported.period_days is None or not reported.period_err_days:
        return False
    agrees = abs(reported.period_days - ours.fit_period_days) < CONTRADICTION_SIGMA * ours.fit_period_err_days
    return agrees and reported.period_err_days < ours.fit_period_err_days


def _dv_row(product: DvTce, source: EphemerisSource) -> Row:
    ephemeris = Row.of_ephemeris(product.ephemeris, source)
    return first_known(Row(fit_converged=product.converged), ephemeris, Row.of(product.values))
