"""Rate limits, and the backoff between retries."""

import random
import time
from collections.abc import Callable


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


class Notices:
    """Rate-limits notices, so that a flood cannot fill a disk. The excess is only counted."""

    def __init__(self, tell: Callable[..., None]) -> None:
        self._tell = tell
        self._allowance = Allowance(per_second=0.1, burst=20)
        self._held_back = 0
        self._last, self._last_fields = "", dict[str, str]()

    def add(self, text: str, **fields: str) -> None:
        if not self._held_back and self._allowance.take():
            self._tell(text, **fields)
        else:
            self._held_back += 1
            self._last, self._last_fields = text, fields

    def flush(self, *, final: bool = False) -> None:
        if self._held_back and (final or self._allowance.take()):
            count, self._held_back = self._held_back, 0
            text = f"{count} more notices came too fast to list. The last: {self._last}"
            self._tell(text, **self._last_fields)


def retry_seconds(failures: int) -> float:
    """Exponential backoff, with jitter so that a studio's tables do not all retry at once."""
    return min(2.0, 0.1 * 2.0 ** min(failures, 5)) * random.uniform(0.5, 1)
