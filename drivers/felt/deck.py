"""A learned deck, and the rules by which it names a face or says that it cannot tell."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from drivers.camera.arrays import Array
from drivers.felt.faces import Face, Ink, ink_of, quarter_turned
from drivers.felt.marks import NO_MARK, find_marks, likeness
from drivers.felt.paper import CardSize

RANKS, SUITS = "A23456789TJQK", "SHDC"
CARDS = tuple(rank + suit for suit in SUITS for rank in RANKS)
SAME_COLOUR = {"S": "C", "C": "S", "H": "D", "D": "H"}
# With some of its pips covered, any of the ranks on the right looks like the one on the left.
MAY_HIDE = {"A": "359", "2": "3", "4": "56789T", "5": "9", "6": "78", "7": "8", "8": "9T"}

SHORTLIST = 6
MIN_ROUGH_LIKENESS = 0.7
MIN_LIKENESS = 0.85
MIN_LEAD = 1.5  # the runner-up's shortfall from a perfect likeness, over the winner's
MIN_INDEX_LIKENESS = 0.6
MIN_INDEX_LEAD = 1.3
MAX_RIVAL_LEAD = 1.5
MAX_BLEMISH = 0.3  # ink that is missing or foreign, as a share of any spot of a pip's size


class DeckError(Exception):
    """The message says what is wrong with the deck, for the technician."""


class Match(NamedTuple):
    likeness: float
    card: str
    aligned: Ink
    blur: int  # which of the learned face's blurs it is most like


class Deck:
    """Always whole, since a card that was not learned would be taken for another."""

    def __init__(self, flats: Mapping[str, Array], size: CardSize) -> None:
        require_whole(flats)
        self.size = size
        self.faces = {card: Face(flats[card]) for card in CARDS}
        self.marks = find_marks(self.faces)
        pixels = np.reshape([flats[card][::4, ::4] for card in CARDS], (-1, 3))
        self.paper = np.maximum(np.quantile(pixels, 0.7, axis=0), 1)  # its colour in this light
        self._rough = np.array([face.ink.rough_vector() for face in self.faces.values()])

    def name(self, flat: Array) -> str | None:
        """None unless the whole face, its index and its every spot all point to one card."""
        turns, rough = self._turns(flat)
        if rough.max() < MIN_ROUGH_LIKENESS:
            return None
        ranked = np.argsort(-rough, axis=None)[:SHORTLIST]
        shortlist = [divmod(n, len(CARDS)) for n in ranked if rough.flat[n] > rough.max() - 0.1]
        matches = [self._match(CARDS[number], turns[turn]) for turn, number in shortlist]
        best = max(matches, key=lambda match: match.likeness)
        if best.likeness < MIN_LIKENESS:
            return None
        if blemish(best.aligned, self.faces[best.card].ink) > MAX_BLEMISH:
            return None
        return best.card if self._index_agrees(best) and self._is_clear(best, matches) else None

    def _turns(self, flat: Array) -> tuple[list[Ink], Array]:
        """The face each way up, and its rough likeness to every card. A steep camera can make
        a card's long side the shorter one, so it is tried sideways too."""
        upright = ink_of(flat)
        sideways = Ink(*map(quarter_turned, upright))
        turns = [upright, upright.turned(), sideways, sideways.turned()]
        return turns, np.array([self._rough @ ink.rough_vector() for ink in turns])

    def _match(self, card: str, ink: Ink) -> Match:
        scores, aligned = self.faces[card].compare(ink)
        return Match(float(scores.max()), card, aligned, int(scores.argmax()))

    def _is_clear(self, best: Match, matches: list[Match]) -> bool:
        """The nearest rivals start again from the winner's alignment, in case theirs failed."""
        rivals = [match for match in matches if match.card != best.card]
        again = {twin_of(best.card), *(match.card for match in rivals[:1])}
        turns = best.aligned, best.aligned.turned()
        rivals += [self._match(card, ink) for card in again for ink in turns]
        # Aligning twice blurs a little, so the winner goes through the same.
        own = self._match(best.card, best.aligned)
        twin = max((m for m in rivals if m.card == twin_of(best.card)), key=lambda m: m.likeness)
        own_likeness, twin_likeness = (
            max(match.likeness, self.faces[match.card].likeness_to_sharper(match.aligned))
            for match in (own, twin)
        )
        nearest = max(twin_likeness, *(rival.likeness for rival in rivals))
        return _leads(own_likeness, nearest, MIN_LEAD)

    def _index_agrees(self, best: Match) -> bool:
        """One end is enough, as glare may hide the other, unless the other speaks for a rival."""
        rank, suit = best.card
        own = likeness(self.faces[best.card].blurred[best.blur], best.aligned, self.marks.rank)
        printed = own != NO_MARK
        for other in MAY_HIDE.get(rank, ""):
            ink = self.faces[other + suit].blurred[best.blur]
            rival = likeness(ink, best.aligned, self.marks.rank)
            rival = np.maximum(rival, likeness(ink.turned(), best.aligned, self.marks.rank))
            ends = list(zip(own[printed], rival[printed], strict=True))
            if not any(a >= MIN_INDEX_LIKENESS and _leads(a, b, MIN_INDEX_LEAD) for a, b in ends):
                return False
            if any(b >= MIN_INDEX_LIKENESS and _leads(b, a, MAX_RIVAL_LEAD) for a, b in ends):
                return False
        return bool(own.max() >= MIN_INDEX_LIKENESS)


def twin_of(card: str) -> str:
    """The card of the same rank and colour."""
    return card[0] + SAME_COLOUR[card[1]]


def require_whole(cards: Mapping[str, object]) -> None:
    if missing := [card for card in CARDS if card not in cards]:
        raise DeckError(f"cards are missing from the deck: {', '.join(missing)}")


def blemish(seen: Ink, learned: Ink) -> float:
    """The worst spot where one has ink and the other has not even a trace of it near by."""
    near = np.ones((3, 3), np.uint8)
    pairs = (seen.shape, _traces(learned)), (learned.shape, _traces(seen))
    return max(
        float(cv2.blur(np.maximum(one - cv2.dilate(other, near), 0), (7, 7))[4:-4, 4:-4].max())
        for one, other in pairs
    )


def _traces(ink: Ink) -> Array:
    return np.asarray(np.clip((ink.dark - 0.04) / 0.12, 0, 1))


def _leads(best: float, rival: float, lead: float) -> bool:
    # The allowance keeps two nearly perfect likenesses from being told apart by noise.
    return 1 - rival >= lead * (1 - best) + 0.003
