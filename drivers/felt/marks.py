"""Finds where a deck prints its index and its pips, and compares faces by one such mark."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from drivers.camera.arrays import Array
from drivers.felt.faces import HEIGHT, WIDTH, Face, Ink

NO_MARK = -1
SLACK = 2  # pixels by which a mark may be out of place


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


class Marks(NamedTuple):
    rank: Box
    suit: Box
    top_pips: Box
    all_pips: Box


def find_marks(faces: Mapping[str, Face]) -> Marks:
    """Aces, twos and threes have nothing in their corners but the index."""
    inks = [face.ink for card, face in faces.items() if card[0] in "A23"]
    mean = np.mean([end.dark for ink in inks for end in (ink, ink.turned())], axis=0)
    corner = mean[: HEIGHT // 2 - 4, : WIDTH // 3]
    corner[:3] = corner[:, :3] = 0  # the card's own edge
    corner = corner > np.median(corner) + 0.12 * corner.max()
    rows, columns = (np.flatnonzero(corner.sum(axis=axis) > 1) for axis in (1, 0))
    if len(rows) < 8 or len(columns) < 3:
        rows, columns = np.array([4, 24]), np.array([3, 10])
    left, right = max(int(columns[0]) - 1, 0), int(columns[-1]) + 2
    top, bottom = max(int(rows[0]) - 1, 0), int(rows[-1]) + 2
    split = top + round(0.58 * (bottom - top))
    return Marks(
        rank=Box(left, top, right, split),
        suit=Box(left, split, right, bottom),
        top_pips=Box(right, 6, WIDTH - right, HEIGHT // 3),
        all_pips=Box(right, 6, WIDTH - right, HEIGHT - 6),
    )


def likeness(ink: Ink, other: Ink, box: Box) -> Array:
    """The correlation of one mark, at each end of the card."""
    turned = cv2.flip(ink.dark, -1), cv2.flip(other.dark, -1)
    return np.array([_correlation(ink.dark, other.dark, box), _correlation(*turned, box)])


def _correlation(shape: Array, other: Array, box: Box) -> float:
    left, top, right, bottom = box
    mark = shape[top:bottom, left:right]
    around = other[max(top - SLACK, 0) : bottom + SLACK, max(left - SLACK, 0) : right + SLACK]
    if mark.max() < 0.08:
        return NO_MARK
    # Half-pixel steps matter, as the strokes of an index are about one pixel wide.
    mark, around = (cv2.resize(part, None, fx=2, fy=2) for part in (mark, around))
    return float(cv2.matchTemplate(around, mark, cv2.TM_CCOEFF_NORMED).max())
