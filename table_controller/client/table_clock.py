"""How a table's clock stands to our monotonic one, by the least delayed of its states.

A delay and a clock that has stepped back look alike, and to take the first for the second would
let bets in late. So the estimate falls quickly only where there is a sign of a step.
"""

from collections import deque

SETTLE_SECONDS = 10.0  # how long the old estimate outlives a sign that the clock has stepped
SMALL_STEP_SECONDS = 2.0  # a smaller one is left to the drift, since it may be a delay
DRIFT = 0.001  # twice the most by which NTP slews a clock
KNOWN_AFTER = 2  # the first state may have waited at the table for a connection


class TableClock:
    def __init__(self) -> None:
        self.readings = 0  # that came promptly from the broker
        self._lead = float("-inf")
        self._stamp = self._read_at = float("-inf")
        self._since_doubt: deque[float] = deque(maxlen=256)
        self._settles_at: float | None = None
        self._is_doubted_again = False

    def time(self, now: float) -> float:
        return now + self._lead

    def doubt(self) -> None:
        """It may have stepped back."""
        self._stamp = float("inf")

    def read(self, stamp: float, now: float, *, waited: bool) -> None:
        if stamp < self._stamp and self._settles_at is None:
            self._since_doubt.clear()
            self._settles_at = now + SETTLE_SECONDS
        elif stamp < self._stamp:
            self._is_doubted_again = True
        self._lead = max(stamp - now, self._lead - DRIFT * (now - self._read_at))
        self._stamp, self._read_at = stamp, now
        if waited:
            return
        self.readings += 1
        if self._settles_at is not None:
            self._since_doubt.append(stamp - now)
            if now >= self._settles_at and len(self._since_doubt) >= KNOWN_AFTER:
                self._settles_at = None
                if max(self._since_doubt) < self._lead - SMALL_STEP_SECONDS:
                    self._lead = max(self._since_doubt)
                if self._is_doubted_again:
                    self._is_doubted_again = False
                    self.doubt()
