"""A learned deck, and the rules for identifying a card's face."""

from collections.abc import Mapping

import cv2
import numpy as np

from drivers.camera.arrays import Array
from drivers.felt.faces import Face, Ink, Match, ink_of
from drivers.felt.marks import Mark, find_marks, misfit
from drivers.felt.paper import CardSize

RANKS, SUITS = "A23456789TJQK", "SHDC"
CARDS = tuple(rank + suit for suit in SUITS for rank in RANKS)
SAME_COLOUR = {"S": "C", "C": "S", "H": "D", "D": "H"}
# With some of its pips covered, any of the ranks on the right looks like the one on the left.
MAY_HIDE = {"A": "359", "2": "3", "4": "56789T", "5": "9", "6": "78", "7": "8", "8": "9T"}
MAY_HIDE |= {"J": "QK", "Q": "JK", "K": "JQ"}  # Courts differ in little but their index.

SHORTLIST = 6
MIN_ROUGH_LIKENESS = 0.7
MIN_LIKENESS, DOUBTFUL_LIKENESS = 0.85, 0.96
MAX_MISFIT = 8  # per cent: real cards in poor photos reach 3
# A lead is how many times worse a rival fits than the card that is named.
MIN_LEAD = 1.5
MIN_SUIT_LEAD = 1.4
MIN_INDEX_LEAD = 1.3
MAX_INDEX_MISFIT = 0.5
MAX_BLEMISH = 0.36  # ink that is missing or foreign, as a share of any spot of a pip's size
_TURN = np.diag([-1.0, -1.0, 1.0])


class DeckError(Exception):
    """The message says what is wrong with the deck, for the technician."""


class Deck:
    """Needs all 52 cards, since one that was not learned would be taken for another."""

    def __init__(self, flats: Mapping[str, Array], size: CardSize) -> None:
        require_whole(flats)
        self.size = size
        self.empty_table: Array | None = None  # as the camera saw it, if that was remembered
        self.faces = {card: Face(flats[card]) for card in CARDS}
        self.marks = find_marks(self.faces)
        self.ranks = {card: Mark(face.ink, self.marks.rank) for card, face in self.faces.items()}
        pixels = np.reshape([flats[card][::4, ::4] for card in CARDS], (-1, 3))
        self.paper = np.maximum(np.quantile(pixels, 0.7, axis=0), 1)  # its colour in this light
        self._rough = np.array([face.ink.rough_vector() for face in self.faces.values()])

    def name(self, flat: Array) -> str | None:
        """Returns the card, or None unless the face, its index and every spot agree on one."""
        matches = self._shortlist(ink_of(flat).each_way())
        if not matches or matches[0][1].likeness < MIN_LIKENESS:
            return None
        card, best = matches[0]
        if best.likeness < DOUBTFUL_LIKENESS:
            # A poor outline may have kept the true card off the list. Alignment has mended that.
            matches += self._shortlist([best.aligned, best.aligned.turned()])
            card, best = max(matches, key=lambda each: each[1].likeness)
        rivals = [match for other, match in matches if other not in (card, twin_of(card))]
        if not all(_leads(1 - best.likeness, 1 - each.likeness, MIN_LEAD) for each in rivals):
            return None
        own = misfit(self.faces[card].ink, best.aligned)
        twins, twin = self._challenge(card, best)
        if twins < own:
            card, best, own = twin_of(card), twin, twins
            twins, _ = self._challenge(card, best)
        is_sure = (
            _leads(own, twins, MIN_SUIT_LEAD)
            and best.likeness >= MIN_LIKENESS
            and own <= MAX_MISFIT
            and blemish(best.aligned, self.faces[card].ink) <= MAX_BLEMISH
            and self._index_agrees(card, best.aligned)
        )
        return card if is_sure else None

    def _challenge(self, card: str, best: Match) -> tuple[float, Match]:
        """Returns the twin's misfit and match. For fairness it starts from the best alignment."""
        twin = self.faces[twin_of(card)]
        starts = (best.seen, best.warp), (best.seen.turned(), _TURN @ best.warp @ _TURN)
        match = max((twin.match(*start) for start in starts), key=lambda each: each.likeness)
        return misfit(twin.ink, match.aligned), match

    def _shortlist(self, turns: list[Ink]) -> list[tuple[str, Match]]:
        """Returns the candidate matches, best first."""
        rough = np.array([self._rough @ ink.rough_vector() for ink in turns])
        matches = []
        for place in np.argsort(-rough, axis=None)[:SHORTLIST]:
            turn, number = divmod(place, len(CARDS))
            if rough[turn, number] > max(rough.max() - 0.1, MIN_ROUGH_LIKENESS):
                matches.append((CARDS[number], self.faces[CARDS[number]].match(turns[turn])))
        return sorted(matches, key=lambda each: -each[1].likeness)

    def _index_agrees(self, card: str, aligned: Ink) -> bool:
        """One corner's index must match (glare may hide the other), and neither favour a rival."""
        own = self.ranks[card].misfits(aligned)
        for rank in MAY_HIDE.get(card[0], ""):
            rival = self.ranks[rank + card[1]].misfits(aligned)
            ends = [(a, b) for a, b in zip(own, rival, strict=True) if min(a, b) < MAX_INDEX_MISFIT]
            if not any(_leads(a, b, MIN_INDEX_LEAD) for a, b in ends):
                return False
            if any(_leads(b, a, MIN_LEAD) for a, b in ends):
                return False
        return bool(own.min() < MAX_INDEX_MISFIT)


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


def _leads(error: float, rivals_error: float, lead: float) -> bool:
    # The allowance keeps two nearly perfect fits from being told apart by noise.
    return rivals_error >= lead * error + 0.003
