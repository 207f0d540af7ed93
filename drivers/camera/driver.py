"""The `camera` device: watches a live camera for ever, or plays a video file once."""

import math
import threading
import time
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
from drivers.camera.feed import MAX_STALE_SECONDS, Feed, Shot
from drivers.camera.reader import Reader
from drivers.camera.stillness import StillnessFilter
from drivers.camera.tracking import Tracker
from drivers.device import Device, DeviceConfig, Post, SetupError
from drivers.readings import Connected, Disconnected, Notice, Stall

RETRY_SECONDS = 0.5
MIN_REGION = 32
BLIND_SECONDS = 0.5
CATCH_UP_SECONDS = 0.1  # a video that has fallen further behind is not hurried


def open_device(config: DeviceConfig, post: Post) -> Device:
    if not config.port:
        raise SetupError("a camera needs a port: its index (0 is the first), a URL or a video file")
    if config.region and (min(config.region[:2]) < 0 or min(config.region[2:]) < MIN_REGION):
        raise SetupError(
            f"region {list(config.region)} must be [x, y, width, height], "
            f"and at least {MIN_REGION} pixels each way"
        )
    if not is_live(config.port):
        try:
            recorded_length(Path(config.port))
        except CaptureError as error:
            raise SetupError(
                f"{config.port}: {error}. A camera's port is an index, a URL or a video file."
            ) from None
    return Camera(config, post, Reader(config.payloads, config.symbology, config.own_decoder))


class Camera:
    def __init__(self, config: DeviceConfig, post: Post, reader: Reader) -> None:
        self._config, self._post, self._reader = config, post, StillnessFilter(reader)
        # It outlives a connection, so that a card that lay through an outage is not read again.
        self._tracker = Tracker(config.payloads, config.position)
        self._gap = (-math.inf, -math.inf)  # the latest spell in which no picture was taken
        self._connected: bool | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(timeout=2)

    def signal(self, accepted: bool) -> None:
        """A camera has no beeper."""

    def _run(self) -> None:
        live = is_live(self._config.port)
        while not self._stopping.is_set():
            try:
                (self._watch if live else self._play)()
            except Exception as error:  # whatever it is, the table must hear that it is blind
                self._lose(str(error) or type(error).__name__)
            if not live:
                return  # played again, a video would deal its cards twice
            self._stopping.wait(RETRY_SECONDS)

    def _watch(self) -> None:
        with closing(Feed(live_frames(self._config.port), self._config.region)) as feed:
            filmed_at = math.inf
            while not self._stopping.is_set():
                shots = feed.take()
                for shot in shots:
                    # A card can pass unseen in a gap, so the table hears of it with no card too.
                    if (gap := shot.seconds - filmed_at) > BLIND_SECONDS:
                        self._post(Notice(f"no picture was taken for {gap:.1f} s"))
                        self._gap = filmed_at, shot.seconds
                    filmed_at = shot.seconds
                self._catch_up(shots)

    def _catch_up(self, shots: list[Shot]) -> None:
        """Goes to the newest frame, by way of enough older ones that no card can hide in them.

        More than one waits only after a slow frame. Empty ones cost nothing, and part two twins.
        """
        skipped = 0
        for shot in shots:
            if shot is shots[-1] or skipped >= self._tracker.frames_to_spare:
                skipped = 0
            elif not self._reader.is_idle(shot.frame):
                skipped += 1
                continue
            self._see(*shot)

    def _play(self) -> None:
        """Every frame, never faster than it was filmed: the table's timers run on real time."""
        started_at = time.monotonic()
        for seconds, frame in recorded_frames(Path(self._config.port)):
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
        for reading in self._tracker.see(frame, self._reader.read(frame), seconds):
            began, ended = self._gap
            if seconds < ended + MAX_STALE_SECONDS:  # the frame may have waited in a buffer
                self._post(Stall(math.ceil((time.monotonic() - began) * 1000)))
            self._post(reading)

    def _lose(self, reason: str) -> None:
        if self._connected is not False and not self._stopping.is_set():
            self._connected = False
            for reading in self._tracker.finish():
                self._post(reading)
            self._post(Disconnected(f"{without_secrets(self._config.port)}: {reason}"))
