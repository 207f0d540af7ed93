"""A line of brightness across a barcode, and where on it the bars begin and end."""

from typing import NamedTuple

import cv2
import numpy as np

from drivers.camera.arrays import Array, quantile, runs, sampled, smoothed

MIN_BARS = 3


class Profile(NamedTuple):
    """Brightness across the bars, which run from about `left` to about `right`."""

    grey: Array
    left: int
    right: int
    bars: int

    @property
    def width(self) -> int:
        return self.right - self.left


def profiles_along(frame: Array, outline: Array) -> list[Profile]:
    """Returns the profile along a library's outline, with contrast lost to glare restored."""
    sides = outline[[1, 3]] - outline[0]
    axis = max(sides, key=lambda side: float(side @ side))
    width = max(2, round(float(np.hypot(*axis))))
    room = width // 3
    along = (np.arange(-room, width + room) + 0.5) / width - 0.5
    across = np.array([[-0.7], [0], [0.7]]) / width
    x, y = outline.mean(axis=0)
    x, y = x + along * axis[0] - across * axis[1], y + along * axis[1] + across * axis[0]
    depth = _dips(sampled(frame, x, y).mean(axis=0, dtype=np.float32), width / 6)
    nearby = cv2.dilate(depth[None], np.ones((1, 2 * (width // 20) + 1), np.uint8))[0]
    depth /= np.maximum(smoothed(nearby, width / 60), 0.1 * depth.max() + 1e-3)
    return profiles_in(-100 * depth, 0.4 * width, (room, room + width))[:1]


def profiles_in(grey: Array, height: float, middle: tuple[int, int]) -> list[Profile]:
    """Finds the bars: closely spaced dark runs, outwards from `middle`."""
    soft = smoothed(grey, max(0.7, height / 45))
    # Only dips count. The felt beyond the card is a step down, and so is the side of a glare.
    depth = _dips(soft, 2 * max(height, middle[1] - middle[0]))
    ink = quantile(depth[slice(*middle)], 0.9)
    depth[soft + depth < quantile(soft[slice(*middle)], 0.5) - 0.25 * ink] = 0  # dips in the felt
    bars = runs(_dips(soft, 0.3 * height) > 0.15 * ink)[:, 0]
    found: list[Profile] = []
    # First the plain bars; then also those that blur has paled or glare has cut off.
    for darkness, widest_space in ((0.35, 0.4), (0.18, 0.9)):
        dark = runs(depth > darkness * ink)
        if not len(dark):
            continue
        gaps = dark[1:, 0] - dark[:-1, 1]
        limit = max(widest_space * height, 3.5 * quantile(gaps, 0.4) if len(gaps) > 4 else 0)
        groups = np.split(dark, np.flatnonzero(gaps > limit) + 1)
        group = max(groups, key=lambda run: min(run[-1, 1], middle[1]) - max(run[0, 0], middle[0]))
        left, right = int(group[0, 0]), int(group[-1, 1])
        count = int(((left - 2 <= bars) & (bars < right)).sum())
        new = not found or right - left > 1.05 * found[0].width
        if new and count >= MIN_BARS and right - left > 0.4 * height:
            found.append(Profile(grey, left, right, count))
    return found


def _dips(grey: Array, widest: float) -> Array:
    reach = round(widest / 2) + 1
    row = cv2.copyMakeBorder(grey[None], 0, 0, reach, reach, cv2.BORDER_REPLICATE)
    depth = cv2.morphologyEx(row, cv2.MORPH_BLACKHAT, np.ones((1, 2 * reach - 1), np.uint8))
    return np.asarray(depth[0, reach:-reach])
