"""A clock that a test moves forward."""

import time

from table_controller.runtime.clock import Clock

# The clock's speed between calls. It cannot be 0: a `state` is a sign of life only if its time
# differs from the last one's.
CRAWL = 0.01


class SteppedClock(Clock):
    def __init__(self) -> None:
        super().__init__(0, CRAWL)

    @property
    def now_ms(self) -> int:
        return self.time_at(self.instant())

    @property
    def lead_ms(self) -> int:
        """How far it is ahead of this PC's wall clock."""
        return self.now_ms - time.time_ns() // 1_000_000

    def skip(self, ms: int) -> None:
        self._anchor_ms += max(0, ms)
