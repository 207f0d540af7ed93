"""Base of both camera drivers: a live camera reconnects for ever, and a video plays once."""

import threading
import time
from abc import ABC, abstractmethod
from contextlib import closing
from pathlib import Path

from drivers.camera.arrays import Array
from drivers.camera.capture import (
    CaptureError,
    cropped,
    is_live,
    live_frames,
    recorded_frames,
    recorded_length,
    without_secrets,
)
from drivers.camera.feed import Feed, Shot
from drivers.device import DeviceConfig, Post, SetupError
from drivers.readings import Connected, Disconnected

RETRY_SECONDS = 0.5
CATCH_UP_SECONDS = 0.1  # a video that has fallen further behind is not hurried


def check_port(port: str) -> None:
    if not port:
        raise SetupError("a camera needs a port: its index (0 is the first), a URL or a video file")
    if not is_live(port):
        try:
            recorded_length(Path(port))
        except CaptureError as error:
            raise SetupError(
                f"{port}: {error}. A camera's port is an index, a URL or a video file."
            ) from None


class CameraDevice(ABC):
    in_colour = False
    usual_size: tuple[int, int] | None = None  # to ask of a USB camera

    def __init__(self, config: DeviceConfig, post: Post) -> None:
        self._config, self._post = config, post
        self._connected: bool | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=config.driver, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(timeout=2)

    def signal(self, accepted: bool) -> None:  # noqa: B027
        """A camera has no beeper."""

    @abstractmethod
    def _begin(self) -> None:
        """Runs before each connection. An exception is reported as a disconnect."""

    @abstractmethod
    def _catch_up(self, shots: list[Shot]) -> None:
        """Calls `_see` with as many of a live camera's waiting frames as it needs."""

    @abstractmethod
    def _read(self, frame: Array, seconds: float) -> None: ...

    def _finish(self) -> None:  # noqa: B027
        """Runs when the connection is lost."""

    def _run(self) -> None:
        live = is_live(self._config.port)
        while not self._stopping.is_set():
            try:
                self._begin()
                (self._watch if live else self._play)()
            except Exception as error:  # any failure must be reported as a disconnect
                self._lose(str(error) or type(error).__name__)
            if not live:
                return  # played again, a video would deal its cards twice
            self._stopping.wait(RETRY_SECONDS)

    def _watch(self) -> None:
        config = self._config
        # A region was measured in the camera's own picture, which another size would shift.
        size = config.size or (None if config.region else self.usual_size)
        with closing(Feed(live_frames(config.port, size, self.in_colour), config.region)) as feed:
            while not self._stopping.is_set():
                self._catch_up(feed.take())

    def _play(self) -> None:
        """Every frame, never faster than it was filmed: the table's timers run on real time."""
        started_at = time.monotonic()
        for seconds, frame in recorded_frames(Path(self._config.port), self.in_colour):
            started_at = max(started_at, time.monotonic() - seconds - CATCH_UP_SECONDS)
            if self._stopping.wait(max(0, started_at + seconds - time.monotonic())):
                return
            self._see(cropped(frame, self._config.region), seconds)
        raise CaptureError("the video has ended")

    def _see(self, frame: Array, seconds: float) -> None:
        if self._stopping.is_set():
            return
        if not self._connected:
            self._connected = True
            self._post(Connected())
        self._read(frame, seconds)

    def _lose(self, reason: str) -> None:
        if self._connected is not False and not self._stopping.is_set():
            self._connected = False
            self._finish()
            self._post(Disconnected(f"{without_secrets(self._config.port)}: {reason}"))
