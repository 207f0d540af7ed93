"""Finds the patches of a frame that are filled with parallel stripes."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from drivers.camera.arrays import Array, quantile

CELL = 8  # pixels, at the scale being searched
MIN_STRIPINESS = 0.16
MAX_SEARCHED_PIXELS = 1_000_000


class Patch(NamedTuple):
    """A rectangle of the frame. Its length runs across the stripes, at `angle` radians."""

    x: float
    y: float
    angle: float
    length: float
    height: float
    scale: int  # the stripes stood out with the frame shrunk this many times
    stripiness: float


def is_blank(frame: Array) -> bool:
    """True if nothing in the frame stands out from its surroundings: the cheap first look."""
    shrink = 8 if min(frame.shape) >= 128 else 2
    height, width = frame.shape[0] // shrink, frame.shape[1] // shrink
    if min(height, width) < 4:
        return False
    small = frame
    while small.shape[0] >= 2 * height:
        even = small[: small.shape[0] // 2 * 2, : small.shape[1] // 2 * 2]
        small = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    steps = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    usual = cv2.mean(steps)[0]
    return usual < 12 and cv2.minMaxLoc(steps)[1] < 3 + 2.4 * usual


def patches(frame: Array) -> list[Patch]:
    """The stripiest patches at any scale, best first."""
    found: list[Patch] = []
    image, scale = frame, 1
    while min(image.shape) >= 3 * CELL and (scale <= 4 or image.size > 10_000):
        if image.size <= MAX_SEARCHED_PIXELS:
            found += _striped(image, scale)
        image, scale = cv2.pyrDown(image), 2 * scale
    found.sort(key=lambda patch: -patch.stripiness)
    return [patch for patch in found if patch.stripiness > 0.6 * found[0].stripiness]


def _striped(image: Array, scale: int) -> list[Patch]:
    cosine, sine = _stripe_field(image)
    strength = cv2.magnitude(cosine, sine)
    found: list[Patch] = []
    while len(found) < 2:
        _, peak, _, (column, row) = cv2.minMaxLoc(strength)
        if peak < MIN_STRIPINESS:
            break
        along_peak = (cosine * cosine[row, column] + sine * sine[row, column]) / peak
        _, labels = cv2.connectedComponents((along_peak > 0.55 * peak).astype(np.uint8))
        blob = labels == labels[row, column]
        rows, columns = np.nonzero(blob)
        angle = math.atan2(sine[blob].sum(), cosine[blob].sum()) / 2
        c, s, cell = math.cos(angle), math.sin(angle), CELL * scale / 2
        along, across = columns * c + rows * s, rows * c - columns * s
        x, y = (columns.mean() + 0.5) * cell, (rows.mean() + 0.5) * cell
        length, height = (np.ptp(along) + 1) * cell, (np.ptp(across) + 1) * cell
        found.append(Patch(float(x), float(y), angle, float(length), float(height), scale, peak))
        strength[cv2.dilate(blob.astype(np.uint8), np.ones((7, 7), np.uint8)) > 0] = 0
    return found


def _stripe_field(image: Array) -> tuple[Array, Array]:
    """Returns the structure tensor as a double-angle vector, of length near 1 on stripes.

    Gradients are normalised, so that faint bars outweigh a card's strong edge.
    """
    step = CELL // 2
    height, width = image.shape[0] // step, image.shape[1] // step
    slopes = cv2.spatialGradient(image[: height * step, : width * step])
    dx, dy = (slope[::2, ::2].astype(np.float32) for slope in slopes)
    power = dx * dx + dy * dy
    sample = power[::3, ::3]
    floor = max(3 * quantile(sample, 0.3), 0.02 * quantile(sample, 0.995), 100)
    weight = 1 / np.sqrt(power + np.float32(floor))
    dx *= weight
    dy *= weight

    def nearby(values: Array) -> Array:
        cells = cv2.resize(values, (width, height), interpolation=cv2.INTER_AREA)
        return cv2.blur(cells, (5, 5))

    # A lone edge slopes one way and stripes both ways, so the mean slope is taken out.
    mean_x, mean_y = nearby(dx), nearby(dy)
    cosine = nearby(dx * dx - dy * dy) - (mean_x * mean_x - mean_y * mean_y)
    sine = 2 * (nearby(dx * dy) - mean_x * mean_y)
    return cv2.blur(cosine, (3, 3)), cv2.blur(sine, (3, 3))
