"""A simulated camera over the felt: it films the dealer's true cards, for the real driver."""

import time

import cv2

from simulators.actions import Action, Replug, ShowCard, Unplug
from simulators.camera.optics import compressed
from simulators.felt.scene import Scene
from simulators.streaming import Stream

FRAMES_PER_SECOND = 15


class SimulatedFelt:
    def __init__(self, scene: Scene, port: int = 0) -> None:
        self.scene = scene
        self._last_place: tuple[object, int] | None = None
        self._overdrawn: str | None = None
        self._frame = scene.frame(time.monotonic())
        self._broadcasts: list[Stream] = []
        self._stream = Stream(port, FRAMES_PER_SECOND, self._film)
        self.lock = self._stream.lock  # around every change to the scene

    @property
    def port(self) -> str:
        return self._stream.url

    def perform(self, action: Action) -> None:
        """A card lands after a short delay, as it would after being scanned."""
        if isinstance(action, Unplug | Replug):
            self._stream.plug(isinstance(action, Replug))
        elif isinstance(action, ShowCard) and action.place == "extra":
            self._overdrawn = action.card
        elif isinstance(action, ShowCard) and action.place in ("player", "banker"):
            place = action.place, action.position
            opens_with_kept_card = place == ("banker", 1) and self._last_place != ("player", 1)
            with self.lock:
                if place == ("player", 1) or opens_with_kept_card:
                    self.scene.clear()
                if opens_with_kept_card and self._overdrawn:
                    self.scene.lay("player", self._overdrawn)
                self.scene.lay(action.place, action.card)
            self._last_place = place

    def sweep(self) -> None:
        """Clears the felt now, instead of at the next hand's first card."""
        with self.lock:
            self.scene.clear()

    def broadcast(self, width: int) -> str:
        """Starts a stream for players, on its own thread, and returns its URL."""
        size = width, width * self._frame.shape[0] // self._frame.shape[1]

        def shrunk() -> bytes:
            if not any(stream.is_watched for stream in self._broadcasts):
                return b""
            return compressed(cv2.resize(self._frame, size, interpolation=cv2.INTER_AREA))

        self._broadcasts.append(Stream(0, FRAMES_PER_SECOND, shrunk))
        return self._broadcasts[-1].url

    def close(self) -> None:
        for stream in (self._stream, *self._broadcasts):
            stream.close()

    def _film(self) -> bytes:
        self._frame = self.scene.frame(time.monotonic())
        return compressed(self._frame)
