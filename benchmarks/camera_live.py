"""Whether slow frames cost the driver a card, on a live stream at 30 frames a second.

    python -m benchmarks.camera_live --cards 200

Each card has a hard fault and is in view for six frames. The baseline reads every frame at leisure.
"""

import argparse
import sys
import threading
import time

import numpy as np

from drivers.camera.driver import Camera
from drivers.camera.reader import Reader
from drivers.camera.tracking import Tracker
from drivers.device import DeviceConfig
from drivers.readings import Connected
from simulators.camera.device import serve
from simulators.camera.filming import FRAMES_PER_SECOND
from simulators.camera.frames import PRINTED, render
from simulators.camera.optics import sensed

IN_VIEW, BETWEEN = 6, 9
STALL_EVERY = 40  # frames


class StallingReader(Reader):
    def __init__(self, stall_seconds):
        super().__init__(PRINTED)
        self.stall_seconds, self.frames = stall_seconds, 0

    def read(self, frame):
        self.frames += 1
        if self.frames % STALL_EVERY == 0:
            time.sleep(self.stall_seconds)
        return super().read(frame)


def footage(cards, felt):
    rng = np.random.default_rng(0)
    for card in cards:
        for still in [card] * IN_VIEW + [felt] * BETWEEN:
            yield sensed(still.astype(np.float32), rng, 1)


def at_leisure(frames):
    reader, tracker = Reader(PRINTED), Tracker(PRINTED)
    for number, frame in enumerate(frames):
        yield from tracker.see(frame, reader.read(frame), number / FRAMES_PER_SECOND)


def live(frames, stall_seconds):
    readings, connected = [], threading.Event()

    def post(reading):
        connected.set() if isinstance(reading, Connected) else readings.append(reading)

    simulated = serve()
    config = DeviceConfig("camera", simulated.port, payloads=PRINTED)
    camera = Camera(config, post, StallingReader(stall_seconds))
    camera.start()
    connected.wait(30)
    simulated.show(frames)
    time.sleep(3)
    camera.stop()
    simulated.close()
    return readings


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cards", type=int, default=200)
    parser.add_argument("--stall-ms", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1001)
    options = parser.parse_args()
    cards = [render("card", "hard", options.seed, n) for n in range(options.cards)]
    stills, felt = [card.image for card in cards], render("felt", "realistic", 0, 0).image

    runs = {
        "every frame, at leisure": list(at_leisure(footage(stills, felt))),
        f"live, stalled {options.stall_ms} ms in every {STALL_EVERY} frames": live(
            footage(stills, felt), options.stall_ms / 1000
        ),
    }
    print("| | cards | readings | right | failed reads |\n|---|---|---|---|---|")
    for title, readings in runs.items():
        codes = [getattr(reading, "payload", None) for reading in readings]
        right = sum(code == card.expected for code, card in zip(codes, cards, strict=False))
        print(f"| {title} | {len(cards)} | {len(codes)} | {right} | {codes.count(None)} |")
    sys.exit(0 if right + codes.count(None) == len(codes) == len(cards) else 1)


if __name__ == "__main__":
    main()
