"""Ends a connection's `poll` early, from any thread."""

import socket
from contextlib import suppress


class Waker:
    """A socket pair. It outlives connections, so a wake-up between two of them is not lost."""

    def __init__(self) -> None:
        self.reader, self._writer = socket.socketpair()
        self.reader.setblocking(False)
        self._writer.setblocking(False)

    def wake(self) -> None:
        with suppress(OSError):  # closed, or full, in which case a wake-up is already pending
            self._writer.send(b"!")

    def close(self) -> None:
        self._writer.close()
        self.reader.close()
