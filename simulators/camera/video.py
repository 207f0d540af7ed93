"""Films a dealer's actions to a video file."""

from collections.abc import Iterable
from pathlib import Path

import cv2

from simulators.actions import Action
from simulators.camera.artwork import Pixels
from simulators.camera.filming import FRAMES_PER_SECOND, Scene
from simulators.camera.optics import HEIGHT, WIDTH

CODECS = {".avi": "MJPG", ".mp4": "mp4v"}
LEAD_IN_SECONDS = 0.5


def film(
    actions: Iterable[Action | float], path: Path, *, seed: int = 0, symbology: str = "code128"
) -> int:
    """A number in `actions` is a pause in seconds. Returns the number of frames written."""
    if path.suffix.lower() not in CODECS:
        raise OSError(f"{path}: a video's name must end in {' or '.join(CODECS)}")
    path.write_bytes(b"")  # OpenCV does not say why it cannot write
    codec = cv2.VideoWriter.fourcc(*CODECS[path.suffix.lower()])
    writer = cv2.VideoWriter(str(path.resolve()), codec, FRAMES_PER_SECOND, (WIDTH, HEIGHT))
    scene, count = Scene(seed, symbology), 0
    try:
        if not writer.isOpened():
            raise OSError(f"{path}: this OpenCV cannot write such a video")
        for action in (LEAD_IN_SECONDS, *actions):
            for frame in _frames(scene, action):
                writer.write(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))
                count += 1
    finally:
        writer.release()
    return count


def _frames(scene: Scene, action: Action | float) -> Iterable[Pixels]:
    if isinstance(action, int | float):
        return (scene.empty() for _ in range(round(action * FRAMES_PER_SECOND)))
    return scene.frames(action)
