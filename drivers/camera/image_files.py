"""Picture files: loading one as a grey frame, and drawing on it what the reader saw."""

import warnings
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from drivers.camera.arrays import Array
from drivers.camera.capture import MAX_PIXELS, CaptureError, Region
from drivers.camera.reader import Sight

FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "GIF", "PPM")
MAX_BYTES = 200_000_000
MAX_SIDE = 30_000  # OpenCV samples with 16-bit coordinates
_GREEN, _RED, _BLUE, _WHITE = (60, 200, 60), (40, 40, 230), (240, 160, 40), (255, 255, 255)


def load_picture(path: Path, convert: Callable[[Image.Image], Array] | None = None) -> Array:
    """Loads it in grey, unless `convert` is given."""
    too_big = f"it has more than {MAX_PIXELS:,} pixels, or {MAX_SIDE:,} on a side: scale it down"
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CaptureError(f"it is larger than {MAX_BYTES // 10**6} MB: scale it down")
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS or max(image.size) > MAX_SIDE:
                raise CaptureError(too_big)
            return (convert or _grey)(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise CaptureError(too_big) from None
    except UnidentifiedImageError:
        raise CaptureError(f"it is damaged, or not a picture ({', '.join(FORMATS)})") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # Pillow raises them all
        raise CaptureError(getattr(error, "strerror", None) or f"it is damaged: {error}") from None


def _grey(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):  # an industrial camera's 10 to 16 bits
        deep = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        return np.asarray(deep * (255 / max(float(deep.max()), 1e-6)), np.uint8)
    if image.has_transparency_data:  # a label with a transparent background
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.array(image.convert("L"))


def outlined(frame: Array, region: Region | None, sight: Sight, caption: str) -> bytes:
    """A JPEG with the barcode in green if it was read, or else red, and the region in blue."""
    picture = cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR)
    size = max(1, round(max(frame.shape) / 640))
    if region:
        cv2.rectangle(picture, region, _BLUE, size)
    if sight.outline is not None:
        corners = (sight.outline + (region[:2] if region else (0, 0))).round().astype(np.int32)
        cv2.polylines(picture, [corners], True, _GREEN if sight.payload else _RED, 2 * size)
        x, y, width, height = cv2.boundingRect(corners.clip(0))
        caption += f"   {max(width, height)} px long"
        caption += f"   focus {_focus(frame[y : y + height, x : x + width])}"
    picture = cv2.copyMakeBorder(picture, 0, 26 * size, 0, 0, cv2.BORDER_CONSTANT)
    corner = 6 * size, len(picture) - 8 * size
    cv2.putText(picture, caption, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5 * size, _WHITE, size)
    return cv2.imencode(".jpg", picture)[1].tobytes()


def _focus(bars: Array) -> int:
    """The steepest edges, as a percentage of the way from ink to paper in one pixel."""
    if min(bars.shape) < 3:
        return 0
    down, across = np.gradient(bars.astype(np.float32))
    ink, paper = np.percentile(bars, [2, 98])
    return round(100 * float(np.percentile(np.hypot(down, across), 97) / max(paper - ink, 1)))
