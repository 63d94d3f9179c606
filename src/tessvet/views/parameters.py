"""Which source of a signal's and a star's parameters wins. The first in each line that has a value counts.

Ephemeris, depth    DV's XML or time series if its fit converged; our fit if it is significant; the table or
                    candidates file
Star                The light curve's header; the table or candidates file; DV
Everything else     DV's XML; DV's time series; the table; our own measurement

A secondary eclipse or a centroid offset is taken whole from one source, so that its values describe one event.
"""

import math
from dataclasses import dataclass, field, replace

from tessvet.core.curves import LightCurve, Star
from tessvet.spoc.dv import DvTce
from tessvet.views.measuring.measured import Measured
from tessvet.views.row import EphemerisSource, Row, first_known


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
    from_stars = [Row.of(star.known()) for star in stars.values()]
    radius_source = next((name for name, star in stars.items() if not math.isnan(star.star_radius_rsun)), None)
    return first_known(Row(star_source=radius_source), *from_stars, *from_dv, planned)


def with_fit(reported: Row, measured: Measured) -> Row:
    """The reported parameters, completed and where they are poorer replaced by our fit's."""
    ours, fit = measured.fit_columns(reported.star), measured.folded.fit
    if not ours.fit_converged:
        return first_known(reported, ours)
    if reported.ephemeris_source in (EphemerisSource.DV, EphemerisSource.DV_XML) and reported.fit_converged:
        assert reported.epoch_btjd is not None
        # Our error is that of our central transit, and has to be carried to DV's epoch.
        orbits = round((reported.epoch_btjd - fit.ephemeris.epoch_btjd) / fit.ephemeris.period_days)
        epoch_err_days = math.hypot(fit.epoch_err_days, orbits * fit.period_err_days if orbits else 0)
        return first_known(reported, replace(ours, epoch_err_days=epoch_err_days))
    refined = Row.of_ephemeris(fit.ephemeris, EphemerisSource.FIT)
    refined.depth_ppm = ours.depth_ppm if measured.depth_scale > 0 else None
    return first_known(refined, reported, ours)


def with_diagnostics(row: Row, measured: Measured) -> Row:
    """The row with our own vetting tests, where the table has none."""
    secondary = measured.secondary_columns() if row.secondary_mes is None else Row()
    offset = measured.offset_columns() if row.centroid_offset_arcsec is None else Row()
    return first_known(secondary, offset, row, measured.transit_test_columns())


def _dv_row(product: DvTce, source: EphemerisSource) -> Row:
    ephemeris = Row.of_ephemeris(product.ephemeris, source)
    return first_known(Row(fit_converged=product.converged), ephemeris, Row.of(product.values))
