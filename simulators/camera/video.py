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
    actions: Iterable[Action | float],
    path: str | Path,
    *,
    seed: int = 0,
    symbology: str = "code128",
) -> int:
    """A number in `actions` is a pause in seconds. Returns the number of frames written."""
    scene = Scene(seed, symbology)

    def frames() -> Iterable[Pixels]:
        yield from pause(LEAD_IN_SECONDS)
        for action in actions:
            yield from pause(action) if isinstance(action, int | float) else scene.frames(action)

    def pause(seconds: float) -> Iterable[Pixels]:
        return (scene.empty() for _ in range(round(seconds * FRAMES_PER_SECOND)))

    return write_video(frames(), Path(path))


def write_video(frames: Iterable[Pixels], path: Path) -> int:
    if path.suffix.lower() not in CODECS:
        raise OSError(f"{path}: a video's name must end in {' or '.join(CODECS)}")
    path.write_bytes(b"")  # OpenCV does not say why it cannot write
    codec = cv2.VideoWriter.fourcc(*CODECS[path.suffix.lower()])
    writer = cv2.VideoWriter(str(path.resolve()), codec, FRAMES_PER_SECOND, (WIDTH, HEIGHT))
    count = 0
    try:
        if not writer.isOpened():
            raise OSError(f"{path}: this OpenCV cannot write such a video")
        for frame in frames:
            writer.write(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))
            count += 1
    finally:
        writer.release()
    return count
