"""Feeds a parser from a port, on a thread of its own, and reconnects for ever."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from drivers.device import Post
from drivers.parser import Output, Parser, Send
from drivers.ports import Port, explain, is_network
from drivers.readings import Connected, Disconnected, Notice
from drivers.relay import Relay

RETRY_SECONDS = 0.25
MAX_STALE_SECONDS = 1.0


class Link:
    def __init__(self, name: str, open_port: Callable[[], Port], parser: Parser, post: Post):
        self._name = name
        self._open_port = open_port
        self._parser = parser
        self._post = post
        self._relay = Relay(post, is_network(name))
        self._outage_reported = False
        self._rejected = False
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"device {name}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(timeout=1)  # an attempt to connect can hang for longer

    def signal(self, accepted: bool) -> None:
        # A good scan has the scanner's own beep. Only the link's thread writes to the port.
        if not accepted:
            self._rejected = True

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._serve_connection()
            except Exception as error:  # any failure must be reported as a disconnect
                self._pass_on(self._parser.cut_off(), port=None)
                if not self._outage_reported and not self._stopping.is_set():
                    self._outage_reported = True
                    self._post(Disconnected(f"{self._name}: {explain(error)}"))
                self._stopping.wait(RETRY_SECONDS)

    def _serve_connection(self) -> None:
        port = self._open_port()
        try:
            stale_bytes = self._discard_stale_input(port)
            self._relay.begin()
            self._pass_on(self._parser.greeting, port)
            if self._stopping.is_set():
                return
            self._outage_reported = self._rejected = False
            self._post(Connected())
            if stale_bytes:
                self._pass_on([Notice(f"discarded {stale_bytes} stale bytes on connecting")], port)
            self._listen(port)
        finally:
            with suppress(Exception):  # left open, the device would return under another name
                port.close()

    def _discard_stale_input(self, port: Port) -> int:
        count, deadline = 0, time.monotonic() + MAX_STALE_SECONDS
        while time.monotonic() < deadline and (data := port.read()):
            count += len(data)
        return count

    def _listen(self, port: Port) -> None:
        heard_at = time.monotonic()
        while not self._stopping.is_set():
            data = port.read()
            watched = self._relay.note_read(bool(data))
            if data:
                heard_at = time.monotonic()
                self._pass_on(self._parser.feed(data), port)
            elif watched and patience_is_over(self._parser, time.monotonic() - heard_at):
                self._pass_on(self._parser.quiet(), port)
            if self._rejected:
                self._rejected = False
                if self._parser.rejection_sound:
                    self._pass_on([*self._parser.wake_up, Send(self._parser.rejection_sound)], port)

    def _pass_on(self, outputs: Sequence[Output], port: Port | None) -> None:
        """Posts the readings before writing, so that a failed write cannot lose them."""
        self._relay.pass_on(outputs)
        for send in outputs:
            if isinstance(send, Send) and port is not None:
                port.write(send.data)
                self._stopping.wait(send.pause_seconds)


def patience_is_over(parser: Parser, silent_seconds: float) -> bool:
    # Allow for a coarse clock, so that one timed-out read counts as silence.
    patience = parser.patience_seconds
    return patience is not None and silent_seconds > patience - 0.02
