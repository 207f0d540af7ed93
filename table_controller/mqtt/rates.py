"""Rate limits, and the backoff between retries."""

import random
import time
from collections.abc import Callable
from typing import Generic, TypeVar


class Allowance:
    """A token bucket."""

    def __init__(self, per_second: float, burst: int) -> None:
        self._per_second = per_second
        self._burst = burst
        self._left = float(burst)
        self._at = time.monotonic()

    def take(self, wanted: int = 1) -> int:
        """Takes up to `wanted` tokens, and returns how many it got."""
        now = time.monotonic()
        self._left = min(self._burst, self._left + (now - self._at) * self._per_second)
        self._at = now
        granted = min(wanted, int(self._left))
        self._left -= granted
        return granted


Notice = TypeVar("Notice")


class Notices(Generic[Notice]):
    """Rate-limits notices, so that a flood cannot fill a disk.

    `tell` gets each notice with 0, or only the last of a flood with the number held back.
    """

    def __init__(self, tell: Callable[[Notice, int], None]) -> None:
        self._tell = tell
        self._allowance = Allowance(per_second=0.1, burst=20)
        self._held_back = 0

    def add(self, notice: Notice) -> None:
        if not self._held_back and self._allowance.take():
            self._tell(notice, 0)
        else:
            self._held_back, self._last = self._held_back + 1, notice

    def flush(self, *, final: bool = False) -> None:
        if self._held_back and (final or self._allowance.take()):
            count, self._held_back = self._held_back, 0
            self._tell(self._last, count)


def retry_seconds(failures: int) -> float:
    """Exponential backoff, with jitter so that a studio's tables do not all retry at once."""
    return min(2.0, 0.1 * 2.0 ** min(failures, 5)) * random.uniform(0.5, 1)
