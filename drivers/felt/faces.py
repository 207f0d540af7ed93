"""Rectifies a card's face, removes the lighting, and compares faces."""

from functools import cache, cached_property
from typing import NamedTuple

import cv2
import numpy as np

from drivers.camera.arrays import Array, smoothed
from drivers.felt.outlines import side_lengths

WIDTH, HEIGHT = 64, 96
MAX_SHIFT = 0.25  # by which alignment may move a corner, in halves of the card
DAMPING = 30  # steadies the alignment of an ace, which has little ink to go by
_CORNERS = np.array([(0, 0), (WIDTH, 0), (WIDTH, HEIGHT), (0, HEIGHT)], np.float32)
_UNMOVED = np.eye(3)
_SQUARE = np.array([[(-1, -1), (1, -1), (1, 1), (-1, 1)]], float)

# The felt shows at the border and the rounded corners.
_INSIDE = np.zeros((HEIGHT, WIDTH), np.float32)
_INSIDE[2:-2, 2:-2] = 1
for _rows in (slice(0, 4), slice(-4, None)):
    _INSIDE[_rows, :4] = _INSIDE[_rows, -4:] = 0


class Ink(NamedTuple):
    shape: Array  # 0 on paper to about 1 on ink of any colour, even under glare
    black: Array  # the part of that which is not red
    dark: Array  # the share of the light that is absorbed, which keeps the faintest marks

    def turned(self) -> "Ink":
        return Ink(*(cv2.flip(layer, -1) for layer in self))

    def each_way(self) -> list["Ink"]:
        """All four rotations, as a steep camera can make a card's long side the shorter one."""
        sideways = Ink(*map(quarter_turned, self))
        return [self, self.turned(), sideways, sideways.turned()]

    def vector(self) -> Array:
        both = np.concatenate([self.shape.ravel(), 0.6 * self.black.ravel()])
        both -= both.mean()
        return np.asarray(both / max(float(np.sqrt(both @ both)), 1e-6))

    def rough_vector(self) -> Array:
        """For comparing faces that are not aligned."""
        shape, black = (cv2.pyrDown(cv2.pyrDown(layer)) for layer in (self.shape, self.black))
        return Ink(shape, black, self.dark).vector()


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
    blackness = np.clip((red / np.maximum(green, 0.05) - 0.4) / 0.3, 0, 1)
    strength = np.maximum(green - 0.12, 0)
    # Glare pales the ink, so each mark is measured against its own darkest part.
    peak = smoothed(cv2.dilate(strength, np.ones((9, 9), np.uint8)), 2, 2)
    shape = strength / np.maximum(peak, 0.2)
    return Ink(shape, shape * blackness, green)


def _darkness(colour: Array) -> Array:
    small = cv2.dilate(colour, np.ones((5, 5), np.uint8))[2::4, 2::4]
    # Carrying the border outwards keeps a shadow that falls across an edge from passing for ink.
    padded = cv2.copyMakeBorder(small, 8, 8, 8, 8, cv2.BORDER_REPLICATE)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))[8:-8, 8:-8]
    paper = cv2.resize(smoothed(closed, 0.7, 0.7), (WIDTH, HEIGHT))
    return smoothed(np.clip(1 - colour / np.maximum(paper, 1), 0, 1) * _INSIDE, 0.7, 0.7)


class Match(NamedTuple):
    likeness: float  # a correlation
    aligned: Ink
    seen: Ink
    warp: Array


class Face:
    """A learned face, with which others are aligned: no two decks are cut quite alike."""

    def __init__(self, flat: Array) -> None:
        self.flat = flat
        self.ink = ink_of(flat)
        self._vector = self.ink.vector()

    def match(self, ink: Ink, start: Array = _UNMOVED) -> Match:
        target, solver = self._alignment
        soft, warp = cv2.pyrDown(ink.shape), start
        for _ in range(8):
            step = solver @ (_warped(soft, warp).ravel() - target)
            warp = warp @ (_UNMOVED - np.append(step, 0).reshape(3, 3))
            if abs(step).max() < 0.004:
                break
        if abs(cv2.perspectiveTransform(_SQUARE, warp) - _SQUARE).max() > MAX_SHIFT:
            warp = start
        aligned = Ink(*(_warped(layer, warp) for layer in ink))
        return Match(float(self._vector @ aligned.vector()), aligned, ink, warp)

    @cached_property
    def _alignment(self) -> tuple[Array, Array]:
        """Gauss-Newton steps for a homography, solved once: far quicker than OpenCV's ECC."""
        target = cv2.pyrDown(self.ink.shape)
        rows, columns = target.shape
        down, across = np.gradient(target, 2 / rows, 2 / columns)
        y, x = np.mgrid[-1 : 1 : 2 / rows, -1 : 1 : 2 / columns]
        slopes = across, down, -(across * x + down * y)
        moves = [slope * by for slope in slopes for by in (x, y, 1)][:8]
        # The last terms soak up differences in contrast and blur, which would pass for zoom.
        terms = [*moves, target, smoothed(target, 1, 1), np.ones_like(target)]
        basis = np.stack(terms).reshape(len(terms), -1)
        damping = np.diag([DAMPING] * 8 + [1e-6] * 3)
        solver = np.linalg.solve(basis @ basis.T + damping, basis)
        return target.ravel(), solver[:8].astype(np.float32)


def _warped(layer: Array, warp: Array) -> Array:
    """The warp's coordinates run from -1 to 1 across the card and down it."""
    to_pixels, from_pixels = _scalings(*layer.shape)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    matrix = to_pixels @ warp @ from_pixels
    return cv2.warpPerspective(layer, matrix, layer.shape[::-1], flags=flags)


@cache
def _scalings(rows: int, columns: int) -> tuple[Array, Array]:
    to_pixels = np.array([[columns / 2, 0, columns / 2], [0, rows / 2, rows / 2], [0, 0, 1]])
    return to_pixels, np.linalg.inv(to_pixels)
