"""Signs that a shoe was not shuffled: a new deck's order, or a stretch of an earlier shoe.

A hand is written here as a letter for each card, in the order in which they left the shoe.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random
from string import ascii_letters

from table_controller.game.cards import DECK, RANKS
from table_controller.game.drawing import next_side

STEPS_IN_ORDER = 8  # a fair shoe has so many once in some hundred million
STRETCH_CARDS = range(12, 21)

_LETTER = dict(zip(DECK, ascii_letters, strict=True))
_CARD = dict(zip(ascii_letters, DECK, strict=True))
# Any order of the same cards has the same sum, and no other cards have it.
_WEIGHT = {letter: Random(letter).getrandbits(58) for letter in ascii_letters}
_NEIGHBOURS = {
    _LETTER[one] + _LETTER[other]
    for one in DECK
    for other in DECK
    if one[1] == other[1] and (RANKS.index(one[0]) - RANKS.index(other[0])) % 13 in (1, 12)
}


def letters_of(player: Sequence[str], banker: Sequence[str]) -> str:
    drawn = (player[0], banker[0], player[1], banker[1], *player[2:], *banker[2:])
    return "".join([_LETTER[card] for card in drawn])


def hands_of(letters: str) -> tuple[list[str], list[str]]:
    player: list[str] = []
    banker: list[str] = []
    for letter in letters:
        (player if next_side(player, banker) == "player" else banker).append(_CARD[letter])
    return player, banker


def is_in_deck_order(latest: str) -> bool:
    """Each maker has its own order of suits, and runs some of them backwards."""
    steps = 0
    for index in range(len(latest) - 1):
        if (pair := latest[index : index + 2]) in _NEIGHBOURS:
            steps += 1
            if steps == STEPS_IN_ORDER:
                return True
        elif steps and not all(_CARD[letter][0] in "A2K" for letter in pair):  # a suit's end
            steps = 0
    return False


def stretches_of(shoes: Iterable[Sequence[str]]) -> set[int]:
    """A mark for the cards of each few consecutive hands, however they were picked up."""
    marks = set()
    for hands in shoes:
        sums = [0, *accumulate(sum(map(_WEIGHT.__getitem__, hand)) for hand in hands)]
        counts = [0, *accumulate(map(len, hands))]
        for first in range(len(hands)):
            for end in range(first + 2, min(first + 6, len(sums))):
                if counts[end] - counts[first] in STRETCH_CARDS:
                    marks.add(sums[end] - sums[first])
    return marks


def repeats_a_stretch(latest: str, new_cards: int, stretches: set[int]) -> bool:
    """Whether one of those stretches ends at one of the last `new_cards`."""
    weights = [_WEIGHT[letter] for letter in reversed(latest)]
    return any(
        not stretches.isdisjoint(accumulate(weights[skip : skip + STRETCH_CARDS[-1]]))
        for skip in range(new_cards)
    )
