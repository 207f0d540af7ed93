"""A keyboard scanner that types at standard input."""

import os
import threading
from contextlib import suppress
from dataclasses import replace
from queue import Empty, Queue

from drivers.device import DeviceConfig, Post
from drivers.line import LineParser
from drivers.parser import QUIET_SECONDS
from drivers.readings import Connected, Disconnected, Reading
from drivers.relay import Relay


class StandardInput:
    """Only Enter ends a code here, since a person may be typing a command."""

    def __init__(self, config: DeviceConfig, post: Post) -> None:
        self._parser = LineParser(replace(config, ack=False))
        self._post = post
        # Windows cannot poll standard input, so one thread waits on it and another keeps time.
        self._typed: Queue[bytes | None] = Queue(maxsize=1)
        self._stopped = False

    def start(self) -> None:
        for work in (self._read, self._run):
            threading.Thread(target=work, name="standard input", daemon=True).start()

    def stop(self) -> None:
        self._stopped = True  # nothing interrupts the read on every platform

    def signal(self, accepted: bool) -> None:
        """A keyboard takes no commands."""

    def _read(self) -> None:
        # Not through sys.stdin: a daemon thread that holds its lock is fatal at exit.
        with suppress(OSError):
            while not self._stopped and (data := os.read(0, 4096)):
                self._typed.put(data)
        self._typed.put(None)

    def _run(self) -> None:
        relay = Relay(self._post_unless_stopped)
        relay.pass_on([Connected()])
        while not self._stopped and (data := self._poll()) is not None:
            relay.note_read(bool(data))
            relay.pass_on(self._parser.feed(data))
        relay.pass_on([*self._parser.finish(), Disconnected("standard input has ended")])

    def _poll(self) -> bytes | None:
        try:
            return self._typed.get(timeout=QUIET_SECONDS)
        except Empty:
            return b""

    def _post_unless_stopped(self, reading: Reading) -> None:
        if not self._stopped:
            self._post(reading)
