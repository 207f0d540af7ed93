"""Posts a device's readings, each card preceded by any pending notice and `Stall`."""

import math
import time
from collections.abc import Sequence

from drivers.delays import Delays
from drivers.device import Post
from drivers.parser import Output, Send
from drivers.readings import Key, NoRead, Notice, Report, Scan, Stall

NOTICES_PER_MINUTE = 10
MAX_KEY_AGE_SECONDS = 1.0


class Relay:
    def __init__(self, post: Post, over_network: bool = False) -> None:
        self._post = post
        self._over_network = over_network
        self._notices = NoticeLimit()
        self.begin()

    def begin(self) -> None:
        """Resets delay tracking. Call when the port is known to be empty."""
        self._delays = Delays(time.monotonic(), self._over_network)

    def note_read(self, got_data: bool) -> bool:
        """Returns False if the gap since the last read was too long."""
        return self._delays.note_read(time.monotonic(), got_data)

    def pass_on(self, outputs: Sequence[Output]) -> None:
        self._delays.note_codes(sum(isinstance(output, (Scan, NoRead)) for output in outputs))
        for output in map(self._unless_outdated, outputs):
            if isinstance(output, Notice):
                if notice := self._notices.admit(output, time.monotonic()):
                    self._post(notice)
            elif not isinstance(output, Send):
                if isinstance(output, (Scan, NoRead, Report)):
                    self._introduce(output)
                self._post(output)

    def _unless_outdated(self, output: Output) -> Output:
        """A late `confirm` could release a hand that the dealer has not seen on the screen."""
        is_press = isinstance(output, Key) and output.motion != "up"
        if is_press and (self._delays.seconds_late(time.monotonic()) or 0) > MAX_KEY_AGE_SECONDS:
            return Notice("a key was held up on its way, and is ignored: press it again")
        return output

    def _introduce(self, reading: Scan | NoRead | Report) -> None:
        if notice := self._notices.release():
            self._post(notice)
        # Only a draw exposes a card, so a shoe's other reports are harmless when late.
        if isinstance(reading, Report) and reading.kind not in ("draw", "reuse"):
            return
        if (seconds := self._delays.seconds_late(time.monotonic())) is not None:
            self._post(Stall(math.ceil(seconds * 1000)))


class NoticeLimit:
    """Rate-limits notices, so that a noisy line cannot fill the journal."""

    def __init__(self) -> None:
        self._minute_ends_at = 0.0
        self._count = self._held_back = 0

    def admit(self, notice: Notice, now: float) -> Notice | None:
        if now >= self._minute_ends_at:
            self._minute_ends_at, self._count = now + 60, 0
            if held_back := self.release():
                notice = Notice(f"{notice.text} (after {held_back.text})")
        self._count += 1
        if self._count == NOTICES_PER_MINUTE:
            return Notice(f"{notice.text} (further notices in this minute are only counted)")
        if self._count < NOTICES_PER_MINUTE:
            return notice
        self._held_back += 1
        return None

    def release(self) -> Notice | None:
        """Returns one notice that counts those suppressed, or None if there were none."""
        count, self._held_back = self._held_back, 0
        return Notice(f"{count} notices that were only counted") if count else None
