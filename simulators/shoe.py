"""A shuffled shoe with its cutting card. The same seed gives the same cards."""

from random import Random
from typing import NamedTuple

from simulators.house import House

BEHIND_THE_CUT = (22, 30)  # enough for a last hand, one more, and a cutting card that is missed


class Card(NamedTuple):
    face: str  # "AS"
    code: str


class Shoe:
    def __init__(self, house: House, seed: str) -> None:
        rng = Random(seed)
        self._cards = [
            Card(face, codes[deck % len(codes)])
            for face, codes in sorted(house.codes.items())
            if face != "CUT"
            for deck in range(house.decks)
        ]
        rng.shuffle(self._cards)
        self._behind_the_cut = rng.randint(*BEHIND_THE_CUT)

    @property
    def cut_is_out(self) -> bool:
        return len(self._cards) < self._behind_the_cut

    def draw(self) -> Card:
        return self._cards.pop()

    def slip_in(self, card: Card, depth: int) -> None:
        """The card comes out after `depth` others."""
        self._cards.insert(len(self._cards) - depth, card)

    def __len__(self) -> int:
        return len(self._cards)
