"""Cards, their spellings and their values. A card is its rank, then its suit: "AS", "TD"."""

from collections.abc import Iterable
from typing import Literal

RANKS = "A23456789TJQK"
SUITS = "SHDC"
SUIT_SYMBOLS = dict(zip(SUITS, "♠♥♦♣", strict=True))
RED_SUITS = "HD"
DECK = tuple(rank + suit for rank in RANKS for suit in SUITS)
CUT = "CUT"

_RANK_VALUES = dict(zip(RANKS, (1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0), strict=True))
VALUES = {card: _RANK_VALUES[card[0]] for card in DECK}
_value_of = VALUES.__getitem__

Pair = Literal["perfect", "coloured", "mixed"]

# Rank or suit first, and "10" for "T".
SPELLINGS = {
    spelling: card
    for card in DECK
    for rank in ((card[0], "10") if card[0] == "T" else (card[0],))
    for spelling in (rank + card[1], card[1] + rank)
}

# Solid and hollow suit symbols; phones add a variation selector after them.
_SYMBOLS_TO_LETTERS = str.maketrans("♠♥♦♣♤♡♢♧", SUITS * 2, "\ufe0e\ufe0f")


def parse_card(text: str) -> str | None:
    """The card that a person means by `text`, or None."""
    return SPELLINGS.get(text.strip().translate(_SYMBOLS_TO_LETTERS).upper())


def total(cards: Iterable[str]) -> int:
    return sum(map(_value_of, cards)) % 10


def pair_type(first: str, second: str) -> Pair | None:
    if first[0] != second[0]:
        return None
    if first[1] == second[1]:
        return "perfect"
    return "coloured" if (first[1] in RED_SUITS) == (second[1] in RED_SUITS) else "mixed"


def with_symbol(card: str) -> str:
    """As people read it: "TH" is "10♥"."""
    return card[0].replace("T", "10") + SUIT_SYMBOLS[card[1]]
