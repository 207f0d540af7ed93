"""Draws the faces and backs of playing cards. Lengths are in millimetres, colours in BGR."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from simulators.camera.artwork import Pixels, pick
from simulators.felt.shapes import LAYOUTS, PIPS, STROKES, arc

Colour = tuple[int, int, int]

WIDTH, HEIGHT = 63, 88
UNIT = 3  # artwork pixels for each millimetre
CENTRE = np.array([WIDTH, HEIGHT]) / 2
PAPER, BLACK, RED = (236, 240, 240), (34, 30, 30), (48, 40, 205)
GOLD, BLUE = (50, 190, 225), (150, 70, 40)


class Design(NamedTuple):
    index_corner: tuple[float, float]
    rank_size: tuple[float, float]
    stroke: float
    pip_size: tuple[float, float]
    pip_spread: tuple[float, float]
    frame: tuple[float, float]  # half of the size of a court's picture


ORDINARY = Design((3.5, 4.5), (5, 8.5), 1.1, (12, 14), (13.5, 27), (20, 34))
JUMBO = Design((4, 4.5), (10, 16), 2.2, (8.5, 10), (8.5, 19), (14.5, 27))
DESIGNS = {"ordinary": ORDINARY, "jumbo": JUMBO}


@lru_cache(maxsize=104)
def face(card: str, design: Design) -> Pixels:
    """Returns the ideal artwork. `printed` adds one deck's variations."""
    rank, suit = card[0], card[1]
    ink = RED if suit in "HD" else BLACK
    image = blank()
    if rank not in LAYOUTS:
        _court(image, card, design, ink)
    corner, size = np.array(design.index_corner), np.array(design.rank_size)
    for stroke in STROKES[rank]:
        points = [_fixed(corner + stroke * size)]
        cv2.polylines(image, points, False, ink, round(design.stroke * UNIT), cv2.LINE_AA, 4)
    _pip(image, suit, corner + size * (0.5, 1.55), size * (1.05, 0.72), ink)
    image[len(image) // 2 :] = image[: len(image) // 2][::-1, ::-1]
    for column, row in LAYOUTS.get(rank, []):
        size = np.array(design.pip_size) * (1.5 if rank == "A" else 1) * (-1 if row > 0 else 1)
        _pip(image, suit, CENTRE + np.multiply((column, row), design.pip_spread), size, ink)
    return image


def printed(image: Pixels, rng: Generator, shift_mm: float = 0.4) -> Pixels:
    """Each deck is cut a little differently, and inked more or less heavily."""
    turn, zoom = rng.uniform(-0.6, 0.6) * shift_mm, rng.uniform(0.99, 1.01)
    warp: Pixels = cv2.getRotationMatrix2D(tuple(CENTRE * UNIT), turn, zoom)
    warp[:, 2] += rng.uniform(-shift_mm, shift_mm, 2) * UNIT
    moved = cv2.warpAffine(image, warp, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    weight = rng.uniform(0.88, 1.05)
    return cv2.convertScaleAbs(moved, alpha=weight, beta=(1 - weight) * 238 - rng.uniform(0, 8))


def back(rng: Generator) -> Pixels:
    """A lattice, with a white border or without."""
    image, border = blank(), pick(rng, (0, 3, 4)) * UNIT
    y, x = np.mgrid[: HEIGHT * UNIT, : WIDTH * UNIT]
    pitch = int(rng.integers(10, 18))
    inked = ((x + y) % pitch > 1) & ((x - y) % pitch > 1)
    inked &= (np.minimum(x, x[:, ::-1]) >= border) & (np.minimum(y, y[::-1]) >= border)
    image[inked] = pick(rng, (RED, BLUE, BLACK))
    return image


def blank() -> Pixels:
    return np.tile(np.array(PAPER, np.uint8), (HEIGHT * UNIT, WIDTH * UNIT, 1))


def fill(image: Pixels, outline: Pixels, colour: Colour) -> None:
    cv2.fillPoly(image, [_fixed(outline)], colour, cv2.LINE_AA, 4)


def _pip(image: Pixels, suit: str, centre: Pixels, size: Pixels, ink: Colour) -> None:
    for outline in PIPS[suit]:
        fill(image, centre + (outline - 0.5) * size, ink)


def _court(image: Pixels, card: str, design: Design, ink: Colour) -> None:
    """The upper half of a figure, whose robe has a pattern of its own."""
    rng, half = default_rng(list(card.encode())), np.array(design.frame)
    fill(image, CENTRE + half * arc(0, 0, 0.98, 0.5, 180, 360), pick(rng, (RED, BLUE)))
    for _ in range(14):
        patch = rng.uniform((-0.7, -0.35), (0.7, 0)) + rng.uniform(-1, 1, (3, 2)) * (0.3, 0.2)
        fill(image, CENTRE + half * patch, pick(rng, (RED, GOLD, BLUE, BLACK, PAPER)))
    x = rng.uniform(0.05, 0.35)
    fill(image, CENTRE + half * arc(x, -0.62, 0.38, 0.22), pick(rng, (GOLD, BLACK, BLUE)))
    fill(image, CENTRE + half * arc(x + rng.uniform(-0.1, 0.1), -0.6, 0.24, 0.16), PAPER)
    points = 2 * "JQK".index(card[0]) + 3
    crown = [(x - 0.35 + 0.7 * n / (points - 1), -0.97 + 0.1 * (n % 2)) for n in range(points)]
    fill(image, CENTRE + half * np.array([*crown, (x + 0.3, -0.78), (x - 0.3, -0.78)]), RED)
    _pip(image, card[1], CENTRE + half * (-0.66, -0.76), 0.8 * np.array(design.pip_size), ink)
    frame = CENTRE + half * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    cv2.polylines(image, [_fixed(frame)], True, BLUE, 1, cv2.LINE_AA, 4)


def _fixed(millimetres: Pixels) -> Pixels:
    return np.asarray(np.round(millimetres * UNIT * 16), np.int32)
