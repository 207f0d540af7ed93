"""Joins a simulated device's protocol to a cable."""

import select
import threading
import time
from contextlib import suppress

from simulators.actions import Action, Replug, Unplug
from simulators.devices.cables import Cable
from simulators.devices.speaker import Speaker

_POLL_SECONDS = 0.05
_ANSWER_SECONDS = 2.0
_KEPT_BYTES = 4096


class WiredDevice:
    def __init__(self, speaker: Speaker, cable: Cable) -> None:
        self.heard = b""  # the last bytes from the host
        self._speaker = speaker
        self._cable = cable
        self._spoke_at = 0.0
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._listen, name="simulated device", daemon=True)
        self._thread.start()

    @property
    def port(self) -> str:
        return self._cable.port

    def perform(self, action: Action) -> None:
        with self._lock:
            if isinstance(action, Unplug):
                self._cable.unplug()
            elif isinstance(action, Replug):
                self._cable.plug()
            else:
                self._answer_host()  # or a late acknowledgement would be taken for this scan's
                self._send(self._speaker.say(action))

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        with self._lock:
            self._cable.close()

    def _listen(self) -> None:
        while not self._closing.is_set():
            with self._lock:
                self._answer_host()
                if time.monotonic() - self._spoke_at >= _ANSWER_SECONDS:
                    self._send(self._speaker.unanswered())
                waitable = self._cable.waitable()
            with suppress(OSError):  # unplugged meanwhile
                select.select(waitable, [], [], _POLL_SECONDS)

    def _answer_host(self) -> None:
        if data := self._cable.receive():
            self.heard = (self.heard + data)[-_KEPT_BYTES:]
            self._send(self._speaker.hear(data))

    def _send(self, data: bytes) -> None:
        if data:
            self._cable.send(data)
            self._spoke_at = time.monotonic()
