"""A learned deck, and the rules by which it names a face or says that it cannot tell."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from drivers.camera.arrays import Array
from drivers.felt.faces import Face, Ink, ink_of, quarter_turned
from drivers.felt.marks import find_marks, likeness
from drivers.felt.paper import CardSize

RANKS, SUITS = "A23456789TJQK", "SHDC"
CARDS = tuple(rank + suit for suit in SUITS for rank in RANKS)
SAME_COLOUR = {"S": "C", "C": "S", "H": "D", "D": "H"}
# With some of its pips covered, any of the ranks on the right looks like the one on the left.
MAY_HIDE = {"A": "359", "2": "3", "4": "56789T", "5": "9", "6": "78", "7": "8", "8": "9T"}

SHORTLIST = 6
MIN_LIKENESS = 0.85
MIN_LEAD = 1.5  # the runner-up's shortfall from a perfect likeness, over the winner's
MIN_INDEX_LIKENESS = 0.6
MIN_INDEX_LEAD = 1.3
MAX_BLEMISH = 0.3  # ink that is missing or foreign, as a share of any spot of a pip's size


class DeckError(Exception):
    """The message says what is wrong with the deck, for the technician."""


class Match(NamedTuple):
    likeness: float
    card: str
    aligned: Ink


class Deck:
    """Always whole, since a card that was not learned would be taken for another."""

    def __init__(self, flats: Mapping[str, Array], size: CardSize) -> None:
        require_whole(flats)
        self.size = size
        self.faces = {card: Face(flats[card]) for card in CARDS}
        self.marks = find_marks(self.faces)
        self._rough = np.array([face.ink.rough_vector() for face in self.faces.values()])

    def name(self, flat: Array) -> str | None:
        """None unless the whole face, its index and its every spot all point to one card."""
        best, *others = self.matches(flat)
        if best.likeness < MIN_LIKENESS or not others:
            return None
        if not _leads(best.likeness, others[0].likeness, MIN_LEAD):
            return None
        if blemish(best.aligned, self.faces[best.card].ink) > MAX_BLEMISH:
            return None
        return best.card if self._index_agrees(best) else None

    def matches(self, flat: Array) -> list[Match]:
        """The likeliest cards, the best first."""
        # A steep camera can make a card's long side the shorter one.
        upright, sideways = ink_of(flat), ink_of(quarter_turned(flat))
        turns = upright, upright.turned(), sideways, sideways.turned()
        rough = np.array([self._rough @ ink.rough_vector() for ink in turns])
        if rough[2:].max() > rough[:2].max():
            turns, rough = turns[2:] + turns[:2], rough[2:]
        likeliest = [CARDS[index] for index in np.argsort(-rough[:2].max(axis=0))[:SHORTLIST]]
        if rough.max() < 0.5:
            return [Match(0, likeliest[0], upright)]
        found = [self._match(card, turns[:2]) for card in likeliest]
        rank, suit = max(found, key=lambda match: match.likeness).card
        if rank + SAME_COLOUR[suit] not in likeliest:
            found.append(self._match(rank + SAME_COLOUR[suit], turns[:2]))
        return sorted(found, key=lambda match: -match.likeness)

    def _match(self, card: str, turns: tuple[Ink, ...]) -> Match:
        score, aligned = max(map(self.faces[card].compare, turns), key=lambda pair: pair[0])
        return Match(score, card, aligned)

    def _index_agrees(self, best: Match) -> bool:
        rank, suit = best.card
        own, *rivals = (
            likeness(self.faces[other + suit].ink, best.aligned, self.marks.rank)
            for other in rank + MAY_HIDE.get(rank, "")
        )
        return own >= MIN_INDEX_LIKENESS and all(_leads(own, r, MIN_INDEX_LEAD) for r in rivals)


def require_whole(cards: Mapping[str, object]) -> None:
    if missing := [card for card in CARDS if card not in cards]:
        raise DeckError(f"cards are missing from the deck: {', '.join(missing)}")


def blemish(seen: Ink, learned: Ink) -> float:
    """The worst spot where one has ink and the other has none near by."""
    near = np.ones((3, 3), np.uint8)
    pairs = (seen.shape, learned.shape), (learned.shape, seen.shape)
    return max(
        float(cv2.blur(np.maximum(one - cv2.dilate(other, near), 0), (7, 7))[4:-4, 4:-4].max())
        for one, other in pairs
    )


def _leads(best: float, rival: float, lead: float) -> bool:
    # The allowance keeps two nearly perfect likenesses from being told apart by noise.
    return 1 - rival >= lead * (1 - best) + 0.005
