"""Reports the cards in Player's and Banker's areas each time that motion stops.

It has no I/O, clock or thread.
"""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from drivers.camera.arrays import Array
from drivers.felt.deck import Deck
from drivers.felt.reader import BACK, Area, FoundCard, cropped, read_with_backs

STILL_SECONDS = 0.1
# Reread anyway, since refocusing or swapping two similar cards shows as no motion.
REREAD_SECONDS = 1
NOTICEABLE = 14  # grey levels, in any block of a thumbnail or any spot of a face
BLOCKS_ACROSS_CARD = 8
REMEMBERED_FACES = 16


@dataclass(frozen=True, slots=True)
class Sight:
    """Each hand's named cards, from left to right."""

    player: tuple[str, ...] = ()
    banker: tuple[str, ...] = ()
    unsure: bool = False  # there is also a card that cannot be named
    face_down: bool = False  # there is also a card's back


class Watcher:
    def __init__(self, deck: Deck, player: Area, banker: Area) -> None:
        self._areas = _WatchedArea(deck, player), _WatchedArea(deck, banker)
        self._sight: Sight | None = None

    @property
    def cards(self) -> list[FoundCard]:
        """Where the cards lay when the areas were last read."""
        return [found for area in self._areas for found in area.cards]

    def watch(self, frame: Array, seconds: float) -> Sight | None:
        """Returns a sight if both areas are still and it differs from the last, or else None."""
        stillness = [area.is_still(frame, seconds) for area in self._areas]
        if not all(stillness):
            return None
        player, banker = (area.read(frame, seconds) for area in self._areas)
        unsure = any(found.card is None for found in self.cards)
        sight = Sight(player, banker, unsure, any(area.has_back for area in self._areas))
        if sight == self._sight:
            return None
        self._sight = sight
        return sight


class _WatchedArea:
    def __init__(self, deck: Deck, area: Area) -> None:
        self.cards: list[FoundCard] = []
        self.has_back = False
        self._deck, self._area = deck, area
        self._resting: Array | None = None  # the thumbnail when the last motion ended
        self._moved_at = 0.0
        self._read_at = -np.inf
        self._named: deque[tuple[Array, str]] = deque(maxlen=REMEMBERED_FACES)

    def is_still(self, frame: Array, seconds: float) -> bool:
        part = cropped(frame, self._area)[0]
        if not part.size:  # An area that is out of view must not pass for an empty one.
            return False
        thumbnail = self._thumbnail(part)
        if self._resting is None or seconds < self._moved_at or _moved(self._resting, thumbnail):
            self._resting, self._moved_at, self._read_at = thumbnail, seconds, -np.inf
        return seconds - self._moved_at >= STILL_SECONDS

    def read(self, frame: Array, seconds: float) -> tuple[str, ...]:
        if abs(seconds - self._read_at) >= REREAD_SECONDS:
            found = read_with_backs(frame, self._deck, self._area, self._name)
            self.cards = [each for each in found if each.card != BACK]
            self.has_back = len(self.cards) < len(found)
            self._read_at = seconds
        return tuple(found.card for found in self.cards if found.card)

    def _name(self, flat: Array) -> str | None:
        """Identifies a face, with a cache of recent ones."""
        soft = cv2.blur(flat, (2, 2))[3:-3, 3:-3]
        for earlier, card in self._named:
            if cv2.norm(earlier, soft, cv2.NORM_INF) < NOTICEABLE:
                return card
        if name := self._deck.name(flat):
            self._named.appendleft((soft, name))
        return name

    def _thumbnail(self, part: Array) -> Array:
        block = self._deck.size.width / BLOCKS_ACROSS_CARD
        rows, columns = (max(1, round(side / block)) for side in part.shape[:2])
        # Sampling before averaging costs a fraction of averaging every pixel.
        sampled = cv2.resize(part, (4 * columns, 4 * rows))
        return cv2.resize(sampled, (columns, rows), interpolation=cv2.INTER_AREA)


def _moved(before: Array, after: Array) -> bool:
    if before.shape != after.shape:
        return True
    # Flickering lamps and a hunting exposure change the whole picture alike.
    gain = float(np.clip((before.mean() + 1) / (after.mean() + 1), 0.85, 1.15))
    return cv2.norm(before, cv2.convertScaleAbs(after, alpha=gain), cv2.NORM_INF) >= NOTICEABLE
