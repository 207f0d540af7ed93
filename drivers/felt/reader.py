"""Finds the cards that lie face up in a colour picture, and names those that it is sure of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from drivers.camera.arrays import Array, quantile
from drivers.felt.deck import Deck
from drivers.felt.faces import flatten
from drivers.felt.layout import paper_mask
from drivers.felt.outlines import ordered
from drivers.felt.paper import solid_mask, whiteness
from drivers.felt.patches import Patch

Area = tuple[int, int, int, int]  # x, y, width, height
Namer = Callable[[Array], str | None]

BACK = "back"  # in place of a card's name
MAX_TRIES = 5  # outlines for one card


@dataclass(frozen=True, slots=True)
class FoundCard:
    card: str | None  # None means "cannot tell"
    x: float
    y: float
    corners: tuple[tuple[float, float], ...]


def read_cards(
    picture: Array, deck: Deck, area: Area | None = None, name: Namer | None = None
) -> list[FoundCard]:
    """Returns the faces from left to right, in picture coordinates. `name` replaces `deck.name`."""
    return [found for found in read_with_backs(picture, deck, area, name) if found.card != BACK]


def read_with_backs(
    picture: Array, deck: Deck, area: Area | None = None, name: Namer | None = None
) -> list[FoundCard]:
    part, origin = cropped(picture, area)
    if min(part.shape[:2]) < 8:
        return []
    paper = None
    if deck.empty_table is not None and deck.empty_table.shape == picture.shape:
        paper = paper_mask(part, cropped(deck.empty_table, area)[0], deck.size, deck.paper)
    mask = solid_mask(part, deck.size, paper)
    found = []
    for card, outline in _cards(part, mask, deck, name or deck.name):
        corners = outline + origin
        x, y = corners.mean(axis=0).tolist()
        found.append(FoundCard(card, x, y, tuple(map(tuple, corners.tolist()))))
    return sorted(found, key=lambda each: each.x)


def cropped(picture: Array, area: Area | None) -> tuple[Array, tuple[int, int]]:
    """Returns the area clipped to the picture, and its top left corner."""
    x, y, width, height = area or (0, 0, picture.shape[1], picture.shape[0])
    left, top = max(x, 0), max(y, 0)
    return picture[top : max(y + height, 0), left : max(x + width, 0)], (left, top)


def _cards(
    picture: Array, mask: Array, deck: Deck, name: Namer
) -> Iterator[tuple[str | None, Array]]:
    """Takes one card at a time off each patch, which lays bare the edges of its neighbours."""
    patches = Patch.all_in(mask, deck.size)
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
                if patch.may_be_card(picture, deck.paper):
                    yield None, ordered(cv2.boxPoints(cv2.minAreaRect(patch.contour)))
                continue
            backs = [outline for outline, flat in unnamed if _is_back(flat)]
            outline = backs[0] if backs else unnamed[0][0]
            if patch.may_be_card(picture, deck.paper):
                yield BACK if backs else None, outline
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
