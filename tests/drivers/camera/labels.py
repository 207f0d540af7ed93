"""Labels printed in the ways that the standards allow, with none of the reader's own patterns."""

import cv2
import numpy as np
from barcode.charsets import code39, code128, itf

from drivers.camera.arrays import runs

FINE = 20  # pixels for each module, before the label is photographed
START_A, START_B, START_C, SHIFT, TO_C, TO_B, TO_A, FNC1 = 103, 104, 105, 98, 99, 100, 101, 102


def widths_of(bits):
    """The bars and the spaces between them, in modules."""
    return np.diff(runs(np.array([bit == "1" for bit in bits])).ravel()).tolist()


def in_code39(text, ratio=3, gap=1):
    characters = [code39.EDGE, *(code39.MAP[character][1] for character in text), code39.EDGE]
    widths = [[*(ratio if w > 1 else 1 for w in widths_of(bits)), gap] for bits in characters]
    return np.concatenate(widths)[:-1]


def in_itf(digits, ratio=3):
    elements = "NNNN"
    for bars, spaces in zip(digits[::2], digits[1::2], strict=True):
        woven = zip(itf.CODES[int(bars)], itf.CODES[int(spaces)], strict=True)
        elements += "".join(bar + space for bar, space in woven)
    return [ratio if element == "W" else 1 for element in elements + "WNN"]


def in_code128(*symbols):
    """Each symbol is a value, or a character of sets A and B."""
    values = [ord(symbol) - 32 if isinstance(symbol, str) else symbol for symbol in symbols]
    check = sum(max(place, 1) * value for place, value in enumerate(values)) % 103
    return widths_of("".join(code128.CODES[v] for v in [*values, check]) + code128.STOP + "11")


def label(widths, *, quiet=12, bearers="", inverted=False, mirrored=False, **shot):
    """A label on a dark table. `bearers` is "" for none, "bars" or "box"."""
    edges = np.round(np.cumsum([0, *widths]) * FINE).astype(int)
    bars = np.repeat(np.arange(len(widths)) % 2 == 0, np.diff(edges))
    ink = np.tile(np.pad(bars, round(quiet * FINE)), (24 * FINE, 1))
    if bearers:
        ink = np.pad(
            ink, [(3 * FINE,) * 2, (3 * FINE * (bearers == "box"),) * 2], constant_values=1
        )
    ink = np.pad(ink, [(4 * FINE,) * 2, (4 * FINE * (bearers == "box"),) * 2])
    paper = np.where(ink != inverted, 30, 215).astype(np.uint8)
    return shoot(paper[:, ::-1] if mirrored else paper, **shot)


def shoot(paper, module_px=2.6, angle=2, blur=0.7, seed=0):
    scale = module_px / FINE
    small = cv2.resize(paper, None, fx=2 * scale, fy=2 * scale, interpolation=cv2.INTER_AREA)
    middle = np.array(small.shape[::-1]) / 2
    pose = cv2.getRotationMatrix2D(middle, angle, 0.5)
    pose[:, 2] += (320, 240) - middle
    frame = cv2.GaussianBlur(cv2.warpAffine(small, pose, (640, 480), borderValue=60), (0, 0), blur)
    noise = np.random.default_rng(seed).normal(0, 2, frame.shape)
    return np.clip(frame + noise, 0, 255).astype(np.uint8)
