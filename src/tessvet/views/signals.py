"""What a planned row says about where its transits are, and the star's other signals that go with it."""

import math
from collections.abc import Sequence
from dataclasses import replace

from tessvet.core.curves import LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.limits import MAX_PERIOD_DAYS
from tessvet.spoc.names import SearchRun
from tessvet.spoc.photometry.clean import MIN_CADENCES
from tessvet.views.measuring.locate import Prediction
from tessvet.views.measuring.measured import Measured
from tessvet.views.measuring.photometry import Photometry
from tessvet.views.measuring.siblings import PlanetarySystem
from tessvet.views.row import EphemerisSource, Row

# A lone transit with no period is measured on the data round it, folded at this period so that no two days overlap.
STAND_IN_PERIOD_DAYS = 60.0


def prediction_of(planned: Row) -> Prediction | None:
    """None unless the row has an ephemeris that can be folded on, or the time and duration of a lone transit."""
    has_period = planned.period_days is not None
    if (ephemeris := (planned if has_period else replace(planned, period_days=MAX_PERIOD_DAYS)).ephemeris) is None:
        return None
    errors_days = (error or math.nan for error in (planned.period_err_days, planned.epoch_err_days))
    return Prediction(ephemeris, has_period, planned.ephemeris_source == EphemerisSource.CANDIDATES, *errors_days)


class StarSignals:
    """Measures the planned signals of one star, each without the others. A light curve is prepared once for all."""

    def __init__(self, planned: Sequence[Row]) -> None:
        self._listed = [(row.run, prediction) for row in planned if (prediction := prediction_of(row))]
        self._last: tuple[LightCurve, SearchRun | None, PlanetarySystem] | None = None

    def measure(
        self, planned: Row, curve: LightCurve, *, depth_ppm: float | None, centroid_ephemeris: Ephemeris | None = None
    ) -> Measured | None:
        """None if no good cadence lies in a transit."""
        if (prediction := prediction_of(planned)) is None:
            return None
        if not prediction.has_period:
            epoch_btjd = prediction.ephemeris.epoch_btjd
            curve = curve.where(lambda time_btjd: abs(time_btjd - epoch_btjd) < 0.48 * STAND_IN_PERIOD_DAYS)
            prediction = replace(prediction, ephemeris=replace(prediction.ephemeris, period_days=STAND_IN_PERIOD_DAYS))
            if len(curve.flux) < MIN_CADENCES:
                return None
        if self._last is None or self._last[0] is not curve or self._last[1] != planned.run:
            # Another run's TCEs are mostly the same signals again, with periods too coarse for this run's data.
            listed = [other for run, other in self._listed if run == planned.run]
            listed += [other for run, other in self._listed if run != planned.run and other.may_be_stale]
            self._last = (curve, planned.run, PlanetarySystem(Photometry.of(curve), listed))
        isolated = self._last[2].isolate(prediction)
        return Measured.of(curve, isolated, prediction, depth_ppm=depth_ppm, centroid_ephemeris=centroid_ephemeris)
