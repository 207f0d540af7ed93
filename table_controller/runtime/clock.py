"""The table's clock: it tells the wall's time, but no step of the wall clock shortens a window."""

import logging
import time
from collections.abc import Callable

from table_controller.journal.checkup import CLOCK_WARNING_MS, clock_warning

log = logging.getLogger(__name__)

TOLERANCE_MS = 250
SLEW = 0.95  # the pace while the wall clock catches up: 12 seconds of betting take 12.6


class Clock:
    """Instants are readings of the monotonic clock; times are milliseconds since 1970."""

    def __init__(
        self,
        not_before_ms: int,
        speed: float = 1.0,
        wall: Callable[[], float] = time.time,
        monotonic: Callable[[], float] = time.perf_counter,  # Windows' other one ticks in 16 ms
    ) -> None:
        self.instant = monotonic
        self._wall = wall
        self.warning: str | None = None  # for as long as the two clocks disagree
        self._speed = self._pace = speed
        self._anchor = monotonic()
        self._anchor_ms = max(wall() * 1000, not_before_ms)

    def time_at(self, instant: float) -> int:
        return int(self._exact(instant))

    def seconds_until(self, ms: int) -> float:
        return (ms - self._exact(self.instant())) / 1000 / self._pace

    def follow_wall(self, may_jump: bool) -> None:
        if self._speed != 1:
            return
        instant = self.instant()
        own, wall = self._exact(instant), self._wall() * 1000
        if may_jump and wall - own > TOLERANCE_MS:
            own = wall
        self._anchor, self._anchor_ms = instant, own
        self._pace = SLEW if own - wall > TOLERANCE_MS else 1
        if abs(own - wall) <= CLOCK_WARNING_MS:
            self.warning = None
        elif self.warning is None:
            self.warning = clock_warning(own - wall)
            log.warning("Warning: %s", self.warning)

    def _exact(self, instant: float) -> float:
        return self._anchor_ms + (instant - self._anchor) * 1000 * self._pace
