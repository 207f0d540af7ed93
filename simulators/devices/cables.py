"""The device's end of a pty or of a TCP port on loopback. Neither ever blocks for long."""

import os
import select
import socket
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

_SEND_SECONDS = 2.0  # after this, bytes that nobody reads are lost, as on a real line


class Cable(Protocol):
    port: str

    def plug(self) -> None: ...

    def unplug(self) -> None: ...

    def waitable(self) -> list[int]:
        """What to `select` on before `receive`."""

    def receive(self) -> bytes: ...

    def send(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class PtyCable:
    """The port is a symlink to the pty, so its name survives a replug, as with udev."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="table-controller-")
        self._link = Path(self._folder.name, "port")
        self._ends: tuple[int, int] | None = None
        self.port = str(self._link)
        self.plug()

    def plug(self) -> None:
        import tty

        if self._ends is None:
            ours, theirs = self._ends = os.openpty()
            tty.setraw(theirs)
            os.set_blocking(ours, False)
            self._link.symlink_to(os.ttyname(theirs))

    def unplug(self) -> None:
        if self._ends is None:
            return
        ends, self._ends = self._ends, None
        # Closing a pty destroys what is unread, though on a real line it would have arrived.
        deadline = time.monotonic() + 0.5
        while select.select([ends[1]], [], [], 0)[0] and time.monotonic() < deadline:
            time.sleep(0.005)
        self._link.unlink()
        for end in ends:
            os.close(end)

    def waitable(self) -> list[int]:
        return [self._ends[0]] if self._ends else []

    def receive(self) -> bytes:
        with suppress(BlockingIOError):
            return os.read(self._ends[0], 4096) if self._ends else b""
        return b""

    def send(self, data: bytes) -> None:
        while data and self._ends and select.select([], [self._ends[0]], [], _SEND_SECONDS)[1]:
            with suppress(BlockingIOError):
                data = data[os.write(self._ends[0], data) :]

    def close(self) -> None:
        self.unplug()
        self._folder.cleanup()


class TcpCable:
    """A serial server: it has one client, the newest."""

    def __init__(self, number: int) -> None:
        self._listener = socket.create_server(("127.0.0.1", number))
        self._listener.setblocking(False)
        self._client: socket.socket | None = None
        self._plugged = True
        self.port = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"

    def plug(self) -> None:
        self._plugged = True

    def unplug(self) -> None:
        # Keep listening, and drop callers, so that nothing else can take the port.
        self._plugged = False
        self._hang_up()

    def waitable(self) -> list[int]:
        return [end.fileno() for end in (self._listener, self._client) if end]

    def receive(self) -> bytes:
        with suppress(OSError):
            caller, _ = self._listener.accept()
            self._hang_up()
            self._client = caller
            caller.settimeout(_SEND_SECONDS)
            caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not self._plugged:
            self._hang_up()
        if self._client and select.select([self._client], [], [], 0)[0]:
            with suppress(OSError):
                if data := self._client.recv(4096):
                    return data
            self._hang_up()
        return b""

    def send(self, data: bytes) -> None:
        if self._client:
            try:
                self._client.sendall(data)
            except OSError:
                self._hang_up()

    def close(self) -> None:
        self._hang_up()
        self._listener.close()

    def _hang_up(self) -> None:
        if self._client:
            with suppress(OSError):
                self._client.shutdown(socket.SHUT_RDWR)
            self._client.close()
            self._client = None


def usual_cable(number: int = 0) -> Cable:
    """A pty where there are ptys, and else that TCP port."""
    return PtyCable() if os.name == "posix" else TcpCable(number)
