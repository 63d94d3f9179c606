"""What a user may choose about a search."""

import math
from dataclasses import dataclass

from tessvet.errors import UsageError

DEFAULT_MIN_PERIOD_DAYS = 0.2
DEFAULT_THRESHOLD = 6.3
# The narrowest box has to fit into a period several times.
SHORTEST_PERIOD_DAYS = 0.1
# Under this, noise alone gives every star several signals.
LOWEST_THRESHOLD = 4.0


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchSettings:
    """The range of periods, and the significance from which a peak is a signal. A longest period of None is any."""

    min_period_days: float = DEFAULT_MIN_PERIOD_DAYS
    max_period_days: float | None = None
    threshold: float = DEFAULT_THRESHOLD

    def __post_init__(self) -> None:
        if not SHORTEST_PERIOD_DAYS <= self.min_period_days < math.inf:
            least = SHORTEST_PERIOD_DAYS
            raise UsageError(f"the shortest period must be {least} days or more, not {self.min_period_days}")
        if self.max_period_days is not None and not self.min_period_days < self.max_period_days < math.inf:
            raise UsageError(
                f"the longest period must be a number above the shortest, {self.min_period_days} days,"
                f" not {self.max_period_days}"
            )
        if not LOWEST_THRESHOLD <= self.threshold < math.inf:
            raise UsageError(f"the threshold must be {LOWEST_THRESHOLD} or more, not {self.threshold}")

    def allows(self, period_days: float) -> bool:
        return self.min_period_days <= period_days <= (self.max_period_days or math.inf)
