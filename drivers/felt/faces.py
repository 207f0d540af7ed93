"""A card's face, flattened and freed from the light that it lay in, and how alike two are."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from drivers.camera.arrays import Array, smoothed
from drivers.felt.outlines import side_lengths

WIDTH, HEIGHT = 64, 96
MAX_SHIFT = 7  # pixels by which alignment may move a corner
_CORNERS = np.array([(0, 0), (WIDTH, 0), (WIDTH, HEIGHT), (0, HEIGHT)], np.float32)
_FROM_CENTRE = np.array([[1, 0, -WIDTH / 2], [0, 1, -HEIGHT / 2], [0, 0, 1]], np.float32)

# The felt shows at the border and the rounded corners.
_INSIDE = np.zeros((HEIGHT, WIDTH), np.float32)
_INSIDE[2:-2, 2:-2] = 1
for _rows in (slice(0, 4), slice(-4, None)):
    _INSIDE[_rows, :4] = _INSIDE[_rows, -4:] = 0


class Ink(NamedTuple):
    shape: Array  # 0 on paper to about 1 on ink of any colour, even under glare
    black: Array  # the part of that which is not red

    def turned(self) -> "Ink":
        return Ink(cv2.flip(self.shape, -1), cv2.flip(self.black, -1))

    def vector(self) -> Array:
        both = np.concatenate([self.shape.ravel(), 0.6 * self.black.ravel()])
        both -= both.mean()
        return np.asarray(both / max(float(np.sqrt(both @ both)), 1e-6))

    def rough_vector(self) -> Array:
        """For comparing faces that are not aligned."""
        return Ink(*(cv2.pyrDown(cv2.pyrDown(layer)) for layer in self)).vector()


def flatten(picture: Array, outline: Array) -> Array:
    """The card as if from straight above, in colour."""
    detail = int(np.clip(np.ceil(side_lengths(outline)[0] / WIDTH), 1, 4))
    warp = cv2.getPerspectiveTransform(outline, _CORNERS * detail - np.float32(0.5))
    size = WIDTH * detail, HEIGHT * detail
    large = cv2.warpPerspective(picture, warp, size, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(large, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def quarter_turned(flat: Array) -> Array:
    return cv2.resize(cv2.rotate(flat, cv2.ROTATE_90_CLOCKWISE), (WIDTH, HEIGHT))


def ink_of(flat: Array) -> Ink:
    green, red = (_darkness(flat[..., colour].astype(np.float32)) for colour in (1, 2))
    strength = np.maximum(green - 0.12, 0)
    # Glare pales the ink, so each mark is measured against its own darkest part.
    peak = smoothed(cv2.dilate(strength, np.ones((9, 9), np.uint8)), 2, 2)
    shape = strength / np.maximum(peak, 0.2)
    blackness = np.clip((red / np.maximum(green, 0.05) - 0.4) / 0.3, 0, 1)
    return Ink(shape, shape * blackness)


def _darkness(colour: Array) -> Array:
    small = cv2.resize(colour, (WIDTH // 4, HEIGHT // 4), interpolation=cv2.INTER_AREA)
    closed = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    paper = cv2.resize(smoothed(closed, 1, 1), (WIDTH, HEIGHT))
    return smoothed(np.clip(1 - colour / np.maximum(paper, 1), 0, 1) * _INSIDE, 0.7, 0.7)


class Face:
    """A learned face, with which others are aligned: no two decks are cut quite alike."""

    def __init__(self, flat: Array) -> None:
        self.flat = flat
        self.ink = ink_of(flat)
        self._vector = self.ink.vector()

    def compare(self, ink: Ink) -> tuple[float, Ink]:
        """The correlation after alignment, and the aligned ink."""
        target, solver = self._alignment
        soft, warp = cv2.pyrDown(ink.shape), np.eye(3, dtype=np.float32)
        for _ in range(10):
            step = solver @ (_warped(soft, warp, 0.5).ravel() - target)
            warp[:2] -= step.reshape(2, 3) @ _FROM_CENTRE
            if abs(step).reshape(2, 3).max(axis=0) @ (WIDTH / 2, HEIGHT / 2, 1) < 0.1:
                break
        if abs(cv2.transform(_CORNERS[None], warp[:2]) - _CORNERS).max() <= MAX_SHIFT:
            ink = Ink(_warped(ink.shape, warp), _warped(ink.black, warp))
        return float(self._vector @ ink.vector()), ink

    @cached_property
    def _alignment(self) -> tuple[Array, Array]:
        """Gauss-Newton steps for an affine warp, solved once: far quicker than OpenCV's ECC."""
        target = cv2.pyrDown(self.ink.shape)
        down, across = np.gradient(target, 2)
        y, x = np.mgrid[-HEIGHT // 2 : HEIGHT // 2 : 2, -WIDTH // 2 : WIDTH // 2 : 2]
        moves = [slope * by for slope in (across, down) for by in (x, y, 1)]
        # The last terms soak up differences in contrast and blur, which would pass for zoom.
        terms = [*moves, target, smoothed(target, 1, 1), np.ones_like(target)]
        basis = np.stack(terms).reshape(len(terms), -1).astype(float)
        solver = np.linalg.solve(basis @ basis.T + 1e-3 * np.eye(len(terms)), basis)
        return target.ravel(), solver[:6].astype(np.float32)


def _warped(layer: Array, warp: Array, scale: float = 1) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(layer, warp[:2] * (1, 1, scale), layer.shape[::-1], flags=flags)
