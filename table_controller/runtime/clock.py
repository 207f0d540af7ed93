"""The table's clock: it tells the wall's time, but no step of the wall clock shortens a window."""

import logging
import time
from collections.abc import Callable

log = logging.getLogger(__name__)

CLOCK_WARNING_MS = 2000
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


def clock_warning(ahead_ms: float) -> str:
    found = f"the table's clock was found {abs(ahead_ms) / 1000:.0f} seconds"
    if ahead_ms < 0:
        return (
            f"{found} behind this PC's, so `closes_at` is too early. It catches up when the table "
            "next stands still."
        )
    return (
        f"{found} ahead of this PC's, so `closes_at` is too late. If the PC's clock is wrong, set "
        "it. If it is right, the table's runs 5% slow until they agree; a new --data-dir "
        "between shoes ends this at once."
    )
