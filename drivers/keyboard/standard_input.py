"""A keyboard scanner that types at standard input."""

import os
import threading
import time
from contextlib import suppress
from dataclasses import replace

from drivers.device import DeviceConfig, Post
from drivers.line import LineParser
from drivers.link import NoticeLimit
from drivers.parser import Output, Send
from drivers.readings import Connected, Disconnected, Notice


class StandardInput:
    """Only Enter ends a code here, since a person may be typing a command."""

    def __init__(self, config: DeviceConfig, post: Post) -> None:
        self._parser = LineParser(replace(config, ack=False))
        self._post = post
        self._notices = NoticeLimit()
        self._stopped = False

    def start(self) -> None:
        threading.Thread(target=self._run, name="standard input", daemon=True).start()

    def stop(self) -> None:
        self._stopped = True  # nothing interrupts the read on every platform

    def signal(self, accepted: bool) -> None:
        """A keyboard takes no commands."""

    def _run(self) -> None:
        self._pass_on([Connected()])
        # Not through sys.stdin: a daemon thread that holds its lock is fatal at exit.
        with suppress(OSError):
            while not self._stopped and (data := os.read(0, 4096)):
                self._pass_on(self._parser.feed(data))
        self._pass_on([*self._parser.finish(), Disconnected("standard input has ended")])

    def _pass_on(self, outputs: list[Output]) -> None:
        for output in outputs:
            if self._stopped or isinstance(output, Send):
                continue
            if not isinstance(output, Notice):
                self._post(output)
            elif notice := self._notices.admit(output, time.monotonic()):
                self._post(notice)
