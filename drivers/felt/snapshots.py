"""Colour pictures for setting the felt camera up: from a file, or from the camera itself."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from drivers.camera.arrays import Array
from drivers.camera.capture import CaptureError, is_live, live_frames, recorded_frames
from drivers.camera.feed import Feed
from drivers.camera.image_files import load_picture
from drivers.device import DeviceConfig
from drivers.felt.driver import USUAL_SIZE


def load_colour_picture(path: Path) -> Array:
    return load_picture(path, _as_opencv_has_it)


def frames_of(config: DeviceConfig) -> Generator[Array, None, None]:
    """Ends only with a CaptureError."""
    if not is_live(config.port):
        yield from (frame for _, frame in recorded_frames(Path(config.port), in_colour=True))
        raise CaptureError("the video has ended")
    frames = live_frames(config.port, config.size or USUAL_SIZE, in_colour=True)
    with closing(Feed(frames, None)) as feed:
        while True:
            yield from (shot.frame for shot in feed.take()[-1:])


def _as_opencv_has_it(image: Image.Image) -> Array:
    return np.ascontiguousarray(np.asarray(image.convert("RGB"))[..., ::-1])
