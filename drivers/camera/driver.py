"""The `camera` device: reads the barcodes of the cards that are shown to it."""

import math
import time

from drivers.camera.arrays import Array
from drivers.camera.feed import MAX_STALE_SECONDS, Shot
from drivers.camera.reader import Reader
from drivers.camera.source import CameraDevice, check_port
from drivers.camera.stillness import StillnessFilter
from drivers.camera.tracking import Tracker
from drivers.device import Device, DeviceConfig, Post, SetupError
from drivers.readings import Notice, Stall

MIN_REGION = 32
BLIND_SECONDS = 0.5


def open_device(config: DeviceConfig, post: Post) -> Device:
    if config.region and (min(config.region[:2]) < 0 or min(config.region[2:]) < MIN_REGION):
        raise SetupError(
            f"region {list(config.region)} must be [x, y, width, height], "
            f"and at least {MIN_REGION} pixels each way"
        )
    check_port(config.port)
    return Camera(config, post, Reader(config.payloads, config.symbology, config.own_decoder))


class Camera(CameraDevice):
    usual_size = (1280, 720)

    def __init__(self, config: DeviceConfig, post: Post, reader: Reader) -> None:
        super().__init__(config, post)
        self._reader = StillnessFilter(reader)
        # It outlives a connection, so that a card that lay through an outage is not read again.
        self._tracker = Tracker(config.payloads, config.position)
        self._gap = (-math.inf, -math.inf)  # start and end of the latest gap between frames
        self._filmed_at = math.inf

    def _begin(self) -> None:
        self._filmed_at = math.inf

    def _catch_up(self, shots: list[Shot]) -> None:
        """Skips towards the newest frame, reading enough older ones that no card is missed.

        Idle frames are always read: they are cheap, and they separate two equal cards.
        """
        for shot in shots:
            # A card can pass unseen in a gap, so report the gap even if no card follows.
            if (gap := shot.seconds - self._filmed_at) > BLIND_SECONDS:
                self._post(Notice(f"no picture was taken for {gap:.1f} s"))
                self._gap = self._filmed_at, shot.seconds
            self._filmed_at = shot.seconds
        skipped = 0
        for shot in shots:
            if shot is shots[-1] or skipped >= self._tracker.frames_to_spare:
                skipped = 0
            elif not self._reader.is_idle(shot.frame):
                skipped += 1
                continue
            self._see(*shot)

    def _read(self, frame: Array, seconds: float) -> None:
        for reading in self._tracker.see(frame, self._reader.read(frame), seconds):
            began, ended = self._gap
            if seconds < ended + MAX_STALE_SECONDS:  # the frame may have waited in a buffer
                self._post(Stall(math.ceil((time.monotonic() - began) * 1000)))
            self._post(reading)

    def _finish(self) -> None:
        for reading in self._tracker.finish():
            self._post(reading)
