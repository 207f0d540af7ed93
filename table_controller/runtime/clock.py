"""The table's clock: it tells the wall's time, but no step of the wall clock shortens a window."""

import logging
import time
from collections.abc import Callable

log = logging.getLogger(__name__)

TOLERANCE_MS = 250
WARNING_MS = 2000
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
        self._is_off = False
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
        was_off, self._is_off = self._is_off, abs(own - wall) > WARNING_MS
        if self._is_off and not was_off:
            log.warning(
                "This PC's clock was changed. The table's clock is %.0f seconds %s.",
                abs(own - wall) / 1000,
                "ahead, and runs 5% slow until they agree"
                if own > wall
                else "behind, and catches up when the table next stands still",
            )

    def _exact(self, instant: float) -> float:
        return self._anchor_ms + (instant - self._anchor) * 1000 * self._pace
