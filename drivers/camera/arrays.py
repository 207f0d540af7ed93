"""The array type, and the few operations on arrays that the reader's steps share."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def smoothed(values: Array, across: float, down: float = 0) -> Array:
    """A Gaussian blur with these sigmas along the last axis and the one before it."""
    size = 2 * round(2.5 * across) + 1, 2 * round(2.5 * down) + 1
    rows = np.atleast_2d(values)
    blurred = cv2.GaussianBlur(rows, size, across, sigmaY=down, borderType=cv2.BORDER_REPLICATE)
    return blurred.reshape(values.shape)


def sampled(image: Array, x: Array, y: Array) -> Array:
    """Samples the image at the points (x, y), replicating its border."""
    grid = np.empty((2, *np.broadcast(x, y).shape), np.float32)
    grid[0], grid[1] = x, y
    return cv2.remap(image, grid[0], grid[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def quantile(values: Array, share: float) -> float:
    """Many times quicker than numpy's on small arrays, as it does not interpolate."""
    rank = round(share * (values.size - 1))
    return float(np.partition(values, rank, axis=None)[rank])


def runs(mask: Array) -> Array:
    """Returns a (start, stop) row for each run of True."""
    padded = np.concatenate(([False], mask, [False]))
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)
