"""A simulated network camera: an MJPEG stream on loopback, which the real driver watches."""

import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

from simulators.actions import Action, Replug, Unplug
from simulators.camera.artwork import Pixels
from simulators.camera.filming import FRAMES_PER_SECOND, Scene
from simulators.camera.optics import compressed

IDLE_FRAMES_PER_SECOND = 10  # nothing moves, and a demo has better uses for the CPU
_RESPONSE = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
_PART = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"


def serve(port: int = 0, symbology: str = "code128", seed: int = 0) -> "SimulatedCamera":
    return SimulatedCamera(port, Scene(seed, symbology))


class SimulatedCamera:
    def __init__(self, port: int, scene: Scene) -> None:
        self._scene = scene
        self._idle = [compressed(scene.empty()) for _ in range(3)]
        self._server = socket.create_server(("127.0.0.1", port))
        self._server.settimeout(1 / IDLE_FRAMES_PER_SECOND)
        self._port = f"http://127.0.0.1:{self._server.getsockname()[1]}/camera.mjpg"
        self._viewers: list[socket.socket] = []
        self._plugged_in = True
        self._closed = False
        self._lock = threading.Lock()  # held for the whole of a card's pass
        self._thread = threading.Thread(target=self._run, name="simulated camera", daemon=True)
        self._thread.start()

    @property
    def port(self) -> str:
        return self._port

    def perform(self, action: Action) -> None:
        if isinstance(action, Unplug | Replug):
            with self._lock:
                self._plugged_in = isinstance(action, Replug)
                if not self._plugged_in:
                    self._drop_viewers()
        else:
            self.show(self._scene.frames(action))

    def show(self, frames: Iterable[Pixels]) -> None:
        """Streams these frames at the camera's rate, and returns after the last."""
        with self._lock:
            for frame in frames:
                due = time.monotonic() + 1 / FRAMES_PER_SECOND
                self._send(compressed(frame))
                time.sleep(max(0, due - time.monotonic()))

    def close(self) -> None:
        self._closed = True
        self._thread.join()
        with self._lock:
            self._drop_viewers()
        self._server.close()

    def _run(self) -> None:
        while not self._closed:
            with suppress(OSError):
                self._admit(self._server.accept()[0])
            with self._lock:
                self._idle.append(self._idle.pop(0))
                self._send(self._idle[0])

    def _admit(self, viewer: socket.socket) -> None:
        viewer.settimeout(5)
        viewer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            viewer.recv(4096)
            with self._lock:
                if self._plugged_in:
                    viewer.sendall(_RESPONSE)
                    self._viewers.append(viewer)
                    return
        viewer.close()

    def _send(self, jpeg: bytes) -> None:
        for viewer in list(self._viewers):
            try:
                viewer.sendall(_PART % (len(jpeg), jpeg))
            except OSError:
                self._viewers.remove(viewer)
                viewer.close()

    def _drop_viewers(self) -> None:
        while self._viewers:
            self._viewers.pop().close()
