"""Turns a striped patch into an upright strip, and the strip into profiles across its bars."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from drivers.camera.arrays import Array, runs, sampled, smoothed
from drivers.camera.locating import Patch
from drivers.camera.profiles import Profile, profiles_in

ROWS = 16
MAX_COLUMNS = 1600
# The rows that a finger, glare or scratches may have left clear.
BANDS = ((1, 6), (10, 15), (0, 3), (13, 16))


@dataclass(frozen=True)
class Strip:
    """`ROWS` rows from the top of the bars to their bottom, with plenty of room at each end."""

    grey: Array
    x: Array  # where in the frame each sample lies
    y: Array
    height: float  # of the bars, in columns
    middle: tuple[int, int]  # columns that are surely among the bars
    beyond: Array  # one row from above the bars, and one from below
    patch: Patch

    def profiles(self) -> Iterator[Profile]:
        """Yields the profiles of all rows averaged, then of each subset of rows that differs."""
        whole = self.grey[1:-1].mean(axis=0)
        found = profiles_in(whole, self.height, self.middle)
        yield from found
        ranked = np.sort(self.grey, axis=0)  # a scratch or a glare changes a bar in only some rows
        choices = [ranked[4:10], ranked[1:5], *(self.grey[top:bottom] for top, bottom in BANDS)]
        greys = np.array([whole, *(rows.mean(axis=0) for rows in choices)])
        bars = smoothed(greys[:, found[-1].left : found[-1].right] if found else greys, 1)
        bars -= bars.mean(axis=1, keepdims=True)
        noticeable = 0.12 * np.ptp(bars[0])
        for number in range(1, len(greys)):
            if abs(bars[:number] - bars[number]).max(axis=1).min() > noticeable:
                yield from profiles_in(greys[number], self.height, self.middle)

    def outline(self, profile: Profile) -> Array:
        """The bars' four corners in the frame."""
        left, right = profile.left, profile.right - 1
        corners = [0, 0, -1, -1], [left, right, right, left]
        return np.stack([self.x[corners], self.y[corners]], axis=1)


def straighten(frame: Array, patch: Patch) -> Strip | None:
    reach = max(1.1 * patch.length, 0.5 * patch.length + 1.6 * patch.height) + 24 * patch.scale
    step = max(0.75 if patch.scale == 1 else patch.scale / 2, 2 * reach / MAX_COLUMNS)
    half_height = min(0.75 * patch.height + 14 * patch.scale, 100 * step)
    c, s = math.cos(patch.angle), math.sin(patch.angle)
    left, top = patch.x - reach * c + half_height * s, patch.y - reach * s - half_height * c
    to_frame = np.array([[c * step, -s * step, left], [s * step, c * step, top]])
    size = round(2 * reach / step), round(2 * half_height / step)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    turned = cv2.warpAffine(frame, to_frame, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    turned = turned.astype(np.float32)

    centre, half = size[0] // 2, max(6, round(0.5 * patch.length / step))
    middle = slice(max(0, centre - half), centre + half)
    rise, top, bottom = _top_and_bottom(turned[:, middle])
    height = bottom - top
    if height < 6:
        return None
    columns = np.arange(size[0], dtype=np.float32)
    offsets = ((np.arange(ROWS, dtype=np.float32) + 0.5) / ROWS - 0.5)[:, None] * height
    rows = (top + bottom) / 2 + rise * (columns - centre) + offsets
    turned = smoothed(turned, 0, 0.45 * height / ROWS)
    lean = _lean(sampled(turned, columns, rows), middle)
    leaning = columns + lean * offsets / height
    rows = rows + rise * (leaning - columns)
    u, v = leaning * step - reach, rows * step - half_height
    x, y = patch.x + u * c - v * s, patch.y + u * s + v * c
    grey, core = sampled(turned, leaning, rows), (centre - half // 2, centre + half // 2)
    beyond = sampled(turned, leaning[[0, -1]], rows[[0, -1]] + [[-0.2 * height], [0.2 * height]])
    return Strip(grey, x, y, height, core, beyond, patch)


def _top_and_bottom(bars: Array) -> tuple[float, float, float]:
    """The slope of the barcode's axis, and the rows where its bars begin and end."""
    height, width = bars.shape
    ripple = smoothed(bars, 0.8, 1.5)
    ripple -= smoothed(ripple, max(3, width / 20))
    # Bars look the same a few rows further down, and noise does not.
    lasting = np.zeros_like(ripple)
    lasting[2:-2] = ripple[4:] * ripple[:-4]
    blocks = 8
    shade, lasting = (
        cv2.resize(plane, (blocks, height), interpolation=cv2.INTER_AREA)
        for plane in (smoothed(bars, 0, 1), lasting)
    )
    # Seen at a slant, the ends of the bars line up along a slope: the sharpest one.
    slopes = np.linspace(-0.6, 0.6, 31, dtype=np.float32)
    block_x = ((np.arange(blocks) + 0.5) / blocks - 0.5) * width
    rows = np.arange(height)[:, None] + slopes[:, None, None] * block_x
    steps = np.gradient(shade, axis=0)
    sheared = sampled(steps, np.arange(blocks), rows.reshape(-1, blocks)).reshape(rows.shape)
    sharpness = (sheared.sum(axis=2) ** 2).sum(axis=1) * (1 - 0.5 * abs(slopes))
    best = int(sharpness.argmax())

    energy = smoothed(sampled(lasting, np.arange(blocks), rows[best]).mean(axis=1), 1.5)
    near = slice(height // 2 - height // 8, height // 2 + height // 8 + 1)
    peak = near.start + int(energy[near].argmax())
    for top, bottom in runs(energy > 0.3 * energy[peak]):
        if top <= peak < bottom:
            return float(slopes[best]), top - 0.5, bottom - 0.5
    return 0, 0, 0


def _lean(strip: Array, middle: slice) -> Array:
    """For each column, how far its bar moves from top to bottom. Perspective fans bars out."""
    bars = smoothed(strip[:, middle].reshape(ROWS // 2, 2, -1).mean(axis=1), 0.7)
    width, blocks = bars.shape[1], 6
    bars -= smoothed(bars, max(3, width / 25))
    leans = np.linspace(-1, 1, 21, dtype=np.float32) * max(4, width / 14)
    rows = np.arange(len(bars), dtype=np.float32)
    x = np.arange(width) + leans[:, None, None] * ((rows[:, None] + 0.5) / len(rows) - 0.5)
    stacked = sampled(bars, x.reshape(-1, width), np.tile(rows, len(leans))[:, None])
    power = stacked.reshape(x.shape).sum(axis=1) ** 2
    power = cv2.resize(power, (blocks, len(leans)), interpolation=cv2.INTER_AREA)
    # Of all leans that change evenly from the first column to the last, take the sharpest.
    first, last = np.divmod(np.arange(len(leans) ** 2), len(leans))
    lines = first[:, None] + (last - first)[:, None] * (np.arange(blocks) + 0.5) / blocks
    sharpness = sampled(power, np.arange(blocks), lines).sum(axis=1)
    best = int((sharpness * (1 - 0.002 * abs(last - first))).argmax())
    share = (np.arange(strip.shape[1], dtype=np.float32) - middle.start) / width
    return np.asarray(leans[first[best]] + (leans[last[best]] - leans[first[best]]) * share)
