"""Finds the cards that lie face up in a colour picture, and names those that it is sure of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from drivers.camera.arrays import Array, quantile
from drivers.felt.deck import Deck
from drivers.felt.faces import flatten
from drivers.felt.outlines import ordered, propose, straight_edges
from drivers.felt.paper import CardSize, solid_mask, whiteness, without_print

Area = tuple[int, int, int, int]  # x, y, width, height
Namer = Callable[[Array], str | None]

MAX_TRIES = 5  # outlines for one card
MAX_PATCH = 60  # in cards: more paper than this in one piece is not worth parting
SMALLEST_PIECE = 0.1  # of a card
_MARGIN = 4  # bare pixels round a patch


@dataclass(frozen=True, slots=True)
class FoundCard:
    card: str | None  # None means "cannot tell"
    x: float
    y: float
    corners: tuple[tuple[float, float], ...]


def read_cards(
    picture: Array, deck: Deck, area: Area | None = None, name: Namer | None = None
) -> list[FoundCard]:
    """From left to right, in the picture's coordinates. `name` stands in for `deck.name`."""
    part, origin = cropped(picture, area)
    if min(part.shape[:2]) < 8:
        return []
    found = []
    for card, outline in _cards(part, deck.size, name or deck.name):
        corners = outline + origin
        x, y = corners.mean(axis=0).tolist()
        found.append(FoundCard(card, x, y, tuple(map(tuple, corners.tolist()))))
    return sorted(found, key=lambda each: each.x)


def cropped(picture: Array, area: Area | None) -> tuple[Array, tuple[int, int]]:
    """As much of the area as is in the picture, and where that begins."""
    x, y, width, height = area or (0, 0, picture.shape[1], picture.shape[0])
    left, top = max(x, 0), max(y, 0)
    return picture[top : max(y + height, 0), left : max(x + width, 0)], (left, top)


class Patch:
    """One connected piece of paper."""

    def __init__(self, mask: Array, origin: Array, contour: Array, size: CardSize) -> None:
        self.contour, self._size = contour + origin, size
        x, y, width, height = cv2.boundingRect(contour)
        inside = np.zeros((height, width), np.uint8)
        cv2.drawContours(inside, [contour], 0, 1, cv2.FILLED, offset=(-x, -y))
        self._mask = np.pad(inside & mask[y : y + height, x : x + width], _MARGIN)
        self._origin = (origin + np.array([x, y]) - _MARGIN).astype(np.int32)
        self.cards = cv2.countNonZero(self._mask) / size.area

    @classmethod
    def all_in(cls, mask: Array, size: CardSize, origin: Array | None = None) -> list["Patch"]:
        origin = np.zeros(2, np.int32) if origin is None else origin
        contours, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        return [
            cls(mask, origin, contour, size)
            for index, contour in enumerate(contours)
            if family[0, index, 3] < 0 and cv2.contourArea(contour) > SMALLEST_PIECE * size.area
        ]

    def outlines(self) -> Iterator[Array]:
        if self.cards < MAX_PATCH:
            for outline in propose(self._mask, self.contour - self._origin, self._size):
                yield (outline + self._origin).astype(np.float32)

    def without(self, outline: Array) -> list["Patch"]:
        rest = self._mask.copy()
        cv2.fillConvexPoly(rest, (outline - self._origin).round().astype(np.int32), 0)
        return Patch.all_in(without_print(rest, self._size), self._size, self._origin)

    def may_be_card(self, picture: Array) -> bool:
        """Chips have no straight edge, and hands are not white."""
        edges = straight_edges(self.contour, self._size)
        if not any(np.hypot(*(end - start)) > 0.45 * self._size.width for start, end in edges):
            return False
        rows, columns = np.nonzero(self._mask[::2, ::2])
        colours = picture[2 * rows + self._origin[1], 2 * columns + self._origin[0]]
        return quantile(colours.min(axis=1) / np.maximum(colours.max(axis=1), 1), 0.8) > 0.72


def _cards(picture: Array, size: CardSize, name: Namer) -> Iterator[tuple[str | None, Array]]:
    """Takes one card at a time off each patch, which lays bare the edges of its neighbours."""
    patches = Patch.all_in(solid_mask(picture, size), size)
    while patches:
        patch = patches.pop()
        unnamed = []
        for outline in islice(patch.outlines(), MAX_TRIES):
            flat = flatten(picture, outline)
            if not _is_cut(outline, picture) and (card := name(flat)):
                yield card, outline
                break
            unnamed.append((outline, flat))
        else:
            if not unnamed:
                if patch.may_be_card(picture):
                    yield None, ordered(cv2.boxPoints(cv2.minAreaRect(patch.contour)))
                continue
            backs = [outline for outline, flat in unnamed if _is_back(flat)]
            outline = backs[0] if backs else unnamed[0][0]
            if not backs and patch.may_be_card(picture):
                yield None, outline
        patches += patch.without(outline)


def _is_cut(outline: Array, picture: Array) -> bool:
    """Whether more than the tip of a corner reaches the picture's edge."""
    rim = np.linspace(outline, np.roll(outline, -1, axis=0), 25).reshape(-1, 2)
    inside = (rim > 0.5) & (rim < np.array(picture.shape[1::-1]) - 1.5)
    return bool(inside.all(axis=1).mean() < 0.88)


def _is_back(flat: Array) -> bool:
    """A back's pattern runs close to all four edges, where every face has bare paper."""
    white = whiteness(flat)
    halves = slice(26, 48), slice(48, 70)
    strips = [white[rows, columns] for rows in halves for columns in (slice(5, 8), slice(-8, -5))]
    strips += [white[6:9, 20:44], white[-9:-6, 20:44]]
    # A back with no border may be blurred into one tint, with no white to compare it with.
    limit = max(0.78 * quantile(white, 0.95), 0.62 * quantile(flat.max(axis=2), 0.5))
    return all(strip.mean() < limit for strip in strips)
