"""Skips decoding while the view is unchanged and shows no barcode."""

import cv2

from drivers.camera.arrays import Array
from drivers.camera.locating import is_blank
from drivers.camera.reader import Reader, Sight

NOTICEABLE = 8  # grey levels, in any block of the picture
MAX_FRAMES_UNREAD = 15  # read anyway this often: refocusing barely changes the blocks


class StillnessFilter:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._without_barcode: Array | None = None
        self._unread = 0

    def is_idle(self, frame: Array) -> bool:
        """Whether reading this frame would cost next to nothing."""
        return is_blank(frame) or self._is_unchanged(frame)

    def read(self, frame: Array) -> Sight:
        if self._unread < MAX_FRAMES_UNREAD and self._is_unchanged(frame):
            self._unread += 1
            return Sight(blank=is_blank(frame))
        sight, self._unread = self._reader.read(frame), 0
        if sight.outline is None:
            self._without_barcode = _blocks(frame)
        elif self._is_unchanged(frame):
            self._without_barcode = None
        return sight

    def _is_unchanged(self, frame: Array) -> bool:
        if self._without_barcode is None:
            return False
        return int(cv2.absdiff(_blocks(frame), self._without_barcode).max()) < NOTICEABLE


def _blocks(frame: Array) -> Array:
    return cv2.resize(cv2.resize(frame, (320, 240)), (80, 60), interpolation=cv2.INTER_AREA)
