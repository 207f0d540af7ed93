"""Pictures for people: what the reader found on the felt, and a learned deck's contact sheet."""

from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from drivers.camera.arrays import Array
from drivers.felt.deck import RANKS, SUITS, Deck
from drivers.felt.reader import Area, FoundCard

_GREEN, _ORANGE, _CYAN, _WHITE = (60, 230, 60), (0, 150, 255), (255, 230, 60), (255, 255, 255)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def outlined(picture: Array, cards: Iterable[FoundCard], areas: Mapping[str, Area]) -> Array:
    """A copy with named cards in green, the others in orange, and each area under its name."""
    drawn = picture.copy()
    size = max(1, round(max(picture.shape) / 900))
    for title, area in areas.items():
        cv2.rectangle(drawn, area, _CYAN, size)
        _label(drawn, title, area[0], max(area[1] - 20 * size, 0), _CYAN, size)
    for found in cards:
        colour, corners = _GREEN if found.card else _ORANGE, np.round(found.corners)
        cv2.polylines(drawn, [corners.astype(np.int32)], True, colour, 2 * size, cv2.LINE_AA)
        x, y = round(found.x) - 14 * size, round(found.y) - 10 * size
        _label(drawn, found.card or "?", x, y, colour, size)
    return drawn


def contact_sheet(deck: Deck) -> Array:
    """Each face above its label, with a row for each suit."""

    def tile(card: str) -> Array:
        face = cv2.resize(deck.faces[card].flat, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        framed = cv2.copyMakeBorder(face, 6, 26, 6, 6, cv2.BORDER_CONSTANT)
        _label(framed, card, framed.shape[1] // 2 - 14, len(framed) - 23, _WHITE, 1)
        return framed

    return np.vstack([np.hstack([tile(rank + suit) for rank in RANKS]) for suit in SUITS])


def _label(picture: Array, text: str, x: int, y: int, colour: tuple[int, ...], size: int) -> None:
    width = cv2.getTextSize(text, _FONT, 0.6 * size, size)[0][0]
    cv2.rectangle(picture, (x, y, width + 4 * size, 20 * size), (0, 0, 0), cv2.FILLED)
    corner = x + 2 * size, y + 16 * size
    cv2.putText(picture, text, corner, _FONT, 0.6 * size, colour, size, cv2.LINE_AA)
