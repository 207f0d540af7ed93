"""An MJPEG stream on loopback, as a network camera serves it to the real driver."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

_RESPONSE = (
    b"HTTP/1.0 200 OK\r\nAccess-Control-Allow-Origin: *\r\n"
    b"Content-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
)
_PART = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"


class Stream:
    def __init__(self, port: int, per_second: float, next_jpeg: Callable[[], bytes]) -> None:
        """`next_jpeg` is called at that rate, under the lock."""
        self.lock = threading.Lock()
        self._next_jpeg, self._seconds = next_jpeg, 1 / per_second
        self._server = socket.create_server(("127.0.0.1", port))
        self._server.setblocking(False)
        self.url = f"http://127.0.0.1:{self._server.getsockname()[1]}/camera.mjpg"
        self._viewers: list[socket.socket] = []
        self._plugged_in = True
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="simulated camera", daemon=True)
        self._thread.start()

    @property
    def is_watched(self) -> bool:
        return bool(self._viewers)

    def plug(self, plugged_in: bool) -> None:
        with self.lock:
            self._plugged_in = plugged_in
            while self._viewers and not plugged_in:
                self._viewers.pop().close()

    def send(self, jpeg: bytes) -> None:
        """The caller must hold the lock."""
        for viewer in list(self._viewers):
            try:
                viewer.sendall(_PART % (len(jpeg), jpeg))
            except OSError:
                self._viewers.remove(viewer)
                viewer.close()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self.plug(False)
        self._server.close()

    def _run(self) -> None:
        due = time.monotonic()
        while not self._closed.wait(max(0, due - time.monotonic())):
            due = max(due + self._seconds, time.monotonic())
            with suppress(OSError):
                self._admit(self._server.accept()[0])
            with self.lock:
                self.send(self._next_jpeg())

    def _admit(self, viewer: socket.socket) -> None:
        viewer.settimeout(5)
        viewer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            viewer.recv(4096)
            with self.lock:
                if self._plugged_in:
                    viewer.sendall(_RESPONSE)
                    self._viewers.append(viewer)
                    return
        viewer.close()
