"""A simulated network camera: an MJPEG stream on loopback, which the real driver watches."""

import time
from collections.abc import Iterable
from itertools import cycle

from simulators.actions import Action, Replug, Unplug
from simulators.camera.artwork import Pixels
from simulators.camera.filming import FRAMES_PER_SECOND, Scene
from simulators.camera.optics import compressed
from simulators.streaming import Stream

IDLE_FRAMES_PER_SECOND = 10  # nothing moves, and a demo has better uses for the CPU


def serve(port: int = 0, symbology: str = "code128", seed: int = 0) -> "SimulatedCamera":
    return SimulatedCamera(port, Scene(seed, symbology))


class SimulatedCamera:
    def __init__(self, port: int, scene: Scene) -> None:
        self._scene = scene
        idle = cycle([compressed(scene.empty()) for _ in range(3)])
        self._stream = Stream(port, IDLE_FRAMES_PER_SECOND, lambda: next(idle))

    @property
    def port(self) -> str:
        return self._stream.url

    def perform(self, action: Action) -> None:
        if isinstance(action, Unplug | Replug):
            self._stream.plug(isinstance(action, Replug))
        else:
            self.show(self._scene.frames(action))

    def show(self, frames: Iterable[Pixels]) -> None:
        """Streams these frames at the camera's rate, and returns after the last."""
        with self._stream.lock:  # no idle frame may come in the middle of a card's pass
            for frame in frames:
                due = time.monotonic() + 1 / FRAMES_PER_SECOND
                self._stream.send(compressed(frame))
                time.sleep(max(0, due - time.monotonic()))

    def close(self) -> None:
        self._stream.close()
