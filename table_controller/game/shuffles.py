"""Detects an unshuffled shoe: cards in new-deck order, or a stretch of an earlier shoe.

A hand is encoded as one letter per card, in draw order.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from operator import add
from random import Random
from string import ascii_letters

from table_controller.game.cards import DECK, RANKS
from table_controller.game.drawing import next_side

STEPS_IN_ORDER = 8  # a fair shoe has such a run about once in some hundred million
STRETCH_CARDS = range(12, 18)

_LETTER = dict(zip(DECK, ascii_letters, strict=True))
_CARD = dict(zip(ascii_letters, DECK, strict=True))
# Random weights: their sum is a hash of a set of cards that ignores order.
_WEIGHT = {letter: Random(letter).getrandbits(58) for letter in ascii_letters}
_NEIGHBOURS = {
    _LETTER[one] + _LETTER[other]
    for one in DECK
    for other in DECK
    if one[1] == other[1] and (RANKS.index(one[0]) - RANKS.index(other[0])) % 13 in (1, 12)
}


def letters_of(player: Sequence[str], banker: Sequence[str]) -> str:
    drawn = (player[0], banker[0], player[1], banker[1], *player[2:], *banker[2:])
    return "".join(map(_LETTER.__getitem__, drawn))


def hands_of(letters: str) -> tuple[list[str], list[str]]:
    player: list[str] = []
    banker: list[str] = []
    for letter in letters:
        (player if next_side(player, banker) == "player" else banker).append(_CARD[letter])
    return player, banker


def is_in_deck_order(latest: str) -> bool:
    """Whether ranks run up or down within suits, in any suit order, since makers differ."""
    steps, pairs = 0, [*map(add, latest, latest[1:])]
    if _NEIGHBOURS.isdisjoint(pairs):
        return False
    for pair in pairs:
        if pair in _NEIGHBOURS:
            steps += 1
            if steps == STEPS_IN_ORDER:
                return True
        elif steps and not all(_CARD[letter][0] in "A2K" for letter in pair):  # a suit's end
            steps = 0
    return False


@lru_cache(maxsize=8)  # each shoe is compared with several later ones
def stretches_of(shoe: str) -> frozenset[int]:
    """Returns order-independent hashes of the shoe's runs of 2 to 4 hands."""
    hands = shoe.split()
    sums = [0, *accumulate(map(_WEIGHT.__getitem__, "".join(hands)))]
    starts = [0, *accumulate(map(len, hands))]
    return frozenset(
        sums[end] - sums[start]
        for few in (2, 3, 4)
        for start, end in zip(starts, starts[few:], strict=False)
        if end - start in STRETCH_CARDS
    )


def repeats_a_stretch(latest: str, new_cards: int, stretches: frozenset[int]) -> bool:
    """Whether a run that ends in the last `new_cards` cards has its hash in `stretches`."""
    shortest, longest = STRETCH_CARDS[0], STRETCH_CARDS[-1]
    sums = [0, *accumulate(map(_WEIGHT.__getitem__, latest[: -longest - new_cards - 1 : -1]))]
    marks: list[int] = []
    for skip, skipped in enumerate(sums[:new_cards]):
        marks += map(skipped.__rsub__, sums[skip + shortest : skip + longest + 1])
    return not stretches.isdisjoint(marks)
