"""Draws playing cards that carry a barcode, and the wear and fingers that spoil it.

Lengths are in modules, the width of the narrowest bar. Shades are linear reflectance, 0 to 255.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from drivers.barcodes import bars

Pixels = NDArray[Any]
Faults = dict[str, float]
T = TypeVar("T")

UNIT = 6  # artwork pixels for each module
CARD_WIDTH, CARD_HEIGHT = 130, 182
CODE_Y, BAR_HEIGHT = 22, 22  # the barcode's centre line, and its height
QUIET = 12
PAPER, INK, SKIN = 205, 12, 95


def pick(rng: Generator, items: Sequence[T]) -> T:
    return items[int(rng.integers(len(items)))]


def smooth_field(rng: Generator, shape: tuple[int, ...], cell_px: int) -> Pixels:
    coarse = rng.random((shape[0] // cell_px + 2, shape[1] // cell_px + 2), np.float32)
    return cv2.resize(coarse, shape[::-1])


def modules(payload: str, symbology: str = "code128") -> Pixels:
    """True is ink."""
    return np.array([bit == "1" for bit in bars(payload, symbology)])


def destroyed(bits: Pixels, rng: Generator, narrowest: int, widest: int) -> Pixels:
    """The barcode with a band blanked or blotted from top to bottom."""
    while True:
        width = rng.integers(narrowest, min(widest, len(bits)) + 1)
        start = rng.integers(len(bits) - width + 1)
        damaged = bits.copy()
        damaged[start : start + width] = rng.random() < 0.5
        if (damaged != bits).sum() >= 3:
            return damaged


def face(rng: Generator, label: str, bits: Pixels | None, faults: Faults) -> Pixels:
    """A card's face. It is made wider for a barcode that would not fit."""
    card = _blank(CARD_WIDTH if bits is None else max(CARD_WIDTH, len(bits) + 2 * QUIET))
    for x, y in ((3, 52), (104, 176)):
        cv2.putText(card, label[:2], _at(x, y), cv2.FONT_HERSHEY_DUPLEX, 2.8, (INK,), 7)
    for _ in range(rng.integers(1, 9)):
        x, y = pick(rng, (40, 65, 90)), pick(rng, (65, 95, 125, 155))
        pip = [_at(x, y - 11), _at(x + 8, y), _at(x, y + 11), _at(x - 8, y)]
        cv2.fillConvexPoly(card, np.array(pip), (int(rng.integers(INK, 60)),))
    if rng.random() < 0.25:  # a court card's frame
        cv2.rectangle(card, _at(28, 48), _at(102, 172), (INK,), UNIT)
    if bits is not None:
        _print_code(card, rng, bits, faults)
    _spoil(card, rng, faults)
    return card


def back(rng: Generator, faults: Faults, *, like_a_barcode: bool) -> Pixels:
    """A striped back: even stripes, or random ones of one to four modules."""
    card = _blank(CARD_WIDTH)
    x, pitch = 8, int(rng.integers(1, 5))
    while x < CARD_WIDTH - 12:
        bar, gap = rng.integers(1, 5, 2) if like_a_barcode else (pitch, pitch)
        card[6 * UNIT : -6 * UNIT, x * UNIT : (x + bar) * UNIT] = INK
        x += bar + gap
    _spoil(card, rng, faults)
    return card


def _blank(width: int) -> Pixels:
    return np.full((CARD_HEIGHT * UNIT, width * UNIT), PAPER, np.uint8)


def _at(x: float, y: float) -> tuple[int, int]:
    return round(x * UNIT), round(y * UNIT)


def _print_code(card: Pixels, rng: Generator, bits: Pixels, faults: Faults) -> None:
    spread = faults.get("ink_spread", 0)
    fine = np.repeat(np.pad(bits, 1), UNIT * 10).astype(np.uint8)[None]
    brush = np.ones((1, 1 + round(abs(spread) * UNIT * 10)), np.uint8)
    inked: Pixels = (cv2.dilate if spread > 0 else cv2.erode)(fine, brush)
    ink = np.tile(inked.reshape(-1, 10).mean(axis=1), (BAR_HEIGHT * UNIT, 1))
    if "fade" in faults:
        ink *= 1 - faults["fade"] * smooth_field(rng, ink.shape, 3 * UNIT)
    x, y = (card.shape[1] - ink.shape[1]) // 2, (CODE_Y - BAR_HEIGHT // 2) * UNIT
    card[y : y + ink.shape[0], x : x + ink.shape[1]] = PAPER - (PAPER - INK) * ink


def _spoil(card: Pixels, rng: Generator, faults: Faults) -> None:
    middle = card.shape[1] / UNIT / 2
    for _ in range(int(faults.get("scratches", 0))):
        centre = np.array([middle + rng.uniform(-32, 32), CODE_Y + rng.uniform(-11, 11)])
        turn = rng.uniform(0, np.pi)
        half = rng.uniform(3, 15) * np.array([np.cos(turn), np.sin(turn)])
        shade, width = PAPER if rng.random() < 0.7 else 50, int(rng.integers(2, UNIT + 1))
        cv2.line(card, _at(*(centre - half)), _at(*(centre + half)), (shade,), width, cv2.LINE_AA)
    if "finger" in faults:  # from above or below; some rows always stay clear
        side, radius, x = pick(rng, (-1, 1)), rng.uniform(11, 16), middle + rng.uniform(-25, 25)
        y = CODE_Y + side * (BAR_HEIGHT * (0.5 - faults["finger"]) + radius)
        knuckle = _at(x + rng.uniform(-40, 40), y + side * 170)
        cv2.line(card, _at(x, y), knuckle, (SKIN,), round(2 * radius * UNIT), cv2.LINE_AA)
