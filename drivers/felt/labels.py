"""Checks a deck's labels against one another: each rank has one index, each suit one pip."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median

import cv2
import numpy as np

from drivers.camera.arrays import Array
from drivers.felt.deck import CARDS, RANKS, SAME_COLOUR, SUITS, Deck
from drivers.felt.marks import Box, likeness

MAX_LIKENESS = 0.993  # between two different cards
NUMBERS = "23456789T"
SAME_TOP_PIPS = ("23", "456789T")
# By how much a mark must be more like another label's than its own.
RANK_DOUBT, SUIT_DOUBT, PIP_DOUBT = 0.08, 0.05, 0.01


def complaints(deck: Deck, samples: Mapping[str, Sequence[Array]]) -> list[str]:
    found = [*_alike(deck), *_miscounted(deck)]
    for card in CARDS:
        others = [flat for flat in samples[card] if flat is not deck.faces[card].flat]
        if doubt := _colour(deck, card) or _rank(deck, card) or _suit(deck, card):
            found.append(f"{card} looks mislabelled: {doubt}")
        elif names := {deck.name(flat) or card for flat in others} - {card}:
            found.append(f"{card} looks mislabelled: one of its pictures shows {min(names)}")
    return found


def _alike(deck: Deck) -> Iterator[str]:
    rough = np.array([face.ink.rough_vector() for face in deck.faces.values()])
    for index, (card, face) in enumerate(deck.faces.items()):
        turns = face.ink, face.ink.turned()
        near = np.max([rough[:index] @ ink.rough_vector() for ink in turns], axis=0)
        for other in (CARDS[number] for number in np.flatnonzero(near > 0.95)):
            if max(deck.faces[other].compare(ink)[0] for ink in turns) > MAX_LIKENESS:
                yield f"{other} and {card} cannot be told apart"


def _colour(deck: Deck, card: str) -> str | None:
    def blackness(card: str) -> float:
        left, top, right, _ = deck.marks.rank
        index = np.s_[top : deck.marks.suit.bottom, left:right]
        ends = deck.faces[card].ink, deck.faces[card].ink.turned()
        black = sum(float(end.black[index].sum()) for end in ends)
        return black / max(sum(float(end.shape[index].sum()) for end in ends), 1e-6)

    red, black = (median(blackness(r + s) for r in RANKS for s in suits) for suits in ("HD", "SC"))
    own, other = (red, black) if card[1] in "HD" else (black, red)
    if abs(blackness(card) - other) < 0.4 * abs(blackness(card) - own) and black - red > 0.3:
        return "it is black" if card[1] in "HD" else "it is red"
    return "the red suits are black" if red - black > 0.3 and card[1] in "HD" else None


def _rank(deck: Deck, card: str) -> str | None:
    def score(rank: str) -> float:
        peers = [rank + suit for suit in SUITS if suit != card[1]]
        return median(_likeness(deck, card, peer, deck.marks.rank) for peer in peers)

    own = score(card[0])
    best = max(RANKS, key=score)
    if score(best) > own + RANK_DOUBT:
        return f"its index is like the other suits' {best}"
    return None


def _suit(deck: Deck, card: str) -> str | None:
    rank, suit = card
    group = next((ranks for ranks in SAME_TOP_PIPS if rank in ranks), None)
    box, doubt = (deck.marks.top_pips, PIP_DOUBT) if group else (deck.marks.suit, SUIT_DOUBT)
    lead = median(
        _likeness(deck, card, peer + SAME_COLOUR[suit], box)
        - _likeness(deck, card, peer + suit, box)
        for peer in (group or RANKS).replace(rank, "")
    )
    return f"its suit is like that of {rank}{SAME_COLOUR[suit]}" if lead > doubt else None


def _miscounted(deck: Deck) -> Iterator[str]:
    """Catches two ranks that are swapped in every suit. Blur merges pips, but never adds any."""
    for number, rank in enumerate(NUMBERS, 2):
        counts = sorted(_pip_count(deck, rank + suit) for suit in SUITS)
        if counts[1] > number:
            cards = ", ".join(rank + suit for suit in SUITS)
            yield f"{cards} look mislabelled: they have {counts[1]} pips"


def _pip_count(deck: Deck, card: str) -> int:
    ink = (deck.faces[card].ink.shape > 0.6).view(np.uint8)
    bodies = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, _, stats, centres = cv2.connectedComponentsWithStats(bodies, connectivity=4)
    left, _, right, _ = deck.marks.all_pips
    areas = stats[1:, cv2.CC_STAT_AREA][(centres[1:, 0] > left) & (centres[1:, 0] < right)]
    return int((areas > 0.6 * areas.max(initial=0)).sum())


def _likeness(deck: Deck, card: str, other: str, box: Box) -> float:
    """At the ends that match best, as a card may lie either way up, or have one index only."""
    ink, peer = deck.faces[card].ink, deck.faces[other].ink
    return max(float(likeness(ink, turn, box).max()) for turn in (peer, peer.turned()))
