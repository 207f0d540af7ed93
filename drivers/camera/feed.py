"""Takes a live camera's frames as fast as they come, so that none waits in OpenCV's buffer."""

import threading
import time
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from drivers.camera.arrays import Array
from drivers.camera.capture import CaptureError, Region, cropped

SILENT_SECONDS = 2.0
OPENING_SECONDS = 35.0  # Windows can take over 10 s, and a stream waits for a key frame
MAX_STALE_SECONDS = 1.0
MAX_WAITING_FRAMES = 120


class Shot(NamedTuple):
    frame: Array
    seconds: float


class Feed:
    """Reads one connection on its own thread, until the first error."""

    def __init__(self, frames: Generator[Array, None, None], region: Region | None) -> None:
        self._frames, self._region = frames, region
        self._waiting: list[Shot] = []
        self._trouble: str | None = None
        self._changed = threading.Condition()
        self._deadline = time.monotonic() + OPENING_SECONDS
        self._thread = threading.Thread(target=self._run, name="camera feed", daemon=True)
        self._thread.start()

    def take(self) -> list[Shot]:
        """Returns the frames since the last call, oldest first. Waits up to 0.1 s for one."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._trouble, timeout=0.1)
            shots, self._waiting = self._waiting, []
            if not shots and self._trouble:
                raise CaptureError(self._trouble)
            if not shots and time.monotonic() > self._deadline:
                raise CaptureError("the camera sends no pictures")
            return shots

    def close(self) -> None:
        self._end("closed")
        self._thread.join(timeout=0.5)  # a read can hang; the thread exits when it returns

    def _run(self) -> None:
        try:
            with closing(self._frames):
                self._pass_on(self._fresh())
        except Exception as error:  # any failure must be reported as a disconnect
            self._end(str(error) or type(error).__name__)

    def _fresh(self) -> Generator[Array, None, None]:
        """Yields live frames, after dropping those that were buffered before connecting."""
        next(self._frames)
        asked_at = opened_at = time.monotonic()
        for _ in self._frames:
            now = time.monotonic()
            if now - asked_at > 0.012 or now - opened_at > MAX_STALE_SECONDS:
                break
            asked_at = now
        yield from self._frames

    def _pass_on(self, frames: Generator[Array, None, None]) -> None:
        for frame in frames:
            shot = Shot(np.ascontiguousarray(cropped(frame, self._region)), time.monotonic())
            with self._changed:
                if self._trouble:
                    return
                if len(self._waiting) >= MAX_WAITING_FRAMES:
                    raise CaptureError("this PC cannot keep up with the camera: set a region")
                self._waiting.append(shot)
                self._deadline = shot.seconds + SILENT_SECONDS
                self._changed.notify()

    def _end(self, trouble: str) -> None:
        with self._changed:
            self._trouble = self._trouble or trouble
            self._changed.notify()
