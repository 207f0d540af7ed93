"""The table's clock. It follows the wall clock, whose steps must never shorten a betting window.

It runs on the monotonic clock. If the wall steps forward, it jumps too, but only between rounds. If
the wall steps back, it slews: it runs slow until they agree. Its lead is how far it is ahead.
"""

import logging
import time
from collections.abc import Callable

from table_controller.words import Phrase, phrase

log = logging.getLogger(__name__)

CLOCK_WARNING_MS = 2000
TOLERANCE_MS = 250
SMALL_LEAD_MS = 600_000
SLEW = 0.95  # the pace while the wall clock catches up: 12 seconds of betting take 12.6


class Clock:
    """Instants are readings of the monotonic clock; times are milliseconds since 1970."""

    def __init__(
        self,
        not_before_ms: int,
        speed: float = 1.0,
        wall: Callable[[], float] = time.time,
        monotonic: Callable[[], float] = time.perf_counter,  # `monotonic` ticks in 16 ms on Windows
        ahead_ms: int = 0,
    ) -> None:
        """`ahead_ms` is how far it was ahead of the wall when it stopped."""
        self.instant = monotonic
        self._wall = wall
        self.warning: Phrase | None = None  # for as long as the two clocks disagree
        self._speed = self._pace = speed
        self._anchor = monotonic()
        now_ms = wall() * 1000
        # Keep the lead, so that downtime counts. Drop a large one if the wall has been corrected.
        if ahead_ms > 0 and (now_ms < not_before_ms or ahead_ms < SMALL_LEAD_MS):
            now_ms += ahead_ms
        self.lost_track = now_ms < not_before_ms  # the wall stepped back while we were down
        self._anchor_ms = max(now_ms, not_before_ms)

    def time_at(self, instant: float) -> int:
        return int(self._exact(instant))

    def seconds_until(self, ms: int) -> float:
        return (ms - self._exact(self.instant())) / 1000 / self._pace

    def new_lead(self, told_ms: int) -> int | None:
        """The lead, if it differs from `told_ms`. Padded, so published deadlines are never late."""
        lead = self._exact(self.instant()) - self._wall() * 1000
        if self._speed != 1 or told_ms - 1000 < lead <= told_ms + 10:
            return None
        return 0 if -TOLERANCE_MS < lead <= 0 else round(lead) + 50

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


def clock_warning(ahead_ms: float) -> Phrase:
    key = "status.clock_behind" if ahead_ms < 0 else "status.clock_ahead"
    return phrase(key, seconds=round(abs(ahead_ms) / 1000))
