"""When the next transit falls, and how well that is known."""

from datetime import date

import numpy as np
import pyarrow as pa

from tessvet.catalogue.columns import filled, numbers
from tessvet.core.constants import BJD_MINUS_BTJD, MINUTES_PER_DAY, YEAR_DAYS
from tessvet.core.matching import timing_error_days
from tessvet.errors import UsageError

# The Julian date of the midnight that starts day 0 of `date.toordinal`.
ORDINAL_ZERO_JD = 1_721_424.5


def parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise UsageError(f"{text!r} is not a date; write it as 2027-03-31") from None


def with_timing(catalogue: pa.Table, observing_date: date | None) -> pa.Table:
    """Fill the timing columns. The date only picks the transit, so the minutes from UTC to TDB do not matter."""
    period_days, epoch_bjd = numbers(catalogue, "period_days"), numbers(catalogue, "epoch_btjd") + BJD_MINUS_BTJD
    period_days = np.where(period_days > 0, period_days, np.nan)
    errors_days = numbers(catalogue, "epoch_err_days"), numbers(catalogue, "period_err_days")
    start_jd = observing_date.toordinal() + ORDINAL_ZERO_JD if observing_date else np.nan
    orbits = np.ceil((start_jd - epoch_bjd) / period_days)
    columns = {
        "epoch_bjd_tdb": epoch_bjd,
        "timing_error_1yr_minutes": MINUTES_PER_DAY * timing_error_days(np.ceil(YEAR_DAYS / period_days), *errors_days),
        "observing_date": [observing_date and observing_date.isoformat()] * len(catalogue),
        "next_transit_bjd_tdb": epoch_bjd + orbits * period_days,
        "timing_error_minutes": MINUTES_PER_DAY * timing_error_days(orbits, *errors_days),
    }
    return filled(catalogue, columns)
